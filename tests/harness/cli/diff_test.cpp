#include <bit>
#include <cmath>
#include <numeric>
#include <random>

#include <spillway/tests/harness/cli/program.hpp>

namespace spillway::testing {
namespace {

using Speeds = std::vector<double>;

std::string result_with(const std::string& fields, const std::string& command = "compare join") {
  return fmt::format(R"({{"format": 1, "command": "{}", {}}})", command, fields);
}

std::string one_run(const std::string& fields) {
  return result_with(fmt::format(R"("runs": [{{"policy": "p", {}}}])", fields));
}

std::string timed_run(const Speeds& speeds) { return one_run("\"repetitions\": " + Json(speeds).dump()); }

class Diff : public Program {
 protected:
  Outcome diff(const std::string& before, const std::string& after, const std::string& flags = "") {
    write("old.json", before);
    write("new.json", after);
    return run("diff old.json new.json " + flags);
  }

  int gate(const std::string& before, const std::string& after) {
    return diff(before, after, "--fail-on 5%").status;
  }

  Field changes(const std::string& before, const std::string& after) {
    return Field::parse(diff(before, after, "--format json --fail-on 5%").out)["changes"];
  }

  // Each change as "label: verdict", with "!" if it fails.
  std::vector<std::string> verdicts(const std::string& before, const std::string& after) {
    const auto all = changes(before, after).items();
    std::vector<std::string> lines;
    lines.reserve(all.size());
    for (const Field& change : all) {
      lines.push_back(fmt::format("{}: {}{}", change["label"].text(), change["verdict"].text(),
                                  change["fails"].flag() ? "!" : ""));
    }
    return lines;
  }
};

TEST_F(Diff, EveryCommandsResultMatchesItself) {
  write("t.csv", kPaperExample);
  write("q.toml",
        "format = 1\n[[query]]\nname = 'a'\nvalue = 'key'\n[[query]]\nname = 'b'\nvalue = 'time'\n");
  const std::vector<std::pair<std::string, int>> calls{
      {"compare join t.csv --window 3 --memory 1,2 --policies fifo,prob", 6},
      {"compare join t.csv --window 3 --memory 1 --policies fifo --target-recall 90%", 5},
      {"compare aggregate t.csv --queries q.toml --load 1,2 --policies uniform", 4},
      {"bound join t.csv --window 3 --memory 1,2", 2},
      {"bound static t.csv t.csv --memory 4", 1},
      {"bench join t.csv --window 3 --policies fifo --partitions 1,2 --run-time 1ms", 2},
      {"bench aggregate t.csv --value key --policies uniform --load 2 --run-time 1ms", 1},
      {"bench join t.csv --window 3 --clock virtual --offered-load 2,1:3 --drop keys,random", 4}};
  for (const auto& [call, runs] : calls) {
    const std::string text = json(call).dump();
    Json reversed = Json::parse(text);
    for (const char* list : {"runs", "bounds", "sizing"}) {
      if (reversed.contains(list)) std::reverse(reversed[list].begin(), reversed[list].end());
    }
    const Outcome outcome = diff(text, reversed.dump(), "--fail-on 0 --format json");
    ASSERT_EQ(outcome.status, 0) << call << outcome.err;
    EXPECT_EQ(outcome.err, "") << call;
    const Field found = Field::parse(outcome.out);
    EXPECT_EQ(found["matched"].number(), runs) << call;
    for (const Field& change : found["changes"].items())
      EXPECT_EQ(change["old"].number(), change["new"].number()) << call << change;
  }
}

TEST_F(Diff, FindsARealLossAndNamesTheSettingThatChanged) {
  write("t.csv", kPaperExample);
  const std::string call = "compare join t.csv --window 3 --step tick --memory 2 --policies prob-oracle";
  const Field shared = json(call);
  const Field even = json(call + " --split even");
  ASSERT_GT(shared["bounds"][0]["lower"].number(), even["bounds"][0]["lower"].number());
  const Outcome outcome = diff(shared.dump(), even.dump(), "--fail-on 5%");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.out, ::testing::ContainsRegex("bound memory=2 +lower +worse ! +6 +5 +-16.67%"));
  EXPECT_THAT(outcome.err, HasSubstr("the settings differ: join.split was 'shared' and is 'even'"));
}

TEST_F(Diff, FailsOnlyWhenQualityIsWorseByMoreThanTheLimit) {
  EXPECT_EQ(gate(one_run(R"("recall": 0.8)"), one_run(R"("recall": 0.76)")), 0);
  EXPECT_EQ(gate(one_run(R"("recall": 0.8)"), one_run(R"("recall": 0.759)")), 1);
  EXPECT_EQ(gate(one_run(R"("recall": 0.8)"), one_run(R"("recall": 1)")), 0);
  EXPECT_EQ(gate(one_run(R"("error": 2)"), one_run(R"("error": 1)")), 0);
  EXPECT_EQ(gate(one_run(R"("error": 2)"), one_run(R"("error": 2.2)")), 1);
  EXPECT_EQ(gate(one_run(R"("error": 0)"), one_run(R"("error": 0.01)")), 1);
  EXPECT_EQ(gate(one_run(R"("missing": 0)"), one_run(R"("missing": 0.01)")), 0);
  EXPECT_EQ(gate(one_run(R"("missing": 0)"), one_run(R"("missing": 0.1)")), 1);
  EXPECT_EQ(gate(one_run(R"("error": 1, "coverage": 0.9)"), one_run(R"("error": 1, "coverage": null)")), 1);
  EXPECT_EQ(diff(one_run(R"("recall": 0.8)"), one_run(R"("recall": 0.1)")).status, 0);
  EXPECT_EQ(gate(result_with(R"("runs": [])"), one_run(R"("recall": 1)")), 1);
}

TEST_F(Diff, SpeedFailsOnlyWhenTheLossIsLargeAndSignificant) {
  const std::string before = timed_run({100, 101, 102, 103, 104});
  EXPECT_THAT(verdicts(before, timed_run({80, 81, 82, 83, 84})), ElementsAre("p: worse!"));
  EXPECT_THAT(verdicts(before, timed_run({98, 98, 99, 99, 99})), ElementsAre("p: worse"));
  EXPECT_THAT(verdicts(before, timed_run({60, 70, 80, 110, 120})), ElementsAre("p: not significant"));
  EXPECT_THAT(verdicts(before, timed_run({180, 181, 182, 183, 184})), ElementsAre("p: better"));

  const Outcome few = diff(timed_run({100, 101, 102}), timed_run({1, 2, 3}), "--fail-on 5%");
  EXPECT_EQ(few.status, 0);
  EXPECT_THAT(few.out, HasSubstr("too few repetitions"));
  EXPECT_THAT(few.err, HasSubstr("--repetitions 4"));
  EXPECT_EQ(gate(timed_run({100, 101, 102, 103}), timed_run({1, 2, 3, 4})), 1);
}

TEST_F(Diff, SpeedIsJudgedAgainstTheMachinesOwn) {
  const auto timed = [](double speed, double machine, int core_to_core = 40) {
    return result_with(fmt::format(
        R"("runs": [{{"policy": "p", "repetitions": [{}, {}, {}, {}, {}], "reference_speeds": [{}, {}, {}, {}, {}],
            "noise": {{"core_to_core_ns": {}}}, "threads": [{{"role": "source", "busy_ns": 9, "blocked_ns": 1}}]}}])",
        speed, 0.99 * speed, 0.6 * speed, speed, 0.7 * speed, machine, machine, 0.7 * machine, 0.99 * machine,
        0.8 * machine, core_to_core));
  };
  EXPECT_THAT(verdicts(timed(100, 400), timed(85, 400)), ElementsAre("p: worse!"));
  EXPECT_THAT(verdicts(timed(100, 400), timed(120, 405)), ElementsAre("p: better"));
  EXPECT_THAT(verdicts(timed(100, 400), timed(97, 400)), ElementsAre("p: not significant"));
  // A slower machine explains the first, and would have been no help to a program that waits for the clock.
  EXPECT_THAT(verdicts(timed(100, 400), timed(65, 310)), ElementsAre("p: not significant"));
  EXPECT_THAT(verdicts(timed(100, 400), timed(100, 310)), ElementsAre("p: not significant"));
  EXPECT_THAT(verdicts(timed(100, 400), timed(30, 310)), ElementsAre("p: worse!"));
  EXPECT_THAT(verdicts(timed(100, 400), timed(60, 400, 170)), ElementsAre("p: not tested"));
  EXPECT_THAT(verdicts(timed(100, 400), timed(10, 400, 170)), ElementsAre("p: worse!"));
}

