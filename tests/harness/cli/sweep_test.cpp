#include <filesystem>

#include <spillway/tests/harness/cli/program.hpp>

namespace spillway::testing {
namespace {

class Sweep : public Program {
 protected:
  void SetUp() override {
    std::filesystem::create_directory(path("in [1]"));
    write("in [1]/a.csv", kPaperExample);
    write("in [1]/b.csv", kPaperExample + "5,R,3\n");
    write("in [1]/e.toml", kGrid);
  }

  [[nodiscard]] Field results_in(const std::string& folder) const {
    return read_json(path(folder + "/result.json"))["results"];
  }

  [[nodiscard]] Field findings_in(const std::string& folder) const {
    const Field results = results_in(folder);
    EXPECT_EQ(results.size(), 6U) << folder;
    return without_timings(results);
  }

  const std::string kGrid = R"(command = "compare join"
trace = ["a.csv", "b.csv"]
window = 3
step = "tick"
memory = 2
no-bound = true
policies = ["prob", { name = "ttl", left = [0, 1] }]
)";
  const std::string kCall = "sweep 'in [1]/e.toml' ";
};

TEST_F(Sweep, GivesWhatTheCommandsGiveInTheFilesOrder) {
  EXPECT_THAT(run(kCall + "--out out").out, HasSubstr("6 runs: 6 done now"));
  const auto results = results_in("out");
  ASSERT_EQ(results.size(), 6U);
  std::size_t at = 0;
  for (const std::string trace : {"a.csv", "b.csv"}) {
    for (const std::string policy : {"prob", "ttl:left=0", "ttl:left=1"}) {
      const auto direct = json(fmt::format(
          "compare join 'in [1]/{}' --window 3 --step tick --memory 2 --policies {}", trace, policy));
      const Field point = results[at]["point"];
      EXPECT_THAT(point.names(), ::testing::ElementsAre("policies", "trace"));
      EXPECT_EQ(point["trace"].text(), trace);
      EXPECT_EQ(point["policies"].text(), policy);
      EXPECT_EQ(results[at++]["result"]["runs"][0]["results"].number(),
                direct["runs"][0]["results"].number());
    }
  }
}

TEST_F(Sweep, ADryRunListsTheRunsAndWritesNothing) {
  const Outcome outcome = run(kCall + "--out out --dry-run");
  EXPECT_THAT(outcome.out, AllOf(HasSubstr("6 runs"), HasSubstr("ttl:left=1")));
  EXPECT_FALSE(std::filesystem::exists(path("out")));
}

TEST_F(Sweep, ResumesAndRerunsOnlyWhatIsDamagedOrChanged) {
  ASSERT_EQ(run(kCall + "--out out").status, 0);
  const auto first = findings_in("out");
  write("out/runs/" + first[0]["id"].text() + ".json", R"({"format": 1, "status": "do)");
  std::filesystem::remove(path("out/runs/" + first[1]["id"].text() + ".json"));
  EXPECT_THAT(run(kCall + "--out out").out, HasSubstr("2 done now, 4 stored before"));
  EXPECT_EQ(findings_in("out"), first);

  write("in [1]/b.csv", kPaperExample + "5,R,2\n");
  EXPECT_THAT(run(kCall + "--out out").out, HasSubstr("3 done now, 3 stored before"));
  // One more byte makes another build.
  EXPECT_THAT(shell(fmt::format("cp {} other && echo >>other && ./other {} --out out",
                                shell_word(SPILLWAY_PROGRAM), kCall))
                  .out,
              HasSubstr("6 done now"));
}

TEST_F(Sweep, AFailedRunSpoilsNoOtherAndIsTriedAgain) {
  std::filesystem::remove(path("in [1]/b.csv"));
  const Outcome outcome = run(kCall + "--out out");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.out, HasSubstr("3 done now, 0 stored before, 3 failed"));
  EXPECT_THAT(results_in("out")[3]["error"].text(), HasSubstr("b.csv"));
  write("in [1]/b.csv", kPaperExample);
  EXPECT_THAT(run(kCall + "--out out").out, HasSubstr("3 done now, 3 stored before, 0 failed"));
}

// The test holds the host's lock, so no run starts until the trace has changed. The sweep makes `runs` after
// it has hashed its inputs.
TEST_F(Sweep, ARunWhoseInputChangesMeanwhileFails) {
  const Outcome outcome = shell(fmt::format(
      "mkdir -p out/locks; exec 3>out/locks/$(uname -n); flock 3; spillway {} --out out 3>&- & "
      "until [ -d out/runs ]; do sleep 0.01; done; echo 6,R,1 >>'in [1]/b.csv'; flock -u 3; wait $!",
      kCall));
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.out, AllOf(HasSubstr("'b.csv' changed during the sweep"), HasSubstr("3 done now")));
}

