#include "modeflow/validation/conditions.hpp"

#include <gtest/gtest.h>

#include <cmath>

#include "modeflow/base/random.hpp"
#include "modeflow/validation/claims.hpp"

namespace modeflow::suite {
namespace {

TEST(Peak, IsFoundBetweenUnevenSamplesOfAnyParabola) {
  Random random(1);
  for (int trial = 0; trial < 50; ++trial) {
    const double top = random.uniform(-5, 5);
    const double place = random.uniform(2, 4);
    const double width = random.uniform(0.1, 3);
    Line curve;
    while (curve.x.empty() || curve.x.back() < 6) {
      const double x = curve.x.empty() ? 0 : curve.x.back() + random.uniform(0.1, 1);
      curve.x.push_back(x);
      curve.y.push_back(top - std::pow((x - place) / width, 2));
    }
    EXPECT_NEAR(peak(curve), top, 1e-10);
  }
}

TEST(Peak, OfACurveThatOnlyRisesOrFallsIsAtItsEnd) {
  EXPECT_EQ(peak({.x = {0, 1, 2}, .y = {0, 3, 4}}), 4);
  EXPECT_EQ(peak({.x = {0, 1, 2}, .y = {5, 3, 1}}), 5);
  EXPECT_EQ(peak({.x = {0, 1, 2}, .y = {2, 2, 2}}), 2);
}

TEST(TimeTo, GivesTheFirstCrossingFromEitherSide) {
  const Line curve{.x = {0, 2, 4, 6}, .y = {4, 0, 8, 0}};
  EXPECT_EQ(time_to(curve, 1), 1.5);
  EXPECT_EQ(time_to(curve, 6), 3.5);
  EXPECT_EQ(time_to(curve, 4), 0);
  EXPECT_EQ(time_to(curve, 9), INFINITY);
}

TEST(Difference, InterpolatesTheSecondCurveAndHoldsItsLastValue) {
  const Line first{.x = {0, 1, 3}, .y = {1, 1, 1}};
  const Line second{.x = {0, 2}, .y = {0, 4}};
  EXPECT_EQ(difference(first, second).y, std::vector<double>({1, -1, -3}));
  EXPECT_EQ(largest_difference(first, second), 3);
}

TEST(Overlay, DrawsTheFirstNetworkInTheBandOfAll) {
  std::vector<Line> networks;
  for (int k = 20; k >= 0; --k) networks.push_back({.x = {0}, .y = {static_cast<double>(k)}});
  Panel panel;
  overlay(panel, networks, {.x = {0}, .y = {18}}, "label", 0);
  ASSERT_EQ(panel.lines.size(), 2U);
  EXPECT_EQ(panel.lines[0].y[0], 20);
  EXPECT_DOUBLE_EQ(panel.lines[0].low[0], 1);
  EXPECT_DOUBLE_EQ(panel.lines[0].high[0], 19);
  EXPECT_EQ(panel.lines[1].stroke, Stroke::dashed);
  EXPECT_EQ(panel.residuals.at(0).y[0], 2);
}

TEST(StandardError, MatchesAValueByHand) {
  EXPECT_DOUBLE_EQ(standard_error({1, 2, 3, 6}), std::sqrt(14.0 / 3 / 4));
}

}  // namespace
}  // namespace modeflow::suite
