#include <algorithm>
#include <filesystem>
#include <map>
#include <set>

#include <nlohmann/json.hpp>

#include <spillway/harness/report/model/stored_fields.hpp>
#include <spillway/harness/report/summary/stored_calls.hpp>
#include <spillway/harness/support/error.hpp>
#include <spillway/harness/support/text.hpp>

namespace spillway {
namespace {

// Under the name "" are the operands before the first flag.
Options read_arguments(const Json& words) {
  Options typed;
  std::string name;
  for (const Json& word : words) {
    const std::string text = format_value(word);
    const std::size_t equals = text.find('=');
    if (!text.starts_with("--")) {
      typed.add(std::exchange(name, name.empty() ? "" : "?"), text);
    } else if (equals != std::string::npos) {
      typed.add(text.substr(2, equals - 2), text.substr(equals + 1));
      name = "?";
    } else {
      name = text.substr(2);
      typed.add("switches", splits_a_result(name) ? "" : name);
    }
  }
  return typed;
}

std::string stem_of(const std::string& path) {
  const std::string name = std::filesystem::path(path).filename();
  return name.substr(0, name.find('.', 1));
}

// Equal for two calls on the same input, with the same query.
std::string identity_of(const StoredCall& call, bool is_of_sweep) {
  static const std::vector<std::string> kImmaterial =
      split("format report threads plugin seeds no-bound gap rounds time-limit method target-recall ?", ' ');
  const auto matters = [](const std::string& name) {
    return !name.empty() && !splits_a_result(name) &&
           std::ranges::find(kImmaterial, name) == kImmaterial.end();
  };
  std::set<std::string> parts;
  for (const std::string& name : call.typed.names()) {
    for (const std::string& value : call.typed.all(name)) {
      if (name == "switches" && matters(value) && !call.typed.has(value)) parts.insert(value);
      if (name.empty() || (name != "switches" && matters(name)))
        parts.insert(name + "=" + (name.empty() ? std::filesystem::path(value).filename().string() : value));
    }
  }
  // A table in memory has no name, and a workload changes with the seed.
  if (!is_of_sweep && !call.typed.has("workload"))
    parts.insert(format_value(field(*call.result, "input.events")) +
                 format_value(field(*call.result, "exact")));
  return joined(std::vector(parts.begin(), parts.end()), "\n");
}

// A sweep's is its folder's.
std::string name_of_file(const ResultFile& file) {
  const std::filesystem::path path = file.name;
  const std::filesystem::path name =
      (path.filename() == "result.json" ? path.parent_path() : path).filename();
  return equal_folded(name.extension().string(), ".json") ? name.stem() : name;
}

std::string name_of_input(const StoredCall& call) {
  if (call.typed.has("workload")) return call.typed.all("workload").front();
  std::vector<std::string> names;
  const std::vector<std::string> words = call.typed.all("");
  for (std::size_t at = 2; at < words.size(); ++at) {
    if (words[at] != "-" && !words[at].starts_with('<')) names.push_back(stem_of(words[at]));
  }
  return joined(names, "+");
}

// Why a sweep's entry has no result to use.
std::string error_of(const Json& entry) {
  const std::string status = text_at(entry, "status");
  if (status == "failed" || status == "pending") return text_at(entry, "error");
  return (status == "done" ? "its stored result has no runs" : "its stored status is " + in_quotes(status)) +
         "; run the sweep again";
}

std::vector<StoredCall> calls_in(const ResultFile& file) {
  static const Json kNoPoint = Json::object();
  Json& json = *file.json;
  if (file.command != "sweep") {
    if (!file.command.starts_with("compare ") && !file.command.starts_with("bench ") &&
        !file.command.starts_with("bound "))
      refuse("{}: this result of {} has no runs; give one of compare, bench, bound or sweep", file.name,
             in_quotes(file.command));
    return {{&file, "", &kNoPoint, &json, read_arguments(list(json, "environment.arguments"))}};
  }
  std::vector<StoredCall> calls;
  for (std::size_t at = 0; at < list(json, "results").size(); ++at) {
    Json& entry = json["results"][at];
    const std::string status = text_at(entry, "status");
    const Json& result = field(entry, "result");
    const bool has_rows = text_at(result, "command").starts_with("bound") ? result.is_object()
                                                                          : field(result, "runs").is_array();
    const bool is_done = status == "done" && has_rows;
    const Json& point = field(entry, "point");
    calls.push_back({&file, text_at(entry, "experiment"), point.is_object() ? &point : &kNoPoint,
                     is_done ? &entry["result"] : nullptr, read_arguments(list(entry, "arguments")),
                     !is_done && status != "pending", error_of(entry)});
  }
  return calls;
}

class ExperimentNames {
 public:
  // Its calls are those of one file.
  void name(std::span<StoredCall> calls) {
    std::map<std::string, std::string> renamed;
    for (StoredCall& call : calls) {
      const bool is_of_sweep = call.file->command == "sweep";
      const std::string identity = call.experiment + "\n" + identity_of(call, is_of_sweep);
      const auto [own, is_first] = renamed.try_emplace(call.experiment);
      if (is_first) {
        const auto known = by_identity_.find(identity);
        own->second = known != by_identity_.end() ? known->second : unused_name(call, is_of_sweep);
        if (known != by_identity_.end() && !is_of_sweep)
          shared_.try_emplace(own->second, name_of_input(call));
      }
      by_identity_.try_emplace(identity, call.experiment = own->second);
    }
  }

