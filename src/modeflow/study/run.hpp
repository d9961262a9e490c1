#pragma once

#include <cstdint>
#include <functional>
#include <memory>

#include "modeflow/base/control.hpp"
#include "modeflow/model/results.hpp"

namespace modeflow {

// One network at one sample time.
struct Snapshot {
  Engine engine;
  int member;  // 0 .. run.seeds − 1
  std::size_t phase;
  std::size_t sample;
  double time;
  const Task& task;
  const Weights& weights;
  const Matrix& outputs;  // items × features
};

struct RunHooks {
  // For measures that `record` does not offer. Called from many threads, but for one network from one, in
  // order.
  std::function<void(const Snapshot&)> observe;
  // Stands between each engine and the run. Tests plant errors here.
  std::function<std::unique_ptr<Trajectory>(Engine, std::unique_ptr<Trajectory>)> wrap;
};

// Resolves the experiment and answers it with each of its engines. Throws Error for a refused setting and
// Divergence, with a stable learning rate in its text. If interrupted it returns the seeds that had finished,
// or throws Interrupted if none had.
Results run_experiment(const Experiment& experiment, const Control& control = {}, const RunHooks& hooks = {});

// Refuses what run_experiment would refuse before it trains any network.
void check_runnable(const Experiment& experiment);

// Whether run_experiment lets BLAS use its threads. That count belongs to the whole process, so such runs
// cannot go side by side but in parallel_for.
bool uses_blas_threads(const Experiment& resolved);

}  // namespace modeflow
