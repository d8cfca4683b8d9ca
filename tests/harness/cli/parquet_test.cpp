#include <spillway/tests/harness/cli/program.hpp>

namespace spillway::testing {
namespace {

std::string parquet(const std::string& name) { return " \"$data\"/parquet/" + name + ".parquet"; }

using WithoutParquet = Program;

TEST_F(WithoutParquet, TheProgramSaysHowToGetIt) {
  const Outcome outcome =
      shell("cp " + shell_word(SPILLWAY_PROGRAM) + " alone && ./alone inspect" + parquet("none"));
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, HasSubstr("./run parquet"));
  write("light.csv", "PAR1,value\n1,2\n");
  EXPECT_EQ(run("inspect light.csv").status, 0);
}

class Parquet : public Program {
 protected:
  void SetUp() override {
    if (!std::filesystem::exists(
            std::filesystem::path(SPILLWAY_PROGRAM).replace_filename("parquet/spillway_parquet.so")))
      GTEST_SKIP() << "./run parquet builds the reader";
  }

  [[nodiscard]] std::string answers(const std::string& arguments) const {
    const Field result =
        json("compare aggregate --answers --load 1 --policies uniform --seeds 1 --every 2h --function sum" +
             arguments);
    return result["exact"]["answers"].dump() + result["input"].dump();
  }

