#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include <spillway/core/join/model.hpp>
#include <spillway/harness/input/record_decoder.hpp>
#include <spillway/harness/support/text.hpp>

namespace spillway {

constexpr const char* name_of(Side side) { return side == Side::Left ? "left" : "right"; }

// Tells a row's side from its side column.
class SideNames {
 public:
  // With no names given, the first row chooses among left,right and R,S and 0,1, in any case.
  explicit SideNames(std::span<const std::string> given);

  std::optional<Side> side_of(const Label& label) {
    // Comparing by index rather than by branch matters, since sides follow no pattern.
    const Side side = static_cast<Side>(label.hash == hashes_[Side::Right]);
    if (label.hash == hashes_[side] && same_text(label.text, names_[side])) return side;
    return are_given_ ? std::nullopt : usual_side_of(label.text);
  }

  [[nodiscard]] bool are_given() const { return are_given_; }
  [[nodiscard]] std::string explain(std::string_view text) const;

 private:
  std::optional<Side> usual_side_of(std::string_view text);
  void set(Side side, std::string_view name);

  bool are_given_;
  PerSide<std::string> names_;
  PerSide<std::uint64_t> hashes_;
};

}  // namespace spillway
