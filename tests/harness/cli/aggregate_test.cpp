#include <algorithm>
#include <string>
#include <vector>

#include <spillway/tests/harness/cli/program.hpp>

namespace spillway::testing {
namespace {

using Json = nlohmann::json;
using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::StartsWith;

const std::string kWeather =
    R"("$data"/nycflights13/weather.csv.zst --group origin --every 1d --zone America/New_York )";
const std::string kDelays =
    R"("$data"/nycflights13/flights.csv.zst --value dep_delay --group origin --every 1d --zone America/New_York )";

double number(const Json& json, const char* field) { return json.at(field).get<double>(); }

class Aggregates : public Program {
 protected:
  [[nodiscard]] Json answers(const std::string& csv, const std::string& flags) const {
    write("t.csv", csv);
    return json("compare aggregate t.csv --answers --load 1 --seeds 1 --policies uniform " +
                flags)["exact"]["answers"];
  }

  // Each exact answer as "window group=value".
  [[nodiscard]] std::string spelled(const std::string& csv, const std::string& flags) const {
    std::string text;
    for (const Json& answer : answers(csv, flags)) {
      const Json& window = answer.at("window");
      text += fmt::format("{}{} {}={:g}", text.empty() ? "" : ", ",
                          window.is_string() ? window.get<std::string>() : window.dump(),
                          answer.at("group").get<std::string>(), number(answer, "value"));
    }
    return text;
  }

