#include <algorithm>
#include <filesystem>

#include <spillway/tests/harness/cli/program.hpp>

namespace spillway::testing {
namespace {

class Check : public Program {
 protected:
  Check() { std::filesystem::create_directory_symlink(SPILLWAY_PLUGIN_DIR, path("lib")); }

  [[nodiscard]] std::vector<Field> faults_of(const std::string& call, int status = 1) const {
    const Outcome outcome = run("check " + call + " --format json");
    EXPECT_EQ(outcome.status, status) << call << '\n' << outcome.err;
    std::vector<Field> faults = Field::parse(outcome.out)["properties"].items();
    std::erase_if(faults, [](const Field& property) { return property["holds"].flag(); });
    return faults;
  }

  [[nodiscard]] Field fault_of_flaw(int flaw, const std::string& property, int status = 1) const {
    const std::vector<Field> faults =
        faults_of(fmt::format("lib/flawed.so --policies flawed:flaw={} --cases 40", flaw), status);
    EXPECT_EQ(faults.at(0)["property"].text(), property);
    return faults.at(0);
  }
  static std::ptrdiff_t events_in(const Field& fault) {
    return std::ranges::count(fault["trace"].text(), '\n') - 1;
  }
};

TEST_F(Check, PassesTheExamples) {
  EXPECT_THAT(faults_of("lib/least_matched.so lib/coin.so --cases 10", 0), ElementsAre());
}

TEST_F(Check, ShowsAWrongVictimOnATraceThatTheProgramFailsOnToo) {
  const Field fault = fault_of_flaw(1, "valid victims");
  EXPECT_LE(events_in(fault), 4);
  write("trace.csv", fault["trace"].text());
  const Outcome again = shell(fault["command"].text());
  EXPECT_EQ(again.status, 2);
  EXPECT_THAT(again.err, HasSubstr("is not in the full pool"));
}

TEST_F(Check, ShowsACrashOnTheFewestEvents) {
  const Field fault = fault_of_flaw(6, "valid victims");
  EXPECT_THAT(fault["fault"].text(), HasSubstr("crashed"));
  EXPECT_EQ(events_in(fault), 4);
}

// The sanitizers have a heap of their own, and take many times as long over each trial.
#ifndef __SANITIZE_ADDRESS__
TEST_F(Check, PassesTheBuiltInOnes) {
  std::vector<std::string> names;
  for (const Field& policy : json("list")["policies"].items()) names.push_back(policy["name"].text());
  std::vector<std::string> lacks;
  for (const Field& fault : faults_of("--cases 10 --policies " + joined(names, ","), 0)) {
    if (fault["property"].text() != "bounded on ever new keys" || fault["policy"].text() == "prob")
      lacks.push_back(fault["policy"].text() + ": " + fault["property"].text());
  }
  EXPECT_THAT(lacks, ElementsAre("prob: bounded on ever new keys", "window-drop: weights add up to the count",
                                 "max-dq-paper: keeps its rate"));
}

TEST_F(Check, FindsEachOtherFlaw) {
  EXPECT_LE(events_in(fault_of_flaw(2, "the same results from the same seed")), 8);
  const Field loss = fault_of_flaw(3, "no loss when everything fits");
  EXPECT_LE(events_in(loss), 6);
  write("trace.csv", loss["trace"].text());
  EXPECT_LT(Field::parse(shell(loss["command"].text() + " --format json").out)["runs"][0]["recall"].number(),
            1);
  EXPECT_THAT(fault_of_flaw(4, "bounded statistics")["fault"].text(), HasSubstr("its memory grows"));
  EXPECT_LE(events_in(fault_of_flaw(5, "the same results when restored")), 10);
  EXPECT_FALSE(fault_of_flaw(8, "bounded on ever new keys", 0)["required"].flag());
  const std::vector<Field> of_sampler = faults_of("lib/flawed.so --policies unseeded --cases 10");
  ASSERT_EQ(of_sampler.size(), 4U);
  EXPECT_EQ(of_sampler[1]["property"].text(), "no loss when everything fits");
  EXPECT_EQ(of_sampler[2]["property"].text(), "keeps its rate");
  EXPECT_EQ(of_sampler[3]["property"].text(), "weights add up to the count");
}

TEST_F(Check, FindsASeedFromTheClock) {
  EXPECT_FALSE(fault_of_flaw(9, "the same results from the same seed")["holds"].flag());
}

TEST_F(Check, EndsAPolicyThatHangs) {
  EXPECT_THAT(fault_of_flaw(7, "valid victims")["fault"].text(), HasSubstr("had not ended"));
}

TEST_F(Check, AMistypedHookWarnsWhenCompiledAndWhereverItIsLoaded) {
  const Outcome compiled =
      shell(SPILLWAY_COMPILE " -std=c++20 -Wall -Wextra -Werror -shared -fPIC -o own.so " +
            shell_word(SPILLWAY_SOURCE_DIR "/tests/plugins/mistyped.cpp"));
  ASSERT_EQ(compiled.status, 0) << compiled.err;
  const auto warns =
      AllOf(HasSubstr("matched() "), HasSubstr("forget() "),
            HasSubstr("void matched(Slot, const HeldTuples&)"), Not(HasSubstr("statistics_growth()")));
  EXPECT_THAT(compiled.err, warns);
  write("t.csv", kPaperExample);
  EXPECT_THAT(run("compare join t.csv --window 3 --plugin own.so").err, warns);
  write("e.toml", "command = 'compare join'\ntrace = 't.csv'\nwindow = 3\nplugin = 'own.so'\n");
  EXPECT_THAT(run("sweep e.toml --out grid").out, warns);
  EXPECT_EQ(std::ranges::count_if(faults_of("own.so --cases 3"),
                                  [](const Field& fault) { return fault["required"].flag(); }),
            2);
  for (const Field& policy : json("list --plugin own.so")["policies"].items()) {
    if (policy["name"].text() != "short-matched") continue;
    EXPECT_THAT(policy["hooks"].texts(), ElementsAre("victim", "observe"));
    EXPECT_THAT(policy["mistyped_hooks"].texts(), ElementsAre("matched"));
  }
  EXPECT_THAT(run("list --plugin own.so").out, HasSubstr("hooks found: offer, set_rate\n"));
  EXPECT_EQ(run("list --plugin lib/least_matched.so --plugin lib/coin.so --plugin lib/copies.so").err, "");
}
#endif

}  // namespace
}  // namespace spillway::testing
