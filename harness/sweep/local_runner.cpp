#include <array>
#include <csignal>
#include <system_error>

#include <sys/prctl.h>
#include <sys/wait.h>

#include <spillway/harness/support/child_process.hpp>
#include <spillway/harness/sweep/runner.hpp>

namespace spillway {
namespace {

constexpr int kCannotStart = 127;

std::string failure_of(int status, std::string_view errors) {
  if (WIFSIGNALED(status)) return fmt::format("it was ended by signal {}", WTERMSIG(status));
  constexpr std::string_view kPrefix = "spillway: ";
  const std::size_t own_line = errors.rfind(fmt::format("\n{}", kPrefix));
  if (own_line != std::string_view::npos) errors.remove_prefix(own_line + 1);
  if (!errors.starts_with(kPrefix)) return fmt::format("it ended with status {}", WEXITSTATUS(status));
  return std::string(errors.substr(kPrefix.size(), errors.find('\n') - kPrefix.size()));
}

class LocalRunner final : public Runner {
 public:
  LocalRunner() = default;
  LocalRunner(const LocalRunner&) = delete;
  LocalRunner& operator=(const LocalRunner&) = delete;
  ~LocalRunner() override {
    if (child_ <= 0) return;
    kill(child_, SIGKILL);
    waitpid(child_, nullptr, 0);
  }

  void start(const RunOrder& order) override {
    order_ = order;
    turn_ = Descriptor::for_locking(fmt::format("{}/{}", order.locks, host()));
  }

  std::optional<RunEnding> poll() override {
    // Shards of one sweep may land on one host, and a timed run must have it alone.
    if (child_ <= 0 && turn_.lock((order_.is_timed ? LOCK_EX : LOCK_SH) | LOCK_NB)) spawn();
    int status = 0;
    if (child_ <= 0 || waitpid(child_, &status, WNOHANG) == 0) return std::nullopt;
    child_ = 0;
    turn_ = Descriptor();
    return status == 0 ? RunEnding{true, text_of(out_)}
                       : RunEnding{false, failure_of(status, text_of(errors_))};
  }

  [[nodiscard]] std::string host() const override {
    std::array<char, 256> name{};
    return gethostname(name.data(), name.size() - 1) == 0 ? name.data() : "unknown";
  }

 private:
  void spawn() {
    out_ = file_in_memory();
    errors_ = file_in_memory();
    const Descriptor nothing = file_in_memory();
    std::vector<std::string> words{"spillway"};
    words.insert(words.end(), order_.arguments.begin(), order_.arguments.end());
    words.emplace_back("--format=json");
    std::vector<char*> pointers(words.size() + 1);
    for (std::size_t at = 0; at < words.size(); ++at) pointers[at] = words[at].data();

    child_ = fork();
    if (child_ < 0) throw std::system_error(errno, std::generic_category(), "cannot start a run");
    if (child_ > 0) return;
    // A killed sweep must leave nothing running beside the one that resumes it.
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (dup2(nothing.number(), STDIN_FILENO) >= 0 && dup2(out_.number(), STDOUT_FILENO) >= 0 &&
        dup2(errors_.number(), STDERR_FILENO) >= 0 && chdir(order_.folder.c_str()) == 0) {
      // This is the running build, even if its file has been replaced.
      execv("/proc/self/exe", pointers.data());
    }
    _exit(kCannotStart);
  }

  RunOrder order_;
  Descriptor turn_;
  Descriptor out_;
  Descriptor errors_;
  pid_t child_ = 0;
};

}  // namespace

std::unique_ptr<Runner> make_local_runner() { return std::make_unique<LocalRunner>(); }

}  // namespace spillway