TEST_F(Diff, ARelativeSpeedShowsWhatTheMachineHides) {
  const auto timed = [](double speed, double machine, double ratio) {
    return result_with(fmt::format(
        R"("runs": [{{"policy": "p", "repetitions": [{0}, {0}, {0}, {0}], "reference_speeds": [{1}, {1}, {1}, {1}],
            "relative_speed": {{"against": "q", "low": {2}, "median": {3}, "high": {4}}}}}])",
        speed, machine, 0.95 * ratio, ratio, 1.05 * ratio));
  };
  EXPECT_THAT(verdicts(timed(100, 400, 0.3), timed(70, 320, 0.255)),
              ElementsAre("p: not significant", "p: worse!"));
  EXPECT_THAT(verdicts(timed(100, 400, 0.3), timed(70, 320, 0.29)),
              ElementsAre("p: not significant", "p: not significant"));
  // It is the other policy that has gained, which fails no check.
  EXPECT_THAT(verdicts(timed(100, 400, 0.3), timed(100.5, 400, 0.2)),
              ElementsAre("p: not significant", "p: worse"));
}

TEST_F(Diff, ASourceThatHoldsAPolicyBackIsNoChange) {
  const auto timed = [](double speed, const char* bottleneck, double ratio, double in_workers) {
    return result_with(fmt::format(
        R"("runs": [{{"policy": "p", "repetitions": [{0}, {0}, {0}, {0}], "reference_speeds": [4, 4, 4, 4],
            "bottleneck": "{1}",
            "relative_speed": {{"against": "q", "low": {2}, "median": {2}, "high": {2}, "in_workers": {3}}}}}])",
        speed, bottleneck, ratio, in_workers));
  };
  const std::string before = timed(100, "worker", 0.27, 0.27);
  EXPECT_THAT(verdicts(before, timed(80, "source", 0.32, 0.27)),
              ElementsAre("p: not tested", "p: not significant"));
  EXPECT_THAT(verdicts(before, timed(50, "source", 0.2, 0.2)), ElementsAre("p: worse!", "p: worse!"));
}

