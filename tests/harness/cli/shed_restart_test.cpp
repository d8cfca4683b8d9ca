// The filter's checkpoints, against an unbroken run of the same command.
#include <algorithm>
#include <filesystem>
#include <set>

#include <spillway/core/support/random.hpp>
#include <spillway/tests/harness/cli/program.hpp>

namespace spillway::testing {
namespace {

#ifdef __SANITIZE_ADDRESS__
constexpr int kKillsOfEach = 1;
#else
constexpr int kKillsOfEach = 10;
#endif

class Restarts : public Program {
 protected:
  static constexpr const char* kFiles = " --out out --rejects rejects --state state";

  Restarts() {
    std::filesystem::create_directory_symlink(SPILLWAY_PLUGIN_DIR, path("lib"));
    write("l.csv", "time,key,value,share,note\n" + rows(1, 0, 3000));
    write("r.csv", "time,key,value,share,note\n" + rows(2, 0, 3000));
  }

  // Of about 200 bytes, so that there are ten batches. Some are late, leaping or bad.
  static std::string rows(std::uint64_t seed, std::uint64_t first, std::uint64_t end,
                          bool has_faults = true) {
    std::string text;
    for (std::uint64_t at = first; at < end; ++at) {
      Random random(seed << 32U | at);
      std::uint64_t time = 100 + at - (random.below(6) == 0 ? random.below(12) : 0);
      if (has_faults && at % 97 > 93) time += 900'000'000;
      const std::uint64_t key = random.below(1 + random.below(60));
      text += fmt::format("{},{}{},{},0.{},{:x<{}}\n",
                          has_faults && at % 211 == 210 ? "soon" : std::to_string(time),
                          key % 3 == 0 ? "a-key-that-is-long-" : "k", key, random.below(50), random.below(10),
                          at, random.below(360));
    }
    return text;
  }

  [[nodiscard]] Outcome with_fault(const std::string& kind, std::uint64_t call,
                                   const std::string& command) const {
    return shell(
        fmt::format("rm -f calls; ASAN_OPTIONS=verify_asan_link_order=0 LD_PRELOAD=lib/disk_faults.so "
                    "DISK_LOG=calls DISK_FAULT={} "
                    "DISK_FAULT_AT={} {} shed {} --checkpoint-every 1ns",
                    kind, call, shell_word(SPILLWAY_PROGRAM), command));
  }

  [[nodiscard]] std::vector<std::string> calls() const {
    std::vector<std::string> lines = split(read_file(path("calls")), '\n');
    lines.pop_back();
    return lines;
  }

  // A digest of both files, and the summary.
  [[nodiscard]] std::string result_of(const Outcome& outcome) const {
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return shell("cksum out rejects").out + outcome.err.substr(outcome.err.rfind("spillway: read"));
  }

  [[nodiscard]] std::string unbroken(const std::string& query) const {
    EXPECT_EQ(shell("rm -rf state").status, 0);
    return result_of(run("shed " + query + " --out out --rejects rejects"));
  }

  // Leaves a checkpoint from the middle of the run.
  void stop_midway(const std::string& query, std::uint64_t call = 6) const {
    const Outcome stopped = with_fault("term", call, query + kFiles);
    ASSERT_EQ(stopped.status, 143) << stopped.err;
  }

  [[nodiscard]] std::string files() const { return shell("cksum out rejects state/*").out; }

  void expect_refused(const std::string& arguments, const ::testing::Matcher<std::string>& says) const {
    const std::string before = files();
    EXPECT_THAT(refusal("shed " + arguments), says);
    EXPECT_EQ(files(), before) << arguments;
  }

  // Kills run after run at seeded calls, each going on from the last, until one ends.
  void expect_to_survive_kills(const std::string& query) {
    SCOPED_TRACE(query);
    const std::string expected = unbroken(query);
    EXPECT_GT(read_file(path("out")).size(), 500U);
    EXPECT_EQ(result_of(with_fault("none", 0, query + kFiles)), expected);
    const std::uint64_t all_calls = calls().size();
    for (int kills = 0; kills < kKillsOfEach;) {
      ASSERT_EQ(shell("rm -rf state out rejects").status, 0);
      Outcome outcome{.status = 137, .out = "", .err = ""};
      for (; outcome.status == 137; ++kills) {
        outcome = with_fault("kill", 1 + random_.below(all_calls), query + kFiles);
        if (outcome.status == 137) killed_at_.insert(calls().back());
        resumed_ += outcome.err.find("going on from") != std::string::npos ? 1 : 0;
      }
      --kills;
      ASSERT_EQ(result_of(outcome), expected);
    }
  }

