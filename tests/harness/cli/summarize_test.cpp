#include <cmath>
#include <filesystem>

#include <spillway/tests/harness/cli/stored_sweep.hpp>

namespace spillway::testing {
namespace {

class Summarize : public Program {
 protected:
  [[nodiscard]] Field summary_of(const std::vector<Json>& calls, const std::string& flags = "") {
    write("sweep.json", stored_sweep(calls));
    return json("summarize sweep.json " + flags);
  }
  void store(const std::string& name, const std::string& call) { write(name, json(call).dump()); }
  // The paper's text is the output, and LaTeX's log the errors.
  [[nodiscard]] Outcome typeset(const std::string& paper, const std::string& flags) {
    write("paper.tex", paper);
    return shell(
        "spillway summarize sweep.json --format latex " + flags +
        " >table.tex && HOME=$PWD pdflatex -halt-on-error paper >&2 && pdftotext -layout paper.pdf -");
  }

  const std::string kJoin = "compare join zipf.csv --window 50 --memory 10%,40 --policies fifo,random ";
  void generate() const { ASSERT_EQ(run("generate zipf --events 3k --domain 30 --out zipf.csv").status, 0); }
};

void expect_close(const Field& found, const Field& expected) {
  EXPECT_NEAR(found.number(), expected.number(), 1e-10 * std::abs(expected.number()) + 1e-14) << found.path();
}

TEST_F(Summarize, GivesSciPysIntervalsAndTests) {
  const Field scipy = read_json(data_path("statistics/scipy.json"));
  std::vector<Json> calls;
  for (const Field& pair : scipy["pairs"].items()) {
    const std::string trace = fmt::format("trace {}", calls.size());
    for (std::size_t seed = 0; seed < pair["own"].size(); ++seed)
      calls.push_back(
          stored_call(trace, static_cast<int>(seed),
                      {{"own", pair["own"][seed].number()}, {"prob", pair["baseline"][seed].number()}}));
  }
  const Field summary = summary_of(calls, "--baseline prob --policies own");
  ASSERT_EQ(summary["cells"].size(), scipy["pairs"].size());
  double wins = 0;
  for (std::size_t at = 0; at < summary["cells"].size(); ++at) {
    for (const char* name : {"mean", "low", "high"})
      expect_close(summary["cells"][at][name], scipy["pairs"][at][name]);
    expect_close(summary["cells"][at]["p_value"], scipy["pairs"][at]["p"]);
    wins += scipy["pairs"][at]["p"].number() < 0.05 ? 1 : 0;
  }
  const Field own = summary["policies"][0];
  for (const char* name : {"geometric_mean", "worst"}) expect_close(own[name], scipy["across"][name]);
  expect_close(own["p_value"], scipy["across"]["p"]);
  EXPECT_GT(wins, 0);
  EXPECT_EQ(own["wins"].number(), wins);
  EXPECT_EQ(own["ties"].number(), 7 - wins);
}

TEST_F(Summarize, SeedsGiveOneSummaryHoweverTheyWereRun) {
  generate();
  write("e.toml", R"(command = "compare join"
trace = "zipf.csv"
window = 50
memory = ["10%", 40]
policies = ["fifo", "random"]
seed = [1, 2, 3, 4]
)");
  EXPECT_THAT(run("sweep e.toml --out grid").out,
              AllOf(HasSubstr("geometric mean"), HasSubstr("Means over 4 seeds")));
  store("all.json", kJoin + "--seeds 4");
  store("first.json", kJoin + "--seeds 3");
  store("last.json",
        "compare join ./zipf.csv --policies=fifo,random --seed 2 --seeds 3 --memory 10%,40 --window=50");
  write("old.json", read_json(path("all.json")).without("by_seed").dump());
  for (const std::string measure : {"recall", "of_optimum"}) {
    const Field expected = json("summarize grid --measure " + measure)["cells"];
    ASSERT_EQ(expected.size(), 4U);
    EXPECT_LT(expected[1]["low"].number(), expected[1]["mean"].number());
    for (const std::string files : {"all.json", "first.json last.json", "old.json", "all.json first.json"}) {
      const Field cells = json(fmt::format("summarize {} --measure {}", files, measure))["cells"];
      ASSERT_EQ(cells.size(), 4U) << files;
      for (std::size_t at = 0; at < 4; ++at) {
        for (const char* name : {"memory", "memory_share", "seeds", "mean", "low", "high"})
          expect_close(cells[at][name], expected[at][name]);
      }
    }
  }
  const Field runs = json("summarize all.json --runs")["runs"];
  ASSERT_EQ(runs.size(), 16U);
  EXPECT_EQ(runs[6]["value"].number(), json(kJoin + "--seed 3")["runs"][2]["recall"].number());
  EXPECT_THAT(run("summarize grid --runs --format csv").out,
              StartsWith("experiment,policy,memory,memory_share,load,seed,seeds,measure,value,status\n"));
}

TEST_F(Summarize, SizesLineUpAsSharesOfThePeak) {
  const std::string call = "compare join --workload zipf:events=3k:domain=30 --policies fifo --no-bound ";
  store("a.json", call + "--window 50 --memory 10,25%");
  store("b.json", call + "--window 200 --memory 40,100,101");
  store("c.json", call + "--window 2 --memory 10%,25%");
  std::vector<std::string> cells;
  for (const Field& cell : json("summarize a.json b.json c.json")["cells"].items())
    cells.push_back(fmt::format("{} {} {}", cell["experiment"].text(), cell["memory"].number(),
                                cell["memory_share"].number()));
  EXPECT_THAT(cells, ElementsAre("a 10 0.1", "a 25 0.25", "b 40 0.1", "b 100 0.25", "b 101 0.253", "c 1 0.1",
                                 "c 1 0.25"));
}

TEST_F(Summarize, ShowsWhatFailedOrIsMissing) {
  const auto both = [](const char* trace, int seed) {
    return stored_call(trace, seed, {{"fifo", 0.25}, {"own", 0.5}});
  };
  const Field summary =
      summary_of({both("a", 1), unfinished(both("a", 2), "failed"), unfinished(both("b", 1), "pending"),
                  stored_call("c", 1, {{"fifo", 0.16}}), unfinished(both("d", 1), "failed")});
  std::vector<std::string> statuses;
  for (const Field& cell : summary["cells"].items())
    statuses.push_back(cell["experiment"].text() + " " + cell["status"].text());
  EXPECT_THAT(statuses, ElementsAre("a partial", "a partial", "b pending", "c done", "d failed"));
  EXPECT_TRUE(summary["cells"][0]["low"].is_null());
  EXPECT_DOUBLE_EQ(summary["policies"][0]["geometric_mean"].number(), 0.2);
  EXPECT_EQ(summary["policies"][1]["missing"].number(), 3);
  for (const std::string format : {"table", "markdown", "latex"}) {
    EXPECT_THAT(run("summarize sweep.json --format " + format).out,
                AllOf(HasSubstr("1 of 4"), HasSubstr("2 calls failed (a, seed 2; d, seed 1): it broke"),
                      HasSubstr("Still pending: 1 call")));
  }
  EXPECT_THAT(run("summarize sweep.json --runs --format csv").out,
              HasSubstr("\na,own,,0.1,,2,1,recall,,failed\n"));
}

TEST_F(Summarize, AResultThatHasLostItsRunsHasFailed) {
  Json damaged = stored_call("a", 2, {{"fifo", 0.5}});
  damaged["result"].erase("runs");
  const Field cell = summary_of({stored_call("a", 1, {{"fifo", 0.25}}), damaged})["cells"][0];
  EXPECT_EQ(cell["status"].text(), "partial");
  EXPECT_THAT(cell["error"].text(), HasSubstr("has no runs"));
  damaged["status"] = "Done";
  EXPECT_THAT(summary_of({damaged})["cells"][0]["error"].text(), HasSubstr("status is 'Done'"));
}

TEST_F(Summarize, ASamplerOverItsRateIsMarkedAndIsNeverTheBest) {
  write("kept.json", R"({"format": 1, "command": "compare aggregate", "runs": [
      {"policy": "max-dq-paper", "load": 4, "kept": 0.29, "error": 1},
      {"policy": "uniform", "load": 4, "kept": 0.28, "error": 2},
      {"policy": "own", "load": 4, "kept": 0.25, "error": 3}]})");
  const Field cells = json("summarize kept.json --baseline best-published")["cells"];
  EXPECT_TRUE(cells[0]["over_rate"].flag());
  EXPECT_FALSE(cells[1]["over_rate"].flag());
  EXPECT_EQ(cells[2]["against"].text(), "uniform");
  EXPECT_THAT(run("summarize kept.json --format markdown").out,
              AllOf(HasSubstr("| 1.000 ‡ |"), HasSubstr("| **2.000** |"), HasSubstr("‡: max-dq-paper kept")));
}