TEST_F(Diff, LatencyIsJudgedOnlyOnTheVirtualClock) {
  const auto overload = [](const std::string& clock, int p99) {
    return result_with(fmt::format(
        R"("overload": {{"clock": "{}"}}, "runs": [{{"policy": "p", "latency_ns": {{"p99": {}}}}}])", clock,
        p99));
  };
  EXPECT_THAT(verdicts(overload("virtual", 10), overload("virtual", 20)), ElementsAre("p: worse!"));
  EXPECT_THAT(verdicts(overload("wall", 10), overload("wall", 20)), ElementsAre("p: not tested"));
}

// Deals the values in every way, and finds U from pairs rather than from ranks.
double p_by_enumeration(const Speeds& a, const Speeds& b) {
  Speeds all = a;
  all.insert(all.end(), b.begin(), b.end());
  const auto deviation = [&](unsigned chosen) {
    int lead = 0;
    for (std::size_t i = 0; i < all.size(); ++i) {
      for (std::size_t j = 0; j < all.size(); ++j) {
        if ((chosen >> i & 1U) > (chosen >> j & 1U) && all[i] != all[j]) lead += all[i] > all[j] ? 1 : -1;
      }
    }
    return std::abs(lead);
  };
  const int seen = deviation((1U << a.size()) - 1);
  double deals = 0;
  double as_far = 0;
  for (unsigned chosen = 0; chosen < 1U << all.size(); ++chosen) {
    if (std::cmp_not_equal(std::popcount(chosen), a.size())) continue;
    ++deals;
    if (deviation(chosen) >= seen) ++as_far;
  }
  return as_far / deals;
}

TEST_F(Diff, TheUTestEqualsEnumerationWithAndWithoutTies) {
  std::mt19937 random(1);
  const auto draw = [&](unsigned levels) {
    Speeds sample(1 + random() % 7);
    for (double& value : sample) value = static_cast<double>(1 + random() % levels);
    return sample;
  };
  Json before = Json::array();
  Json after = Json::array();
  for (const unsigned levels : {1U, 2U, 3U, 6U, 1000U}) {
    for (int round = 0; round < 40; ++round) {
      before.push_back({{"memory", before.size()}, {"repetitions", draw(levels)}});
      after.push_back({{"memory", after.size()}, {"repetitions", draw(levels)}});
    }
  }
  const Field found =
      changes(result_with("\"runs\": " + before.dump()), result_with("\"runs\": " + after.dump()));
  ASSERT_EQ(found.size(), before.size());
  for (std::size_t at = 0; at < found.size(); ++at) {
    EXPECT_NEAR(
        found[at]["p_value"].number(),
        p_by_enumeration(before[at]["repetitions"].get<Speeds>(), after[at]["repetitions"].get<Speeds>()),
        1e-12)
        << before[at] << after[at];
  }
}

