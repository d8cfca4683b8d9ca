#include <set>

#include <unistd.h>

#include <spillway/tests/harness/cli/stored_sweep.hpp>

namespace spillway::testing {
namespace {

// Runs in the page after its own script. What it would download is caught on the way.
constexpr std::string_view kProbe = R"(
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const texts = selector => all(selector).map(each => each.textContent);
let saved;
const names = [];
const csvOf = id => press(all('button', document.getElementById(id))[1]);
window.Blob = class { constructor(parts) { this.text = parts.join(''); } };
URL.createObjectURL = blob => 'data:,' + encodeURIComponent(blob.text);
HTMLAnchorElement.prototype.click = function() { saved = decodeURIComponent(this.href); names.push(this.download); };
const press = button => { button.click(); return saved; };
const seen = {
  title: texts('h1')[0], finding: texts('#finding')[0] ?? '', findings: texts('h2 + p:not(.context)'),
  caveats: texts('.caveats li'), headings: texts('th'), cells: texts('td'),
  unexplained: all('th').filter(heading => !/\S$/.test(heading.title)).map(heading => heading.textContent),
  warnings: texts('.warning'), text: document.querySelector('main').textContent,
  foreign: all('main img, main script').length, tables: all('table').length, ids: all('figure').map(each => each.id),
  charts: Object.fromEntries(all('figure').map(figure => [figure.id, {
    csv: press(all('button', figure)[1]).slice('data:,'.length),
    image: press(all('button', figure)[0]).slice(0, 22),
    left: figure.offsetLeft,
    looks: Object.fromEntries(Chart.getChart(all('canvas', figure)[0]).data.datasets.map(
        set => [set.label, [set.borderColor, set.pointStyle, set.borderDash].join()])),
  }])),
  sorted: all('th button').filter(button => button.textContent === 'memory').slice(0, 1).flatMap(
      button => [0, 1].map(() => (button.click(), texts('tbody td:nth-child(2)')[0]))),
};
)";

constexpr std::string_view kReportProbe = R"(
document.body.textContent = 'SEEN' + JSON.stringify(seen).replace(
    /[<>&\u0080-\uffff]/g, c => '\\u' + c.charCodeAt(0).toString(16).padStart(4, '0')) + 'SEEN';
window.dump?.(document.body.textContent);
)";

class Page : public Program {
 protected:
  void add_probe(std::string_view steps) {
    write("probed.html", fmt::format("{}<script>{{{}{}{}}}</script>", read_file(path("page.html")), kProbe,
                                     steps, kReportProbe));
  }

  static Field seen_in(const Outcome& outcome) {
    const std::size_t start = outcome.out.find("SEEN{") + 4;
    return Field::parse(outcome.out.substr(start, outcome.out.find("}SEEN", start) + 1 - start), "page");
  }

  // What headless Chromium shows of page.html. `steps` is a script that may add to `seen`.
  [[nodiscard]] Field look(const std::string& fragment = "", std::string_view steps = "") {
    add_probe(steps);
    const Outcome outcome = shell(fmt::format(
        "chromium --headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
        "--disable-component-update --disable-sync {} --user-data-dir=profile --dump-dom "
        "\"file://$PWD/probed.html{}\"",
        geteuid() == 0 ? "--no-sandbox" : "", fragment));
    EXPECT_EQ(outcome.status, 0) << "these tests need chromium on the PATH\n" << outcome.err;
    return seen_in(outcome);
  }

  [[nodiscard]] Field look_in_firefox(int width, std::string_view steps) {
    add_probe(steps);
    write("firefox/user.js", "user_pref('browser.dom.window.dump.enabled', true);");
    const Outcome outcome = shell(fmt::format(
        "HOME=$PWD firefox-esr --headless --offline --no-remote --profile firefox --window-size={},900 "
        "--screenshot \"$PWD/page.png\" \"file://$PWD/probed.html\"",
        width));
    EXPECT_EQ(outcome.status, 0) << "this test needs firefox-esr on the PATH\n" << outcome.err;
    return seen_in(outcome);
  }

