#include <algorithm>
#include <cmath>
#include <unordered_map>

#include <spillway/harness/experiment/aggregate/aggregate_job.hpp>
#include <spillway/harness/query/row_cells.hpp>
#include <spillway/harness/support/error.hpp>
#include <spillway/harness/support/machine.hpp>
#include <spillway/harness/support/text.hpp>

namespace spillway {
namespace {

// A place in a source's series: a row, or a planned reading that never came.
struct Spot {
  Time time;
  double value;  // NaN if it has none
  std::size_t row;
  std::size_t measured_row;  // whose quality columns it takes
  std::uint32_t source;
  bool is_measured;
};

constexpr std::size_t kBytesPerReading =
    sizeof(Spot) + sizeof(Reading) + sizeof(Quality) + sizeof(DerivedQuality);

void require_room(double tuples, std::string_view advice) {
  const double bytes = tuples * kBytesPerReading;
  if (bytes > static_cast<double>(available_memory()))
    refuse("{:.3g} tuples would take {}, which is not free; {}", tuples, format_bytes(bytes), advice);
}

// Visits each run of one source's spots from a measured one to the next. `visit` may append spots.
template <class Visit>
void for_each_span(const std::vector<Spot>& spots, Visit visit) {
  std::vector<std::vector<std::size_t>> since_measured;
  const std::size_t count = spots.size();
  for (std::size_t at = 0; at < count; ++at) {
    std::vector<std::size_t>& chain = grown_to(since_measured, spots[at].source);
    if (chain.empty() && !spots[at].is_measured) continue;
    chain.push_back(at);
    if (!spots[at].is_measured) continue;
    if (chain.size() > 1) visit(std::span<const std::size_t>(chain));
    chain.assign(1, at);
  }
}

// Where the times do not differ, as without a time column, `share_of_rows` says how far along the spot is.
double between(const Spot& from, const Spot& to, Time time, double share_of_rows) {
  const double share = from.time == to.time ? share_of_rows
                                            : static_cast<double>(elapsed(from.time, time)) /
                                                  static_cast<double>(elapsed(from.time, to.time));
  return from.value + share * (to.value - from.value);
}

void fill_linearly(std::vector<Spot>& spots, Age cadence) {
  const auto missed_before = [&](std::span<const std::size_t> chain, std::size_t link) {
    return readings_missed(elapsed(spots[chain[link - 1]].time, spots[chain[link]].time), cadence);
  };
  auto tuples = static_cast<double>(spots.size());
  for_each_span(spots, [&](std::span<const std::size_t> chain) {
    for (std::size_t link = 1; link < chain.size(); ++link)
      tuples += static_cast<double>(missed_before(chain, link));
  });
  require_room(
      tuples, message("check that `cadence` is the time between one source's readings, or leave out `fill`"));

  for_each_span(spots, [&](std::span<const std::size_t> chain) {
    const Spot from = spots[chain.front()];
    const Spot to = spots[chain.back()];
    for (std::size_t link = 1; link < chain.size(); ++link) {
      const double share_of_rows = static_cast<double>(link) / static_cast<double>(chain.size() - 1);
      const Time start = spots[chain[link - 1]].time;
      const Age gap = elapsed(start, spots[chain[link]].time);
      const std::uint64_t missed = missed_before(chain, link);
      for (std::uint64_t nth = 1; nth <= missed; ++nth) {
        const Time time = after(start, static_cast<Age>(Uint128{gap} * nth / (missed + 1)));
        spots.push_back({time, between(from, to, time, share_of_rows), to.row, to.row, to.source, false});
      }
      Spot& spot = spots[chain[link]];
      if (!spot.is_measured) spot.value = between(from, to, spot.time, share_of_rows);
      spot.measured_row = to.row;
    }
  });
  std::ranges::stable_sort(spots, {}, &Spot::time);
}

std::vector<DerivedQuality> derive_quality(std::span<const Spot> spots, std::size_t window, Age cadence) {
  std::vector<DerivedQuality> derived(spots.size());
  const auto store = [&](std::span<const std::uint64_t> members, const DerivedQuality& quality) {
    for (const std::uint64_t member : members) derived[member] = quality;
  };
  QualityMeter meter(window, cadence);
  for (std::size_t at = 0; at < spots.size(); ++at) {
    const Spot& spot = spots[at];
    if (std::isnan(spot.value)) {
      meter.add_empty(spot.source, spot.time);
    } else {
      meter.add({at, spot.source, spot.time, spot.value, spot.is_measured}, store);
    }
  }
  meter.close_all(store);
  return derived;
}

class ReadingMaker {
 public:
  ReadingMaker(const Trace& trace, const AggregateSpec& spec, const AggregateRoles& roles, std::size_t query)
      : trace_(trace),
        spec_(spec.quality),
        roles_(roles),
        query_(roles.queries[query]),
        cells_(roles, spec, query) {}

