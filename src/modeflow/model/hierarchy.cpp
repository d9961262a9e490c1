#include "modeflow/model/hierarchy.hpp"

#include "modeflow/base/error.hpp"

namespace modeflow {
namespace {

// A kind of thing: its facts are true of every leaf below it.
struct Node {
  std::string name;
  Names facts;
  std::vector<Node> kinds;
};

Node living_things() {
  const Node birds{
      "bird",
      {"flies", "wings"},
      {{"sparrow", {"small", "meek"}}, {"hawk", {"fierce", "large"}}, {"sparrowhawk", {"small", "fierce"}}}};
  const Node fish{
      "fish", {"swims", "gills"}, {{"salmon", {"red", "migrates"}}, {"sunfish", {"yellow", "flat"}}}};
  const Node trees{"tree", {"bark", "branches"}, {{"oak"}, {"pine"}}};
  const Node flowers{"flower", {"petals", "fragrant"}, {{"rose"}, {"daisy"}}};
  return {"living thing",
          {},
          {{"animal", {"moves", "eyes", "skin", "breathes"}, {birds, fish}},
           {"plant", {"roots", "leaves", "seeds", "photosynthesis"}, {trees, flowers}}}};
}

void mark(const Node& node, Names facts, Dataset& data) {
  facts.insert(facts.end(), node.facts.begin(), node.facts.end());
  for (const Node& kind : node.kinds) mark(kind, facts, data);
  if (!node.kinds.empty()) return;
  facts.push_back("name_" + node.name);
  const int item = require_name("item", data.items, node.name);
  for (const std::string& fact : facts) data.values(item, require_name("feature", data.features, fact)) = 1;
}

}  // namespace

Dataset paper_hierarchy() {
  // Rows and columns in the order of the paper's figures.
  Dataset data{{"sparrow", "hawk", "salmon", "sunfish", "oak", "pine", "rose", "daisy", "sparrowhawk"},
               {"moves",         "eyes",         "skin",
                "breathes",      "flies",        "wings",
                "swims",         "gills",        "small",
                "meek",          "fierce",       "large",
                "red",           "migrates",     "yellow",
                "flat",          "name_sparrow", "name_hawk",
                "name_salmon",   "name_sunfish", "name_sparrowhawk",
                "unused",        "name_daisy",   "name_rose",
                "name_pine",     "name_oak",     "petals",
                "fragrant",      "bark",         "branches",
                "roots",         "leaves",       "seeds",
                "photosynthesis"}};
  data.values = Matrix::Zero(std::ssize(data.items), std::ssize(data.features));
  mark(living_things(), {}, data);
  return data;
}

std::vector<Group> paper_groups() {
  return {{"birds", {0, 1}}, {"fish", {2, 3}}, {"plants", {4, 5, 6, 7}}};
}

Experiment paper_experiment() {
  Experiment experiment{.name = "hierarchy", .data = share(paper_hierarchy()), .groups = paper_groups()};
  experiment.network.hidden = {32};
  experiment.phases = {
      {.name = "pretrain", .time = 12, .rates = rates_by_name(experiment, {{"sparrowhawk", 0}}, 1)}};
  experiment.sources["data.file"] = "builtin:hierarchy";
  return experiment;
}

Dataset generate_hierarchy(const std::vector<int>& branching, int features_per_node) {
  constexpr double most_cells = 4e8;
  if (branching.empty() || features_per_node < 1) {
    refuse("a hierarchy needs at least one level, and one feature per node");
  }
  double leaves = 1;
  double nodes = 1;
  for (const int ways : branching) {
    if (ways < 1) refuse("a hierarchy cannot split {} ways: every level needs at least 1", ways);
    leaves *= ways;
    nodes += leaves;
  }
  if (leaves * nodes * features_per_node > most_cells) {
    refuse("a hierarchy of {:.3g} items and {:.3g} features is past the limit of {:.0e} cells", leaves,
           nodes * features_per_node, most_cells);
  }

  Dataset data;
  data.values = Matrix::Zero(static_cast<Index>(leaves), static_cast<Index>(nodes) * features_per_node);
  Names level = {""};
  for (std::size_t depth = 0;; ++depth) {
    const Index below = data.values.rows() / std::ssize(level);
    for (Index node = 0; node < std::ssize(level); ++node) {
      data.values.block(node * below, std::ssize(data.features), below, features_per_node).setOnes();
      const std::string stem = depth == 0 ? "root" : "of " + level[node];
      for (int k = 1; k <= features_per_node; ++k) {
        data.features.push_back(features_per_node == 1 ? stem : fmt::format("{} #{}", stem, k));
      }
    }
    if (depth == branching.size()) break;
    Names next;
    for (const std::string& path : level) {
      for (int k = 1; k <= branching[depth]; ++k)
        next.push_back(fmt::format("{}{}{}", path, depth == 0 ? "" : ".", k));
    }
    level = std::move(next);
  }
  data.items = std::move(level);
  return data;
}

}  // namespace modeflow
