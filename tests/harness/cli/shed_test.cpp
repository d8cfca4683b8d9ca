#include <algorithm>
#include <cmath>
#include <map>

#include <spillway/tests/harness/cli/program.hpp>

namespace spillway::testing {
namespace {

class Shed : public Program {
 protected:
  [[nodiscard]] std::string output(const std::string& arguments) const {
    const Outcome outcome = run("shed " + arguments);
    EXPECT_EQ(outcome.status, 0) << arguments << '\n' << outcome.err;
    return outcome.out;
  }

  // The cells of plain CSV, without its header.
  [[nodiscard]] std::vector<std::vector<std::string>> rows(const std::string& arguments) const {
    std::vector<std::vector<std::string>> cells;
    for (const std::string& line : split(output(arguments), '\n')) {
      if (!line.empty()) cells.push_back(split(line, ','));
    }
    if (!cells.empty()) cells.erase(cells.begin());
    return cells;
  }

  // Sorted, with skewed keys, equal times, gaps and some empty values.
  void write_trace(int row_count = 12'000) {
    std::string text = "time,side,key,value,w,c,kind\n";
    std::uint64_t state = 1;
    const auto draw = [&](std::uint64_t below) {
      state = state * 6364136223846793005U + 1442695040888963407U;
      return (state >> 33U) % below;
    };
    for (int row = 0; row < row_count; ++row) {
      const std::uint64_t key = draw(1 + draw(30));
      const std::uint64_t side = draw(2);
      const std::string value = draw(20) == 0 ? "" : std::to_string(draw(10 + 5 * key));
      const std::uint64_t weight = 1 + draw(9);
      text += fmt::format("{},{},k{},{},{},0.{},{}\n", row / 3, side, key, value, weight, draw(10), key % 3);
    }
    write("t.csv", text);
  }

