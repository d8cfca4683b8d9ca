#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/info.h>
#include <oneapi/tbb/task_arena.h>

#include <spillway/core/policy_error.hpp>
#include <spillway/harness/cli/command.hpp>
#include <spillway/harness/cli/program.hpp>
#include <spillway/harness/cli/terminal.hpp>
#include <spillway/harness/support/output.hpp>

namespace spillway {
namespace {

// The filter runs one policy, and calls its flag so.
std::string as_filter_flag(std::string_view name) { return as_flag(name == "policies" ? "policy" : name); }

void run_command(const std::vector<std::string>& arguments, Context& context) {
  const std::vector<Command> commands = all_commands();
  const ParsedLine line = parse_command_line(commands, arguments);
  if (line.command == nullptr) return write_whole("-", line.text);

  // The others have nothing to save.
  if (arguments[0] == "bench" || arguments[0] == "shed" || arguments[0] == "sweep") handle_signals(context);
  run_on_threads(line.settings, [&] {
    const Call call{
        {line.command->name, line.operands, line.settings, PolicyRegistry(line.settings.all("plugin"))},
        arguments,
        context};
    read_format(call);  // so that a wrong one fails before the work, not after it
    warn_of_mistyped_hooks(call.registry, context);
    if (!read_output_path(call, "report").empty()) check_page_file(call, "report");
    const auto& run = line.command->run;
    run.index() == 0 ? std::get<0>(run)(call) : print(call, std::get<1>(run)(call));
  });
  context.check();
}

}  // namespace

void run_on_threads(const Options& settings, const std::function<void()>& work) {
  const std::uint64_t threads =
      settings.count("threads", static_cast<std::uint64_t>(tbb::info::default_concurrency()), 1, 1024);
  const tbb::global_control limit(tbb::global_control::max_allowed_parallelism, threads);
  tbb::task_arena(static_cast<int>(threads)).execute(work);
}

int run_program(const std::vector<std::string>& arguments) {
  const bool is_filter = !arguments.empty() && arguments[0] == "shed";
  // A signal may come at any time up to the exit.
  static Terminal terminal;
  static Context context(terminal.listener(is_filter ? &as_filter_flag : &as_flag));
  const auto fail = [](std::string_view text, int status) {
    context.end_progress();
    tell_user(text);
    return status;
  };
  try {
    run_command(arguments, context);
    return 0;
  } catch (const PipeClosed&) {
    return 0;
  } catch (const Cancelled&) {
    return fail(is_filter ? "interrupted" : "interrupted; only the runs that had finished were written",
                interrupted_status());
  } catch (const UserError& error) {
    return fail(error.in_style(context.style()), 2);
  } catch (const PolicyError& error) {
    return fail(error.what(), 2);
  } catch (const std::bad_alloc&) {
    return fail("out of memory; read less with --sample-keys, or use fewer --threads", 1);
  } catch (const std::exception& error) {
    return fail(error.what(), 1);
  } catch (...) {
    return fail("a plug-in threw something that is no std::exception", 1);
  }
}

}  // namespace spillway
