#pragma once

#include "modeflow/bench/measurement.hpp"
#include "modeflow/model/experiment.hpp"

namespace modeflow {

// The group "peak": one core's rate of multiply-adds that touch no memory.
BenchCase peak_case();

// The group "engine": each engine on 256 of the 2020 paper's networks, and descent on 256 Rumelhart networks.
std::vector<BenchCase> engine_cases();

// The groups "items", "features" and "hidden": each engine on one network, as one size grows.
std::vector<BenchCase> size_cases();

// The group "seeds": each of the experiment's engines on ever larger ensembles of its network.
std::vector<BenchCase> seed_cases(const Experiment& experiment);

// The group "threads": each engine on one ensemble of the 2020 paper's networks.
std::vector<BenchCase> thread_cases(int most_threads);

// The 2020 paper's network on all nine items, from a balanced start, for 4000 epochs.
Experiment benchmark_experiment();

}  // namespace modeflow