TEST_F(Summarize, ShowsZerosAndBrackets) {
  const std::vector calls{stored_call("a", 1, {{"fifo", 0}, {"own", 0.4}}, 50),
                          stored_call("b", 1, {{"fifo", 0.2}, {"own", 0.1}})};
  const Field fifo = summary_of(calls)["policies"][0];
  EXPECT_EQ(fifo["geometric_mean"].number(), 0);
  EXPECT_EQ(fifo["zeros"].number(), 1);
  EXPECT_DOUBLE_EQ(fifo["geometric_mean_without_zeros"].number(), 0.2);
  EXPECT_THAT(run("summarize sweep.json").out,
              AllOf(HasSubstr("fifo has 1, and without them 20.0%"), HasSubstr("50.0% to 80.0%")));
  const Field own = summary_of(calls, "--baseline fifo")["policies"][1];
  EXPECT_DOUBLE_EQ(own["geometric_mean"].number(), 0.5);
  EXPECT_THAT((std::vector{own["missing"].number(), own["wins"].number(), own["losses"].number()}),
              ElementsAre(1, 1, 1));
  const Field cells = summary_of(calls, "--measure of_optimum")["cells"];
  EXPECT_DOUBLE_EQ(cells[1]["at_most"].number(), 0.8);
  EXPECT_FALSE(cells[3]["bracketed"].flag());
  EXPECT_THAT(run("summarize sweep.json --measure of_optimum").out, HasSubstr("≥50.0%"));
}

