// Several inputs, wrong clocks, and what the filter says while it runs.
#include <algorithm>

#include <spillway/core/support/random.hpp>
#include <spillway/tests/harness/cli/program.hpp>

namespace spillway::testing {
namespace {

class ShedInputs : public Program {
 protected:
  [[nodiscard]] Outcome shed(const std::string& arguments) const {
    Outcome outcome = run("shed " + arguments);
    EXPECT_EQ(outcome.status, 0) << arguments << '\n' << outcome.err;
    return outcome;
  }

  [[nodiscard]] double results(const std::string& arguments) const {
    return static_cast<double>(std::ranges::count(shed("join " + arguments).out, '\n') - 1);
  }

  // Each row is up to `disorder` behind its place. `row` makes a line of a time, a key and a size.
  template <class Row>
  void write_side(const std::string& name, std::string text, std::uint64_t seed, std::uint64_t disorder,
                  Row row) {
    Random random(seed);
    for (std::uint64_t at = 0, time = 100; at < 9000; ++at, time += random.below(2)) {
      const std::uint64_t behind = random.below(8) == 0 ? random.below(disorder + 1) : 0;
      const std::uint64_t key = random.below(1 + random.below(40));
      text += row(time - behind, key, 10 + random.below(300));
    }
    write(name, text);
  }

  void write_csv_side(const std::string& name, std::uint64_t seed, std::uint64_t disorder) {
    write_side(name, "time,key,bytes\n", seed, disorder,
               [](auto time, auto key, auto bytes) { return fmt::format("{},k{},{}\n", time, key, bytes); });
  }

  // Rows at 0 to 2,999 that pair off, with `extra` after each of the times in `after`.
  void write_clock(const std::vector<int>& after, const std::string& extra) {
    std::string text = "time,side,key\n";
    for (int time = 0; time < 3000; ++time) {
      text += fmt::format("{},{},k{}\n", time, time % 2 == 0 ? "left" : "right", time / 2);
      if (std::ranges::count(after, time) > 0) text += extra;
    }
    write("t.csv", text);
  }