  // No one file should name what several make up.
  void rename_shared(std::span<StoredCall> calls) {
    for (auto& [name, input] : shared_) {
      if (input.empty() || !taken_.insert(input).second) input = name;
    }
    for (StoredCall& call : calls) {
      if (const auto found = shared_.find(call.experiment); found != shared_.end())
        call.experiment = found->second;
    }
  }

 private:
  std::string unused_name(const StoredCall& call, bool is_of_sweep) {
    std::string file = name_of_file(*call.file);
    if (file.empty() || file == "standard input") file = is_of_sweep ? "sweep" : name_of_input(call);
    std::string wanted = is_of_sweep ? call.experiment : file.empty() ? "trace" : file;
    if (is_of_sweep && (wanted.empty() || taken_.contains(wanted)))
      wanted = wanted.empty() ? file : file + ": " + wanted;
    std::string name = wanted;
    while (!taken_.insert(name).second) name = fmt::format("{} ({})", wanted, ++copies_[wanted] + 1);
    return name;
  }

  std::map<std::string, std::string> by_identity_;
  std::map<std::string, std::string> shared_;
  std::set<std::string> taken_;
  std::map<std::string, std::size_t> copies_;
};

// The values on one axis of one experiment.
struct Axis {
  std::set<std::string> values;
  std::set<std::string> stems;
};

void name_traces(std::span<StoredCall> calls) {
  std::map<std::pair<std::string, std::string>, Axis> axes;
  for (const StoredCall& call : calls) {
    for (const auto& [name, value] : call.point->items()) {
      Axis& axis = axes[{call.experiment, name}];
      axis.stems.insert(stem_of(*axis.values.insert(format_value(value)).first));
    }
  }
  const bool is_only_experiment = std::ranges::all_of(
      calls, [&](const StoredCall& call) { return call.experiment == calls[0].experiment; });
  for (StoredCall& call : calls) {
    std::vector<std::string> parts{call.experiment};
    for (const auto& [name, value] : call.point->items()) {
      const Axis& axis = axes[{call.experiment, name}];
      if (splits_a_result(name) || axis.values.size() < 2) continue;
      const std::string text = format_value(value);
      const bool is_input = name == "trace" || name == "workload";
      const bool is_title = call.experiment == text_at(*call.file->json, "title");
      if (name == call.experiment || (is_only_experiment && (is_input || is_title)))
        std::erase(parts, call.experiment);
      parts.push_back(!is_input ? fmt::format("{} {}", name, text)
                      : name == "trace" && axis.stems.size() == axis.values.size() ? stem_of(text)
                                                                                   : text);
    }
    call.trace = joined(parts, ", ");
  }
}

}  // namespace

bool splits_a_result(const std::string& setting_name) {
  static const std::vector<std::string> kNames =
      split("seed policies memory budget load offered-load controller drop partitions", ' ');
  return std::ranges::find(kNames, setting_name) != kNames.end();
}

std::vector<StoredCall> stored_calls(std::span<const ResultFile> files) {
  std::vector<StoredCall> calls;
  ExperimentNames names;
  for (const ResultFile& file : files) {
    std::vector<StoredCall> own = calls_in(file);
    names.name(own);
    std::ranges::move(own, std::back_inserter(calls));
  }
  names.rename_shared(calls);
  name_traces(calls);
  return calls;
}

}  // namespace spillway
