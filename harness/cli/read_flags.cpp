#include <spillway/harness/cli/read_flags.hpp>
#include <spillway/harness/support/error.hpp>
#include <spillway/harness/support/text.hpp>

namespace spillway {
namespace {

char read_delimiter(const std::string& text) {
  for (const auto& [name, delimiter] : {std::pair{"comma", ','},
                                        {"semicolon", ';'},
                                        {"tab", '\t'},
                                        {"\\t", '\t'},
                                        {"pipe", '|'},
                                        {"space", ' '}}) {
    if (text == name) return delimiter;
  }
  if (text.size() != 1 || text.find_first_of("\"\r\n") == 0 || static_cast<unsigned char>(text[0]) > 127) {
    refuse("--delimiter: {} is not comma, semicolon, tab, pipe or one other character", in_quotes(text));
  }
  return text[0];
}

}  // namespace

FlagGroup table_flags() {
  return {"Reading",
          {{"where", "CONDITION", "keep only such rows: 'origin=JFK', 'temp>30'; may be repeated"},
           {"skip-bad", "", "count bad rows and go on, rather than stop at the first"},
           {"no-header", "", "the first row is data; name columns by number, from 1"},
           {"delimiter", "CHAR", "comma, semicolon, tab, pipe or a character (default: found from the file)"},
           {"decimal", "point|comma", "the decimal mark (default: found from the file)"},
           {"missing", "VALUE", "a further marker of a missing value, such as -200; may be repeated"}}};
}

FlagGroup time_flags() {
  return {
      "Times",
      {{"time-unit", "s|ms|us|ns", "what numeric times count (default: told by their size)"},
       {"time-format", "FORMAT", "how dates are written, as for strptime: '%d/%m/%Y %H:%M'"},
       {"zone", "ZONE", "for days, and times without an offset: America/New_York, +05:30 (default UTC)"},
       {"lateness", "D", "replay as a live system would: drop rows more than D behind, rather than sort"}}};
}

ReadOptions read_options(const Options& flags) {
  ReadOptions options{.no_header = flags.has("no-header"),
                      .missing = flags.all("missing"),
                      .skip_bad = flags.has("skip-bad")};
  if (flags.has("delimiter")) options.delimiter = read_delimiter(flags.text("delimiter"));
  if (flags.has("decimal")) {
    using enum DecimalMark;
    options.decimal = flags.choice<DecimalMark>(
        "decimal", {{"point", Point}, {"comma", Comma}, {".", Point}, {",", Comma}});
  }
  options.calendar.format = checked_time_format(flags.text("time-format"));
  if (flags.has("zone")) options.calendar.zone = load_zone(flags.text("zone"));
  for (const std::string& condition : flags.all("where"))
    options.where.emplace_back(condition, options.calendar.zone);
  return options;
}

void forbid(const Options& flags, std::initializer_list<std::string_view> names, std::string_view why) {
  for (const std::string_view name : names) {
    if (flags.has(name)) refuse("{} {}; leave it out", flags.label(name), why);
  }
}

std::optional<Duration> read_length(const Options& flags, std::string_view name) {
  if (!flags.has(name)) return std::nullopt;
  Duration length = parse_duration(flags.text(name), flags.label(name));
  if (length.billionths < 0) refuse("{} is negative; give a length from 0 up", length.origin);
  return length;
}

void require_same_width(const Wanted& key, const Wanted& right_key) {
  if (key.columns.size() != right_key.columns.size()) {
    refuse(
        "--key and --right-key name different numbers of columns, so no keys could match; give as many to "
        "each");
  }
}

Wanted wanted_by(const Options& flags, const std::string& name, const Wanted& otherwise) {
  return flags.has(name) ? Wanted{flags.list(name), flags.label(name)} : otherwise;
}

}  // namespace spillway