  [[nodiscard]] Field look_at_call(const std::string& call, std::string_view steps = "") {
    const Outcome outcome = run(call + " --report page.html");
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return look("", steps);
  }

  [[nodiscard]] Field look_at(const Json& result) {
    write("result.json", result.dump());
    const Outcome outcome = run("report result.json --out page.html");
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return look();
  }
};

Json join_run(const std::string& policy, int memory, double recall, bool sees_future = false) {
  return {{"policy", policy}, {"memory", memory}, {"recall", recall}, {"sees_future", sees_future}};
}

Json join_result(const std::vector<Json>& runs) {
  return {{"format", 1}, {"command", "compare join"}, {"exact", {{"results", 100}}}, {"runs", runs}};
}

std::string csv_of(const Field& page, const std::string& id) { return page["charts"][id]["csv"].text(); }

TEST_F(Page, ShowsAComparisonBesideItsUsualOutput) {
  write("t.csv", kPaperExample);
  const std::string call = "compare join t.csv --window 3 --memory 2,10 --policies fifo,prob";
  EXPECT_EQ(json(call + " --report page.html")["exact"]["results"].number(), 7);
  EXPECT_THAT(read_file(path("page.html")), HasSubstr("Permission is hereby granted"));
  const Field page = look();
  EXPECT_THAT(page["ids"].texts(), ElementsAre("recall-memory", "of-optimum-memory", "engine-rows-for-100",
                                               "quality-speed", "time-memory"));
  EXPECT_THAT(csv_of(page, "recall-memory"), HasSubstr("\"optimum, upper end\",10,1\n"));
  EXPECT_THAT(csv_of(page, "recall-memory"), HasSubstr("\nfifo,10,1\n"));
  EXPECT_EQ(page["charts"]["recall-memory"]["image"].text(), "data:image/png;base64,");
  EXPECT_EQ(page["charts"]["recall-memory"]["looks"]["prob"].text(),
            page["charts"]["time-memory"]["looks"]["prob"].text());
  EXPECT_THAT(page["sorted"].texts(), ElementsAre("2", "10"));
  EXPECT_THAT(page["text"].text(), HasSubstr("spillway " + call));
  EXPECT_GT(page["tables"].number(), 0);
  EXPECT_NE(page["finding"].text(), "");

  const Field figures = look("#figures=recall+memory,time");
  EXPECT_THAT(figures["ids"].texts(), ElementsAre("recall-memory", "time-memory"));
  EXPECT_GT(figures["charts"]["time-memory"]["left"].number(), 700);
  EXPECT_EQ(figures["tables"].number(), 0);
  EXPECT_EQ(figures["finding"].text(), "");
}

TEST_F(Page, ASweepOpensWithItsSummaryAndHasErrorBars) {
  std::vector<Json> calls;
  for (const int seed : {1, 2, 3}) {
    calls.push_back(stored_call("a", seed, {{"fifo", 0.5}, {"<img>", 0.1 * seed + 0.2}}));
    calls.push_back(stored_call("b", seed, {{"fifo", 0.02}, {"<img>", 0.1}}));
  }
  const Field page = look_at(Json::parse(stored_sweep(calls)));
  EXPECT_EQ(page["finding"].text(),
            "Across 2 traces (2 cells), <img> has the best recall: a geometric mean of 20.0%, against 10.0% "
            "for fifo.");
  EXPECT_EQ(page["foreign"].number(), 0);
  // 4.303 * 0.1 / sqrt(3)
  EXPECT_THAT(page["cells"].texts(), Contains("40.0% ±24.8"));
  EXPECT_THAT(csv_of(page, "a-recall-memory"), HasSubstr(",0.1515862288"));
  EXPECT_THAT(csv_of(page, "a-of-optimum-memory"), HasSubstr("\nfifo,10,0.625,,\n"));
}

