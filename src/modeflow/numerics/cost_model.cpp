#include "modeflow/numerics/cost_model.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "modeflow/numerics/kernels.hpp"

// Costs are in cycles of a core with two multiply-add pipes. The shares of the peak were measured with
// `modeflow bench`; they need only be good enough to rank the routes.
namespace modeflow {
namespace {

constexpr double cache_bytes = 700e3;  // most of level 2; beyond it, only BLAS's blocking keeps the pipes fed
constexpr double call_cycles = 150;    // per layer and pass
constexpr double blas_call_cycles = 1500;
constexpr double threaded_multiply_adds = 2e7;

struct Shape {
  std::vector<double> widths;  // input first
  double items;                // trained
  double nonzero_targets;
  bool one_hot;

  [[nodiscard]] double last_hidden() const { return widths[widths.size() - 2]; }
};

Shape shape_of(const Task& task) {
  Shape shape{{static_cast<double>(task.architecture.inputs())},
              static_cast<double>((task.rates.array() > 0).count()),
              0,
              task.inputs.has_units()};
  for (int layer = 0; layer < task.architecture.depth; ++layer) {
    shape.widths.push_back(static_cast<double>(task.architecture.projections[layer].rows));
  }
  return shape;
}

// Multiply-adds in the layers below `end`, with rows padded to a multiple of `pad`.
double multiply_adds(const Shape& shape, std::size_t end, double pad) {
  double count = 0;
  for (std::size_t layer = 0; layer < end; ++layer) {
    const double rows = std::ceil(shape.widths[layer + 1] / pad) * pad;
    const double products = layer > 0 ? 3 : shape.one_hot ? 0 : 2;
    count += products * rows * shape.widths[layer] * shape.items;
  }
  return count;
}

double gram_multiply_adds(const Shape& shape, const Route& route, double vector_size) {
  const double hidden = shape.last_hidden();
  const double features = shape.widths.back();
  const double used_features = route.span ? shape.items : features;
  // A sparse term runs at the speed of the cache, not of the pipes.
  const double by_targets =
      route.sparse ? shape.nonzero_targets * 2 * vector_size : used_features * shape.items;
  constexpr double per_entry = 60;  // for the passes that scale, copy and add
  return (1.6 * hidden + per_entry) * hidden * (features + shape.items) + 2 * hidden * by_targets;
}

bool items_can_turn(const Task& task) {
  const Eigen::ArrayXd rates = task.rates;
  return task.architecture.is_linear() && task.inputs.kind == InputKind::one_hot &&
         (rates == 0 || rates == rates.maxCoeff()).all();
}

double cost(Shape shape, const Route& route, const Workload& workload, double vector_size) {
  const double features = shape.widths.back();
  if (route.span) {
    shape.widths.back() = shape.items + shape.last_hidden();
    shape.nonzero_targets = 2 * shape.items;
  }
  const std::size_t depth = shape.widths.size() - 1;
  const bool lanes = route.kernels == Kernels::lanes;
  const double width = lanes ? vector_size : 1;
  const double pad = lanes ? 1 : vector_size;
  const double batch = workload.one_item_at_a_time ? 1 : shape.items;

  double weights = 0;
  double units = 0;
  for (std::size_t layer = 0; layer < depth; ++layer) {
    weights += shape.widths[layer + 1] * (layer == 0 && shape.one_hot ? batch : shape.widths[layer]);
    units += shape.widths[layer + 1];
  }
  const double bytes = sizeof(double) * width * (weights + 2 * units * batch);

  double work = multiply_adds(shape, route.gram ? depth - 1 : depth, pad);
  if (route.gram) work += gram_multiply_adds(shape, route, vector_size);
  const double groups = std::ceil(workload.networks / width);
  double share_of_peak = lanes ? 0.8 : 0.72;
  if (bytes > cache_bytes) share_of_peak *= std::max(0.3, std::pow(cache_bytes / bytes, 0.4));
  if (route.kernels == Kernels::blas) {
    share_of_peak = 0.85 * batch / (batch + 16) * std::min(1.0, 5 / vector_size);
    if (groups == 1 && work > threaded_multiply_adds) share_of_peak *= 1.8;  // two threads at least
  }
  if (workload.one_item_at_a_time) share_of_peak *= route.kernels == Kernels::blas ? 1 : 0.4;

  const double calls = shape.items / batch * static_cast<double>(depth);
  double cycles = width * (work / share_of_peak + 4 * units * shape.items) / (2 * vector_size) +
                  calls * (route.kernels == Kernels::blas ? blas_call_cycles : call_cycles);
  if (route.span) {  // each look at the weights turns them back, and finding the basis is shared by ten looks
    const double turned = features * shape.widths.back() + (route.sparse ? shape.items * shape.items : 0);
    const double set_up = shape.items * shape.items * (route.sparse ? 5 : 3) * features / workload.networks;
    cycles += width * (turned * shape.last_hidden() + set_up / 10) / vector_size / workload.passes_per_sample;
  }
  return cycles * groups;
}

}  // namespace

bool route_applies(const Route& route, const Task& task, const Workload& workload) {
  const Architecture& architecture = task.architecture;
  const int last = architecture.depth - 1;
  const bool plain_last_layer = architecture.output == Activation::linear && task.mask.size() == 0 &&
                                std::ranges::count(architecture.projections, last, &Projection::layer) == 1;
  const Index span_size = (task.rates.array() > 0).count() + architecture.projections[last].columns;
  if (route.kernels == Kernels::lanes && !workload.may_share_lanes) return false;
  if (route.span && !(plain_last_layer && span_size < architecture.outputs())) return false;
  if (route.sparse && !route.gram) return false;
  if (route.sparse && route.span && !items_can_turn(task)) return false;
  return !route.gram ||
         (plain_last_layer && last > 0 && route.kernels == Kernels::blas && !workload.one_item_at_a_time);
}

Route cheapest_route(const Task& task, const Workload& workload) {
  const double vector_size = kernel_set(Kernels::small).vector_size;
  Shape shape = shape_of(task);
  shape.nonzero_targets = static_cast<double>((task.targets().array() != 0).count());
  Route best;
  double least = std::numeric_limits<double>::infinity();
  for (const bool span : {false, true}) {
    for (const Route& route :
         {Route{Kernels::small, span}, Route{Kernels::lanes, span}, Route{Kernels::blas, span},
          Route{Kernels::blas, span, true}, Route{Kernels::blas, span, true, true}}) {
      if (!route_applies(route, task, workload)) continue;
      const double cycles = cost(shape, route, workload, vector_size);
      if (cycles < least) {
        least = cycles;
        best = route;
      }
    }
  }
  return best;
}

bool gains_from_blas_threads(const Task& task) {
  return plain_operations(task) / 2 > threaded_multiply_adds;
}

double plain_operations(const Task& task) {
  return 2 * multiply_adds(shape_of(task), task.architecture.depth, 1);
}

}  // namespace modeflow
