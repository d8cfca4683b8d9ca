// Windows of whole months, and windows that start at an offset, as clocks on which plain ones can be laid.
#pragma once

#include <algorithm>
#include <chrono>
#include <stdexcept>
#include <utility>

#include <spillway/core/aggregate/windows.hpp>

namespace spillway {

// On a monthly clock every month is this long, and the days that it lacks are skipped.
inline constexpr Time kDaysPerMonth = 31;

// A clock that is behind another by `offset`, so that its windows start that much later.
inline LocalClock offset_clock(const LocalClock& clock, Time offset) {
  return {[clock, offset](Time time) { return (clock.to_local ? clock.to_local(time) : time) - offset; },
          [clock, offset](Int128 local) {
            return clock.from_local ? clock.from_local(local + offset) : local + offset;
          }};
}

// Times count from the start of 1970, `day` to a day. Throws std::invalid_argument unless that is above zero.
inline LocalClock monthly_clock(const LocalClock& clock, Time day) {
  namespace chrono = std::chrono;
  if (day <= 0) throw std::invalid_argument("a day must have a length above 0");
  // The calendar repeats every 400 years, and <chrono> holds only some thousands.
  constexpr Int128 kCycleDays = 146'097;
  constexpr Int128 kCycleMonths = 4'800;
  const auto to_local = [clock, day](Time time) {
    const Int128 local = clock.to_local ? clock.to_local(time) : time;
    const Int128 days = floor_divide(local, day);
    const Int128 cycles = floor_divide(days, kCycleDays);
    const chrono::year_month_day date{
        chrono::sys_days(chrono::days(static_cast<int>(days - cycles * kCycleDays)))};
    const Int128 months =
        cycles * kCycleMonths + (date.year() / date.month() - chrono::year(1970) / 1).count();
    return (months * kDaysPerMonth + static_cast<unsigned>(date.day()) - 1 - days) * day + local;
  };
  const auto from_local = [clock, day](Int128 monthly) {
    const Int128 months = floor_divide(monthly, Int128{kDaysPerMonth} * day);
    const Int128 cycles = floor_divide(months, kCycleMonths);
    const chrono::year_month month =
        chrono::year(1970) / 1 + chrono::months(static_cast<int>(months - cycles * kCycleMonths));
    const auto start_of = [&](chrono::year_month which) {
      return (cycles * kCycleDays + chrono::sys_days(which / 1).time_since_epoch().count()) * day;
    };
    const Int128 local = std::min(start_of(month) + monthly - months * kDaysPerMonth * day,
                                  start_of(month + chrono::months(1)));
    return clock.from_local ? clock.from_local(local) : local;
  };
  return {to_local, from_local};
}

// Windows of so many months, from each January, that start `offset` into the month by the zone's clocks.
inline Windows monthly_windows(Time months, Time day, Time offset = 0, const LocalClock& zone = {}) {
  return Windows(months * kDaysPerMonth * day, 0, monthly_clock(offset_clock(zone, offset), day));
}

}  // namespace spillway
