#include "modeflow/model/measures.hpp"

#include <algorithm>
#include <cmath>

namespace modeflow {
namespace {

void activate(Activation activation, Matrix& values) {
  if (activation == Activation::sigmoid) values = (1 + (-values.array()).exp()).inverse();
  if (activation == Activation::tanh) values = values.array().tanh();
  // Not cwiseMax, which may turn a NaN into 0.
  if (activation == Activation::relu) values = (values.array() < 0).select(0, values);
}

// Over all the weights that feed one layer, biases included.
double mean_squared_change(const Architecture& architecture, int layer, const Weights& weights,
                           const Weights& start) {
  double sum = 0;
  Index count = 0;
  for (std::size_t k = 0; k < weights.size(); ++k) {
    if (architecture.projections[k].layer != layer) continue;
    sum += (weights[k] - start[k]).squaredNorm();
    count += weights[k].size();
  }
  return sum / static_cast<double>(count);
}

}  // namespace

Matrix layer_activity(const Task& task, const Weights& weights, int layer) {
  const Architecture& architecture = task.architecture;
  const Inputs& inputs = task.inputs;
  Matrix activity;
  for (int at = 0; at <= layer; ++at) {
    if (at > 0) {
      activity = weights[at] * activity;
    } else if (inputs.has_units()) {
      activity = weights[0](Eigen::all, inputs.units);
    } else {
      activity = weights[0] * inputs.patterns.transpose();
    }
    for (std::size_t k = architecture.depth; k < weights.size(); ++k) {
      if (architecture.projections[k].layer != at) continue;
      if (architecture.projections[k].source == Source::bias) {
        activity.colwise() += weights[k].col(0);
      } else {
        activity += weights[k](Eigen::all, inputs.contexts);
      }
    }
    activate(architecture.activation(at), activity);
  }
  return activity;
}

Matrix outputs(const Task& task, const Weights& weights) {
  const int depth = task.architecture.depth;
  if (depth > 1 && task.architecture.is_linear()) {  // saves transposing the largest matrix
    return layer_activity(task, weights, depth - 2).transpose() * weights[depth - 1].transpose();
  }
  return layer_activity(task, weights, depth - 1).transpose();
}

Vector item_errors(const Task& task, const Matrix& outputs) {
  Vector errors = Vector::Zero(outputs.rows());
  for (Index feature = 0; feature < outputs.cols(); ++feature) {
    errors += (task.targets().col(feature) - outputs.col(feature)).cwiseAbs2();
  }
  return errors;
}

double loss(const Task& task, const Matrix& outputs) {
  return loss(task, outputs, item_errors(task, outputs));
}

double loss(const Task& task, const Matrix& outputs, const Vector& errors) {
  if (task.mask.size() == 0) return task.loss_scale / 2 * task.rates.dot(errors);
  const Matrix seen = (task.targets() - outputs).cwiseProduct(task.mask);
  return task.loss_scale / 2 * task.rates.dot(seen.rowwise().squaredNorm());
}

Matrix imbalance(const Weights& weights, int layer) {
  return weights[layer + 1].transpose() * weights[layer + 1] - weights[layer] * weights[layer].transpose();
}

Measures::Measures(Task task, std::vector<Quantity> record)
    : task_(std::move(task)), record_(std::move(record)) {
  const Dataset& data = *task_.data;
  const auto add = [&](Quantity quantity, const Names& names, const Names& second_names = {""}) {
    for (const std::string& name : names) {
      for (const std::string& name2 : second_names) series_.push_back({quantity, name, name2});
    }
  };
  for (const Quantity quantity : record_) {
    switch (quantity) {
      case Quantity::loss:
      case Quantity::total_error:
        add(quantity, {""});
        break;
      case Quantity::error:
        add(quantity, data.items);
        break;
      case Quantity::mode:
        modes_ = trained_modes(task_);
        ties_ = ties(modes_.s);
        add(quantity, numbered_names(modes_.s.size()));
        break;
      case Quantity::singular_value:
        add(quantity, numbered_names(std::min(data.items.size(), data.features.size())));
        break;
      case Quantity::output:
        add(quantity, data.items, data.features);
        break;
      case Quantity::similarity:
        add(quantity, data.items, data.items);
        break;
      case Quantity::weight_change:
        add(quantity, numbered_names(task_.architecture.depth));
        break;
    }
  }
}

Vector Measures::measure(const Weights& weights, const Matrix& predicted, const Weights& start) const {
  Vector values(series_.size());
  Index filled = 0;
  const bool needs_errors = std::ranges::any_of(
      record_, [](Quantity one) { return one == Quantity::loss || one == Quantity::error; });
  const Vector errors = needs_errors ? item_errors(task_, predicted) : Vector();
  const auto append = [&](const Matrix& block) {
    values.segment(filled, block.size()) = Eigen::Map<const Vector>(block.data(), block.size());
    filled += block.size();
  };
  for (const Quantity quantity : record_) {
    switch (quantity) {
      case Quantity::loss:
        values(filled++) = loss(task_, predicted, errors);
        break;
      case Quantity::total_error:
        values(filled++) = (task_.targets() - predicted).squaredNorm();
        break;
      case Quantity::error:
        append(errors);
        break;
      case Quantity::mode: {
        const Vector strengths = Matrix(predicted * modes_.v).cwiseProduct(modes_.u).colwise().sum();
        for (const Tie& tie : ties_) {
          values.segment(filled, tie.count).setConstant(strengths.segment(tie.first, tie.count).mean());
          filled += tie.count;
        }
        break;
      }
      case Quantity::singular_value:
        append(singular_values(predicted));
        break;
      case Quantity::output:
        append(predicted.transpose());
        break;
      case Quantity::similarity: {
        const Matrix hidden = layer_activity(task_, weights, 0);
        append(hidden.transpose() * hidden);
        break;
      }
      case Quantity::weight_change:
        for (int layer = 0; layer < task_.architecture.depth; ++layer) {
          values(filled++) = mean_squared_change(task_.architecture, layer, weights, start);
        }
        break;
    }
  }
  return values;
}

double Measures::series_bound(const Task& task, const std::vector<Quantity>& record) {
  const auto items = static_cast<double>(task.targets().rows());
  const auto features = static_cast<double>(task.targets().cols());
  double count = 0;
  for (const Quantity quantity : record) {
    count += quantity == Quantity::output          ? items * features
             : quantity == Quantity::similarity    ? items * items
             : quantity == Quantity::weight_change ? task.architecture.depth
             : quantity <= Quantity::total_error   ? 1
                                                   : items;
  }
  return count;
}

}  // namespace modeflow