  const std::string kCsv = " \"$data\"/parquet/orders.csv";
};

TEST_F(Parquet, EveryWriterAndTypeGivesWhatCsvDoes) {
  const std::string expected = answers(kCsv + " --group id --value amount");
  for (const std::string writer : {"pyarrow", "duckdb", "polars"}) {
    for (const std::string columns :
         {" --time time --group id --value amount", " --time time_s --group id_byte --value amount_float",
          " --time time_ms --group id_double --value amount_decimal",
          " --time time_ns --group id_text --value amount_text",
          " --time day,clock --group order.key.id --value order.amount",
          " --time time_text --time-format '%m/%d/%Y %R' --group id --value amount"})
      EXPECT_EQ(answers(parquet(writer) + columns), expected) << writer << columns;
  }
  for (const std::string name : {"none", "gzip", "brotli", "lz4", "zstd", "int96"})
    EXPECT_EQ(answers(parquet(name) + " --group id --value amount"), expected) << name;
  const std::string in_berlin = " --zone Europe/Berlin --value amount --where 'amount>0' --where side=left";
  for (const std::string time : {" --time berlin", " --time time"})
    EXPECT_EQ(answers(parquet("polars").append(time) + in_berlin), answers(kCsv + in_berlin)) << time;
}

TEST_F(Parquet, JoinsCsvInEveryCommand) {
  const std::string join = " --key id --between 0s,5h";
  const Field expected = json("compare join" + kCsv + kCsv + join)["exact"];
  EXPECT_GT(expected["results"].count(), 58U);
  for (const std::string command :
       {"compare join", "inspect", "bound join", "bench join --policies fifo --repetitions 1 --run-time 1ms"})
    EXPECT_EQ(json(fmt::format("{}{}{} --time time_epoch --right-time time{}", command, parquet("duckdb"),
                               kCsv, join))["exact"],
              expected)
        << command;
  const std::string live = join + " --memory 3 --policy fifo";
  const Outcome kept = run("shed join" + parquet("zstd") + live);
  EXPECT_EQ(kept.err, run("shed join" + kCsv + live).err);
  EXPECT_THAT(kept.out, StartsWith("left_time,left_side,left_id,left_amount,right_time,"));
}

TEST_F(Parquet, ShedWritesEveryTypeAsCsv) {
  const std::vector<std::string> lines = split(run("shed aggregate --load 1" + parquet("types")).out, '\n');
  EXPECT_THAT(
      lines,
      ElementsAre(
          "value,flag,big,small,half,tenth,cents,wide,text,view,bytes,uuid,day,moment,clock,length,list,map,"
          "outer.inner,nothing,weight",
          R"(1,true,18446744073709551615,-5,-0.75,0.1,-0.05,-123456789012345678901234567890123456789012.5,"a,""b""",longer than twelve bytes,\x00ff,)"
          R"(00112233-4455-6677-8899-aabbccddeeff,1969-12-31,1969-12-31 23:59:59.999999999Z,01:02:03.5,-1.5,"[{""a"":""x""},null]","[{""key"":""k"",""value"":1}]",7,,1)",
          "2,,,,,,,,,,,,,,,,,,,,1", ""));
}

TEST_F(Parquet, ShedJoinsTwoFilesAndKnowsThemAgain) {
  const std::string query = " --key id --window 3h --memory 5";
  const auto summary = [&](const std::string& arguments) { return run("shed join" + arguments + query).err; };
  const std::string files = parquet("pyarrow") + parquet("duckdb") + " --state state --out out";
  EXPECT_THAT(summary(files), AllOf(HasSubstr("read 120 rows"), EndsWith(summary(kCsv + kCsv))));
  EXPECT_THAT(summary(files), HasSubstr("had ended"));
  EXPECT_THAT(summary(parquet("pyarrow") + parquet("none") + " --state state --out out"),
              HasSubstr("none.parquet has changed"));
}

TEST_F(Parquet, FoldersGiveColumnsAndEmptyPartsNothing) {
  ASSERT_EQ(shell("mkdir -p d/site=a d/site=b; cp" + parquet("none") + parquet("empty") + " d/site=a; cp" +
                  parquet("gzip") + " d/site=b; touch d/_SUCCESS")
                .status,
            0);
  for (const std::string operand : {"d", "'d/*/*.parquet'"}) {
    const Field counts =
        json("compare aggregate --answers --function count --group site " + operand)["exact"]["answers"];
    EXPECT_EQ(counts.size(), 2U);
    for (const Field& count : counts.items()) EXPECT_EQ(count["value"].number(), 59);
  }
  EXPECT_THAT(
      run("shed aggregate d --load 1 --value amount").out,
      HasSubstr("\n2024-05-01 10:47:00Z,left,1,-18.75,a,1\n2024-05-01 10:47:00Z,left,1,-18.75,b,1\n"));
  EXPECT_EQ(
      json("compare aggregate --answers --function count" + parquet("types"))["exact"]["answers"][0]["value"]
          .number(),
      2);
}

TEST_F(Parquet, WhatCannotBeReadIsRefusedWithItsCause) {
  EXPECT_THAT(refusal("compare aggregate" + parquet("far")),
              AllOf(HasSubstr("row 2, column 'time'"), HasSubstr("9999-12-31")));
  EXPECT_THAT(refusal("compare aggregate --value tags" + parquet("pyarrow")),
              HasSubstr("row 1, column 'tags'"));
  EXPECT_THAT(shell("cat" + parquet("none") + " | spillway inspect -").err, HasSubstr("not a pipe"));
  EXPECT_EQ(run("compare aggregate" + parquet("odd")).status, 0);
  EXPECT_THAT(refusal("compare aggregate --value huge" + parquet("odd")), HasSubstr("row 1, column 'huge'"));
  const std::string whole = read_file(data_path("parquet/pyarrow.parquet"));
  for (const std::size_t size : {std::size_t{5}, whole.size() / 2, whole.size() - 1}) {
    write("cut.parquet", whole.substr(0, size));
    EXPECT_THAT(refusal("inspect cut.parquet"), HasSubstr("cut off")) << size;
  }
  // This lies in the first page of `tags`, so only those that read that column meet it.
  write("bad.parquet", std::string(whole).replace(40, 4, "oops"));
  EXPECT_THAT(refusal("inspect bad.parquet"), HasSubstr("damaged"));
  EXPECT_EQ(run("compare aggregate bad.parquet --value amount").status, 0);
}

}  // namespace
}  // namespace spillway::testing
