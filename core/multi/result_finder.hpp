// The results that one arrival completes among the held tuples of its key. They are counted without being
// listed: a member's ways to be completed on one side are the sum of those of its partners on that side.
#pragma once

#include <functional>

#include <spillway/core/multi/held_streams.hpp>

namespace spillway {

// A count that would be this or more stops here, and never wraps.
inline constexpr std::uint64_t kTooManyResults = UINT64_MAX;

constexpr std::uint64_t capped_count(Uint128 count) {
  return static_cast<std::uint64_t>(std::min<Uint128>(count, kTooManyResults));
}

class ResultFinder {
 public:
  // By stream, with kNoSlot for the arrival.
  using TakeResult = std::function<void(std::span<const Slot>)>;
  // A held tuple, and how many of the results it is in.
  using TakeShare = std::function<void(Slot, std::uint64_t)>;

  // Each group but the arrival's own must then be set. None may be empty, nor change while it is in use.
  void begin(const StreamLinks& links, std::size_t stream, Time now) {
    links_ = &links;
    own_ = stream;
    arrival_ = {now, kNoSlot};
    groups_[own_] = {&arrival_, 1};
  }
  void set_group(std::size_t stream, StreamGroup group) { groups_[stream] = group; }

  std::uint64_t count() {
    const Fit fit = narrow();
    if (fit == Fit::None) return 0;
    if (fit == Fit::Some) {
      count_ways(own_, own_);
      return capped_count(Uint128{before_[own_][0]} * after_[own_][0]);
    }
    std::uint64_t product = 1;
    for (std::size_t stream = 0; stream < streams(); ++stream)
      product = capped_count(Uint128{product} * groups_[stream].size());
    return product;
  }

  // In the order of the first stream's members, then of the second's, and so on.
  [[gnu::noinline]] void list(const TakeResult& take) {
    if (narrow() == Fit::None) return;
    count_ways(streams() - 1, 0);
    // Without those that are in no result, the search meets no dead end.
    for (std::size_t stream = 0; stream < streams(); ++stream) {
      useful_[stream].clear();
      for (std::size_t at = 0; at < groups_[stream].size(); ++at) {
        if (before_[stream][at] > 0 && after_[stream][at] > 0) append(useful_[stream], groups_[stream][at]);
      }
    }
    PerStream<Slot> chosen{};
    PerStream<StreamGroup> untried{useful_[0]};
    for (std::size_t stream = 0; stream > 0 || !untried[0].empty();) {
      if (untried[stream].empty()) {
        --stream;
        continue;
      }
      const GroupMember member = untried[stream].front();
      untried[stream] = untried[stream].subspan(1);
      chosen[stream] = member.slot;
      if (stream + 1 == streams()) {
        take(std::span(chosen).first(streams()));
      } else {
        untried[stream + 1] =
            members_in(useful_[stream + 1], links_->partner_times(stream, member.time, stream + 1));
        ++stream;
      }
    }
  }

  [[gnu::noinline]] void share_out(const TakeShare& take) {
    if (narrow() == Fit::None) return;
    count_ways(streams() - 1, 0);
    for (std::size_t stream = 0; stream < streams(); ++stream) {
      for (std::size_t at = 0; stream != own_ && at < groups_[stream].size(); ++at) {
        const std::uint64_t results = capped_count(Uint128{before_[stream][at]} * after_[stream][at]);
        if (results > 0) take(groups_[stream][at].slot, results);
      }
    }
  }

 private:
  // Which choices of one member from each group make a result.
  enum class Fit : std::uint8_t { None, Some, All };

  [[nodiscard]] std::size_t streams() const { return links_->streams(); }

  // Leaves out the members that are too early or late for every neighbour nearer the arrival. Under a window,
  // all that are held are near enough to each other.
  Fit narrow() {
    if (!links_->is_chain()) return Fit::All;
    bool do_all_fit = true;
    const auto narrow_by = [&](std::size_t near, std::size_t far) {
      const PartnerTimes of_first = links_->partner_times(near, groups_[near].front().time, far);
      const PartnerTimes of_last = links_->partner_times(near, groups_[near].back().time, far);
      const StreamGroup group = groups_[far] = members_in(groups_[far], {of_first.first, of_last.last});
      if (group.empty()) return false;
      do_all_fit = do_all_fit && of_last.first <= group.front().time && group.back().time <= of_first.last;
      return true;
    };
    for (std::size_t stream = own_; stream > 0; --stream) {
      if (!narrow_by(stream, stream - 1)) return Fit::None;
    }
    for (std::size_t stream = own_; stream + 1 < streams(); ++stream) {
      if (!narrow_by(stream, stream + 1)) return Fit::None;
    }
    return do_all_fit ? Fit::All : Fit::Some;
  }

  [[gnu::noinline]] void count_ways(std::size_t before_through, std::size_t after_from) {
    before_[0].assign(groups_[0].size(), 1);
    for (std::size_t stream = 1; stream <= before_through; ++stream)
      sum_partners(stream, stream - 1, before_);
    after_[streams() - 1].assign(groups_[streams() - 1].size(), 1);
    for (std::size_t stream = streams() - 1; stream-- > after_from;) sum_partners(stream, stream + 1, after_);
  }

  [[gnu::noinline]] void sum_partners(std::size_t stream, std::size_t neighbour,
                                      PerStream<std::vector<std::uint64_t>>& ways) const {
    const StreamGroup partners = groups_[neighbour];
    ways[stream].resize(groups_[stream].size());
    Uint128 sum = 0;
    for (std::size_t at = 0, first = 0, end = 0; at < groups_[stream].size(); ++at) {
      const PartnerTimes times = links_->partner_times(stream, groups_[stream][at].time, neighbour);
      for (; end < partners.size() && partners[end].time <= times.last; ++end) sum += ways[neighbour][end];
      for (; first < end && partners[first].time < times.first; ++first) sum -= ways[neighbour][first];
      ways[stream][at] = capped_count(sum);
    }
  }

  const StreamLinks* links_ = nullptr;
  std::size_t own_ = 0;
  GroupMember arrival_{};
  PerStream<StreamGroup> groups_{};
  // By member: the ways to choose one on each stream before its own, and on each after it.
  PerStream<std::vector<std::uint64_t>> before_;
  PerStream<std::vector<std::uint64_t>> after_;
  PerStream<std::vector<GroupMember>> useful_;
};

}  // namespace spillway
