#include <charconv>
#include <optional>
#include <set>
#include <string>

#include <spillway/harness/pipeline/placement.hpp>
#include <spillway/harness/support/error.hpp>
#include <spillway/harness/support/text.hpp>

namespace spillway {
namespace {

std::optional<unsigned> parse_cpu(std::string_view text) {
  std::uint16_t cpu = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), cpu);
  return error == std::errc{} && end == text.end() ? std::optional<unsigned>(cpu) : std::nullopt;
}

}  // namespace

std::string_view name_of(ThreadPlacement placement) {
  if (placement == ThreadPlacement::None) return "none";
  return placement == ThreadPlacement::Compact ? "compact" : "spread";
}

std::vector<unsigned> parse_cpu_list(std::string_view text) {
  std::vector<std::string> items = split(text, ',');
  if (items.empty()) items.emplace_back();
  std::set<unsigned> cpus;
  for (const std::string_view item : items) {
    const std::size_t dash = item.find('-');
    const std::optional<unsigned> first = parse_cpu(item.substr(0, dash));
    const std::optional<unsigned> last =
        dash == std::string_view::npos ? first : parse_cpu(item.substr(dash + 1));
    if (!first || !last || *first > *last) {
      refuse("--cpus: {} is not a CPU number or a rising range of them. Write a list such as 0-3,8",
             in_quotes(item));
    }
    for (unsigned cpu = *first; cpu <= *last; ++cpu) cpus.insert(cpu);
  }
  return {cpus.begin(), cpus.end()};
}

}  // namespace spillway
