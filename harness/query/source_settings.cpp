#include <spillway/harness/query/source_settings.hpp>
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
                                        {"space", ' '},
                                        {"whitespace", ' '}}) {
    if (text == name) return delimiter;
  }
  if (text.size() != 1 || text.find_first_of("\"\r\n") == 0 || static_cast<unsigned char>(text[0]) > 127) {
    refuse("`delimiter`: {} is not comma, semicolon, tab, pipe, whitespace or one other character",
           in_quotes(text));
  }
  return text[0];
}

std::optional<char> read_letter(const Options& settings, std::string_view name) {
  if (!settings.has(name)) return std::nullopt;
  const std::string text = settings.text(name);
  if (text == "none") return '\0';
  if (text.size() != 1 || text[0] <= ' ' || text[0] > '~')
    refuse("{}: {} is not none or one ASCII character; put it in quotes for the shell", settings.label(name),
           in_quotes(text));
  return text[0];
}

void read_csv_settings(const Options& settings, ReadOptions& options) {
  if (settings.has("delimiter")) options.delimiter = read_delimiter(settings.text("delimiter"));
  options.is_aligned = settings.text("delimiter") == "whitespace";
  options.quote = read_letter(settings, "quote");
  options.escape = read_letter(settings, "escape");
  // A quote that escapes itself is how CSV is read anyway.
  if (options.escape == options.quote.value_or('"')) options.escape.reset();
  for (const std::optional<char> letter : {options.quote, options.escape}) {
    const std::string delimiters = options.delimiter ? std::string(1, *options.delimiter) : ",;|";
    if (letter && delimiters.find(*letter) != std::string::npos)
      refuse(
          "{} cannot be the `quote` or `escape` and part the cells too; give another, or another `delimiter`",
          in_quotes({&*letter, 1}));
  }
  options.header_line = settings.count("header-row", 0, 1, 1'000'000);
  if (options.no_header)
    forbid(settings, {"header-row"}, message("names a header, and `no-header` says that there is none"));
}

}  // namespace

SettingGroup table_settings() {
  return {
      "Reading",
      {{"where", "CONDITION", "keep only such rows: 'origin=JFK', 'temp>30'; may be repeated"},
       {"skip-bad", "", "count bad rows and go on, rather than stop at the first"},
       {"no-header", "", "the first row is data; name columns by number, from 1"},
       {"header-row", "N", "the line that names the columns, from 1 (default: found from the file)"},
       {"delimiter", "CHAR",
        "comma, semicolon, tab, pipe, whitespace or a character (default: found from the file)"},
       {"quote", "none|CHAR", "what encloses a cell (default \")"},
       {"escape", "CHAR", "what makes the next quote or delimiter plain text, such as '\\' (default none)"},
       {"encoding", "NAME", "as iconv -l lists them (default: UTF-8 or UTF-16)"},
       {"decimal", "point|comma", "the decimal mark (default: found from the file)"},
       {"missing", "VALUE", "a further marker of a missing value, such as -200; may be repeated"}}};
}

SettingGroup time_settings() {
  return {"Times",
          {{"time-unit", "s|ms|us|ns", "what numeric times count (default: told by their size)"},
           {"time-format", "FORMAT", "how dates are written, as for strptime: '%d/%m/%Y %H:%M'"},
           {"zone", "ZONE", "for days, and times without an offset: America/New_York, +05:30 (default UTC)"},
           {"lateness", "D", "replay as a live system would: drop rows more than D behind, rather than sort"},
           {"max-jump", "D|none",
            "live or under `lateness`, a row this far ahead waits, and is set aside if the old clock returns "
            "(default: 1000 windows or gaps)"},
           {"rejects", "FILE.csv", "keep the late, leaping and skipped bad rows there"}}};
}

ReadOptions read_options(const Request& request) {
  const Options& settings = request.settings;
  ReadOptions options{.no_header = settings.has("no-header"),
                      .encoding = settings.text("encoding"),
                      .missing = settings.all("missing"),
                      .skip_bad = settings.has("skip-bad"),
                      .given = request.tables};
  read_csv_settings(settings, options);
  if (settings.has("decimal")) {
    using enum DecimalMark;
    options.decimal = settings.choice<DecimalMark>(
        "decimal", {{"point", Point}, {"comma", Comma}, {".", Point}, {",", Comma}});
  }
  options.calendar.format = TimeFormat(settings.text("time-format"));
  if (settings.has("zone")) options.calendar.zone = load_zone(settings.text("zone"));
  for (const std::string& condition : settings.all("where"))
    options.where.push_back(parse_filter(condition, settings.label("where"), options.calendar.zone));
  return options;
}

TraceSpec read_trace_settings(const Request& request) {
  const Options& settings = request.settings;
  TraceSpec trace{.lateness = read_length(settings, "lateness"), .read = read_options(request)};
  if (settings.has("time-unit")) trace.time_unit = parse_time_unit(settings.text("time-unit"));
  trace.jump.is_checked = settings.text("max-jump") != "none";
  if (trace.jump.is_checked) trace.jump.limit = read_period(settings, "max-jump");
  trace.rejects = read_output_path(request, "rejects");
  return trace;
}

namespace {

// Only text and times may span columns, so any other name may hold a comma.
std::vector<std::string> columns_in(const Options& settings, const std::string& name, const Role& role,
                                    std::string_view usual = {}) {
  const bool is_one = role.type == ColumnType::Number || &role == &role::kSide;
  return is_one && settings.has(name) ? std::vector{settings.text(name)} : settings.list(name, usual);
}

}  // namespace

ColumnSelector read_selector(const Options& settings, const Role& role, std::string_view usual) {
  return {columns_in(settings, std::string(role.name), role, usual), settings.label(role.name)};
}

ColumnSelector read_right_selector(const Options& settings, const Role& role, const ColumnSelector& left) {
  const std::string name = fmt::format("right-{}", role.name);
  if (left.columns.empty()) forbid(settings, {name}, fmt::format("needs {} too", left.named_by));
  if (!settings.has(name))
    return {left.columns, fmt::format("{} or {}", left.named_by, settings.label(name))};
  ColumnSelector right{columns_in(settings, name, role), settings.label(name)};
  if (&role == &role::kKey && right.columns.size() != left.columns.size())
    refuse(
        "`key` and `right-key` name different numbers of columns, so no keys could match; give as many to "
        "each");
  return right;
}

}  // namespace spillway
