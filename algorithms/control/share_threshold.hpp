#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

namespace spillway {

// Turns a share of the events into a cut through their ranks, by counting how many lately had each rank.
class ShareThreshold {
 public:
  static constexpr std::size_t kRanks = 1024;

  // Lower ranks stay.
  void set_share(double share) {
    const double wanted = share * total_;
    while (cut_ > 0 && below_ > wanted) below_ -= counts_[--cut_];
    while (cut_ + 1 < kRanks && below_ + counts_[cut_] <= wanted) below_ += counts_[cut_++];
    part_ = counts_[cut_] > 0 ? (wanted - below_) / counts_[cut_] : share;
    keeps_all_ = share >= 1;
    keeps_none_ = share <= 0;
  }

  // Counts an event whose position is on [0, kRanks). Its fraction orders the events of one rank.
  bool keeps(double position) {
    const std::size_t rank = std::min(static_cast<std::size_t>(position), kRanks - 1);
    const double place = position - static_cast<double>(rank);
    counts_[rank] += 1;
    below_ += rank < cut_ ? 1 : 0;
    if (++total_ >= kRemembered) forget_half();
    return keeps_all_ || (!keeps_none_ && (rank < cut_ || (rank == cut_ && place < part_)));
  }

 private:
  static constexpr double kRemembered = 16'384;

  void forget_half() {
    total_ = below_ = 0;
    for (std::size_t rank = 0; rank < kRanks; ++rank) {
      // Rounding down to sixteenths keeps every sum exact.
      counts_[rank] = static_cast<double>(static_cast<std::size_t>(counts_[rank] * 8)) / 16;
      total_ += counts_[rank];
      below_ += rank < cut_ ? counts_[rank] : 0;
    }
  }

  std::vector<double> counts_ = std::vector<double>(kRanks);
  double total_ = 0;
  std::size_t cut_ = 0;
  double below_ = 0;  // the events of ranks before the cut
  double part_ = 1;   // of the rank at the cut
  bool keeps_all_ = true;
  bool keeps_none_ = false;
};

}  // namespace spillway
