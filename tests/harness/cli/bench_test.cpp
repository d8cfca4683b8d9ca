#include <algorithm>
#include <string>
#include <vector>

#include <spillway/tests/harness/cli/program.hpp>

namespace spillway::testing {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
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
        for (const char* field :
             {"policy", "memory", "results", "recall", "peak_memory", "mean_memory", "statistics_bytes"}) {
          EXPECT_EQ(runs.at(at).at(field), expected.at(at).at(field)) << rules << ' ' << feed << ' ' << field;
        }
      }
    }
  }
}

TEST_F(Bench, GivesTheSlidesExampleWithConsistentTimings) {
  write("t.csv", kSlides);
  const auto result = json(
      "bench join t.csv --window 3 --step tick --memory 2 --policies fifo --repetitions 3 --run-time 2ms");
  EXPECT_EQ(result["command"], "bench join");
  const auto& only = result["runs"][0];
  EXPECT_EQ(only["results"], 4);
  EXPECT_DOUBLE_EQ(only["recall"], 4.0 / 7);
  EXPECT_GT(only["ns_per_event"], 0);

  auto rates = only["repetitions"].get<std::vector<double>>();
  ASSERT_EQ(rates.size(), 3U);
  std::ranges::sort(rates);
  EXPECT_DOUBLE_EQ(only["events_per_second"], rates[1]);
  EXPECT_DOUBLE_EQ(only["rate"], rates[1] / 2);

  const auto& latency = only["latency_ns"];
  EXPECT_LE(latency["p50"], latency["p99"]);
  EXPECT_LE(latency["p99"], latency["p999"]);
  EXPECT_LE(latency["p999"], latency["max"]);
  EXPECT_GT(latency["max"], 0);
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
    EXPECT_EQ(wide["runs"][0]["results"], 1);
    EXPECT_EQ(wide["runs"][0]["laps"], 1);
    EXPECT_THAT(wide["notes"].dump(), HasSubstr("too little room to loop"));
  }
}

TEST_F(Bench, EndsAtAnyRateAndSaysWhatIsWrongWithIt) {
  write("t.csv", kSlides);
  const std::string bench = "bench join t.csv --window 3 --policies fifo" + kBriefly;
  EXPECT_THAT(run(bench + "--rate 0.0001").err, HasSubstr("fewer than 1,000 events"));
  EXPECT_THAT(run(bench + "--rate 1e12").err, HasSubstr("above a policy's peak"));
}

TEST_F(Bench, ExplainsItsTableAndWarnsOfTooFewCores) {
  write("t.csv", kSlides);
  const Outcome outcome =
      shell("export HWLOC_SYNTHETIC='core:1 pu:1'; spillway bench join t.csv --window 3" + kBriefly);
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.out, AllOf(HasSubstr("not pinned"), HasSubstr("p99.9"), HasSubstr("prob-oracle *"),
                                 HasSubstr("from when an event was due")));
  EXPECT_THAT(outcome.err, HasSubstr("2 threads share 1 physical core"));
}

TEST_F(Bench, RefusesWrongFlagsByName) {
  write("t.csv", kSlides);
  for (const std::string wrong :
       {"--rate 0", "--rate nan", "--sources 0", "--partitions 0", "--repetitions 0", "--feed pipe",
        "--run-time 5", "--run-time 0s", "--sources 2 --feed direct", "--partitions 1,0", "--partitions 1,,2",
        "--placement near", "--cpus 3-1", "--cpus 60000"}) {
    EXPECT_THAT(refusal("bench join t.csv --window 3 " + wrong), HasSubstr(wrong.substr(0, wrong.find(' '))));
  }
}

const std::string kZipf =
    "join --workload zipf:events=30000:domain=100 --window 200 --memory 10% --policies prob ";

