#include <algorithm>
#include <functional>
#include <numeric>
#include <span>

#include <spillway/harness/trace/event_columns.hpp>

namespace spillway {
namespace {

bool all_zero(std::span<const std::int32_t> values) {
  return std::reduce(values.begin(), values.end(), 0, std::bit_or()) == 0;
}

bool select_sides(const DecodingPlan& plan, EventColumns& to) {
  const std::size_t size = to.batch->size();
  to.rows.resize(size);
  to.events.resize(size);
  std::iota(to.rows.begin(), to.rows.end(), 0U);
  const RoleSlot slot = plan.roles.slot(role::kSide);
  if (!slot) {
    for (TraceEvent& event : to.events) event.side = static_cast<Side>(plan.stream);
    return true;
  }
  const TextColumn& texts = to.batch->columns[*slot].texts;
  if (plan.sides.sides_of(texts, to.events)) return true;
  if (!plan.sides.are_settled()) return false;
  SideNames names = plan.sides;
  std::size_t kept = 0;
  for (std::uint32_t row = 0; row < size; ++row) {
    const std::optional<Side> side = names.side_of(texts, row);
    if (!side && !names.are_given()) return false;
    to.rows[kept] = row;
    to.events[kept].side = side.value_or(Side::Left);
    kept += side ? 1U : 0U;
  }
  to.rows.resize(kept);
  to.events.resize(kept);
  to.counts.other_side = size - kept;
  return true;
}

// Rows with no key move the clock too.
bool place_in_time(const Column& stamps, const TextColumn* keys, const DecodingPlan& plan, EventColumns& to) {
  if (!all_zero(stamps.repeats_after) || (plan.is_whole && !all_zero(stamps.billionths))) return false;
  if (to.rows.empty()) return true;
  to.first_time = stamps.time(to.rows.front());
  TraceEvent* event = to.events.data();
  if ((plan.is_whole || plan.clock.is_calendar()) && std::ranges::is_sorted(stamps.whole)) {
    for (const std::uint32_t row : to.rows) event++->time = stamps.whole[row];
    to.latest_time = stamps.time(to.rows.back());
    return true;
  }
  Decimal latest = *to.first_time;
  for (const std::uint32_t row : to.rows) {
    const Decimal stamp = stamps.time(row);
    const std::optional<Time> time = plan.is_whole ? stamp.whole : plan.clock.in_nanoseconds(stamp);
    if (!time) return false;
    event++->time = *time;
    if (stamp.in_billionths() >= latest.in_billionths()) {
      latest = stamp;
    } else if (keys == nullptr || !(*keys)[row].empty()) {
      ++to.counts.moved;
    }
  }
  to.latest_time = latest;
  return true;
}

void drop_empty_keys(const TextColumn& keys, EventColumns& to) {
  if (!keys.has_empty()) return;
  std::size_t kept = 0;
  for (std::size_t at = 0; at < to.rows.size(); ++at) {
    to.events[kept] = to.events[at];
    to.rows[kept] = to.rows[at];
    kept += keys[to.rows[at]].empty() ? 0U : 1U;
  }
  to.counts.empty_key = to.rows.size() - kept;
  to.rows.resize(kept);
  to.events.resize(kept);
}

}  // namespace

bool EventColumns::decode(const ColumnBatch& from, const DecodingPlan& plan) {
  batch = &from;
  counts = {};
  first_time.reset();
  for (std::size_t slot = 0; slot < from.columns.size(); ++slot) {
    const NumberRule& rule = plan.roles.roles[slot]->rule;
    if (!std::ranges::all_of(from.columns[slot].numbers, [&](double number) { return rule.allows(number); }))
      return false;
  }
  const RoleSlot time = plan.roles.slot(role::kTime);
  const RoleSlot key = plan.roles.slot(role::kKey);
  const TextColumn* texts = key ? &from.columns[*key].texts : nullptr;
  if (!time || !select_sides(plan, *this) || !place_in_time(from.columns[*time], texts, plan, *this))
    return false;
  if (texts != nullptr) drop_empty_keys(*texts, *this);
  counts.events = rows.size();
  return true;
}

}  // namespace spillway
