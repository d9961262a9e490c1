#include "modeflow/model/facts.hpp"

#include <set>
#include <sstream>

#include "modeflow/model/resolve.hpp"
#include "modeflow/model/rumelhart.hpp"
#include "modeflow/model/task.hpp"
#include "modeflow/testing/files.hpp"

namespace modeflow {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using testing::refusal;

const Facts pets = {{"cat", "can", "purr"}, {"dog", "has", "fur"}, {"dog", "can", "bark"}};

Experiment taught(const Curriculum& curriculum, std::vector<Phase> phases) {
  Experiment experiment{.phases = std::move(phases)};
  set_patterns(experiment, curriculum);
  for (std::size_t k = 0; k < experiment.phases.size(); ++k) apply_curriculum(experiment, curriculum, k);
  return experiment;
}

TEST(Facts, TheCorpusIsThePublishedOne) {
  SKIP_WITHOUT_SHARED_DATA();
  std::istringstream file(testing::read_file(testing::shared_data("rumelhart/facts.csv")));
  std::multiset<std::string> published;
  for (std::string line; file >> line;) published.insert(line);
  std::multiset<std::string> ours = {"item,relation,attribute"};
  for (const Fact& fact : rumelhart_facts())
    ours.insert(fact.item + "," + fact.relation + "," + fact.attribute);
  EXPECT_EQ(ours, published);
}

TEST(Facts, ThePapersNetworkHasItsSizes) {
  const Task task = make_task(resolve(rumelhart_experiment()), 0);
  EXPECT_EQ(task.targets().rows(), 32);
  EXPECT_EQ(task.targets().sum(), 93);
  EXPECT_EQ(task.architecture.weight_count(), 96 + 195 + 576);
}

TEST(Facts, ARowIsAPairThatSomeFactNames) {
  const Experiment experiment = taught({pets}, {{}});
  EXPECT_THAT(experiment.data->items, ElementsAre("cat can", "dog can", "dog has"));
  EXPECT_THAT(experiment.data->features, ElementsAre("bark", "purr", "fur"));
  EXPECT_EQ(experiment.data->values, Matrix({{0, 1, 0}, {1, 0, 0}, {0, 0, 1}}));
  EXPECT_THAT(experiment.inputs.units, ElementsAre(0, 1, 1));
  EXPECT_THAT(experiment.inputs.contexts, ElementsAre(0, 0, 1));
}

TEST(Facts, ItemsAndRelationsNameTheirPatterns) {
  Experiment experiment = taught({pets}, {{}});
  EXPECT_THAT(items_named(experiment, "Dog"), ElementsAre(1, 2));
  EXPECT_THAT(items_named(experiment, "can"), ElementsAre(0, 1));
  EXPECT_THAT(rates_by_name(experiment, {{"dog", 2}, {"dog has", 3}}, 0), ElementsAre(0, 2, 3));
  EXPECT_THAT(refusal([&] { items_named(experiment, "dgo"); }), HasSubstr("dog"));
  experiment.groups = {{"cat", {1}}};
  EXPECT_THAT(refusal([&] { items_named(experiment, "cat"); }), HasSubstr("more than one"));
}

TEST(Facts, AddedFactsReachOnlyThePhasesThatFollow) {
  const Curriculum curriculum{
      pets, {{}, {{"fox", "can", "bark"}, {"cat", "can", "bark"}}, {}, {{"fox", "can", "purr"}}}};
  const Experiment experiment =
      taught(curriculum, {{.name = "a"}, {.name = "b"}, {.name = "c"}, {.name = "d", .from = "a"}});
  EXPECT_THAT(experiment.phases[0].rates, ElementsAre(1, 1, 1, 0));
  EXPECT_THAT(experiment.phases[2].rates, ElementsAre(1, 1, 1, 1));
  EXPECT_EQ(experiment.targets(0)->values, Matrix({{0, 1, 0}, {1, 0, 0}, {0, 0, 1}, {1, 0, 0}}));
  EXPECT_EQ(experiment.targets(2)->values, Matrix({{1, 1, 0}, {1, 0, 0}, {0, 0, 1}, {1, 0, 0}}));
  EXPECT_EQ(experiment.targets(3)->values, Matrix({{0, 1, 0}, {1, 0, 0}, {0, 0, 1}, {0, 1, 0}}));
}

TEST(Facts, LaterFactsMoveNoEarlierUnit) {
  const Experiment experiment = taught({pets, {{{"ant", "can", "fur"}, {"ant", "can", "bite"}}}}, {});
  EXPECT_THAT(experiment.data->features, ElementsAre("bark", "purr", "fur", "bite"));
  EXPECT_THAT(experiment.inputs.unit_names, ElementsAre("cat", "dog", "ant"));
}

TEST(Facts, RefusalsNameTheCause) {
  EXPECT_THAT(refusal([] { taught({}, {}); }), HasSubstr("no facts"));
  EXPECT_THAT(refusal([] {
                taught({pets, {{{"fox", "cann", "bark", 1, "more.csv, line 2"}}}}, {});
              }),
              AllOf(HasSubstr("more.csv, line 2"), HasSubstr("'cann'"), HasSubstr("can, has")));
  EXPECT_THAT(refusal([] { taught({{{"a b", "c", "x"}, {"a", "b c", "x"}}}, {}); }), HasSubstr("'a b c'"));
}

}  // namespace
}  // namespace modeflow
