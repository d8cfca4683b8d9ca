#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <absl/container/flat_hash_map.h>

#include <spillway/core/aggregate/model.hpp>
#include <spillway/core/support/bytes.hpp>
#include <spillway/core/support/state_archive.hpp>

namespace spillway {

// The text of each reading that a sampler may yet keep: those of the open batch and, for a series, each
// source's last. Readings are numbered from zero.
class OfferedRows {
 public:
  void add(std::string_view text) {
    texts_ += text;
    ends_.push_back(texts_.size());
  }

  [[nodiscard]] std::string_view text(std::uint64_t reading) const {
    if (reading < first_) return last_[sources_.at(reading)].text;
    const std::size_t start = ends_[reading - first_];
    return std::string_view(texts_).substr(start, ends_[reading - first_ + 1] - start);
  }

  void remember_last_of_each_source(std::span<const Reading> batch) {
    for (std::size_t at = batch.size(); at-- > 0;) {
      Last& last = grown_to(last_, batch[at].source);
      if (last.reading != kNone && last.reading >= first_) continue;
      sources_.erase(last.reading);
      last.reading = first_ + at;
      // One long row must not leave its place large.
      if (last.text.capacity() > 2 * text(last.reading).size() + 64) std::string().swap(last.text);
      last.text = text(last.reading);
      sources_.emplace(last.reading, batch[at].source);
    }
  }

  void forget(std::uint32_t source) {
    Last& last = grown_to(last_, source);
    sources_.erase(std::exchange(last.reading, kNone));
    std::string().swap(last.text);
  }

  void end_batch() {
    first_ += ends_.size() - 1;
    ends_.resize(1);
    texts_.clear();
  }

  void serialize(StateArchive& archive) { archive(first_, last_, sources_); }

 private:
  static constexpr std::uint64_t kNone = UINT64_MAX;

  struct Last {
    std::uint64_t reading = kNone;
    std::string text;

    void serialize(StateArchive& archive) { archive(reading, text); }
  };

  std::uint64_t first_ = 0;
  std::string texts_;
  std::vector<std::size_t> ends_{0};
  std::vector<Last> last_;                                     // by source
  absl::flat_hash_map<std::uint64_t, std::uint32_t> sources_;  // of those readings
};

}  // namespace spillway
