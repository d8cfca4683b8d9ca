#include <algorithm>
#include <array>

#include <nlohmann/json.hpp>

#include <spillway/harness/report/model/table.hpp>
#include <spillway/harness/report/render/reports.hpp>
#include <spillway/harness/support/text.hpp>
#include <spillway/harness/trace/side_names.hpp>

namespace spillway {
namespace {

constexpr std::size_t kRateBins = 60;

std::string sparkline(std::span<const std::uint64_t> counts) {
  constexpr std::array kLevels{"·", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
  const std::uint64_t most = std::ranges::max(counts);
  std::string line;
  for (const std::uint64_t count : counts) line += kLevels[(count * 8 + most - 1) / most];
  return line;
}

std::string bar(std::uint64_t count, std::uint64_t most) {
  constexpr std::uint64_t kWidth = 30;
  const std::uint64_t filled = count == 0 ? 0 : (count * kWidth + most - 1) / most;
  std::string line;
  for (std::uint64_t at = 0; at < kWidth; ++at) line += at < filled ? "█" : " ";
  return line;
}

std::string format_dialect(const TableProfile& table) {
  const auto& [name, delimiter, is_aligned, has_header, rows_above, layers, has_durations] = table.format;
  std::vector<std::string> parts = layers;
  if (delimiter) {
    parts.push_back("CSV separated by " + (is_aligned           ? "whitespace"
                                           : *delimiter == '\t' ? "tabs"
                                                                : in_quotes({&*delimiter, 1})));
    parts.emplace_back(has_header ? "with a header" : "with no header");
  } else {
    parts.emplace_back(name == "parquet" ? "Parquet" : name == "arrow" ? "a table in memory" : "JSON Lines");
  }
  if (rows_above > 0) parts.push_back("below " + count_of(rows_above, "title row"));
  return joined(parts, ", ");
}

std::string format_row_rate(double per_second) {
  for (const auto& [seconds, name] : {std::pair{1.0, "second"}, {60.0, "minute"}, {3600.0, "hour"}}) {
    if (per_second * seconds >= 1) return fmt::format("{:.4g} rows per {}", per_second * seconds, name);
  }
  return fmt::format("{:.4g} rows per day", per_second * 86'400);
}

std::string describe_times(const TableProfile& table, Json& json) {
  if (table.times.empty()) return message("No times were read; name their column with `time`.\n");
  const std::string first = table.format_time(table.times.first());
  const std::string last = table.format_time(table.times.last());
  const std::string unit = table.is_calendar ? "dates" : unit_name(table.unit);
  const std::vector<std::uint64_t> bins = table.times.bins(kRateBins);
  json["time"] = {{"first", first},
                  {"last", last},
                  {"unit", unit},
                  {"out_of_order", table.out_of_order},
                  {"leaping", table.leaping},
                  {"rows_over_time", bins}};
  std::string text = fmt::format("Times run from {} to {}{}, with {} out of order.\n", first, last,
                                 table.is_calendar ? "" : " (" + unit + ", if they are Unix times)",
                                 count_of(table.out_of_order, "row"));
  if (bins.size() == 1) return text;
  const auto peak = static_cast<double>(std::ranges::max(bins) * bins.size());
  return text + fmt::format("Rate: {} on average, and {} in the busiest of these {} periods\n  {}\n",
                            format_row_rate(static_cast<double>(table.rows) / table.seconds()),
                            format_row_rate(peak / table.seconds()), bins.size(), sparkline(bins));
}

std::string describe_key_counts(const KeyTotals& keys, std::uint64_t rows, Json& json) {
  std::vector<std::string> shown;
  Json commonest = Json::array();
  for (const auto& [key, events] : keys.commonest) {
    shown.push_back(in_quotes(key) + " " + percent(share(events, keys.rows)));
    commonest.push_back({{"key", key}, {"rows", events}});
  }
  json = {{"distinct", keys.distinct}, {"rows", keys.rows}, {"commonest", commonest}};
  if (keys.rows == 0) return message("No row has a key; check `key`.\n");
  return fmt::format("{} in {} of {}; the commonest: {}\n", count_of(keys.distinct, "distinct key"),
                     with_commas(keys.rows), count_of(rows, "row"), joined(shown, ", "));
}

std::string describe_table(const TableProfile& table, Json& json) {
  json = {{"name", table.name},
          {"files", table.files},
          {"rows", table.rows},
          {"dialect",
           {{"format", table.format.name},
            {"delimiter", table.format.delimiter ? Json(std::string(1, *table.format.delimiter)) : Json()},
            {"header", table.format.has_header},
            {"rows_above", table.format.rows_above},
            {"layers", table.format.layers}}},
          {"time", nullptr}};
  Table columns({"column", "type", "example", "missing"}, 3);
  for (const ColumnProfile& column : table.columns) {
    columns.add({column.name, std::string(column.type()),
                 column.example().empty() ? "" : in_quotes(column.example()),
                 with_commas(table.rows - column.present())});
  }
  const std::string times = describe_times(table, json);
  const std::string keys = table.keys ? describe_key_counts(*table.keys, table.rows, json["keys"]) : "";
  return fmt::format("{}: {}{}; {}\n{}{}{}\n", printable(table.name), count_of(table.rows, "row"),
                     table.files > 1 ? " in " + count_of(table.files, "file") : "", format_dialect(table),
                     columns.text(), times, keys);
}

std::string describe_keys(const JoinProfile& join, Json& json) {
  json = {{"distinct", join.keys}, {"shared", join.shared_keys}};
  Table table({"side", "commonest keys", "events", "keys", "events on shared keys", "Zipf skew"}, 2);
  for (std::size_t stream = 0; stream < join.sides.size(); ++stream) {
    const SideProfile& profile = join.sides[stream];
    const std::string name = name_of_stream(stream, join.sides.size());
    std::vector<std::string> shown;
    Json commonest = Json::array();
    for (const auto& [key, events] : profile.commonest) {
      if (shown.size() < 3) shown.push_back(in_quotes(key) + " " + percent(share(events, profile.events)));
      commonest.push_back({{"key", key}, {"events", events}});
    }
    table.add({name, joined(shown, ", "), with_commas(profile.events), with_commas(profile.keys),
               percent(share(profile.events_on_shared_keys, profile.events)),
               profile.skew ? fmt::format("{:.2f}", *profile.skew) : "-"});
    json[name] = {{"events", profile.events},
                  {"distinct", profile.keys},
                  {"events_on_shared_keys", profile.events_on_shared_keys},
                  {"skew", nullable(profile.skew)},
                  {"commonest", commonest}};
  }
  return fmt::format("\nThe trace has {}, and the sides share {}\n{}", count_of(join.keys, "distinct key"),
                     with_commas(join.shared_keys), table.text());
}

std::string describe_delays(const JoinProfile& join, std::size_t link, Json& json) {
  const std::vector<DelayBin>& bins = join.delays[link];
  std::uint64_t pairs = 0;
  for (const DelayBin& bin : bins) pairs += bin.results;
  const std::uint64_t most = std::ranges::max(bins, {}, &DelayBin::results).results;
  const std::size_t streams = join.sides.size();
  Table table({"from", "", streams > 2 ? "pairs" : "results", "share"}, 0);
  for (const DelayBin& bin : bins) {
    table.add({join.summary.axis.format_roughly(bin.first), bar(bin.results, most), with_commas(bin.results),
               percent(share(bin.results, pairs))});
    json.push_back({{"first", bin.first}, {"last", bin.last}, {"results", bin.results}});
    if (streams > 2) json.back()["after_stream"] = link + 1;
  }
  if (most == 0) return "";
  return fmt::format("\nDelay between partners: {} time - {} time\n{}", name_of_stream(link + 1, streams),
                     name_of_stream(link, streams), table.text());
}

}  // namespace

Report inspect_report(const Inspection& inspection, const NextStep& next) {
  Report report{"", std::make_shared<Json>(Json{{"tables", Json::array()}, {"columns", Json::array()}}),
                "columns"};
  Json& json = *report.json;
  for (const TableProfile& table : inspection.tables) {
    report.text += describe_table(table, json["tables"].emplace_back());
    for (const ColumnProfile& column : table.columns) {
      json["columns"].push_back({{"table", table.name},
                                 {"name", column.name},
                                 {"type", column.type()},
                                 {"missing", table.rows - column.present()},
                                 {"example", column.example()}});
    }
  }
  if (inspection.join) {
    const Report summary = summary_report(inspection.join->summary);
    json.update(*summary.json);
    report.text += summary.text + describe_keys(*inspection.join, json["keys"]);
    for (std::size_t link = 0; link < inspection.join->delays.size(); ++link)
      report.text += describe_delays(*inspection.join, link, json["delays"]);
    report.text += "\n";
  }
  json["compare_command"] = next.command;
  const std::string guesses =
      next.guessed.empty() ? "" : " (check " + joined(next.guessed, ", ") + ", which are guesses)";
  report.text += next.command.empty() ? "There is no comparison to propose, since " + next.why_none + ".\n"
                                      : "To compare the policies" + guesses + ":\n  " + next.command + "\n";
  return report;
}

}  // namespace spillway
