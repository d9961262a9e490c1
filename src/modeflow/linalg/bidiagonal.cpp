#include "modeflow/linalg/bidiagonal.hpp"

#include <lapacke.h>

#include "modeflow/base/error.hpp"

namespace modeflow {

Bidiagonal bidiagonalise(const Matrix& a) {
  const auto n = static_cast<lapack_int>(a.rows());
  Bidiagonal result{a, Matrix::Zero(n, n), {}};
  Vector diagonal(n);
  Vector above(n);
  Vector left_factors(n);
  Vector right_factors(n);
  lapack_int status = LAPACKE_dgebrd(LAPACK_COL_MAJOR, n, n, result.left.data(), n, diagonal.data(),
                                     above.data(), left_factors.data(), right_factors.data());
  result.right = result.left;
  status |= LAPACKE_dorgbr(LAPACK_COL_MAJOR, 'Q', n, n, n, result.left.data(), n, left_factors.data());
  status |= LAPACKE_dorgbr(LAPACK_COL_MAJOR, 'P', n, n, n, result.right.data(), n, right_factors.data());
  if (status != 0) refuse("bidiagonalising a {0}×{0} matrix: LAPACK failed with status {1}", n, status);
  result.right.transposeInPlace();
  result.middle.diagonal() = diagonal;
  for (Index k = 0; k + 1 < n; ++k) result.middle(k, k + 1) = above(k);
  return result;
}

}  // namespace modeflow
