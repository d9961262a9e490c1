#pragma once

#include <optional>

namespace modeflow {

enum class Kernels {
  lanes,  // one seed per SIMD lane
  small,  // one network, vectorised along its layers
  blas,   // one large network
};

// A way to compute the gradient. All give the same curves, to rounding; a cost model picks the cheapest.
struct Route {
  Kernels kernels = Kernels::small;
  bool span = false;    // work in the span of the targets and the last layer's start, not in all the features
  bool gram = false;    // form the last layer's gradient from Gram matrices, not from the outputs (blas only)
  bool sparse = false;  // with gram: multiply only by the targets that are not 0
};

}  // namespace modeflow
