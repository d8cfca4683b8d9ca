// What a column means to an event.
#pragma once

#include <cmath>
#include <cstddef>
#include <optional>
#include <string_view>
#include <vector>

#include <spillway/core/join/model.hpp>
#include <spillway/harness/table/schema.hpp>
#include <spillway/harness/table/text_column.hpp>

namespace spillway {

// The values that a column of numbers may hold. The limits keep every sum and square finite.
struct NumberRule {
  double least = -1e100;
  double most = 1e100;
  bool may_be_missing = false;

  [[nodiscard]] bool allows(double value) const {
    return (value >= least && value <= most) || (may_be_missing && std::isnan(value));
  }
};

// Its name is also that of the setting that gives its column.
struct Role {
  std::string_view name;
  ColumnType type = ColumnType::Text;
  NumberRule rule{};
};

namespace role {
inline constexpr Role kTime{"time", ColumnType::Timestamp};
inline constexpr Role kKey{"key"};
inline constexpr Role kSide{"side"};
inline constexpr Role kClass{"class"};
inline constexpr Role kSource{"source"};
inline constexpr Role kGroup{"group"};
inline constexpr Role kWeight{"weight", ColumnType::Number, {.least = 0}};
inline constexpr Role kSize{"size", ColumnType::Number, {.least = 0, .most = 1e12}};
inline constexpr Role kRowLength{"size-of-row", ColumnType::RowLength};
inline constexpr Role kValue{"value", ColumnType::Number, {.may_be_missing = true}};
inline constexpr Role kTruth{"truth", ColumnType::Number, {.may_be_missing = true}};
inline constexpr Role kPriorWeight{"prior-weight", ColumnType::Number, {.least = 1, .most = 1e30}};
inline constexpr Role kAccuracy{"accuracy", ColumnType::Number, {.least = 0}};
inline constexpr Role kConfidence{"confidence", ColumnType::Number, {.least = 0}};
inline constexpr Role kCompleteness{"completeness", ColumnType::Number, {.least = 0, .most = 1}};
inline constexpr Role kQuality{"quality", ColumnType::Number};
inline constexpr Role kCondition{"where", ColumnType::Condition};
}  // namespace role

// A column's place among a source's roles, which is also its place in batches and in the stored trace.
using RoleSlot = std::optional<std::size_t>;

// For a role that only another source has a column for. No name can start as this one does.
inline ColumnSelector no_column(const std::string& name) { return {{kKeyPartSeparator + name}, "", true}; }

inline std::size_t whole_bytes(double size) { return static_cast<std::size_t>(std::ceil(size)); }

// Which columns of a source play which roles.
struct Roles {
  std::vector<const Role*> roles{};
  std::vector<ColumnRequest> columns{};
  RoleSlot excuse{};                 // a row that lacks this number may break the rules of the others
  std::optional<Side> weightless{};  // the side whose weight does not count, and so may be anything

  // Gives no slot for an empty selector, and the same one for the same columns in the same role.
  RoleSlot add(const Role& role, const ColumnSelector& selector, const Filter& condition = {}) {
    if (selector.columns.empty()) return std::nullopt;
    for (std::size_t at = 0; at < roles.size(); ++at) {
      if (roles[at] == &role && columns[at].selector.columns == selector.columns &&
          columns[at].selector.whole == selector.whole && columns[at].condition.text == condition.text)
        return at;
    }
    roles.push_back(&role);
    columns.push_back({role.type, selector, condition});
    return roles.size() - 1;
  }

  // The first in that role.
  [[nodiscard]] RoleSlot slot(const Role& role) const {
    for (std::size_t at = 0; at < roles.size(); ++at) {
      if (roles[at] == &role) return at;
    }
    return std::nullopt;
  }

  [[nodiscard]] RoleSlot size_slot() const {
    return slot(role::kSize) ? slot(role::kSize) : slot(role::kRowLength);
  }

  [[nodiscard]] ColumnSelector selector(const Role& role) const {
    const RoleSlot found = slot(role);
    return found ? columns[*found].selector : ColumnSelector{};
  }
};

}  // namespace spillway
