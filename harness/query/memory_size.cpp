#include <algorithm>
#include <array>

#include <spillway/harness/formats/values/numbers.hpp>
#include <spillway/harness/query/memory_size.hpp>
#include <spillway/harness/support/error.hpp>
#include <spillway/harness/support/text.hpp>

namespace spillway {
namespace {

// Far beyond any machine, and safe to add up.
constexpr std::uint64_t kMaxTuples = std::uint64_t{1} << 53U;

std::optional<Int128> parse_bytes(std::string_view text) {
  constexpr std::array<std::pair<std::string_view, std::int64_t>, 9> kUnits{{{"B", 1},
                                                                             {"kB", 1000},
                                                                             {"MB", 1'000'000},
                                                                             {"GB", kBillion},
                                                                             {"TB", 1000 * kBillion},
                                                                             {"KiB", 1LL << 10},
                                                                             {"MiB", 1LL << 20},
                                                                             {"GiB", 1LL << 30},
                                                                             {"TiB", 1LL << 40}}};
  const std::size_t split = std::min(text.find_first_not_of("0123456789."), text.size());
  const std::optional<Decimal> number = parse_decimal(text.substr(0, split));
  for (const auto& [name, bytes] : kUnits) {
    if (number && equal_folded(trimmed(text.substr(split)), name)) {
      return Int128{number->whole} * bytes + Int128{number->billionths} * bytes / kBillion;
    }
  }
  return std::nullopt;
}

MemorySize parse_memory_size(std::string_view text, std::uint64_t row_bytes, const std::string& label) {
  if (text.ends_with('%')) {
    const std::optional<Decimal> percent = parse_decimal(text.substr(0, text.size() - 1));
    if (percent && percent->whole >= 0 && percent->whole <= 1'000'000) return {0, percent->in_billionths()};
  } else if (const std::optional<Int128> bytes = parse_bytes(text)) {
    if (row_bytes == 0)
      refuse(
          "`memory` {} is in bytes; say how many one tuple takes with `row-bytes`, or for a join `size` or "
          "`size-of-row`",
          text);
    if (*bytes / row_bytes <= kMaxTuples) return {static_cast<std::uint64_t>(*bytes / row_bytes)};
  } else if (const auto tuples = parse_count(text); tuples && *tuples <= kMaxTuples) {
    return {*tuples};
  }
  refuse("{}: {} is not a size; give a count (1000), a share of the exact join's peak (25%), or bytes (2GB)",
         label, in_quotes(text));
}

}  // namespace

std::size_t MemorySize::in_tuples(std::size_t peak) const {
  constexpr std::int64_t kWhole = 100 * kBillion;
  return tuples + static_cast<std::size_t>((billionths_of_percent * peak + kWhole - 1) / kWhole);
}

std::vector<std::size_t> sizes_in_tuples(std::span<const MemorySize> sizes, std::size_t peak) {
  std::vector<std::size_t> distinct;
  for (const MemorySize& size : sizes) {
    if (std::ranges::find(distinct, size.in_tuples(peak)) == distinct.end())
      distinct.push_back(size.in_tuples(peak));
  }
  return distinct;
}

std::uint64_t read_row_bytes(const Options& settings) {
  return settings.count("row-bytes", 0, 1, 1'000'000'000);
}

std::vector<MemorySize> read_memory_sizes(const Options& settings, std::string_view usual) {
  std::vector<MemorySize> sizes;
  for (const std::string& size : settings.number_list("memory", usual))
    sizes.push_back(parse_memory_size(size, read_row_bytes(settings), settings.label("memory")));
  return sizes;
}

std::vector<MemorySize> read_byte_sizes(const Options& settings, std::string_view usual) {
  const char* name = settings.has("budget") ? "budget" : "memory";
  std::vector<MemorySize> sizes;
  for (const std::string& size : settings.number_list(name, usual))
    sizes.push_back(parse_memory_size(size, 1, settings.label(name)));
  return sizes;
}

}  // namespace spillway
