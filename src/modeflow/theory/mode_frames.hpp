#pragma once

#include <optional>
#include <vector>

#include "modeflow/theory/moments.hpp"

namespace modeflow {

// The modes along which a network's weights are decoupled: layer k maps units[k] onto units[k + 1], mode by
// mode, and its transpose maps them back. Whatever else the layers hold gets no gradient.
struct ModeFrames {
  std::vector<Matrix> units;  // orthonormal columns, a column per mode; units[0] is on the trained inputs
  Matrix strengths;           // modes × layers, signed
  Vector s;                   // Σyx along each mode; 0 for one that the data lack
  Vector d;                   // Σx along each mode
  Vector norms;               // of the layers
  double misfit = 0;          // the largest departure from all this, relative to its matrix
  bool on_saddle = false;     // the weights lack a mode of the data that would grow from the least nudge
};

// Nothing if the weights are not decoupled to rounding.
std::optional<ModeFrames> find_mode_frames(const Moments& moments, const Weights& weights);

}  // namespace modeflow
