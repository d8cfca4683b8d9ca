// Files that invite a wrong reading.
#include <spillway/harness/formats/rows.hpp>
#include <spillway/tests/harness/trace/loading.hpp>

namespace spillway::testing {
namespace {

using ::testing::HasSubstr;
using Misreads = Loading;

TEST_F(Misreads, AStrayQuoteCostsOnlyItsOwnLine) {
  spec.read.skip_bad = true;
  for (const char* rest : {"3,left,c\r\n\r\n4,left,d\r\n", "3,left,c\n\"4\",left,d\n"}) {
    const Trace trace = load(std::string("time,side,key\n1,left,a\n2,left,\"b\n") + rest);
    EXPECT_EQ(events_of(trace), "1 L a; 3 L c; 4 L d");
    EXPECT_EQ(trace.counts.bad, 1U);
  }
  EXPECT_THAT(notes(), HasSubstr("line 3: a quote is opened"));
}

TEST_F(Misreads, WithoutAHeaderOnlyWhatCannotBeDataIsATitle) {
  spec.read.no_header = true;
  time_columns = {"2"};
  key_column = "1";
  EXPECT_EQ(events_of(load("#1,1\nb,2\n", "a,3,,,\nb,4,x,y,z\n")), "1 L #1; 2 L b; 3 R a; 4 R b");
  EXPECT_EQ(events_of(load("# one, two, three\nOrders,\na,1\nb,2\n", "{7F},3\n")), "1 L a; 2 L b; 3 R {7F}");
}

TEST_F(Misreads, AHeaderThatLooksLikeDataIsNoted) {
  time_columns = {"1"};
  key_column = "2";
  EXPECT_EQ(events_of(load("10,a\n20,b\n", "at,id\n30,c\n")), "20 L b; 30 R c");
  EXPECT_THAT(notes(), HasSubstr("left: '10,a' was taken as the header; if it is data, give `no-header`"));
  EXPECT_EQ(context.messages().size(), 1U);
}

TEST_F(Misreads, AHeaderMayBeAComment) {
  EXPECT_EQ(events_of(load("# time,side,key\n1,left,a\n2,right,b\n")), "1 L a; 2 R b");
}

TEST_F(Misreads, JsonMayHaveCommentsAboveAndPythonsNumbers) {
  const std::string file = R"(# dumped today
{"time":1,"side":"left","key":"a","x":NaN,"y":-Infinity}
{"time":2,"side":"left","key":NaN}
)";
  const Trace trace = load(file);
  EXPECT_EQ(events_of(trace), "1 L a");
  EXPECT_EQ(trace.counts.empty_key, 1U);
  EXPECT_THAT(refusal(file + "{\n"), HasSubstr("line 4"));
}

TEST_F(Misreads, JsonFieldsMayComeLateAndAmongMany) {
  std::string file;
  for (std::size_t row = 0; row < 2 * kMaxUnaskedFields; ++row)
    file += fmt::format("{{\"time\":1,\"side\":\"left\",\"user{}\":1}}\n", row);
  file += R"({"time":2,"side":"left","key":"a","kind":"paid"})";
  spec.read.where = {parse_filter("kind=paid", "where")};
  EXPECT_EQ(events_of(load(file)), "2 L a");
  EXPECT_THAT(notes(), HasSubstr("first 256 fields"));
  spec.read.chunking = {.bytes = 64, .first_bytes = 64};
  EXPECT_EQ(events_of(load(file)), "2 L a");
}

TEST_F(Misreads, DecimalCommasLeaveJsonNumbersAlone) {
  spec.read.decimal = DecimalMark::Comma;
  EXPECT_EQ(events_of(load("time;key\n1,125;a\n", R"({"time":1.375,"key":"a"})")), "1.125 L a; 1.375 R a");
}

TEST_F(Misreads, ABorrowedDecimalCommaIsNoted) {
  EXPECT_EQ(events_of(load("time;side;key\n1,234;left;1,5\n")), "1.234 L 1,5");
  EXPECT_THAT(notes(), HasSubstr("column 'time' was read with a decimal comma"));
}

TEST_F(Misreads, DatesWithAnotherReadingAreNotedWithAFormatThatWorks) {
  give_window("1h");
  EXPECT_EQ(events_of(load(at_times({"17/06/09 20:10:40"}))), "2009-06-17T20:10:40Z L k");
  EXPECT_THAT(notes(), HasSubstr("'%y/%m/%d %H:%M:%S'"));
  load(at_times({"20130101101500"}));
  EXPECT_THAT(notes(), HasSubstr("'%Y%m%d%H%M%S'"));
  spec.read.calendar.format = TimeFormat("%y/%m/%d %H:%M:%S");
  EXPECT_EQ(events_of(load(at_times({"17/06/09 20:10:40"}))), "2017-06-09T20:10:40Z L k");
  spec.read.calendar.format = TimeFormat("%Y%m%d%H%M%S");
  EXPECT_EQ(events_of(load(at_times({"20130101101500"}))), "2013-01-01T10:15:00Z L k");
}

TEST(TimeFormats, MeanWhatTheyDoElsewhere) {
  const auto read = [](const char* text, const char* format) {
    return format_calendar(
        parse_calendar(text, {.zone = load_zone("+09:00"), .format = TimeFormat(format)}).time);
  };
  EXPECT_EQ(read("01/02/2013 01:05 PM", "%m/%d/%Y %H:%M %p"), "2013-01-02T04:05:00Z");
  EXPECT_EQ(read("2013-01-02 10:00:00,25", "%Y-%m-%d %H:%M:%S,%f"), "2013-01-02T01:00:00.25Z");
  EXPECT_EQ(read("2013-01-02T10:00:00Z", "%Y-%m-%dT%H:%M:%SZ"), "2013-01-02T10:00:00Z");
  EXPECT_THROW(TimeFormat("%F %T %Z"), UserError);
}

TEST_F(Misreads, LongIdentifiersAreFilteredExactly) {
  spec.read.where = {parse_filter("key=89014103211118510720", "where")};
  EXPECT_EQ(events_of(load("time,side,key\n1,left,89014103211118510720\n2,left,89014103211118510721\n")),
            "1 L 89014103211118510720");
}

}  // namespace
}  // namespace spillway::testing
