#include <algorithm>

#include <spillway/tests/harness/cli/program.hpp>

namespace spillway::testing {
namespace {

class Advice : public Program {
 protected:
  void SetUp() override { ASSERT_EQ(run("generate lag --events 4k --delay 200 --out lag.csv").status, 0); }

  // The results that the advised command writes, as a share of the join of every row.
  [[nodiscard]] double deployed_recall(const Field& result, const std::string& more_flags = "") const {
    const Outcome outcome = shell(result["advice"]["command"].text() + more_flags);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return static_cast<double>(std::ranges::count(outcome.out, '\n') - 1) /
           result["exact"][result["exact"].has("results_of_all") ? "results_of_all" : "results"].number();
  }

  // Ten pairs, of which the last five right rows come 51 to 95 late, after a row with no partner.
  void write_late_rows() {
    std::string rows = "time,side,key\n";
    for (int key = 0; key < 10; ++key)
      rows += fmt::format("{},left,{}\n", 11 * key, key) +
              (key < 5 ? fmt::format("{},right,{}\n", 11 * key + 1, key) : "");
    rows += "151,left,none\n";
    for (int key = 5; key < 10; ++key) rows += fmt::format("{},right,{}\n", 11 * key + 1, key);
    write("late.csv", rows);
  }
};

const std::string kLag = "compare join lag.csv --between 0,400 --no-bound ";

// Flink 2.2 gives these figures, in `./run peers`.
TEST_F(Advice, GivesEachEngineAnIntervalAndItsText) {
  ASSERT_EQ(run("generate lag --events 20k --out lag.csv").status, 0);
  const std::string call =
      "compare join lag.csv --between 0,2000 --target-recall 95% --lateness 500 --policies fifo --no-bound";
  const Field result = json(call + " --row-bytes 100");
  const Field flink = result["engines"][0];
  EXPECT_EQ(flink["engine"].text(), "flink");
  EXPECT_EQ(flink["lower"].number(), 501);
  EXPECT_EQ(flink["upper"].number(), 1450);
  EXPECT_EQ(flink["recall"].number(), 9030.0 / 9504);
  EXPECT_EQ(flink["peak_rows"].number(), 1952);
  EXPECT_EQ(flink["peak_bytes"].number(), 195'200);
  EXPECT_EQ(result["engines"][1]["engine"].text(), "kafka-streams");
  EXPECT_THAT(
      run(call).out,
      AllOf(StartsWith(
                "For 95% recall, use fifo with memory for 1,451 tuples (beside up to 1,049 rows waiting"),
            HasSubstr(flink["predicate"].text()), HasSubstr(flink["watermark"].text()),
            HasSubstr(".before(Duration.ofSeconds(-500))"), HasSubstr("Not modelled")));
}

TEST_F(Advice, QuotesColumnsAsTheHeaderSpellsThem) {
  write("l.csv", "Placed,Order`Id\n1,a\n");
  write("r.csv", "x,Paid\na,3\n");
  const Field result = json(
      "compare join l.csv r.csv --time placed --right-time 2 --key 'order`id' --right-key X --between 0,5 "
      "--target-recall 1");
  EXPECT_THAT(result["engines"][0]["predicate"].text(),
              StartsWith("l.`Order``Id` = r.`x` AND r.`Paid` BETWEEN l.`Placed` + "));
}

TEST_F(Advice, SaysWhereNoSettingExists) {
  write("fine.csv", "time,side,key\n1.0001,left,a\n1.0002,right,a\n");
  for (const auto& [call, reason] : std::vector<std::pair<std::string, std::string>>{
           {kLag + "--outer left", "outer"},
           {kLag + "--match first", "first"},
           {kLag + "--rows", "position"},
           {"compare join fine.csv --between 0s,500us", "milliseconds"}}) {
    const Field engine = json(call + " --policies fifo --target-recall 90%")["engines"][1];
    EXPECT_TRUE(engine["peak_rows"].is_null()) << call;
    EXPECT_THAT(engine["no_setting"].text(), HasSubstr(reason));
  }
}

TEST_F(Advice, KafkaStreamsGetsGraceForTheWaitBeforeAnInterval) {
  const Field kafka = json(
      "compare join lag.csv --between 200,400 --no-bound --policies fifo --target-recall 100%")["engines"][1];
  EXPECT_EQ(kafka["between"].text(), "200,300");
  EXPECT_EQ(kafka["delay_ms"].number(), 200'001);
}

TEST_F(Advice, SaysWhenItSortedTheRows) {
  write_late_rows();
  const Field advice =
      json("compare join late.csv --between 0,5 --policies fifo --target-recall 90% --budget 1MB")["advice"];
  EXPECT_THAT(advice["sentences"].texts(),
              ElementsAre(::testing::_, HasSubstr("--lateness 95 takes them"), HasSubstr("in time order")));
  EXPECT_THAT(advice["command"].text(), Not(HasSubstr("late.csv")));
}

TEST_F(Advice, CountsLateRowsAsLosses) {
  write_late_rows();
  const Field result = json(
      "compare join late.csv --between 0,5 --lateness 10 --policies fifo --memory 9 --target-recall 90%");
  EXPECT_EQ(result["exact"]["results_of_all"].number(), 10);
  EXPECT_EQ(result["runs"][0]["recall"].number(), 1);
  EXPECT_EQ(result["runs"][0]["recall_of_all"].number(), 0.5);
  EXPECT_EQ(result["engines"][0]["best_recall"].number(), 0.5);
  EXPECT_THAT(
      result["advice"]["sentences"][0].text(),
      StartsWith("Late rows alone lose 50.0% of the results, so 90% needs a longer --lateness, such as 95;"));
  std::vector<std::pair<double, double>> kept;
  for (const Field& cost : result["latenesses"].items())
    kept.emplace_back(cost["lateness"].number(), cost["recall_of_all"].number());
  EXPECT_THAT(kept, ElementsAre(std::pair(0, 0.5), std::pair(10, 0.5), std::pair(73, 0.8), std::pair(95, 1)));
  for (const Field& cost : result["latenesses"].items()) {
    const Field again =
        json("compare join late.csv --between 0,5 --policies fifo --lateness " + cost["as_typed"].text());
    EXPECT_EQ(cost["late_rows"], again["input"]["skipped"]["late"]);
    EXPECT_EQ(cost["peak_waiting"], again["input"]["peak_waiting"]);
    EXPECT_EQ(cost["peak_tuples"], again["exact"]["peak_memory"]);
  }
}

TEST_F(Advice, AStandInForALatePartnerIsNoResultOfAll) {
  write("t.csv", "time,side,key\n0,left,a\n1,left,b\n8,right,a\n9,right,b\n2,right,a\n");
  const Field run = json(
      "compare join t.csv --between 0,10 --match first --lateness 1 --policies fifo --memory 9")["runs"][0];
  EXPECT_EQ(run["results"].number(), 2);
  EXPECT_EQ(run["recall_of_all"].number(), 0.5);
}

TEST_F(Advice, HoldsForOtherSeeds) {
  const std::string join =
      "compare join --workload zipf:events=3k:domain=300 --window 300 --no-bound --policies universe ";
  const Field sizing = json(join + "--target-recall 80%")["sizing"][0];
  const auto misses = [&](const Field& memory) {
    int short_runs = 0;
    for (int seed = 1000; seed < 1012; ++seed) {
      const std::string flags = fmt::format("--memory {} --seed {}", memory.count(), seed);
      short_runs +=
          json("compare join t.csv --window 300 --no-bound --policies universe " + flags)["runs"][0]["recall"]
                      .number() < 0.8
              ? 1
              : 0;
    }
    return short_runs;
  };
  ASSERT_EQ(run("generate zipf:events=3k:domain=300 --out t.csv").status, 0);
  EXPECT_GT(misses(sizing["memory"]), 0);
  EXPECT_EQ(misses(sizing["advised"]["memory"]), 0);
}

TEST_F(Advice, ItsCommandKeepsWhatItPromises) {
  ASSERT_EQ(shell("head -1 lag.csv >mixed.csv; tail -n +2 lag.csv | awk '{print NR + NR % 7 * 9, $0}' | sort "
                  "-ns | cut "
                  "-d' ' -f2 >>mixed.csv")
                .status,
            0);
  for (const std::string flags :
       {"lag.csv", "lag.csv --row-bytes 333", "lag.csv --size-of-row", "lag.csv --budget 1MB --lateness 9",
        "mixed.csv", "mixed.csv --lateness 25", "--workload lag:events=4k:delay=200 --seed 3"}) {
    const Field result =
        json("compare join --between 0,400 --no-bound --policies fifo --target-recall 70% " + flags);
    const double recall = deployed_recall(result);
    EXPECT_GE(recall, 0.7) << flags;
    const auto rows = result["sizing"].items();
    const auto advised = std::ranges::find_if(
        rows, [&](const Field& row) { return row["advised"]["policy"] == result["advice"]["policy"]; });
    ASSERT_NE(advised, rows.end());
    EXPECT_EQ(recall, (*advised)["advised"]["recall_of_all"].number()) << flags;
  }
}

TEST_F(Advice, ShowsTheWorstTenthAndTheSecondHalf) {
  // Each tenth has four requests. Two are out at once in the first half, and in the last tenth all four.
  std::string rows = "time,side,key\n";
  for (int tenth = 0, time = 0; tenth < 10; ++tenth) {
    for (const char event : std::string(tenth < 9 ? "abABcdCD" : "abcdABCD"))
      rows += fmt::format("{},{},{}{}\n", time++, event < 'a' ? "right" : "left", tenth, event % 32);
  }
  write("t.csv", rows);
  const Field advised =
      json("compare join t.csv --between 1,4 --match first --policies fifo --target-recall 100% --no-bound")
          ["sizing"][0]["advised"];
  EXPECT_EQ(advised["memory"].number(), 4);
  EXPECT_EQ(advised["first_half_memory"].number(), 2);
  EXPECT_EQ(advised["second_half_recall"].number(), 18.0 / 20);
  const Field lower =
      json("compare join t.csv --between 1,4 --match first --policies fifo --target-recall 95% --no-bound")
          ["sizing"][0]["advised"];
  EXPECT_EQ(lower["memory"].number(), 2);
  EXPECT_EQ(lower["worst_tenth_recall"].number(), 0.5);
}

TEST_F(Advice, NamesEveryTargetAndNoOracle) {
  const std::string opening =
      json(kLag +
           "--policies prob-oracle,random,ttl:left=250 --target-recall 50%,99.95%")["advice"]["sentences"][0]
          .text();
  EXPECT_THAT(opening, AllOf(HasSubstr("For 50% recall, use "),
                             HasSubstr("; for 99.95% recall, use ttl:left=300:right=0 "),
                             HasSubstr("ttl:left=250 never reaches 99.95%"), Not(HasSubstr("oracle"))));
  EXPECT_THAT(run(kLag + "--policies prob-oracle").out, StartsWith("Nothing here can be deployed"));
}

TEST_F(Advice, PassesOverASamplerThatSeldomAnswers) {
  const Field result = json(
      R"(compare aggregate "$data"/nycflights13/weather.csv.zst --value temp --group origin --every 1d --load 8 --policies uniform,window-drop)");
  EXPECT_GT(result["runs"][1]["missing"].number(), 0.8);
  EXPECT_EQ(result["advice"]["policy"].text(), "uniform");
  EXPECT_EQ(shell(result["advice"]["command"].text()).status, 0);
}

TEST(Sizes, ArePrintedRoundedUp) {
  for (const auto& [bytes, text] :
       {std::pair{2'200'001.0, "2.21 MB"}, {2.2e6, "2.2 MB"}, {999'001, "1 MB"}, {999, "999 B"}, {0, "0 B"}})
    EXPECT_EQ(format_bytes(bytes), text);
}

TEST_F(Advice, InspectTakesTheIntervalFromTheDelays) {
  // Replies come 100 to 300 after their requests.
  EXPECT_EQ(json("inspect lag.csv")["compare_command"].text(),
            "spillway compare join lag.csv --key key --between 0,300 --target-recall 95%");
  EXPECT_THAT(json("inspect lag.csv --between -9,-1")["compare_command"].text(),
              HasSubstr("--between 0,300 "));
  EXPECT_THAT(json("inspect lag.csv --sides right,left")["compare_command"].text(),
              HasSubstr("--between -300,0 "));
  // The delay is long beside the rows that are read at first.
  ASSERT_EQ(run("generate lag:events=1100k:delay=40k:spread=1% --out far.csv").status, 0);
  EXPECT_THAT(run("inspect far.csv").out,
              AllOf(HasSubstr("--between 0,50000 "), HasSubstr("from the first 524,288 events")));
  write("l.csv", "ts,id\n1,7\n");
  write("r.csv", "paid,no\n7,7\n");
  EXPECT_THAT(json("inspect l.csv r.csv --time ts --right-time paid")["compare_command"].text(),
              HasSubstr("--right-key no "));
  write("three.csv", "time,side,key\n1,opened,a\n2,resolved,a\n3,closed,a\n");
  EXPECT_THAT(json("inspect three.csv")["compare_command"].text(), HasSubstr("--sides opened,resolved "));
}

TEST_F(Advice, InspectProposesNothingThatMakesNoResults) {
  write("t.csv", "time,side,key\n1,left,a\n2,right,b\n");
  EXPECT_EQ(json("inspect t.csv")["compare_command"].text(), "");
  EXPECT_THAT(run("inspect t.csv").out, HasSubstr("no interval was found"));
  EXPECT_THAT(shell("cat lag.csv | spillway inspect -").out, HasSubstr("second reading"));
}

}  // namespace
}  // namespace spillway::testing
