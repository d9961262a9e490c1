#include "modeflow/linalg/random_matrix.hpp"

#include "modeflow/linalg/decompositions.hpp"

namespace modeflow {

Matrix gaussian_matrix(Index rows, Index columns, Random& random) {
  Matrix matrix(rows, columns);
  for (Index i = 0; i < matrix.size(); ++i) matrix(i) = random.normal();
  return matrix;
}

Matrix random_orthonormal(Index rows, Index columns, Random& random) {
  return qr(gaussian_matrix(rows, columns, random)).q;
}

Matrix cut_or_complete(const Matrix& basis, Index columns, Random& random) {
  if (basis.cols() >= columns) return basis.leftCols(columns);
  Matrix filled(basis.rows(), columns);
  filled.leftCols(basis.cols()) = basis;
  filled.rightCols(columns - basis.cols()) = gaussian_matrix(basis.rows(), columns - basis.cols(), random);
  filled = qr(filled).q;
  filled.leftCols(basis.cols()) = basis;  // keeps its exact zeros
  return filled;
}

}  // namespace modeflow