  void generate_stations() const {
    ASSERT_EQ(run("generate stations --stations 100 --days 20 --out s.csv").status, 0);
  }
};

TEST_F(Aggregates, DaysFollowTheZone) {
  const std::string csv = "time,value\n2013-01-01T17:00Z,10\n2013-01-02T03:00Z,20\n2013-01-02T06:00Z,60\n";
  EXPECT_EQ(spelled(csv, "--every 1d"), "2013-01-01T00:00:00Z =10, 2013-01-02T00:00:00Z =40");
  EXPECT_EQ(spelled(csv, "--every 1d --zone America/New_York"),
            "2013-01-01T00:00:00-05:00 =15, 2013-01-02T00:00:00-05:00 =60");
}

TEST_F(Aggregates, ADayMayHave23Or25Hours) {
  const auto hours = [&](const std::string& month, int first_day, const std::string& flags) {
    std::string csv = "time\n";
    for (int hour = 0; hour < 72; ++hour)
      csv += fmt::format("{}-{:02}T{:02}:00Z\n", month, first_day + hour / 24, hour % 24);
    return spelled(csv, "--function count --every 1d " + flags);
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
  EXPECT_EQ(
      spelled("time,value\n1969-12-30T23:59:59Z,1\n1969-12-31T12:00Z,2\n1970-01-01T00:00Z,3\n", "--every 1d"),
      "1969-12-30T00:00:00Z =1, 1969-12-31T00:00:00Z =2, 1970-01-01T00:00:00Z =3");
  const std::string csv = "time,value\n-11,1\n-10,2\n-1,4\n0,8\n25,16\n";
  EXPECT_EQ(spelled(csv, "--every 10 --function sum"), "-20 =1, -10 =6, 0 =8, 20 =16");
  EXPECT_EQ(spelled(csv, "--every 10 --over 15 --function sum"), "-20 =3, -10 =14, 0 =8, 20 =16");
  EXPECT_EQ(answers(csv, "--every 10").at(0).at("window"), -20);
}

TEST_F(Aggregates, AnswersEachFunctionByGroup) {
  const std::string csv = "time,place,value\n0,a,1\n1,b,-5\n2,a,8\n3,a,\n4,,100\n5,a,3\n";
  for (const auto& [function, expected] : {std::pair("avg", "0 a=4, 0 b=-5"),
                                           {"sum", "0 a=12, 0 b=-5"},
                                           {"min", "0 a=1, 0 b=-5"},
                                           {"max", "0 a=8, 0 b=-5"},
                                           {"count", "0 a=4, 0 b=1"},
                                           {"count --value value", "0 a=3, 0 b=1"}}) {
    EXPECT_EQ(spelled(csv, std::string("--group place --every 10 --function ") + function), expected);
  }
}

TEST_F(Aggregates, GapsAndEmptyCellsLowerCompletenessAndCanBeFilled) {
  const std::string csv = "time,value\n0,1\n1,2\n4,8\n5,\n6,2\n";
  EXPECT_NEAR(number(answers(csv, "--accuracy 1").at(0).at("quality"), "completeness"), 4.0 / 5, 1e-12);
  const Json quality = answers(csv, "--cadence 1").at(0).at("quality");
  EXPECT_NEAR(number(quality, "completeness"), 4.0 / 7, 1e-12);
  EXPECT_NEAR(number(quality, "confidence"), 3.201562, 1e-6);  // the deviation of 1, 2, 8 and 2
  EXPECT_EQ(spelled(csv, "--cadence 1 --every 4 --function sum"), "0 =3, 4 =10");
  EXPECT_EQ(spelled(csv, "--cadence 1 --every 4 --function sum --fill linear"), "0 =13, 4 =15");
}

TEST_F(Aggregates, QualityComesFromColumnsConstantsAndShares) {
  const std::string csv = "value,a,e,c,battery\n-100,1,1,1,4\n300,2,7,0.5,8\n";
  EXPECT_EQ(
      answers(csv, "--accuracy a --confidence e --completeness c --quality battery:better=more")
          .at(0)
          .at("quality"),
      Json::parse(R"({"accuracy": 1.5, "confidence": 5, "completeness": 0.75, "named": {"battery": 6}})"));
  EXPECT_EQ(answers(csv, "--accuracy 1% --confidence 3 --completeness 0.5").at(0).at("quality"),
            Json::parse(R"({"accuracy": 2, "confidence": 3, "completeness": 0.5})"));
}

TEST_F(Aggregates, BalancedErrsFarLessThanUniformOnRealTraces) {
  for (const std::string& query : {kWeather + "--value temp --load 2,4",
                                   kWeather + "--value humid --load 2,4", kDelays + "--load 2,5,10"}) {
    const Json runs = json("compare aggregate --policies uniform,balanced --seeds 3 " + query).at("runs");
    ASSERT_GE(runs.size(), 4U);
    for (const Json& balanced : runs) {
      if (balanced.at("policy") != "balanced") continue;
      SCOPED_TRACE(query + " at " + balanced.at("load").dump());
      const Json& uniform = *std::find_if(runs.begin(), runs.end(), [&](const Json& other) {
        return other.at("policy") == "uniform" && other.at("load") == balanced.at("load");
      });
      EXPECT_LE(number(balanced, "error"), 0.4 * number(uniform, "error"));
      EXPECT_NEAR(number(balanced, "kept"), 1 / number(balanced, "load"), 0.01);
      EXPECT_GE(number(balanced, "coverage_of_five"), 0.93);
      EXPECT_LT(number(balanced, "width_of_five"), number(uniform, "width_of_five"));
    }
  }
}

TEST_F(Aggregates, WarnsOnlyOfIntervalsThatDoNotCover) {
  const Outcome outcome =
      run("compare aggregate " + kWeather +
          "--value temp --accuracy 1% --load 2 --policies balanced,max-dq-compensate --format json");
  EXPECT_THAT(outcome.err, HasSubstr("max-dq-compensate: coverage"));
  EXPECT_THAT(outcome.err, Not(HasSubstr("balanced")));
  for (const Json& result : Json::parse(outcome.out).at("runs").get<std::vector<Json>>())
    EXPECT_EQ(result.at("undercovers"), result.at("policy") != "balanced");
}

TEST_F(Aggregates, RefusalsNameWhatIsWrong) {
  write("t.csv", "time,value,word\n0,1,x\n1,2,y\n");
  for (const auto& [flags, named] : {std::pair("--policies max-dq", "quality"),
                                     {"--policies fifo", "fifo"},
                                     {"--load 0.5", "--load"},
                                     {"--every 0", "--every"},
                                     {"--over 5", "--over"},
                                     {"--every 5 --over 2", "--over"},
                                     {"--function median", "median"},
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
  const Json runs =
      json(
          "compare aggregate s.csv --every 1d --source station --accuracy accuracy --confidence confidence "
          "--completeness completeness --policies max-dq --load 2,10")
          .at("runs");
  ASSERT_EQ(runs.size(), 2U);
  for (const Json& result : runs)
    EXPECT_GE(number(result, "theta_gain"), 0.9 * number(result, "best_theta_gain"));
}

TEST_F(Aggregates, SeveralQueriesShareTheirFiltersAndTheLoad) {
  generate_stations();
  const Json result = json(
      R"(compare aggregate s.csv --queries "$data"/formats/queries-1.toml --load 2,5 --policies uniform,babcock)");
  ASSERT_EQ(result.at("runs").size(), 20U);
  for (const Json& one : result.at("runs"))
    EXPECT_NEAR(number(one, "work"), 1 / number(one, "load"), 0.01) << one;

  // Six different conditions and five queries.
  const Json& plan = result.at("plan");
  ASSERT_EQ(plan.size(), 11U);
  for (const Json& placement : result.at("placements")) {
    const auto rates = placement.at("rates").get<std::vector<double>>();
    std::vector<double> largest_below(plan.size());
    for (std::size_t at = 1; at < plan.size(); ++at) {
      double& largest = largest_below.at(plan[at].at("parent").get<std::size_t>());
      largest = std::max(largest, rates.at(at));
    }
    for (std::size_t at = 0; at < plan.size(); ++at) {
      // These are the shares that chance gave, and the smallest query has some 500 tuples.
      if (!plan[at].contains("filter")) continue;
      EXPECT_NEAR(rates[at], largest_below[at], 0.03) << plan[at] << placement;
    }
  }
}

TEST_F(Aggregates, BenchScoresAsCompareDoes) {
  const std::string query = kWeather + "--value temp --accuracy 1% --load 4 --seed 3 ";
  const std::string briefly = "--repetitions 1 --run-time 1ms ";
  const Json compared = json("compare aggregate --seeds 1 " + query).at("runs");
  const Json timed = json("bench aggregate " + briefly + query).at("runs");
  ASSERT_EQ(timed.size(), compared.size());
  for (std::size_t at = 0; at < timed.size(); ++at) {
    for (const char* field : {"policy", "kept", "error", "bias", "missing", "coverage"})
      EXPECT_EQ(timed[at].at(field), compared[at].at(field)) << field << " of " << timed[at].at("policy");
  }
  const Json split =
      json("bench aggregate --value temp --load 1 --partitions 2 --policies balanced " + briefly + kWeather)
          .at("runs")
          .at(0);
  EXPECT_EQ(number(split, "error"), 0);
  EXPECT_EQ(number(split, "missing"), 0);
}

}  // namespace
}  // namespace spillway::testing
