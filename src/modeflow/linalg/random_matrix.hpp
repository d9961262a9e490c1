#pragma once

#include "modeflow/base/random.hpp"
#include "modeflow/linalg/matrix.hpp"

namespace modeflow {

// Independent standard normal entries, drawn column by column.
Matrix gaussian_matrix(Index rows, Index columns, Random& random);

// Uniformly distributed orthonormal columns; columns ≤ rows.
Matrix random_orthonormal(Index rows, Index columns, Random& random);

// The first `columns` columns of the orthonormal `basis`, filled up with random orthonormal ones.
Matrix cut_or_complete(const Matrix& basis, Index columns, Random& random);

}  // namespace modeflow
