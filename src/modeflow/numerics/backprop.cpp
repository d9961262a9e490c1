#include "modeflow/numerics/backprop.hpp"

#include <algorithm>

namespace modeflow {
namespace {

// Whether a projection's input is one-hot or a bias, so that it selects a column and multiplies nothing.
bool selects(const Projection& projection, const Batch& batch) {
  return projection.source != Source::layer_below || (projection.layer == 0 && !batch.units.empty());
}

// The column that each item selects; null for a bias.
const int* selection(const Projection& projection, const Batch& batch) {
  if (projection.source == Source::bias) return nullptr;
  return (projection.source == Source::context ? batch.contexts : batch.units).data();
}

void add_lane(const double* from, double* to, Index size, int lanes) {
  for (Index i = 0; i < size; i += lanes) to[i] += from[i];
}

}  // namespace

Backprop::Backprop(const Plan& plan, Index count)
    : plan_(plan),
      kernels_(plan.kernels()),
      projections_(plan.task().architecture.projections),
      rates_(plan.task().projection_rates),
      lowest_learning_(plan.task().architecture.depth) {
  const Architecture& architecture = plan.task().architecture;
  if (plan.route().gram) gram_.emplace(plan);
  for (int layer = 0; layer < architecture.depth - (gram_ ? 1 : 0); ++layer) {
    const Index units = projections_[layer].rows;
    layers_.push_back(
        {{}, architecture.activation(layer), {kernels_, units, count}, {kernels_, units, count}});
  }
  for (int k = 0; k < std::ssize(projections_); ++k) {
    const Projection& projection = projections_[k];
    if (rates_[k] > 0) lowest_learning_ = std::min(lowest_learning_, projection.layer);
    if (projection.layer == std::ssize(layers_)) continue;
    Layer& layer = layers_[projection.layer];
    layer.feeding.push_back(k);
    if (rates_[k] != 0 && rates_[k] != 1) layer.scaled_delta = {kernels_, projection.rows, count};
  }
}

void Backprop::forward(const Batch& batch, const double* weights, int layer) {
  const View& activity = layers_[layer].activity.view();
  for (const int k : layers_[layer].feeding) {
    const View matrix = plan_.projection(weights, k);
    const int* columns = selection(projections_[k], batch);
    const bool first = k == layer;
    if (!selects(projections_[k], batch)) {
      kernels_.product(matrix, (layer == 0 ? batch.inputs : layers_[layer - 1].activity).view(), activity);
    } else if (columns == nullptr || !batch.differs_by_lane) {
      kernels_.gather(matrix, columns, activity, !first);
    } else {
      if (first) std::fill_n(activity.data, activity.stride, 0.0);
      for (int lane = 0; lane < kernels_.lanes; ++lane) {
        add_lane(matrix.column(columns[lane]) + lane, activity.data + lane, activity.stride, kernels_.lanes);
      }
    }
  }
  if (layers_[layer].activation != Activation::linear) kernels_.activate(layers_[layer].activation, activity);
}

void Backprop::learn(const Batch& batch, int layer, double* change, bool add) {
  const Layer& own = layers_[layer];
  for (const int k : own.feeding) {
    if (rates_[k] == 0) continue;
    const View& delta = (rates_[k] == 1 ? own.delta : own.scaled_delta).view();
    if (rates_[k] != 1) kernels_.combine(&own.delta.view().data, &rates_[k], 1, delta.size(), delta.data);
    const View matrix = plan_.projection(change, k);
    if (!selects(projections_[k], batch)) {
      kernels_.outer_product(delta, (layer == 0 ? batch.inputs : layers_[layer - 1].activity).view(), matrix,
                             add);
      continue;
    }
    if (!add) std::fill_n(matrix.data, matrix.size(), 0.0);
    const int* columns = selection(projections_[k], batch);
    if (columns == nullptr || !batch.differs_by_lane) {
      kernels_.scatter_add(delta, columns, matrix);
      continue;
    }
    for (int lane = 0; lane < kernels_.lanes; ++lane) {
      add_lane(delta.data + lane, matrix.column(columns[lane]) + lane, delta.stride, kernels_.lanes);
    }
  }
}

void Backprop::pass(const Batch& batch, const double* weights, double* change, bool add) {
  const int top = static_cast<int>(layers_.size()) - 1;
  for (int layer = 0; layer <= top; ++layer) forward(batch, weights, layer);

  const View& activity = layers_[top].activity.view();
  if (gram_) {
    const View last = plan_.projection(weights, top + 1);
    if (lowest_learning_ <= top) gram_->pass_down(last, activity, layers_[top].delta.view());
    if (rates_[top + 1] > 0)
      gram_->learn(last, activity, rates_[top + 1], plan_.projection(change, top + 1), add);
  } else {
    kernels_.residual(batch.targets.data(), batch.mask.data(), batch.factors.data(), activity,
                      layers_[top].delta.view());
  }

  for (int layer = top; layer >= lowest_learning_; --layer) {
    const Layer& own = layers_[layer];
    if (own.activation != Activation::linear) {
      kernels_.apply_slope(own.activation, own.activity.view(), own.delta.view());
    }
    // Before this layer learns, since the change may be added to the weights themselves.
    if (layer > lowest_learning_) {
      kernels_.transposed_product(plan_.projection(weights, layer), own.delta.view(),
                                  layers_[layer - 1].delta.view());
    }
    learn(batch, layer, change, add);
  }
}

}  // namespace modeflow
