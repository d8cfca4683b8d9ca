// Experiments with no command line.
#include <gmock/gmock.h>

#include <spillway/harness/experiment/join/compare_join.hpp>
#include <spillway/tests/support/request.hpp>
#include <spillway/tests/support/scratch.hpp>

namespace spillway::testing {
namespace {

TEST(Library, RunsAWholeComparisonFromAPlainSpecification) {
  const Scratch scratch;
  CompareSpec spec{.target_recalls = {1}};
  SourceSpec& source =
      spec.join.trace.sources.emplace_back(SourceSpec{scratch.write("t.csv", kPaperTrace + "4,R,\n")});
  for (const Role* own : {&role::kTime, &role::kSide, &role::kKey})
    source.roles.add(*own, {{std::string(own->name)}});
  spec.join.window.by_link = {{{-2 * kBillion}, {2 * kBillion}}};
  spec.join.step = StepRule::Tick;
  spec.join.split = Split::Even;
  spec.join.memories = {{2}, {4}};
  spec.join.policies = {"fifo"};
  std::vector<std::string> tasks;
  Context context({.on_progress = [&](const Progress& now) { tasks.push_back(now.task); }});

  const Comparison result = compare_join(spec, context);
  // The paper's figures: 7 results, of which the best choice with two tuples keeps 5.
  EXPECT_EQ(result.join.exact.results, 7U);
  EXPECT_EQ(result.bounds.at(0).results.upper, 5);
  // With one tuple a side, fifo meets only what is at most one step old: (1,2), (2,2) and (2,3) by time,
  // (3,4).
  EXPECT_EQ(result.runs.at(0).scores["results"], 4);
  EXPECT_EQ(result.runs.at(0).scores["recall"], 4.0 / 7);
  EXPECT_EQ(result.runs.at(0).scores["of_optimum"], 0.8);
  EXPECT_EQ(result.runs.at(1).scores["recall"], 1);
  EXPECT_EQ(result.sizing.at(0).memory, 4U);
  EXPECT_THAT(context.messages(), ::testing::ElementsAre("note: skipped 1 row with an empty key"));
  EXPECT_THAT(tasks, ::testing::IsSupersetOf({"running the policies", "finding the optimum"}));
}

TEST(Library, IsCancelledInEveryTask) {
  const CompareSpec spec =
      read_compare_spec(request_of({}, {"workload=zipf:events=3000:domain=20", "window=50", "policies=fifo",
                                        "memory=9", "target-recall=0.9"}));
  for (const std::string task :
       {"running the exact join", "running the policies", "finding the optimum", "sizing the memory"}) {
    for (const offline::Method method : {offline::Method::Flow, offline::Method::Price}) {
      CompareSpec own = spec;
      own.bound.method = method;
      std::size_t done = 0;
      Context context({.on_progress = [&](const Progress& now) {
        if (now.task == task) context.cancel();
        done += now.task == task ? now.done : 0;
      }});
      EXPECT_THROW(compare_join(own, context), Cancelled) << task;
      EXPECT_EQ(done, 0U) << task;
    }
  }
}

TEST(Scores, AverageOnlyTheSeedsThatHaveAValue) {
  Scores total;
  for (const std::optional<double> error :
       {std::optional(1.0), std::optional<double>(), std::optional(3.0)}) {
    Scores seed;
    seed.set("error", error);
    seed.set("kept", std::nullopt);
    total.add_seed(seed);
  }
  EXPECT_EQ(total["error"], 2);
  EXPECT_DOUBLE_EQ(total.spread("error"), std::sqrt(2));
  ASSERT_EQ(total.entries().size(), 2U);
  EXPECT_EQ(total.entries()[0].measure->name, "kept");
  EXPECT_EQ(total["kept"], std::nullopt);
}

}  // namespace
}  // namespace spillway::testing
