#include <regex>

#include <spillway/tests/harness/cli/program.hpp>

namespace spillway::testing {
namespace {

using Compare = Program;

TEST_F(Compare, GivesThePaperExampleInEveryField) {
  write("t.csv", kPaperExample);
  const auto result = json("compare join t.csv --window 3 --step tick --memory 2 --policies fifo");
  EXPECT_EQ(result["format"].number(), 1);
  EXPECT_EQ(result["command"].text(), "compare join");
  for (const char* field : {"version", "compiler", "flags", "cpu", "cores", "seed", "arguments"}) {
    EXPECT_TRUE(result["environment"].has(field)) << field;
  }
  EXPECT_EQ(result["input"]["events"].number(), 10);
  EXPECT_EQ(result["exact"]["results"].number(), 7);
  EXPECT_EQ(result["exact"]["peak_memory"].number(), 4);
  EXPECT_EQ(result["bounds"][0]["lower"].number(), 6);
  EXPECT_EQ(result["bounds"][0]["upper"].number(), 6);
  const Field run = result["runs"][0];
  EXPECT_EQ(run["results"].number(), 4);
  EXPECT_DOUBLE_EQ(run["recall"].number(), 4.0 / 7);
  EXPECT_DOUBLE_EQ(run["of_optimum"].number(), 4.0 / 6);
  EXPECT_EQ(run["peak_memory"].number(), 2);
  EXPECT_EQ(run["mean_memory"].number(), 2.0);
  EXPECT_EQ(run["statistics_bytes"].number(), 0);
  const Field even = json("compare join t.csv --window 3 --step tick --memory 2 --split even");
  EXPECT_EQ(even["bounds"][0]["upper"].number(), 5);
}

TEST_F(Compare, CountsTheFourFlightJoins) {
  const std::string flights = R"( "$data"/nycflights13/flights.csv.zst)";
  const std::string routes = flights + " --side origin --sides JFK,LGA --key dest --between ";
  const std::vector<std::tuple<std::string, int, int>> joins{
      {R"( "$data"/nycflights13/weather.csv.zst)" + flights + " --key origin --between 0s,3599s", 335'220,
       31},
      {routes + "-1h,1h", 76'212, 71},
      {routes + "-6h,6h", 356'063, 281},
      {flights + flights + " --key tailnum --between 1s,24h", 245'264, 1036}};
  for (const auto& [arguments, results, peak] : joins) {
    const auto result = json("compare join" + arguments + " --policies prob --memory 100% --no-bound");
    EXPECT_EQ(result["exact"]["results"].number(), results) << arguments;
    EXPECT_EQ(result["exact"]["peak_memory"].number(), peak) << arguments;
    EXPECT_EQ(result["runs"][0]["results"].number(), results) << arguments;
  }
}

TEST_F(Compare, ResultsDoNotDependOnThreads) {
  const std::string call =
      "compare join --workload zipf:events=6000:domain=40 --window 30 --partitions 3 --split even --threads ";
  const auto alone = without_timings(json(call + "1"));
  EXPECT_EQ(alone, without_timings(json(call + "4")));
  for (const Field& run : alone["runs"].items()) {
    EXPECT_LE(run["peak_memory"].number(), run["memory"].number());
    EXPECT_LE(run["of_optimum"].number(), 1.0);
  }
}

TEST_F(Compare, AWorkloadEqualsItsGeneratedFile) {
  for (const std::string kind : {"zipf", "drift", "lag", "bursty", "rare", "sessions", "regime"}) {
    ASSERT_EQ(run("generate " + kind + " --events 2000 --seed 5 >t.csv").status, 0);
    const std::string rest = " --window 2000 --seed 5 --memory 9 --partitions 2 --no-bound";
    const auto generated =
        without_timings(json(fmt::format("compare join --workload {}:events=2000{}", kind, rest)))
            .without("command");
    EXPECT_EQ(generated, without_timings(json("compare join t.csv" + rest)).without("command")) << kind;
    EXPECT_GT(generated["exact"]["results"].number(), 0) << kind;
  }
}

TEST_F(Compare, RoundsSharesOfThePeakUpAndDividesBytes) {
  write("t.csv", kPaperExample);
  const auto result = json(
      "compare join t.csv --window 3 --step tick --memory 0,26%,75%,2kB --row-bytes 300 --policies fifo");
  std::vector<double> memories;
  for (const Field& run : result["runs"].items()) memories.push_back(run["memory"].number());
  EXPECT_THAT(memories, ::testing::ElementsAre(0, 2, 3, 6));
  EXPECT_THAT(run("compare join t.csv --window 3 --memory 2GB --row-bytes 400").out, HasSubstr("2 GB"));
}

TEST_F(Compare, WarmUpCountsNowhere) {
  write("t.csv", kPaperExample);
  // Of the 7 results, 3 are made at time 2, 3 at time 3 and 1 at time 4.
  const auto result = json("compare join t.csv --window 3 --memory 100 --warm-up 3 --policies fifo");
  EXPECT_EQ(result["exact"]["results"].number(), 4);
  EXPECT_EQ(result["bounds"][0]["upper"].number(), 4);
  EXPECT_EQ(result["runs"][0]["results"].number(), 4);
}

TEST_F(Compare, RowsAreTimesWithinEachStream) {
  write("l.csv", "key\n1\n1\n1\n3\n2\n");
  write("r.csv", "key\n2\n3\n1\n1\n3\n");
  const auto result = json("compare join l.csv r.csv --rows --window 3 --step tick --memory 2");
  EXPECT_EQ(result["exact"]["results"].number(), 7);
  EXPECT_EQ(result["bounds"][0]["upper"].number(), 6);
}

TEST_F(Compare, SeedsGiveTheMeanAndSpreadOfSingleRuns) {
  const std::string call = "compare join t.csv --window 20 --memory 5 --policies random --no-bound ";
  ASSERT_EQ(run("generate zipf --events 4000 --domain 20 >t.csv").status, 0);
  const double first = json(call + "--seed 7")["runs"][0]["results"].number();
  const double second = json(call + "--seed 8")["runs"][0]["results"].number();
  const auto both = json(call + "--seed 7 --seeds 2")["runs"][0];
  EXPECT_NE(first, second);
  EXPECT_DOUBLE_EQ(both["results"].number(), (first + second) / 2);
  EXPECT_NEAR(both["spread"]["results"].number(), std::abs(first - second) / std::sqrt(2), 1e-9);
}

TEST_F(Compare, WritesTablesAndCsv) {
  write("t.csv", kPaperExample);
  const std::string call = "compare join t.csv --window 3 --step tick --memory 2 --policies fifo,prob-oracle";
  const std::string table = std::regex_replace(run(call).out, std::regex(" +"), " ");
  EXPECT_THAT(table, AllOf(HasSubstr("fifo 57.1%"), HasSubstr("fifo 66.7%"), HasSubstr("prob-oracle * 57.1%"),
                           HasSubstr("optimum * 85.7%")));
  EXPECT_THAT(run(call + " --format csv").out,
              AllOf(::testing::StartsWith("policy,memory,results,recall,"), HasSubstr("\nfifo,2,4,0.571")));
}

TEST_F(Compare, AnEmptyJoinShowsWhy) {
  write("l.csv", "time,key\n1,007\n");
  write("r.csv", "time,key\n2,7\n");
  const Outcome outcome = run("compare join l.csv r.csv --window 5");
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.err,
              AllOf(HasSubstr("no key in common"), HasSubstr("'007'"), HasSubstr("from 2 to 2")));
  EXPECT_THAT(outcome.out, AllOf(HasSubstr("no results"), Not(HasSubstr("nan"))));
  EXPECT_TRUE(json("compare join l.csv r.csv --window 5")["runs"][0]["recall"].is_null());
}

TEST_F(Compare, RefusesWrongCallsAndSaysWhatToDo) {
  write("t.csv", kPaperExample);
  const std::vector<std::pair<std::string, std::string>> calls{
      {"t.csv", "--window"},
      {"t.csv --window 3 --between 0,1", "one of"},
      {"t.csv --window 0", "--between 0,0"},
      {"t.csv --between 5,1", "swap"},
      {"t.csv --between 1,1h", "unit"},
      {"t.csv --window 400y", "not a length"},
      {"t.csv --window 200000d", "292 years"},
      {"t.csv --window 9223372036854775808", "64 bits"},
      {"t.csv --window 3 --memory -1", "--memory"},
      {"t.csv --window 3 --memory 2GB", "--row-bytes"},
      {"t.csv --window 3 --memory", "needs a value"},
      {"t.csv --window 3 --policies porb", "'prob'"},
      {"t.csv --window 3 --policies ttl:lefft=2", "'left'"},
      {"t.csv --window 3 --policies ttl:left=2m", "--time-unit"},
      {"t.csv --window 3 --policies prob-decayed:half-life=0", "above zero"},
      {"t.csv --windwo 3", "'--window'"},
      {"t.csv --window 3 --format xml", "table, json, csv"},
      {"t.csv --window 3 --partitions 0", "--partitions"},
      {"t.csv t.csv --window 3 --sides R,S", "one file"},
      {"absent.csv --window 3", "absent.csv"},
      {"--window 3", "LEFT RIGHT"}};
  for (const auto& [arguments, advice] : calls)
    EXPECT_THAT(refusal("compare join " + arguments), HasSubstr(advice));
  EXPECT_THAT(refusal("compare joins"), HasSubstr("'compare join'"));
}

TEST_F(Compare, AFullDiskIsAFailure) {
  write("t.csv", kPaperExample);
  const Outcome outcome = run("compare join t.csv --window 3 >/dev/full");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("No space left"));
}

TEST_F(Compare, ASizeInBytesMayHaveAFraction) {
  write("t.csv", kPaperExample);
  const auto result = json("compare join t.csv --window 3 --policies fifo --row-bytes 500 --memory 1.5kB");
  EXPECT_EQ(result["runs"][0]["memory"].number(), 3);
}

TEST_F(Compare, APolicyIsHeldAgainstTheUpperEndOfABracket) {
  const auto result = json(
      "compare join --workload zipf:events=2k:domain=30 --window 100 --policies fifo --memory 20 --method "
      "price --rounds 1");
  const double upper = result["bounds"][0]["upper"].number();
  ASSERT_LT(result["bounds"][0]["lower"].number(), upper);
  EXPECT_DOUBLE_EQ(result["runs"][0]["of_optimum"].number(), result["runs"][0]["results"].number() / upper);
}

TEST_F(Compare, SaysWhenASimplerPolicyBeatTheDefault) {
  // Two keys want the one slot, and the first is answered, before anything can be learned.
  write("t.csv", "time,side,key\n0,left,a\n1,left,b\n2,right,a\n");
  const std::string call = "compare join t.csv --between 0,10 --memory 1,2 --no-bound --policies adaptive,";
  EXPECT_THAT(run(call + "fifo,drop-newest").err,
              HasSubstr("at a memory of 1, adaptive kept 100% less than drop-newest, by results"));
  EXPECT_THAT(run(call + "fifo,prob-oracle,exact").err, ::testing::Not(HasSubstr("beat the default")));
}

}  // namespace
}  // namespace spillway::testing
