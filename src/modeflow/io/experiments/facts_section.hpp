#pragma once

#include "modeflow/io/experiments/table_store.hpp"

// The key `facts`, of [data] and of a phase.
namespace modeflow::experiments {

// If [data] names facts, sets the data, the inputs, `reading.curriculum` and the Rumelhart network's
// defaults, and returns true. It looks ahead at every phase, since their new items need units from the start.
bool read_fact_data(const Setting& root, Reading& reading);

}  // namespace modeflow::experiments
