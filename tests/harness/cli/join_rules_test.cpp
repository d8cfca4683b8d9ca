// Sizes, budgets, first match, outer joins and aggregates of results, as a user runs them.
#include <algorithm>
#include <fstream>

#include <spillway/tests/harness/cli/program.hpp>

namespace spillway::testing {
namespace {

// Within 10 of each other, order a is paid twice, b once, and c never. The payment for d has no order.
const std::string kOrders =
    "time,side,key,amount,shop,bytes\n"
    "0,left,a,10,north,40\n1,left,b,20,south,40\n2,left,c,40,north,40\n"
    "5,right,a,1,x,8\n6,right,a,2,x,8\n11,right,b,4,x,8\n12,right,d,8,x,8\n";

class JoinRules : public Program {
 protected:
  JoinRules() { write("orders.csv", kOrders); }

  void write_traffic() const {
    ASSERT_EQ(
        shell("spillway generate zipf:events=4k:domain=300 | awk -F, 'NR == 1 { print $0 \",bytes\"; next } "
              "{ print $1 + NR % 4 \",\" $2 \",\" $3 \",\" 1 + NR * NR % 97 }' >traffic.csv")
            .status,
        0);
  }

  [[nodiscard]] std::int64_t lines_ending(const std::string& file, const std::string& end) const {
    return std::stoll(shell("grep -c '" + end + "$' " + file).out);
  }

