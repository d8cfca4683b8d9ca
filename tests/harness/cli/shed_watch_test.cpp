// The filter's budget, metrics and audit.
#include <algorithm>
#include <filesystem>
#include <map>

#include <spillway/core/support/random.hpp>
#include <spillway/tests/harness/cli/program.hpp>

namespace spillway::testing {
namespace {

class ShedWatch : public Program {
 protected:
  [[nodiscard]] std::map<std::string, double> metrics() const {
    std::map<std::string, double> values;
    for (const std::string& line : split(read_file(path("m.prom")), '\n')) {
      if (line.starts_with("spillway_"))
        values[line.substr(9, line.find(' ') - 9)] = std::stod(line.substr(line.find(' ')));
    }
    return values;
  }

  [[nodiscard]] std::map<std::string, double> metrics_of(const std::string& arguments) const {
    const Outcome outcome = run("shed " + arguments + " --metrics m.prom >/dev/null");
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return metrics();
  }

  // Each order is paid after a while, and some twice.
  void write_orders(std::uint64_t orders) {
    Random random(3);
    std::multimap<std::uint64_t, std::string> rows;
    for (std::uint64_t order = 0; order < orders; ++order) {
      rows.emplace(order, fmt::format("left,{}", order));
      for (std::uint64_t payments = 1 + random.below(2); payments > 0; --payments)
        rows.emplace(order + random.below(1 + random.below(400)), fmt::format("right,{}", order));
    }
    std::string text = "time,side,key\n";
    for (const auto& [time, rest] : rows) text += fmt::format("{},{}\n", time, rest);
    write("t.csv", text);
  }

