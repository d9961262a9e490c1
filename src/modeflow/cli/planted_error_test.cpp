#include <nlohmann/json.hpp>

#include "modeflow/testing/command_line.hpp"
#include "modeflow/testing/files.hpp"

namespace modeflow {
namespace {

// An engine whose clock runs `speed` times too fast.
class WrongClock : public Trajectory {
 public:
  WrongClock(std::unique_ptr<Trajectory> inner, double speed) : inner_(std::move(inner)), speed_(speed) {}

  void advance(double time) override { inner_->advance(speed_ * time); }
  [[nodiscard]] Weights weights(int member) const override { return inner_->weights(member); }
  [[nodiscard]] std::unique_ptr<Trajectory> fork(int member) const override {
    return std::make_unique<WrongClock>(inner_->fork(member), speed_);
  }

 private:
  std::unique_ptr<Trajectory> inner_;
  double speed_;
};

testing::CommandOutcome validate_with_clock(const std::string& suite, Engine faulty, double speed) {
  const RunHooks hooks{.wrap = [=](Engine engine, std::unique_ptr<Trajectory> trajectory) {
    if (engine == faulty) trajectory = std::make_unique<WrongClock>(std::move(trajectory), speed);
    return trajectory;
  }};
  const testing::ScratchFolder folder;
  return testing::run_modeflow({"validate", suite, "--json", "--out", folder.path().string()}, hooks);
}

class PlantedError : public ::testing::TestWithParam<std::tuple<std::string, Engine>> {};

TEST_P(PlantedError, AClockOnePercentFastFailsValidation) {
  const auto outcome = validate_with_clock(std::get<0>(GetParam()), std::get<1>(GetParam()), 1.01);
  ASSERT_EQ(outcome.status, 1) << outcome.err;
  const auto document = nlohmann::json::parse(outcome.out);
  int disagreements = 0;
  for (const auto& check : document.at("checks")) {
    const double gap = check.at("measured").get<double>() - check.at("expected").get<double>();
    if (std::abs(gap) > check.at("tolerance").get<double>()) ++disagreements;
  }
  EXPECT_GT(disagreements, 0);
}

INSTANTIATE_TEST_SUITE_P(
    EachEngine, PlantedError,
    ::testing::Combine(::testing::Values("pretraining", "integration"),
                       ::testing::Values(Engine::theory, Engine::decoupled, Engine::ode, Engine::descent)),
    [](const auto& test) { return std::get<0>(test.param) + "_" + name_of(std::get<1>(test.param)); });

TEST(PlantedErrorControl, TheWrapperAloneFailsNothing) {
  EXPECT_EQ(validate_with_clock("pretraining", Engine::descent, 1).status, 0);
}

}  // namespace
}  // namespace modeflow
