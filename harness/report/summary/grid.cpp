#include <algorithm>
#include <set>

#include <nlohmann/json.hpp>

#include <spillway/core/support/moments.hpp>
#include <spillway/harness/formats/values/numbers.hpp>
#include <spillway/harness/query/join_spec.hpp>
#include <spillway/harness/report/model/stored_fields.hpp>
#include <spillway/harness/report/model/table.hpp>
#include <spillway/harness/report/summary/grid.hpp>
#include <spillway/harness/support/text.hpp>

namespace spillway {
namespace {

using SizeKind = GridSize::Kind;

std::vector<std::string> typed_list(const StoredCall& call, std::initializer_list<const char*> names) {
  for (const char* name : names) {
    if (call.typed.has(name)) return split(joined(call.typed.all(name), ","), ',');
  }
  return {};
}

std::optional<MemorySize> typed_share(std::string_view text) {
  const std::optional<Decimal> percent =
      text.ends_with('%') ? parse_decimal(text.substr(0, text.size() - 1)) : std::nullopt;
  if (!percent || percent->whole < 0 || percent->whole > 1'000'000) return std::nullopt;
  return MemorySize{0, percent->in_billionths()};
}

GridSize size_of_share(double share) {
  const std::string label = format_target(share);
  return {SizeKind::Share, parse_quantity(label).value_or(share), label};
}
GridSize size_of_share(const MemorySize& share) {
  return size_of_share(static_cast<double>(share.billionths_of_percent) / (100 * kBillion));
}
GridSize size_of_tuples(double tuples) {
  return {SizeKind::Tuples, tuples, group_thousands(fmt::format("{:.0f}", tuples))};
}
GridSize size_of_load(double load, bool is_offered) {
  return {is_offered ? SizeKind::OfferedLoad : SizeKind::Load, load,
          fmt::format("{:.10g}{}", load, is_offered ? "×" : "")};
}

// The shares that were asked for and came to this size. Where the peak is small, several may.
std::vector<GridSize> typed_sizes_at(const StoredCall& call, double memory, double peak) {
  std::vector<std::string> typed = typed_list(call, {"memory", "budget"});
  if (typed.empty() && !text_at(*call.result, "command").starts_with("bench"))
    typed = split(kUsualMemories, ',');
  std::vector<GridSize> sizes;
  for (const std::string& text : typed) {
    const std::optional<MemorySize> share = typed_share(text);
    if (share && peak >= 0 && peak < 0x1p53 &&
        static_cast<double>(share->in_tuples(static_cast<std::size_t>(peak))) == memory)
      sizes.push_back(size_of_share(*share));
  }
  return sizes;
}

class GridMaker {
 public:
  explicit GridMaker(std::span<const StoredCall> calls) {
    std::set<std::string> finished;
    for (const StoredCall& call : calls) {
      if (call.result == nullptr) continue;
      see_variants(call);
      finished.insert(call.trace);
    }
    for (const StoredCall& call : calls) {
      if (call.result != nullptr) add_runs(call);
      if (!finished.contains(call.trace)) trace_of(call, Json());
    }
    for (const auto& [trace, sizes] : plain_sizes_) line_up(trace, sizes);
    add_unfinished(calls);
  }

  Grid grid;

 private:
  // A size that was not given as a share.
  struct PlainSize {
    Moments shares;
    std::vector<std::pair<std::size_t, StoredRun>> runs;  // with their policies
  };

  static constexpr std::array kVariants{"policy", "controller", "drop", "query", "partitions", "memory"};

  void see_variants(const StoredCall& call) {
    for (const Json& run : list(*call.result, "runs")) {
      for (const char* name : kVariants) {
        std::set<std::string>& values = variants_[{call.experiment, name}];
        if (values.size() < 2) values.insert(format_value(field(run, name)));
      }
    }
  }
  bool varies(const StoredCall& call, const char* name) {
    return variants_[{call.experiment, name}].size() > 1;
  }

