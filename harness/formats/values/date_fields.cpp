#include <algorithm>
#include <array>
#include <cmath>

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>
#include <absl/time/civil_time.h>

#include <spillway/harness/formats/values/date_fields.hpp>
#include <spillway/harness/formats/values/numbers.hpp>
#include <spillway/harness/support/text.hpp>

namespace spillway {
namespace {

bool is_letter(char c) { return absl::ascii_isalpha(static_cast<unsigned char>(c)); }

class Cursor {
 public:
  explicit Cursor(std::string_view text) : rest_(trimmed(text)) {}

  [[nodiscard]] bool at_end() const { return rest_.empty(); }
  [[nodiscard]] char peek() const { return rest_.empty() ? '\0' : rest_.front(); }

  bool take_one_of(std::string_view options) {
    if (rest_.empty() || std::ranges::find(options, rest_.front()) == options.end()) return false;
    rest_.remove_prefix(1);
    return true;
  }

  void skip_any_of(std::string_view options) {
    while (take_one_of(options)) continue;
  }

  bool take_word(std::string_view word) {
    if (!equal_folded(rest_.substr(0, word.size()), word)) return false;
    rest_.remove_prefix(word.size());
    return true;
  }

  // Returns how many digits there were.
  int take_number(int& value, int most_digits) {
    int digits = 0;
    for (value = 0; digits < most_digits && is_digit(peek()); ++digits, rest_.remove_prefix(1)) {
      value = value * 10 + (peek() - '0');
    }
    return digits;
  }

  // Only where no letter follows.
  bool take_whole_word(std::string_view word) {
    return (rest_.size() <= word.size() || !is_letter(rest_[word.size()])) && take_word(word);
  }

  template <class Belongs>
  std::string_view take_while(Belongs belongs) {
    const std::string_view taken(rest_.begin(), std::ranges::find_if_not(rest_, belongs));
    rest_.remove_prefix(taken.size());
    return taken;
  }

  void skip_weekday() {
    if (!is_letter(peek())) return;
    for (const std::string_view day :
         {"monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"}) {
      if (take_whole_word(day) || take_whole_word(day.substr(0, 3))) return skip_any_of(",. ");
    }
  }

  [[nodiscard]] bool at_clock() const {
    return is_digit(peek()) && rest_.substr(0, 3).find(':') != std::string_view::npos;
  }

  bool take_month_name(int& month) {
    constexpr std::array<std::string_view, 12> kMonths{"january",   "february", "march",    "april",
                                                       "may",       "june",     "july",     "august",
                                                       "september", "october",  "november", "december"};
    if (is_digit(peek())) return false;
    for (std::size_t at = 0; at < kMonths.size(); ++at) {
      if (!take_word(kMonths[at]) && !take_word(kMonths[at].substr(0, 3))) continue;
      month = static_cast<int>(at) + 1;
      return true;
    }
    return false;
  }

