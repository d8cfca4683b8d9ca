#include <algorithm>
#include <map>

#include <fmt/core.h>

#include <spillway/core/support/random.hpp>
#include <spillway/tests/harness/cli/program.hpp>

namespace spillway::testing {
namespace {

using Bound = Program;

std::vector<double> column_of(const Field& rows, const char* field) {
  std::vector<double> values;
  for (const Field& row : rows.items()) values.push_back(row[field].number());
  return values;
}

TEST_F(Bound, ThePaperExamplesCurveRisesToTheExactJoin) {
  write("t.csv", kPaperExample);
  const auto result = json("bound join t.csv --window 3 --step tick --curve");
  EXPECT_FALSE(result.has("runs"));
  EXPECT_THAT(column_of(result["bounds"], "memory"), ElementsAre(0, 1, 2, 3, 4));
  EXPECT_EQ(column_of(result["bounds"], "lower"), column_of(result["bounds"], "upper"));
  EXPECT_EQ(result["bounds"][0]["upper"].number(), 1);
  EXPECT_EQ(result["bounds"][2]["upper"].number(), 6);
  EXPECT_EQ(result["bounds"][4]["upper"].number(), 7);
  EXPECT_EQ(
      json("bound join t.csv --window 3 --step tick --split even --curve")["bounds"][2]["upper"].number(), 5);
}

TEST_F(Bound, PricesEncloseFlowAndSayWhetherTheGapWasReached) {
  const std::string call = "bound join --workload zipf:events=4000:domain=30 --window 50 --memory 12 ";
  const auto flow = json(call + "--method flow")["bounds"][0];
  EXPECT_EQ(flow["lower"].number(), flow["upper"].number());
  for (const std::string stop : {"", "--rounds 1", "--time-limit 0s"}) {
    const auto price = json(fmt::format("{}--method price {}", call, stop))["bounds"][0];
    EXPECT_LE(price["lower"].number(), flow["lower"].number()) << stop;
    EXPECT_GE(price["upper"].number(), flow["upper"].number()) << stop;
    EXPECT_EQ(price["gap_reached"].flag(), stop.empty()) << stop;
  }
  EXPECT_THAT(run(call + "--method price --rounds 1").out, HasSubstr("not reached"));
}

TEST_F(Bound, ABracketedCurveHasNoWideGapsAtSmallSizes) {
  const Field bounds = json(
      "bound join --workload lag:events=30k:delay=4000:domain=9k --between 0,8000 --curve --method price "
      "--gap 3% --rounds 60")["bounds"];
  EXPECT_GT(bounds[1]["lower"].number(), 0);
  EXPECT_GT(bounds.items().size(), 5000U);
  for (const Field& bound : bounds.items()) {
    if (bound["memory"].number() < 64) continue;
    ASSERT_LT(bound["gap"].number(), 0.15) << bound["memory"].number();
  }
}

TEST_F(Bound, ATimeLimitLeavesToPricesWhatFlowCannotFinish) {
  const std::string call =
      "bound join --workload zipf:events=4000:domain=30 --window 50 --memory 12 --method flow ";
  const Field exact = json(call + "--time-limit 1h")["bounds"][0];
  const Field cut = json(call + "--time-limit 0s")["bounds"][0];
  EXPECT_EQ(exact["gap"].number(), 0);
  EXPECT_GT(cut["gap"].number(), 0);
  EXPECT_LE(cut["lower"].number(), exact["lower"].number());
  EXPECT_GE(cut["upper"].number(), exact["upper"].number());
}

// The input comes only after the limit has passed.
TEST_F(Bound, ATimeLimitCountsFromTheStartAndCoversSizing) {
  ASSERT_EQ(run("generate zipf --events 4000 --domain 30 >t.csv").status, 0);
  const std::string flags = " --window 50 --memory 24,6,12 --policies fifo --target-recall 50% --format json";
  const Outcome late =
      shell("(sleep 1; cat t.csv) | spillway compare join - --time-limit 1ms" + flags + " >late.json");
  EXPECT_THAT(late.err,
              ::testing::AllOf(HasSubstr("cut the sizing short"), HasSubstr("before every size was solved")));
  const Field cut = Field::parse(read_file(path("late.json")));
  const Field whole = Field::parse(run("compare join t.csv --method flow" + flags).out);
  for (std::size_t at = 0; at < 3; ++at) {
    EXPECT_GT(cut["bounds"][at]["lower"].number(), 0);
    EXPECT_LE(cut["bounds"][at]["lower"].number(), whole["bounds"][at]["lower"].number());
    EXPECT_GE(cut["bounds"][at]["upper"].number(), whole["bounds"][at]["upper"].number());
    EXPECT_GE(cut["sizing"][at]["recall"].number(), 0.5);
  }
  EXPECT_LE(cut["sizing"][2]["at_least"].number(), whole["sizing"][2]["memory"].number());
}

TEST_F(Bound, ATimeLimitTakesFewerSamplesOfTheKeys) {
  ASSERT_EQ(run("generate zipf --events 4000 --domain 300 >t.csv").status, 0);
  const std::string flags = " --window 50 --memory 24 --policies fifo --sample-keys 50% --format json ";
  const Outcome late =
      shell("(sleep 1; cat t.csv) | spillway compare join - --time-limit 1ms" + flags + "--seeds 6");
  EXPECT_THAT(late.err, HasSubstr("time for 2 of the 6 samples"));
  const Field cut = Field::parse(late.out);
  const Field two = Field::parse(run("compare join t.csv" + flags + "--seeds 2").out);
  EXPECT_EQ(cut["sample"]["seeds"].number(), 2);
  EXPECT_EQ(cut["exact"]["results"].number(), two["exact"]["results"].number());
  EXPECT_EQ(cut["runs"][0]["recall"].number(), two["runs"][0]["recall"].number());
}

TEST_F(Bound, ThreadsThatShareTheExactJoinCountAsOneDoes) {
  for (const char* between : {"-300,200", "50,400", "0,0"}) {
    const std::string call = fmt::format(
        "compare join --workload zipf:events=600001:domain=100 --between {} --policies fifo --memory 1 "
        "--no-bound --threads ",
        between);
    const Field one = json(call + "1")["exact"];
    const Field two = json(call + "2")["exact"];
    for (const char* name : {"results", "peak_memory", "mean_memory"})
      EXPECT_EQ(one[name].number(), two[name].number()) << between << name;
  }
}

TEST_F(Bound, OneHotKeyIsWeighedAsItsPairsAre) {
  ASSERT_EQ(shell("awk 'BEGIN { print \"time,side,key,w,c\"; for (i = 0; i < 1500; ++i) "
                  "print i \",\" (i * i % 7 < 3 ? \"left\" : \"right\") \",k,\" i * 37 % 101 \",\" i % 5 / 4 "
                  "}' >t.csv")
                .status,
            0);
  const std::string call =
      "compare join t.csv --window 700 --weight w --completeness c --memory 90 --no-bound --policies "
      "random,importance --warm-up 50";
  const Field by_stays = json(call);
  const Field by_pairs = json(call + " --function count");
  EXPECT_GT(by_stays["exact"]["results"].number(), 200 * 1500);
  EXPECT_EQ(by_stays["exact"]["importance"].number(), by_pairs["exact"]["importance"].number());
  for (std::size_t at = 0; at < 2; ++at) {
    for (const char* measure : {"importance", "integrity"})
      EXPECT_EQ(by_stays["runs"][at][measure].number(), by_pairs["runs"][at][measure].number()) << measure;
  }
}

TEST_F(Bound, AScheduleReplaysToTheLowerEnd) {
  ASSERT_EQ(run("generate zipf --events 3000 --domain 30 >t.csv").status, 0);
  const std::string call = "bound join t.csv --between 2,40 --memory ";
  const auto bound = json(call + "9 --method price --schedule s.csv")["bounds"][0];
  EXPECT_EQ(json(call + "9 --replay s.csv")["replays"][0]["results"].number(), bound["lower"].number());
  EXPECT_THAT(refusal(call + "8 --replay s.csv"), HasSubstr("holds more than --memory 8"));
  EXPECT_THAT(refusal(call + "8,9 --schedule s.csv"), HasSubstr("one memory size"));
  EXPECT_THAT(refusal(call + "9 --schedule t.csv"), HasSubstr("overwrite an input"));
  write("other.csv", kPaperExample);
  EXPECT_THAT(refusal("bound join other.csv --window 3 --memory 9 --replay s.csv"),
              HasSubstr("not the trace's next event"));

  EXPECT_THAT(refusal(call + "9 --key side --replay s.csv"), HasSubstr("with key 'left'"));

  const std::string before = read_file(path("s.csv"));
  EXPECT_THAT(refusal(call + "9 --key absent --schedule s.csv"), HasSubstr("absent"));
  EXPECT_EQ(read_file(path("s.csv")), before);
  EXPECT_EQ(shell("ls").out, "other.csv\ns.csv\nt.csv\n");
}

TEST_F(Bound, AScheduleOfFormatOneStillOpens) {
  write("t.csv", kPaperExample);
  const auto result =
      json(R"(bound join t.csv --window 3 --step tick --memory 2 --replay "$data"/formats/schedule-1.csv)");
  EXPECT_EQ(result["replays"][0]["results"].number(), 6);
}

TEST_F(Bound, ImportanceIsTheSmallerWeightOfEachPair) {
  // One slot can keep a, for two results worth 1 each, or b, for one worth 2.5.
  write("t.csv", "time,side,key,w\n0,R,a,1\n1,R,b,9\n2,S,a,4\n3,S,a,4\n4,S,b,2.5\n");
  const auto result =
      json("compare join t.csv --between 1,9 --memory 1 --weight w --policies drop-newest,fifo");
  EXPECT_EQ(result["exact"]["importance"].number(), 4.5);
  EXPECT_EQ(result["bounds"][0]["upper"].number(), 2);
  EXPECT_EQ(result["bounds"][0]["importance"]["lower"].number(), 2.5);
  EXPECT_EQ(result["bounds"][0]["importance"]["upper"].number(), 2.5);
  EXPECT_EQ(result["runs"][0]["importance"].number(), 2);
  EXPECT_EQ(result["runs"][1]["importance_of_optimum"].number(), 1);
  EXPECT_THAT(refusal("compare join t.csv --window 3 --policies importance"), HasSubstr("--weight"));
  for (const std::string weight : {"-1", "", "heavy"}) {
    write("bad.csv", "time,side,key,w\n0,R,a,1\n1,S,a," + weight + "\n");
    EXPECT_THAT(refusal("compare join bad.csv --window 3 --weight w"), HasSubstr("line 3, column 'w'"));
  }
}

struct JoinTuple {
  int time;
  bool is_left;
  std::uint64_t key;
};

// With no memory limit, `ttl` loses exactly the pairs that are further apart than its ages.
int archive_under_ttl(const std::vector<JoinTuple>& tuples, int lower, int upper, int ttl, int warm_up) {
  std::vector<bool> is_complete(tuples.size(), true);
  for (std::size_t later = 0; later < tuples.size(); ++later) {
    for (std::size_t earlier = later; earlier-- > 0;) {
      const JoinTuple& a = tuples[earlier];
      const JoinTuple& b = tuples[later];
      if (b.time - a.time > std::max(-lower, upper)) break;
      const int delay = a.is_left ? b.time - a.time : a.time - b.time;
      const bool is_pair = a.key == b.key && a.is_left != b.is_left && delay >= lower && delay <= upper;
      if (is_pair && b.time >= warm_up && b.time - a.time > ttl)
        is_complete[earlier] = is_complete[later] = false;
    }
  }
  return static_cast<int>(std::ranges::count(is_complete, true));
}

TEST_F(Bound, TheArchiveMetricAgreesWithCountingPairs) {
  Random random(1);
  std::vector<JoinTuple> tuples;
  std::string file = "time,side,key\n";
  for (int time = 0; tuples.size() < 5000; time += static_cast<int>(random.below(2))) {
    const JoinTuple& tuple = tuples.emplace_back(JoinTuple{time, random.below(2) == 0, random.below(25)});
    file += fmt::format("{},{},{}\n", time, tuple.is_left ? 'R' : 'S', tuple.key);
  }
  write("t.csv", file);
  for (const auto& [lower, upper] : {std::pair{-9, 12}, {4, 15}, {7, 15}, {-12, -2}}) {
    const int expected = archive_under_ttl(tuples, lower, upper, 5, 100);
    for (const std::string model : {"", "--step tick", "--partitions 3"}) {
      const auto result =
          json(fmt::format("compare join t.csv --between {},{} --warm-up 100 --memory 9999,0,5 --policies "
                           "ttl:left=5:right=5,random --rounds 5 {}",
                           lower, upper, model));
      const Field runs = result["runs"];
      EXPECT_EQ(runs[0]["archive"].number(), expected) << lower << model;
      EXPECT_EQ(runs[3]["archive"].number(), 5000) << lower << model;
      EXPECT_LE(runs[5]["archive"].number(), result["bounds"][2]["archive_upper"].number()) << lower << model;
      if (model == "--step tick") {
        EXPECT_EQ(runs[4]["archive"].number(), archive_under_ttl(tuples, lower, upper, 0, 100)) << lower;
      }
    }
  }
}

TEST_F(Bound, SizingFindsTheLeastMemoryThatAScanFinds) {
  ASSERT_EQ(run("generate zipf --events 600 --domain 12 >t.csv").status, 0);
  std::string sizes = "0";
  for (int memory = 1; memory <= 20; ++memory) sizes += "," + std::to_string(memory);
  const auto result = json("compare join t.csv --window 10 --target-recall 60%,0.9,100% --memory " + sizes);
  const double exact = result["exact"]["results"].number();
  EXPECT_EQ(result["sizing"].size(), 3 * (result["runs"].size() / 21 + 2));
  std::size_t scanned = 0;
  for (const Field& sizing : result["sizing"].items()) {
    if (sizing["best_ttl"].flag()) continue;
    ++scanned;
    const std::string policy = sizing["policy"].text();
    const bool is_optimum = policy == "optimum";
    const auto rows = result[is_optimum ? "bounds" : "runs"].items();
    const auto first = std::find_if(rows.begin(), rows.end(), [&](const Field& row) {
      return (is_optimum || row["policy"].text() == policy) &&
             row[is_optimum ? "lower" : "results"].number() / exact >= sizing["target_recall"].number();
    });
    ASSERT_NE(first, rows.end()) << sizing;
    EXPECT_EQ(sizing["memory"].number(), (*first)["memory"].number()) << sizing;
  }
  EXPECT_EQ(scanned, 3 * (result["runs"].size() / 21 + 1));
}

TEST_F(Bound, NoPairOfAgesBeatsTheBestTtl) {
  ASSERT_EQ(run("generate bursty --events 1500 --domain 20 >t.csv").status, 0);
  const std::string call = "compare join t.csv --between -5,8 --no-bound ";
  const auto best = json(call + "--policies fifo --target-recall 70%")["sizing"][1];
  std::vector<std::string> settings(9 * 6);
  for (std::size_t at = 0; at < settings.size(); ++at)
    settings[at] = fmt::format("ttl:left={}:right={}", at / 6, at % 6);
  std::map<std::string, double> peaks;  // of those that reach the target
  const auto all = json(call + "--memory 9999 --policies " + joined(settings, ","));
  for (const Field& run : all["runs"].items()) {
    if (run["recall"].number() >= 0.7) peaks[run["policy"].text()] = run["peak_memory"].number();
  }
  EXPECT_EQ(peaks.at(best["policy"].text()), best["memory"].number());
  for (const auto& [setting, peak] : peaks) EXPECT_GE(peak, best["memory"].number()) << setting;
}

TEST_F(Bound, TheBestTtlReachesItsTargetInEveryModel) {
  const std::string call =
      "compare join --workload zipf:events=3000:domain=300:skew=0.3 --window 300 --no-bound ";
  for (const std::string model : {"--partitions 4", "--split even", "--sample-keys 1/4"}) {
    const auto best = json(call + model + " --policies exact --target-recall 90%")["sizing"][0];
    EXPECT_TRUE(best["best_ttl"].flag());
    const auto again = json(fmt::format("{}{} --policies {} --memory {}", call, model, best["policy"].text(),
                                        best["memory"].count()));
    EXPECT_GE(again["runs"][0]["recall"].number(), 0.9) << model;
  }
}

TEST_F(Bound, AKilledRunLeavesNoFileBehind) {
  // The run has opened its schedule by the time that it opens the pipe, which lets the shell go on.
  const Outcome outcome =
      shell("mkfifo pipe; " + shell_word(SPILLWAY_PROGRAM) +
            " bound join pipe --window 3 --memory 2 --schedule s.csv & exec 3>pipe; kill -9 $!; wait; ls");
  EXPECT_EQ(outcome.out, "pipe\n");
}

TEST_F(Bound, StaticKeepsTheRowsOfTheLargestJoin) {
  // Key a is K(1, 9) and key b is K(3, 3).
  write("l.csv", "key,note\na,1\nb,2\nb,3\nb,\"=4,5\"\n,6\n");
  write("r.csv", "key\nc\na\na\na\na\na\na\na\na\na\nb\nb\nb\n");
  const auto result = json("bound static l.csv r.csv --memory 0,4,6,10,99");
  EXPECT_THAT(column_of(result["bounds"], "upper"), ElementsAre(0, 4, 9, 12, 18));
  EXPECT_EQ(result["curve"].size(), 18U);
  EXPECT_EQ(result["input"]["skipped"]["empty_key"].number(), 1);
  EXPECT_EQ(json("bound static l.csv r.csv l.csv --memory 9")["bounds"][0]["upper"].number(), 27);

  EXPECT_THAT(run("bound static l.csv r.csv --memory 6 --keep kept.csv").out,
              AllOf(HasSubstr("greedy"), HasSubstr("random")));
  EXPECT_EQ(
      read_file(path("kept.csv")),
      "relation,file,line,key,row\n1,l.csv,3,b,\"b,2\"\n1,l.csv,4,b,\"b,3\"\n1,l.csv,5,b,\"b,\"\"=4,5\"\"\"\n"
      "2,r.csv,12,b,b\n2,r.csv,13,b,b\n2,r.csv,14,b,b\n");
  EXPECT_THAT(refusal("bound static l.csv"), HasSubstr("two files"));
}

}  // namespace
}  // namespace spillway::testing
