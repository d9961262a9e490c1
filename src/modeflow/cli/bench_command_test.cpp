#ifdef MODEFLOW_BENCH

#include <nlohmann/json.hpp>

#include "modeflow/bench/precision.hpp"
#include "modeflow/testing/command_line.hpp"
#include "modeflow/testing/files.hpp"

// These check what is measured and reported, never how long it takes.
namespace modeflow::testing {
namespace {

TEST(Bench, ErrorsFallWithTheToleranceOnAUsersOwnExperiment) {
  const ScratchFolder folder;
  const std::string file = folder.write("mine.toml", R"(
data.file = "builtin:hierarchy"
run.intervals = 5
[[phase]]
except = ["sparrowhawk"]
[[phase]]
until = { total_error = 3 }
rates = { sparrowhawk = 1 }
others = 0)");
  const auto run =
      run_modeflow({"bench", file, "--json", "--out", folder.path() / "out", "--benchmark_min_time=0.0001",
                    "--benchmark_filter=precision/(theory|dopri5|descent)"});
  ASSERT_EQ(run.status, 0) << run.err;
  const auto json = nlohmann::json::parse(run.out);
  std::map<std::string, std::vector<double>> errors;
  for (const auto& one : json["benchmarks"]) errors[one["solver"]].push_back(one["error"]);
  ASSERT_EQ(errors["dopri5"].size(), 6U);
  EXPECT_LT(errors["dopri5"].back(), 1e-10);
  EXPECT_GT(errors["dopri5"].front(), 1e-7);
  ASSERT_EQ(errors["descent"].size(), 5U);
  EXPECT_NEAR(errors["descent"][3] / errors["descent"][4], 5, 0.1);  // first order in the learning rate
  EXPECT_THAT(json["skipped"][0].get<std::string>(), ::testing::HasSubstr("no curves from theory"));
  EXPECT_EQ(json["choices"][2]["best"]["solver"], "dopri5");
  EXPECT_TRUE(std::filesystem::exists(folder.path() / "out/figures/work-precision.svg"));
}

TEST(Bench, RefusesAnUnknownFlagAndAFilterThatMatchesNothing) {
  const ScratchFolder folder;
  for (const auto& [flag, cause] : {std::pair{"--benchmark_speed=9", "unknown option"},
                                    {"--benchmark_filter=zzz", "no benchmark matches"}}) {
    const auto run = run_modeflow({"bench", flag, "--out", folder.path() / "out"});
    EXPECT_EQ(run.status, 2);
    EXPECT_THAT(run.err, ::testing::HasSubstr(cause));
  }
}

TEST(Bench, ChoosesTheQuickestSolverThatIsAccurateEnough) {
  const auto timed = [](const char* solver, double error, double seconds) {
    return Measurement{{"precision", solver}, {.error = error}, seconds};
  };
  const std::vector<Choice> choices =
      choose_solvers({timed("theory", 1e-4, 1), timed("rk4", 1e-7, 3), timed("dopri5", 1e-8, 2)});
  EXPECT_EQ(choices[0].best->label.series, "theory");
  EXPECT_EQ(choices[0].best_ode->label.series, "dopri5");
  EXPECT_EQ(choices[1].best->label.series, "dopri5");
  EXPECT_FALSE(choices[2].best);
}

}  // namespace
}  // namespace modeflow::testing

#endif