 private:
  std::string_view rest_;
};

// Two-digit years turn at 1969, as in POSIX.
bool take_year(Cursor& text, DateFields& fields) {
  text.skip_any_of("-/., ");
  const int digits = text.take_number(fields.year, 4);
  fields.has_short_year = digits == 2;
  if (digits == 2) fields.year += fields.year < 69 ? 2000 : 1900;
  return digits == 2 || digits == 4;
}

bool take_date(Cursor& text, DateFields& fields) {
  if (text.take_month_name(fields.month)) {
    text.skip_any_of(". ");
    if (text.take_number(fields.day, 2) == 0) return false;
    text.skip_any_of(" ");
    // C's ctime has the year after the clock.
    return text.at_clock() || take_year(text, fields);
  }
  int first = 0;
  const int digits = text.take_number(first, 4);
  const char separator = text.peek();
  const bool is_separated = text.take_one_of("-/. ");
  if (digits == 4) {
    fields.year = first;
    const bool has_month = text.take_number(fields.month, 2) > 0 || text.take_month_name(fields.month);
    return has_month && (!is_separated || text.take_one_of({&separator, 1})) &&
           text.take_number(fields.day, 2) >= (is_separated ? 1 : 2);
  }
  if (digits == 0 || digits == 3 || !is_separated) return false;
  fields.day = first;
  text.skip_any_of(" ");
  if (text.take_month_name(fields.month)) return take_year(text, fields);
  fields.may_be_swapped = separator != '.';  // no country writes month.day.year
  const bool is_date =
      text.take_number(fields.month, 2) > 0 && text.peek() == separator && take_year(text, fields);
  fields.may_start_with_year = fields.has_short_year && digits == 2 && fields.month <= 12;
  return is_date;
}

bool take_clock(Cursor& text, DateFields& fields) {
  const int digits = text.take_number(fields.hour, 2);
  if (digits == 0) return false;
  // Hours and minutes may be parted by a colon, a point or nothing; the seconds follow suit.
  const char separator = text.peek();
  const bool is_separated = text.take_one_of(":.");
  if ((is_separated || is_digit(separator)) && text.take_number(fields.minute, 2) != 2) return false;
  if (is_separated ? text.take_one_of({&separator, 1}) : is_digit(text.peek())) {
    if (text.take_number(fields.second, 2) != 2) return false;
    if (text.take_one_of(".,")) {
      int decimals = text.take_number(fields.nanosecond, 9);
      if (decimals == 0) return false;
      for (; decimals < 9; ++decimals) fields.nanosecond *= 10;
      text.skip_any_of("0123456789");
    }
  }
  if (text.peek() == 'Z') return true;
  text.skip_any_of(" ");
  text.take_word("\u202F");
  const bool is_afternoon = text.take_whole_word("pm");
  if (!is_afternoon && !text.take_whole_word("am")) return true;
  if (fields.hour == 0 || fields.hour > 12) return false;
  fields.hour = fields.hour % 12 + (is_afternoon ? 12 : 0);
  return true;
}

bool take_offset(Cursor& text, std::optional<int>& offset) {
  text.skip_any_of(" ");
  if (text.take_one_of("Zz") || text.take_word("utc") || text.take_word("gmt")) offset = 0;
  const int sign = text.peek() == '-' ? -1 : 1;
  if (!text.take_one_of("+-")) return true;
  int hours = 0;
  int minutes = 0;
  if (text.take_number(hours, 2) == 0) return false;
  const bool has_colon = text.take_one_of(":");
  const int digits = text.take_number(minutes, 2);
  int seconds = 0;
  if (has_colon && text.take_one_of(":") && text.take_number(seconds, 2) != 2) return false;
  offset = sign * (hours * 3600 + minutes * 60 + seconds);
  return (digits == 2 || (digits == 0 && !has_colon)) && hours < 24 && minutes < 60;
}

// 2013-01-01T10:15:00Z, which needs no searching.
bool read_plain_iso(std::string_view text, DateFields& fields) {
  constexpr std::string_view kShape = "0000-00-00T00:00:00Z";
  if (text.size() != kShape.size()) return false;
  unsigned misfits = 0;
  for (std::size_t at = 0; at < kShape.size(); ++at) {
    const auto distance = static_cast<unsigned char>(text[at] - kShape[at]);
    misfits |= distance > (kShape[at] == '0' ? 9 : 0) ? 1U : 0U;
  }
  if (misfits != 0) return false;
  const auto pair = [&](std::size_t at) { return (text[at] - '0') * 10 + (text[at + 1] - '0'); };
  fields = {pair(0) * 100 + pair(2), pair(5), pair(8), pair(11), pair(14), pair(17), 0, 0};
  return true;
}

// An offset, a zone's name, or both. The name may be in brackets, as Java and JavaScript write it.
bool take_zone(Cursor& text, DateFields& fields) {
  text.skip_any_of(" ");
  Cursor ahead = text;
  ahead.take_while(is_letter);
  const bool has_digits = ahead.take_one_of("+-");
  if (!take_offset(text, fields.offset)) return false;
  for (text.skip_any_of(" "); !text.at_end() && !is_digit(text.peek()); text.skip_any_of(" ")) {
    if (fields.offset && text.take_one_of("[(")) {
      text.take_while([](char c) { return c != ']' && c != ')'; });
      return text.take_one_of("])");
    }
    const std::string_view word = text.take_while([](char c) { return c != ' '; });
    const bool is_name =
        is_zone_abbreviation(word) || (is_letter(word[0]) && word.find('/') != std::string_view::npos);
    // Go adds the zone's name, which may be its offset again, and a monotonic clock.
    if (has_digits && (is_name || word.starts_with("m=") || parse_offset(word) == fields.offset)) continue;
    if (!is_name || fields.offset || !fields.zone_name.empty()) return false;
    fields.zone_name = word;
  }
  return true;
}

// Milliseconds, as Kafka's console consumer and .NET's JSON mark them.
bool read_marked_milliseconds(std::string_view whole, DateFields& fields) {
  Cursor text(whole);
  const bool is_dotnet = text.take_word("/Date(");
  if (!is_dotnet && !text.take_word("CreateTime:") && !text.take_word("LogAppendTime:")) return false;
  const std::int64_t milliseconds = parse_digits(text.take_while(is_digit));
  std::optional<int> shown_offset;
  if (milliseconds < 0 || (is_dotnet && !(take_offset(text, shown_offset) && text.take_word(")/"))))
    return false;
  fields = fields_of_unix_time(milliseconds / 1000, static_cast<int>(milliseconds % 1000) * 1'000'000);
  return text.at_end();
}

}  // namespace

bool read_date_fields(std::string_view whole, DateFields& fields) {
  if (read_plain_iso(whole, fields)) return true;
  if (whole.starts_with('[') && whole.ends_with(']')) whole = whole.substr(1, whole.size() - 2);
  Cursor text(whole);
  if (!is_digit(text.peek()) && read_marked_milliseconds(whole, fields)) return true;
  text.skip_weekday();
  if (!take_date(text, fields)) return false;
  if (fields.year == 0 && text.at_clock()) {
    if (!take_clock(text, fields) || !take_zone(text, fields) || text.take_number(fields.year, 4) != 4)
      return false;
    return (fields.offset || !fields.zone_name.empty() || take_zone(text, fields)) && text.at_end();
  }
  if (text.at_end()) return true;
  if (!text.take_word(" at ") && !text.take_one_of("Tt ,_:")) return false;
  text.skip_any_of(" ");
  return take_clock(text, fields) && (text.at_end() || (take_zone(text, fields) && text.at_end()));
}

std::optional<int> parse_offset(std::string_view whole) {
  Cursor text(whole);
  std::optional<int> offset;
  return take_offset(text, offset) && text.at_end() ? offset : std::nullopt;
}

std::optional<int> offset_in_name(std::string_view spelled) {
  const std::string name = absl::StrReplaceAll(
      absl::StrReplaceAll({spelled.data(), spelled.size()}, {{"\u2212", "-"}, {"\u2013", "-"}}),
      {{" + ", "+"}, {" - ", "-"}, {" +", "+"}, {" -", "-"}, {"+ ", "+"}});
  for (std::size_t at = 0; at < name.size(); ++at) {
    const bool starts_word = at == 0 || !is_letter(name[at - 1]) || (name[at] < 'a' && name[at - 1] >= 'a');
    Cursor text(std::string_view(name).substr(at));
    Cursor ahead = text;
    const bool is_named = starts_word && (ahead.take_whole_word("utc") || ahead.take_whole_word("gmt"));
    const int sign = ahead.peek() == '-' ? -1 : 1;
    const bool has_digits = ahead.take_one_of("+-") && is_digit(ahead.peek());
    if (is_named && !has_digits) return 0;
    if (!has_digits || !(is_named || ahead.at_clock())) continue;
    // As in UTC+5.5.
    const std::string_view hours = ahead.take_while([](char c) { return is_digit(c) || c == '.'; });
    if (const double count = parse_number(hours).value_or(24); count < 24 && count != std::floor(count))
      return sign * static_cast<int>(count * 3600);
    std::optional<int> offset;
    return take_offset(text, offset) ? offset : std::nullopt;
  }
  return std::nullopt;
}

bool is_zone_abbreviation(std::string_view word) {
  const bool is_capitals = std::ranges::all_of(word, [](char c) { return c >= 'A' && c <= 'Z'; });
  return is_capitals && word.size() >= 3 && word.size() <= 5 &&
         (word.ends_with('T') || word.ends_with('Z') || word == "MSK" || word == "WIB" || word == "WITA");
}

DateFields fields_of_unix_time(std::int64_t seconds, int nanoseconds) {
  // Far enough to be out of range, and near enough for a year to fit.
  constexpr std::int64_t kFar = 100 * kBillion / 2;
  const absl::CivilSecond time = absl::CivilSecond(1970) + std::clamp(seconds, -kFar, kFar);
  return {static_cast<int>(time.year()),
          time.month(),
          time.day(),
          time.hour(),
          time.minute(),
          time.second(),
          nanoseconds,
          0};
}

}  // namespace spillway
