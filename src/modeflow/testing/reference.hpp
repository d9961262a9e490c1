#pragma once

#include <cstdint>

#include "modeflow/model/task.hpp"

// Back-propagation an item at a time, in plain loops that share no code with the engines.
namespace modeflow::testing {

// −projection_rates ∘ ∂loss/∂W, with `rates` in place of the task's.
Weights reference_velocity(const Task& task, const Weights& weights, const Vector& rates);

Weights reference_descent(const Task& task, Weights weights, double learning_rate, int epochs);

// Gradient flow by the classical Runge-Kutta rule, in equal steps.
Weights reference_flow(const Task& task, Weights weights, double time, int steps);

// weights + scale · change
Weights moved(Weights weights, double scale, const Weights& change);

}  // namespace modeflow::testing
