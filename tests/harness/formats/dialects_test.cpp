#include <oneapi/tbb/task_arena.h>
#include <unistd.h>

#include <spillway/core/support/random.hpp>
#include <spillway/harness/formats/bytes/input_files.hpp>
#include <spillway/tests/harness/trace/loading.hpp>

namespace spillway::testing {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using Dialects = Loading;

TEST_F(Dialects, AQuoteThatSwallowsRowsIsAskedAbout) {
  const std::string tabs = "time\tside\tkey\n1\tR\t\"a\n2\tR\tb\n3\tS\t5\"\n";
  for (const std::string& text : {tabs, std::string("key,time,side\n\"a,1,R\nb\",2,S\n")})
    EXPECT_THAT(refusal(text), AllOf(HasSubstr("line 2"), HasSubstr("`quote` none")));
  EXPECT_EQ(events_of(load("time,side,key\n1,R,\"dear Sir,\nyes, no, maybe\"\n")),
            "1 L dear Sir,\nyes, no, maybe");
  spec.read.quote = '\0';
  EXPECT_EQ(events_of(load(tabs)), "1 L \"a; 2 L b; 3 R 5\"");
  spec.read.quote = '"';
  EXPECT_EQ(load(tabs).events.size(), 1U);
}

// A text, and its cell by the rules of the dialect.
std::pair<std::string, std::string> draw_cell(Random& random, char quote, bool escapes, char delimiter) {
  const bool is_quoted = quote != '\0' && (!escapes || random.below(2) == 0);
  std::string text;
  std::string cell;
  for (const std::size_t size = 1 + random.below(5); text.size() < size;) {
    const char c = "a,\"'\\ \n"[random.below(text.empty() || text.size() + 1 == size ? 5 : 7)];
    const bool ends_cell = c == '\n' || c == delimiter;
    if (c == quote || (escapes && (c == '\\' || (ends_cell && !is_quoted)))) cell += escapes ? '\\' : c;
    text += c;
    cell += c;
  }
  return {text, is_quoted ? quote + cell + quote : cell};
}

TEST_F(Dialects, EveryQuoteEscapeAndDelimiterSurvivesAnyChunking) {
  Random random(1);
  for (int trial = 0; trial < 150; ++trial) {
    const char quote = std::array{'"', '\'', '\0'}[random.below(3)];
    const bool escapes = quote == '\0' || random.below(2) == 0;
    const bool is_aligned = random.below(3) == 0;
    spec.read = {.delimiter = is_aligned ? ' ' : ',',
                 .is_aligned = is_aligned,
                 .quote = quote,
                 .escape = escapes ? '\\' : '\0',
                 .chunking = {1 + random.below(40), 1 + random.below(40)}};
    const auto gap = [&] {
      return is_aligned ? std::string(1 + random.below(3), " \t"[random.below(2)]) : ",";
    };
    std::string file = "time" + gap() + "key" + gap() + "side\n";
    std::vector<std::string> events;
    for (int row = 0; row < 8; ++row) {
      const auto [key, cell] = draw_cell(random, quote, escapes, is_aligned ? ' ' : ',');
      file += fmt::format("{}{}{}{}R\n", row, gap(), cell, gap());
      events.push_back(fmt::format("{} L {}", row, key));
    }
    ASSERT_EQ(refusal(file), "it was read as " + joined(events, "; ")) << file;
  }
}

TEST_F(Dialects, AlignedColumnsAreAskedFor) {
  const std::string file = "# time side key\n   1    R   \\N\n  10    S   b  \n";
  EXPECT_THAT(refusal(file), HasSubstr("`delimiter` whitespace"));
  spec.read = {.delimiter = ' ', .is_aligned = true, .escape = '\\'};
  EXPECT_EQ(events_of(load(file)), "1 L \\N; 10 R b");
}

TEST_F(Dialects, AHeaderRowCountsLinesWhateverIsAbove) {
  const std::string file = "time,side,key\r\n\r\na \"title\r\nkey,side,time\r\na,R,1\r\nb,R,x\r\n";
  spec.read.header_line = 4;
  EXPECT_THAT(refusal(file), HasSubstr("line 6, column 'time'"));
  spec.read.skip_bad = true;
  EXPECT_EQ(events_of(load(file)), "1 L a");
  spec.read.header_line = 2;
  EXPECT_THAT(refusal(file), HasSubstr("line 2 is blank"));
  spec.read.header_line = 9;
  EXPECT_THAT(refusal(file), HasSubstr("no header on line 9"));
}

TEST_F(Dialects, UnitsAndBannersAreNoDataButABadFirstRowIs) {
  const std::string top = "TOA5,Ridge,CR1000,1000,Hourly\ntime,side,key,temp\nTS,,,Deg C\n,,,Avg\n";
  EXPECT_EQ(events_of(load(top + "1,R,a,5\n" + top + "2,S,b,6\n")), "1 L a; 2 R b");
  EXPECT_THAT(notes(), AllOf(HasSubstr("2 rows of units below the header, from 'TS,,,Deg C'"),
                             HasSubstr("3 rows of titles")));
  time_columns = {"1"};
  key_column = "3";
  side_column = "2";
  EXPECT_EQ(events_of(load(top + "1,R,a,5\n")), "1 L a");
  EXPECT_THAT(refusal("time,side,key\nsoon,R,a\n2,S,b\n"), HasSubstr("line 2"));
  EXPECT_THAT(refusal("time,side,key,temp\nsoon,R,a,warm\n2,R,b,5\n"), HasSubstr("line 2"));
}

TEST_F(Dialects, LaterHeadersHoldOnAnyThreadAndChunk) {
  Random random(2);
  std::array<std::string, 4> names{"time", "side", "key", "note"};
  std::string file = "#group,x\ntime,side,key,note\n";
  std::vector<std::string> events;
  for (int row = 0; row < 400; ++row) {
    if (row > 0 && random.below(30) == 0) {
      std::swap(names.at(random.below(4)), names.at(random.below(4)));
      file += "\n#group,x,y,z\n\uFEFF\"" + joined(names, "\",\"") + "\"\n";
    }
    const std::string key = std::to_string(random.below(50));
    for (const std::string& name : names)
      file += (name == "time"   ? std::to_string(row)
               : name == "key"  ? key
               : name == "side" ? "0"
                                : "7") +
              (&name == &names.back() ? '\n' : ',');
    events.push_back(fmt::format("{} L {}", row, key));
  }
  spec.read.where = {parse_filter("note=7", "where")};
  for (const int threads : {1, 4}) {
    for (const std::size_t bytes : {7U, 50U, 300U, 9000U}) {
      spec.read.chunking = {bytes, 64};
      EXPECT_EQ(tbb::task_arena(threads).execute([&] { return events_of(load(file)); }), joined(events, "; "))
          << bytes;
    }
  }
  EXPECT_THAT(refusal("time,side,key\n1,R,a\ntime,hand,id\n2,R,a\n"),
              HasSubstr("line 4, column 'side': the header above"));
  EXPECT_THAT(refusal("time,side,key\n1,R,a\nside,Time\nR,2\n"),
              HasSubstr("line 4, column 'key': the header above"));
}

TEST_F(Dialects, PlainChunksReadAsOthersDo) {
  spec.read.chunking = {.bytes = 40, .first_bytes = 8};
  for (const std::string end : {"\n", "\r\n"}) {
    std::string file = "key,time,side" + end;
    std::vector<std::string> events;
    for (std::int64_t time = 1; time < INT64_MAX / 10; time = time * 7 + 1) {
      file += fmt::format("{0}k{1}{0},{1},{0}R{2}", time % 3 == 0 ? " " : "", time, end);
      events.push_back(fmt::format("{0} L k{0}", time));
    }
    EXPECT_EQ(events_of(load(file)), joined(events, "; "));
    // As many cells in all, but not in each row.
    EXPECT_THAT(refusal(fmt::format("{0}a,1{1}R,b,2,R{1}", file, end)),
                HasSubstr(fmt::format("line {},", events.size() + 2)));
  }
}

TEST_F(Dialects, AListElsewhereNeverMakesAMarkAThousandsSeparator) {
  const auto time_beside = [&](const std::string& delimiter, const std::string& time,
                               const std::string& other) {
    return refusal(fmt::format("time{0}side{0}key\n\"{1}\"{0}R{0}\"{2}\"\n", delimiter, time, other));
  };
  EXPECT_THAT(time_beside(",", "20.125", "1,2"), HasSubstr("read as 20.125 "));
  EXPECT_THAT(time_beside(";", "20,125", "1,2"), HasSubstr("read as 20.125 "));
  EXPECT_THAT(time_beside(",", "20,125", "1.5"), HasSubstr("read as 20125 "));
  EXPECT_THAT(time_beside(",", "20.125", "52.520,13"), HasSubstr("read as 20.125 "));
  for (const auto& [delimiter, time, other] : {std::array{";", "20.125", "1,2"},
                                               {"\t", "20.125", "52.520,13"},
                                               {";", "20,125", "1.2"},
                                               {",", "20,125", "1,2"}})
    EXPECT_THAT(time_beside(delimiter, time, other), HasSubstr("`decimal` point")) << delimiter << time;
}

TEST_F(Dialects, OnlyAJsonFieldInUseCanStopARun) {
  const std::string deep = std::string(2000, '[') + std::string(2000, ']');
  std::string nested = "1";
  for (int depth = 0; depth < 1500; ++depth) nested.insert(0, "{\"a\":") += '}';
  for (const std::string& odd :
       std::vector<std::string>{"1e999", "-1E+999", std::string(400, '9'), R"("\ud83d")", R"("a\u0000b")",
                                R"(1,"x":2)", R"({"\udc00":1})", R"("{broken")", deep, nested})
    EXPECT_EQ(refusal("null\n\uFEFF{\"x\":" + odd + R"(,"time":1,"side":"R","key":"a"})" + "\nnull\n\uFEFF" +
                      R"({"time":2,"side":"S","key":"a"})"),
              "it was read as 1 L a; 2 R a")
        << odd;
  for (const char* odd : {R"("\ud83d")", R"("a\u0000b")", R"(1,"key":2)", "1e"})
    EXPECT_THAT(
        refusal(fmt::format(
            "{{\"time\":1,\"side\":\"R\",\"key\":1}}\n{{\"time\":1,\"side\":\"R\",\"key\":{}}}", odd)),
        HasSubstr("line 2"))
        << odd;
  key_column = "body.order.id";
  const std::string within = R"({"time":1,"side":"R","body":"{\"order\":\"{\\\"id\\\":7}\"}"})"
                             "\n"
                             R"({"time":2,"side":"R","body":{"order":{"id":8}}})"
                             "\n";
  EXPECT_EQ(events_of(load(within)), "1 L 7; 2 L 8");
  EXPECT_THAT(refusal(within + R"({"time":3,"side":"R","body":"{\"order\""})"),
              HasSubstr("line 3: a string"));
}

TEST_F(Dialects, OnlyAStrayByteChangesUnlessAnEncodingIsGiven) {
  EXPECT_EQ(events_of(load("time,side,key,note\n1,R,łé,caf\xE9\n2,S,\x80\x81é,\n")), "1 L łé; 2 R €\u0081é");
  spec.read.encoding = "SHIFT_JIS";
  EXPECT_EQ(events_of(load("time,side,key\n1,R,\x93\x8C\x8B\x9E\n")), "1 L 東京");
  EXPECT_THAT(refusal("time,side,key\n1,R,\xFF\n"), HasSubstr("line 2 is not valid SHIFT_JIS"));
  spec.read.encoding = "CP1258";
  EXPECT_EQ(events_of(load("time,side,key\n1,R,ba")), "1 L ba");
  spec.read.encoding = "klingon";
  EXPECT_THAT(refusal("time,side,key\n"), HasSubstr("iconv -l"));
}

// A long file is decoded a batch at a time, ahead of its turn. With a lateness, each row goes by itself.
TEST_F(Dialects, WholeBatchesGiveWhatSingleRowsDo) {
  Random random(3);
  spec.read.chunking = {.bytes = 150, .first_bytes = 64};
  for (int trial = 0; trial < 24; ++trial) {
    spec.sides = trial % 2 == 0 ? std::vector<std::string>{"left", "rightmost"} : std::vector<std::string>{};
    std::string file = "time,side,key\n";
    for (std::uint64_t row = 0; row < 500; ++row) {
      const std::uint64_t time = 100 + row - (trial % 3 == 0 && random.below(20) == 0 ? random.below(30) : 0);
      const char* side = random.below(2) == 0   ? "left"
                         : spec.sides.empty()   ? "right"
                         : random.below(9) == 0 ? "right"
                                                : "rightmost";
      file += fmt::format("{}{},{},{}\n", time, trial % 4 == 0 && row == 300 ? ".5" : "", side,
                          std::string(random.below(12), "ab"[random.below(2)]));
    }
    spec.lateness = parse_duration("1000", "lateness");
    const Trace singly = load(file);
    spec.lateness.reset();
    const Trace whole = tbb::task_arena(1 + trial % 5).execute([&] { return load(file); });
    ASSERT_EQ(events_of(whole), events_of(singly)) << trial;
    const auto counts = [](const Trace& trace) {
      return std::tuple(trace.counts.events, trace.counts.empty_key, trace.counts.other_side,
                        trace.counts.moved);
    };
    ASSERT_EQ(counts(whole), counts(singly)) << trial;
    ASSERT_TRUE(std::ranges::equal(whole.events, singly.events, {}, &TraceEvent::key, &TraceEvent::key))
        << trial;
    ASSERT_EQ(whole.keys.size(), 22U);
  }
}

using Files = Loading;

TEST_F(Files, GlobsGoToAnyDepthAndFoldersGiveColumns) {
  write("d/side=R/key=a%2Fb/1.csv", "time\n1\n");
  write("d/side=S/x/key=c/2.csv", "time\n2\n");
  write("d/side=S/key=__HIVE_DEFAULT_PARTITION__/3.csv", "time\n3\n");
  write("d/side=S/key=unused/4.csv", "time,key\n4,own\n");
  write("d/_temporary/5.csv", "time\n5\n");
  for (const char* operand : {"d", "d/**/*.csv", "**/side=?/**", "d/*"})
    EXPECT_EQ(events_of(load_paths({path(operand)})), "1 L a/b; 2 R c; 4 R own") << operand;
  EXPECT_EQ(events_of(load_paths({path("d/side=R/key=a%2Fb/1.csv")})), "1 L a/b");
}

TEST_F(Files, LinksLeadToEachFolderOnce) {
  write("d/real/t.csv", "time,side,key\n1,R,a\n");
  write("elsewhere/t.csv", "time,side,key\n2,R,b\n");
  for (const auto& [link, target] :
       {std::pair{"d/latest", "real"}, {"d/out", "../elsewhere"}, {"d/real/up", ".."}})
    std::filesystem::create_symlink(target, path(link));
  for (const char* operand : {"d", "d/**/*.csv"})
    EXPECT_EQ(events_of(load_paths({path(operand)})), "1 L a; 2 L b") << operand;
}

TEST_F(Files, AFolderThatCannotBeReadIsNamed) {
  write("d/a/t.csv", "time,side,key\n1,R,a\n");
  write("d/b/t.csv", "time,side,key\n2,R,a\n");
  std::filesystem::permissions(path(), std::filesystem::perms::all);
  std::filesystem::permissions(path("d/b"), std::filesystem::perms::none);
  const uid_t user = geteuid();
  // Nothing is closed to root.
  ASSERT_TRUE(user != 0 || seteuid(65'534) == 0);
  for (const char* operand : {"d", "d/*/*.csv", "d/*/t.csv", "d/**/t.csv"})
    EXPECT_THAT([&] { expand_path(path(operand)); },
                ::testing::ThrowsMessage<UserError>(HasSubstr(path("d/b"))))
        << operand;
  ASSERT_EQ(seteuid(user), 0);
  std::filesystem::permissions(path("d/b"), std::filesystem::perms::all);
}

}  // namespace
}  // namespace spillway::testing