  std::size_t trace_of(const StoredCall& call, const Json& run) {
    std::string name = call.trace;
    if (varies(call, "query")) name += ", " + text_at(run, "query");
    for (const char* variant : {"partitions", "memory"}) {
      const bool is_size = variant == std::string_view("memory") && !has_field(run, "offered_load");
      if (!is_size && has_field(run, variant) && varies(call, variant))
        name += fmt::format(", {} {}", variant, format_value(field(run, variant)));
    }
    const auto [known, is_new] = traces_.try_emplace(name, grid.traces.size());
    if (is_new) {
      grid.traces.push_back({name, call.experiment});
      parts_[call.trace].push_back(known->second);
    }
    return known->second;
  }

  std::size_t policy_named(const std::string& name) {
    const auto [known, is_new] = policies_.try_emplace(name, grid.policies.size());
    if (is_new) grid.policies.push_back(name);
    return known->second;
  }

  // One policy under several controllers is named by those alone, as on the page.
  std::size_t policy_of(const StoredCall& call, const Json& run) {
    std::vector<std::string> parts;
    if (varies(call, "controller")) parts.push_back(text_at(run, "controller"));
    if (varies(call, "drop")) parts.push_back("drop " + text_at(run, "drop"));
    if (parts.empty() || varies(call, "policy"))
      parts.insert(parts.begin(), format_value(field(run, "policy")));
    return policy_named(joined(parts, ", "));
  }

  void add_runs(const StoredCall& call) {
    Json& result = *call.result;
    std::map<double, const Json*> bounds;
    for (const Json& bound : list(result, "bounds")) bounds[number_at(bound, "memory").value_or(-1)] = &bound;
    std::set<std::size_t> traces;
    for (std::size_t at = 0; at < list(result, "runs").size(); ++at) {
      Json& run = result["runs"][at];
      if (!run.is_object()) continue;
      const auto bound = bounds.find(number_at(run, "memory").value_or(-2));
      add(*traces.insert(trace_of(call, run)).first, policy_of(call, run),
          {&call, &run, bound != bounds.end() ? bound->second : nullptr});
    }
    for (std::size_t at = 0; at < list(result, "bounds").size(); ++at) {
      Json& bound = result["bounds"][at];
      if (bound.is_object())
        add(traces.empty() ? trace_of(call, Json()) : *traces.begin(), kOptimum, {&call, &bound, &bound});
    }
  }

  void add(std::size_t trace, std::size_t policy, const StoredRun& stored) {
    const Json& run = *stored.run;
    const Json& result = *stored.call->result;
    const std::optional<double> memory = number_at(run, "memory");
    std::vector<GridSize> sizes;
    if (const std::optional<double> load = number_at(run, "offered_load")) {
      sizes = {size_of_load(*load, true)};
      if (!list(run, "load_steps").empty()) sizes[0].label = format_value(field(run, "load_steps")) + "×";
    } else if (const std::optional<double> thinning = number_at(run, "load")) {
      sizes = {size_of_load(*thinning, false)};
    } else if (memory) {
      const bool is_budget = text_at(result, "join.limit") == "footprint";
      const double peak =
          number_at(result, is_budget ? "exact.footprint_bytes" : "exact.peak_memory").value_or(-1);
      sizes = typed_sizes_at(*stored.call, *memory, peak);
      for (const GridSize& size : sizes) typed_tuples_[{trace, size.label}] = *memory;
      if (sizes.empty()) {
        PlainSize& plain = plain_sizes_[trace][*memory];
        if (peak > 0) plain.shares.add(*memory / peak);
        plain.runs.emplace_back(policy, stored);
      }
    } else {
      sizes = {GridSize{}};
    }
    for (const GridSize& size : sizes) grid.cells[{trace, size, policy}].runs.push_back(stored);
  }

  // Each becomes its share of the peak, to two digits or as many more as tell the trace's sizes apart.
  void line_up(std::size_t trace, const std::map<double, PlainSize>& sizes) {
    constexpr int kMaxDigits = 10;
    for (int digits = 2; digits <= kMaxDigits; ++digits) {
      std::set<std::string> labels;
      for (const auto& [tuples, plain] : sizes) {
        const double share = parse_quantity(fmt::format("{:.{}g}", plain.shares.mean(), digits)).value_or(0);
        const bool has_share = plain.shares.count() > 0 && digits < kMaxDigits;
        const GridSize& size = lined_up_[{trace, tuples}] =
            has_share ? size_of_share(share) : size_of_tuples(tuples);
        const auto typed = typed_tuples_.find({trace, size.label});
        if (typed == typed_tuples_.end() || typed->second == tuples) labels.insert(size.label);
      }
      if (labels.size() == sizes.size()) break;
    }
    for (const auto& [tuples, plain] : sizes) {
      for (const auto& [policy, run] : plain.runs)
        grid.cells[{trace, lined_up_[{trace, tuples}], policy}].runs.push_back(run);
    }
  }