TEST_F(Page, TheFindingIgnoresPoliciesThatSeeTheFuture) {
  Json result = join_result({join_run("fifo", 2, 0.1), join_run("fifo", 8, 0.5), join_run("prob", 2, 0.4),
                             join_run("prob", 8, 0.96), join_run("prob-oracle", 2, 0.97, true),
                             join_run("prob-oracle", 8, 1, true)});
  result["partial"] = true;
  EXPECT_EQ(
      look_at(result)["finding"].text(),
      "Of the sizes tried, memory for 8 tuples is the least that gives 95% recall: there prob keeps 96% of "
      "the results, against 50% for fifo (partial result).");
}

const std::string kSizing =
    "compare join --workload lag:events=3k:delay=200 --between 0,400 --no-bound --row-bytes 400 "
    "--policies random,ttl:left=250 --target-recall 99.95%,50%";

TEST_F(Page, OpensWithTheAdviceAndChartsItInBytes) {
  const Field page = look_at_call(kSizing);
  const Field advice = json(kSizing)["advice"];
  EXPECT_EQ(page["finding"].text(), joined(advice["sentences"].texts(), " "));
  EXPECT_THAT(page["text"].text(), AllOf(HasSubstr(advice["command"].text()), HasSubstr("JoinWindows.of"),
                                         HasSubstr("WATERMARK FOR")));
  EXPECT_THAT(csv_of(page, "size-for-99.95"),
              HasSubstr(fmt::format("best ttl,0.9995,{}\n", 400 * advice["memory"].count())));
  EXPECT_THAT(csv_of(page, "recall-memory"), HasSubstr("Memory (bytes)"));
  EXPECT_THAT(page["cells"].texts(),
              AllOf(Contains("99.95%"), Contains(format_bytes(400 * advice["memory"].number()))));
  EXPECT_THAT(page["unexplained"].texts(), ElementsAre());
  EXPECT_THAT(page["headings"].texts(), AllOf(Contains("peak rows"), Not(Contains("recall upper"))));
}

TEST_F(Page, AResultWithoutAdviceStillNamesEveryTarget) {
  Json result = join_result({join_run("fifo", 2, 0.1)});
  result["join"] = {{"row_bytes", 1001}};
  for (const double target : {0.9995, 0.9999}) {
    result["sizing"] += Json{{"target_recall", target}, {"policy", "fifo"}, {"memory", 30}};
    result["sizing"] +=
        Json{{"target_recall", target}, {"policy", "mine"}, {"memory", target < 0.9999 ? Json(10) : Json()}};
    result["sizing"] +=
        Json{{"target_recall", target}, {"policy", "ttl:left=1"}, {"memory", 20}, {"best_ttl", true}};
  }
  EXPECT_EQ(look_at(result)["finding"].text(),
            "For 99.95% recall, mine needs 10.1 kB of memory, against 30.1 kB for fifo; for 99.99% recall, "
            "ttl:left=1 needs "
            "20.1 kB of memory, against 30.1 kB for fifo, and mine never gets there.");
}

TEST_F(Page, ASweepDeploysTheLargestSizeOfItsSeeds) {
  Json sweep{{"format", 1}, {"command", "sweep"}};
  for (const int seed : {1, 2}) {
    Json result = join_result({join_run("fifo", 2, 0.1)});
    result["sizing"] = {{{"target_recall", 0.9}, {"policy", "fifo"}, {"advised", {{"memory", 10 * seed}}}},
                        {{"target_recall", 0.9},
                         {"policy", fmt::format("ttl:left={}", seed)},
                         {"best_ttl", true},
                         {"advised", {{"memory", 11 * seed}}}}};
    sweep["results"] += Json{{"point", {{"seed", seed}}}, {"status", "done"}, {"result", result}};
  }
  EXPECT_EQ(look_at(sweep)["finding"].text(),
            "For 90% recall, fifo needs memory for 20 tuples, against 22 tuples for best ttl.");
}

