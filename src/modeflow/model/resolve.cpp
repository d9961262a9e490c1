#include "modeflow/model/resolve.hpp"

#include <algorithm>
#include <cmath>

#include "modeflow/base/statistics.hpp"
#include "modeflow/model/time_scales.hpp"
#include "modeflow/model/validate.hpp"

namespace modeflow {
namespace {

constexpr int most_seeds_kept_by_default = 100;

Index rank_of(const Matrix& values) {
  const Vector s = singular_values(values);
  return numerical_rank(s, std::max(values.rows(), values.cols()));
}

// Whether the rank is above `width`. A few rows and columns usually settle it, without a large SVD.
bool rank_exceeds(const Matrix& values, Index width) {
  if (std::min(values.rows(), values.cols()) <= width) return false;
  const Index sample = width + width / 8 + 8;
  const bool wide = values.cols() > values.rows();
  const Matrix part = wide ? Matrix(values.topRows(std::min(sample, values.rows())))
                           : Matrix(values.leftCols(std::min(sample, values.cols())).transpose());
  const Vector squares = symmetric_eigenvalues(part * part.transpose());
  if ((squares.array() > 1e-8 * squares.maxCoeff()).count() > width) return true;
  return rank_of(values) > width;
}

void resolve_hidden(Experiment& experiment, std::vector<std::string>& notices) {
  Network& network = experiment.network;
  const Matrix& values = experiment.data->values;
  if (!network.hidden) {
    Index width = default_hidden(rank_of(values));
    if (network.imbalance > 0) width = std::min(width, experiment.targets(0)->values.cols());
    if (network.imbalance < 0) width = std::min(width, experiment.inputs.size);
    network.hidden = {static_cast<int>(width)};
    validate(experiment);
  }
  if (network.hidden->empty() || experiment.inputs.kind == InputKind::facts) return;
  const int narrowest = std::ranges::min(*network.hidden);
  if (rank_exceeds(values, narrowest)) {
    notices.push_back(fmt::format(
        "a hidden layer of width {0} is below the data's rank: a linear network learns only {0} of its modes",
        narrowest));
  }
}

// A hundredth of the stability limit keeps descent within about 1% of the flow.
double default_learning_rate(const Experiment& experiment) {
  // Always seed 1, so that a seed's curves are the same in every ensemble.
  double learning_rate = 0.01 / fastest_rate(experiment, 1);
  constexpr double fewest_epochs = 10;
  for (const Phase& phase : experiment.phases) {
    if (phase.time > 0) learning_rate = std::min(learning_rate, *phase.time / fewest_epochs);
  }
  return round_down_125(learning_rate);
}

}  // namespace

int default_hidden(Index rank) {
  return static_cast<int>(std::max<Index>(32, 2 * rank));
}

void fill_plain_defaults(Experiment& experiment) {
  const std::size_t items = experiment.data->values.rows();
  if (experiment.inputs.size == 0) experiment.inputs = one_hot_inputs(static_cast<Index>(items));
  for (std::size_t k = 0; k < experiment.phases.size(); ++k) {
    Phase& phase = experiment.phases[k];
    if (phase.name.empty()) phase.name = fmt::format("phase{}", k + 1);
    if (phase.rates.empty()) phase.rates.assign(items, 1);
  }
  Network& network = experiment.network;
  if (network.weights.empty()) return;
  const std::size_t matrices = network.weights.size() - (experiment.inputs.context_size > 0 ? 1 : 0);
  network.hidden.emplace();
  for (std::size_t layer = 1; layer < matrices / (network.biases ? 2 : 1); ++layer) {
    network.hidden->push_back(static_cast<int>(network.weights[layer - 1].rows()));
  }
}

Experiment resolve(Experiment experiment, std::vector<std::string>& notices) {
  validate(experiment);
  fill_plain_defaults(experiment);
  resolve_hidden(experiment, notices);
  RunSettings& run = experiment.run;
  if (!run.learning_rate) run.learning_rate = default_learning_rate(experiment);
  if (!run.step) run.step = run.learning_rate;
  if (!run.per_seed) run.per_seed = run.seeds <= most_seeds_kept_by_default;
  const Network& network = experiment.network;
  const bool kinked = network.output_activation == Activation::relu ||
                      (network.activation == Activation::relu && !network.hidden->empty());
  if (kinked && run.uses(Engine::ode) && is_adaptive(run.stepper)) {
    run.stepper = Stepper::rk4;
    notices.push_back(fmt::format(
        "a ReLU flow is not smooth, so ode takes fixed rk4 steps of {} and claims no tolerance", *run.step));
  }
  for (Phase& phase : experiment.phases) {
    if (!phase.sampling) phase.sampling = run.sampling;
  }
  return experiment;
}

Experiment resolve(Experiment experiment) {
  std::vector<std::string> ignored;
  return resolve(std::move(experiment), ignored);
}

}  // namespace modeflow
