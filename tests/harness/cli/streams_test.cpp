// Three streams or more, the archive metric and the slow CPU, as a user meets them.
#include <fstream>

#include <spillway/tests/harness/cli/program.hpp>

namespace spillway::testing {
namespace {

class Streams : public Program {
 protected:
  Streams() {
    write("t.csv", "time,side,key\n0,a,x\n1,a,y\n2,b,x\n3,b,y\n4,b,x\n5,other,x\n6,c,x\n20,c,y\n");
  }

  const std::string funnel_ = "join t.csv --sides a,b,c --between 0,5 --between 0,9";
  const std::string generated_ = "join --workload lag:events=3k:streams=3:delay=20:domain=300 --between 0,30";
};

TEST_F(Streams, EveryCaseIsMet) {
  int checked = 0;
  for (const Json& given : Json::parse(std::ifstream(data_path("query-cases.json")))) {
    if (given["kind"] != "streams") continue;
    SCOPED_TRACE(given.dump());
    std::string rows = "time,side,key\n";
    for (const Json& event : given["events"])
      rows += fmt::format("{},{},{}\n", event[0].dump(), event[1].dump(), event[2].dump());
    write("case.csv", rows);
    std::string query = "join case.csv --sides 0,1,2 --memory " + given["memory"].dump();
    for (const Json& link : given["between"])
      query += fmt::format(" --between {},{}", link[0].dump(), link[1].dump());
    const Json& expected = given["expect"];
    const Field result = json("compare " + query + " --policies fifo");
    EXPECT_EQ(result["exact"]["results"].count(), expected["exact"]);
    EXPECT_EQ(result["exact"]["peak_memory"].count(), expected["peak_memory"]);
    EXPECT_EQ(result["runs"][0]["results"].count(), expected["fifo"]);
    EXPECT_LE(result["bounds"][0]["lower"].count(), expected["optimum"]);
    EXPECT_GE(result["bounds"][0]["upper"].count(), expected["optimum"]);
    EXPECT_LT(result["bounds"][0]["gap"].number(), 0.25);
    EXPECT_EQ(shell("spillway shed " + query + " --policy fifo | tail -n +2 | wc -l").out,
              expected["fifo"].dump() + "\n");
    ++checked;
  }
  EXPECT_EQ(checked, 10);
}

TEST_F(Streams, TheFilterWritesEachMemberInItsOwnFilesForm) {
  EXPECT_EQ(run("shed " + funnel_ + " --memory 9").out,
            "stream1_time,stream1_side,stream1_key,stream2_time,stream2_side,stream2_key,stream3_time,"
            "stream3_side,stream3_key\n"
            "0,a,x,2,b,x,6,c,x\n0,a,x,4,b,x,6,c,x\n");
  write("a.csv", "time,key\n0,x\n");
  write("b.csv", "at;id;note\n1;x;p,q\n");
  write("c.csv", "id,at\nx,2\n");
  write("c.jsonl", "{\"id\":\"x\",\"at\":2}\n");
  const std::string flags = " --right-time at --right-key id --window 3 --memory 2";
  EXPECT_THAT(run("shed join a.csv b.csv c.csv" + flags).out,
              EndsWith("stream3_id,stream3_at\n0,x,1,x,\"p,q\",x,2\n"));
  EXPECT_EQ(run("shed join a.csv b.csv c.jsonl" + flags).out,
            R"({"stream1_time":"0","stream1_key":"x","stream2_at":"1","stream2_id":"x","stream2_note":"p,q",)"
            R"("stream3_id":"x","stream3_at":2})"
            "\n");
  EXPECT_EQ(json("compare join a.csv b.csv c.jsonl" + flags)["runs"][0]["results"].count(), 1U);
}

TEST_F(Streams, EveryCommandAgreesOnEveryPolicy) {
  ASSERT_EQ(run("generate lag:events=3k:streams=3:delay=20:domain=300 --out g.csv").status, 0);
  const std::string file = "join g.csv --sides 0,1,2 --between 0,30";
  for (const std::string limit : {" --memory 12", " --budget 70kB"}) {
    const Field compared = json(fmt::format("compare {}{}", file, limit));
    ASSERT_EQ(compared["runs"].size(), 8U);
    for (const Field& one : compared["runs"].items()) {
      if (one["results"].is_null()) continue;
      EXPECT_LE(one["of_optimum"].number(), 1);
      EXPECT_THAT(run(fmt::format("shed {}{} --out out --policy {}", file, limit, one["policy"].text())).err,
                  HasSubstr("wrote " + count_of(one["results"].count(), "result")));
    }
  }
  const Field compared =
      json("compare " + generated_ + " --memory 12 --policies adaptive --partitions 2 --warm-up 99");
  const Field timed =
      json("bench " + generated_ +
           " --memory 12 --policies adaptive --partitions 2 --warm-up 99 --repetitions 1 --run-time 1ms");
  EXPECT_EQ(timed["runs"][0]["results"], compared["runs"][0]["results"]);
  EXPECT_EQ(json("inspect g.csv --sides 0,1,2 --between 0,30 --warm-up 99")["exact"], compared["exact"]);
  EXPECT_EQ(compared["join"]["between"].dump(), "[[0,30],[0,30]]");
}

TEST_F(Streams, TheAdvisedCommandMakesWhatWasCounted) {
  const Field result = json("compare " + generated_ + " --memory 12 --policies adaptive");
  EXPECT_THAT(shell(result["advice"]["command"].text()).err,
              HasSubstr("wrote " + count_of(result["runs"][0]["results"].count(), "result")));
}

TEST_F(Streams, SizingSamplesAndLatenessApply) {
  const Field sized = json("compare " + generated_ + " --policies fifo --memory 9 --target-recall 90%");
  ASSERT_EQ(sized["sizing"].size(), 2U);
  EXPECT_GE(json("compare " + generated_ + " --policies fifo --memory " +
                 sized["sizing"][0]["memory"].dump())["runs"][0]["recall"]
                .number(),
            0.9);
  EXPECT_THAT(sized["engines"][0]["no_setting"].text(), HasSubstr("two streams"));
  EXPECT_NEAR(
      json("compare " + generated_ + " --policies fifo --sample-keys 1/2")["exact"]["results"].number() /
          sized["exact"]["results"].number(),
      1, 0.15);
  write("t.csv", "time,side,key\n0,a,x\n4,b,x\n6,c,x\n2,b,x\n");
  const Field late = json("compare " + funnel_ + " --lateness 1 --memory 9 --size-of-row");
  EXPECT_EQ(late["exact"]["results"].count(), 1U);
  EXPECT_EQ(late["exact"]["results_of_all"].count(), 2U);
}

TEST_F(Streams, InspectShowsEachStreamAndLink) {
  const Field found = json("inspect t.csv --sides a,b,c --between 0,5 --between 0,9");
  EXPECT_EQ(found["keys"]["stream2"]["events"].count(), 3U);
  std::array<std::size_t, 2> pairs{};
  for (const Field& bin : found["delays"].items())
    pairs.at(bin["after_stream"].count() - 1) += bin["results"].count();
  EXPECT_THAT(pairs, ElementsAre(3, 2));
  EXPECT_THAT(run("inspect t.csv t.csv t.csv").out, HasSubstr("two streams at a time"));
  EXPECT_THAT(run("compare join t.csv --sides a,b,d --window 9").err, HasSubstr("one side has no events"));
}

TEST_F(Streams, SchedulesReplayAndSweepsTakeFiles) {
  const Field solved = json("bound " + generated_ + " --memory 9 --schedule s.csv");
  EXPECT_EQ(json("bound " + generated_ + " --memory 9 --replay s.csv")["replays"][0]["results"],
            solved["bounds"][0]["lower"]);
  EXPECT_THAT(refusal("bound " + generated_ + " --memory 8 --replay s.csv"), HasSubstr("holds more than"));
  EXPECT_EQ(json("bound " + funnel_ + " --curve")["bounds"][2]["upper"].count(), 1U);
  write("e.toml",
        "command = \"compare join\"\nfiles = [\"t.csv\", \"t.csv\", \"t.csv\"]\nbetween = "
        "\"1,2,1,2\"\nmemory = [2, 9]\n");
  ASSERT_EQ(run("sweep e.toml --out swept --report page.html").status, 0);
  EXPECT_THAT(read_file(path("swept/result.json")), HasSubstr("\"streams\""));
}

TEST_F(Streams, WhatKnowsOnlyTwoSidesIsRefused) {
  for (const std::string flags :
       {"--policies kang", "--plugin " SPILLWAY_PLUGIN_DIR "/least_matched.so --policies least-matched"})
    EXPECT_THAT(refusal("compare " + funnel_ + " " + flags),
                HasSubstr("knows only a left and a right side, and this join has 3 streams"));
  for (const std::string flags : {"--match first", "--outer left", "--weight time", "--step tick",
                                  "--split even", "--function count", "--objective archive", "--cadence 1"})
    EXPECT_THAT(refusal("compare " + funnel_ + " " + flags), HasSubstr("two streams only"));
  EXPECT_THAT(refusal("shed " + funnel_ + " --memory 1 --audit 5%"), HasSubstr("two streams only"));
  EXPECT_THAT(refusal("bench " + funnel_ + " --offered-load 2 --drop semantic"),
              HasSubstr("choose random or keys"));
  EXPECT_THAT(refusal("compare " + funnel_ + " --between 0,1"), HasSubstr("once for all, or 2 times"));
  EXPECT_THAT(refusal("compare join t.csv --sides a,b,c --between 0,1h --between 0,9"),
              HasSubstr("some bounds have a unit"));
  EXPECT_THAT(refusal("compare join t.csv --sides a,b,c --between 0,9000000000000000000"),
              HasSubstr("add up to"));
  EXPECT_THAT(refusal("compare join t.csv --sides a,b,a --window 1"), HasSubstr("different values"));
  EXPECT_THAT(refusal("compare join a b c d e f g h i --window 1"), HasSubstr("up to 8 files"));
}

TEST_F(Streams, HugeCountsAreExactOrRefused) {
  const auto hot_key = [](int each) {
    return fmt::format(
        "compare join --workload zipf:streams=8:domain=1:events={} --window 999 --policies fifo --memory "
        "100%",
        8 * each);
  };
  const Field result = json(hot_key(201));
  EXPECT_EQ(result["exact"]["results"].dump(), "2664210032449121601");  // 201 to the eighth
  EXPECT_EQ(result["runs"][0]["results"].dump(), "2664210032449121601");
  EXPECT_FALSE(
      json(hot_key(201) + " --no-bound --seeds 8 --target-recall 90%")["sizing"][0]["memory"].is_null());
  const Field optimum =
      json("bench" + hot_key(201).substr(7) + " --clock virtual --offered-load 0.5")["runs"][0]["optimum"];
  EXPECT_LE(std::stoull(optimum["lower"].dump()), 2664210032449121601U);
  EXPECT_GE(std::stoull(optimum["upper"].dump()), 2664210032449121601U);
  EXPECT_THAT(refusal(hot_key(300)), HasSubstr("too many to count"));
}

TEST_F(Streams, TheArchiveObjectiveBracketsThePapersExample) {
  write("paper.csv", kPaperExample);
  const std::string query = "join paper.csv --window 3 --step tick --memory 2 --split even";
  const Field plain = json("compare " + query);
  const Field result = json("compare " + query + " --objective archive");
  const Field bound = result["bounds"][0];
  // The paper's drawn schedule completes 7 of the 10 tuples.
  EXPECT_EQ(bound["archive"]["lower"].count(), 7U);
  EXPECT_EQ(bound["archive_upper"], bound["archive"]["upper"]);
  EXPECT_LT(bound["archive_upper"].count(), plain["bounds"][0]["archive_upper"].count());
  EXPECT_EQ(result["exact"]["partnered"].count(), 8U);
  EXPECT_EQ(result["runs"].size(), plain["runs"].size() + 1);
  for (const Field& one : result["runs"].items()) {
    EXPECT_DOUBLE_EQ(one["archive_of_optimum"].number(),
                     one["archive"].number() / bound["archive_upper"].number());
    EXPECT_DOUBLE_EQ(one["archive_share"].number(), (one["archive"].number() - 2) / 8);
  }
  ASSERT_EQ(run("bound " + query + " --objective archive --schedule s.csv").status, 0);
  EXPECT_EQ(json("bound " + query + " --objective archive --replay s.csv")["replays"][0]["archive"].count(),
            7U);
}

TEST_F(Streams, NoDropperBeatsTheOptimumOfASlowCpu) {
  const std::string overload =
      " --clock virtual --target-latency 200us --offered-load 0.5,3 --controller none,tail-drop,feedback";
  for (const std::string query :
       {"--workload zipf:events=4k:domain=100 --window 30 --drop random,keys,semantic --partitions 1,2 "
        "--arrivals bursty",
        "--workload sessions:events=2k:streams=3:gap=5 --between -9,20 --drop keys --run-time 2ms"}) {
    const Field result = json(fmt::format("bench join {}{}", query, overload));
    for (const Field& one : result["runs"].items()) {
      EXPECT_LE(one["results"].number(), one["optimum"]["upper"].number());
      EXPECT_DOUBLE_EQ(one["of_optimum"].number(),
                       one["results"].number() / one["optimum"]["upper"].number());
      EXPECT_LT(one["optimum"]["gap"].number(), 0.1);
    }
  }
  // One partner each, next in line: the worker takes one event a microsecond for 1,999 of them and the
  // latency, and a result takes two.
  const std::string pairs =
      "bench join --workload lag:events=8k:delay=0 --between 0,0 --clock virtual --offered-load 4 "
      "--target-latency 200us";
  const Field one = json(pairs)["runs"][0];
  const double most = (1999.75 + one["latency_ns"]["max"].number() / 1000) / 2;
  EXPECT_NEAR(one["optimum"]["lower"].number(), most, 1);
  EXPECT_NEAR(one["optimum"]["upper"].number(), most, 0.011 * most);
  EXPECT_FALSE(json(pairs + " --no-bound")["runs"][0].has("optimum"));
}

}  // namespace
}  // namespace spillway::testing