  std::set<GridSize> typed_sizes(const StoredCall& call, std::size_t trace) {
    std::set<GridSize> sizes;
    const bool is_offered = call.typed.has("offered-load");
    for (const std::string& text : typed_list(call, {"offered-load", "load", "memory", "budget"})) {
      const std::optional<double> number = parse_quantity(text);
      const auto known = lined_up_.find({trace, number.value_or(-1)});
      if (const std::optional<MemorySize> share = typed_share(text)) {
        sizes.insert(size_of_share(*share));
      } else if (number && (is_offered || call.typed.has("load"))) {
        sizes.insert(size_of_load(*number, is_offered));
      } else {
        sizes.insert(known != lined_up_.end() ? known->second
                     : number                 ? size_of_tuples(*number)
                                              : GridSize{.label = text});
      }
    }
    return sizes;
  }

  // Such a call stands for the policies and sizes that it names, or else for all that its trace has.
  void add_unfinished(std::span<const StoredCall> calls) {
    std::map<std::vector<std::string>, std::vector<const StoredCall*>> alike;
    for (const StoredCall& call : calls) {
      if (call.result != nullptr) continue;
      alike[{call.trace, joined(typed_list(call, {"policies"}), ","),
             joined(typed_list(call, {"offered-load", "load", "memory", "budget"}), ",")}]
          .push_back(&call);
    }
    for (const auto& [key, same] : alike) {
      for (const std::size_t trace : parts_[key[0]]) add_unfinished(same, trace);
    }
  }

  void add_unfinished(const std::vector<const StoredCall*>& alike, std::size_t trace) {
    const StoredCall& call = *alike.front();
    std::set<GridSize> sizes = typed_sizes(call, trace);
    std::set<std::size_t> policies;
    if (!varies(call, "controller") && !varies(call, "drop")) {
      for (const std::string& name : typed_list(call, {"policies"})) policies.insert(policy_named(name));
    }
    const bool names_sizes = !sizes.empty();
    const bool names_policies = !policies.empty();
    for (auto cell = grid.cells.lower_bound({trace, {SizeKind::Share, -1}, 0});
         !(names_sizes && names_policies) && cell != grid.cells.end() && cell->first.trace == trace; ++cell) {
      if (cell->second.runs.empty() || cell->first.policy == kOptimum) continue;
      if (!names_sizes) sizes.insert(cell->first.size);
      if (!names_policies) policies.insert(cell->first.policy);
    }
    if (sizes.empty()) sizes.insert({.label = "any"});
    if (policies.empty()) policies.insert(policy_named("(any policy)"));
    for (const GridSize& size : sizes) {
      for (const std::size_t policy : policies) {
        std::vector<const StoredCall*>& unfinished = grid.cells[{trace, size, policy}].unfinished;
        unfinished.insert(unfinished.end(), alike.begin(), alike.end());
      }
    }
  }

  // Two at most, by experiment and field.
  std::map<std::pair<std::string, std::string>, std::set<std::string>> variants_;
  std::map<std::string, std::size_t> traces_;
  // Of a call's trace, which may have several queries.
  std::map<std::string, std::vector<std::size_t>> parts_;
  std::map<std::string, std::size_t> policies_;
  std::map<std::size_t, std::map<double, PlainSize>> plain_sizes_;  // by trace and tuples
  std::map<std::pair<std::size_t, double>, GridSize> lined_up_;
  std::map<std::pair<std::size_t, std::string>, double> typed_tuples_;
};

}  // namespace

Grid make_grid(std::span<const StoredCall> calls) { return std::move(GridMaker(calls).grid); }

}  // namespace spillway