  // Sends `input` and keeps the pipe open until `lines` lines have come out. Then it runs `then`.
  [[nodiscard]] Outcome converse(const std::string& arguments, const std::string& input, int lines,
                                 const std::string& then) {
    write("sent", input);
    return shell(
        fmt::format("rm -f in out; mkfifo in out; {} shed {} <in >out & pid=$!; exec 3>in 4<out; cat sent "
                    ">&3; head -n {} <&4; {}; wait $pid",
                    shell_word(SPILLWAY_PROGRAM), arguments, lines, then));
  }
};

TEST_F(Shed, EveryOnlineJoinPolicyGivesWhatCompareCounts) {
  write_trace(5000);
  std::map<std::string, bool> sees_future;
  for (const Field& policy : json("list")["policies"].items()) {
    if (policy["operator"].text() == "join")
      sees_future[policy["name"].text()] = policy["sees_future"].flag();
  }
  for (const std::string flags :
       {"--window 20 --memory 12 --weight w --completeness c --class kind,w --seed 7",
        "--between -5,30 --memory 9 --weight w --cadence 4 --source kind --class w --step tick --split "
        "even"}) {
    const auto runs = json("compare join t.csv --no-bound " + flags)["runs"];
    EXPECT_GE(runs.size(), 16U);
    std::size_t refused = 0;
    for (const Field& compared : runs.items()) {
      const std::string policy = compared["policy"].text();
      const std::string call = fmt::format("join t.csv {} --policy {}", flags, policy);
      if (sees_future.at(policy)) {
        EXPECT_THAT(refusal("shed " + call), HasSubstr("sees the future"));
        ++refused;
      } else {
        EXPECT_EQ(static_cast<double>(std::ranges::count(output(call), '\n') - 1),
                  compared["results"].number())
            << call;
      }
    }
    EXPECT_GT(refused, 0U);
    EXPECT_LT(refused, runs.size());
  }
}

TEST_F(Shed, EverySamplerKeepsAndAnswersAsInCompare) {
  write_trace(6000);
  const std::string flags =
      " t.csv --group kind --source key --every 500 --load 4 --accuracy w --cadence 9 --seed 3";
  const auto result = json("compare aggregate --seeds 1 --answers" + flags);
  std::map<std::pair<std::string, std::string>, double> exact;
  double tuples = 0;
  for (const Field& answer : result["exact"]["answers"].items()) {
    const Field window = answer["window"];
    exact[{window.is_text() ? window.text() : window.dump(), answer["group"].text()}] =
        answer["value"].number();
    tuples += answer["count"].number();
  }
  EXPECT_GE(result["runs"].size(), 11U);
  int scored = 0;
  for (const Field& compared : result["runs"].items()) {
    const std::string call = fmt::format("aggregate{} --policy {}", flags, compared["policy"].text());
    EXPECT_NEAR(static_cast<double>(rows(call).size()), compared["kept"].number() * tuples, 0.1) << call;
    const auto answers = rows(call + " --answers");
    const auto wanted = static_cast<double>(exact.size());
    EXPECT_NEAR(1 - static_cast<double>(answers.size()) / wanted, compared["missing"].number(), 1e-5) << call;
    if (answers.size() < exact.size()) continue;
    double squares = 0;
    for (const auto& cells : answers)
      squares += std::pow(std::stod(cells[2]) - exact.at({cells[0], cells[1]}), 2);
    EXPECT_NEAR(std::sqrt(squares / wanted), compared["error"].number(), 1e-4) << call;
    ++scored;
  }
  EXPECT_GE(scored, 4);
}

TEST_F(Shed, APipeGivesWhatAFileDoes) {
  write_trace();
  for (const std::string call : {"join --window 20 --memory 12 --policy prob",
                                 "aggregate --group key --every 100 --load 3 --policy swinging-door"}) {
    const std::string from_file = output(call + " t.csv");
    EXPECT_GT(std::ranges::count(from_file, '\n'), 100) << call;
    EXPECT_EQ(shell("dd if=t.csv bs=997 2>/dev/null | spillway shed " + call).out, from_file);
  }
}

TEST_F(Shed, JoinedCsvKeepsItsCellsAndLineEnds) {
  write("t.csv", "time;side;key;\"a;\"\"b\"\r\n1;S;x;\"two\nlines\";;\r\n2;R;x; 1,5\r\n");
  EXPECT_EQ(
      output("join --window 5 --memory 9 --policy fifo <t.csv"),
      "left_time;left_side;left_key;\"left_a;\"\"b\";right_time;right_side;right_key;\"right_a;\"\"b\"\r\n"
      "2;R;x; 1,5;1;S;x;\"two\nlines\"\r\n");
}

TEST_F(Shed, JsonLinesStayJsonLines) {
  const std::string first = R"({"time":1,"side":"R","key":"x","value":2,"a":{"b":["c","\",{"]}})";
  write("t.jsonl", first + "\n" + R"({"key":"x", "time":2,"side":"S","value":4} )" + "\n");
  EXPECT_EQ(output("join t.jsonl --window 5 --memory 9 --policy fifo"),
            R"({"left_time":1,"left_side":"R","left_key":"x","left_value":2,"left_a":{"b":["c","\",{"]},)"
            R"("right_key":"x", "right_time":2,"right_side":"S","right_value":4})"
            "\n");
  EXPECT_THAT(output("aggregate t.jsonl --load 1"), EndsWith("\"value\":4,\"weight\":1} \n"));
  EXPECT_EQ(output("aggregate t.jsonl --load 1 --group key --every 10 --answers"),
            R"({"window":0,"group":"x","estimate":3,"low":3,"high":3,"count":2,"kept":2,"seen":2})"
            "\n");
}

TEST_F(Shed, TheHeaderIsWrittenEvenAlone) {
  write("t.csv", "time,side,key,value\n");
  EXPECT_THAT(output("join t.csv --window 5 --memory 9 --policy fifo"), EndsWith("right_key,right_value\n"));
  EXPECT_EQ(output("aggregate t.csv --load 2"), "time,side,key,value,weight\n");
  EXPECT_EQ(output("aggregate --load 2"), "");
}

