#include <spillway/tests/harness/trace/loading.hpp>

namespace spillway::testing {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

using Times = Loading;

constexpr Time kMarch10 = 1'078'941'600 * kBillion;  // 2004-03-10T18:00:00Z, by `date -d`

TEST(Durations, AreExact) {
  const TimeAxis seconds{.is_whole = false, .unit = kBillion};
  const std::vector<std::pair<std::string, Time>> lengths{{"90s", 90 * kBillion},
                                                          {"-1h30m", -5400 * kBillion},
                                                          {"0.1", kBillion / 10},
                                                          {"1.5ms", 1'500'000},
                                                          {"7ns", 7}};
  for (const auto& [text, ticks] : lengths) EXPECT_EQ(seconds.ticks(parse_duration(text, "")), ticks) << text;
  EXPECT_EQ(TimeAxis{}.ticks(parse_duration("-2.5", ""), TimeAxis::Round::Up), -2);
  EXPECT_EQ(TimeAxis{}.ticks(parse_duration("-2.5", "")), -3);
  EXPECT_EQ(seconds.format_duration(5400 * kBillion), "90m");
}

TEST_F(Times, EverySpellingOfOneMomentAgrees) {
  give_window("1h");
  for (const char* time :
       {"2004-03-10T18:00:00Z", "2004-03-10 18:00", "2004-03-10T23:30:00.000+05:30",
        "2004-03-10 13:00:00 -0500", "2004-03-10 19:00:00+01", "2004-03-10 18:00:00 UTC", "20040310T180000Z",
        "2004/03/10 6:00:00 PM", "10.03.2004 18.00.00", "10 Mar 2004 18:00", "March 10, 2004 18:00",
        "10/Mar/2004:18:00:00 +0000", "1078941600", "1078941600000", "1078941600000000",
        "1078941600000000000", "1.0789416e9", "1,078,941,600"}) {
    EXPECT_EQ(load(at_times({time})).events[0].time, kMarch10) << time;
  }
  EXPECT_THAT(notes(), HasSubstr("Unix milliseconds"));
  EXPECT_EQ(load(at_times({"2004-03-10"})).events[0].time, kMarch10 - 18 * 3600 * kBillion);
  EXPECT_EQ(load(at_times({"2004-03-10T18:00:00,123456789Z"})).events[0].time, kMarch10 + 123'456'789);
  EXPECT_EQ(load(at_times({"1078941600.123456789"})).events[0].time, kMarch10 + 123'456'789);
  EXPECT_EQ(load(at_times({"1078941600000.5"})).events[0].time, kMarch10 + 500'000);
  EXPECT_EQ(load(at_times({"-1.25"})).events[0].time, -1'250'000'000);
  EXPECT_EQ(load(at_times({"1969-12-31T23:59:58.75Z"})).events[0].time, -1'250'000'000);
  spec.time_unit = 1000;
  EXPECT_EQ(load(at_times({"5"})).events[0].time, 5000);
}

TEST_F(Times, TwoFilesMaySpellThemDifferently) {
  give_window("1s");
  EXPECT_EQ(events_of(load("time,key\n1078941600001,a\n", "time,key\n2004-03-10 18:00,b\n")),
            "2004-03-10T18:00:00Z R b; 2004-03-10T18:00:00.001Z L a");
  give_window("5");
  EXPECT_THAT(refusal(at_times({"2004-03-10"})), HasSubstr("needs a unit"));
}

TEST_F(Times, WholeNumbersStayUntilAFractionComes) {
  give_window("5");
  EXPECT_EQ(events_of(load(at_times({"-9223372036854775808", "9223372036854775807"}))),
            "-9223372036854775808 L k; 9223372036854775807 L k");
  const Trace trace = load("time,key\n1,a\n3,a\n", "time,key\n2,b\n2.5,b\n");
  EXPECT_EQ(events_of(trace), "1 L a; 2 R b; 2.5 R b; 3 L a");
  EXPECT_EQ(trace.axis.ticks(spec.window), 5 * kBillion);
}

TEST_F(Times, ImpossibleOnesAreRefused) {
  give_window("1h");
  EXPECT_THAT(refusal(at_times({"9223372036854775808"})), HasSubstr("64 bits"));
  EXPECT_THAT(refusal(at_times({"9999-12-31"})), HasSubstr("2261"));
  EXPECT_THAT(refusal(at_times({"2013-02-29"})), HasSubstr("no real date"));
  EXPECT_THAT(refusal(at_times({"2013-01-01 25:00"})), HasSubstr("no real date"));
  EXPECT_THAT(refusal(at_times({"1078941600", "1078941600000"})), HasSubstr("`time-unit`"));
  EXPECT_THAT(refusal(at_times({"1,500", "2,500"})), HasSubstr("`decimal`"));
}

TEST_F(Times, TheFileSettlesDayOrMonthFirstHoweverLate) {
  give_window("1h");
  spec.read.chunking = {.bytes = 32, .first_bytes = 64};
  std::vector<std::string> dates(20, "10/03/2004 18:00");
  EXPECT_THAT(refusal(at_times(dates)), AllOf(HasSubstr("line 2"), HasSubstr("`time-format`")));
  dates.emplace_back("13/03/2004 00:00");
  EXPECT_EQ(load(at_times(dates)).events[0].time, kMarch10);
  EXPECT_EQ(load(at_times({"3/10/04 18:00", "3/13/04 0:00"})).events[0].time, kMarch10);
  EXPECT_THAT(refusal(at_times({"13/03/2004", "03/14/2004"})), HasSubstr("another order"));
  spec.read.calendar.format = TimeFormat("%m/%d/%Y %Hh");
  spec.read.calendar.zone = load_zone("+01:00");
  EXPECT_EQ(load(at_times({"03/10/2004 19h"})).events[0].time, kMarch10);
}

TEST_F(Times, DateAndTimeMayBeTwoColumns) {
  time_columns = {"Date", "Time"};
  EXPECT_EQ(load("Date;Time;side;key;;\n10/03/2004;18.00.00;R;a;;\n13/03/2004;18.00.00;R;a;;\n;;;;;\n")
                .events[0]
                .time,
            kMarch10);
}

TEST_F(Times, LocalOnesFollowDaylightSaving) {
  spec.read.calendar.zone = load_zone("America/New_York");
  EXPECT_EQ(events_of(load(at_times({"2013-03-10 01:30", "2013-03-10 03:30", "2013-11-03 01:40",
                                     "2013-11-03 01:10", "2013-11-03 01:50", "2013-11-03T12:00Z"}))),
            "2013-03-10T06:30:00Z L k; 2013-03-10T07:30:00Z L k; 2013-11-03T05:40:00Z L k; "
            "2013-11-03T06:10:00Z L k; 2013-11-03T06:50:00Z L k; 2013-11-03T12:00:00Z L k");
  EXPECT_THAT(notes(), HasSubstr("clocks repeated"));
  EXPECT_THAT(refusal(at_times({"2013-03-10 02:30"})), HasSubstr("never occurred"));
  EXPECT_THROW(load_zone("Mars/Olympus"), UserError);
}

TEST_F(Times, DisorderIsSortedStablyOrReplayed) {
  const std::string file = "time,side,key\n10,R,a\n20,R,b\n16,S,c\n10,R,d\n15,R,e\n21,R,f\n30,R,g\n";
  EXPECT_EQ(events_of(load(file)), "10 L a; 10 L d; 15 L e; 16 R c; 20 L b; 21 L f; 30 L g");
  EXPECT_THAT(notes(), HasSubstr("3 rows moved"));
  spec.lateness = parse_duration("5", "lateness");
  const Trace live = load(file);
  EXPECT_EQ(events_of(live), "10 L a; 15 L e; 16 R c; 20 L b; 21 L f; 30 L g");
  EXPECT_EQ(live.counts.late, 1U);
  EXPECT_EQ(live.counts.peak_waiting, 2U);
}

}  // namespace
}  // namespace spillway::testing