TEST_F(Summarize, TheBestPublishedIsChosenInEachCellFromWhatCanBeDeployed) {
  const auto call = [](const char* trace, double fifo) {
    return stored_call(
        trace, 1,
        {{"adaptive", 0.6}, {"fifo", fifo}, {"ttl:left=5", 0.3}, {"prob-oracle", 0.7}, {"own", 0.75}});
  };
  const Field summary =
      summary_of({call("a", 0.1), call("b", 0.4)}, "--baseline best-published --policies adaptive");
  EXPECT_EQ(summary["cells"][0]["against"].text(), "ttl:left=5");
  EXPECT_DOUBLE_EQ(summary["policies"][0]["geometric_mean"].number(), std::sqrt(2 * 1.5));
  EXPECT_DOUBLE_EQ(summary["policies"][0]["worst"].number(), 1.5);
}

TEST_F(Summarize, AnErrorIsBetterForBeingLess) {
  const std::string call =
      R"(compare aggregate "$data"/nycflights13/weather.csv.zst --value temp --group origin --every 1d )"
      "--load 2,4 --policies uniform,balanced";
  store("temp.json", call);
  const Field runs = read_json(path("temp.json"))["runs"];
  const Field summary = json("summarize temp.json --baseline uniform");
  EXPECT_EQ(summary["measure"].text(), "error");
  expect_close(summary["cells"][3]["mean"], runs[3]["error"]);
  EXPECT_EQ(summary["cells"][3]["load"].number(), 4);
  EXPECT_EQ(summary["policies"][1]["wins"].number(), 2);
  EXPECT_NEAR(summary["policies"][1]["worst"].number(),
              std::max(runs[1]["error"].number() / runs[0]["error"].number(),
                       runs[3]["error"].number() / runs[2]["error"].number()),
              1e-12);
}

TEST_F(Summarize, MarksTheBracketOfARunUnderOverload) {
  write("slow.json", R"({"format": 1, "command": "bench join", "overload": {"clock": "virtual"}, "runs": [
      {"policy": "fifo", "offered_load": 4, "of_optimum": 0.4, "optimum": {"lower": 80, "upper": 100}}]})");
  EXPECT_DOUBLE_EQ(json("summarize slow.json --measure of_optimum")["cells"][0]["at_most"].number(), 0.5);
  EXPECT_THAT(run("summarize slow.json --measure of_optimum --tables policies").out,
              HasSubstr("≥40.0%  ≥40.0%"));
}

