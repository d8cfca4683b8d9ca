#include <algorithm>

#include <spillway/harness/policies/plugin_file.hpp>
#include <spillway/harness/support/text.hpp>
#include <spillway/python/bindings/policies.hpp>
#include <spillway/python/bindings/request.hpp>

namespace spillway {

std::string as_argument(std::string_view name) {
  std::string argument(name == "class" ? "class_" : name);
  std::ranges::replace(argument, '-', '_');
  return in_backticks(argument);
}

Request request_from(nb::handle request, const std::shared_ptr<HookThreads>& threads) {
  Request own{nb::cast<std::string>(request.attr("command"))};
  for (const nb::handle operand : request.attr("operands"))
    own.operands.push_back(from_python(nb::cast<nb::bytes>(operand)));
  for (const nb::handle given : request.attr("settings")) {
    const auto [name, value] = nb::cast<std::pair<std::string, nb::bytes>>(given);
    own.settings.add(name, from_python(value));
  }
  std::vector<LoadedPlugin> written_in_python;
  for (const nb::handle given : request.attr("makers")) {
    auto maker = std::make_shared<const PythonMaker>(
        PythonMaker{nb::cast<std::string>(given.attr("name")), nb::cast<std::string>(given.attr("argument")),
                    share_across_threads<nb::object>(given.attr("start")), threads});
    LoadedPlugin& plugin = written_in_python.emplace_back();
    plugin.record.path = nb::cast<std::string>(given.attr("origin"));
    nb::cast<bool>(given.attr("is_sampler")) ? plugin.contents.samplers.push_back(python_sampler(maker))
                                             : plugin.contents.join_policies.push_back(python_policy(maker));
  }
  own.registry = PolicyRegistry(own.settings.all("plugin"), std::move(written_in_python));
  return own;
}

nb::list notes_of(const Context& context) {
  nb::list notes;
  for (const std::string& note : context.messages())
    notes.append(to_python(printable(note.substr(note.find(' ') + 1))));
  return notes;
}

}  // namespace spillway