TEST_F(Diff, LargeSamplesUseTheNormalApproximationWithTies) {
  // Each value from 10 to 49 is tied with one of the other sample. U is 800, against a mean of 1,250.
  Speeds a(50);
  Speeds b(50);
  std::iota(a.begin(), a.end(), 0);
  std::iota(b.begin(), b.end(), 10);
  const double variance = 50.0 * 50 / 12 * (101 - 40.0 * (8 - 2) / (100 * 99));
  EXPECT_NEAR(changes(timed_run(a), timed_run(b))[0]["p_value"].number(),
              std::erfc(449.5 / std::sqrt(2 * variance)), 1e-12);
}

TEST_F(Diff, ListsUnmatchedRunsAndFailsForThoseThatVanished) {
  const std::string before = result_with(R"("runs": [{"policy": "a", "memory": 2, "recall": 1},
      {"policy": "a", "memory": 2, "recall": 0.5}, {"policy": "b", "memory": 2, "recall": 1}])");
  const std::string after = result_with(R"("runs": [{"policy": "b", "memory": 3, "recall": 1},
      {"policy": "a", "memory": 2.0, "recall": 1}, {"policy": "a", "memory": 2, "recall": 0.5}])");
  EXPECT_THAT(verdicts(before, after), ElementsAre("a memory=2: same", "a memory=2: same",
                                                   "b memory=2: vanished!", "b memory=3: added"));
  EXPECT_THAT(diff(before, after).out,
              AllOf(HasSubstr("2 runs matched"), HasSubstr("vanished"), HasSubstr("added")));
  EXPECT_THAT(diff(before, after, "--format csv").out,
              AllOf(HasSubstr("label,measure,old,new,change,p_value,verdict,fails,error,run_kind,run_policy"),
                    HasSubstr("b memory=2,,,,,,vanished,false,,run,b,2\n")));
}

std::string sweep_point(const std::string& values, const std::string& status,
                        const std::string& recall = "1") {
  return fmt::format(
      R"({{"experiment": "e", "point": {{{}}}, "status": "{}", "error": "no trace", "result": {}}})", values,
      status, one_run("\"recall\": " + recall));
}

std::string sweep_of(const std::vector<std::string>& points) {
  return result_with(fmt::format(R"("results": [{}])", joined(points, ",")), "sweep");
}

TEST_F(Diff, MatchesSweepsByExperimentAndPoint) {
  const std::string before = sweep_of({sweep_point(R"("a": 1, "b": 2)", "done"),
                                       sweep_point(R"("a": 2)", "done"), sweep_point(R"("a": 3)", "done"),
                                       sweep_point(R"("a": 4)", "failed"), sweep_point(R"("a": 5)", "done")});
  const std::string after = sweep_of({sweep_point(R"("a": 6)", "pending"), sweep_point(R"("a": 4)", "done"),
                                      sweep_point(R"("a": 3)", "pending"), sweep_point(R"("a": 2)", "failed"),
                                      sweep_point(R"("b": 2, "a": 1.0)", "done", "0.5")});
  EXPECT_THAT(verdicts(before, after), ElementsAre("e a=1 b=2 p: worse!", "e a=2: failed!", "e a=3: pending!",
                                                   "e a=4 p: added", "e a=5 p: vanished!", "e a=6: pending"));
  EXPECT_THAT(diff(before, after).out, HasSubstr("e a=2 failed: no trace"));
}

TEST_F(Diff, ReadsSweepFoldersPackedFilesAndStandardInput) {
  write("t.csv", kPaperExample);
  write("e.toml", "format = 1\ncommand = 'bound join'\ntrace = 't.csv'\nwindow = [2, 3]\nmemory = 2\n");
  ASSERT_EQ(run("sweep e.toml --out a").status, 0);
  const Outcome outcome = shell("gzip <a/result.json | spillway diff a - --fail-on 0");
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(outcome.out, HasSubstr("2 runs matched"));
}

