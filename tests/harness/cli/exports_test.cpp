// Files as real systems export them, through every command.
#include <algorithm>

#include <spillway/tests/harness/cli/program.hpp>

namespace spillway::testing {
namespace {

class Exports : public Program {
 protected:
  // Writes the case's files, and gives its arguments, with the flag that it may be asked for if it is.
  std::string prepare(const Field& example, const std::string& kind) {
    const std::string folder = std::to_string(++cases_) + "/";
    for (const std::string& name : example["files"].names())
      write(folder + name, example["files"][name].text());
    std::string arguments;
    for (const std::string& word : example[kind].texts())
      arguments += " " + shell_word(std::filesystem::exists(path(folder + word)) ? folder + word : word);
    if (!example.has("may_ask_for")) return arguments;
    const Outcome plain = run("compare " + kind + arguments);
    if (plain.status == 0) return arguments;
    const std::vector<std::string> flag = example["may_ask_for"].texts();
    EXPECT_THAT(plain.err, HasSubstr(flag[0]));
    return arguments + " " + flag[0] + " " + shell_word(flag[1]);
  }

  static std::vector<Field> cases_of(const std::string& kind) {
    std::vector<Field> cases = read_json(data_path("input-cases.json")).items();
    std::erase_if(cases, [&](const Field& example) { return !example.has(kind); });
    EXPECT_GE(cases.size(), 5U);
    return cases;
  }

