#pragma once

#include <functional>
#include <memory>

#include "modeflow/model/experiment.hpp"
#include "modeflow/numerics/kernels.hpp"

namespace modeflow {

// Sets `velocity` from `state`. Entries that it never writes stay 0.
using VectorField = std::function<void(const Buffer& state, Buffer& velocity)>;

// A step is accepted if  its largest error ≤ min(relative · largest entry, absolute),  or is only rounding.
struct StepTolerance {
  double relative;
  double absolute;
};

// One of Boost.Odeint's steppers, with its vector arithmetic on the SIMD kernels.
class OdeStepper {
 public:
  virtual ~OdeStepper() = default;

  // Moves `state` by `step` and returns true, or leaves it and returns false. An adaptive stepper then sets
  // `step` to the one that it would try next.
  virtual bool try_step(Buffer& state, double& step) = 0;
};

std::unique_ptr<OdeStepper> make_stepper(Stepper stepper, VectorField field, StepTolerance tolerance);

}  // namespace modeflow
