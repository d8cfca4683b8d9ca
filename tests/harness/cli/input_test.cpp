#include <spillway/tests/harness/cli/program.hpp>

namespace spillway::testing {
namespace {

using Input = Program;

TEST_F(Input, ARowOutOfOrderIsSortedOrLate) {
  write("l.csv", "time,key\n10,a\n50,b\n");
  write("r.csv", "time,key\n50,b\n12,a\n");
  const auto sorted = json("compare join l.csv r.csv --between 0,5");
  EXPECT_EQ(sorted["exact"]["results"].number(), 2);
  EXPECT_THAT(sorted["notes"].texts(), Contains(HasSubstr("1 row moved")));
  const auto live = json("compare join l.csv r.csv --between 0,5 --lateness 0");
  EXPECT_EQ(live["exact"]["results"].number(), 1);
  EXPECT_EQ(live["input"]["skipped"]["late"].number(), 1);
}

TEST_F(Input, AWrongReadingFlagIsNamed) {
  write("l.csv", "time,key\n1,a\n");
  for (const std::string flag : {"--lateness", "--zone", "--where", "--decimal", "--delimiter"})
    EXPECT_THAT(refusal("compare join l.csv l.csv --window 3 " + flag + " xx"), HasSubstr(flag));
}

TEST_F(Input, SmallJoinsHaveTheirRightResults) {
  const auto results = [&](const std::string& call) {
    return json("compare join " + call)["exact"]["results"].number();
  };
  write("empty.csv", "time,key\n1,\n1,a\n");
  EXPECT_EQ(results("empty.csv empty.csv --between 0,0"), 1);
  EXPECT_EQ(json("compare join empty.csv empty.csv --between 0,0")["input"]["skipped"]["empty_key"].number(),
            2);
  write("ab.csv", "time,key\n1,A\n1,B\n");
  write("ac.csv", "time,key\n1,A\n1,C\n");
  EXPECT_EQ(results("ab.csv ac.csv --between 0,0"), 1);
  write("self.csv", "time,key\n0,a\n5,a\n20,a\n");
  EXPECT_EQ(results("self.csv self.csv --between 1,10"), 1);
  EXPECT_EQ(results("self.csv self.csv --between 0,10"), 4);
  write("one.csv", "time,x,y\n1,1,23\n");
  write("two.csv", "time,x,y\n1,12,3\n1,1,23\n");
  EXPECT_EQ(results("one.csv two.csv --key x,y --between 0,0"), 1);
  write("header.csv", "time,key\n");
  EXPECT_THAT(refusal("compare join header.csv ab.csv --between 0,0"), HasSubstr("no events"));
}

TEST_F(Input, TimesAtTheEndsOf64BitsDoNotWrap) {
  write(
      "t.csv",
      "time,side,key\n-9223372036854775808,R,a\n-2,S,a\n9223372036854775806,R,a\n9223372036854775807,S,a\n");
  EXPECT_EQ(json("compare join t.csv --window 9223372036854775807")["exact"]["results"].number(), 2);
  EXPECT_EQ(
      json("inspect t.csv --between -9223372036854775807,9223372036854775807")["exact"]["results"].number(),
      2);
}

TEST_F(Input, APipeIsReadLikeAFile) {
  write("t.csv", kPaperExample);
  EXPECT_THAT(shell("gzip <t.csv | spillway compare join - --window 3").out, HasSubstr("7 results"));
  EXPECT_THAT(shell("cat t.csv | spillway inspect - --window 3").out,
              AllOf(HasSubstr("10 rows"), HasSubstr("7 results")));
}

TEST_F(Input, TextFromATraceStaysText) {
  write("t.csv", "time,side,key,\"=cmd()\"\n1,R,\x1b[2J,@x\n2,S,\x1b[2J,@x\n");
  for (const std::string format : {"table", "json", "csv"}) {
    const Outcome outcome = run("inspect t.csv --window 5 --format " + format);
    EXPECT_THAT(outcome.out, AllOf(HasSubstr("1b[2J"), Not(HasSubstr("\x1b")))) << format;
  }
  EXPECT_THAT(run("inspect t.csv --format csv").out, HasSubstr(",'=cmd(),text,0,'@x\n"));
}

TEST_F(Input, InspectShowsTheTableAndTheJoin) {
  write("t.csv", "Readings\ntime;side;key;temp\n1;R;a;1,5\n4;S;a;NA\n2;S;a;\n3;R;b;2\n");
  const auto result = json("inspect t.csv --between 0,3");
  const Field table = result["tables"][0];
  EXPECT_EQ(table["rows"].number(), 4);
  EXPECT_EQ(table["dialect"]["delimiter"].text(), ";");
  EXPECT_EQ(table["dialect"]["rows_above"].number(), 1);
  EXPECT_EQ(table["time"]["first"].text(), "1");
  EXPECT_EQ(table["time"]["last"].text(), "4");
  EXPECT_EQ(table["time"]["out_of_order"].number(), 2);
  EXPECT_EQ(result["columns"][3]["type"].text(), "number");
  EXPECT_EQ(result["columns"][3]["missing"].number(), 2);
  EXPECT_EQ(result["keys"]["distinct"].number(), 2);
  EXPECT_EQ(result["keys"]["shared"].number(), 1);
  EXPECT_EQ(result["exact"]["results"].number(), 2);
  std::vector<double> by_delay;
  for (const Field& bin : result["delays"].items()) by_delay.push_back(bin["results"].number());
  EXPECT_THAT(by_delay, ::testing::ElementsAre(0, 1, 0, 1));
}

TEST_F(Input, InspectCountsRowsByKeyAsAwkDoes) {
  ASSERT_EQ(
      shell("spillway generate zipf --events 300k --domain 50k >t.csv; echo 150000,left, >>t.csv").status, 0);
  const Field table = json("inspect t.csv --key key")["tables"][0];
  const Field keys = table["keys"];
  EXPECT_EQ(
      fmt::format("{} {} {}\n", keys["distinct"].number(), keys["rows"].number(),
                  keys["commonest"][0]["rows"].number()),
      shell("awk -F, 'NR > 1 && $3 != \"\" { keys += !n[$3]++; rows++; if (n[$3] > most) most = n[$3] } "
            "END { print keys, rows, most }' t.csv")
          .out);
  double timed = 0;
  for (const Field& bin : table["time"]["rows_over_time"].items()) {
    EXPECT_NEAR(bin.number(), 5000, 70);
    timed += bin.number();
  }
  EXPECT_EQ(timed, 300'001);
  EXPECT_THAT(run("inspect t.csv --key absent").out, HasSubstr("No row has a key"));
}

TEST_F(Input, InspectFindsTheSkewThatWasGenerated) {
  ASSERT_EQ(run("generate zipf --events 100k --domain 100 --left-skew 1.2 --right-skew 0.5 >t.csv").status,
            0);
  const auto keys = json("inspect t.csv --window 10")["keys"];
  EXPECT_NEAR(keys["left"]["skew"].number(), 1.2, 0.05);
  EXPECT_NEAR(keys["right"]["skew"].number(), 0.5, 0.05);
}

TEST_F(Input, InspectEndsWithACommandThatRuns) {
  write("my orders.csv", "Created At,order_id,note\n2024-01-01 10:00,7,it's\n2024-01-01 11:00,8,x\n");
  write("paid.jsonl", "{\"ts\":1704103260000,\"order_id\":7}\n");
  write("bare.csv", "name\na\nb\na\n");
  for (const std::string arguments :
       {"'my orders.csv' paid.jsonl", "'my orders.csv' paid.jsonl --where \"note=it's\"", "bare.csv",
        "'my orders.csv' paid.jsonl --key order_id --between -5m,5m"}) {
    const Outcome pasted = shell("eval \"$(spillway inspect " + arguments + " | tail -n 1)\"");
    EXPECT_EQ(pasted.status, 0) << arguments << '\n' << pasted.err;
    EXPECT_THAT(pasted.out, AllOf(HasSubstr("The exact join makes"), Not(HasSubstr("no results"))))
        << arguments;
  }
}

TEST_F(Input, KeySamplesEstimateTheWholeTrace) {
  const std::string call =
      "compare join --workload lag:events=200k:delay=4000 --between 0,8000 --memory 2000 --policies "
      "drop-newest,random --no-bound";
  const auto whole = json(call);
  const auto sampled = json(call + " --sample-keys 1/10");
  EXPECT_EQ(sampled["input"]["events"].number(), whole["input"]["events"].number());
  EXPECT_NEAR(sampled["exact"]["results"].number() / whole["exact"]["results"].number(), 1, 0.02);
  for (std::size_t at = 0; at < 2; ++at) {
    const Field run = sampled["runs"][at];
    EXPECT_EQ(run["memory"].number(), 2000);
    EXPECT_TRUE(run["estimate"].flag());
    EXPECT_GT(run["spread"]["recall"].number(), 0);
    EXPECT_NEAR(run["recall"].number(), whole["runs"][at]["recall"].number(), 0.015);
  }
  EXPECT_THAT(sampled["notes"].texts(), Not(Contains(HasSubstr("unreliable"))));
  const Outcome skewed = run(
      "compare join --workload zipf:events=50k --window 1000 --sample-keys 1/10 --no-bound --format json");
  EXPECT_THAT(skewed.err, HasSubstr("hot keys"));
  EXPECT_THAT(Field::parse(skewed.out)["notes"].texts(), Contains(HasSubstr("unreliable")));
}

TEST_F(Input, InspectTakesAColumnOfTwoValuesForTheSides) {
  write("t.csv", "time,kind,id\n1,order,a\n2,order,b\n3,payment,a\n4,order,c\n");
  const std::string command = json("inspect t.csv")["compare_command"].text();
  EXPECT_THAT(command, ::testing::HasSubstr("t.csv --side kind --sides order,payment --key id"));
  EXPECT_EQ(shell(command).status, 0);
}

TEST_F(Input, SidesThatBeginAlikeAreToldApart) {
  write("t.csv", "time,side,key\n1,warehouse-in,a\n2,warehouse-on,a\n3,warehouse-up,a\n4,warehouse-on,a\n");
  const auto result = json("compare join t.csv --window 9 --sides warehouse-in,warehouse-on --policies fifo");
  EXPECT_EQ(result["input"]["events"].number(), 3);
  EXPECT_EQ(result["exact"]["results"].number(), 2);
}

TEST_F(Input, EachSampleOfTheKeysHasASeedOfItsOwn) {
  // Every sample then holds all ten keys.
  const std::string call =
      "compare join --workload zipf:events=2k:domain=10 --window 50 --policies random --memory 20 --no-bound "
      "--seeds 3";
  const auto sampled = json(call + " --sample-keys 0.9999999")["runs"][0];
  EXPECT_GT(sampled["spread"]["recall"].number(), 0);
  EXPECT_NEAR(sampled["recall"].number(), json(call)["runs"][0]["recall"].number(), 1e-6);
}

TEST_F(Input, ASamplesRoundedMemoryNeverShowsAboveTheLimit) {
  // A quarter of 11 tuples is rounded to 3, which would stand for 12.
  const auto result = json(
      "compare join --workload zipf:events=2k --window 200 --policies fifo --memory 11 --no-bound "
      "--sample-keys 1/4");
  EXPECT_EQ(result["runs"][0]["peak_memory"].number(), 11);
}

TEST_F(Input, AConditionTellsApartNumbersThatShareADouble) {
  write("t.csv", "time,side,key,id\n1,left,a,9007199254740992\n2,right,a,9007199254740993\n");
  for (const std::string sign : {"=", ">="}) {
    const auto result = json("compare join t.csv --window 3 --where 'id" + sign + "9007199254740993'");
    EXPECT_EQ(result["input"]["events"].number(), 1) << sign;
  }
}

}  // namespace
}  // namespace spillway::testing
