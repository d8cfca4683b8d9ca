#include <algorithm>
#include <map>
#include <string>
#include <vector>

#include <spillway/tests/harness/cli/program.hpp>

namespace spillway::testing {
namespace {

const std::string kDailyWeather =
    R"("$data"/nycflights13/weather.csv.zst --group origin --every 1d --zone America/New_York )";
const std::string kDailyDelays =
    R"("$data"/nycflights13/flights.csv.zst --value dep_delay --group origin --every 1d --zone America/New_York )";

class Aggregates : public Program {
 protected:
  [[nodiscard]] Field answers(const std::string& csv, const std::string& flags) const {
    write("t.csv", csv);
    return json("compare aggregate t.csv --answers --load 1 --seeds 1 --policies uniform " +
                flags)["exact"]["answers"];
  }

  // Each exact answer as "window group=value".
  [[nodiscard]] std::string formatted(const std::string& csv, const std::string& flags) const {
    std::string text;
    for (const Field& answer : answers(csv, flags).items()) {
      const Field window = answer["window"];
      text += fmt::format("{}{} {}={:g}", text.empty() ? "" : ", ",
                          window.is_text() ? window.text() : window.dump(), answer["group"].text(),
                          answer["value"].number());
    }
    return text;
  }

  void generate_stations() const {
    ASSERT_EQ(run("generate stations --stations 100 --days 20 --out s.csv").status, 0);
  }
};

TEST_F(Aggregates, DaysFollowTheZone) {
  const std::string csv = "time,value\n2013-01-01T17:00Z,10\n2013-01-02T03:00Z,20\n2013-01-02T06:00Z,60\n";
  EXPECT_EQ(formatted(csv, "--every 1d"), "2013-01-01T00:00:00Z =10, 2013-01-02T00:00:00Z =40");
  EXPECT_EQ(formatted(csv, "--every 1d --zone America/New_York"),
            "2013-01-01T00:00:00-05:00 =15, 2013-01-02T00:00:00-05:00 =60");
}

TEST_F(Aggregates, ADayMayHave23Or25Hours) {
  const auto hours = [&](const std::string& month, int first_day, const std::string& flags) {
    std::string csv = "time\n";
    for (int hour = 0; hour < 72; ++hour)
      csv += fmt::format("{}-{:02}T{:02}:00Z\n", month, first_day + hour / 24, hour % 24);
    return formatted(csv, "--function count --every 1d " + flags);
  };
  EXPECT_THAT(
      hours("2013-03", 9, "--zone America/New_York"),
      HasSubstr(
          "2013-03-09T00:00:00-05:00 =24, 2013-03-10T00:00:00-05:00 =23, 2013-03-11T00:00:00-04:00 =20"));
  EXPECT_THAT(hours("2013-11", 2, "--zone America/New_York"), HasSubstr("2013-11-03T00:00:00-04:00 =25"));
  EXPECT_THAT(hours("2013-11", 2, "--zone America/New_York --over 2d"),
              HasSubstr("2013-11-02T00:00:00-04:00 =49"));
  // This day had no midnight.
  EXPECT_THAT(hours("2013-10", 19, "--zone America/Sao_Paulo"), HasSubstr("2013-10-20T01:00:00-02:00 =23"));
}

TEST_F(Aggregates, WindowsStartAtMultiplesAlsoBeforeZero) {
  EXPECT_EQ(formatted("time,value\n1969-12-30T23:59:59Z,1\n1969-12-31T12:00Z,2\n1970-01-01T00:00Z,3\n",
                      "--every 1d"),
            "1969-12-30T00:00:00Z =1, 1969-12-31T00:00:00Z =2, 1970-01-01T00:00:00Z =3");
  const std::string csv = "time,value\n-11,1\n-10,2\n-1,4\n0,8\n25,16\n";
  EXPECT_EQ(formatted(csv, "--every 10 --function sum"), "-20 =1, -10 =6, 0 =8, 20 =16");
  EXPECT_EQ(formatted(csv, "--every 10 --over 15 --function sum"), "-20 =3, -10 =14, 0 =8, 20 =16");
  EXPECT_EQ(answers(csv, "--every 10")[0]["window"].number(), -20);
}

TEST_F(Aggregates, AnswersEachFunctionByGroup) {
  const std::string csv = "time,place,value\n0,a,1\n1,b,-5\n2,a,8\n3,a,\n4,,100\n5,a,3\n";
  for (const auto& [function, expected] : {std::pair("avg", "0 a=4, 0 b=-5"),
                                           {"sum", "0 a=12, 0 b=-5"},
                                           {"min", "0 a=1, 0 b=-5"},
                                           {"max", "0 a=8, 0 b=-5"},
                                           {"count", "0 a=4, 0 b=1"},
                                           {"count --value value", "0 a=3, 0 b=1"}}) {
    EXPECT_EQ(formatted(csv, std::string("--group place --every 10 --function ") + function), expected);
  }
}

TEST_F(Aggregates, GapsAndEmptyCellsLowerCompletenessAndCanBeFilled) {
  const std::string csv = "time,value\n0,1\n1,2\n4,8\n5,\n6,2\n";
  EXPECT_NEAR(answers(csv, "--accuracy 1")[0]["quality"]["completeness"].number(), 4.0 / 5, 1e-12);
  const Field quality = answers(csv, "--cadence 1")[0]["quality"];
  EXPECT_NEAR(quality["completeness"].number(), 4.0 / 7, 1e-12);
  EXPECT_NEAR(quality["confidence"].number(), 3.201562, 1e-6);  // the deviation of 1, 2, 8 and 2
  EXPECT_EQ(formatted(csv, "--cadence 1 --every 4 --function sum"), "0 =3, 4 =10");
  EXPECT_EQ(formatted(csv, "--cadence 1 --every 4 --function sum --fill linear"), "0 =13, 4 =15");
}

TEST_F(Aggregates, QualityComesFromColumnsConstantsAndShares) {
  const std::string csv = "value,a,e,c,battery\n-100,1,1,1,4\n300,2,7,0.5,8\n";
  EXPECT_EQ(
      answers(csv,
              "--accuracy a --confidence e --completeness c --quality battery:better=more")[0]["quality"],
      Field::parse(R"({"accuracy": 1.5, "confidence": 5, "completeness": 0.75, "named": {"battery": 6}})"));
  EXPECT_EQ(answers(csv, "--accuracy 1% --confidence 3 --completeness 0.5")[0]["quality"],
            Field::parse(R"({"accuracy": 2, "confidence": 3, "completeness": 0.5})"));
}

TEST_F(Aggregates, BalancedErrsFarLessThanUniformOnRealTraces) {
  for (const std::string& query :
       {kDailyWeather + "--value temp --load 2,4", kDailyWeather + "--value humid --load 2,4",
        kDailyDelays + "--load 2,5,10"}) {
    const auto runs =
        json("compare aggregate --policies uniform,balanced --seeds 3 " + query)["runs"].items();
    ASSERT_GE(runs.size(), 4U);
    std::map<double, std::map<std::string, Field>> by_load;
    for (const Field& each : runs) by_load[each["load"].number()].emplace(each["policy"].text(), each);
    for (const auto& [load, by_policy] : by_load) {
      SCOPED_TRACE(fmt::format("{} at {}", query, load));
      const Field& balanced = by_policy.at("balanced");
      const Field& uniform = by_policy.at("uniform");
      EXPECT_LE(balanced["error"].number(), 0.4 * uniform["error"].number());
      EXPECT_NEAR(balanced["kept"].number(), 1 / balanced["load"].number(), 0.01);
      EXPECT_GE(balanced["coverage_of_five"].number(), 0.93);
      EXPECT_LT(balanced["width_of_five"].number(), uniform["width_of_five"].number());
    }
  }
}

TEST_F(Aggregates, WarnsOnlyOfIntervalsThatDoNotCover) {
  const Outcome outcome =
      run("compare aggregate " + kDailyWeather +
          "--value temp --accuracy 1% --load 2 --policies balanced,max-dq-compensate --format json");
  EXPECT_THAT(outcome.err, HasSubstr("max-dq-compensate: coverage"));
  EXPECT_THAT(outcome.err, Not(HasSubstr("balanced")));
  const Field runs = Field::parse(outcome.out)["runs"];
  ASSERT_EQ(runs.size(), 2U);
  for (const Field& result : runs.items())
    EXPECT_EQ(result["undercovers"].flag(), result["policy"].text() != "balanced");
}

TEST_F(Aggregates, RefusalsNameWhatIsWrong) {
  write("t.csv", "time,value,word\n0,1,x\n1,2,y\n");
  for (const auto& [flags, named] : {std::pair("--policies max-dq", "quality"),
                                     {"--policies fifo", "fifo"},
                                     {"--load 0.5", "--load"},
                                     {"--every 0", "--every"},
                                     {"--over 5", "--over"},
                                     {"--every 5 --over 2", "--over"},
                                     {"--function mode", "mode"},
                                     {"--value absent", "absent"},
                                     {"--value word", "word"},
                                     {"--cadence 0", "--cadence"},
                                     {"--completeness 2", "--completeness"},
                                     {"--completeness value", "completeness"},
                                     {"--accuracy 1 --quality-weights 0,0,0", "--quality-weights"},
                                     {"--quality-window 4", "--quality-window"},
                                     {"--seeds 0", "--seeds"},
                                     {"--queries q.toml --every 1", "--every"}}) {
    EXPECT_THAT(refusal(std::string("compare aggregate t.csv ") + flags), HasSubstr(named)) << flags;
  }
}

TEST_F(Aggregates, StationsAreWrittenWithTheirQualityWhichMaxDqUses) {
  generate_stations();
  EXPECT_THAT(
      read_file(path("s.csv")),
      StartsWith("time,station,latitude,longitude,year,side,value,true_value,cloud,accuracy,confidence,"
                 "completeness\n1990-06-01T00:00:00Z,"));
  const Field runs = json(
      "compare aggregate s.csv --every 1d --source station --accuracy accuracy --confidence confidence "
      "--completeness completeness --policies max-dq --load 2,10")["runs"];
  ASSERT_EQ(runs.size(), 2U);
  for (const Field& result : runs.items())
    EXPECT_GE(result["theta_gain"].number(), 0.9 * result["best_theta_gain"].number());
}

TEST_F(Aggregates, SeveralQueriesShareTheirFiltersAndTheLoad) {
  generate_stations();
  const Field result = json(
      R"(compare aggregate s.csv --queries "$data"/formats/queries-1.toml --load 2,5 --policies uniform,babcock)");
  ASSERT_EQ(result["runs"].size(), 20U);
  for (const Field& one : result["runs"].items())
    EXPECT_NEAR(one["work"].number(), 1 / one["load"].number(), 0.01) << one;

  // Six different conditions and five queries.
  const Field plan = result["plan"];
  ASSERT_EQ(plan.size(), 11U);
  for (const Field& placement : result["placements"].items()) {
    const auto rates = placement["rates"].numbers();
    std::vector<double> largest_below(plan.size());
    for (std::size_t at = 1; at < plan.size(); ++at) {
      double& largest = largest_below.at(plan[at]["parent"].count());
      largest = std::max(largest, rates.at(at));
    }
    int filters = 0;
    for (std::size_t at = 0; at < plan.size(); ++at) {
      // These are the shares that chance gave, and the smallest query has some 500 tuples.
      if (!plan[at].has("filter")) continue;
      EXPECT_NEAR(rates.at(at), largest_below[at], 0.03) << plan[at] << placement;
      ++filters;
    }
    EXPECT_EQ(filters, 6);
  }
}

TEST_F(Aggregates, BenchScoresAsCompareDoes) {
  const std::string query = kDailyWeather + "--value temp --accuracy 1% --load 4 --seed 3 ";
  const std::string briefly = "--repetitions 1 --run-time 1ms ";
  const Field compared = json("compare aggregate --seeds 1 " + query)["runs"];
  const Field timed = json("bench aggregate " + briefly + query)["runs"];
  ASSERT_GE(timed.size(), 2U);
  ASSERT_EQ(timed.size(), compared.size());
  for (std::size_t at = 0; at < timed.size(); ++at) {
    const std::string policy = timed[at]["policy"].text();
    EXPECT_EQ(policy, compared[at]["policy"].text());
    for (const char* field : {"kept", "error", "bias", "missing"})
      EXPECT_EQ(timed[at][field].number(), compared[at][field].number()) << field << " of " << policy;
    EXPECT_EQ(timed[at]["coverage"], compared[at]["coverage"]) << policy;
    // These two give no intervals.
    EXPECT_EQ(timed[at]["coverage"].is_null(), policy == "deadband" || policy == "swinging-door") << policy;
  }
  const Field split = json("bench aggregate --value temp --load 1 --partitions 2 --policies balanced " +
                           briefly + kDailyWeather)["runs"][0];
  EXPECT_EQ(split["error"].number(), 0);
  EXPECT_EQ(split["missing"].number(), 0);
}

}  // namespace
}  // namespace spillway::testing