  // Runs `steps` beside the filter. They write to the FIFOs `a` and `b` as descriptors 3 and 4, and
  // `await FILE TEXT` returns once the text is in `out` or `err`. The FIFOs are closed afterwards.
  [[nodiscard]] Outcome converse(const std::string& arguments, const std::string& steps) const {
    return shell(fmt::format(
        "rm -f a b; mkfifo a b; : >out; : >err; {} shed {} >out 2>err & pid=$!; exec 4<>b 3<>a; "
        "await() {{ n=0; until grep -qe \"$2\" $1; do n=$((n+1)); [ $n -lt 3000 ] || {{ kill $pid; cat err "
        ">&2; exit 9; }}; sleep 0.02; done; }}; {}; exec 3>&- 4>&-; wait $pid; s=$?; cat out; cat err >&2; "
        "exit $s",
        shell_word(SPILLWAY_PROGRAM), arguments, steps));
  }
};

TEST_F(ShedInputs, TwoFilesGiveWhatCompareCounts) {
  write_csv_side("l.csv", 1, 0);
  write_csv_side("r.csv", 2, 0);
  write_csv_side("late_l.csv", 3, 30);
  write_csv_side("late_r.csv", 4, 60);
  for (const std::string join :
       {"l.csv r.csv --between -5,30 --memory 20", "l.csv r.csv --window 20 --size bytes --budget 40kB",
        "l.csv r.csv --window 9 --memory 7 --match first",
        "late_l.csv late_r.csv --window 20 --memory 20 --lateness 0",
        "late_l.csv late_r.csv --window 20 --memory 20 --lateness 25",
        "late_l.csv r.csv --window 90 --size bytes --budget 90kB --lateness 25"}) {
    const Field compared = json("compare join --no-bound --policies fifo,random,adaptive " + join);
    ASSERT_GE(compared["runs"].size(), 3U);
    for (const Field& one : compared["runs"].items()) {
      const std::string call = join + " --policy " + one["policy"].text();
      const double wrong = one.has("wrong_results") ? one["wrong_results"].number() : 0;
      EXPECT_EQ(results(call), one["results"].number() + wrong) << call;
    }
  }
}

TEST_F(ShedInputs, PipesGiveWhatFilesDoWhicheverIsWrittenFirst) {
  write_csv_side("l.csv", 1, 30);
  write_csv_side("r.csv", 2, 30);
  const std::string flags = " --window 20 --memory 15 --lateness 20 --outer full";
  const std::string expected = shed("join l.csv r.csv" + flags).out;
  for (const std::string writers :
       {"cat l.csv >a & sleep 0.2; cat r.csv >b", "cat r.csv >b & sleep 0.2; cat l.csv >a"}) {
    const Outcome piped =
        shell(fmt::format("rm -f a b; mkfifo a b; ({}) & spillway shed join a b{}; wait", writers, flags));
    EXPECT_TRUE(piped.out == expected) << writers << piped.err;
  }
  EXPECT_TRUE(shell("cat r.csv | spillway shed join l.csv -" + flags).out == expected);
}

TEST_F(ShedInputs, EachInputHasItsOwnColumnsFormatAndUnit) {
  write("orders.csv", "at;id;note\n2024-01-01 10:00:00;7;\"a;b\"\n2024-01-01 10:30:00;8;c,d\n");
  write("paid.csv", "order,ms\n7,1704103201000\n8,1704105000500\n9,1704105000600\n");
  write("paid.jsonl", "{\"order\":7,\"ms\":1704103201000}\n");
  const std::string flags = " --time at --key id --right-time ms --right-key order --between 0,1h --memory 9";
  EXPECT_EQ(shed("join orders.csv paid.csv" + flags).out,
            "left_at;left_id;left_note;right_order;right_ms\n2024-01-01 10:00:00;7;\"a;b\";7;1704103201000\n"
            "2024-01-01 10:30:00;8;c,d;8;1704105000500\n");
  EXPECT_EQ(Json::parse(shed("join orders.csv paid.jsonl" + flags).out),
            Json::parse(R"({"left_at":"2024-01-01 10:00:00","left_id":"7","left_note":"a;b",
                            "right_order":7,"right_ms":1704103201000})"));
}

TEST_F(ShedInputs, AnAggregateMergesItsInputsByTime) {
  write("a.csv", "time,value\n1,10\n4,40\n");
  write("b.csv", "time,value\n2,20\n4,41\n");
  write("c.csv", "time,value\n3.5,35\n");
  write("other.csv", "value,time\n5,3\n");
  EXPECT_EQ(shed("aggregate a.csv b.csv c.csv --every 10 --load 1").out,
            "time,value,weight\n1,10,1\n2,20,1\n3.5,35,1\n4,40,1\n4,41,1\n");
  EXPECT_THAT(refusal("shed aggregate a.csv other.csv --every 10 --load 1"),
              HasSubstr("differ in their columns"));
  EXPECT_THAT(shed("aggregate a.csv other.csv --every 10 --load 1 --function sum --answers").out,
              HasSubstr(",55,"));
}

TEST_F(ShedInputs, AFastInputIsHeldBack) {
  // The writer of 20 MB can finish only if the filter takes them all in.
  const Outcome outcome =
      converse("join a b --window 3 --memory 9",
               "printf 'time,key\\n1,x\\n' >&4; (exec >a 3>&- 4>&-; echo time,key; echo 0,x; yes 2,y | head "
               "-c 20000000 && touch all) & "
               "await out 0,x,1,x; sleep 1; [ ! -e all ] || exit 8; kill $pid; await err read");
  EXPECT_EQ(outcome.status, 143) << outcome.err;
}

TEST_F(ShedInputs, ARowIsNotCalledUnmatchedForWantOfAnInputThatBrokeOff) {
  write("l.csv", "time,key\n1,a\n10,b\n50,c\n90,d\n");
  write("r.csv", "time,key\n8,z\nsoon,b\n11,b\n");
  const Outcome outcome = run("shed join l.csv r.csv --window 3 --memory 9 --outer left");
  EXPECT_EQ(outcome.status, 2);
  EXPECT_EQ(outcome.out, "left_time,left_key,right_time,right_key,match\n1,a,,,unmatched\n");
}

TEST_F(ShedInputs, IdleGoesOnWithoutASilentInputWhoseOldRowsAreThenLate) {
  const Outcome outcome = converse(
      "join a b --window 30 --memory 9 --idle 100ms",
      "printf 'time,key\\n1,x\\n' >&4; printf 'time,key\\n5,x\\n9,y\\n' >&3; await out 5,x,1,x; await err "
      "'goes on without'; printf '7,y\\n12,y\\n' >&4; await out 9,y,12,y");
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_EQ(outcome.out, "left_time,left_key,right_time,right_key\n5,x,1,x\n9,y,12,y\n");
  EXPECT_THAT(outcome.err, AllOf(HasSubstr("is heard again"), HasSubstr("read 5 rows (1 late)")));
  write("l.csv", "time,key\n1,x\n");
  EXPECT_THAT(shed("join l.csv l.csv --window 3 --memory 9 --idle 1s").err,
              HasSubstr("--idle has no effect"));
}

TEST_F(ShedInputs, AFewWrongClocksCostNoOtherRow) {
  write_clock({100, 1500, 1501}, "77000000,left,x\n");
  const std::string join = "join t.csv --window 5 --memory 100";
  const Outcome outcome = shed(join + " --rejects live.csv");
  EXPECT_EQ(std::ranges::count(outcome.out, '\n'), 1 + 1500);
  EXPECT_THAT(outcome.err, AllOf(HasSubstr("line 103: its time is more than --max-jump ahead"),
                                 HasSubstr("(0 late, 3 leaping)")));
  EXPECT_EQ(
      read_file(path("live.csv")),
      "input,line,reason,row\nt.csv,103,leaping,\"77000000,left,x\"\nt.csv,1504,leaping,\"77000000,left,"
      "x\"\nt.csv,1506,leaping,\"77000000,left,x\"\n");
  const Field compared = json("compare " + join + " --policies fifo --lateness 0 --rejects stored.csv");
  EXPECT_EQ(compared["exact"]["results"].number(), 1500);
  EXPECT_EQ(compared["input"]["skipped"]["leaping"].number(), 3);
  EXPECT_EQ(read_file(path("stored.csv")), read_file(path("live.csv")));
  EXPECT_THAT(run("inspect t.csv").err,
              HasSubstr("3 rows leaps far ahead and then returns, first on line 103"));
  // Rows 0 to 99 pair off, and all after the first leap are late.
  EXPECT_EQ(results("t.csv --window 5 --memory 100 --max-jump none"), 50);
  EXPECT_EQ(results("t.csv --window 5 --memory 100 --max-jump 80000000"), 50);
}

// The first file's wrong rows lie across the end of its first batch, and its later pause is real.
TEST_F(ShedInputs, InAFolderTooWrongClocksCostNoOtherRow) {
  ASSERT_EQ(shell("mkdir parts").status, 0);
  for (const int part : {0, 1}) {
    std::string text = "time,value,note\n";
    for (int row = 0; row < 3000; ++row) {
      const bool is_wrong = part == 0 && row >= 2380 && row < 2450;
      text +=
          fmt::format("{:08},1,{:097}\n",
                      is_wrong ? 77'000'000 : 2 * row + part + (row > 2800 && part == 0 ? 500'000 : 0), 0);
    }
    write(fmt::format("parts/{}.csv", part), text);
  }
  EXPECT_THAT(shed("aggregate parts --load 1 --every 10").err,
              HasSubstr("(0 late, 70 leaping) and wrote 5,930 rows"));
}

TEST_F(ShedInputs, AJumpIsRealAfterAHundredRowsOrAtTheEnd) {
  const auto summary = [&](int after, int leaping) {
    std::string extra;
    for (int row = 0; row < leaping; ++row) extra += fmt::format("{},left,x\n", 77'000'000 + row);
    write_clock({after}, extra);
    return shed("join t.csv --window 5 --memory 100").err;
  };
  EXPECT_THAT(summary(1999, 100), HasSubstr("(0 late, 100 leaping)"));
  EXPECT_THAT(summary(1999, 101), HasSubstr("(1,000 late)"));
  EXPECT_THAT(summary(2999, 2), HasSubstr("read 3,002 rows (0 late)"));
}

TEST_F(ShedInputs, NoGoodRowIsLostToAJump) {
  const auto kept = [&](const std::string& times, const std::string& flags) {
    write("t.csv", "time\n" + times);
    return std::ranges::count(run("shed aggregate t.csv --function count --every 5 --load 1" + flags).out,
                              '\n') -
           1;
  };
  EXPECT_EQ(kept("0\n1\n5003\n4999\n5004\n", " --lateness 10"), 5);
  EXPECT_EQ(kept("1\n2\n90000\n90001\n90002\n0\n90003\n", ""), 6);
  EXPECT_EQ(kept("1\n2\n90000\n90001\nsoon\n", ""), 4);
}

TEST_F(ShedInputs, TheRowsBeforeABadOneAreJoinedOnEitherSide) {
  write("good.csv", "time,key,w\n1,a,1\n2,b,1\n4,c,1\n7,c,1\n");
  write("bad.csv", "time,key,w\n1,a,1\n2,b,1\n5,c,1\n9,a,-1\n");
  for (const std::string inputs : {"good.csv bad.csv", "bad.csv good.csv"}) {
    const Outcome outcome = run("shed join --window 3 --memory 9 --weight w " + inputs);
    EXPECT_EQ(outcome.status, 2);
    EXPECT_EQ(std::ranges::count(outcome.out, '\n'), 1 + 3) << outcome.out;
  }
}

TEST_F(ShedInputs, AnInputMayFailWhileAPipeIsBeingOpened) {
  write_csv_side("r.csv", 1, 0);
  for (int attempt = 0; attempt < 10; ++attempt)
    EXPECT_EQ(shell("cat r.csv | spillway shed join absent.csv - --window 3 --memory 9").status, 2);
}

TEST_F(ShedInputs, APipeMayPauseInsideACellOfSeveralLines) {
  const Outcome outcome = converse("aggregate a --value v --every 5 --load 1",
                                   "printf 'time,v,note\\n0,1,x\\n' >&3; await out 0,1,x; printf "
                                   "'1,1,\"log:\\n2,5,x\\n3,6,y\\n' >&3; sleep 0.1; "
                                   "printf 'end\"\\n' >&3");
  EXPECT_THAT(outcome.err, HasSubstr("read 2 rows (0 late)"));
}

TEST_F(ShedInputs, RejectsHoldLateAndBadRowsInTheOrderOfTheFile) {
  write("t.csv", "time,side,key\n5,left,a\n1,left,=late\nsoon,left,a\n6,left\n2,left,a\n7,right,a\n");
  EXPECT_EQ(results("t.csv --window 5 --memory 9 --skip-bad --rejects r.csv"), 1);
  EXPECT_EQ(read_file(path("r.csv")),
            "input,line,reason,row\nt.csv,3,late,\"1,left,=late\"\nt.csv,4,bad,\"soon,left,a\"\nt.csv,5,bad,"
            "\"6,left\"\nt.csv,6,late,\"2,left,a\"\n");
  EXPECT_THAT(refusal("shed join t.csv --window 5 --memory 9 --rejects t.csv"), HasSubstr("--rejects"));
  EXPECT_THAT(refusal("shed join --window 5 --memory 9 --rejects t.csv <t.csv"),
              HasSubstr("overwrite an input"));
}

TEST_F(ShedInputs, WarnsWhileThePipeIsOpenAndOnlyOnceOfEachKind) {
  const Outcome outcome = converse(
      "join a --window 5 --memory 9 --skip-bad",
      "printf 'time,side,key\\n5,left,a\\n1,left,a\\n2,left,a\\n' >&3; await err 'line 3: .*--lateness'; "
      "printf 'soon,left,a\\n' >&3; await err 'line 5, column'; await err 'right side has not come'; "
      "await err 'has been silent'");
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(outcome.err, Not(HasSubstr("line 4")));
  write("t.csv", "time,side,key\n1,left,a\n2,right,b\n");
  EXPECT_THAT(shed("join t.csv --window 5 --memory 9").err, HasSubstr("2 rows have made no results"));
}

TEST_F(ShedInputs, AStrayQuoteDoesNotStallAPipe) {
  const std::string rows =
      "printf 'time,side,key\\n1,left,a\\n2,right,a\\n' >&3; await out 2,right; printf '3,left,\"b\\n' >&3; ";
  const Outcome skipped =
      converse("join a --window 9 --memory 9 --skip-bad",
               rows + "await err 'line 4.*quote'; printf '4,left,c\\n5,right,c\\n' >&3; await out 5,right");
  EXPECT_EQ(skipped.status, 0) << skipped.err;
  EXPECT_THAT(skipped.err, HasSubstr("read 5 rows (0 late, 1 bad) and wrote 2 results"));
  const Outcome stopped =
      converse("join a --window 9 --memory 9",
               rows + "printf '4,left,c\\n5,right,c\\n' >&3; await err 'line 4.*skip-bad'");
  EXPECT_EQ(stopped.status, 2) << stopped.err;
}

TEST_F(ShedInputs, TheAdvisedCommandRunsOnTwoFiles) {
  write_csv_side("l.csv", 1, 9);
  write_csv_side("r.csv", 2, 0);
  const Field compared = json("compare join l.csv r.csv --window 20 --memory 15 --policies fifo --no-bound");
  const std::string command = compared["advice"]["command"].text();
  EXPECT_EQ(std::stod(shell(command + " | wc -l").out) - 1, compared["runs"][0]["results"].number())
      << command;
}

}  // namespace
}  // namespace spillway::testing
