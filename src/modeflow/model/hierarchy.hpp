#pragma once

#include <vector>

#include "modeflow/model/experiment.hpp"

namespace modeflow {

// The data of McClelland, McNaughton and Lampinen (2020), figs. 4 and 7: sparrow, hawk, salmon, sunfish, oak,
// pine, rose, daisy and, last, the sparrowhawk, by 34 features. The feature names are model-labelled.
Dataset paper_hierarchy();

// birds (without the sparrowhawk), fish and plants.
std::vector<Group> paper_groups();

// That data and those groups with 32 hidden units, and one phase, "pretrain", on the eight items for a time
// of 12.
Experiment paper_experiment();

// A tree in which level k splits branching[k] ways. Every node, the root included, gives `features_per_node`
// features of its own to the leaves below it. The leaves are the items, named by their paths: "1.2.1".
Dataset generate_hierarchy(const std::vector<int>& branching, int features_per_node = 1);

}  // namespace modeflow
