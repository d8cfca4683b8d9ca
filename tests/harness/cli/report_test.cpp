#include <set>

#include <unistd.h>

#include <spillway/tests/harness/cli/program.hpp>

namespace spillway::testing {
namespace {

// Runs in the page after its own script. What it would download is caught on the way.
constexpr std::string_view kProbe = R"(
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const texts = selector => all(selector).map(each => each.textContent);
let saved;
window.Blob = class { constructor(parts) { this.text = parts.join(''); } };
URL.createObjectURL = blob => 'data:,' + encodeURIComponent(blob.text);
HTMLAnchorElement.prototype.click = function() { saved = decodeURIComponent(this.href); };
const press = button => { button.click(); return saved; };
const seen = {
  title: texts('h1')[0], finding: texts('#finding')[0] ?? '', findings: texts('h2 + p:not(.context)'),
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
document.body.textContent = 'SEEN' + JSON.stringify(seen).replace(
    /[<>&\u0080-\uffff]/g, c => '\\u' + c.charCodeAt(0).toString(16).padStart(4, '0')) + 'SEEN';
)";

class Page : public Program {
 protected:
  // What headless Chromium shows of page.html.
  [[nodiscard]] Field look(const std::string& fragment = "") {
    write("probed.html", fmt::format("{}<script>{{{}}}</script>", read_file(path("page.html")), kProbe));
    const Outcome outcome = shell(fmt::format(
        "chromium --headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
        "--disable-component-update --disable-sync {} --user-data-dir=profile --dump-dom "
        "\"file://$PWD/probed.html{}\"",
        geteuid() == 0 ? "--no-sandbox" : "", fragment));
    EXPECT_EQ(outcome.status, 0) << "these tests need chromium on the PATH\n" << outcome.err;
    const std::size_t start = outcome.out.find("SEEN{") + 4;
    return Field::parse(outcome.out.substr(start, outcome.out.rfind("SEEN") - start), "page");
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
  EXPECT_THAT(page["ids"].texts(), ElementsAre("recall-memory", "quality-speed", "time-memory"));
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
  for (const std::string& policy : policies) distinct.insert(looks[policy].text());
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
  EXPECT_THAT(page["ids"].texts(), ElementsAre("e-split-shared-recall-skew", "e-split-even-recall-skew"));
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
      ElementsAre(HasSubstr("At load 2, uniform"), HasSubstr("best possible"), HasSubstr("best possible"),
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
