#include <csignal>
#include <cstring>
#include <numeric>
#include <system_error>

#include <malloc.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include <spillway/harness/check/trial.hpp>
#include <spillway/harness/support/child_process.hpp>
#include <spillway/harness/support/machine.hpp>
#include <spillway/harness/support/text.hpp>

namespace spillway {
namespace {

[[noreturn]] void run_trial(const Trial& trial, std::chrono::seconds limit, const Descriptor& answer) {
  const auto seconds = static_cast<rlim_t>(limit.count());
  for (const auto& [resource, most] :
       {std::pair{RLIMIT_CPU, rlimit{seconds, seconds + 1}}, {RLIMIT_CORE, rlimit{0, 0}}})
    setrlimit(resource, &most);
  alarm(static_cast<unsigned>(10 * seconds));
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  // What a policy prints would come thousands of times.
  const int nowhere = open("/dev/null", O_WRONLY);
  for (const int stream : {STDOUT_FILENO, STDERR_FILENO}) dup2(nowhere, stream);
  std::string fault;
  try {
    fault = trial();
  } catch (const std::exception& error) {
    fault = fmt::format("it stopped: {}", error.what());
  } catch (...) {
    fault = "it threw something that is no std::exception";
  }
  fault += '\n';
  _exit(write(answer.number(), fault.data(), fault.size()) > 0 ? 0 : 1);
}

}  // namespace

std::string fault_of(const Trial& trial, std::chrono::seconds limit, const Context& context) {
  const Descriptor answer = file_in_memory();
  const pid_t child = fork();
  if (child < 0) throw std::system_error(errno, std::generic_category(), "cannot start a trial");
  if (child == 0) run_trial(trial, limit, answer);
  const int status = wait_for_child(child, context);
  if (WIFSIGNALED(status)) {
    const int cause = WTERMSIG(status);
    if (cause == SIGXCPU || cause == SIGALRM)
      return fmt::format("it had not ended after {} s", limit.count());
    return fmt::format("it crashed ({})", strsignal(cause));
  }
  const std::string fault = text_of(answer);
  return fault.empty() ? fmt::format("it ended the process, with the status {}", WEXITSTATUS(status))
                       : fault.substr(0, fault.size() - 1);
}

// Leaves out ever shorter stretches, as delta debugging does.
std::vector<std::size_t> shrink(std::size_t count,
                                const std::function<Trial(std::span<const std::size_t>)>& trial_of,
                                const Context& context) {
  const Deadline deadline = std::chrono::steady_clock::now() + 5 * kSmallTrialLimit;
  std::vector<std::size_t> kept(count);
  std::iota(kept.begin(), kept.end(), 0U);
  for (std::size_t stretch = count; (stretch = stretch / 2) > 0 || kept.size() < count;) {
    if (stretch == 0) {
      count = kept.size();
      stretch = 1;
    }
    for (std::size_t end = kept.size(); end >= stretch && std::chrono::steady_clock::now() < deadline;
         end -= stretch) {
      std::vector<std::size_t> fewer = kept;
      fewer.erase(fewer.begin() + static_cast<std::ptrdiff_t>(end - stretch),
                  fewer.begin() + static_cast<std::ptrdiff_t>(end));
      if (!fewer.empty() && !fault_of(trial_of(fewer), kSmallTrialLimit, context).empty())
        kept = std::move(fewer);
    }
  }
  return kept;
}

std::string fault_of_growth(const std::function<std::size_t(std::size_t)>& feed, std::string_view stream) {
  // Enough to fill any built-in table, and then three times as many.
  constexpr std::size_t kFirstEvents = 500'000;
  constexpr double kSlackBytes = 1U << 16U;
  const auto heap = [] {
    const struct mallinfo2 use = mallinfo2();
    return static_cast<double>(use.uordblks + use.hblkhd);
  };
  const double before = heap();
  const auto bytes_after = [&](std::size_t events) {
    const auto stated = static_cast<double>(feed(events));
    return std::max(stated, heap() - before);
  };
  const double first = bytes_after(kFirstEvents);
  const double last = bytes_after(3 * kFirstEvents);
  if (last <= 1.5 * first + kSlackBytes) return "";
  return fmt::format("{} on {}: {} after {} events, and {} after {}", kGrowthFault, stream,
                     format_bytes(first), with_commas(kFirstEvents), format_bytes(last),
                     with_commas(4 * kFirstEvents));
}

}  // namespace spillway
