#include <algorithm>
#include <numeric>

#include <nlohmann/json.hpp>

#include <spillway/harness/report/model/table.hpp>
#include <spillway/harness/report/render/reports.hpp>
#include <spillway/harness/support/statistics.hpp>
#include <spillway/harness/support/text.hpp>

namespace spillway {
namespace {

// Its ends are shares of the exact results, as a run's integrity is.
Json integrity_json(const Range& complete_results, const ExactJoin& exact, double wanted_gap) {
  Json json = range_json(complete_results, wanted_gap);
  json["lower"] = nullable(share(complete_results.lower, static_cast<double>(exact.results)));
  json["upper"] = nullable(share(complete_results.upper, static_cast<double>(exact.results)));
  return json;
}

std::string format_amount(double amount) {
  constexpr double kFractionsMatterBelow = 10'000;
  const bool is_whole =
      amount < 0x1p63 && (amount >= kFractionsMatterBelow || amount == static_cast<double>(rounded(amount)));
  return is_whole ? with_commas(rounded(amount)) : fmt::format("{:.9g}", amount);
}

std::string range_table(const JoinBounds& result, double exact, const char* share_name,
                        Range (*range_of)(const Bound&)) {
  Table table({limit_name(result.join.rules), "at least", "at most", share_name, "gap", "gap reached"}, 0);
  for (const Bound& bound : result.bounds) {
    const Range range = range_of(bound);
    const std::string lower = percent(share(range.lower, exact));
    const std::string upper = percent(share(range.upper, exact));
    table.add({format_memory(bound.memory, result.join.rules), format_amount(range.lower),
               format_amount(range.upper), lower == upper ? lower : fmt::format("{} to {}", lower, upper),
               range.lower == range.upper ? "exact" : fmt::format("{:.2f}%", 100 * range.gap()),
               range.is_within(result.wanted_gap) ? "yes" : "no"});
  }
  return table.text();
}

Report replay_report(const JoinBounds& result) {
  Report report = summary_report(result.join);
  const Bound& made = result.bounds.front();
  Json replay{{"memory", made.memory}, {"results", count_or_mean(made.results.lower)}};
  report.text += fmt::format("\nThe schedule fits in memory {} and makes {}", with_commas(made.memory),
                             count_of(rounded(made.results.lower), "result"));
  if (made.importance) {
    replay["importance"] = made.importance->lower;
    report.text += ", of importance " + format_amount(made.importance->lower);
  }
  if (made.complete_results) {
    const std::optional<double> integrity =
        share(made.complete_results->lower, static_cast<double>(result.join.exact.results));
    replay["integrity"] = nullable(integrity);
    if (integrity) report.text += ", with integrity " + percent(integrity);
  }
  if (made.archive) {
    replay["archive"] = count_or_mean(made.archive->lower);
    report.text += ", and completes " + count_of(rounded(made.archive->lower), "tuple");
  }
  report.text += ".\n";
  report.csv_of = "replays";
  (*report.json)["replays"] = Json::array({replay});
  return report;
}

}  // namespace

Json range_json(const Range& range, double wanted_gap) {
  return {{"lower", count_or_mean(range.lower)},
          {"upper", count_or_mean(range.upper)},
          {"gap", range.gap()},
          {"gap_reached", range.is_within(wanted_gap)},
          {"rounds", range.rounds}};
}

Json bounds_json(std::span<const Bound> bounds, const ExactJoin& exact, double wanted_gap) {
  Json list = Json::array();
  for (const Bound& bound : bounds) {
    Json& json = list.emplace_back(Json{{"memory", bound.memory}});
    json.update(range_json(bound.results, wanted_gap));
    if (bound.importance) json["importance"] = range_json(*bound.importance, wanted_gap);
    if (bound.complete_results)
      json["integrity"] = integrity_json(*bound.complete_results, exact, wanted_gap);
    if (bound.archive_upper) json["archive_upper"] = count_or_mean(*bound.archive_upper);
    if (bound.archive) json["archive"] = range_json(*bound.archive, wanted_gap);
  }
  return list;
}

std::string gap_verdict(std::span<const Bound> bounds, double wanted_gap) {
  Range widest;
  for (const Bound& bound : bounds) {
    widest = std::ranges::max({widest, bound.results, archive_of(bound), bound.importance.value_or(Range{}),
                               bound.complete_results.value_or(Range{})},
                              {}, &Range::gap);
  }
  if (widest.lower == widest.upper) return "The optimum is exact at every size.\n";
  return fmt::format(
      "The optimum lies between a replayed schedule and a proven limit, at most {:.2f}% apart: the gap of "
      "{:.3g}% was {}.\n",
      100 * widest.gap(), 100 * wanted_gap,
      widest.is_within(wanted_gap) ? "reached" : message("not reached; see `rounds` and `time-limit`"));
}

Report bound_report(const JoinBounds& result) {
  if (result.is_replay) return replay_report(result);
  Report report = summary_report(result.join);
  report.csv_of = "bounds";
  (*report.json)["bounds"] = bounds_json(result.bounds, result.join.exact, result.wanted_gap);
  if (result.bounds.empty()) return report;
  const ExactJoin& exact = result.join.exact;
  report.text += "\nThe most results that any policy could make, even one that sees the future\n" +
                 range_table(result, static_cast<double>(exact.results), "recall", results_of);
  if (exact.importance)
    report.text += "\nThe most importance\n" +
                   range_table(result, *exact.importance, "share of the exact", importance_of);
  if (exact.complete_results) {
    report.text += "\nThe most integrity, each result counting as its two tuples' mean completeness\n" +
                   range_table(result, static_cast<double>(exact.results), "integrity", complete_results_of);
  }
  if (exact.partnered)
    report.text +=
        "\nThe most tuples that meet all of their partners, those with none included\n" +
        range_table(result, static_cast<double>(*exact.partnered + exact.alone), "share of all", archive_of);
  report.text += "\n" + gap_verdict(result.bounds, result.wanted_gap);
  return report;
}

Report static_report(const StaticBounds& result, bool lists_every_size) {
  std::vector<std::size_t> sizes = result.memories;
  if (lists_every_size) {
    sizes.resize(result.optimum.size());
    std::iota(sizes.begin(), sizes.end(), 0U);
  }
  Json json{
      {"input", input_json(result.input)},
      {"exact", {{"results", result.exact_results}, {"keys", result.keys}, {"relations", result.relations}}},
      {"bounds", Json::array()},
      {"curve", result.optimum}};
  const auto with_recall = [&](std::uint64_t results) {
    return fmt::format("{} {:>8}", with_commas(results),
                       "(" + percent(share(results, result.exact_results)) + ")");
  };
  Table table({"rows kept", "optimum", "greedy", "random"}, 0);
  for (const std::size_t size : sizes) {
    const std::size_t kept = std::min(size, result.optimum.size() - 1);
    json["bounds"].push_back({{"memory", size},
                              {"lower", result.optimum[kept]},
                              {"upper", result.optimum[kept]},
                              {"greedy", result.greedy[kept]},
                              {"random", result.random[kept]}});
    table.add({with_commas(size), with_recall(result.optimum[kept]), with_recall(result.greedy[kept]),
               with_recall(result.random[kept])});
  }
  const std::string text = fmt::format(
      "Joining {} of {} relations on {}. The whole join has {}.\n\nResults left, and their share of the "
      "whole\n{}\n"
      "The optimum is exact. greedy keeps whole keys in order of results per row; random keeps any rows.\n",
      count_of(result.input.events, "row"), result.relations, count_of(result.keys, "distinct key"),
      count_of(result.exact_results, "result"), table.text());
  return {text, std::make_shared<Json>(std::move(json)), "bounds"};
}

}  // namespace spillway
