// The idea of MaxDQ (Klein, Hackenbroich and Lehner), made to hold its rate: the tuples whose theta is below
// a bound stay. The bound is a quantile of recent thetas, moved by what has been kept so far, and chance
// settles ties.
//
// A weight is 1 / rate, which is a tuple's chance of staying if quality says nothing of its value, as the
// paper assumes. Where it does, the answers are biased.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <vector>

#include <spillway/core/aggregate/budget.hpp>
#include <spillway/core/aggregate/sampler.hpp>
#include <spillway/core/support/bytes.hpp>
#include <spillway/core/support/random.hpp>
#include <spillway/core/support/state_archive.hpp>

namespace spillway {

class MaxDq {
 public:
  static constexpr SamplerInfo kInfo{.name = "max-dq",
                                     .summary = "keeps the tuples of best quality, at the rate asked",
                                     .needs_quality = true};

  explicit MaxDq(const SamplerSetup& setup)
      : moments_(setup.scale),
        budget_(setup.rate),
        random_(setup.seed),
        weight_(1 / setup.rate),
        tie_share_(setup.rate) {}

  Verdict offer(const Reading& reading, Pane /*pane*/) {
    const Quality& quality = quality_or_plain(reading);
    const double theta = theta_(quality);
    bool keeps = theta < bound_;
    if (theta == bound_) keeps = random_.unit() < tie_share_;
    budget_.book(static_cast<double>(keeps));
    if (budget_.seen() >= next_look_) look_at(quality);
    if (budget_.is_due()) place_bound();
    return {keeps ? weight_ : 0};
  }

  void set_rate(double rate) {
    budget_.set_rate(rate);
    weight_ = 1 / rate;
    place_bound();
  }

  void serialize(StateArchive& archive) {
    archive(moments_, budget_, random_, theta_, weight_, bound_, tie_share_, recent_, ranked_, looks_,
            next_ranking_, next_look_);
  }

 private:
  static constexpr std::size_t kRemembered = 256;
  static constexpr std::uint64_t kLongestStride = 128;

  // The quantiles come from a sample. Its strides are random, so that sources that take turns all show.
  [[gnu::noinline]] void look_at(const Quality& quality) {
    moments_.add(quality);
    grown_to(recent_, looks_++ % kRemembered) = quality;
    next_look_ =
        budget_.seen() + 1 + random_.below(std::min(budget_.seen() / kRemembered + 1, kLongestStride));
    if (looks_ < next_ranking_) return;
    next_ranking_ = looks_ + std::min(looks_, kRemembered / 2);
    theta_ = moments_.theta();
    ranked_.clear();
    for (const Quality& remembered : recent_) ranked_.push_back(theta_(remembered));
    std::ranges::sort(ranked_);
    place_bound();
  }

  [[gnu::noinline]] void place_bound() {
    constexpr double kInfinity = std::numeric_limits<double>::infinity();
    // Gentle while the debt is small, and all or nothing once it reaches the slack.
    const double excess = budget_.debt() / budget_.slack();
    const double rate = budget_.rate();
    const double share = rate - excess * std::abs(excess) * (excess > 0 ? rate : 1 - rate);
    if (rate >= 1 || share >= 1 || share <= 0) {
      bound_ = rate >= 1 || share >= 1 ? kInfinity : -kInfinity;
    } else if (!ranked_.empty()) {
      const double place = share * static_cast<double>(ranked_.size());
      const std::size_t at = std::min(static_cast<std::size_t>(place), ranked_.size() - 1);
      bound_ = ranked_[at];
      const bool is_tied =
          (at > 0 && ranked_[at - 1] == bound_) || (at + 1 < ranked_.size() && ranked_[at + 1] == bound_);
      const auto alone = ranked_.begin() + static_cast<std::ptrdiff_t>(at);
      const auto ties =
          is_tied ? std::ranges::equal_range(ranked_, bound_) : std::ranges::subrange(alone, alone + 1);
      tie_share_ =
          (place - static_cast<double>(ties.begin() - ranked_.begin())) / static_cast<double>(ties.size());
    }
  }

  QualityMoments moments_;
  Budget budget_;
  Random random_;
  Theta theta_;
  double weight_;
  double bound_ = 0;
  double tie_share_;
  std::vector<Quality> recent_;
  std::vector<double> ranked_;
  std::size_t looks_ = 0;
  std::size_t next_ranking_ = 0;
  std::uint64_t next_look_ = 0;
};

}  // namespace spillway