TEST_F(Shed, LatenessReordersWithinItsAllowanceAndCountsTheRest) {
  write("t.csv", "time,value\n5,a\n3,b\n5,c\n9,d\n4,e\n7,f\n");
  const std::string call = "shed aggregate t.csv --function count --load 1";
  EXPECT_EQ(run(call).out, "time,value,weight\n5,a,1\n5,c,1\n9,d,1\n");
  const Outcome outcome = run(call + " --lateness 2");
  EXPECT_EQ(outcome.out, "time,value,weight\n3,b,1\n5,a,1\n5,c,1\n7,f,1\n9,d,1\n");
  EXPECT_THAT(outcome.err, HasSubstr("read 6 rows (1 late)"));
  EXPECT_THAT(outcome.err, HasSubstr("--lateness 5 would"));
}

TEST_F(Shed, WritesWhileThePipeIsStillOpen) {
  Outcome outcome =
      converse("join --window 5 --memory 9 --policy fifo", "time,side,key\n1,R,x\n2,S,x\n", 2, "exec 3>&-");
  EXPECT_THAT(outcome.out, EndsWith("\n1,R,x,2,S,x\n"));
  EXPECT_EQ(outcome.status, 0);
  outcome =
      converse("aggregate --every 10 --load 1 --answers", "time,value\n1,2\n11,4\n", 2, "kill $pid; cat <&4");
  EXPECT_EQ(outcome.out, "window,group,estimate,low,high,count,kept,seen\n0,,2,2,2,1,1,1\n");
  EXPECT_THAT(outcome.err, HasSubstr("read 2 rows"));
  EXPECT_EQ(outcome.status, 143);
}

TEST_F(Shed, TheWaitForDerivedQualityIsBounded) {
  const Outcome outcome = converse("aggregate --load 1 --group g --accuracy 1 --quality-wait 2",
                                   "g,value\na,1\nb,2\nc,3\n", 2, "exec 3>&-; cat <&4 >rest");
  EXPECT_EQ(outcome.out, "g,value,weight\na,1,1\n");
  EXPECT_THAT(outcome.err, HasSubstr("ended 1 quality window early"));
}

TEST_F(Shed, AClosedPipeIsQuietAndAFullDiskIsLoud) {
  write_trace();
  const std::string call = "spillway shed join t.csv --window 200 --memory 200 --policy fifo";
  EXPECT_EQ(shell("{ " + call + "; echo $? >&2; } | head -n 1").err, "0\n");
  const Outcome full = shell(call + " >/dev/full");
  EXPECT_EQ(full.status, 1);
  EXPECT_THAT(full.err, HasSubstr("cannot write standard output"));
}

TEST_F(Shed, BadInputStopsAfterTheRowsBeforeIt) {
  write("t.csv", "time,value\n1,2\n2,oops\n3,4\n");
  const Outcome outcome = run("shed aggregate t.csv --load 1");
  EXPECT_EQ(outcome.status, 2);
  EXPECT_EQ(outcome.out, "time,value,weight\n1,2,1\n");
  EXPECT_THAT(outcome.err, HasSubstr("line 3"));
  EXPECT_THAT(output("aggregate t.csv --load 1 --skip-bad"), EndsWith("1,2,1\n3,4,1\n"));
}

TEST_F(Shed, AFractionMayFollowWholeTimesAfterAPause) {
  const Outcome outcome =
      shell(R"({ printf 'time,value\n1700000000,1\n1700000001,2\n'; sleep 0.2; echo 1700000001.5,3; } |)"
            "spillway shed aggregate --load 1");
  EXPECT_EQ(outcome.out, "time,value,weight\n1700000000,1,1\n1700000001,2,1\n1700000001.5,3,1\n")
      << outcome.err;
}

