#include <algorithm>
#include <array>

#include <spillway/baselines/offline/max_plus.hpp>

// Highway compiles this file once for each instruction set, by including it again.
// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "spillway/baselines/offline/max_plus.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace spillway::offline::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

// Four maxima at once hide the latency of each.
void max_plus_lanes(const std::int64_t* table, std::span<const std::int64_t> gains,
                    std::span<std::int64_t> out) {
  const hn::CappedTag<std::int64_t, kMaxPlusMargin / 4> tag;
  const std::size_t lanes = hn::Lanes(tag);
  for (std::size_t at = 0; at < out.size(); at += 4 * lanes) {
    auto first = hn::Set(tag, INT64_MIN);
    auto second = first;
    auto third = first;
    auto fourth = first;
    for (std::size_t taken = 0; taken < gains.size(); ++taken) {
      const auto gain = hn::Set(tag, gains[taken]);
      const std::int64_t* from = table + at - taken;
      first = hn::Max(first, hn::Add(hn::LoadU(tag, from), gain));
      second = hn::Max(second, hn::Add(hn::LoadU(tag, from + lanes), gain));
      third = hn::Max(third, hn::Add(hn::LoadU(tag, from + 2 * lanes), gain));
      fourth = hn::Max(fourth, hn::Add(hn::LoadU(tag, from + 3 * lanes), gain));
    }
    std::array<std::int64_t, kMaxPlusMargin> best{};
    hn::StoreU(first, tag, best.data());
    hn::StoreU(second, tag, best.data() + lanes);
    hn::StoreU(third, tag, best.data() + 2 * lanes);
    hn::StoreU(fourth, tag, best.data() + 3 * lanes);
    std::copy_n(best.data(), std::min(4 * lanes, out.size() - at), out.data() + at);
  }
}

}  // namespace spillway::offline::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace spillway::offline {

HWY_EXPORT(max_plus_lanes);

void max_plus(const std::int64_t* table, std::span<const std::int64_t> gains, std::span<std::int64_t> out) {
  HWY_DYNAMIC_DISPATCH(max_plus_lanes)(table, gains, out);
}

}  // namespace spillway::offline
#endif