TEST_F(Page, TheHardestLoadDecidesAndATieIsCalledOne) {
  const std::string over =
      "bench join --workload zipf:events=4k:domain=20 --window 20 --cost 2us --clock virtual ";
  EXPECT_THAT(look_at_call(over + "--offered-load 0.5 --controller tail-drop,feedback")["finding"].text(),
              HasSubstr("tail-drop and feedback tie within the 5 ms target, with 100% recall"));
  const Field page = look_at_call(over + "--offered-load 1:4:1,4:1:1,0.5:9:0.5,5");
  EXPECT_THAT(page["finding"].text(), StartsWith("At load steps 0.5:9:0.5, the hardest load"));
  EXPECT_THAT(csv_of(page, "p99-load"),
              AllOf(HasSubstr("\nfifo,1:4:1,"), HasSubstr("\nfifo,4:1:1,"), HasSubstr("\ntarget,,5000000")));
  EXPECT_EQ(page["headings"][3].text(), "latency p99");
  EXPECT_THAT(page["unexplained"].texts(), ElementsAre());
}

TEST_F(Page, KeepsTheTerminalsCaveats) {
  Json result{{"format", 1},
              {"command", "compare aggregate"},
              {"notes", {"warning: too few"}},
              {"sample", {{"share", 0.1}, {"seeds", 5}}}};
  result["runs"] = {{{"policy", "window-drop"}, {"load", 50}, {"error", 1}, {"missing", 0.99}},
                    {{"policy", "uniform"},
                     {"load", 50},
                     {"error", 8},
                     {"missing", 0},
                     {"coverage", 0.795},
                     {"undercovers", true},
                     {"relative_error", 0.25}}};
  const Field page = look_at(result);
  EXPECT_THAT(page["finding"].text(), StartsWith("At load 50, of the samplers that answer, uniform has"));
  EXPECT_THAT(
      page["caveats"].texts(),
      ElementsAre("Warning: too few.", HasSubstr("5 samples of 10% of the keys"),
                  HasSubstr("coverage of uniform is under 90%"), HasSubstr("missing for window-drop")));
  EXPECT_THAT(page["cells"].texts(), IsSupersetOf({"! 79.5%", "25%"}));
}

TEST_F(Page, ABenchmarksFiguresAreOnItsCharts) {
  Json result{{"format", 1}, {"command", "bench join"}};
  for (const int partitions : {1, 4}) {
    Json run = join_run("fifo", 2, 0.5 / partitions);
    run.update({{"partitions", partitions}, {"events_per_second", 1000 * partitions}});
    result["runs"] += run;
  }
  const Field page = look_at(result);
  EXPECT_THAT(
      page["finding"].text(),
      EndsWith("at 1K events a second with 50% recall. That is in 1 partition; in 4, fifo ran at 4K."));
  EXPECT_THAT(csv_of(page, "recall-memory"), HasSubstr("fifo,2,0.5"));
  EXPECT_THAT(csv_of(page, "scaling-memory-for-2-tuples"), HasSubstr("fifo,4,4000"));
}

constexpr std::string_view kUseThePage = R"(
const canvas = document.querySelector('#recall-memory canvas');
const save = () => press(document.querySelector('#recall-memory button'));
const image = save();
canvas.dispatchEvent(new KeyboardEvent('keydown', {key: 'ArrowRight'}));
seen.readout = texts('#recall-memory .readout')[0];
seen.tooltips = Chart.getChart(canvas).tooltip.getActiveElements().length;
seen.sameImage = save() === image;
all('#time-memory .legend button').find(button => button.textContent === 'random').click();
seen.drawn = Chart.getChart(canvas).data.datasets.map(set => set.label);
seen.csv = csvOf('recall-memory');
names.length = 0;
for (const button of all('.save button')) button.click();
seen.repeatedNames = names.length - new Set(names).size;
seen.overflow = document.documentElement.scrollWidth - innerWidth;
const table = all('.scroll').at(-1);
table.scrollLeft = 200;
seen.scrolled = table.scrollLeft;
seen.firstColumnMoved = table.querySelector('td').getBoundingClientRect().left - table.getBoundingClientRect().left;
)";

