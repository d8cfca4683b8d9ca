#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include <spillway/core/support/bytes.hpp>
#include <spillway/core/support/moments.hpp>
#include <spillway/core/support/state_archive.hpp>
#include <spillway/core/time.hpp>

namespace spillway {

inline constexpr std::size_t kUsualQualityWindow = 8;

// The planned readings that are absent from a gap. Rounding allows for a clock that jitters.
constexpr std::uint64_t readings_missed(Age gap, Age cadence) {
  if (cadence == 0) return 0;
  const std::uint64_t steps = gap / cadence + (gap % cadence >= cadence - cadence / 2 ? 1 : 0);
  return steps > 1 ? steps - 1 : 0;
}

// What the data itself shows of one quality window.
struct DerivedQuality {
  double confidence = 0;  // the sample deviation of its measured values
  double completeness = 1;
};

// Cuts each source's tuples into jumping windows, and derives each window's quality when it is full. Sources
// are numbered from zero, and each one's times never go back.
class QualityMeter {
 public:
  // A cadence of zero says that readings follow no plan, so that gaps mean nothing.
  QualityMeter(std::size_t window, Age cadence) : window_(window), cadence_(cadence) {}

  struct Tuple {
    std::uint64_t name;  // the caller's, which it gets back
    std::uint32_t source;
    Time time;
    double value = 0;
    bool is_measured = true;  // rather than filled in
  };

  // Calls done(span of names, DerivedQuality) if this tuple fills its window.
  template <class Done>
  void add(const Tuple& tuple, Done&& done) {
    Source& source = arrive(tuple.source, tuple.time);
    source.names.push_back(tuple.name);
    if (tuple.is_measured) {
      source.values.add(tuple.value);
    } else {
      ++source.missed;
    }
    if (source.names.size() >= window_) close(tuple.source, done);
  }

  // A report that came without its value. It is no tuple, and counts against the window of the next one.
  void add_empty(std::uint32_t source, Time time) { ++arrive(source, time).missed; }

  // Ends a source's window early, as at the end of the stream.
  template <class Done>
  void close(std::uint32_t source_id, Done&& done) {
    Source& source = grown_to(sources_, source_id);
    if (source.names.empty()) return;
    const auto measured = static_cast<double>(source.values.count());
    done(std::span<const std::uint64_t>(source.names),
         DerivedQuality{source.values.deviation(), measured / (measured + source.missed)});
    source.names.clear();
    source.values = {};
    source.missed = 0;
  }

  template <class Done>
  void close_all(Done&& done) {
    for (std::uint32_t source = 0; source < sources_.size(); ++source) close(source, done);
  }

  // Lets the number of a source whose window is closed stand for a new one.
  void forget(std::uint32_t source) { grown_to(sources_, source) = {}; }

  void serialize(StateArchive& archive) { archive(sources_); }

 private:
  struct Source {
    std::vector<std::uint64_t> names;
    Moments values;
    double missed = 0;
    Time last = 0;
    bool has_reported = false;

    void serialize(StateArchive& archive) { archive(names, values, missed, last, has_reported); }
  };

  Source& arrive(std::uint32_t source_id, Time time) {
    Source& source = grown_to(sources_, source_id);
    if (source.has_reported && time > source.last)
      source.missed += static_cast<double>(readings_missed(elapsed(source.last, time), cadence_));
    source.last = time;
    source.has_reported = true;
    return source;
  }

  std::size_t window_;
  Age cadence_;
  std::vector<Source> sources_;
};

}  // namespace spillway
