#include <algorithm>
#include <array>
#include <chrono>
#include <ctime>
#include <utility>

#include <absl/strings/str_replace.h>

#include <spillway/harness/formats/values/numbers.hpp>
#include <spillway/harness/formats/values/time_format.hpp>
#include <spillway/harness/support/error.hpp>
#include <spillway/harness/support/text.hpp>

namespace spillway {
namespace {

// It stands for an own field, in the format and in the text.
constexpr char kCutOut = '\x01';
// The letter of a fraction that may be absent, with its point.
constexpr char kOptionalFraction = '.';

constexpr auto kSynonyms = std::to_array<std::pair<char, std::string_view>>({{'A', "%a"},
                                                                             {'B', "%b"},
                                                                             {'h', "%b"},
                                                                             {'e', "%d"},
                                                                             {'k', "%H"},
                                                                             {'l', "%I"},
                                                                             {'P', "%p"},
                                                                             {'N', "%f"},
                                                                             {'L', "%f"},
                                                                             {'n', " "},
                                                                             {'t', " "},
                                                                             {'F', "%Y-%m-%d"},
                                                                             {'D', "%m/%d/%y"},
                                                                             {'x', "%m/%d/%y"},
                                                                             {'T', "%H:%M:%S"},
                                                                             {'X', "%H:%M:%S"},
                                                                             {'R', "%H:%M"},
                                                                             {'r', "%I:%M:%S %p"},
                                                                             {'c', "%a %b %d %H:%M:%S %Y"}});

struct OwnValues {
  int counted = 0;  // the day or week of the year
  int nanoseconds = 0;
  std::int64_t seconds = 0;
  bool is_negative = false;
};

// Gives the length of the field at the start of the text, or nothing.
std::optional<std::size_t> read_own_field(char letter, std::string_view text, OwnValues& values) {
  const bool has_prefix =
      text.starts_with(letter == 's' ? '-' : '.') && (letter == 's' || letter == kOptionalFraction);
  if (letter == kOptionalFraction && !has_prefix) return 0;
  text.remove_prefix(has_prefix ? 1 : 0);
  std::string_view digits(text.begin(), std::ranges::find_if_not(text, is_digit));
  if (letter == 'f' || letter == kOptionalFraction) {
    for (std::size_t at = 0; at < 9; ++at)
      values.nanoseconds = 10 * values.nanoseconds + (at < digits.size() ? digits[at] - '0' : 0);
  } else {
    if (letter != 's') digits = digits.substr(0, letter == 'j' ? 3 : 2);
    const std::int64_t number = parse_digits(digits);
    if (number < 0) return std::nullopt;
    values.is_negative = has_prefix;
    if (letter == 's') values.seconds = number;
    if (letter != 's') values.counted = static_cast<int>(number);
  }
  return digits.size() + (has_prefix ? 1 : 0);
}

}  // namespace

TimeFormat::TimeFormat(std::string typed) : typed_(std::move(typed)) {
  if (empty()) return;
  add(typed_);
  check_fields();
}

// NOLINTNEXTLINE(misc-no-recursion): a synonym holds no other.
void TimeFormat::add(std::string_view format) {
  while (!format.empty()) {
    const std::size_t start = std::min(format.find('%'), format.size());
    add_literal(format.substr(0, start));
    if (start == format.size()) return;
    // Padding and widths matter only for writing.
    const std::size_t last = format.find_first_not_of("-_^#:.*0123456789EO", start + 1);
    if (last == std::string_view::npos)
      refuse("`time-format` {} ends inside a field; write %% for a percent sign", in_quotes(typed_));
    const std::string_view spelling = format.substr(start, last + 1 - start);
    format.remove_prefix(last + 1);
    const char letter = spelling.back();
    const auto* synonym = std::ranges::find(kSynonyms, letter, [](const auto& entry) { return entry.first; });
    if (letter == '%' || spelling == "%ET") {
      format_ += letter == '%' ? "%%" : "T";
    } else if (synonym != kSynonyms.end()) {
      add(synonym->second);
    } else {
      add_field(letter == 'f' && spelling[1] == '.' ? kOptionalFraction : letter, spelling);
      if (letter == 'S' && spelling[1] == 'E') add_field(kOptionalFraction, spelling);
    }
  }
}

void TimeFormat::add_field(char letter, std::string_view spelling) {
  const auto is_among = [&](std::string_view letters) {
    return letters.find(letter) != std::string_view::npos;
  };
  if (letter == 'Z') {
    refuse(
        "`time-format` {}: %Z cannot be read, since a name such as CST stands for several zones; write the "
        "name itself in the format and give `zone`, or use %z for an offset",
        in_quotes(typed_));
  }
  if (is_among("fs.jUVW")) {
    own_.push_back({letter, format_});
    format_ += kCutOut;
  } else if (is_among("YyCGgmbdauwHIMSpz")) {
    (format_ += '%') += letter == 'G' ? 'Y' : letter == 'g' ? 'y' : letter;
  } else {
    refuse("`time-format` {}: there is no field {}; use those of strptime, and %f for a fraction",
           in_quotes(typed_), in_quotes(spelling));
  }
  letters_ += letter;
}

void TimeFormat::add_literal(std::string_view text) {
  format_ += text;
  const std::string_view word = trimmed(text);
  const bool follows_clock =
      !letters_.empty() && std::string_view("HMSpf.").find(letters_.back()) != std::string_view::npos;
  // In "%H-%M-00" the end is no offset.
  if (follows_clock && !offset_ && (!word.starts_with('-') || word.size() > 3)) offset_ = parse_offset(word);
}

void TimeFormat::check_fields() {
  const auto require = [&](bool holds, std::string_view advice) {
    if (!holds) refuse("`time-format` {}: {}", in_quotes(typed_), advice);
  };
  require(!letters_.empty(), "it has no field; write it as for strptime, such as '%d/%m/%Y %H:%M'");
  for (const std::string_view part :
       {"YyGg", "C", "mbjUVW", "djUVW", "auw", "HI", "M", "S", "f.", "p", "z", "s"}) {
    const auto gives_part = [&](char letter) { return part.find(letter) != std::string_view::npos; };
    require(std::ranges::count_if(letters_, gives_part) <= 1,
            "two fields give the same part of a time; keep one");
  }
  require(!has("s") || letters_.find_first_not_of("sf.z") == std::string::npos,
          "%s is a whole time, so only %f and %z may go with it");
  require(!has("C") || has("yg"), "%C is a century, and needs %y; %Y is the whole year");
  require(has("Gg") == has("V"), "an ISO week %V and its year %G go together; give both");
  require(!has("auw") || has("djUVW"), "a weekday names no day by itself; add %d, or a week");
  require(!has("I") || has("p"), "%I counts half a day, and needs %p; %H counts to 23");
  require(!has("p") || has("HI"), "%p needs an hour; add %I");
  require(!has("f.") || has("Ss"), "%f is a fraction of a second, and needs %S or %s");
  if (!has("p")) return;
  // strptime would ignore AM and PM beside %H.
  const auto to_half_days = [](std::string& format) {
    format = absl::StrReplaceAll(format, {{"%%", "%%"}, {"%H", "%I"}});
  };
  to_half_days(format_);
  for (OwnField& field : own_) to_half_days(field.format_before);
}

bool TimeFormat::has(std::string_view letters) const {
  return letters_.find_first_of(letters) != std::string::npos;
}

bool TimeFormat::read(std::string_view whole, DateFields& fields) const {
  std::string text(trimmed(whole));
  std::tm parts{};
  const auto parse = [&](const std::string& format) {
    parts = {};
    parts.tm_year = 70;
    parts.tm_mday = 1;
    return strptime(text.c_str(), format.c_str(), &parts);
  };
  OwnValues own;
  for (const auto& [letter, format_before] : own_) {
    const char* start = parse(format_before);
    const std::optional<std::size_t> size =
        start != nullptr ? read_own_field(letter, start, own) : std::nullopt;
    if (!size) return false;
    text.replace(static_cast<std::size_t>(start - text.data()), *size, 1, kCutOut);
  }
  if (parse(format_) != text.data() + text.size()) return false;
  if (has("s")) {
    const bool borrows = own.is_negative && own.nanoseconds > 0;
    fields = fields_of_unix_time(own.is_negative ? -own.seconds - (borrows ? 1 : 0) : own.seconds,
                                 borrows ? static_cast<int>(kBillion) - own.nanoseconds : own.nanoseconds);
    return true;
  }
  fields = {parts.tm_year + 1900, parts.tm_mon + 1,
            parts.tm_mday,        parts.tm_hour,
            parts.tm_min,         parts.tm_sec,
            own.nanoseconds,      has("z") ? std::optional(static_cast<int>(parts.tm_gmtoff)) : offset_};
  if (has("auwjUVW")) settle_day(own.counted, parts.tm_wday, fields);
  return true;
}

void TimeFormat::settle_day(int counted, int weekday, DateFields& fields) const {
  namespace calendar = std::chrono;
  using calendar::sys_days;
  const calendar::year year(fields.year);
  const calendar::weekday named(static_cast<unsigned>(weekday));
  sys_days day = year / fields.month / fields.day;
  sys_days within_year = day;
  if (has("j")) within_year = day += calendar::days(counted - 1);
  if (has("UVW")) {
    const calendar::weekday first = has("U") ? calendar::Sunday : calendar::Monday;
    // An ISO week is of the year that has its Thursday.
    const sys_days week = (has("V") ? sys_days(year / 1 / calendar::Thursday[1]) - calendar::days(3)
                                    : sys_days(year / 1 / first[1])) +
                          calendar::weeks(counted - 1);
    day = has("auw") ? week + (named - first) : week;
    within_year = has("V")                    ? week + calendar::days(3)
                  : has("auw") || counted > 0 ? day
                                              : week + calendar::days(6);
  }
  if (has("jUVW")) {
    const calendar::year_month_day date(day);
    fields.year = static_cast<int>(date.year());
    fields.month = static_cast<int>(static_cast<unsigned>(date.month()));
    fields.day = static_cast<int>(static_cast<unsigned>(date.day()));
  }
  const bool has_wrong_weekday = has("auw") && has("YyGg") && calendar::weekday(day) != named;
  if (has_wrong_weekday || calendar::year_month_day(within_year).year() != year) fields.day = 0;
}

}  // namespace spillway