  // Rows whose keys never repeat. `pad` is an awk expression of the row's number, `i`.
  void expect_within_budget(int rows, const std::string& pad, const std::vector<std::string>& queries) const {
    constexpr double kBudget = 100e6;
    ASSERT_EQ(shell(fmt::format("awk 'BEGIN {{ for (x = \"x\"; length(x) < 60000;) x = x x; print "
                                "\"time,side,key,value,pad\"; "
                                "for (i = 0; i < {}; ++i) printf \"%d,%d,order-number-%d,1,%s\\n\", i, i % "
                                "2, i, substr(x, 1, {}) }}' >t.csv",
                                rows, pad))
                  .status,
              0);
    for (const std::string& query : queries) {
      const Outcome outcome =
          shell(fmt::format("/usr/bin/time -f %M -o peak {} shed {} t.csv --budget {:.0f} >/dev/null",
                            shell_word(SPILLWAY_PROGRAM), query, kBudget));
      ASSERT_EQ(outcome.status, 0) << query << '\n' << outcome.err;
      const double peak = 1024 * std::stod(read_file(path("peak")));
      EXPECT_LE(peak, kBudget + (32 << 20)) << pad << ", " << query;
      EXPECT_GE(peak, query.starts_with("join") ? 0.8 * kBudget : 0) << pad << ", " << query;
    }
  }
};

TEST_F(ShedWatch, TheProcessStaysWithinTheBudgetPlus32MiB) {
#ifdef __SANITIZE_ADDRESS__
  GTEST_SKIP() << "the sanitizer has a heap of its own";
#endif
  const std::vector<std::string> usual{"join --window 9999999 --policy fifo", "join --window 9999999",
                                       "aggregate --load 2 --group key --policy swinging-door"};
  expect_within_budget(4000, "60000", usual);
  expect_within_budget(40'000, "int(exp(11 * rand()))", usual);
  expect_within_budget(500'000, "i < 497000 ? 0 : 60000", usual);
  expect_within_budget(500'000, "i < 3000 ? 60000 : 0", usual);
  expect_within_budget(
      1'000'000, "0",
      {"join --window 9999999 --lateness 500000", "join --window 9999999 --outer full --policy random",
       "join --window 9999999 --cadence 5 --audit 20% --state state",
       "aggregate --load 2 --group key --accuracy 1",
       "aggregate --load 2 --group key --every 100 --over 500 --answers"});
}

TEST_F(ShedWatch, WhatCannotFitTheBudgetIsRefused) {
  write_orders(20'000);
  EXPECT_THAT(run("shed join t.csv --window 9 --budget 200kB --lateness 9999").err,
              HasSubstr("the rows that wait under --lateness take more than --budget"));
  const Outcome windows =
      run("shed aggregate t.csv --load 1 --value time --group key --answers --budget 200kB");
  EXPECT_EQ(windows.status, 2);
  EXPECT_THAT(windows.err, HasSubstr("the groups of open windows"));
  EXPECT_THAT(refusal("shed aggregate t.csv --load 1 --value time --budget 5%"), HasSubstr("give bytes"));
}

// Short rows leave the budget to the tables, whose room no victim gives back.
TEST_F(ShedWatch, NeitherABurstNorAGrowingListEmptiesTheJoinForGood) {
  ASSERT_EQ(shell("awk 'BEGIN { print \"time,side,key\"; for (i = 0; i < 170000; ++i) print (i < 60000 ? i : "
                  "i < 112000 ? 60000 : i) \",R,\" i }' >t.csv")
                .status,
            0);
  EXPECT_GT(
      metrics_of("join t.csv --window 1000000 --lateness 100 --budget 8MB --policy fifo").at("held_rows"),
      20'000);
#ifndef __SANITIZE_ADDRESS__
  ASSERT_EQ(
      shell("awk 'BEGIN { print \"time,side,key\"; for (i = 0; i < 600000; ++i) print i \",R,\" i }' >t.csv")
          .status,
      0);
  // Their lists double at 524,288 tuples.
  for (const std::string policy :
       {"random --budget 125MB", "srivastava --budget 135MB", "universe --budget 132MB"})
    EXPECT_GT(metrics_of("join t.csv --window 1000000 --policy " + policy).at("held_rows"), 480'000)
        << policy;
#endif
}

TEST_F(ShedWatch, AnAmpleBudgetChangesNoSample) {
  const std::string query =
      R"(shed aggregate "$data"/nycflights13/weather.csv.zst --value temp --group origin --every 1d --load 4)";
  EXPECT_EQ(run(query + " --budget 1MB").out, run(query).out);
}

TEST_F(ShedWatch, MetricsCountWhatHappenedAndPassPromtool) {
  write("t.csv",
        "time,side,key\n1700000000,R,a\n1700000002,S,a\n1700000001,S,a\nsoon,S,a\n1700000003,R,b\n1700000004,"
        "R,c\n");
  auto seen = metrics_of(
      "join t.csv --window 9 --memory 1 --policy fifo --skip-bad --row-bytes 10 --audit 100% --state state");
  for (const auto& [name, value] : std::map<std::string, double>{{"rows_in_total", 6},
                                                                 {"rows_out_total", 1},
                                                                 {"rows_shed_total", 3},
                                                                 {"rows_late_total", 1},
                                                                 {"rows_bad_total", 1},
                                                                 {"held_rows", 1},
                                                                 {"audit_recall", 1}})
    EXPECT_EQ(seen.at(name), value) << name;
  EXPECT_NEAR(seen.at("metrics_timestamp_seconds") - seen.at("watermark_lag_seconds"), 1700000004, 0.01);
  EXPECT_GT(seen.at("resident_memory_bytes"), seen.at("footprint_bytes"));
  EXPECT_GE(seen.at("checkpoint_age_seconds"), 0);
  EXPECT_THAT(refusal("shed join t.csv --window 9 --memory 1 --metrics nowhere/m.prom"),
              HasSubstr("cannot write nowhere/m.prom"));
  const std::string promtool = SPILLWAY_SOURCE_DIR "/build/promtool/promtool";
  if (!std::filesystem::exists(promtool)) GTEST_SKIP() << "./run tests fetches promtool";
  const Outcome checked = shell(shell_word(promtool) + " check metrics <m.prom");
  EXPECT_EQ(checked.status, 0) << checked.err;
}

TEST_F(ShedWatch, MetricsAndCheckpointsGoOnWhileAPipeIsSilent) {
  const Outcome outcome = shell(
      "await() { n=0; until eval \"$1\"; do n=$((n+1)); [ $n -lt 3000 ] || break; sleep 0.02; done; }; "
      "{ printf 'time,value\\n5,1\\n9,2\\n20,3\\n'; await 'grep -qs \"in_total 3\" live.prom && [ -e "
      "state/checkpoint ]'; "
      "cp live.prom m.prom; ls state >listed; } | "
      "spillway shed aggregate --load 1 --lateness 6 --metrics live.prom --state state --checkpoint-every "
      "200ms");
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(read_file(path("listed")), HasSubstr("checkpoint"));
  EXPECT_EQ(metrics().at("rows_out_total"), 2);
  EXPECT_NEAR(metrics().at("watermark_event_lag"), 6, 1e-6);
  EXPECT_FALSE(metrics().contains("watermark_lag_seconds"));
}

TEST_F(ShedWatch, AnAuditOfEveryKeyGivesTheRecallOfCompare) {
  ASSERT_EQ(run("generate zipf:events=20k:domain=200 --out t.csv").status, 0);
  for (const std::string join :
       {"--window 50", "--between 10,90", "--between -90,-10", "--window 50 --match first",
        "--between 5,90 --match first", "--between -90,-5 --match first", "--window 50 --step tick"}) {
    const double recall =
        json("compare join t.csv --no-bound --memory 12 --policies random " + join)["runs"][0]["recall"]
            .number();
    const auto seen = metrics_of("join t.csv --memory 12 --policy random --audit 100% " + join);
    EXPECT_LT(recall, 0.9);
    for (const char* name : {"audit_recall", "audit_recall_low", "audit_recall_high"})
      EXPECT_NEAR(seen.at(name), recall, 1e-9) << join;
  }
}

TEST_F(ShedWatch, AnAuditsIntervalHoldsTheRecallAlsoAfterHalving) {
  write_orders(8000);
  const double exact =
      json("compare join t.csv --between 0,400 --no-bound --memory 1 --policies fifo")["exact"]["results"]
          .number();
  for (const auto& [limit, halves] : {std::pair{"--memory 80", false}, {"--budget 25kB", true}}) {
    int held = 0;
    for (int seed = 1; seed <= 20; ++seed) {
      const auto seen = metrics_of(
          fmt::format("join t.csv --between 0,400 --policy fifo --audit 40% --seed {} {}", seed, limit));
      const double recall = seen.at("rows_out_total") / exact;
      held += seen.at("audit_recall_low") <= recall && recall <= seen.at("audit_recall_high") ? 1 : 0;
      EXPECT_LT(seen.at("audit_recall_high") - seen.at("audit_recall_low"), 0.15);
      EXPECT_EQ(seen.at("audit_key_share") < 0.4, halves);
    }
    EXPECT_GE(held, 18) << limit;
  }
}

TEST_F(ShedWatch, AnAuditOfFewKeysSaysSoAndChangesNoRow) {
  const Outcome audited = run("shed join " + kRoutes + " --memory 8 --audit 5% --metrics m.prom | cksum");
  EXPECT_THAT(audited.err, HasSubstr("an audit of 5% of the keys has too few keys with results"));
  EXPECT_FALSE(metrics().contains("audit_recall"));
  EXPECT_EQ(audited.out, run("shed join " + kRoutes + " --memory 8 | cksum").out);
}

}  // namespace
}  // namespace spillway::testing
