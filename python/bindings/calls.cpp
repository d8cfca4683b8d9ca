#include <algorithm>
#include <atomic>
#include <mutex>

#include <nlohmann/json.hpp>

#include <spillway/harness/cli/command.hpp>
#include <spillway/harness/cli/terminal.hpp>
#include <spillway/harness/push/pushed_settings.hpp>
#include <spillway/harness/push/workload_table.hpp>
#include <spillway/harness/report/page/page.hpp>
#include <spillway/harness/support/output.hpp>
#include <spillway/harness/support/text.hpp>
#include <spillway/python/bindings/request.hpp>
#include <spillway/python/bindings/tables.hpp>

namespace spillway {
namespace {

const Command& command_named(const std::string& name) {
  static const std::vector<Command> kCommands = all_commands();
  const auto found = std::ranges::find(kCommands, name, &Command::name);
  if (found == kCommands.end()) throw nb::key_error(name.c_str());
  return *found;
}

std::vector<SettingGroup> groups_of(const std::string& name) {
  if (name == "BoundedJoin") return {{"", pushed_join_settings()}};
  if (name == "StreamSampler") return {{"", pushed_sampler_settings()}};
  return command_named(name).groups;
}

// Each one's name, the placeholder for its value, and its help.
std::vector<std::tuple<std::string, std::string, std::string>> settings_of(const std::string& name) {
  std::vector<std::tuple<std::string, std::string, std::string>> settings;
  for (const SettingGroup& group : groups_of(name)) {
    for (const auto& [own, value, help] : group.settings) {
      if ((own != "format" || name == "summarize") && own != "report")
        settings.emplace_back(own, value, format_settings(help, &as_argument));
    }
  }
  return settings;
}

// The call as the program would take it.
std::vector<std::string> words_of(const Request& request) {
  std::vector<std::string> words = split(request.command, ' ');
  words.insert(words.end(), request.operands.begin(), request.operands.end());
  for (const std::string& name : request.settings.names()) {
    for (const std::string& value : request.settings.all(name)) {
      words.push_back(as_flag(name));
      if (!value.empty()) words.push_back(value);
    }
  }
  return words;
}

// One thread runs it, while another may watch it and cancel it.
class PythonCall {
 public:
  // Gives the result's JSON and its table, or the rows that were generated, or nothing if it wrote a file.
  nb::object run(nb::handle request) {
    Request own = request_from(request, threads_);
    own.tables = given_tables(request.attr("sources"), context_);
    const Call call{own, words_of(own), context_,
                    nb::cast<std::map<std::string, std::string>>(request.attr("documents"))};
    warn_of_mistyped_hooks(call.registry, context_);
    const auto& work = command_named(call.command).run;
    std::variant<std::monostate, Columns, std::pair<std::string, std::string>> outcome;
    {
      const nb::gil_scoped_release unlocked;
      // Asking for the lock of an interpreter that has ended would abort the process.
      const auto wait_if_abandoned = [](const std::atomic<bool>* is_abandoned) {
        while (*is_abandoned) is_abandoned->wait(true);
      };
      const std::unique_ptr<const std::atomic<bool>, decltype(wait_if_abandoned)> guard(&is_abandoned_,
                                                                                        wait_if_abandoned);
      run_on_threads(call.settings, [&] {
        if (call.command == "generate" && !call.settings.has("out")) {
          outcome = Columns(workload_table(read_workload(call), call.settings.count("seed", 1), context_));
        } else if (work.index() == 0) {
          std::get<0>(work)(call);
        } else {
          const Report report = std::get<1>(work)(call);
          outcome = std::pair(result_json(call, report), format_report(call, report));
        }
      });
    }
    if (const auto* texts = std::get_if<2>(&outcome))
      return nb::make_tuple(texts->first, to_python(texts->second));
    return outcome.index() == 0 ? nb::none() : nb::cast(std::get<Columns>(outcome));
  }

  nb::str progress() {
    const std::scoped_lock lock(mutex_);
    return to_python(format_progress(progress_));
  }
  [[nodiscard]] nb::list notes() const { return notes_of(context_); }

  void cancel() {
    context_.cancel();
    threads_->interrupt();
  }
  // Its thread then never comes back to Python.
  void abandon() { is_abandoned_ = true; }

 private:
  std::atomic<bool> is_abandoned_ = false;
  std::mutex mutex_;
  Progress progress_;
  Context context_{{.style = &as_argument, .on_progress = [this](const Progress& progress) {
                      const std::scoped_lock lock(mutex_);
                      progress_ = progress;
                    }}};
  std::shared_ptr<HookThreads> threads_ = std::make_shared<HookThreads>();
};

std::string page_of(const std::string& json) { return as_page(std::array{parse_result(json, "result")}); }

void write_page(const nb::bytes& path, const std::string& json) {
  Context context;
  Call call{{}, {}, context};
  call.settings.add("report", from_python(path));
  check_page_file(call, "report");
  write_whole(from_python(path), page_of(json));
}

}  // namespace

void bind_calls(nb::module_& module) {
  nb::class_<PythonCall>(module, "Call")
      .def(nb::init())
      .def("run", &PythonCall::run)
      .def("progress", &PythonCall::progress)
      .def("notes", &PythonCall::notes)
      .def("abandon", &PythonCall::abandon)
      .def("cancel", &PythonCall::cancel);
  module.def("settings", &settings_of);
  module.def("suggest", [](const std::string& wrong, const std::vector<std::string>& known,
                           const std::string& what) { return suggest(wrong, known, what); });
  module.def("mistyped_hooks", [](nb::handle request) {
    Context context;
    warn_of_mistyped_hooks(request_from(request, std::make_shared<HookThreads>()).registry, context);
    return notes_of(context);
  });
  module.def("printable", &printable);
  module.def("page", &page_of);
  module.def("write_page", &write_page);
  module.def("write",
             [](const nb::bytes& path, const std::string& text) { write_whole(from_python(path), text); });
  module.def("read_result", [](const nb::bytes& path) {
    const std::string own = from_python(path);
    const nb::gil_scoped_release unlocked;
    return read_result_file(own, Context()).json->dump(2, ' ', true) + '\n';
  });
}

}  // namespace spillway