TEST_F(Summarize, TakesEveryReleasedResult) {
  for (const auto& file :
       std::filesystem::directory_iterator(SPILLWAY_SOURCE_DIR "/tests/release/8263a88/stored")) {
    if (file.path().extension() != ".json" || file.path().stem() == "replay") continue;
    const Field summary = json("summarize " + shell_word(file.path().string()));
    EXPECT_GT(summary["cells"].size() + summary["optima"].size(), 0U) << file;
    for (std::size_t at = 0; at < summary["cells"].size(); ++at)
      EXPECT_EQ(summary["cells"][at]["status"].text(), "done") << file;
    if (!file.path().stem().string().starts_with("bench")) continue;
    expect_close(summary["cells"][0]["mean"], read_json(file.path())["runs"][0]["events_per_second"]);
  }
}

TEST_F(Summarize, RefusesWhatItCannotDo) {
  write("a.json", stored_sweep({stored_call("t", 1, {{"fifo", 0.5}})}));
  write("b.json", stored_sweep({stored_call("t", 1, {{"fifo", 0.6}})}));
  store("list.json", "list");
  for (const auto& [call, message] : {std::pair{"a.json b.json", "a.json and b.json both have 'fifo'"},
                                      {"a.json --measure recal", "the nearest is 'recall'"},
                                      {"a.json --measure error", "they have recall, of_optimum"},
                                      {"a.json --baseline fifi", "the nearest is 'fifo'"},
                                      {"a.json --sizes 5%", "10%"},
                                      {"a.json --tables ratios", "needs a --baseline"},
                                      {"a.json --tables cells,policies --format csv", "CSV holds one table"},
                                      {"list.json", "has no runs"},
                                      {"", "needs a result"}})
    EXPECT_THAT(refusal(fmt::format("summarize {}", call)), HasSubstr(message));
}

TEST_F(Summarize, ItsLatexCompilesWithNamesAsTyped) {
  write("sweep.json", sweep_of_odd_names(false));
  const Outcome outcome = typeset(
      R"(\documentclass{article}\usepackage[landscape,margin=1cm]{geometry}\usepackage{booktabs}\begin{document}\input{table}\end{document})",
      "--baseline fifo --tables cells,ratios,policies");
  ASSERT_EQ(outcome.status, 0) << "this test needs pdflatex, booktabs and pdftotext\n" << outcome.err;
  std::string shown = outcome.out;
  std::erase(shown, ' ');
  for (std::string name : kOddNames) {
    std::erase(name, ' ');
    EXPECT_THAT(shown, HasSubstr(name));
  }
  EXPECT_THAT(run("summarize sweep.json --format markdown").out, HasSubstr(R"(| \[\*\]\<\$x^2\$\>\|\#\~ |)"));
}

TEST_F(Summarize, ItsLatexStaysOnThePageAndLosesNoCell) {
  std::vector<std::pair<std::string, double>> recalls(60);
  std::vector<Json> calls;
  for (int trace = 0; trace < 6; ++trace) {
    for (int at = 0; auto& recall : recalls) {
      recall = {fmt::format("policy {}", at), (101 + 60 * trace + at) / 1000.0};
      ++at;
    }
    calls.push_back(stored_call(fmt::format("a trace with a long name, {}", trace), 1, recalls));
  }
  write("sweep.json", stored_sweep(calls));
  const Outcome outcome = typeset(
      R"(\documentclass[twocolumn]{article}\usepackage{booktabs}\begin{document}x\input{table}\end{document})",
      "--tables cells");
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(outcome.err, Not(AnyOf(HasSubstr("Overfull"), HasSubstr("too large"))));
  for (int cell = 101; cell <= 460; ++cell)
    EXPECT_THAT(outcome.out, HasSubstr(fmt::format("{:.1f}%", cell / 10.0)));
}

TEST_F(Summarize, TheProjectsOwnTablesAreCurrent) {
  const Outcome outcome =
      shell("cp -R " + shell_word(SPILLWAY_SOURCE_DIR "/results") + " made && made/make-tables " +
            shell_word(SPILLWAY_PROGRAM) + " && diff -r made " + shell_word(SPILLWAY_SOURCE_DIR "/results"));
  EXPECT_EQ(outcome.status, 0) << "run results/make-tables\n" << outcome.out << outcome.err;
  EXPECT_THAT(read_file(path("made/adaptive.md")), HasSubstr("| geometric mean |"));
}

}  // namespace
}  // namespace spillway::testing
