#include "modeflow/model/task.hpp"

#include <algorithm>

namespace modeflow {
namespace {

double loss_scale(Loss loss, Index trained_items, Index features) {
  if (loss == Loss::half_sse) return 1;
  return loss == Loss::sse ? 2 : 2 / static_cast<double>(trained_items * features);
}

std::vector<double> projection_rates(const Architecture& architecture, const Phase& phase) {
  std::vector<double> rates(architecture.projections.size(), 1);
  // Layers sort before projections' names, so the more particular entry wins.
  for (const auto& [name, rate] : phase.layer_rates) {
    for (const int k : architecture.select(name)) rates[k] = rate;
  }
  for (const std::string& name : phase.freeze) {
    for (const int k : architecture.select(name)) rates[k] = 0;
  }
  for (std::size_t k = 0; k < rates.size(); ++k) {
    if (architecture.projections[k].fixed) rates[k] = 0;
  }
  return rates;
}

}  // namespace

std::vector<int> Task::trained_items() const {
  std::vector<int> items;
  for (int item = 0; item < rates.size(); ++item) {
    if (rates(item) > 0) items.push_back(item);
  }
  return items;
}

bool Task::all_learn_alike() const {
  return std::ranges::all_of(projection_rates, [](double rate) { return rate == 1; });
}

Matrix Task::input_output_correlation() const {
  const Matrix weighted = targets().transpose() * (loss_scale * rates).asDiagonal();
  if (!inputs.has_units()) return weighted * inputs.patterns;
  Matrix sum = Matrix::Zero(weighted.rows(), inputs.size);
  for (Index item = 0; item < weighted.cols(); ++item) sum.col(inputs.units[item]) += weighted.col(item);
  return sum;
}

Task make_task(const Experiment& experiment, std::size_t phase) {
  const Phase& settings = experiment.phases[phase];
  Task task{.name = settings.name, .inputs = experiment.inputs, .data = experiment.targets(phase)};
  const Index features = task.targets().cols();
  task.architecture = make_architecture(experiment.network, task.inputs, features);
  task.rates = Eigen::Map<const Vector>(settings.rates.data(), std::ssize(settings.rates));
  task.loss_scale = loss_scale(experiment.run.loss, std::ssize(task.trained_items()), features);
  task.projection_rates = projection_rates(task.architecture, settings);
  task.redrawn = settings.fresh_output || !settings.redraw.empty();
  if (!settings.hide.empty()) task.mask = Matrix::Ones(task.rates.size(), features);
  for (const Cell& cell : settings.hide) task.mask(cell.item, cell.feature) = 0;
  return task;
}

Svd trained_modes(const Task& task) {
  const std::vector<int> trained = task.trained_items();
  const Svd full = svd(task.targets()(trained, Eigen::all));
  Svd modes = full.leading(full.rank());
  Matrix for_all = Matrix::Zero(task.rates.size(), modes.s.size());
  for_all(trained, Eigen::all) = modes.u;
  modes.u = std::move(for_all);
  return modes;
}

}  // namespace modeflow
