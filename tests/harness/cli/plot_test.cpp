#include <filesystem>
#include <regex>
#include <set>

#include <spillway/tests/harness/cli/stored_sweep.hpp>

namespace spillway::testing {
namespace {

class Plot : public Program {
 protected:
  void draw(const std::string& call) const {
    const Outcome outcome = run("plot " + call);
    ASSERT_EQ(outcome.status, 0) << "these tests need gnuplot and node on the PATH\n" << outcome.err;
  }
};

TEST_F(Plot, DrawsTheSummarysFiguresWithAPanelForEachTrace) {
  write("e.toml", R"(command = "compare join"
workload = ["zipf:events=3k:domain=30", "drift:events=3k:domain=30"]
window = 50
memory = "10%,50%"
policies = "fifo,random,prob,life,kang,universe,adaptive"
seed = [1, 2, 3]
)");
  ASSERT_EQ(run("sweep e.toml --out grid").status, 0);
  draw("grid/result.json --measure of_optimum --out figure.pdf");
  const std::string data = read_file(path("figure.pdf.csv"));
  const Field cells = json("summarize grid --measure of_optimum")["cells"];
  EXPECT_EQ(cells.size(), 28U);
  for (const Field& cell : cells.items()) {
    EXPECT_THAT(data,
                HasSubstr(fmt::format("\n{},{},{},{},{},{}\n", cell["memory_share"].number(),
                                      cell["mean"].number(), cell["low"].number(), cell["high"].number(),
                                      cell["experiment"].text(), cell["policy"].text())));
  }
  EXPECT_THAT(data, HasSubstr(",1,zipf:events=3k:domain=30,optimum\n"));
  const std::string script = read_file(path("figure.pdf.gp"));
  EXPECT_THAT(script, AllOf(HasSubstr("yerrorbars"), HasSubstr("filledcurves")));
  std::set<std::string> markers;
  const std::regex style(R"(set style line \d.* pointtype (\d+))");
  for (std::sregex_iterator line(script.begin(), script.end(), style), end; line != end; ++line)
    markers.insert(line->str(1));
  EXPECT_EQ(markers.size(), 7U);
  // The script stands alone, and no picture is in it.
  const Outcome again = shell(
      "rm figure.pdf && gnuplot figure.pdf.gp && pdfinfo figure.pdf && pdfimages -list figure.pdf | wc -l");
  EXPECT_THAT(again.out, AllOf(HasSubstr("Page size:       239 x "), EndsWith("\n2\n")));
  EXPECT_EQ(again.err, "");

  draw("grid/result.json --measure of_optimum --policies life,adaptive --out part.pdf");
  const std::string part = read_file(path("part.pdf.gp"));
  for (std::sregex_iterator line(part.begin(), part.end(), style), end; line != end; ++line)
    EXPECT_THAT(script, HasSubstr(line->str()));
  EXPECT_THAT(part, HasSubstr("linestyle 7 title 'adaptive'"));
  draw("grid/result.json --sizes 50% --out size.pdf");
  EXPECT_THAT(read_file(path("size.pdf.csv")), AllOf(HasSubstr("\n0.5,"), Not(HasSubstr("\n0.1,"))));
}

TEST_F(Plot, DrawsEveryCountOfPartitions) {
  write("bench.json", R"({"format": 1, "command": "bench join", "runs": [
      {"policy": "fifo", "memory": 8, "partitions": 1, "events_per_second": 1234},
      {"policy": "fifo", "memory": 8, "partitions": 2, "events_per_second": 2345}]})");
  draw("bench.json --out figure.svg");
  EXPECT_THAT(read_file(path("figure.svg.csv")), AllOf(HasSubstr(",1234,"), HasSubstr(",2345,")));
}

TEST_F(Plot, NamesComeOutAsTypedAndRunNothing) {
  for (const bool has_lines : {false, true}) {
    write("sweep.json", sweep_of_odd_names(has_lines));
    draw("sweep.json --width 7in --columns 2 --out '|`touch ran` it'\\''s.pdf'");
    const std::string shown = shell("gnuplot ./*.gp && pdftotext -raw ./*.pdf -").out;
    for (const std::string& name : kOddNames)
      EXPECT_THAT(shown, AllOf(HasSubstr("t " + name), HasSubstr(name))) << has_lines;
    EXPECT_GE(std::ranges::count(shown, '`'), 4) << has_lines;
    draw("sweep.json --width 7in --columns 2 --out figure.svg");
    EXPECT_THAT(read_file(path("figure.svg")),
                AllOf(HasSubstr(">50%_a&amp;b<"), HasSubstr(">`touch ran`<"), HasSubstr("[*]&lt;$x^2$")));
    EXPECT_FALSE(std::filesystem::exists(path("ran")));
    std::filesystem::remove(path("figure.svg.gp"));
  }
}

TEST_F(Plot, DrawsEachOfThePagesCharts) {
  for (const std::string name :
       {"aggregate", "bench-join", "bound", "join", "overload-join", "static", "sweep"}) {
    const std::string file =
        shell_word(SPILLWAY_SOURCE_DIR "/tests/release/8263a88/stored/" + name + ".json");
    draw(file + " --chart - --width 7in --out all.svg");
    draw(file + " --out usual.svg");
    EXPECT_GE(read_file(path("all.svg.csv")).size(), read_file(path("usual.svg.csv")).size()) << name;
    EXPECT_THAT(read_file(path("all.svg")), HasSubstr("</svg>")) << name;
  }
}

TEST_F(Plot, LeavesNothingBehindWhenItCannotDraw) {
  write("sweep.json",
        stored_sweep({stored_call("a", 1, {{"fifo", 0.5}}), unfinished(stored_call("b", 1, {}), "failed")}));
  EXPECT_THAT(refusal("plot sweep.json --out figure.png"), HasSubstr("figure.pdf or figure.svg"));
  EXPECT_THAT(refusal("plot sweep.json --chart latency --out figure.pdf"), HasSubstr("a-recall-memory"));
  EXPECT_THAT(refusal("plot sweep.json --width 3 --out figure.pdf"), HasSubstr("--width"));
  const Outcome without_tools = shell("PATH=/nowhere spillway plot sweep.json --out figure.pdf");
  EXPECT_EQ(without_tools.status, 1);
  EXPECT_THAT(without_tools.err, HasSubstr("plot needs node"));
  EXPECT_EQ(shell("ls").out, "sweep.json\n");
  EXPECT_THAT(run("plot sweep.json --out figure.pdf").err, HasSubstr("1 call failed (b, seed 1): it broke"));
}

}  // namespace
}  // namespace spillway::testing
