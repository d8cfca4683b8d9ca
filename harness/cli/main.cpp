#include <array>
#include <csignal>
#include <iostream>

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/info.h>
#include <oneapi/tbb/task_arena.h>

#include <spillway/core/policy_error.hpp>
#include <spillway/harness/cli/command_line.hpp>
#include <spillway/harness/support/error.hpp>
#include <spillway/harness/support/interrupt.hpp>
#include <spillway/harness/support/output.hpp>
#include <spillway/harness/support/text.hpp>

namespace spillway {
namespace {

void run(const std::vector<std::string>& arguments) {
  const std::array commands{compare_join_command(), compare_aggregate_command(),
                            bench_join_command(),   bench_aggregate_command(),
                            bound_join_command(),   bound_static_command(),
                            shed_join_command(),    shed_aggregate_command(),
                            sweep_command(),        report_command(),
                            diff_command(),         inspect_command(),
                            generate_command(),     list_command(),
                            topology_command()};
  const ParsedLine line = parse_command_line(commands, arguments);
  if (line.command == nullptr) return write_whole("-", line.text);

  if (line.command->name.starts_with("bench ")) exit_on_interrupt();
  read_format(line.flags);  // so that a wrong one fails before the work, not after it
  constexpr std::uint64_t kMostThreads = 1024;
  const std::uint64_t threads = line.flags.count(
      "threads", static_cast<std::uint64_t>(tbb::info::default_concurrency()), 1, kMostThreads);
  const tbb::global_control limit(tbb::global_control::max_allowed_parallelism, threads);
  Console console(Console::Mode::Print);
  tbb::task_arena(static_cast<int>(threads)).execute([&] {
    const Call call{line.command->name, line.operands, line.flags,
                    arguments,          console,       PolicyRegistry(line.flags.all("plugin"))};
    if (!result_file(call, "report").empty()) check_page_file(call, "report");
    line.command->run(call);
  });
  check_interrupt();
}

int fail(std::string_view message, int status) {
  std::cerr << "spillway: " << printable(message) << '\n';
  return status;
}

}  // namespace
}  // namespace spillway

int main(int count, char** words) {
  // A closed pipe or a file size limit then shows as a failed write, which can be handled.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  try {
    spillway::run({words + 1, words + count});
    return 0;
  } catch (const spillway::PipeClosed&) {
    return 0;
  } catch (const spillway::Interrupted& interrupted) {
    const bool is_filter = count > 1 && std::string_view(words[1]) == "shed";
    return spillway::fail(
        is_filter ? "interrupted" : "interrupted; only the runs that had finished were written",
        interrupted.exit_status());
  } catch (const spillway::UserError& error) {
    return spillway::fail(error.what(), 2);
  } catch (const spillway::PolicyError& error) {
    return spillway::fail(error.what(), 2);
  } catch (const std::bad_alloc&) {
    return spillway::fail("out of memory; read less with --sample-keys, or use fewer --threads", 1);
  } catch (const std::exception& error) {
    return spillway::fail(error.what(), 1);
  } catch (...) {
    return spillway::fail("a plug-in threw something that is no std::exception", 1);
  }
}
