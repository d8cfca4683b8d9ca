#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include <fmt/core.h>

#include <spillway/core/join/model.hpp>
#include <spillway/core/multi/stream_links.hpp>
#include <spillway/core/support/state_archive.hpp>
#include <spillway/harness/support/message.hpp>
#include <spillway/harness/support/text.hpp>
#include <spillway/harness/table/text_column.hpp>

namespace spillway {

constexpr const char* name_of(Side side) { return side == Side::Left ? "left" : "right"; }

inline std::string name_of_stream(std::size_t stream, std::size_t streams) {
  return streams > 2 ? "stream" + std::to_string(stream + 1) : name_of(side_for(stream));
}

// Tells a row's side from its side column, or with more than two names its stream.
class SideNames {
 public:
  // With no names given, the first row chooses among left,right and R,S and 0,1, in any case.
  explicit SideNames(std::span<const std::string> given) : are_given_(!given.empty()) {
    if (!are_given_) return;
    set(Side::Left, given[0]);
    set(Side::Right, given[1]);
    further_.assign(given.begin() + 2, given.end());
  }

  std::optional<Side> side_of(const TextColumn& texts, std::size_t row) {
    // Comparing by index rather than by branch matters, since sides follow no pattern.
    const std::uint64_t prefix = texts.prefix(row);
    const Side side = static_cast<Side>(prefix == prefixes_[Side::Right]);

    if (prefix == prefixes_[side] && (prefix < kWholeBelow || texts[row] == names_[side])) return side;
    return search(texts[row]);
  }

  // The same for a column. False unless each text is one of two short names that are known by now.
  bool sides_of(const TextColumn& texts, std::span<TraceEvent> events) const {
    const auto [left, right] = prefixes_.values;
    bool are_all_sides = left < kWholeBelow && right < kWholeBelow;
    for (std::size_t row = 0; row < events.size(); ++row) {
      const std::uint64_t prefix = texts.prefix(row);
      events[row].side = static_cast<Side>(prefix == right);
      are_all_sides &= std::min(prefix ^ left, prefix ^ right) == 0;
    }
    return are_all_sides;
  }

  [[nodiscard]] bool are_settled() const { return !names_[Side::Left].empty(); }
  [[nodiscard]] bool are_given() const { return are_given_; }

  [[nodiscard, gnu::noinline]] std::string explain(std::string_view text) const {
    const std::string expected = names_[Side::Left].empty()
                                     ? "left or right, R or S, 0 or 1"
                                     : fmt::format("{} or {}", names_[Side::Left], names_[Side::Right]);
    return message("{} is not a side ({}); name the two sides with `sides` LEFT,RIGHT", in_quotes(text),
                   expected);
  }

  void serialize(StateArchive& archive) { archive(names_, prefixes_); }

 private:
  // A lower prefix is the whole text.
  static constexpr std::uint64_t kWholeBelow = std::uint64_t{1} << 48U;

  [[gnu::noinline]] std::optional<Side> search(std::string_view text) {
    // Two given names may share their prefix.
    if (are_given_ && text == names_[Side::Left]) return Side::Left;
    for (std::size_t at = 0; at < further_.size(); ++at) {
      if (text == further_[at]) return side_for(2 + at);
    }
    if (are_given_) return std::nullopt;
    using Names = PerSide<std::string_view>;
    for (const Names& usual : {Names{{"left", "right"}}, Names{{"R", "S"}}, Names{{"0", "1"}}}) {
      if (!names_[Side::Left].empty() && !equal_folded(names_[Side::Left], usual[Side::Left])) continue;
      for (const Side side : kSides) {
        if (!equal_folded(text, usual[side])) continue;
        if (names_[other(side)].empty()) set(other(side), usual[other(side)]);
        set(side, text);
        return side;
      }
    }
    return std::nullopt;
  }
  void set(Side side, std::string_view name) {
    names_[side] = name;
    TextColumn column;
    column.push_back(name);
    prefixes_[side] = column.prefix(0);
  }

  bool are_given_;
  PerSide<std::string> names_;
  std::vector<std::string> further_;
  PerSide<std::uint64_t> prefixes_{{UINT64_MAX, UINT64_MAX}};
};

}  // namespace spillway