TEST_F(Diff, WarnsWhereMachinesBuildsOrInputsDiffer) {
  const std::string before =
      result_with(R"("environment": {"cpu": "A", "compiler": "X"}, "input": {"events": 1})");
  EXPECT_EQ(diff(before, before).err, "");
  EXPECT_THAT(
      diff(before, result_with(R"("environment": {"cpu": "B", "compiler": "Y"}, "input": {"events": 2})"))
          .err,
      AllOf(HasSubstr("the machines differ: environment.cpu was 'A' and is 'B'"),
            HasSubstr("the builds differ"), HasSubstr("the inputs differ")));
}

TEST_F(Diff, RefusesWhatIsNoResult) {
  write("good.json", one_run(R"("recall": 1)"));
  const std::vector<std::pair<std::string, std::string>> cases{
      {"", "empty"},
      {kPaperExample, "does not begin as a JSON object"},
      {"{\n\"format\": 1,\n", "line 3"},
      {R"({"format": 1e999})", "not valid JSON"},
      {"{\"a\":" + std::string(200000, '['), "nested more than 64 deep"},
      {R"({"format": "1"})", "not a Spillway result"},
      {R"({"format": 1.0})", "names no \"command\""},
      {R"({"format": 2, "command": "compare join"})", "use a newer spillway"},
      {result_with(R"("tables": [])", "inspect"), "has no runs"},
      {result_with(R"("runs": [])", "bench join"), "of the same command"}};
  for (const auto& [text, why] : cases) {
    write("bad.json", text);
    EXPECT_THAT(refusal("diff good.json bad.json"), AllOf(HasSubstr("bad.json"), HasSubstr(why)));
  }
  EXPECT_THAT(refusal("diff good.json ."), HasSubstr("no result.json"));
  EXPECT_THAT(refusal("diff good.json absent.json"), HasSubstr("absent.json"));
  EXPECT_THAT(refusal("diff good.json"), HasSubstr("two results"));
  EXPECT_THAT(refusal("diff - -"), HasSubstr("standard input"));
  EXPECT_THAT(refusal("diff good.json good.json --fail-on 5"), HasSubstr("--fail-on"));
}

TEST_F(Diff, NamesStayText) {
  const std::string named =
      result_with(fmt::format(R"("runs": [{{"policy": "=\u001b\"{}"}}])", std::string(99, '[')));
  for (const std::string format : {"table", "json", "csv"}) {
    const Outcome outcome = diff(named, one_run(R"("recall": 1)"), "--format " + format);
    EXPECT_THAT(outcome.out, AllOf(HasSubstr("[[["), Not(HasSubstr("\x1b")))) << outcome.err;
  }
}

TEST_F(Diff, NoFieldOfTheWrongTypeCrashesIt) {
  const Json good = Json::parse(
      result_with(R"("results": [{"experiment": "e", "point": {"a": 1}, "status": "done", "host": "h",
      "result": {"environment": {"plugins": [{"hash": "0"}]}, "overload": {"clock": "wall"}, "queries": [{"group": ["g"]}],
                 "runs": [{"policy": "p", "recall": 1, "missing": 0, "repetitions": [1], "latency_ns": {"p99": 1}}],
                 "bounds": [{"memory": 1, "importance": {"lower": 1}}], "sizing": [{"best_ttl": true}]}},
      {"status": "failed", "error": "x"}])",
                  "sweep"));
  Json spoiled = good;
  const Json leaves = good["results"].flatten();
  for (const auto& leaf : leaves.items()) {
    for (Json::json_pointer at(leaf.key()); !at.empty(); at.pop_back()) {
      for (const Json& wrong : Json::parse(R"([null, true, -1e308, "x", [], [[1], "x"], {"a": {}}])")) {
        Json entries = good["results"];
        entries[at] = wrong;
        spoiled["results"].insert(spoiled["results"].end(), entries.begin(), entries.end());
      }
    }
  }
  Json reversed = spoiled;
  std::reverse(reversed["results"].begin(), reversed["results"].end());
  for (const std::string format : {"table", "json", "csv"}) {
    const Outcome outcome = diff(spoiled.dump(), reversed.dump(), "--format " + format);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_THAT(outcome.out, HasSubstr("failed"));
  }
}

}  // namespace
}  // namespace spillway::testing
