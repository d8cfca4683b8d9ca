#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include <spillway/harness/report/diff/result_figures.hpp>
#include <spillway/harness/report/model/report.hpp>
#include <spillway/harness/report/page/page.hpp>
#include <spillway/harness/report/render/reports.hpp>

namespace spillway::testing {
namespace {

// Each measure is given to a run that would not have it, so nothing but its declaration can show it.
TEST(Measures, ReachEveryFormatByTheirDeclarationAlone) {
  for (const Measure& measure : kMeasures) {
    Comparison comparison{
        .join = {.input = {}, .axis = {}, .interval = {}, .exact = {.results = 1, .results_of_all = 2}},
        .spec = {},
        .memories = {1}};
    const double value = measure.unit == Unit::Share ? 0.25 : 725;
    MeasureName name = "results";
    name.index = static_cast<std::size_t>(&measure - kMeasures.data());
    comparison.runs.emplace_back(ComparedRun{"fifo", false, 1}).scores.set(name, value);
    const Report report = compare_report(comparison);
    const auto is_shown = [&](Shown place) { return (measure.shown & place) != 0; };
    const std::string field(measure.name);

    std::string path = "/runs/0/" + field;
    std::ranges::replace(path, '.', '/');

    EXPECT_EQ(report.json->value(Json::json_pointer(path), 0.0), is_shown(kAsField) ? value : 0) << field;
    EXPECT_EQ(as_csv(report).find(measure.unit == Unit::Share ? "0.25" : "725") != std::string::npos,
              is_shown(kAsField))
        << field;
    EXPECT_EQ(report.text.find(measure.unit == Unit::Share ? "25.0%" : "725") != std::string::npos,
              is_shown(kInTable))
        << field;
    const auto figures = result_figures({"", "compare join", report.json}).at(0).runs.at(0).figures;
    EXPECT_EQ(std::ranges::count(figures, field, &MeasuredFigure::measure) == 1,
              is_shown(kInDiff) && is_shown(kAsField))
        << field;
    EXPECT_FALSE(is_shown(kInTable) && (measure.title.empty() || measure.meaning.empty())) << field;
    EXPECT_FALSE(is_shown(kInChart) && (measure.title.empty() || measure.axis.empty())) << field;
  }
  EXPECT_THAT(as_page(std::string_view("{}")),
              ::testing::HasSubstr(R"({"name":"missing","unit":"share","title":"Missing answers")"));
}

}  // namespace
}  // namespace spillway::testing