  void expect_case(const Json& given) const {
    const std::string kind = given["kind"];
    std::string rows = "time,side,key,bytes\n";
    for (const Json& event : given["events"])
      rows += fmt::format("{},{},{},{}\n", event[0].dump(), event[1] == 0 ? "left" : "right", event[2].dump(),
                          event.back().dump());
    write("case.csv", rows);
    const Field result =
        json(fmt::format("compare join case.csv --between {},{} --memory {} --policies fifo {}",
                         given["between"][0][0].dump(), given["between"][0][1].dump(), given["memory"].dump(),
                         kind == "size"    ? "--size bytes"
                         : kind == "first" ? "--match first"
                                           : "--outer left"));
    for (const auto& [name, value] : given["expect"].items()) {
      const double expected = value;
      if (name == "optimum") {
        EXPECT_LE(result["bounds"][0]["lower"].number(), expected);
        EXPECT_GE(result["bounds"][0]["upper"].number(), expected);
        EXPECT_TRUE(kind == "size" || result["bounds"][0]["gap"].number() == 0);
        continue;
      }
      const Field owner = name.starts_with("fifo") ? result["runs"][0] : result["exact"];
      const std::string field = name == "fifo" || name == "exact" ? "results"
                                : name == "peak_memory"           ? name
                                                                  : name.substr(name.find('_') + 1);
      EXPECT_EQ(owner[field].number(), expected) << name;
    }
  }
};

TEST_F(JoinRules, EveryRightAnswerIsMet) {
  int checked = 0;
  for (const Json& given : Json::parse(std::ifstream(data_path("query-cases.json")))) {
    if (given["kind"] == "streams") continue;
    SCOPED_TRACE(given.dump());
    expect_case(given);
    ++checked;
  }
  EXPECT_EQ(checked, 30);
}

TEST_F(JoinRules, TheFilterNamesEachRowsMatch) {
  const Outcome outcome =
      run("shed join orders.csv --between 0,10 --match first --outer full --memory 2 --policy fifo");
  EXPECT_EQ(outcome.out,
            "left_time,left_side,left_key,left_amount,left_shop,left_bytes,"
            "right_time,right_side,right_key,right_amount,right_shop,right_bytes,match\n"
            "0,left,a,10,north,40,,,,,,,unknown\n1,left,b,20,south,40,,,,,,,unknown\n"
            ",,,,,,5,right,a,1,x,8,unmatched\n,,,,,,6,right,a,2,x,8,unmatched\n"
            ",,,,,,11,right,b,4,x,8,unmatched\n2,left,c,40,north,40,,,,,,,unmatched\n"
            ",,,,,,12,right,d,8,x,8,unmatched\n");
  const Field result =
      json("compare join orders.csv --between 0,10 --match first --outer full --memory 2 --policies fifo");
  EXPECT_EQ(result["exact"]["unmatched"].number(), 3);
  EXPECT_EQ(result["runs"][0]["false_unmatched"].number(), 2);
}

TEST_F(JoinRules, ResultsFeedCellsByTheirLaterRow) {
  const std::string query =
      "join orders.csv --between 0,10 --function sum --value left_amount --group left_shop --every 10";
  EXPECT_EQ(run("shed " + query + " --memory 9").out,
            "window,group,value,count\n0,north,20,2\n10,south,20,1\n");
  // With two places, refusing arrivals keeps a and b; with one, only a.
  const Field result = json("compare " + query + " --memory 1,2 --policies drop-newest");
  EXPECT_EQ(result["exact"]["aggregate"]["total"].number(), 40);
  EXPECT_EQ(result["exact"]["aggregate"]["cells"].number(), 2);
  const Field half = result["runs"][0]["aggregate"];
  for (const char* field : {"total", "missing", "over_tolerance"})
    EXPECT_EQ(half[field].number(), 0.5) << field;
  EXPECT_EQ(half["worst"]["group"].text(), "south");
  EXPECT_EQ(result["runs"][1]["aggregate"]["relative_error"].number(), 0);
}

TEST_F(JoinRules, AResultCountsTheWeightThatIsAskedFor) {
  for (const auto& [whose, exact, best] : {std::tuple{"left", 40, 20}, {"right", 7, 4}, {"min", 7, 4}}) {
    const Field result = json(
        std::string("bound join orders.csv --between 0,10 --memory 1 --weight amount --weight-of ") + whose);
    EXPECT_EQ(result["exact"]["importance"].number(), exact) << whose;
    EXPECT_EQ(result["bounds"][0]["importance"]["upper"].number(), best) << whose;
  }
}

TEST_F(JoinRules, ShedWritesWhatCompareCounts) {
  write_traffic();
  for (const char* limit : {"--memory 40", "--size bytes --memory 2kB", "--size-of-row --memory 500",
                            "--size bytes --budget 300kB", "--budget 25kB"}) {
    for (const char* policy : {"fifo", "life", "adaptive"}) {
      const std::string call = fmt::format(
          "join traffic.csv --between -20,900 --lateness 5 --match first --outer full {} ", limit);
      SCOPED_TRACE(call + policy);
      const Field counted = json(fmt::format("compare {} --no-bound --policies {}", call, policy))["runs"][0];
      const Outcome shed = run(fmt::format("shed {} --policy {} >rows.csv", call, policy));
      if (counted["results"].is_null()) {
        EXPECT_THAT(shed.err, HasSubstr("does not fit in --budget"));
        continue;
      }
      EXPECT_EQ(lines_ending("rows.csv", ",matched"),
                counted["results"].number() + counted["wrong_results"].number());
      EXPECT_EQ(lines_ending("rows.csv", ",unmatched"), counted["unmatched"].number());
      EXPECT_EQ(lines_ending("rows.csv", ",unknown"), counted["unknown"].number());
    }
  }
}

TEST_F(JoinRules, BenchAndAScheduleAgreeWithCompare) {
  write_traffic();
  const std::string join =
      " join traffic.csv --between -20,200 --match first --outer left --size bytes --memory 1kB ";
  const Field compared = json("compare" + join + "--policies prob");
  const Field timed = json("bench" + join + "--policies prob --run-time 1ms --repetitions 1")["runs"][0];
  for (const char* field : {"results", "wrong_results", "false_unmatched", "unknown", "footprint_bytes"})
    EXPECT_EQ(timed[field].number(), compared["runs"][0][field].number()) << field;
  const double lower = json("bound" + join + "--schedule s.csv")["bounds"][0]["lower"].number();
  EXPECT_EQ(lower, compared["bounds"][0]["lower"].number());
  EXPECT_EQ(json("bound" + join + "--replay s.csv")["replays"][0]["results"].number(), lower);
}

TEST_F(JoinRules, NoRunPassesItsBudget) {
  const Field runs = json(
      "compare join --workload zipf:events=20k:domain=1M:skew=0 --window 5000 --row-bytes 50 --budget "
      "100kB,3MB --partitions 2 --no-bound")["runs"];
  int unfit = 0;
  for (std::size_t at = 0; at < runs.size(); ++at) {
    if (runs[at]["results"].is_null()) {
      ++unfit;
      EXPECT_NE(runs[at]["policy"].text(), "fifo");
    } else {
      EXPECT_LE(runs[at]["footprint_bytes"].number(), runs[at]["budget"].number());
    }
  }
  EXPECT_GT(unfit, 0);
}

TEST_F(JoinRules, TheBudgetThatSizingGivesReachesTheTarget) {
  write_traffic();
  const std::string join =
      "compare join traffic.csv --between 0,200 --size bytes --policies fifo --no-bound ";
  const Field size = json(join + "--budget 1MB --target-recall 80%")["sizing"][0];
  EXPECT_LE(size["footprint_bytes"].number(), size["memory"].number());
  const auto recall_at = [&](double bytes) {
    return json(fmt::format("{} --budget {:.0f}", join, bytes))["runs"][0]["recall"].number();
  };
  EXPECT_GE(recall_at(size["memory"].number()), 0.8);
  EXPECT_LT(recall_at(0.95 * size["memory"].number()), 0.8);
}

// What the process takes for itself is the same in both runs of a pair, and so drops out.
TEST_F(JoinRules, TheFootprintIsWithinATenthOfTheRealPeak) {
#ifdef __SANITIZE_ADDRESS__
  GTEST_SKIP() << "the sanitizer has a heap of its own";
#endif
  ASSERT_EQ(shell("awk 'BEGIN { print \"time,side,key,note\"; for (i = 0; i < 600000; ++i) "
                  "printf \"%d,left,k%d,%080d\\n\", i, i, i }' >orders.csv")
                .status,
            0);
  // On more threads, how far the reader gets ahead depends on their timing. Without a unit, the first rows
  // are kept for a while, which only a small run's peak would show.
  const auto peak_and_footprint = [&](const std::string& flags) {
    const Outcome outcome = shell("/usr/bin/time -f %M -o peak " + shell_word(SPILLWAY_PROGRAM) +
                                  " shed join orders.csv --threads 1 --time-unit s --size-of-row " + flags +
                                  " 2>&1 >/dev/null | tail -n 1 | sed 's/.*footprint of //; s/[^0-9]//g'");
    return std::pair{1024 * std::stod(read_file(path("peak"))), std::stod(outcome.out)};
  };
  // A peak varies by up to 1 MB from run to run, so the base is the least of several, and the others the
  // most.
  const auto base = [&] { return peak_and_footprint("--between 0,1000000 --memory 1kB --policy fifo"); };
  const auto [own_peak, own_footprint] = std::min({base(), base(), base(), base()});
  for (const char* flags : {"--budget 60MB --policy fifo", "--budget 150MB --policy fifo",
                            "--budget 100MB --policy adaptive", "--memory 100kB --policy prob"}) {
    const std::string query = std::string("--between 0,1000000 ") + flags;
    const auto [peak, footprint] = std::max(peak_and_footprint(query), peak_and_footprint(query));
    EXPECT_NEAR((footprint - own_footprint) / (peak - own_peak), 1, 0.1) << flags;
  }
}

TEST_F(JoinRules, ABadSizeHasItsFileLineAndCause) {
  for (const auto& [size, cause] :
       {std::pair{"", "is missing"}, {"-4", "is -4"}, {"big", "not a finite number"}}) {
    write("bad.csv", fmt::format("time,side,key,bytes\n0,left,a,5\n1,left,b,{}\n2,right,a,5\n", size));
    for (const char* command : {"compare", "bound"}) {
      EXPECT_THAT(refusal(fmt::format("{} join bad.csv --window 5 --size bytes --memory 9", command)),
                  AllOf(HasSubstr("bad.csv"), HasSubstr("line 3"), HasSubstr(cause)));
    }
  }
}

TEST_F(JoinRules, WhatHasNoMeaningIsRefusedWithItsReason) {
  for (const auto& [flags, reason] : {std::pair{"--size bytes --size-of-row", "give only one"},
                                      {"--budget 1MB --memory 5", "in place of --memory"},
                                      {"--budget 1MB --split even", "neither side"},
                                      {"--budget 1MB --step tick", "at no cost"},
                                      {"--weight-of left", "--weight"},
                                      {"--function sum --value amount", "left_amount"},
                                      {"--every 5", "--function"},
                                      {"--size bytes --method flow", "NP-hard"}}) {
    EXPECT_THAT(refusal(std::string("compare join orders.csv --window 5 ") + flags), HasSubstr(reason))
        << flags;
  }
}

}  // namespace
}  // namespace spillway::testing
