#include <algorithm>
#include <string>
#include <vector>

#include <spillway/tests/harness/cli/program.hpp>

namespace spillway::testing {
namespace {

using Bench = Program;

const std::string kBriefly = " --repetitions 1 --run-time 1ms ";

TEST_F(Bench, CountsWhatCompareCountsHoweverItIsFed) {
  for (const char* rules :
       {"--partitions 1", "--partitions 3 --step tick --split even --warm-up 7000 --seed 5"}) {
    const std::string join = std::string(
                                 "join --workload zipf:events=30000:domain=100 --window 200 --memory 10% "
                                 "--policies random,prob,life-oracle ") +
                             rules;
    const auto expected = json("compare " + join + " --no-bound")["runs"];
    const std::string bench = fmt::format("bench {}{}", join, kBriefly);
    for (const char* feed : {"--sources 1", "--sources 3", "--feed direct"}) {
      const auto runs = json(bench + feed)["runs"];
      ASSERT_EQ(runs.size(), 3U);
      for (std::size_t at = 0; at < runs.size(); ++at) {
        EXPECT_EQ(runs[at]["policy"].text(), expected[at]["policy"].text());
        for (const char* field :
             {"memory", "results", "recall", "peak_memory", "mean_memory", "statistics_bytes"}) {
          EXPECT_EQ(runs[at][field].number(), expected[at][field].number())
              << rules << ' ' << feed << ' ' << field;
        }
      }
    }
  }
}

TEST_F(Bench, GivesThePaperExampleWithConsistentTimings) {
  write("t.csv", kPaperExample);
  const auto result = json(
      "bench join t.csv --window 3 --step tick --memory 2 --policies fifo --repetitions 3 --run-time 2ms");
  EXPECT_EQ(result["command"].text(), "bench join");
  const Field only = result["runs"][0];
  EXPECT_EQ(only["results"].number(), 4);
  EXPECT_DOUBLE_EQ(only["recall"].number(), 4.0 / 7);
  EXPECT_GT(only["ns_per_event"].number(), 0);

  auto rates = only["repetitions"].numbers();
  ASSERT_EQ(rates.size(), 3U);
  std::ranges::sort(rates);
  EXPECT_DOUBLE_EQ(only["events_per_second"].number(), rates[1]);
  EXPECT_DOUBLE_EQ(only["rate"].number(), rates[1] / 2);

  const Field latency = only["latency_ns"];
  EXPECT_LE(latency["p50"].number(), latency["p99"].number());
  EXPECT_LE(latency["p99"].number(), latency["p999"].number());
  EXPECT_LE(latency["p999"].number(), latency["max"].number());
  EXPECT_GT(latency["max"].number(), 0);
  for (const char* name : {"p50", "p99", "p999", "max"}) {
    EXPECT_LE(only["latency_interval_ns"][name]["low"].number(), latency[name].number()) << name;
    EXPECT_GE(only["latency_interval_ns"][name]["high"].number(), latency[name].number()) << name;
  }
}

TEST_F(Bench, GivesEachSpeedAgainstTheFirstPolicyAndSaysHowItStopped) {
  const std::string call =
      "bench join --workload zipf:events=2k --window 50 --policies life,fifo --run-time 1ms ";
  const Field runs = json(call + "--repetitions 7")["runs"];
  std::vector<double> ratios = runs[1]["repetitions"].numbers();
  ASSERT_EQ(ratios.size(), 7U);
  for (std::size_t at = 0; at < ratios.size(); ++at) ratios[at] /= runs[0]["repetitions"][at].number();
  std::ranges::sort(ratios);
  const Field relative = runs[1]["relative_speed"];
  EXPECT_EQ(relative["against"].text(), "life");
  EXPECT_DOUBLE_EQ(relative["median"].number(), ratios[3]);
  EXPECT_LE(relative["low"].number(), ratios[0]);
  EXPECT_GE(relative["high"].number(), ratios[6]);
  EXPECT_EQ(runs[0]["relative_speed"]["high"].number(), 1);
  EXPECT_EQ(runs[1]["reference_speeds"].size(), 7U);

  EXPECT_THAT(run(call + "--precision 0% --time-limit 10ms").out, HasSubstr("the time was spent"));
  EXPECT_THAT(refusal(call + "--repetitions 3 --time-limit 1s"), HasSubstr("--precision"));
  EXPECT_THAT(refusal(call + "--precision 5% --offered-load 2"), HasSubstr("--offered-load"));
}

TEST_F(Bench, TakesOneEventAndTimesAtTheEndsOfTheRange) {
  write("one.csv", "time,side,key\n9223372036854775806,R,a\n");
  write("wide.csv",
        "time,side,key\n-9223372036854775807,R,a\n9223372036854775805,R,a\n9223372036854775806,S,a\n");
  for (const char* feed : {"queue", "direct"}) {
    const std::string flags =
        " --window 3 --memory 2 --policies prob --partitions 2" + kBriefly + "--feed " + feed;
    EXPECT_TRUE(json("bench join one.csv" + flags)["runs"][0]["recall"].is_null());
    const auto wide = json("bench join wide.csv" + flags);
    EXPECT_EQ(wide["runs"][0]["results"].number(), 1);
    EXPECT_EQ(wide["runs"][0]["laps"].number(), 1);
    EXPECT_THAT(wide["notes"].texts(), Contains(HasSubstr("too little room to loop")));
  }
}

TEST_F(Bench, EndsAtAnyRateAndSaysWhatIsWrongWithIt) {
  write("t.csv", kPaperExample);
  const std::string bench = "bench join t.csv --window 3 --policies fifo" + kBriefly;
  EXPECT_THAT(run(bench + "--rate 0.0001").err, HasSubstr("fewer than 1,000 events"));
  EXPECT_THAT(run(bench + "--rate 1e12").err, HasSubstr("above a policy's peak"));
}

TEST_F(Bench, ExplainsItsTableAndWarnsOfTooFewCores) {
  write("t.csv", kPaperExample);
  const Outcome outcome =
      shell("export HWLOC_SYNTHETIC='core:1 pu:1'; spillway bench join t.csv --window 3" + kBriefly);
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.out, AllOf(HasSubstr("not pinned"), HasSubstr("p99.9"), HasSubstr("prob-oracle *"),
                                 HasSubstr("from when an event was due")));
  EXPECT_THAT(outcome.err, HasSubstr("2 threads share 1 physical core"));
}

TEST_F(Bench, RefusesWrongFlagsByName) {
  write("t.csv", kPaperExample);
  for (const std::string wrong :
       {"--rate 0", "--rate nan", "--sources 0", "--partitions 0", "--repetitions 0", "--feed pipe",
        "--run-time 5", "--run-time 0s", "--sources 2 --feed direct", "--partitions 1,0", "--partitions 1,,2",
        "--placement near", "--cpus 3-1", "--cpus 60000"}) {
    EXPECT_THAT(refusal("bench join t.csv --window 3 " + wrong), HasSubstr(wrong.substr(0, wrong.find(' '))));
  }
}

const std::string kProbOnZipf =
    "join --workload zipf:events=30000:domain=100 --window 200 --memory 10% --policies prob ";

TEST_F(Bench, ScalesOverAListOfPartitionsAndProfilesEachThread) {
  const auto result = json("bench " + kProbOnZipf + "--partitions 4,2" + kBriefly);
  EXPECT_FALSE(result["partial"].flag());
  const double unsplit = json("compare " + kProbOnZipf + "--no-bound")["runs"][0]["recall"].number();
  const std::size_t cores = json("topology")["cores"].count();
  ASSERT_EQ(result["runs"].size(), 2U);
  std::size_t partitions = 2;
  for (const Field& each : result["runs"].items()) {
    EXPECT_EQ(each["partitions"].count(), partitions);
    EXPECT_NEAR(each["recall_lost"].number(), unsplit - each["recall"].number(), 1e-12);
    EXPECT_GT(each["skew"].number(), 1);
    EXPECT_EQ(each["speed_up"].is_null(), partitions + 1 > cores);
    ASSERT_EQ(each["threads"].size(), partitions + 1);
    EXPECT_EQ(each["threads"].items().back()["role"].text(), "source");
    EXPECT_THAT(each["bottleneck"].text(), ::testing::AnyOf("worker", "source"));
    for (const Field& thread : each["threads"].items()) {
      // Not every machine lets a process count its cycles.
      const Field cycles = thread["cycles"];
      EXPECT_TRUE(cycles.is_text() ? cycles.text() == "unavailable" : cycles.number() > 0) << cycles;
    }
    partitions *= 2;
  }
}

TEST_F(Bench, PlacesAnAggregateOnAnImaginedMachineAndClaimsNoSpeedUp) {
  write("t.csv", "time,group,value\n0,a,1\n1,b,2\n2,a,3\n3,b,4\n");
  const std::string bench =
      "export HWLOC_SYNTHETIC='package:2 core:64 pu:2'; spillway bench aggregate t.csv --value value --group "
      "group "
      "--every 2 --policies uniform --partitions 1,2 --placement spread" +
      kBriefly;
  const auto last = Field::parse(shell(bench + "--format json").out)["runs"][1];
  EXPECT_EQ(last["threads"][1]["cpu"].number(), 128);
  EXPECT_FALSE(last["threads"][1]["pinned"].flag());
  EXPECT_TRUE(last["speed_up"].is_null());
  EXPECT_THAT(shell(bench).out,
              AllOf(HasSubstr("no speed-up is claimed"), HasSubstr("error added"), HasSubstr("Bottleneck")));
}

TEST_F(Bench, ScalesAndProfilesAnOverloadToo) {
  const std::string bench =
      "bench " + kProbOnZipf + "--offered-load 2 --cost 1us --partitions 1,2" + kBriefly;
  const auto wall = json(bench + "--placement none");
  EXPECT_FALSE(wall["partial"].flag());
  EXPECT_EQ(wall["runs"][1]["partitions"].number(), 2);
  EXPECT_EQ(wall["runs"][1]["threads"].size(), 3U);
  EXPECT_TRUE(wall["runs"][1]["threads"][0]["cpu"].is_null());
  const auto simulated = json(bench + "--clock virtual")["runs"][1];
  EXPECT_GT(simulated["skew"].number(), 1);
  EXPECT_TRUE(simulated["speed_up"].is_null());
  EXPECT_FALSE(simulated.has("threads"));
}

// The writer's open returns only once the program has opened the pipe, and so has set its handlers.
TEST_F(Bench, StopsWhileItWaitsOnAPipe) {
  for (const auto& [signal, status] : {std::pair{"INT", 130}, {"TERM", 143}}) {
    const Outcome outcome =
        shell(fmt::format("mkfifo {1}; {0} bench join {1} --window 3 & exec 3>{1}; kill -{1} $!; wait $!",
                          shell_word(SPILLWAY_PROGRAM), signal));
    EXPECT_EQ(outcome.status, status);
    EXPECT_EQ(outcome.out, "");
  }
}

// The note on too few events comes as the first run finishes. Hundreds follow, and the test does not wait for
// them.
TEST_F(Bench, WritesTheFinishedRunsWhenInterrupted) {
  write("t.csv", kPaperExample);
  const Outcome outcome =
      shell("mkfifo notes; " + shell_word(SPILLWAY_PROGRAM) +
            " bench join t.csv --window 3 --policies fifo --memory $(seq -s, 2 2000) --repetitions 1 "
            "--run-time 20ms "
            "--rate 1 --format json 2>notes & exec 3<notes; grep -q 'fewer than' <&3; kill -INT $!; wait $!");
  EXPECT_EQ(outcome.status, 130);
  const auto result = Field::parse(outcome.out);
  EXPECT_TRUE(result["partial"].flag());
  EXPECT_EQ(result["runs"][0]["memory"].number(), 2);
  EXPECT_TRUE(result["runs"][0]["partial"].flag());
}

TEST_F(Bench, TopologyListsPhysicalCoresFirst) {
  EXPECT_EQ(shell("export HWLOC_SYNTHETIC='package:2 core:1 pu:2'; spillway topology --format csv").out,
            "thread,cpu,core,package,numa_node,cache\n0,0,0,0,0,0\n1,2,1,1,0,0\n2,1,0,0,0,0\n3,3,1,1,0,0\n");
}

TEST_F(Bench, TopologyKeepsToTheProcessBinding) {
  const std::size_t last = json("topology")["cpus"].items().back()["cpu"].count();
  const Outcome bound = shell("taskset -c " + std::to_string(last) + " " + shell_word(SPILLWAY_PROGRAM) +
                              " topology --format json");
  const auto cpus = Field::parse(bound.out)["cpus"];
  ASSERT_EQ(cpus.size(), 1U);
  EXPECT_EQ(cpus[0]["cpu"].count(), last);
}

}  // namespace
}  // namespace spillway::testing