  Readings make() {
    require_room(static_cast<double>(trace_.events.size()), message("read less with `where`"));
    const auto cadence = static_cast<Age>(trace_.axis.exact_ticks(spec_.cadence.value_or(Duration{})));
    std::vector<Spot> spots = spots_of_rows();
    if (spec_.fills) fill_linearly(spots, cadence);
    const auto derived =
        spec_.is_given() ? derive_quality(spots, spec_.window, cadence) : std::vector<DerivedQuality>{};
    // The tuples point into it, so it must never move.
    readings_.cells.resize(spots.size() * cells_.width());
    for (std::size_t at = 0; at < spots.size(); ++at) {
      if (!meets_conditions(spots[at].row)) continue;
      if (std::isnan(spots[at].value) && !cells_.has_any_value(numbers_of(spots[at].row))) {
        ++readings_.empty_value;
      } else {
        add(spots[at], derived.empty() ? nullptr : &derived[at]);
      }
    }
    for (std::size_t at = 0; at < readings_.qualities.size(); ++at)
      readings_.tuples[at].quality = &readings_.qualities[at];
    return std::move(readings_);
  }

 private:
  struct RowNumbers {
    const Trace& trace;
    std::size_t row;

    double operator()(std::size_t slot) const { return trace.columns[slot].numbers[row]; }
  };

  [[nodiscard]] RowNumbers numbers_of(std::size_t row) const { return {trace_, row}; }

  [[nodiscard]] std::uint32_t id_in(RoleSlot label, std::size_t row) const {
    return label ? trace_.columns[*label].ids[row] : 0;
  }

  [[nodiscard]] bool lacks(RoleSlot label, std::size_t row) const {
    return label && trace_.columns[*label].names.text(id_in(label, row)).empty();
  }

  [[nodiscard]] bool meets_conditions(std::size_t row) const {
    return std::ranges::all_of(query_.conditions, [&](std::size_t condition) {
      return trace_.columns[condition].numbers[row] != 0;
    });
  }

  std::vector<Spot> spots_of_rows() {
    std::vector<Spot> spots;
    spots.reserve(trace_.events.size());
    for (std::size_t row = 0; row < trace_.events.size(); ++row) {
      if (lacks(query_.group, row) || lacks(roles_.source, row)) {
        readings_.empty_label += meets_conditions(row) ? 1U : 0U;
        continue;
      }
      const double value = cells_.first_value(numbers_of(row));
      const std::uint32_t source = id_in(roles_.source ? roles_.source : query_.group, row);
      spots.push_back({trace_.events[row].time, value, row, row, source, !std::isnan(value)});
    }
    return spots;
  }

  void add(const Spot& spot, const DerivedQuality* derived) {
    const std::uint32_t group = id_in(query_.group, spot.row);
    std::uint32_t series = group;
    if (roles_.source) {
      const std::uint64_t pair = std::uint64_t{spot.source} << 32U | group;
      series = series_.try_emplace(pair, static_cast<std::uint32_t>(series_.size())).first->second;
    }
    Reading reading{spot.time, spot.value, group, series};
    if (const std::size_t width = cells_.width(); width > 0)
      cells_.fill(reading, std::span(readings_.cells).subspan(readings_.tuples.size() * width, width),
                  numbers_of(spot.row));
    readings_.tuples.push_back(reading);
    readings_.rows.push_back(spot.row);
    readings_.filled += spot.is_measured || std::isnan(spot.value) ? 0U : 1U;
    if (derived == nullptr) return;
    readings_.qualities.push_back(
        quality_from(spec_, roles_, reading.value, *derived, numbers_of(spot.measured_row)));
  }

  const Trace& trace_;
  const QualitySpec& spec_;
  const AggregateRoles& roles_;
  const AggregateRoles::OfQuery& query_;
  RowCells cells_;
  std::unordered_map<std::uint64_t, std::uint32_t> series_;  // by source and group
  Readings readings_;
};

}  // namespace

Readings readings_of(const Trace& trace, const AggregateSpec& spec, const AggregateRoles& roles,
                     std::size_t query) {
  return ReadingMaker(trace, spec, roles, query).make();
}

}  // namespace spillway
