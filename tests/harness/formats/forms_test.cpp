#include <archive.h>
#include <archive_entry.h>
#include <zlib.h>
#include <zstd.h>

#include <spillway/harness/formats/rows.hpp>
#include <spillway/tests/harness/trace/loading.hpp>

namespace spillway::testing {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using Forms = Loading;

const std::string kClean = "time,side,key\n1,left,café\n2,right,b\n";
const std::string kEvents = "1 L café; 2 R b";

std::string zstd(std::string_view text) {
  std::string packed(ZSTD_compressBound(text.size()), '\0');
  packed.resize(ZSTD_compress(packed.data(), packed.size(), text.data(), text.size(), 1));
  return packed;
}

std::string gzip(const Scratch& scratch, std::string_view text) {
  gzFile file = gzopen(scratch.path("packed").c_str(), "wb");
  gzwrite(file, text.data(), static_cast<unsigned>(text.size()));
  gzclose(file);
  return read_file(scratch.path("packed"));
}

// Each name is a file that holds `text`.
std::string archived(int format, int filter, const std::vector<std::string>& names, std::string_view text) {
  std::string packed(text.size() * names.size() + 4096, '\0');
  std::size_t size = 0;
  archive* writer = archive_write_new();
  archive_write_set_format(writer, format);
  archive_write_add_filter(writer, filter);
  archive_write_set_bytes_in_last_block(writer, 1);
  archive_write_open_memory(writer, packed.data(), packed.size(), &size);
  for (const std::string& name : names) {
    archive_entry* entry = archive_entry_new();
    archive_entry_set_pathname(entry, name.c_str());
    archive_entry_set_filetype(entry, AE_IFREG);
    archive_write_header(writer, entry);
    archive_write_data(writer, text.data(), text.size());
    archive_entry_free(entry);
  }
  archive_write_free(writer);
  return packed.substr(0, size);
}

std::string zip(const std::vector<std::string>& names) {
  return archived(ARCHIVE_FORMAT_ZIP, ARCHIVE_FILTER_NONE, names, kClean);
}

std::string utf16(std::u16string_view text, bool is_little) {
  std::string bytes;
  for (const char16_t unit : text) {
    bytes += static_cast<char>(is_little ? unit & 0xFF : unit >> 8);
    bytes += static_cast<char>(is_little ? unit >> 8 : unit & 0xFF);
  }
  return bytes;
}

TEST_F(Forms, OrdinaryFilesReadLikeTheCleanOne) {
  const std::u16string wide = u"time\tside\tkey\r\n1\tleft\tcafé\r\n2\tright\tb\r\n";
  const std::vector<std::string> files{
      kClean,
      "time;side;key\n1;left;café\n2;right;b\n",
      "time\tside\tkey\n1\tleft\tcafé\n2\tright\tb\n",
      "time|side|key\n1|left|café\n2|right|b",
      "time,side,key\r\n1,left,café\r\n2,right,b\r\n",
      "time,side,key\r1,left,café\r2,right,b\r",
      "\uFEFF" + kClean,
      "time,side,key\n1,left,caf\xE9\n2,right,b\n",
      utf16(u"\uFEFF" + wide, true),
      utf16(u"\uFEFF" + wide, false),
      utf16(wide, true),
      "\"time\",\"side\",\"key\"\n\"1\",\"left\",\"café\"\n \"2\" , \"right\",\"b\"",
      "time,side,key,note\n1,left,café,\"a,\n\"\"b\"\"\r\n\"\n2,right,b,5\" wide\n",
      "Orders, by time\n# exported; today\n\n" + kClean,
      "Orders;;\nsep=;\ntime;side;key\n1;left;café\n2;right;b\n",
      "\ntime,side,key\n\n1,left,café\n,,\n  \n2,right,b\n\n\n",
      "time,side,key,,\n1,left,café,,\n2,right,b\n",
      "time,side,key\n1,left,café,\n2,right,b,\n",
      "KEY , Side,  Time\ncafé, LEFT, 1\nb, Right, 2.0\n",
      "time,side,key\n1,R,café\ntime,side,key\n2,S,b\n",
      "time,side,key\n1,0,café\n2,1,b\n",
      R"({"time":1,"side":"left","key":"caf\u00e9","tags":[1,{"a":2}]})" + std::string("\r\n\n") +
          R"({"key":"b", "extra":{"x":null}, "side":"right", "time":"2" })",
      zstd(kClean),
      zstd(kClean.substr(0, 20)) + zstd(kClean.substr(20)),
      gzip(*this, kClean),
      gzip(*this, kClean) + std::string(300'000, '\0'),
      gzip(*this, kClean.substr(0, 20)) + gzip(*this, kClean.substr(20))};
  for (const std::string& file : files)
    EXPECT_EQ(refusal(file), "it was read as " + kEvents) << printable(file);
}

TEST_F(Forms, ColumnsGoByNumberWithoutAHeader) {
  spec.read.no_header = true;
  time_columns = {"1"};
  key_column = "3";
  side_column = "2";
  EXPECT_EQ(events_of(load("1,left,café\n2,right,b\n")), kEvents);
  EXPECT_THAT(refusal("1,5;2,5\n3,5;4,5\n"), HasSubstr("`delimiter`"));
}

TEST_F(Forms, JsonPathsAreColumnsAndNumbersKeepTheirSpelling) {
  time_columns = {"at.ms"};
  key_column = "order.id";
  const Trace trace = load(R"({"at":{"ms":9007199254740993},"order":{"id":123456789012345678901234567890}})"
                           "\n"
                           R"({"at":{"ms":9007199254740993},"order":{"id":null}})",
                           "at.ms,order.id\n9007199254740994,123456789012345678901234567890\n");
  EXPECT_EQ(
      events_of(trace),
      "9007199254740993 L 123456789012345678901234567890; 9007199254740994 R 123456789012345678901234567890");
  EXPECT_EQ(trace.counts.empty_key, 1U);
}

TEST_F(Forms, AFaultNamesItsFileLineColumnAndCause) {
  const std::string start = "time,side,key\r\n1,left,\"a\nb\"\r\n\r\n";
  EXPECT_THAT(refusal(start + "x,left,a\n"),
              AllOf(HasSubstr("trace: line 5, column 'time': 'x'"), HasSubstr("`skip-bad`")));

  EXPECT_THAT(refusal(start + "2,up,a\n"), AllOf(HasSubstr("line 5, column 'side'"), HasSubstr("`sides`")));
  EXPECT_THAT(refusal(start + "2,left\n"), HasSubstr("line 5, column 'key': the row ends"));
  EXPECT_THAT(refusal(start + "2,left,a,b\n"), HasSubstr("line 5: the row has 4 cells"));
  EXPECT_THAT(refusal(start + "2,left,\"a\n3,left,b\n"), HasSubstr("line 5: a quote is opened"));
  EXPECT_THAT(refusal(start + "2,left,\"a\"b\n"), HasSubstr("line 5: text follows"));
  EXPECT_THAT(refusal(start + std::string("2,left,a\0\n", 10)), HasSubstr("line 5: it holds a NUL"));
  EXPECT_THAT(refusal(start + "\x1b[2J,left,a\n"), HasSubstr("'\\x1b[2J'"));
  EXPECT_THAT(
      refusal("Timestamp,side,key\n1,left,a\n"),
      AllOf(HasSubstr("nearest is 'Timestamp'"), HasSubstr("Timestamp, side, key"), HasSubstr("`time`")));
  EXPECT_THAT(refusal("time,side,key,key\n1,left,a,b\n"), HasSubstr("columns 3 and 4"));
  const std::string object = R"({"time":1,"side":"left","key":"a"})";
  for (const std::string& line :
       {object + object, object.substr(1), object.substr(0, 20), std::string("{\"time\":tru}")}) {
    EXPECT_THAT(refusal(fmt::format("{}\n{}\n", object, line)),
                HasSubstr("line 2: it is not one valid JSON object"))
        << line;
  }
  EXPECT_THAT(refusal("[" + object + "]"), HasSubstr("JSON Lines"));
  EXPECT_THAT(refusal("PK\x03\x04 and so on"), HasSubstr("is not valid zip"));
  EXPECT_THAT(refusal("\xD0\xCF\x11\xE0 and so on"), HasSubstr("CSV"));
}

TEST_F(Forms, BadRowsCanBeCounted) {
  spec.read.skip_bad = true;
  const Trace trace = load("time,side,key\n1,left,café\nx,left,a\n2,up,a\n3\n2,right,b\n");
  EXPECT_EQ(events_of(trace), kEvents);
  EXPECT_EQ(trace.counts.bad, 3U);
  EXPECT_THAT(notes(), HasSubstr("3 bad rows"));
}

TEST_F(Forms, NothingToJoinIsAnError) {
  for (const char* text : {"", "\n\n", "time,key", "time,key\n", "time,key\n1,\n"}) {
    EXPECT_THAT(refusal(text, "time,key\n1,a\n"), HasSubstr("left has no events")) << text;
  }
}

TEST_F(Forms, ACutOffArchiveIsNeverAShorterTrace) {
  for (const std::string& packed : {zstd(kClean), gzip(*this, kClean)}) {
    for (std::size_t size = 4; size < packed.size(); ++size)
      EXPECT_THAT(refusal(packed.substr(0, size)), HasSubstr("cut off"));
    EXPECT_THAT(refusal(packed + "trailing text"), HasSubstr("is not valid"));
  }
}

TEST_F(Forms, OtherPackingsAreReadWholeOrRefused) {
  for (const int filter : {ARCHIVE_FILTER_XZ, ARCHIVE_FILTER_BZIP2, ARCHIVE_FILTER_LZ4}) {
    const std::string packed = archived(ARCHIVE_FORMAT_RAW, filter, {"t"}, kClean);
    EXPECT_EQ(events_of(load(packed)), kEvents) << filter;
    for (std::size_t size = 4; size < packed.size(); ++size)
      EXPECT_THAT(refusal(packed.substr(0, size)), HasSubstr("is not valid")) << filter << ' ' << size;
    const std::string more = archived(ARCHIVE_FORMAT_RAW, filter, {"t"}, "3,left,c\n");
    EXPECT_EQ(events_of(load(packed + more)), kEvents + "; 3 L c") << filter;
    for (const std::string& damaged : {more.substr(0, 3), more.substr(0, 12), "X" + more.substr(1)})
      EXPECT_THAT(refusal(packed + damaged), HasSubstr("is not valid")) << filter;
  }
  using namespace std::string_literals;
  for (const std::string& empty :
       {"BZh9\x17\x72\x45\x38\x50\x90\0\0\0\0"s, "\x04\x22\x4D\x18\x64\x40\xA7\0\0\0\0\x05\x5D\xCC\x02"s,
        archived(ARCHIVE_FORMAT_RAW, ARCHIVE_FILTER_XZ, {"t"}, "")})
    EXPECT_THAT(refusal(empty), HasSubstr("has no events"));
  EXPECT_EQ(events_of(load(zip({"t.csv", "__MACOSX/._t.csv", ".old/t.csv", "_temporary/0/t.csv"}))), kEvents);

  key_column = "at";
  const std::string several = zip({"at=y/b.csv", "_SUCCESS", "at=x/a.csv"});
  EXPECT_EQ(events_of(load(several)), "1 L x; 1 L y; 2 R x; 2 R y");
  for (std::size_t size = 4; size < several.size(); ++size)
    EXPECT_THAT(refusal(several.substr(0, size)), HasSubstr("is not valid zip")) << size;
  EXPECT_THAT(refusal(std::string(several).replace(several.rfind("PK\x03\x04"), 1, "X")),
              HasSubstr("is not valid zip"));
  EXPECT_THAT(refusal(zip({"[Content_Types].xml"})), HasSubstr("save the sheet as CSV"));
}

TEST_F(Forms, NamesMatchInAnyAlphabetsCase) {
  time_columns = {"größe"};
  key_column = "ключ_ďž";
  EXPECT_EQ(events_of(load("GRÖSSE,side,КЛЮЧ_ĎŽ\n1,left,a\n")), "1 L a");
  EXPECT_EQ(display_width("é東e\u0301"), 4U);
}

TEST_F(Forms, LimitsAreRefused) {
  EXPECT_THAT(refusal(zstd(std::string(2 * kMaxRowBytes, 'x'))), HasSubstr("16 MiB"));
  EXPECT_THAT(refusal(zstd(kClean + "3,left,\"" + std::string(2 * kMaxRowBytes, 'x'))),
              AllOf(HasSubstr("line 4"), HasSubstr("16 MiB")));
  EXPECT_THAT(refusal("time,side,key" + std::string(kMaxColumns, ',') + "x\n"), HasSubstr("65,536 columns"));
}

TEST_F(Forms, FoldersAndGlobsMergeTheirFilesByTime) {
  write("left/b.csv", "time,key\n1,b\n3,b\n");
  write("left/day/c.zst", zstd("key;time\nc;2\n"));
  write("left/a.csv", "time,key\n3,a\n");
  write("left/empty.csv", "");
  write("left/_SUCCESS", "not a table");
  write("r1.csv", "time,key\n3,r\n");
  write("r2.csv", "time,key\n0,s\n");

  EXPECT_EQ(events_of(load_paths({path("left"), path("r?.csv")})),
            "0 R s; 1 L b; 2 L c; 3 L a; 3 L b; 3 R r");

  EXPECT_THROW(load_paths({path("left"), path("none*.csv")}), UserError);
}

TEST_F(Forms, FiltersCompareTextNumbersAndDates) {
  const std::string file =
      "time;side;key;temp;day\n1;left;007;30,0;2013-01-01\n2;left;7;30,5;2013-01-02\n3;left;x;NA;\n4;left;y;-"
      "200,0;\n";
  spec.read.missing = {"-200"};
  const std::vector<std::pair<std::string, std::string>> cases{
      {"key=007", "1 L 007"},  {"KEY != 007", "2 L 7; 3 L x; 4 L y"},
      {"temp>30", "2 L 7"},    {"temp=30", "1 L 007"},
      {"temp<=30", "1 L 007"}, {"day>=2013-01-02", "2 L 7"},
      {"day=", "3 L x; 4 L y"}};
  for (const auto& [condition, events] : cases) {
    spec.read.where = {parse_filter(condition, "where")};
    EXPECT_EQ(events_of(load(file)), events) << condition;
  }
  spec.read.where = {parse_filter("key>1", "where")};
  EXPECT_THAT(refusal(file), HasSubstr("line 4, column 'key'"));
  spec.read.where = {parse_filter("tmp>1", "where")};
  EXPECT_THAT(refusal(file), HasSubstr("nearest is 'temp'"));
  EXPECT_THROW(parse_filter("temp", "where"), UserError);
  EXPECT_THROW(parse_filter("temp>warm", "where"), UserError);
}

}  // namespace
}  // namespace spillway::testing
