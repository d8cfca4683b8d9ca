// Percentiles, several columns, calendar windows, earlier weights, the truth and a target error.
#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

#include <spillway/tests/harness/cli/program.hpp>

namespace spillway::testing {
namespace {

const std::string kNewark =
    R"("$data"/nycflights13/weather.csv.zst --where origin=EWR --zone America/New_York )";

class SeveralStatistics : public Program {
 protected:
  [[nodiscard]] std::string shed(const std::string& arguments) const {
    const Outcome outcome = run("shed aggregate " + arguments);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return outcome.out;
  }

  void generate_sensors(const std::string& parameters = "") const {
    ASSERT_EQ(run("generate sensors:sites=2:days=20" + parameters + " --out s.csv").status, 0);
  }
};

TEST_F(SeveralStatistics, PercentilesInCalendarWindowsAreNumPys) {
  const Field cases = Field::parse(read_file(data_path("nycflights13/numpy-answers.json")));
  for (const std::string& flags : cases.names()) {
    const Field answers = json(
        fmt::format("compare aggregate {} {} --value humid,pressure --function median,p1,p95,p99.9 --answers "
                    "--load 1 --seeds 1 --policies balanced",
                    kNewark, flags))["exact"]["answers"];
    ASSERT_EQ(answers.size(), 8 * cases[flags].names().size()) << flags;
    for (std::size_t at = 0; at < answers.size(); ++at)
      EXPECT_EQ(answers[at]["value"].number(), cases[flags][answers[at]["window"].text()][at % 8].number())
          << flags << answers[at];
  }
}

TEST_F(SeveralStatistics, ADayThatStartsInAnHourThatComesTwiceStartsInTheFirst) {
  write("t.csv",
        "time,value\n2013-11-03T05:10Z,1\n2013-11-03T06:10Z,2\n2013-11-04T06:10Z,3\n2013-11-04T06:40Z,4\n");
  EXPECT_EQ(shed("t.csv --every 1d --offset 90m --zone America/New_York --function sum --load 1 --answers"),
            "window,group,estimate,low,high,count,kept,seen\n2013-11-02T05:30:00Z,,1,1,1,1,1,1\n"
            "2013-11-03T05:30:00Z,,5,5,5,2,2,2\n2013-11-04T06:30:00Z,,4,4,4,1,1,1\n");
}

TEST_F(SeveralStatistics, AnEmptyCellLeavesTheRowInTheOtherColumns) {
  write("t.csv", "a,b\n1,\n,20\n3,40\n,\n");
  for (const char* policy : {"balanced", "uniform", "deadband", "max-dq --accuracy 1"}) {
    EXPECT_THAT(
        shed(fmt::format("t.csv --value a,b --load 1 --answers --policy {} | cut -d, -f3,6,7", policy)),
        HasSubstr("\n2,2,2\n30,2,2\n"))
        << policy;
  }
  EXPECT_EQ(shed("t.csv --value a,b --load 1"), "a,b,weight\n1,,1\n,20,1\n3,40,1\n");
}

TEST_F(SeveralStatistics, ANameWithACommaInItIsOneColumn) {
  write("quoted.csv", "time,\"Temp, C\",Temp,C\n0,1,50,70\n1,3,50,70\n");
  write("semicolons.csv", "time;Temp, C\n0;1\n1;3\n");
  write("lines.jsonl", "{\"time\":0,\"Temp, C\":1}\n{\"time\":1,\"Temp, C\":3}\n");
  for (const char* file : {"quoted.csv", "semicolons.csv", "lines.jsonl"}) {
    const Field answers = json(
        fmt::format("compare aggregate {} --value 'Temp, C' --answers --load 1", file))["exact"]["answers"];
    ASSERT_EQ(answers.size(), 1U) << file;
    EXPECT_EQ(answers[0]["value"].number(), 2) << file;
  }
  write("parts.csv", "time,Temp,C\n0,50,70\n");
  EXPECT_THAT(refusal("compare aggregate quoted.csv parts.csv --value 'Temp, C'"),
              HasSubstr("one column in one file"));
  EXPECT_EQ(shed("quoted.csv --value 'Temp, C' --load 1 --answers | tail -n +2"), "0,,2,2,2,2,2,2\n");
}

TEST_F(SeveralStatistics, EachIsScoredByItselfInQueryFilesAndBenchmarks) {
  write("q.toml",
        "format = 1\n[[query]]\nname = \"w\"\nvalue = [\"temp\", \"humid\"]\nfunction = [\"avg\", "
        "\"p90\"]\nevery = \"1mo\"\n");
  const Field runs =
      json("compare aggregate " + kNewark + "--queries q.toml --load 4 --policies uniform,balanced")["runs"];
  ASSERT_EQ(runs.size(), 8U);
  EXPECT_EQ(runs[7]["query"].text(), "w: p90 of humid");
  const std::string query =
      kNewark + "--value temp,humid --function avg,p90 --every 1mo --load 4 --policies balanced ";
  const Field compared = json("compare aggregate " + query + "--seeds 1")["runs"];
  const Field timed =
      json("bench aggregate " + query + "--run-time 1ms --repetitions 1")["runs"][0]["statistics"];
  ASSERT_EQ(timed.size(), 4U);
  for (std::size_t at = 0; at < timed.size(); ++at) EXPECT_EQ(timed[at]["error"], compared[at]["error"]);
}

TEST_F(SeveralStatistics, MediansHaveIntervalsThatCoverAndASmallSampleIsNamed) {
  const std::string query =
      "compare aggregate " + kNewark + "--value wind_speed --every 1w --load 5 --policies uniform,balanced ";
  for (const Field& own : json(query + "--function median")["runs"].items())
    EXPECT_GE(own["coverage_of_five"].number(), 0.93);
  EXPECT_THAT(run(query + "--function p99").err,
              HasSubstr("the sample is too small for that percentile in 100% of the answers"));
}

TEST_F(SeveralStatistics, IntervalsCoverInEveryColumnOfALongWindow) {
  const Field runs = json(
      R"(compare aggregate "$data"/nycflights13/flights.csv.zst --where origin=LGA --value dep_delay,distance )"
      "--function avg,sum --every 1w --load 10 --seeds 3 --policies balanced")["runs"];
  for (const Field& own : runs.items()) EXPECT_GE(own["coverage_of_five"].number(), 0.93) << own["query"];
}

TEST_F(SeveralStatistics, IntervalsCoverBesideEmptyCellsAndSensorsThatTakeTurns) {
  generate_sensors();
  for (const std::string& query :
       {kNewark + "--value temp,wind_gust --function count,sum --every 1w --load 4",
        std::string("s.csv --group site --every 1d --function avg,median --load 10")}) {
    for (const Field& own :
         json(fmt::format("compare aggregate {} --policies balanced", query))["runs"].items())
      EXPECT_GE(own["coverage_of_five"].number(), 0.93) << own["query"];
  }
}

TEST_F(SeveralStatistics, ATargetErrorIsNotMetByLeavingAnswersOut) {
  const std::string query = "compare aggregate " + kNewark +
                            "--value pressure --every 1d --target-error 1% --seeds 1 --policies systematic";
  const Field found = json(query)["target_loads"][0];
  EXPECT_GT(found["load"].number(), 20);
  EXPECT_LE(found["missing"].number(), 0.2);
  EXPECT_THAT(run(query + " --format csv").out, HasSubstr("policy,target_error,load"));
}

TEST_F(SeveralStatistics, TheTargetErrorHoldsAtTheLoadFoundAndFailsJustAbove) {
  generate_sensors();
  const std::string query =
      "compare aggregate s.csv --group site --every 1d --function avg,p90 --seeds 2 --policies uniform ";
  const Field result = json(query + "--target-error 3%");
  const double load = result["target_loads"][0]["load"].number();
  const auto worst_at = [&](double tried) {
    double worst = 0;
    for (const Field& group : json(fmt::format("{}--load {:.4g}", query, tried))["by_group"].items())
      worst = std::max(worst, group["relative_error"].number());
    return worst;
  };
  ASSERT_TRUE(load > 1 && load < 100) << load;
  EXPECT_EQ(worst_at(load), result["target_loads"][0]["worst_group_error"].number());
  EXPECT_LE(worst_at(load), 0.03);
  const double digits = load * 1.02 < 10 ? 100 : 10;
  EXPECT_GT(worst_at(std::floor(load * 1.02 * digits + 1e-6) / digits), 0.03);
  EXPECT_THAT(shell(result["advice"]["command"].text()).err, HasSubstr("uniform kept"));
}

TEST_F(SeveralStatistics, GroupsAndTheWorstWindowAreScoredBesideThePool) {
  // Whichever of a window's two tuples stays, it errs by 1 in a, and by 10 and then 20 in b.
  write("t.csv", "time,group,value\n0,a,9\n0,a,11\n0,b,90\n0,b,110\n1,a,9\n1,a,11\n1,b,80\n1,b,120\n");
  const Field result = json("compare aggregate t.csv --group group --every 1 --load 2 --policies systematic");
  EXPECT_EQ(result["by_group"][0]["group"].text(), "b");
  EXPECT_NEAR(result["by_group"][0]["relative_error"].number(), std::sqrt(250) / 100, 1e-12);
  EXPECT_NEAR(result["by_group"][1]["relative_error"].number(), 0.1, 1e-12);
  EXPECT_EQ(result["runs"][0]["worst_window_error"].number(), 20);
  EXPECT_EQ(result["runs"][0]["worst_window"]["start"].number(), 1);
}

TEST_F(SeveralStatistics, TheWarningGivesTheTablesCoverage) {
  const std::string query =
      "compare aggregate " + kNewark + "--value temp --every 1d --load 12 --policies uniform";
  const std::string coverage = fmt::format("{:.1f}%", 100 * json(query)["runs"][0]["coverage"].number());
  const Outcome outcome = run(query);
  EXPECT_THAT(outcome.out, HasSubstr("! " + coverage));
  EXPECT_THAT(outcome.err, HasSubstr("only " + coverage));
}

TEST_F(SeveralStatistics, EveryRowIsSeenWhateverIsKept) {
  const std::string query = kNewark + "--value pressure --every 1d --answers ";
  const std::string counts = shed(query + "--load 1 | cut -d, -f1,7 | tail -n +2");
  for (const char* policy : {"balanced", "window-drop", "swinging-door"})
    EXPECT_EQ(
        shed(fmt::format("{}--load 50 --all-windows --policy {} | cut -d, -f1,8 | tail -n +2 | grep -v ,0$",
                         query, policy)),
        counts)
        << policy;
  const Outcome some = run("shed aggregate " + query + "--load 50");
  const auto unanswered = std::ranges::count(counts, '\n') - (std::ranges::count(some.out, '\n') - 1);
  EXPECT_THAT(some.err, HasSubstr(fmt::format("nothing was kept for {} answers", unanswered)));
}

TEST_F(SeveralStatistics, APriorWeightIsMultipliedAndReplaced) {
  write("t.csv", "rate,value,note\n10,1,\"a,b\"\n10,1,\"a,b\"\n");
  EXPECT_EQ(shed("t.csv --prior-weight rate --load 2 --policy systematic"),
            "rate,value,note\n20,1,\"a,b\"\n");
  write("t.jsonl",
        "{\"in\":{\"rate\":1},\"rate\": 10 ,\"value\":1}\n{\"in\":{\"rate\":1},\"rate\": 10 ,\"value\":1}\n");
  EXPECT_EQ(shed("t.jsonl --prior-weight rate --load 2 --policy systematic"),
            "{\"in\":{\"rate\":1},\"rate\":20,\"value\":1}\n");
}

TEST_F(SeveralStatistics, TwoStagesStayUnbiasedAndTheirIntervalsCover) {
  const std::string query = "--value humid --function sum --every 2d ";
  ASSERT_EQ(run("shed aggregate " + kNewark + query + "--load 1 --answers --out exact.csv").status, 0);
  const Outcome outcome =
      shell(fmt::format("for seed in 1 2 3; do spillway shed aggregate {0}{1} --load 2 --policy uniform "
                        "--seed $seed | spillway shed aggregate {1} "
                        "--zone America/New_York --prior-weight weight --load 2 --seed $seed --answers | "
                        "tail -n +2; done | awk -F, "
                        "'NR == FNR {{ exact[$1] = $3; next }} {{ ++n; held += $4 <= exact[$1] && exact[$1] "
                        "<= $5; sum += $3; all += exact[$1] }} "
                        "END {{ print \"[\" held / n \",\" sum / all \"]\" }}' exact.csv -",
                        kNewark, query));
  const std::vector<double> figures = Field::parse(outcome.out).numbers();
  EXPECT_GE(figures[0], 0.92);
  EXPECT_NEAR(figures[1], 1, 0.025);
}

TEST_F(SeveralStatistics, TheTruthScoresTheMeasuredValuesToo) {
  write("t.csv", "time,value,real\n0,5,2\n1,5,9\n");
  const Field result = json("compare aggregate t.csv --every 1 --truth real --load 1 --policies uniform");
  EXPECT_DOUBLE_EQ(result["queries"][0]["true_error"].number(), std::sqrt(12.5));
  EXPECT_DOUBLE_EQ(result["runs"][0]["true_bias"].number(), -0.5);
}

TEST_F(SeveralStatistics, StatedQualityPaysWhereItIsHonestAndCostsLittleWhereItIsNot) {
  for (const auto& [parameters, most] :
       {std::pair("", 0.5), std::pair(":honest=0", 1.05), std::pair(":sensors=1", 1.1)}) {
    generate_sensors(parameters);
    const Field runs = json(
        "compare aggregate s.csv --group site --every 1d --accuracy accuracy --confidence confidence "
        "--truth true_value --load 5 --seeds 2 --policies trusted,balanced,max-dq")["runs"];
    EXPECT_LE(runs[0]["true_error"].number(),
              most * std::min(runs[1]["true_error"].number(), runs[2]["true_error"].number()))
        << parameters;
    EXPECT_NEAR(runs[0]["kept"].number(), 0.2, 0.004);
  }
}

TEST_F(SeveralStatistics, ADoorWithAToleranceNeedsNoLoadAndErrsByNoMore) {
  const std::string query = kNewark + "--value temp --every 6h ";
  EXPECT_THAT(shed(query + "--policy swinging-door:tolerance=2:max-gap=1d"), HasSubstr("EWR"));
  const Field own =
      json("compare aggregate " + query + "--load 2 --policies swinging-door:tolerance=2")["runs"][0];
  EXPECT_THAT(refusal("bench aggregate " + query + "--offered-load 2 --policies swinging-door:tolerance=2"),
              HasSubstr("no controller"));
  EXPECT_TRUE(own["by_time"].flag());
  EXPECT_GT(own["worst_window_error"].number(), 0.5);
  EXPECT_LE(own["worst_window_error"].number(), 2);
}

TEST_F(SeveralStatistics, MistakesAreNamed) {
  write("t.csv", "time,a,b,none,chance\n2024-01-01,1,2,,0.1\n");
  for (const auto& [flags, cause] : std::vector<std::pair<const char*, const char*>>{
           {"--value a --function p100", "above 0 and below 100"},
           {"--value a --function mean", "there is no function 'mean'"},
           {"--value a,c", "has no column 'c'"},
           {"--value a,a", "names 'a' twice"},
           {"--value a,none", "'none' has no value in any row"},
           {"--value a,b --truth a", "give one for each"},
           {"--value a --every 1.5mo", "whole number of months"},
           {"--value a --every 1mo --over 45d", "both be in months"},
           {"--value a --offset 6h", "needs a step"},
           {"--value a --prior-weight chance", "0.1"},
           {"--value a --prior-weight b --policies deadband", "carry no weights"},
           {"--value a --prior-weight a", "a column of their own"},
           {"--value a --target-error 5", "write it as 5%"},
           {"--value a --policies swinging-door:max-gap=1h", "needs a tolerance"}})
    EXPECT_THAT(refusal(fmt::format("compare aggregate t.csv {}", flags)), HasSubstr(cause)) << flags;
}

}  // namespace
}  // namespace spillway::testing