TEST_F(Shed, RefusesWhatCannotWorkLive) {
  write("t.csv", "time,side,key,value,Weight\n1,R,x,1,1\n");
  EXPECT_THAT(refusal("shed join t.csv --window 3"), HasSubstr("--memory 1000"));
  EXPECT_THAT(refusal("shed join t.csv --window 3 --memory 10%"), HasSubstr("count of tuples"));
  EXPECT_THAT(refusal("shed join a b c d e f g h i --window 3 --memory 1"), HasSubstr("got 9 files"));
  EXPECT_THAT(refusal("shed join t.csv --window 3 --memory 1 --policy fofo"),
              HasSubstr("--policy: there is no"));
  EXPECT_THAT(refusal("shed aggregate t.csv --load 2 --fill linear"), HasSubstr("have no row"));
  EXPECT_THAT(refusal("shed aggregate t.csv --load 2"), HasSubstr("--weight-column"));
  EXPECT_THAT(output("aggregate t.csv --load 2 --weight-column w"), HasSubstr("Weight,w\n"));
}

TEST_F(Shed, ATupleMayBeHeldWhileManyKeysPass) {
  std::string text = "time,side,key\n0,R,first\n";
  for (int row = 1; row < 20'000; ++row) text += fmt::format("{0},S,k{0}\n", row);
  write("t.csv", text + "20000,S,first\n");
  EXPECT_THAT(output("join t.csv --between 0,30000 --memory 2 --policy fifo"),
              EndsWith("right_key\n0,R,first,20000,S,first\n"));
}

TEST_F(Shed, RecycledGroupsKeepTheirOwnAnswers) {
  constexpr int kRows = 170'000;
  std::string text = "time,g,value\n";
  std::string answers = "window,group,estimate,low,high,count,kept,seen\n";
  for (int row = 0; row < kRows; ++row) {
    text += fmt::format("{0},{0},{0}\n", row);
    answers += fmt::format("{0},{1},{1},,,1,1,1\n", row / 120'000 * 120'000, row);
  }
  write("t.csv", text);
  for (const char* policy : {"balanced", "deadband"}) {
    EXPECT_TRUE(output(fmt::format(
                    "aggregate t.csv --group g --every 120000 --function max --load 1 --answers --policy {}",
                    policy)) == answers)
        << policy;
  }
}

TEST_F(Shed, AnAnswersGroupStaysTextInCsv) {
  write("t.csv", "time,value,g\n1,-2,=cmd\n");
  EXPECT_THAT(run("shed aggregate t.csv --group g --every 10 --load 1 --answers").out,
              ::testing::HasSubstr("0,'=cmd,-2,"));
}

TEST_F(Shed, TheAdvisedLatenessCoversTheLatestRow) {
  write("t.csv", "time,side,key\n10,left,a\n3,right,a\n9,right,a\n");
  EXPECT_THAT(run("shed join t.csv --window 20 --memory 5").err, HasSubstr("--lateness 7 would"));
  EXPECT_THAT(run("shed join t.csv --window 20 --memory 5 --lateness 7").err, HasSubstr("(0 late)"));
}

TEST_F(Shed, APolicyLearnsFromTheClass) {
  // Only the kind tells which orders will be paid.
  std::string text = "time,side,key,kind\n";
  for (int time = 0; time < 8000; ++time) {
    text += fmt::format("{0},left,{0},{1}\n", time, time % 4 == 0 ? "card" : "quote");
    if (time >= 40 && time % 4 == 0) text += fmt::format("{},right,{},card\n", time, time - 40);
  }
  write("t.csv", text);
  const std::string call = "join t.csv --between 0,60 --memory 12 --policy adaptive";
  EXPECT_GT(rows(call + " --class kind").size(), 2 * rows(call).size());
}

TEST_F(Shed, GroupsWithCommasKeepDifferentNames) {
  write("t.csv", "time,a,b,value\n1,\"x,y\",z,1\n2,x,\"y,z\",2\n");
  EXPECT_THAT(output("aggregate t.csv --group a,b --every 10 --load 1 --answers"),
              AllOf(HasSubstr(R"("""x,y"",z")"), HasSubstr(R"("x,""y,z""")")));
}

}  // namespace
}  // namespace spillway::testing
