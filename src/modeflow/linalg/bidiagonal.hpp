#pragma once

#include "modeflow/linalg/matrix.hpp"

namespace modeflow {

// a = left · middle · rightᵀ for a square a, with left and right orthogonal and middle upper bidiagonal. It
// is the first, and cheaper, half of an SVD.
struct Bidiagonal {
  Matrix left;
  Matrix middle;
  Matrix right;
};
Bidiagonal bidiagonalise(const Matrix& a);

}  // namespace modeflow
