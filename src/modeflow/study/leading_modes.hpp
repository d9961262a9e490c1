#pragma once

#include "modeflow/model/experiment.hpp"

namespace modeflow {

struct LeadingModes {
  Vector strengths;  // of all the modes
  Matrix items;      // items × leading modes; 0 for an item that the phase does not train
  Matrix features;   // leading modes × features
};

// The modes that a phase's `mode` curves follow, with the patterns of the first `count`. The experiment must
// be resolved.
LeadingModes leading_modes(const Experiment& experiment, std::size_t phase, Index count);

}  // namespace modeflow
