#include <ctime>

#include <spillway/core/support/random.hpp>
#include <spillway/tests/harness/trace/loading.hpp>

namespace spillway::testing {
namespace {

using ::testing::HasSubstr;

std::string moment(const std::string& text, const std::string& format = "",
                   const std::string& zone = "America/Los_Angeles") {
  const CalendarStyle style{.zone = load_zone(zone), .format = TimeFormat(format)};
  const CalendarTime time = parse_calendar(text, style);
  return time.fault == CalendarFault::None ? format_calendar(time.time)
                                           : format_settings(explain(time.fault, text, style));
}

TEST(TimeFormats, ReadWhatStrftimeWrites) {
  Random random(1);
  for (const char* format :
       {"%Y-%j %T", "%Y%j%H%M%S", "%C %y %m %d %R:%S", "%G-W%V-%u %T", "%GW%V%u%H%M%S", "%g %C %V %a %X",
        "%Y %U %w %T", "%Y %W %A %T", "%-m/%-d/%Y %-I:%M:%S %p", "%e %B %Y %k:%M:%S", "%_d.%_m.%Y %l.%M.%S%P",
        "%c", "%F %r %z", "%s", "%Y%m%d%H%M%S %%"}) {
    for (int trial = 0; trial < 300; ++trial) {
      // Half are about New Year, where weeks and years disagree.
      const auto seconds = static_cast<std::time_t>(trial % 2 == 0 ? random.below(4'000'000'000)
                                                                   : (1 + random.below(120)) * 31'556'952 +
                                                                         random.below(900'000) - 450'000);
      std::tm parts{};
      gmtime_r(&seconds, &parts);
      if (std::string_view(format).starts_with("%g") && parts.tm_year % 100 % 99 == 0) continue;
      const std::string text = std::string_view(format) == "%s" ? std::to_string(seconds) : [&] {
        std::array<char, 80> buffer{};
        return std::string(buffer.data(), std::strftime(buffer.data(), buffer.size(), format, &parts));
      }();
      ASSERT_EQ(moment(text, format, "UTC"), format_calendar(seconds * kBillion)) << format << ' ' << text;
    }
  }
}

TEST(TimeFormats, HonourFractionsAndOffsets) {
  for (const auto& [text, format, expected] : std::vector<std::array<std::string, 3>>{
           {"1357035300.25", "%s.%f", "2013-01-01T10:15:00.25Z"},
           {"-1.25", "%s.%f", "1969-12-31T23:59:58.75Z"},
           {"2013-01-01 10:00+02:00", "%F %R%z", "2013-01-01T08:00:00Z"},
           {"2013-01-01 10:00-0530", "%F %R%:z", "2013-01-01T15:30:00Z"},
           {"2013-01-01T10:00:01.5Z", "%E4Y-%m-%d%ET%H:%M:%E*S%Ez", "2013-01-01T10:00:01.5Z"},
           {"1/1/13 01:00:00:250 PM", "%m/%d/%y %I:%M:%S:%3N %p", "2013-01-01T21:00:00.25Z"},
           {"20130101100000123", "%Y%m%d%H%M%S%f", "2013-01-01T18:00:00.123Z"},
           {"2013-01-01 10:00 UTC", "%F %R UTC", "2013-01-01T10:00:00Z"},
           {"2013-01-01 10:00+01:00", "%F %R+01:00", "2013-01-01T09:00:00Z"},
           {"2013-01-01 10-00", "%F %H-00", "2013-01-01T18:00:00Z"},
           {"2013-W01", "%G-W%V", "2012-12-31T08:00:00Z"}})
    EXPECT_EQ(moment(text, format), expected) << format;
  EXPECT_EQ(moment("01.01.2013 10:00 MEZ", "%d.%m.%Y %H:%M MEZ", "Europe/Berlin"), "2013-01-01T09:00:00Z");
  EXPECT_THAT(moment("x", "%Y%m%d %H:%M:%S.%f"), HasSubstr("'%Y%m%d %H:%M:%S.%f'"));
}

TEST(TimeFormats, IgnoreNoField) {
  for (const auto& [text, format] : {std::pair{"2013-366", "%Y-%j"},
                                     {"2013-W53-1", "%G-W%V-%u"},
                                     {"Mon 2013-01-01", "%a %F"},
                                     {"2013-02-30", "%F"}})
    EXPECT_THAT(moment(text, format), HasSubstr("no real date")) << format;
  for (const char* format : {"%F %Z", "%Y-%V", "%G-%m-%d", "%F %j", "%C%m", "%I:%M", "%F %p", "%s %H",
                             "%Y %a", "%F %Q", "%F %", "yyyy-MM-dd", "%H %H", "%R.%f"})
    EXPECT_THROW(TimeFormat{format}, UserError) << format;
}

TEST(TimeFormats, NeedNotBeGivenForWhatLanguagesPrint) {
  for (const char* text : {"2024-05-01 12:00:00 +0000 UTC",
                           "2024-05-01 05:00:00 -0700 PDT m=+0.500000001",
                           "2024-05-01 17:45:00 +0545 +0545",
                           "2024-05-01 09:00:00 -0300 -03",
                           "Wed May  1 12:00:00 UTC 2024",
                           "Wed May 01 05:00:00 PDT 2024",
                           "Wed May  1 05:00:00 2024",
                           "Wed May 1 14:00:00 2024 +0200",
                           "Wed May 01 12:00:00 +0000 2024",
                           "Wed, 01 May 2024 12:00:00 GMT",
                           "Wednesday, 01-May-24 12:00:00 UTC",
                           "Wed 01 May 2024 12:00:00 PM UTC",
                           "Wed May 01 2024 14:00:00 GMT+0200 (Central European Summer Time)",
                           "2024-05-01T14:00+02:00[Europe/Berlin]",
                           "2024-05-01T12:00Z[UTC]",
                           "2024-05-01 12:00:00.0 +00:00:00",
                           "2024-05-01 08:00:00.000 America/New_York",
                           "2024-05-01 14:00:00+02:00 CEST Europe/Berlin",
                           "May 1, 2024, 5:00:00\u202FAM",
                           "Wednesday, May 1, 2024 at 5:00:00 AM PDT",
                           "[2024-05-01 05:00:00,000]",
                           "[01/May/2024:12:00:00 +0000]",
                           "CreateTime:1714564800000",
                           "LogAppendTime:1714564800000",
                           "/Date(1714564800000+0200)/"})
    EXPECT_EQ(moment(text), "2024-05-01T12:00:00Z") << text;
  EXPECT_EQ(moment("2024-11-03 01:30:00 PST"), "2024-11-03T09:30:00Z");
  EXPECT_THAT(moment("2024-05-01 12:00:00 CST"), HasSubstr("`zone`"));
  for (const char* text : {"2024-05-01 12:00 GMT Daylight Time", "2024-05-01 12:00 +0100 +0200",
                           "2024-05-01 12:00 Mars/Olympus", "May 1 12:00:00"})
    EXPECT_THAT(moment(text), HasSubstr("is not a time")) << text;
}

using TimeColumns = Loading;

TEST_F(TimeColumns, TakeAnOffsetFromTheirNames) {
  time_columns = {"1"};
  spec.read.calendar.zone = load_zone("+09:00");
  for (const auto& [name, hour] : {std::pair{"Date Time, GMT-08:00", "20"},
                                   {"time (UTC+2)", "10"},
                                   {"time_utc", "12"},
                                   {"Time (UTC +02:00)", "10"},
                                   {"Date Time - GMT -08:00", "20"},
                                   {"t (UTC\u221205:00)", "17"},
                                   {"Time (Europe/Berlin)", "10"},
                                   {"timeUtc", "12"},
                                   {"utc-time", "12"},
                                   {"time +01:00", "11"},
                                   {"outcome time", "03"},
                                   {"time-1", "03"}})
    EXPECT_EQ(events_of(load(fmt::format("\"{}\",side,key\n2024-05-01 12:00,R,a\n", name))),
              fmt::format("2024-05-01T{}:00:00Z L a", hour))
        << name;
}

TEST(OffsetsInNames, MayHaveHalfHours) {
  EXPECT_EQ(offset_in_name("time UTC+5.5"), 19'800);
  EXPECT_EQ(offset_in_name("time GMT-0330"), -12'600);
}

TEST_F(TimeColumns, SkipAndCountRowsWithNoTime) {
  spec.read.chunking = {.bytes = 8, .first_bytes = 8};
  const Trace trace = load("time,side,key\n,R,a\nNaT,R,a\nNULL,up,a\n5,S,b\n");
  EXPECT_EQ(events_of(trace), "5 R b");
  EXPECT_EQ(trace.counts.empty_time, 3U);
  EXPECT_THAT(notes(), HasSubstr("3 rows with an empty time"));
  EXPECT_THAT(refusal("time,side,key\n,R,a\n"), HasSubstr("1 row had an empty `time`"));
  time_columns = {"date", "time"};
  EXPECT_THAT(refusal("date,time,side,key\n,,R,a\n2024-05-01,,R,a\n"), HasSubstr("line 3, column 'time'"));
}

}  // namespace
}  // namespace spillway::testing
