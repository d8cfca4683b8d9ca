// The live filter as a library. This program links no solver and no hwloc.
#include <thread>

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <spillway/core/support/random.hpp>
#include <spillway/harness/live/shed.hpp>
#include <spillway/tests/support/request.hpp>
#include <spillway/tests/support/scratch.hpp>

namespace spillway::testing {
namespace {

class Pauses : public ::testing::Test, public Scratch {
 protected:
  // What the filter writes, and then its summary or its refusal.
  std::string shed(const std::string& input, const std::vector<std::string>& settings) const {
    const Request request = request_of({input}, settings);
    Context context;
    Output output(path("out"));
    std::string last;
    try {
      last = request.settings.has("load")
                 ? shed_aggregate(read_shed_aggregate_spec(request, context), output, context)
                 : shed_join(read_shed_join_spec(request), output, context);
    } catch (const UserError& error) {
      last = error.what();
    }
    output.commit();
    return read_file(path("out")) + last;
  }

  // The same from a pipe that has each part only once the one before was taken, and a silence has followed.
  std::string shed_in_parts(const std::vector<std::string>& parts,
                            const std::vector<std::string>& settings) const {
    std::array<int, 2> ends{};
    EXPECT_EQ(pipe(ends.data()), 0);
    std::jthread writer([&](const std::stop_token& stop) {
      for (const std::string& part : parts) {
        EXPECT_EQ(::write(ends[1], part.data(), part.size()), std::ssize(part));
        for (int unread = 1; unread > 0 && !stop.stop_requested();) ioctl(ends[0], FIONREAD, &unread);
        if (&part == &parts.front()) std::this_thread::sleep_for(std::chrono::milliseconds(80));
      }
      close(ends[1]);
    });
    std::string output = shed(fmt::format("/proc/self/fd/{}", ends[0]), settings);
    writer = {};
    close(ends[0]);
    return output;
  }
};

TEST_F(Pauses, AFractionMayFollowWholeTimes) {
  const std::vector<std::string> parts{"time,side,key\n1700000000,R,a\n1700000001,S,a\n",
                                       "1700000001.5,S,a\n1700000002,S,a\n"};
  EXPECT_EQ(shed_in_parts(parts, {"window=2", "memory=9"}),
            "left_time,left_side,left_key,right_time,right_side,right_key\n"
            "1700000000,R,a,1700000001,S,a\n1700000000,R,a,1700000001.5,S,a\n"
            "read 4 rows (0 late) and wrote 2 results; adaptive shed 0 tuples and held at most 3");
}

// A unit puts the times in nanoseconds from the start, so that nothing has to be done again.
TEST_F(Pauses, ALateFractionChangesNothing) {
  Random random(1);
  std::vector<std::string> rows{"time,side,key,value\n"};
  for (std::uint64_t row = 0; row < 300; ++row) {
    rows.back() += fmt::format("{}{},{},{},{}\n", 10 + row / 2 - random.below(3),
                               row > 200 && random.below(2) == 0 ? ".25" : "", random.below(2),
                               random.below(4), random.below(50));
    rows.emplace_back();
  }
  const std::string file = write("t.csv", fmt::format("{}", fmt::join(rows, "")));
  for (std::vector<std::string> settings : std::vector<std::vector<std::string>>{
           {"window=9", "memory=5", "policy=prob"},
           {"window=9", "memory=5", "policy=random", "lateness=1.5", "weight=value"},
           {"window=9", "memory=5", "policy=max-completeness", "cadence=2", "lateness=2"},
           {"between=0.5,0.9", "memory=5", "policy=fifo"},
           {"load=3", "policy=stratified", "group=key", "every=20", "lateness=1"},
           {"load=3", "policy=deadband", "group=key", "every=20"},
           {"load=3", "policy=uniform", "group=key", "every=20", "answers", "accuracy=1"}}) {
    const std::string whole = shed(file, settings);
    EXPECT_THAT(whole, ::testing::HasSubstr("read 300 rows"));
    EXPECT_EQ(shed_in_parts(rows, settings), whole) << settings[2];
    settings.emplace_back("time-unit=s");
    EXPECT_EQ(shed(file, settings), whole) << settings[2];
  }
}

// Whole numbers have no zone, so their days end elsewhere.
TEST_F(Pauses, AFractionThatWouldChangeWhatWasWrittenIsRefused) {
  const std::vector<std::string> parts{"time,value\n1700000000,1\n1700010000,2\n1700030000,4\n",
                                       "1700030000.5,8\n"};
  const std::vector<std::string> days{"load=1", "every=86400", "answers", "zone=America/New_York"};
  EXPECT_THAT(shed_in_parts(parts, days), ::testing::HasSubstr("line 5: this time has a fraction"));
  EXPECT_THAT(shed(write("t.csv", parts[0] + parts[1]), days),
              ::testing::ContainsRegex("\n1699938000,,1.5,.*\n1700024400,,6,"));
  EXPECT_THAT(shed(write("t.csv", parts[0]), {"load=1", "every=2", "over=1h"}),
              ::testing::HasSubstr("has a unit"));
}

TEST_F(Pauses, ALaterRowMaySettleTheOrderOfDates) {
  const std::vector<std::string> parts{"time,value\n10/03/2004,1\n", "11/03/2004,2\n", "13/03/2004,3\n"};
  EXPECT_THAT(shed_in_parts(parts, {"load=1", "every=1d", "answers"}),
              ::testing::HasSubstr("\n2004-03-10T00:00:00Z,,1,"));
}

TEST_F(Pauses, AFractionAfterAMebibyteNeedsAUnit) {
  std::string text = "time,value,note\n";
  for (int row = 0; row < 1100; ++row) text += fmt::format("{},1,{:1000}\n", row, 0);
  const std::string file = write("t.csv", text + "2000.5,1,x\n");
  EXPECT_THAT(shed(file, {"load=1", "skip-bad"}),
              ::testing::HasSubstr("line 1102: this time has a fraction"));
  EXPECT_THAT(shed(file, {"load=1", "time-unit=s"}), ::testing::HasSubstr("\n2000.5,1,x,1\n"));
}

}  // namespace
}  // namespace spillway::testing
