#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include <gtest/gtest.h>

#include <spillway/harness/support/error.hpp>
#include <spillway/harness/workloads/stations.hpp>
#include <spillway/harness/workloads/workloads.hpp>

namespace spillway {
namespace {

using Reports = std::vector<StationReport>;

constexpr Time kSecond = 1'000'000'000;
constexpr Time kHour = 3600 * kSecond;
constexpr Time kStep = 3 * kHour;
constexpr Time kDay = 24 * kHour;
constexpr Time kJune1990 = 644'198'400 * kSecond;

Reports reports_of(const std::string& parameters, std::uint64_t seed = 1) {
  Reports all;
  generate_stations(parse_named_options("stations" + parameters).options, seed,
                    [&](const StationReport& report) { all.push_back(report); });
  return all;
}

// Each station's reports of the first year.
std::vector<Reports> series_of(const std::string& parameters) {
  std::vector<Reports> series;
  for (const StationReport& report : reports_of(parameters)) {
    if (series.size() < report.station) series.resize(report.station);
    if (report.side == Side::Left) series[report.station - 1].push_back(report);
  }
  return series;
}

struct Mean {
  void add(double value) {
    sum += value;
    ++count;
  }
  [[nodiscard]] double value() const { return sum / count; }

  double sum = 0;
  double count = 0;
};

auto fields(const StationReport& r) {
  return std::tuple(r.time, r.station, r.latitude, r.longitude, r.value, r.true_value, r.cloud, r.accuracy,
                    r.confidence, r.completeness);
}

bool same(const Reports& one, const Reports& two) { return std::ranges::equal(one, two, {}, fields, fields); }

TEST(Stations, ReportEveryThreeHoursInTwoJunes) {
  const Reports reports = reports_of(":stations=3:outage=0:empty=0");
  ASSERT_EQ(reports.size(), 2U * 240 * 3);
  auto report = reports.begin();
  for (const int year : {1990, 1991}) {
    for (Time step = 0; step < 240; ++step) {
      for (std::uint64_t station = 1; station <= 3; ++station, ++report) {
        ASSERT_EQ(report->time, kJune1990 + kDay * 365 * (year - 1990) + step * kStep);
        ASSERT_EQ(report->station, station);
        ASSERT_EQ(report->year, year);
        ASSERT_EQ(report->side, year == 1990 ? Side::Left : Side::Right);
        ASSERT_EQ(report->completeness, 1);
      }
    }
  }
}

TEST(Stations, StayInTimeOrderOverWholeYears) {
  const Reports reports = reports_of(":stations=2:days=365:year=1969:month=1:outage=0");
  EXPECT_TRUE(std::ranges::is_sorted(reports, {}, &StationReport::time));
  EXPECT_EQ(reports.front().time, -365 * kDay);
  EXPECT_EQ(reports.back().time, 365 * kDay - kStep);
}

TEST(Stations, MakeOver200000RowsByDefault) { EXPECT_GT(reports_of("").size(), 200'000U); }

TEST(Stations, EachKeepAPlaceOfTheirOwn) {
  std::set<std::pair<double, double>> places;
  for (const StationReport& report : reports_of(":stations=50k:days=1:outage=0")) {
    places.emplace(report.latitude, report.longitude);
  }
  EXPECT_EQ(places.size(), 50'000U);
  EXPECT_GE(places.begin()->first, -60);
  EXPECT_LE(places.rbegin()->first, 75);
}

TEST(Stations, AreWarmestInTheLocalAfternoon) {
  std::map<long, Mean> by_solar_hour;
  for (const Reports& series : series_of(":outage=0")) {
    Mean usual;
    for (const StationReport& report : series) usual.add(report.true_value);
    for (const StationReport& report : series) {
      const long hour = report.time / kHour + std::lround(report.longitude / 15);
      by_solar_hour[hour % 24].add(report.true_value - usual.value());
    }
  }
  EXPECT_NEAR(by_solar_hour[15].value(), 3.7, 0.6);
  EXPECT_NEAR(by_solar_hour[3].value(), -3.7, 0.6);
  EXPECT_NEAR(by_solar_hour[9].value(), 0, 0.3);
}

TEST(Stations, AreColdestInTheSouthernWinterAndWarmestInTheTropics) {
  Mean south;
  Mean tropics;
  Mean north;
  for (const StationReport& report : reports_of(":days=5")) {
    if (report.latitude < -45) south.add(report.true_value);
    if (std::abs(report.latitude) < 15) tropics.add(report.true_value);
    if (report.latitude > 45) north.add(report.true_value);
  }
  EXPECT_NEAR(tropics.value(), 26.5, 1.5);
  EXPECT_LT(north.value(), tropics.value() - 10);
  EXPECT_LT(south.value(), north.value() - 10);
}

TEST(Stations, HaveWeatherThatChangesSlowly) {
  // Whole days apart, so that the daily cycle cancels.
  const auto squared_change = [series = series_of(":stations=100:outage=0")](auto field, std::size_t steps) {
    Mean change;
    for (const Reports& one : series) {
      for (std::size_t at = steps; at < one.size(); ++at)
        change.add(std::pow(one[at].*field - one[at - steps].*field, 2));
    }
    return change.value();
  };
  EXPECT_LT(squared_change(&StationReport::true_value, 8),
            squared_change(&StationReport::true_value, 80) / 2);
  EXPECT_LT(squared_change(&StationReport::cloud, 1), squared_change(&StationReport::cloud, 80) / 4);
  std::set<int> clouds;
  for (const StationReport& report : reports_of(":stations=10")) clouds.insert(report.cloud);
  EXPECT_EQ(clouds, (std::set{0, 1, 2, 3, 4, 5, 6, 7, 8}));
}

TEST(Stations, HaveTheErrorsThatTheyState) {
  Mean offset_share;
  std::vector<double> confidences;
  for (const Reports& series : series_of(":stations=200:days=200:empty=0")) {
    Mean error;
    Mean squared;
    for (const StationReport& report : series) {
      const double difference = report.value.value_or(NAN) - report.true_value;
      error.add(difference);
      squared.add(difference * difference);
    }
    const StationReport& stated = series.front();
    const double margin = 5 * stated.confidence / std::sqrt(error.count);
    EXPECT_LE(std::abs(error.value()), stated.accuracy + margin);
    EXPECT_NEAR(std::sqrt(squared.value() - error.value() * error.value()), stated.confidence, margin);
    offset_share.add(std::abs(error.value()) / stated.accuracy);
    confidences.push_back(stated.confidence);
  }
  EXPECT_NEAR(offset_share.value(), 0.5, 0.1);
  std::ranges::sort(confidences);
  EXPECT_GT(confidences[190] - confidences[100], 2 * (confidences[100] - confidences[10])) << "not skewed";
}

TEST(Stations, LoseTheAskedShareInRunsOfTheAskedLength) {
  for (const auto& [share, length] : {std::pair{0.1, 6.0}, {0.3, 12.0}, {0.5, 1.0}}) {
    Mean lost;
    Mean run;
    for (const Reports& series : series_of(":stations=1000:days=100:outage=" + std::to_string(share) +
                                           ":outage-length=" + std::to_string(length))) {
      lost.add(1 - static_cast<double>(series.size()) / 800);
      for (std::size_t at = 1; at < series.size(); ++at) {
        const Time missed = (series[at].time - series[at - 1].time) / kStep - 1;
        if (missed > 0) run.add(static_cast<double>(missed));
      }
    }
    EXPECT_NEAR(lost.value(), share, 0.15 * share);
    EXPECT_NEAR(run.value(), length, 0.05 * length);
  }
}

TEST(Stations, DifferInReliability) {
  std::vector<std::size_t> rows;
  for (const Reports& series : series_of("")) rows.push_back(series.size());
  std::ranges::sort(rows);
  EXPECT_LT(rows[50], 180U);
  EXPECT_EQ(rows[400], 240U);
}

TEST(Stations, CountGapsAndEmptyValuesAgainstCompleteness) {
  Mean empty;
  for (const Reports& series : series_of(":stations=100:empty=10%")) {
    std::set<Time> measured;
    for (const StationReport& report : series) {
      empty.add(report.value ? 0 : 1);
      if (report.value) measured.insert(report.time);
      const Time earliest = report.time - 7 * kStep;
      if (earliest < kJune1990) continue;
      ASSERT_EQ(report.completeness * 8,
                static_cast<double>(std::distance(measured.lower_bound(earliest), measured.end())));
    }
  }
  EXPECT_NEAR(empty.value(), 0.1, 0.01);
}

TEST(Stations, DependOnTheirSeedAlone) {
  EXPECT_TRUE(same(reports_of(":days=2", 7), reports_of(":days=2", 7)));
  EXPECT_FALSE(same(reports_of(":days=2", 7), reports_of(":days=2", 8)));
}

TEST(Stations, KeepTheirReadingsWhenOtherParametersChange) {
  std::map<std::pair<Time, std::uint64_t>, std::optional<double>> whole;
  for (const StationReport& report : reports_of(":stations=20:days=9:outage=0:empty=0"))
    whole[{report.time, report.station}] = report.value;
  const Reports part = reports_of(":stations=10:days=5:outage=30%:empty=0");
  ASSERT_FALSE(part.empty());
  for (const StationReport& report : part) ASSERT_EQ(report.value, whole.at({report.time, report.station}));
}

TEST(Stations, GiveTheSameRowsAsJoinEvents) {
  std::vector<GeneratedEvent> events;
  generate(parse_named_options("stations:days=2"), 1, [&](std::span<const GeneratedEvent> batch) {
    events.insert(events.end(), batch.begin(), batch.end());
  });
  EXPECT_TRUE(std::ranges::equal(events, reports_of(":days=2"),
                                 [](const GeneratedEvent& event, const StationReport& report) {
                                   return event.time * kSecond == report.time &&
                                          event.key == report.station && event.side == report.side;
                                 }));
}

TEST(Stations, NameAWrongParameter) {
  for (const std::string wrong : {"stations=0", "days=366", "year=3000", "month=13", "outage=60%",
                                  "outage-length=0.5", "empty=2", "events=5"}) {
    try {
      reports_of(":" + wrong);
      ADD_FAILURE() << wrong << " was accepted";
    } catch (const UserError& error) {
      EXPECT_NE(std::string(error.what()).find("stations:" + wrong.substr(0, wrong.find('='))),
                std::string::npos)
          << error.what();
    }
  }
}

}  // namespace
}  // namespace spillway
