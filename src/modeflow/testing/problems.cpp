#include "modeflow/testing/problems.hpp"

#include <limits>

#include "modeflow/linalg/random_matrix.hpp"
#include "modeflow/model/resolve.hpp"
#include "modeflow/model/starts.hpp"

namespace modeflow::testing {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

}  // namespace

Experiment random_experiment(std::uint64_t seed, int items, int features, std::vector<int> hidden) {
  Random random(seed, "targets");
  Experiment experiment{.name = "random",
                        .data = share(unnamed_dataset(gaussian_matrix(items, features, random)))};
  experiment.network.hidden = std::move(hidden);
  experiment.phases = {{.name = "learn", .time = 1}};
  return experiment;
}

Problem first_phase(const Experiment& experiment, std::uint64_t seed) {
  const Experiment resolved = resolve(experiment);
  const Task task = make_task(resolved, 0);
  return {task, Starts(resolved.network, task).draw(seed)};
}

double largest_difference(const Matrix& a, const Matrix& b) {
  if (a.rows() != b.rows() || a.cols() != b.cols() || !a.allFinite() || !b.allFinite()) return infinity;
  return a.size() == 0 ? 0 : (a - b).cwiseAbs().maxCoeff();
}

double largest_difference(const Weights& a, const Weights& b) {
  if (a.size() != b.size()) return infinity;
  double largest = 0;
  for (std::size_t k = 0; k < a.size(); ++k) largest = std::max(largest, largest_difference(a[k], b[k]));
  return largest;
}

}  // namespace modeflow::testing
