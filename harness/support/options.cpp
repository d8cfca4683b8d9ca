#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include <spillway/harness/support/error.hpp>
#include <spillway/harness/support/options.hpp>
#include <spillway/harness/support/text.hpp>

namespace spillway {

std::vector<std::string> Options::names() const {
  std::vector<std::string> names;
  names.reserve(values_.size());
  for (const auto& entry : values_) names.push_back(entry.first);
  return names;
}

std::vector<std::string> Options::all(std::string_view name) const {
  const auto found = values_.find(name);
  return found == values_.end() ? std::vector<std::string>{} : found->second;
}

std::string Options::label(std::string_view name) const {
  const auto found = labels_.find(name);
  if (found != labels_.end()) return found->second;
  return prefix_.empty() ? setting(name) : printable(prefix_ + std::string(name));
}

std::vector<double> Options::numbers(std::string_view name, std::string_view otherwise, double least,
                                     double most) const {
  std::vector<double> values;
  for (const std::string& item : number_list(name, otherwise)) {
    const double value = as_number(name, item, least, most);
    if (std::ranges::find(values, value) == values.end()) values.push_back(value);
  }
  return values;
}

std::string Options::text(std::string_view name, std::string_view otherwise) const {
  const std::vector<std::string> values = all(name);
  if (values.size() > 1) refuse("{} is given {} times; give it once", label(name), values.size());
  return values.empty() ? std::string(otherwise) : values.front();
}

std::vector<std::string> Options::list(std::string_view name, std::string_view otherwise) const {
  if (!has(name)) return split(otherwise, ',');
  const std::string whole = joined(all(name), ",");
  std::vector<std::string> items = split(whole, ',');
  if (items.empty() || std::ranges::find(items, "") != items.end()) {
    refuse("{}: {} has an empty item; separate items by single commas", label(name), in_quotes(whole));
  }
  return items;
}

std::vector<std::string> Options::number_list(std::string_view name, std::string_view otherwise) const {
  std::vector<std::string> items = list(name, otherwise);
  for (std::size_t at = 1; at < items.size(); ++at) {
    const std::string& item = items[at];
    if (is_digit(items[at - 1].back()) && item.starts_with('0') &&
        std::ranges::find_if_not(item, is_digit) - item.begin() == 3)
      refuse("{}: {} reads as a list, since commas part its items; write a thousand as 1000", label(name),
             in_quotes(items[at - 1] + "," + item));
  }
  return items;
}

std::uint64_t Options::count(std::string_view name, std::uint64_t otherwise, std::uint64_t least,
                             std::uint64_t most) const {
  return has(name) ? as_count(name, text(name), least, most) : otherwise;
}

std::uint64_t Options::as_count(std::string_view name, std::string_view item, std::uint64_t least,
                                std::uint64_t most) const {
  const std::optional<std::uint64_t> value = parse_count(item);
  if (!value || *value < least || *value > most) {
    refuse("{}: {} is not a whole number from {} {}", label(name), in_quotes(item), least,
           most == UINT64_MAX ? "up" : "to " + with_commas(most));
  }
  return *value;
}

double Options::number(std::string_view name, double otherwise, double least, double most) const {
  return has(name) ? as_number(name, text(name), least, most) : otherwise;
}

double Options::as_number(std::string_view name, std::string_view item, double least, double most) const {
  const std::optional<double> value = parse_quantity(item);
  if (!value || *value < least || *value > most) {
    refuse("{}: {} is not a number from {:g} to {:g}", label(name), in_quotes(item), least, most);
  }
  return *value;
}

std::size_t Options::index_of_choice(std::string_view name, const std::vector<std::string>& spellings) const {
  const std::string given = text(name, spellings.front());
  const auto found =
      std::ranges::find_if(spellings, [&](const auto& known) { return equal_folded(known, given); });
  if (found == spellings.end()) {
    refuse("{}: {} is not one of {}", label(name), in_quotes(given), joined(spellings, ", "));
  }
  return static_cast<std::size_t>(found - spellings.begin());
}

std::optional<double> parse_quantity(std::string_view text) {
  double value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  if (error != std::errc{}) return std::nullopt;
  const std::string_view suffix(end, text.end());
  if (suffix == "%") {
    value /= 100;
  } else if (suffix.starts_with('/')) {
    double divisor = 0;
    if (std::from_chars(end + 1, text.end(), divisor).ptr != text.end()) return std::nullopt;
    value = divisor == 0 ? NAN : value / divisor;
  } else if (!suffix.empty()) {
    constexpr std::array<std::pair<std::string_view, double>, 4> kScales{
        {{"k", 1e3}, {"K", 1e3}, {"M", 1e6}, {"G", 1e9}}};
    const auto* scale = std::ranges::find(kScales, suffix, [](const auto& entry) { return entry.first; });
    if (scale == kScales.end()) return std::nullopt;
    value *= scale->second;
  }
  return std::isfinite(value) ? std::optional(value) : std::nullopt;
}

std::optional<std::uint64_t> parse_count(std::string_view text) {
  std::uint64_t count = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), count);
  if (error == std::errc{} && end == text.end()) return count;
  const std::optional<double> value = text.ends_with('%') ? std::nullopt : parse_quantity(text);
  if (!value || *value < 0 || *value > 0x1p53 || std::abs(*value - std::round(*value)) > 1e-6)
    return std::nullopt;
  return static_cast<std::uint64_t>(std::round(*value));
}

NamedOptions parse_named_options(std::string_view text) {
  const std::vector<std::string> parts = split(text, ':');
  const std::string name = parts.empty() ? "" : parts.front();
  NamedOptions named{name, Options(name + ":")};
  for (std::size_t at = 1; at < parts.size(); ++at) {
    const std::size_t equals = parts[at].find('=');
    if (equals == std::string::npos) {
      refuse("{}: {} has no value; write parameters as {}:NAME=VALUE", in_quotes(text), in_quotes(parts[at]),
             name);
    }
    named.options.add(parts[at].substr(0, equals), parts[at].substr(equals + 1));
  }
  return named;
}

void require_known(const Options& options, const std::vector<std::string>& known) {
  for (const std::string& name : options.names()) {
    if (std::ranges::find(known, name) == known.end()) {
      refuse("'{}' is unknown; {}", options.label(name), suggest(name, known, "parameters"));
    }
  }
}

}  // namespace spillway
