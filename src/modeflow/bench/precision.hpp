#pragma once

#include "modeflow/bench/measurement.hpp"
#include "modeflow/model/experiment.hpp"

namespace modeflow {

// Work against precision on one network of an experiment: the closed form, every stepper over a ladder of
// tolerances or steps, and descent over one of learning rates. A case's error is its largest gap in any
// item's error from a tight ODE solution, as a share of the largest item error.
std::vector<BenchCase> precision_cases(const Experiment& experiment);

// For each of a few accuracies, the quickest measured solver that reaches it.
struct Choice {
  double accuracy;
  std::optional<Measurement> best;
  std::optional<Measurement> best_ode;
};
std::vector<Choice> choose_solvers(const std::vector<Measurement>& measurements);

}  // namespace modeflow
