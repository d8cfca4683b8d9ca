#include <spillway/core/support/bytes.hpp>
#include <spillway/harness/live/rows/waiting_events.hpp>

namespace spillway {

[[gnu::noinline]] WaitingEvents::Id WaitingEvents::put(const RowEvent& event) {
  if (free_.empty()) free_.push_back(static_cast<std::uint32_t>(places_.size()));
  const std::uint32_t number = free_.back();
  free_.pop_back();
  if (!keep_batch_of(event)) {
    pack(number, event);
    return Id{number};
  }
  if (end_fresh_ - first_fresh_ == kMaxFresh) pack_fresh_before(first_fresh_ + 1);
  const std::uint16_t place = grown_to(places_, number) = static_cast<std::uint16_t>(end_fresh_ % kMaxFresh);
  grown_to(fresh_, place) = {event, number};
  batches_.back().end = ++end_fresh_;
  return Id{number};
}

[[gnu::noinline]] RowEvent WaitingEvents::peek(Id id) {
  const auto number = static_cast<std::uint32_t>(id);
  if (places_[number] != kPacked) return fresh_[places_[number]].event;
  std::string_view bytes = texts_.get(number, scratch_);
  return unpack_event(bytes, unpacked_);
}

[[gnu::noinline]] RowEvent WaitingEvents::take(Id id) {
  const RowEvent event = peek(id);
  const std::uint32_t number = free_.emplace_back(static_cast<std::uint32_t>(id));
  if (places_[number] == kPacked) {
    texts_.erase(number);
  } else {
    fresh_[places_[number]].number = kGone;
  }
  return event;
}

// False for a batch that nobody shares, such as another store's unpacked row.
bool WaitingEvents::keep_batch_of(const RowEvent& event) {
  constexpr std::size_t kMaxBatches = 4;
  if (!batches_.empty() && batches_.back().batch.get() == event.batch) return true;
  std::shared_ptr<const ColumnBatch> batch = event.batch->weak_from_this().lock();
  if (!batch) return false;
  if (batches_.size() == kMaxBatches) {
    pack_fresh_before(batches_.front().end);
    batches_.pop_front();
  }
  batches_.push_back({std::move(batch)});
  return true;
}

[[gnu::noinline]] void WaitingEvents::pack(std::uint32_t number, const RowEvent& event) {
  scratch_.clear();
  pack_event(event, scratch_);
  texts_.put(number, scratch_);
  grown_to(places_, number) = kPacked;
}

void WaitingEvents::pack_fresh_before(std::uint64_t end) {
  for (; first_fresh_ < end; ++first_fresh_) {
    const Fresh& fresh = fresh_[first_fresh_ % kMaxFresh];
    if (fresh.number != kGone) pack(fresh.number, fresh.event);
  }
}

[[gnu::cold]] void WaitingEvents::serialize(StateArchive& archive) {
  pack_fresh_before(end_fresh_);
  places_.lengthen(archive.number(places_.size()), kPacked);
  archive(texts_, free_);
}

}  // namespace spillway