void expect_usable(const Field& page) {
  EXPECT_THAT(page["readout"].text(),
              ::testing::ContainsRegex("^random; Recall .*%.*; Memory .bytes.: .* kB$"));
  EXPECT_EQ(page["tooltips"].number(), 1);
  EXPECT_TRUE(page["sameImage"].flag());
  EXPECT_THAT(page["drawn"].texts(), ElementsAre("ttl:left=250"));
  EXPECT_THAT(page["csv"].text(), AllOf(HasSubstr("ttl:left=250"), Not(HasSubstr("random"))));
  EXPECT_EQ(page["repeatedNames"].number(), 0);
  EXPECT_LE(page["overflow"].number(), 0);
  EXPECT_GT(page["scrolled"].number(), 0);
  EXPECT_EQ(page["firstColumnMoved"].number(), 0);
  EXPECT_THAT(page["warnings"].texts(), ElementsAre());
}

TEST_F(Page, CanBeUsedByKeyboardAndOnAPhoneInBothBrowsers) {
  expect_usable(look_at_call(kSizing, kUseThePage));
  expect_usable(look_in_firefox(380, kUseThePage));
}

TEST_F(Page, NamesStayText) {
  const std::string name = "<!--<script></script><img src=x onerror=alert(1)>{{results}}";
  Json result =
      join_result({join_run(name, 2, 0.5), join_run("=1+1", 2, 0.2), join_run("__proto__", 2, 0.1)});
  result["title"] = name;
  result["notes"] = {name};
  const Field page = look_at(result);
  EXPECT_EQ(page["title"].text(), name);
  EXPECT_THAT(page["finding"].text(), HasSubstr(name));
  EXPECT_EQ(page["foreign"].number(), 0);
  EXPECT_THAT(csv_of(page, "recall-memory"), HasSubstr("\n'=1+1,2,0.2\n__proto__,2,0.1\n"));
}

TEST_F(Page, EveryPolicyHasALookOfItsOwn) {
  Json result = join_result({join_run("ttl:left=1", 2, 0.1), join_run("ttl:left=1", 4, 0.2)});
  const Field listed = json("list");
  for (const Field& policy : listed["policies"].items()) {
    if (policy["operator"].text() != "join") continue;
    for (const int memory : {2, 4}) result["runs"] += join_run(policy["name"].text(), memory, 0.5);
  }
  const Field looks = look_at(result)["charts"]["recall-memory"]["looks"];
  const auto policies = looks.names();
  EXPECT_GE(policies.size(), 18U);
  std::set<std::string> distinct;
  for (const std::string& policy : policies)
    distinct.insert(looks[policy].text().substr(0, looks[policy].text().find(',')));
  EXPECT_EQ(distinct.size(), policies.size());
}

TEST_F(Page, ASweepAveragesSeedsAndListsFailures) {
  Json sweep{{"format", 1}, {"command", "sweep"}, {"title", "Skews"}};
  const auto add = [&](int skew, int seed, const std::string& policy, const std::string& split) {
    // The size depends on the seed, as a percentage of the exact join's does.
    Json result = join_result({join_run(policy, 10 + seed, (skew + seed) / 8.0)});
    const int optimum = split == "even" ? 75 : 100;
    result["bounds"] += Json{{"memory", 10 + seed}, {"lower", optimum}, {"upper", optimum}};
    sweep["results"] +=
        Json{{"experiment", "e"},
             {"point", {{"skew", skew}, {"seed", seed}, {"policies", policy}, {"split", split}}},
             {"status", "done"},
             {"result", result}};
  };
  for (const int skew : {0, 1}) {
    for (const int seed : {1, 3}) {
      for (const char* policy : {"fifo", "prob"}) {
        for (const char* split : {"shared", "even"}) add(skew, seed, policy, split);
      }
    }
  }
  sweep["results"] += Json{{"experiment", "lost"}, {"status", "failed"}, {"error", "no such trace"}};
  const Field page = look_at(sweep);
  EXPECT_THAT(page["ids"].texts(), ElementsAre("e-split-shared-recall-skew", "e-split-shared-of-optimum-skew",
                                               "e-split-even-recall-skew", "e-split-even-of-optimum-skew"));
  const std::string csv = csv_of(page, "e-split-shared-recall-skew");
  EXPECT_THAT(csv, HasSubstr("\nfifo,0,0.25\nfifo,1,0.375\nprob,0,0.25\nprob,1,0.375\n"));
  EXPECT_THAT(csv,
              HasSubstr("\"optimum, split even, upper end\",0,0.75\n\"optimum, split even, upper end\",1,"));
  EXPECT_THAT(page["warnings"].texts(), ElementsAre(HasSubstr("of 17 runs, 1 failed")));
  EXPECT_THAT(page["text"].text(), HasSubstr("no such trace"));
}

