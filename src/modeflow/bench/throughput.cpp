#include "modeflow/bench/throughput.hpp"

#include <cmath>

#include "modeflow/linalg/random_matrix.hpp"
#include "modeflow/model/hierarchy.hpp"
#include "modeflow/model/resolve.hpp"
#include "modeflow/model/rumelhart.hpp"
#include "modeflow/numerics/cost_model.hpp"
#include "modeflow/numerics/kernels.hpp"
#include "modeflow/study/run.hpp"

namespace modeflow {
namespace {

constexpr std::array main_engines = {Engine::theory, Engine::ode, Engine::descent};

// `threads` of 0 means as many as the command has.
BenchCase whole_run(BenchLabel label, std::function<Experiment()> make, Engine engine, int seeds,
                    int threads = 0) {
  const auto prepare = [make = std::move(make), engine, seeds,
                        threads](Control control) -> std::function<Work()> {
    if (threads > 0) control.threads = threads;
    Experiment experiment = make();
    experiment.run.engines = {engine};
    experiment.run.seeds = seeds;
    experiment = resolve(experiment);
    std::vector<double> operations;
    for (std::size_t phase = 0; phase < experiment.phases.size(); ++phase) {
      operations.push_back(plain_operations(make_task(experiment, phase)));
    }
    return [=] {
      const Results results = run_experiment(experiment, control);
      control.throw_if_stopped();
      Work work{.networks = static_cast<double>(seeds), .threads = std::min(seeds, control.thread_count())};
      for (std::size_t phase = 0; phase < operations.size(); ++phase) {
        work.operations +=
            operations[phase] * static_cast<double>(results.phases[phase].engine(engine).evaluations);
      }
      return work;
    };
  };
  return {std::move(label), prepare};
}

Experiment timed(Experiment experiment) {
  experiment.run.sampling.intervals = 10;
  experiment.run.record = {Quantity::total_error};
  return experiment;
}

// Gaussian targets, scaled so that the strongest mode is about 5 at any size.
Experiment sized_experiment(int items, int features, int hidden) {
  Random random(1, "benchmark targets");
  const double scale = 5 / (std::sqrt(items) + std::sqrt(features));
  Experiment experiment{.data = share(unnamed_dataset(scale * gaussian_matrix(items, features, random)))};
  experiment.network.hidden = {hidden};
  experiment.run.learning_rate = 0.01;
  experiment.phases = {{.time = 4}};
  return timed(std::move(experiment));
}

}  // namespace

Experiment benchmark_experiment() {
  Experiment experiment = paper_experiment();
  experiment.network.init = Init::balanced;
  experiment.run.learning_rate = 0.0025;
  experiment.phases = {{.name = "learn", .epochs = 4000}};
  return timed(std::move(experiment));
}

BenchCase peak_case() {
  return {{"peak", "fma"}, [](const Control&) {
            return [] { return Work{.operations = simd_target().fma_rounds(1'000'000)}; };
          }};
}

std::vector<BenchCase> engine_cases() {
  constexpr int seeds = 256;
  std::vector<BenchCase> cases;
  for (const Engine engine : {Engine::theory, Engine::decoupled, Engine::ode, Engine::descent}) {
    cases.push_back(
        whole_run({"engine", name_of(engine), "seeds", seeds}, benchmark_experiment, engine, seeds));
  }
  const auto rumelhart = [] { return timed(rumelhart_experiment()); };
  cases.push_back(whole_run({"engine", "rumelhart", "seeds", seeds}, rumelhart, Engine::descent, seeds));
  return cases;
}

std::vector<BenchCase> size_cases() {
  constexpr std::array groups = {"items", "features", "hidden"};
  std::vector<BenchCase> cases;
  for (std::size_t axis = 0; axis < groups.size(); ++axis) {
    for (const Engine engine : main_engines) {
      for (const int size : {8, 32, 128, 512, 2048}) {
        std::array sizes = {32, 64, 32};
        sizes[axis] = size;
        const auto make = [sizes] { return sized_experiment(sizes[0], sizes[1], sizes[2]); };
        cases.push_back(whole_run({groups[axis], name_of(engine), groups[axis], static_cast<double>(size)},
                                  make, engine, 1, 1));
      }
    }
  }
  return cases;
}

std::vector<BenchCase> seed_cases(const Experiment& experiment) {
  const auto make = [experiment] { return experiment; };
  std::vector<BenchCase> cases;
  for (const Engine engine : experiment.run.engines) {
    for (const int seeds : {1, 4, 16, 64}) {
      cases.push_back(
          whole_run({"seeds", name_of(engine), "seeds", static_cast<double>(seeds)}, make, engine, seeds));
    }
  }
  return cases;
}

std::vector<BenchCase> thread_cases(int most_threads) {
  std::vector<BenchCase> cases;
  for (const Engine engine : main_engines) {
    for (int threads = 1;; threads = std::min(2 * threads, most_threads)) {
      cases.push_back(whole_run({"threads", name_of(engine), "threads", static_cast<double>(threads)},
                                benchmark_experiment, engine, 16 * most_threads, threads));
      if (threads == most_threads) break;
    }
  }
  return cases;
}

}  // namespace modeflow
