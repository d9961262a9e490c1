#pragma once

#include <string>
#include <vector>

#include "modeflow/model/experiment.hpp"

namespace modeflow {

// Validates, then fills in what follows the data: inputs, hidden, learning_rate, step, per_seed, and each
// phase's name, rates and sampling. Appends what the user should know to `notices`.
Experiment resolve(Experiment experiment, std::vector<std::string>& notices);
Experiment resolve(Experiment experiment);

// The width of the hidden layer where none is given, for data of this rank.
int default_hidden(Index rank);

// Fills in only what costs nothing: inputs, phases' names and rates, and the widths of given weights.
void fill_plain_defaults(Experiment& experiment);

}  // namespace modeflow