TEST_F(Page, DrawsEveryKindOfResult) {
  write("t.csv", kPaperExample);
  const std::string zipf = "--workload zipf:events=4k:domain=20 --window 20 ";
  write("agg",
        json("compare aggregate t.csv --value key --accuracy 1% --load 1,2 --policies uniform").dump());
  write("bound", json("bound join t.csv --window 3 --curve").dump());
  write("static", json("bound static t.csv t.csv --memory 4,8").dump());
  write(
      "bench",
      json("bench join " + zipf + "--policies fifo,prob --partitions 1,2 --memory 4 --run-time 1ms").dump());
  write("over", json("bench join " + zipf + "--clock virtual --offered-load 1,4").dump());
  write("page.html", run("report agg bound static bench over").out);
  const Field page = look("#figures");
  EXPECT_THAT(page["ids"].texts(),
              IsSupersetOf({"agg-error-load", "agg-coverage-load", "agg-alpha-load", "agg-theta-gain-load",
                            "bound-recall-memory", "static-recall-memory", "bench-quality-speed",
                            "bench-relative-speed-memory", "bench-latency-memory-for-4-tuples",
                            "bench-scaling-memory-for-4-tuples", "over-recall-load",
                            "over-timeline-p99-4-capacity"}));
  const Field whole = look();
  EXPECT_THAT(whole["warnings"].texts(), ElementsAre());
  EXPECT_THAT(
      whole["findings"].texts(),
      ElementsAre(HasSubstr("At load 2, use uniform"), HasSubstr("best possible"), HasSubstr("best possible"),
                  HasSubstr("events a second"), HasSubstr("fifo under feedback")));
  // The compiler flags on the page may name the sanitizers: address,undefined.
  EXPECT_THAT(whole["text"].text(), Not(::testing::ContainsRegex("[^,]undefined|NaN")));
}

TEST_F(Page, ReadsASweepsFolderAndMayBeWrittenIntoIt) {
  std::filesystem::create_directory(path("runs"));
  write("runs/result.json", R"({"format": 1, "command": "sweep", "title": "Mine", "results": []})");
  for (int again = 0; again < 2; ++again) EXPECT_EQ(run("report runs --out runs/page.html").status, 0);
  EXPECT_THAT(read_file(path("runs/page.html")), HasSubstr(R"("title":"Mine")"));
  EXPECT_THAT(refusal("report runs --out runs/result.json"), HasSubstr("would overwrite"));
}

TEST_F(Page, RefusesBeforeAnythingIsLost) {
  write("t.csv", kPaperExample);
  write("r.html", join_result({}).dump());
  write("list.json", json("list").dump());
  const std::string compare = "compare join t.csv --window 3 --report ";
  EXPECT_THAT(refusal(compare + "./t.csv"), HasSubstr("would overwrite an input"));
  EXPECT_THAT(refusal(compare + "list.json"), HasSubstr("is no page"));
  EXPECT_THAT(refusal(compare + "absent/p.html"), HasSubstr("there is no folder absent"));
  EXPECT_THAT(refusal(compare + "-"), HasSubstr("needs a file"));
  EXPECT_THAT(refusal("report r.html --out ./r.html"), HasSubstr("would overwrite an input"));
  EXPECT_THAT(refusal("report r.html --out ."), HasSubstr("is a folder"));
  EXPECT_THAT(refusal("report"), HasSubstr("needs a result"));
  write("old.html", "old");
  EXPECT_THAT(refusal("report list.json --out old.html"),
              HasSubstr("list.json: this result of 'list' has no runs"));
  EXPECT_EQ(read_file(path("old.html")), "old");
  EXPECT_EQ(read_file(path("t.csv")), kPaperExample);
}

}  // namespace
}  // namespace spillway::testing
