#include <gtest/gtest.h>

#include <spillway/harness/report/summary/significance.hpp>
#include <spillway/tests/support/field.hpp>
#include <spillway/tests/support/scratch.hpp>

namespace spillway::testing {
namespace {

Field from_scipy(const std::string& name) {
  return Field::parse(read_file(data_path("statistics/scipy.json")))[name];
}

TEST(Significance, StudentsQuantilesAreSciPys) {
  for (const Field& known : from_scipy("quantiles").items())
    EXPECT_NEAR(student_quantile_95(known[0].count()), known[1].number(), 1e-10) << known;
}

TEST(Significance, TheSignedRankTestIsSciPysWithTiesAndZerosToo) {
  for (const Field& known : from_scipy("signed_ranks").items())
    EXPECT_NEAR(signed_rank_p(known["differences"].numbers()) / known["p"].number(), 1, 1e-10) << known;
}

TEST(Significance, DifferencesThatDoNotVaryAreCertain) {
  EXPECT_EQ(paired_t_p(std::vector{0.0, 0.0}), 1);
  EXPECT_EQ(paired_t_p(std::vector{0.5, 0.5}), 0);
  EXPECT_EQ(signed_rank_p(std::vector{0.0, 0.0}), 1);
}

}  // namespace
}  // namespace spillway::testing
