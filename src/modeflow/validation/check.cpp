#include "modeflow/validation/check.hpp"

#include <cmath>

namespace modeflow {

const Names& spellings(CheckKind) {
  static const Names names = {"exact", "discretisation", "approximation", "replication",
                              "cross-implementation"};
  return names;
}

bool Check::agrees() const {
  return std::abs(measured - expected) <= tolerance;
}

bool Check::control_rejected() const {
  return std::abs(control.measured - expected) > tolerance;
}

}  // namespace modeflow