 private:
  int cases_ = 0;
};

TEST_F(Exports, GiveTheirAggregatesToCompareBenchAndShed) {
  for (const Field& example : cases_of("aggregate")) {
    SCOPED_TRACE(example["name"].text());
    const std::string arguments = prepare(example, "aggregate");
    const Field result = json("compare aggregate --answers --load 1 --policies uniform" + arguments);
    std::vector<double> values;
    for (const Field& answer : result["exact"]["answers"].items()) values.push_back(answer["value"].number());
    std::ranges::sort(values);
    EXPECT_EQ(values, example["values"].numbers());
    if (example.has("first_window")) {
      EXPECT_EQ(result["exact"]["answers"][0]["window"].text(), example["first_window"].text());
    }
    const Field timed =
        json("bench aggregate --load 1 --policies uniform --repetitions 1 --run-time 1ms" + arguments);
    EXPECT_EQ(timed["input"], result["input"]);

    const std::string lateness = result["input"]["moved"].count() > 0 ? " --lateness 1d" : "";
    const Outcome live =
        run(fmt::format("shed aggregate --answers --load 1 --policy uniform{}{}", lateness, arguments));
    values.clear();
    for (std::string line : split(live.out, '\n')) {
      std::ranges::replace(line,
                           live.out.find('\t') != std::string::npos ? '\t'
                           : live.out.find("window ") == 0          ? ' '
                                                                    : ',',
                           ',');
      if (!line.empty() && !line.starts_with("window"))
        values.push_back(line[0] == '{' ? Field::parse(line)["estimate"].number()
                                        : std::stod(split(line, ',').at(2)));
    }
    std::ranges::sort(values);
    EXPECT_EQ(values, example["values"].numbers()) << live.err;
  }
}

TEST_F(Exports, GiveTheirJoinsToEveryCommand) {
  for (const Field& example : cases_of("join")) {
    SCOPED_TRACE(example["name"].text());
    const std::string arguments = prepare(example, "join");
    for (const std::string command : {"compare join", "inspect", "bound join",
                                      "bench join --policies fifo --repetitions 1 --run-time 1ms"})
      EXPECT_EQ(json(command + arguments)["exact"]["results"], example["results"]) << command;
    if (!example["join"][1].text().starts_with("--")) continue;
    EXPECT_THAT(
        run("shed join --memory 9" +
            std::string(arguments.find("--time-format") != std::string::npos ? " --lateness 1s" : "") +
            arguments)
            .err,
        HasSubstr("wrote 1 result;"));
  }
}

TEST_F(Exports, ShedWritesLaterTablesAndFoldersInTheFirstHeadersColumns) {
  write("t.csv", "time,value,note\n1,5,a\nnote,extra,value,time\n\"b,c\",x,6,2\n");
  const Outcome later = run("shed aggregate t.csv --load 1");
  EXPECT_EQ(later.out, "time,value,note,weight\n1,5,a,1\n2,6,\"b,c\",1\n");
  EXPECT_THAT(later.err, HasSubstr("without 'extra'"));

  write("d/at=a%2Cb/1.csv", "time,value\n1,1\n3,3\n4,4\n");
  write("d/at=c/0.csv", "");
  write("d/at=c/1.csv", "time,value\n2,2\n3,5\nx,6\n");
  const std::string merged = "time,value,at,weight\n1,1,\"a,b\",1\n2,2,c,1\n3,3,\"a,b\",1\n3,5,c,1\n";
  EXPECT_EQ(run("shed aggregate d --load 1 --skip-bad").out, merged + "4,4,\"a,b\",1\n");
  const Outcome stopped = run("shed aggregate 'd/**/*.csv' --load 1");
  EXPECT_EQ(stopped.out, merged);
  EXPECT_THAT(stopped.err, HasSubstr("d/at=c/1.csv: line 4"));
  EXPECT_THAT(run("shed aggregate d/at=a%2Cb/1.csv --load 1").out, StartsWith("time,value,weight\n"));
  write("d/other.csv", "value,time\n1,1\n");
  EXPECT_THAT(refusal("shed aggregate d --load 1"), HasSubstr("differ in their columns"));
  write("j/at=a/1.jsonl", "{\"value\":1}\n");
  EXPECT_EQ(run("shed aggregate j --load 1").out, "{\"value\":1,\"at\":\"a\",\"weight\":1}\n");
}

TEST_F(Exports, ShedWritesInTheDialectThatItRead) {
  write("t.txt", "  time  value\n     1      5\n");
  EXPECT_EQ(run("shed aggregate t.txt --delimiter whitespace --load 1 --weight-column 'a b'").out,
            "  time  value \"a b\"\n     1      5 1\n");
  write("t.csv", "time,value,g\n1,5,a\\,b\n");
  EXPECT_THAT(run("shed aggregate t.csv --quote none --escape '\\' --group g --load 1 --answers").out,
              HasSubstr("\n1,a\\,b,5,"));
}

TEST_F(Exports, AUnitAfterEveryValueIsReadAndAnyOtherRefused) {
  const auto sum = [&](const std::string& values, const std::string& flags = "") {
    write("t.csv", "value\n" + values);
    const Outcome outcome =
        run("shed aggregate t.csv --load 1 --answers --function sum --delimiter tab " + flags);
    return outcome.status == 0 ? split(split(outcome.out, '\n').at(1), '\t').at(2) : outcome.err;
  };
  EXPECT_EQ(sum("5%\nNA\n-1.5%\n"), "3.5");
  EXPECT_EQ(sum("1 234,5\u00A0m/s2\n0,5\u00A0m/s2\n"), "1235");
  EXPECT_EQ(sum("-999\n1e3 W\n2 W\n30 W\n", "--missing -999 --where 'value>2'"), "1030");
  EXPECT_THAT(sum("20 ms\n1.2 s\n"), AllOf(HasSubstr("line 3"), HasSubstr("one unit")));
  EXPECT_THAT(sum("1.2 K\n950\n"), AllOf(HasSubstr("line 2"), HasSubstr("one unit")));
  EXPECT_THAT(sum("5 g\n5 kg\n"), HasSubstr("line 3"));
  EXPECT_THAT(sum("0x1F\n"), HasSubstr("line 2"));
  write("u/a.csv", "value\n900 ms\n");
  write("u/b.csv", "value\n2 s\n");
  for (const std::string command : {"compare", "shed"})
    EXPECT_THAT(refusal(command + " aggregate u --load 1"), HasSubstr("values in 's'"));
  EXPECT_EQ(sum("5x\n1\n2\n", "--skip-bad"), "3");
}

TEST_F(Exports, AThousandIsNoListOfNumbers) {
  write("t.csv", kPaperExample);
  for (const std::string call :
       {"compare join t.csv --window 3 --memory 1,000", "bound join t.csv --window 3 --memory 5,2,050k",
        "compare join t.csv --between -1,000", "compare aggregate t.csv --value key --load 1,002",
        "bench join t.csv --window 3 --partitions 1,002", "bench join t.csv --window 3 --offered-load 1,050",
        "shed join t.csv --window 3 --memory 1,000"})
    EXPECT_THAT(refusal(call), HasSubstr("write a thousand as 1000")) << call;
  EXPECT_EQ(json("compare join t.csv --window 3 --memory 1,100,0 --policies fifo")["runs"].size(), 3U);
}

TEST_F(Exports, SquareBracketsAreANameOrAGlob) {
  write("[a,b]", kPaperExample);
  write("c", "[t],side,key\n1,R,a\n1,S,a\n");
  EXPECT_EQ(json("compare join '[a,b]' --window 3")["exact"]["results"].count(), 7U);
  EXPECT_EQ(json("compare join '[cd]' --time '[t]' --window 3")["exact"]["results"].count(), 1U);
}

TEST_F(Exports, AFloatInAnExperimentFileKeepsItsMeaning) {
  write("t.csv", "time,side,key\n1,R,2.0\n1,S,2.0\n1,R,2.50\n1,S,2.50\n1,R,2\n1,R,2\n1,S,2\n");
  const std::string start = "command = \"compare join\"\ntrace = \"t.csv\"\nwindow = 3.0\n";
  write("e.toml", start + "title = \"é\"\nmissing = [2.0, 2.50]\n");
  EXPECT_EQ(json("sweep e.toml --out out")["results"][0]["result"]["exact"]["results"].count(), 2U);
  std::string floats;
  std::string key;
  for (int at = 0; at < 4100; ++at) {
    floats += fmt::format("{}.5,", at);
    key += "1.1 . ";
  }
  write("many.toml", start + "missing = [" + floats + "]\n");
  EXPECT_EQ(run("sweep many.toml --dry-run").status, 0);
  write("deep.toml", key + "a = 1\n");
  EXPECT_THAT(refusal("sweep deep.toml --dry-run"), HasSubstr("4,000 dots"));
}

TEST_F(Exports, AReplacedFileKeepsItsModeAndOtherTargetsAreWrittenTo) {
  const std::string generate = "spillway generate zipf --events 2 --out ";
  const std::string rows = shell(generate + "-").out;
  EXPECT_EQ(shell("echo old >f; chmod 600 f; ln -s f link; " + generate + "link; stat -c %a f; cat f").out,
            "600\n" + rows);
  const Outcome locked = shell("echo old >f; chmod 444 f; " + generate + "f; cat f");
  EXPECT_EQ(locked.out, "old\n");
  EXPECT_THAT(locked.err, HasSubstr("read-only"));
  EXPECT_EQ(shell("echo first >log; " + generate + "/dev/stdout >>log; cat log").out, "first\n" + rows);
  EXPECT_EQ(shell("mkfifo p; cat p & " + generate + "p; wait; test -p p && echo fifo").out, rows + "fifo\n");
  EXPECT_EQ(shell("ln -s new dangling; " + generate + "dangling; cat new").out, rows);
}

}  // namespace
}  // namespace spillway::testing