  [[nodiscard]] std::vector<std::string> policies_for(const std::string& query) const {
    std::vector<std::string> names;
    const Field listed = json("list");
    for (const Field& one : listed["policies"].items()) {
      if (one["operator"].text() == query && !one["name"].text().ends_with("-oracle"))
        names.push_back(one["name"].text());
    }
    EXPECT_GE(names.size(), 11U);
    return names;
  }

  const std::string join_ = "join l.csv r.csv --between -200,300 --lateness 5 --skip-bad --memory 40";
  Random random_{7};
  std::set<std::string> killed_at_;
  int resumed_ = 0;
};

TEST_F(Restarts, EveryJoinPolicySurvivesKills) {
  for (const std::string& policy : policies_for("join")) {
    expect_to_survive_kills(join_ + " --weight value --completeness share --policy " + policy);
  }
  EXPECT_GT(resumed_, 3 * kKillsOfEach);
  if (kKillsOfEach == 1) return;
  EXPECT_THAT(killed_at_,
              IsSupersetOf({"write out", "write rejects", "write checkpoint.new", "sync checkpoint.new",
                            "rename checkpoint.previous", "rename checkpoint"}));
}

TEST_F(Restarts, EveryJoinPolicySurvivesKillsUnderABudget) {
  for (const std::string& policy : policies_for("join")) {
    expect_to_survive_kills(
        "join l.csv r.csv --between 3,900 --skip-bad --budget 90kB --audit 50% --weight value --class share "
        "--completeness share --policy " +
        policy);
  }
}

TEST_F(Restarts, EveryPolicyOfThreeStreamsSurvivesKills) {
  const Field listed = json("list");
  for (const Field& policy : listed["multi_policies"].items()) {
    expect_to_survive_kills(
        "join l.csv r.csv l.csv --between -20,30 --between 1,40 --lateness 5 --skip-bad --memory 40 "
        "--policy " +
        policy["name"].text());
  }
  EXPECT_GT(resumed_, kKillsOfEach);
}

TEST_F(Restarts, SeveralStatisticsSurviveKills) {
  const std::string query =
      "aggregate l.csv r.csv --value value,share --function avg,median --group key --every 200 --lateness 5 "
      "--skip-bad --answers --all-windows ";
  expect_to_survive_kills(query + "--load 3 --over 500");
  expect_to_survive_kills(query + "--policy swinging-door:tolerance=9");
}

TEST_F(Restarts, EverySamplerSurvivesKills) {
  for (const std::string& sampler : policies_for("aggregate")) {
    const std::string query =
        "aggregate l.csv r.csv --load 3 --group key --every 200 --accuracy share --lateness 5 --skip-bad "
        "--policy " +
        sampler;
    expect_to_survive_kills(query);
    expect_to_survive_kills(query + " --answers --over 500");
  }
}

TEST_F(Restarts, EveryKindOfQueryAndInputSurvivesKills) {
  ASSERT_EQ(shell("mkdir parts; cp l.csv r.csv parts; gzip -k l.csv; sed 's/$/\\r/' r.csv >crlf.csv; "
                  "{ head -n 1500 r.csv; tail -n +1501 r.csv | sed '1i time,key,value,share,note' | "
                  "awk -F, -v OFS=, '{ print $2, $1, $3, $4, $5 }'; } >headers.csv; "
                  "awk -F, 'NR > 1 { printf "
                  "\"{\\\"time\\\":\\\"%s\\\",\\\"key\\\":\\\"%s\\\",\\\"note\\\":\\\"%s\\\"}\\n\", $1, $2, "
                  "$5 }' r.csv >r.jsonl; "
                  "sed '2500s/,/.5,/' r.csv >fraction.csv")
                .status,
            0);
  for (const std::string query :
       {"join l.csv.gz crlf.csv --window 50 --memory 9 --outer full --match first --audit 50%",
        "join l.csv headers.csv --window 50 --memory 9 --step tick --split even --policy max-completeness "
        "--cadence 9",
        "join parts r.jsonl --window 50 --memory 20 --lateness 20",
        "join l.csv fraction.csv --window 50 --memory 20 --lateness 20 --policy fifo",
        "join l.csv r.csv --window 50 --memory 20 --function avg --value left_value --group right_key "
        "--every 100 "
        "--over 300",
        "join l.csv r.csv --window 50 --memory 20 --plugin lib/least_matched.so --policy least-matched",
        "aggregate parts --load 2 --group note --policy deadband --budget 300kB",
        "aggregate l.csv --load 2 --plugin lib/coin.so --policy coin"})
    expect_to_survive_kills(query + " --skip-bad");
}

TEST_F(Restarts, TheCheckpointsOfEveryVersionGoOn) {
  ASSERT_EQ(shell("mkdir old; tar -x -C old -f \"$data\"/formats/checkpoint-1.tar.xz").status, 0);
  const std::vector<std::string> commands = split(shell("ls old/*/command").out, '\n');
  ASSERT_EQ(commands.size(), 42U);
  for (const std::string& command : std::span(commands).first(commands.size() - 1)) {
    const std::string enter =
        "cd " + command.substr(0, command.rfind('/')) + " && spillway shed $(cat command)";
    const Outcome resumed = shell(enter + " --state state && cksum out rejects");
    EXPECT_THAT(resumed.err, HasSubstr("going on from")) << command;
    EXPECT_EQ(resumed.status, 0) << resumed.err;
    EXPECT_EQ(resumed.out, shell(enter + " && cksum out rejects").out) << command;
  }
}

TEST_F(Restarts, AllIsSyncedBeforeTheRenameAndTheOneBeforeIsKept) {
  ASSERT_EQ(with_fault("none", 0, join_ + kFiles).status, 0);
  const std::vector<std::string> all = calls();
  ASSERT_GT(all.size(), 8U);
  EXPECT_THAT(std::vector(all.end() - 8, all.end()),
              ElementsAre("write checkpoint.new", "sync out", "sync rejects", "sync checkpoint.new",
                          "rename checkpoint.spare", "rename checkpoint.previous", "rename checkpoint",
                          "sync state"));
  EXPECT_EQ(shell("ls state").out, "checkpoint\ncheckpoint.previous\nlock\n");
}

TEST_F(Restarts, SigtermSavesAndARunThatHasEndedChangesNothing) {
  const std::string query = join_ + " --outer left";
  const std::string expected = unbroken(query);
  const std::string whole = read_file(path("out"));
  // No checkpoint falls due by the clock.
  const Outcome stopped =
      shell(fmt::format("ASAN_OPTIONS=verify_asan_link_order=0 LD_PRELOAD=lib/disk_faults.so DISK_FAULT=term "
                        "DISK_FAULT_AT=5 {} shed {}{}",
                        shell_word(SPILLWAY_PROGRAM), query, kFiles));
  EXPECT_EQ(stopped.status, 143);
  EXPECT_THAT(whole, StartsWith(read_file(path("out"))));
  const Outcome resumed = run("shed " + query + kFiles + " --threads 1");
  EXPECT_THAT(resumed.err, HasSubstr("going on from the checkpoint in state, after"));
  EXPECT_EQ(result_of(resumed), expected);
  const std::string before = files() + shell("stat -c %y out rejects state/checkpoint").out;
  const Outcome again = run("shed " + query + kFiles);
  EXPECT_THAT(again.err, HasSubstr("had ended, so nothing was changed"));
  EXPECT_EQ(result_of(again), expected);
  EXPECT_EQ(files() + shell("stat -c %y out rejects state/checkpoint").out, before);
  write("r.csv", read_file(path("r.csv")) + rows(2, 3000, 3001));
  expect_refused(query + kFiles, HasSubstr("r.csv has grown, but the run in state had ended"));
}

TEST_F(Restarts, AnInputThatHasGrownIsReadOn) {
  ASSERT_EQ(shell("mkdir parts").status, 0);
  write("parts/a.csv", "time,key,value,share,note\n" + rows(3, 0, 9));
  // It is read to its end, and its last row has no line end yet.
  for (const std::string name : {"r.csv", "parts/b.csv"}) {
    const std::string query =
        fmt::format("join l.csv {} --window 90 --skip-bad --memory 40", name == "r.csv" ? name : "parts");
    const std::string all = "time,key,value,share,note\n" + rows(2, 0, 5000);
    write(name, all);
    const std::string expected = unbroken(query);
    write(name, all.substr(0, all.find('\n', 250'000)));
    stop_midway(query, 2);
    write(name, all);
    EXPECT_EQ(result_of(run("shed " + query + kFiles)), expected) << name;
  }
}

TEST_F(Restarts, WhatDoesNotFitTheCheckpointIsRefused) {
  stop_midway(join_);
  const std::string same = join_ + kFiles;
  expect_refused(same + " --policy fifo",
                 HasSubstr("made with --policy adaptive, and this call has --policy fifo"));
  expect_refused(same + " --seed 2", HasSubstr("made with no --seed, and this call has --seed 2"));
  expect_refused(std::string("aggregate l.csv --load 2") + kFiles,
                 HasSubstr("made with shed join of 2 inputs"));
  expect_refused(join_ + " --out out --state state", HasSubstr("no --rejects"));
  const std::string text = read_file(path("r.csv"));
  for (const std::string& changed :
       {text.substr(0, 9000), std::string(text).replace(text.find('x', 100'000), 1, "y")}) {
    write("r.csv", changed);
    expect_refused(same, HasSubstr("r.csv has changed in the part that was read"));
  }
  write("r.csv", text);
  ASSERT_EQ(shell("cp out kept; truncate -s -1 out").status, 0);
  expect_refused(same, HasSubstr("out does not have the"));
  const Outcome second =
      shell("cp kept out; flock state/lock " + shell_word(SPILLWAY_PROGRAM) + " shed " + same);
  EXPECT_EQ(second.status, 2);
  EXPECT_THAT(second.err, HasSubstr("in use by another process"));
  EXPECT_EQ(read_file(path("out")), read_file(path("kept")));
  EXPECT_THAT(refusal("shed " + join_ + " --checkpoint-every 1s"), HasSubstr("needs --state"));
  EXPECT_THAT(refusal("shed " + join_ + " --out r.csv"), HasSubstr("would overwrite an input"));
  EXPECT_THAT(refusal("shed " + join_ + " --out x --rejects ./x"), HasSubstr("both name"));
  EXPECT_THAT(refusal("shed join . --window 5 --memory 5 --out new --state ../state"),
              HasSubstr("would be read as a part of ."));
  EXPECT_THAT(refusal("shed join '*.csv' --window 5 --memory 5 --out new.csv --state state"),
              HasSubstr("would be read as a part of"));
  expect_refused("join nowhere.csv --window 5 --memory 5 --out out --rejects rejects",
                 HasSubstr("nowhere.csv"));
  // It inherits a function that would miss any state of its own.
  EXPECT_THAT(refusal("shed " + same + " --plugin lib/copies.so --policy prob-copy"),
              HasSubstr("prob-copy cannot save"));
  EXPECT_THAT(
      refusal("shed aggregate l.csv --load 2 --state s --plugin lib/copies.so --policy balanced-copy"),
      HasSubstr("cannot save"));
}

TEST_F(Restarts, DamageNamesTheOneBeforeFromWhichItGoesOn) {
  const std::string expected = unbroken(join_);
  stop_midway(join_);
  stop_midway(join_, 2);
  const std::string sound = read_file(path("state/checkpoint"));
  std::string flipped = sound;
  flipped[sound.size() / 2] ^= 1;
  for (const std::string& damaged :
       {flipped, sound.substr(0, sound.size() - 1), sound.substr(0, 26), std::string()}) {
    write("state/checkpoint", damaged);
    expect_refused(join_ + kFiles,
                   AllOf(HasSubstr("state/checkpoint is damaged"), HasSubstr("state/checkpoint.previous")));
  }
  std::filesystem::remove(path("state/checkpoint"));
  EXPECT_EQ(result_of(run("shed " + join_ + kFiles)), expected);
}

TEST_F(Restarts, AFullDiskIsAnErrorAndLosesNothing) {
  const std::string expected = unbroken(join_);
  for (std::uint64_t call = 1; call < 30; call += kKillsOfEach == 1 ? 9 : 2) {
    ASSERT_EQ(shell("rm -rf state").status, 0);
    const Outcome full = with_fault("full", call, join_ + kFiles);
    EXPECT_EQ(full.status, 1) << call;
    EXPECT_THAT(full.err, AllOf(HasSubstr("cannot write"), HasSubstr("No space left")));
    EXPECT_FALSE(std::filesystem::exists(path("state/checkpoint.new")));
    EXPECT_THAT("\n" + read_file(path("out")), EndsWith("\n"));
    EXPECT_EQ(result_of(run("shed " + join_ + kFiles)), expected) << call;
  }
}

TEST_F(Restarts, AfterABadRowItGoesOnWithSkipBad) {
  write("l.csv",
        "time,key,value,share,note\n" + rows(1, 0, 2500, false) + "9,k\n" + rows(1, 2500, 3000, false));
  const std::string query = "aggregate l.csv --load 2 --group key --lateness 20";
  const std::string expected = unbroken(query + " --skip-bad");
  EXPECT_THAT(with_fault("none", 0, query + kFiles).err, HasSubstr("line 2502"));
  const Outcome resumed = run("shed " + query + kFiles + " --skip-bad");
  EXPECT_THAT(resumed.err, HasSubstr("going on from"));
  EXPECT_EQ(result_of(resumed), expected);
}

TEST_F(Restarts, PipesGoOnFromTheStateAndSayWhatIsInDoubt) {
  const auto part = [&](const std::string& name, std::uint64_t seed, std::uint64_t first, std::uint64_t end) {
    std::string text = "time,key\n";
    for (std::uint64_t at = first; at < end; ++at)
      text += fmt::format("{},{}\n", at, Random(seed + at).below(1 + at % 30));
    write(name, text);
  };
  const std::string query = "--window 40 --memory 9 --outer full";
  const auto from_pipes = [&](const std::string& flags) {
    return shell(fmt::format("bash -c '\"$0\" shed join <(cat a) <(sleep 0.1; cat b) {} {}' {}", query, flags,
                             shell_word(SPILLWAY_PROGRAM)));
  };
  part("a", 1, 0, 2000);
  part("b", 9000, 0, 2000);
  const std::string expected = run("shed join a b " + query).out;
  for (const std::uint64_t first : {0U, 1000U}) {
    part("a", 1, first, first + 1000);
    part("b", 9000, first, first + 1000);
    const Outcome outcome = from_pipes("--state state --out out");
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_EQ(outcome.err.find("are missed unless they are sent again") != std::string::npos, first > 0)
        << outcome.err;
    if (first == 0) write("out", read_file(path("out")) + "half a ro");
  }
  EXPECT_EQ(read_file(path("out")), expected);
  // A bad row in one pipe, before the other has shown its columns again.
  const std::string before = files();
  EXPECT_THAT(shell("mkfifo silent; exec 3<>silent; printf 'time,key\\nsoon,1\\n' | "
                    "spillway shed join - silent --state state --out out " +
                    query)
                  .err,
              HasSubstr("line 2"));
  EXPECT_EQ(files(), before);
  write("b", "time,key,more\n2000,1,x\n");
  EXPECT_THAT(from_pipes("--state state --out out").err,
              HasSubstr("but at the checkpoint in state it was csv with the columns 'time,key'"));
  EXPECT_THAT(refusal("shed join a b --state state --out out " + query),
              HasSubstr("a is a file, but was a pipe"));
  EXPECT_EQ(read_file(path("out")), expected);
}

TEST_F(Restarts, APipesEndSettlesNeitherAJumpNorWhatIsLate) {
  const std::string flags =
      " --load 1 --function count --every 10 --lateness 15 --answers --out out --state state";
  const auto feed = [&](const std::string& times, const std::string& inputs = "") {
    return shell(fmt::format("{{ echo time; {}; }} | spillway shed aggregate {}{}", times, inputs, flags));
  };
  EXPECT_EQ(feed("seq 0 20; echo 30 77000000 | tr ' ' '\\n'").status, 0);
  const std::string before = files();
  EXPECT_EQ(shell(": | spillway shed aggregate" + flags).status, 1);
  EXPECT_EQ(files(), before);
  EXPECT_EQ(feed(":").status, 0);
  EXPECT_THAT(feed("echo 2024-01-01").err, HasSubstr("had numbers as times"));
  EXPECT_THAT(feed("seq 21 29; seq 31 400").err, HasSubstr("read 402 rows (0 late, 1 leaping)"));
  EXPECT_EQ(read_file(path("out")), shell("{ echo time; seq 0 400; } | spillway shed aggregate" +
                                          flags.substr(0, flags.find(" --out")))
                                        .out);

  // Nor when another input goes on, unless that gets past the jump.
  ASSERT_EQ(shell("rm -r state; { echo time; seq 0 30; } >other").status, 0);
  EXPECT_EQ(feed("seq 0 20; echo 77000000", "- other").status, 0);
  EXPECT_THAT(feed("seq 40 400", "- other").err, HasSubstr("(0 late, 1 leaping)"));
}

TEST_F(Restarts, WhatAPipeGaveStaysAfterAnEarlyKill) {
  const std::string filter = " shed aggregate --load 1 --value time --out out --state state";
  ASSERT_EQ(shell("mkfifo in; " + shell_word(SPILLWAY_PROGRAM) + filter +
                  " <in & exec 3>in; printf 'time\\n1\\n2\\n' >&3; "
                  "for n in $(seq 3000); do grep -qs ^2 out && break; sleep 0.02; done; kill -9 $!; wait; "
                  "printf 'time\\n3\\n' | spillway" +
                  filter)
                .status,
            0);
  EXPECT_EQ(read_file(path("out")), "time,weight\n1,1\n2,1\n3,1\n");
}

}  // namespace
}  // namespace spillway::testing
