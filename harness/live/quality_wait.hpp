#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <optional>

#include <spillway/core/quality/meter.hpp>
#include <spillway/harness/live/live_operator.hpp>
#include <spillway/harness/live/rows/recent_names.hpp>
#include <spillway/harness/live/rows/waiting_events.hpp>
#include <spillway/harness/support/context.hpp>

namespace spillway {

// Holds rows back until their quality windows are full, and passes them on in their own order. Once more than
// `most_rows` wait, or it outgrows `most_bytes`, the first one's window is ended early.
class QualityWait {
 public:
  using Pass = std::function<void(const RowEvent&, const DerivedQuality&)>;

  QualityWait(std::size_t window, Age cadence, std::size_t most_rows, std::optional<std::size_t> most_bytes,
              Pass pass)
      : meter_(window, cadence),
        sources_(most_bytes ? std::optional(*most_bytes / 2) : std::nullopt),
        most_rows_(most_rows),
        most_row_bytes_(most_bytes.value_or(SIZE_MAX) / 2),
        pass_(std::move(pass)) {}

  // A row whose value is NaN counts against its source, and is passed on only if it `has_other_values`. Each
  // side has its own sources.
  void add(const RowEvent& event, const HashedText& source, double value, bool has_other_values = false) {
    if (sources_.is_crowded()) {
      sources_.forget_idle([&](std::uint32_t name, Time /*last*/) {
        for (const Side side : kSides) {
          close(source_of(name, side));
          meter_.forget(source_of(name, side));
        }
        return true;
      });
    }
    const std::uint32_t number = source_of(sources_.number_of(source, event.time), event.side());
    if (std::isnan(value)) meter_.add_empty(number, event.time);
    if (std::isnan(value) && !has_other_values) return;
    const std::uint64_t name = passed_ + waiting_.size();
    waiting_.push_back({events_.put(event), number, std::nullopt});
    row_bytes_ += bytes_of_row(event);
    if (std::isnan(value)) {
      waiting_.back().quality = DerivedQuality{};
    } else {
      meter_.add({name, number, event.time, value}, std::bind_front(&QualityWait::settle, this));
    }
    pass_settled();
    for (; waiting_.size() > most_rows_ || row_bytes_ > most_row_bytes_; pass_settled()) {
      ++(waiting_.size() > most_rows_ ? ended_early_ : ended_for_room_);
      close(waiting_.front().source);
    }
  }

  [[nodiscard]] std::size_t bytes() const { return row_bytes_ + sources_.bytes(); }

  void serialize(StateArchive& archive) {
    archive(meter_, sources_, events_, waiting_, row_bytes_, passed_, ended_early_, ended_for_room_);
  }
  // Notes it if windows were ended early.
  void finish(Context& context) {
    meter_.close_all(std::bind_front(&QualityWait::settle, this));
    pass_settled();
    if (ended_early_ > 0) {
      context.note(message("ended {} early, since {} were waiting; `quality-wait` allows more",
                           count_of(ended_early_, "quality window"), count_of(most_rows_, "row")));
    }
    if (ended_for_room_ > 0)
      context.note(
          message("ended {} early, to stay within `budget`", count_of(ended_for_room_, "quality window")));
  }

 private:
  struct Waiting {
    WaitingEvents::Id event;
    std::uint32_t source;
    std::optional<DerivedQuality> quality;
  };

  static std::size_t bytes_of_row(const RowEvent& event) { return kBytesPerTuple + event.row_text().size(); }

  static std::uint32_t source_of(std::uint32_t name, Side side) {
    return 2 * name + static_cast<std::uint32_t>(side);
  }

  void settle(std::span<const std::uint64_t> names, const DerivedQuality& quality) {
    for (const std::uint64_t name : names) waiting_[name - passed_].quality = quality;
  }

  void close(std::uint32_t source) { meter_.close(source, std::bind_front(&QualityWait::settle, this)); }

  void pass_settled() {
    for (; !waiting_.empty(); waiting_.pop_front(), ++passed_) {
      const Waiting& first = waiting_.front();
      if (!first.quality) return;
      const RowEvent event = events_.take(first.event);
      row_bytes_ -= bytes_of_row(event);
      pass_(event, *first.quality);
    }
  }

  QualityMeter meter_;
  RecentNames sources_;
  std::size_t most_rows_;
  std::size_t most_row_bytes_;
  Pass pass_;
  WaitingEvents events_;
  std::size_t row_bytes_ = 0;
  std::deque<Waiting> waiting_;
  std::uint64_t passed_ = 0;
  std::uint64_t ended_early_ = 0;
  std::uint64_t ended_for_room_ = 0;
};

}  // namespace spillway
