#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "modeflow/io/table.hpp"
#include "modeflow/testing/command_line.hpp"
#include "modeflow/testing/files.hpp"

namespace modeflow {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;
using testing::read_file;
using testing::run_modeflow;

TEST(ModesCommand, PrintsAndWritesTheModes) {
  const testing::ScratchFolder scratch;
  const std::string file = scratch.write("pets.csv", "item,fur,purr,bark\n<b>cat,1,1,0\ndog,1,0,1\n");
  const std::filesystem::path out = scratch.path() / "out";
  const auto outcome = run_modeflow({"modes", file, "--a0", "0.01", "--json", "--out", out});
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_EQ(outcome.out, read_file(out / "modes.json"));
  const auto json = nlohmann::json::parse(outcome.out);
  EXPECT_THAT(json.at("items").get<Names>(), ElementsAre("<b>cat", "dog"));
  EXPECT_THAT(json.at("features").get<Names>(), ElementsAre("fur", "purr", "bark"));
  EXPECT_EQ(json.at("rank"), 2);
  EXPECT_NEAR(json.at("singular_values").at(0), std::sqrt(3.0), 1e-14);
  EXPECT_NEAR(json.at("modes").at(1).at("half_time"), std::log(99.0) / 2, 1e-12);
  EXPECT_NEAR(read_table(out / "feature_loadings.csv").data.values(2, 1), -std::sqrt(0.5), 1e-14);
  EXPECT_THAT(read_file(out / "index.html"), AllOf(HasSubstr("<svg"), Not(HasSubstr("<b>cat"))));

  scratch.write("pets.csv", "item,bark,purr,fur\ndog,1,0,1\n<b>cat,0,1,1\n");
  const auto again = run_modeflow({"modes", file, "--a0", "0.01", "--out", out});
  EXPECT_THAT(again.out, AllOf(HasSubstr("2 items × 3 features"), HasSubstr("purr vs bark")));
  EXPECT_EQ(nlohmann::json::parse(read_file(out / "modes.json")).at("modes"), json.at("modes"));

  scratch.write("pets.csv", "item,a,b\ncat,0,0\ndog,0,0\n");
  EXPECT_THAT(run_modeflow({"modes", file, "--out", out}).out, HasSubstr("no modes"));
}

// One weight in each layer, both 0.5, and a target of 1.
std::string scalar_trace(double gradient_factor) {
  std::string text = "Epoch,Loss\n";
  double weight = 0.5;
  for (int epoch = 0; epoch <= 30; ++epoch) {
    const double miss = 1 - weight * weight;
    text += fmt::format("{},{}\n", epoch, miss * miss / 2);
    weight += 0.1 * gradient_factor * miss * weight;
  }
  return text;
}

TEST(CheckCommand, GivesItsVerdictAsTheExitStatus) {
  const testing::ScratchFolder scratch;
  scratch.write("y.csv", "item,a\ncat,1\n");
  scratch.write("w.csv", "0.5\n");
  const std::string experiment = scratch.write("x.toml",
                                               "[data]\nfile = 'y.csv'\n[network]\nweights = ['w.csv', "
                                               "'w.csv']\n[run]\nlearning_rate = 0.1\n[[phase]]\n");
  const std::filesystem::path out = scratch.path() / "out";
  const auto check = [&](const std::string& trace) {
    return run_modeflow(
        {"check", experiment, "--trace", scratch.write("t.csv", trace), "--json", "--out", out});
  };
  const auto right = check(scalar_trace(1));
  EXPECT_EQ(right.status, 0) << right.err;
  EXPECT_EQ(nlohmann::json::parse(right.out).at("verdict"), "agrees");
  EXPECT_TRUE(nlohmann::json::parse(right.out).at("diagnosis").is_null());

  const auto wrong = check(scalar_trace(2));
  EXPECT_EQ(wrong.status, 1);
  const auto json = nlohmann::json::parse(wrong.out);
  EXPECT_EQ(json.at("verdict"), "differs");
  EXPECT_EQ(json.at("diagnosis"), "scale");
  EXPECT_EQ(json.at("departure").at("epoch"), 1);
  EXPECT_EQ(wrong.out, read_file(out / "check.json"));
  EXPECT_THAT(read_file(out / "index.html"), AllOf(HasSubstr("<svg"), HasSubstr("multiplied by 2")));

  EXPECT_EQ(check("epoch,loss\n0,0.28125\n").status, 0);
  EXPECT_EQ(check("epoch,loss\n0,nan\n").status, 1);
  EXPECT_EQ(check("epoch,cost\n0,1\n").status, 2);
}

}  // namespace
}  // namespace modeflow