TEST_F(Sweep, ShardsAddUpToTheWhole) {
  ASSERT_EQ(run(kCall + "--out whole").status, 0);
  EXPECT_THAT(run(kCall + "--out parts --shard 2/4").out,
              HasSubstr("2 done now, 0 stored before, 0 failed, 4 pending"));
  EXPECT_TRUE(read_json(path("parts/result.json"))["partial"].flag());
  // A bare `wait` succeeds whatever the jobs did.
  ASSERT_EQ(shell(fmt::format(
                      "for shard in 1 3 4; do spillway {} --out parts --shard $shard/4 & pids=\"$pids $!\"; "
                      "done; failed=0; for pid in $pids; do wait $pid || failed=1; done; exit $failed",
                      kCall))
                .status,
            0);
  EXPECT_EQ(findings_in("parts"), findings_in("whole"));
}

TEST_F(Sweep, ShardsAndDryRunsWorkInsideAStepOfSeveralTasks) {
  for (const std::string launcher : {"SLURM_STEP_NUM_TASKS=2", "PMI_SIZE=2", "PMIX_RANK=1"}) {
    const std::string start = "export " + launcher + "; spillway " + kCall;
    EXPECT_THAT(shell(start + "--dry-run").out, HasSubstr("6 runs")) << launcher;
    EXPECT_THAT(shell(fmt::format("{}--shard 2/2 --out {}", start, launcher)).out, HasSubstr("3 done now"))
        << launcher;
    EXPECT_THAT(shell(start + "--out all").err, HasSubstr("--shard")) << launcher;
  }
}

#ifdef SPILLWAY_MPIEXEC
TEST_F(Sweep, ThreeRanksGiveTheResultOfOneMachine) {
  const std::string launch = fmt::format(
      "{} --allow-run-as-root --oversubscribe --bind-to none --mca plm isolated --mca btl self,vader --mca "
      "oob_tcp_if_include lo -np 3 {} {}",
      SPILLWAY_MPIEXEC, shell_word(SPILLWAY_PROGRAM), kCall);
  ASSERT_EQ(run(kCall + "--out one").status, 0);
  const Outcome outcome = shell(launch + "--out many");
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_EQ(outcome.out,
            "6 runs: 6 done now, 0 stored before, 0 failed, 0 pending.\nThe result is many/result.json\n\n" +
                run("summarize one").out);
  EXPECT_EQ(findings_in("many"), findings_in("one"));

  write("in [1]/e.toml", kGrid + "windw = 3\n");
  EXPECT_EQ(shell(launch + "--out many").status, 2);
}
#endif

TEST_F(Sweep, EveryCommandOfTheFirstFormatRunsAndOnlyTimedRunsHaveAHost) {
  ASSERT_EQ(run(R"(sweep "$data"/formats/experiment-1.toml --out out)").status, 0);
  const auto results = results_in("out");
  const auto stored = read_json(data_path("formats/sweep-1/result.json"))["results"];
  ASSERT_EQ(stored.size(), 4U);
  ASSERT_EQ(results.size(), stored.size());
  for (std::size_t at = 0; at < results.size(); ++at) {
    for (const char* field : {"experiment", "point", "status"})
      EXPECT_EQ(results[at][field], stored[at][field]);
    EXPECT_EQ(results[at]["result"]["exact"], stored[at]["result"]["exact"]);
    EXPECT_EQ(results[at].has("host"), results[at]["experiment"].text() == "timed");
  }

  // A run that the first format stored is taken up as it is.
  const std::string stored_run =
      read_file(data_path("formats/sweep-1/runs/" + stored[0]["id"].text() + ".json"));
  write("out/runs/" + results[0]["id"].text() + ".json", stored_run);
  EXPECT_THAT(run(R"(sweep "$data"/formats/experiment-1.toml --out out)").out, HasSubstr(" 0 done now"));
  EXPECT_EQ(results_in("out")[0]["result"], stored[0]["result"]);
}

TEST_F(Sweep, AWrongFileIsRefusedWithItsLine) {
  const auto refusal_of = [&](const std::string& text) {
    write("in [1]/e.toml", text);
    return refusal(kCall + "--dry-run");
  };
  EXPECT_THAT(refusal_of(kGrid + "sead = 3\n"),
              AllOf(HasSubstr("line 8"), HasSubstr("the nearest is 'seed'")));
  EXPECT_THAT(refusal_of("\ncomand = 'compare join'\n"),
              AllOf(HasSubstr("line 2"), HasSubstr("the nearest is 'command'")));
  EXPECT_THAT(refusal_of(kGrid + "seed = []\n"), AllOf(HasSubstr("line 8"), HasSubstr("empty list")));
  EXPECT_THAT(refusal_of(kGrid + "rows = 3\n"), HasSubstr("true or false"));
  EXPECT_THAT(refusal_of(kGrid + "workload = 'zipf'\n"), HasSubstr("one of trace, workload"));
  EXPECT_THAT(refusal_of("format = 2\n" + kGrid), HasSubstr("newer"));
  EXPECT_THAT(refusal(kCall + "--out out --shard 0/4"), HasSubstr("from 1 to N"));
}

TEST_F(Sweep, TheManualShowsItsExample) {
  const std::string example = read_file(SPILLWAY_SOURCE_DIR "/docs/examples/sweep.toml");
  ASSERT_NE(example, "");
  EXPECT_THAT(read_file(SPILLWAY_SOURCE_DIR "/docs/sweeps.md"), HasSubstr(example));
}

}  // namespace
}  // namespace spillway::testing
