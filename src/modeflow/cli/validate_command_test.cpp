#include <nlohmann/json.hpp>

#include "modeflow/testing/command_line.hpp"
#include "modeflow/testing/files.hpp"
#include "modeflow/validation/suites.hpp"

namespace modeflow {
namespace {

using ::testing::HasSubstr;
using testing::run_modeflow;

TEST(ValidateCommand, ListsEverySuite) {
  const auto listed = nlohmann::json::parse(run_modeflow({"validate", "--list", "--json"}).out)["suites"];
  ASSERT_EQ(listed.size(), suites().size());
  for (const Suite& suite : suites())
    EXPECT_THAT(run_modeflow({"validate", "--list"}).out, HasSubstr(suite.summary));
}

TEST(ValidateCommand, RefusesAnUnknownSuiteAndWritesNothing) {
  const testing::ScratchFolder scratch;
  const testing::CommandOutcome outcome =
      run_modeflow({"validate", "integraton", "--out", scratch.path() / "out"});
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, HasSubstr("did you mean 'integration'"));
  EXPECT_FALSE(std::filesystem::exists(scratch.path() / "out"));
}

TEST(ValidateCommand, PrintsTheResultsThatItWrites) {
  const testing::ScratchFolder scratch;
  const testing::CommandOutcome outcome =
      run_modeflow({"validate", "integration", "--json", "--out", scratch.path()});
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_EQ(outcome.out, testing::read_file(scratch.path() / "results.json"));
  const std::string html = testing::read_file(scratch.path() / "index.html");
  const std::string xml = testing::read_file(scratch.path() / "junit.xml");
  const auto checks = nlohmann::json::parse(outcome.out)["checks"];
  ASSERT_GE(checks.size(), 4U);
  for (const auto& check : checks) {
    EXPECT_THAT(html, HasSubstr(check["id"]));
    EXPECT_THAT(xml, HasSubstr(check["id"]));
  }
}

}  // namespace
}  // namespace modeflow