TEST_F(Bench, ScalesOverAListOfPartitionsAndProfilesEachThread) {
  const auto result = json("bench " + kZipf + "--partitions 4,2" + kBriefly);
  EXPECT_EQ(result["partial"], false);
  const double unsplit = json("compare " + kZipf + "--no-bound")["runs"][0]["recall"];
  const std::size_t cores = json("topology")["cores"];
  ASSERT_EQ(result["runs"].size(), 2U);
  std::size_t partitions = 2;
  for (const auto& each : result["runs"]) {
    EXPECT_EQ(each["partitions"], partitions);
    EXPECT_NEAR(each["recall_lost"], unsplit - each["recall"].get<double>(), 1e-12);
    EXPECT_GT(each["skew"], 1);
    EXPECT_EQ(each["speed_up"].is_null(), partitions + 1 > cores);
    ASSERT_EQ(each["threads"].size(), partitions + 1);
    EXPECT_EQ(each["threads"].back()["role"], "source");
    EXPECT_THAT(each["bottleneck"].get<std::string>(), ::testing::AnyOf("worker", "source"));
    for (const auto& thread : each["threads"]) EXPECT_NE(thread.at("cycles"), 0);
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
  const auto last = nlohmann::json::parse(shell(bench + "--format json").out)["runs"].at(1);
  EXPECT_EQ(last["threads"][1]["cpu"], 128);
  EXPECT_EQ(last["threads"][1]["pinned"], false);
  EXPECT_TRUE(last.at("speed_up").is_null());
  EXPECT_THAT(shell(bench).out,
              AllOf(HasSubstr("no speed-up is claimed"), HasSubstr("error added"), HasSubstr("Bottleneck")));
}

TEST_F(Bench, ScalesAndProfilesAnOverloadToo) {
  const std::string bench = "bench " + kZipf + "--offered-load 2 --cost 1us --partitions 1,2" + kBriefly;
  const auto wall = json(bench + "--placement none");
  EXPECT_EQ(wall["partial"], false);
  EXPECT_EQ(wall["runs"].at(1)["partitions"], 2);
  EXPECT_EQ(wall["runs"].at(1)["threads"].size(), 3U);
  EXPECT_TRUE(wall["runs"].at(1)["threads"][0].at("cpu").is_null());
  const auto simulated = json(bench + "--clock virtual")["runs"].at(1);
  EXPECT_GT(simulated["skew"], 1);
  EXPECT_TRUE(simulated.at("speed_up").is_null());
  EXPECT_FALSE(simulated.contains("threads"));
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
  write("t.csv", kSlides);
  const Outcome outcome =
      shell("mkfifo notes; " + shell_word(SPILLWAY_PROGRAM) +
            " bench join t.csv --window 3 --policies fifo --memory $(seq -s, 2 2000) --repetitions 1 "
            "--run-time 20ms "
            "--rate 1 --format json 2>notes & exec 3<notes; grep -q 'fewer than' <&3; kill -INT $!; wait $!");
  EXPECT_EQ(outcome.status, 130);
  const auto result = nlohmann::json::parse(outcome.out);
  EXPECT_EQ(result["partial"], true);
  EXPECT_EQ(result["runs"].at(0)["memory"], 2);
  EXPECT_EQ(result["runs"].at(0)["partial"], true);
}

TEST_F(Bench, TopologyListsPhysicalCoresFirst) {
  EXPECT_EQ(shell("export HWLOC_SYNTHETIC='package:2 core:1 pu:2'; spillway topology --format csv").out,
            "thread,cpu,core,package,numa_node,cache\n0,0,0,0,0,0\n1,2,1,1,0,0\n2,1,0,0,0,0\n3,3,1,1,0,0\n");
}

TEST_F(Bench, TopologyKeepsToTheProcessBinding) {
  const auto last = json("topology")["cpus"].back()["cpu"];
  const Outcome bound =
      shell("taskset -c " + last.dump() + " " + shell_word(SPILLWAY_PROGRAM) + " topology --format json");
  const auto cpus = nlohmann::json::parse(bound.out)["cpus"];
  ASSERT_EQ(cpus.size(), 1U);
  EXPECT_EQ(cpus[0]["cpu"], last);
}

}  // namespace
}  // namespace spillway::testing
