// An embedded shedder's state as a string: a mark, the version, the settings' digest, the state, a checksum.
#pragma once

#include <algorithm>
#include <bit>
#include <cstring>
#include <initializer_list>
#include <string>
#include <string_view>

#include <spillway/core/parameters.hpp>
#include <spillway/core/support/random.hpp>
#include <spillway/core/support/state_archive.hpp>

namespace spillway::saved_state {

// Each word goes through a one-to-one mix, so damage within one word always shows.
inline std::uint64_t digest_of(std::string_view bytes, std::uint64_t digest = 0) {
  digest = mix(digest + bytes.size());
  for (std::size_t at = 0; at < bytes.size(); at += sizeof digest) {
    std::uint64_t word = 0;
    std::memcpy(&word, bytes.data() + at, std::min(sizeof word, bytes.size() - at));
    digest = mix(digest + word + 1);
  }
  return digest;
}

inline std::uint64_t digest_of(std::initializer_list<std::uint64_t> settings, const Parameters& parameters) {
  std::uint64_t digest = 0;
  for (const std::uint64_t setting : settings) digest = mix(digest + setting + 1);
  for (const auto& [name, age] : parameters.durations) digest = digest_of(name, mix(digest) + age);
  for (const auto& [name, number] : parameters.numbers)
    digest = digest_of(name, mix(digest) + std::bit_cast<std::uint64_t>(number));
  return digest;
}

inline constexpr std::uint64_t kMark = 0x7961'776c'6c69'7053;  // "Spillway"

class Writer final : public StateArchive {
 public:
  explicit Writer(std::uint64_t settings) : StateArchive(Direction::Save) {
    for (const std::uint64_t word : {kMark, std::uint64_t{kStateVersion}, settings})
      saved_.append(reinterpret_cast<const char*>(&word), sizeof word);
  }

  void bytes(void* data, std::size_t size) override { saved_.append(static_cast<const char*>(data), size); }

  std::string finish() {
    number(digest_of(saved_));
    return std::move(saved_);
  }

 private:
  std::string saved_;
};

// It checks the whole before it gives out any of it.
class Reader final : public StateArchive {
 public:
  Reader(std::string_view saved, std::uint64_t settings)
      : StateArchive(Direction::Load, checked_version(saved)),
        rest_(saved.substr(3 * kWord, saved.size() - 4 * kWord)) {
    if (word_at(saved, 2 * kWord) != settings)
      throw StateError("the state was saved with another policy, configuration, hash function or types");
  }

  void bytes(void* data, std::size_t size) override {
    if (size > rest_.size()) throw StateError("the state was saved from other types");
    rest_.remove_prefix(rest_.copy(static_cast<char*>(data), size));
  }

  void finish() const {
    if (!rest_.empty()) throw StateError("the state was saved from other types");
  }

 private:
  static constexpr std::size_t kWord = sizeof(std::uint64_t);

  static std::uint64_t word_at(std::string_view saved, std::size_t at) {
    std::uint64_t word = 0;
    std::memcpy(&word, saved.data() + at, kWord);
    return word;
  }

  static std::uint32_t checked_version(std::string_view saved) {
    if (saved.size() < 4 * kWord || word_at(saved, 0) != kMark)
      throw StateError("that is not a state from save()");
    if (word_at(saved, saved.size() - kWord) != digest_of(saved.substr(0, saved.size() - kWord)))
      throw StateError("the saved state is damaged or cut short");
    if (word_at(saved, kWord) > kStateVersion) throw StateError("the state was saved by a later Spillway");
    return static_cast<std::uint32_t>(word_at(saved, kWord));
  }

  std::string_view rest_;
};

}  // namespace spillway::saved_state
