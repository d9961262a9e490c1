#pragma once

#include <Eigen/Core>

namespace modeflow {

using Matrix = Eigen::MatrixXd;
using Vector = Eigen::VectorXd;
using Index = Eigen::Index;

}  // namespace modeflow

// Set for other projects, by cmake/library.cmake.
#if defined(MODEFLOW_EIGEN_ALIGNMENT) && MODEFLOW_EIGEN_ALIGNMENT != EIGEN_DEFAULT_ALIGN_BYTES
#error "Eigen aligns its matrices differently in modeflow: compile both with the same -march and -mavx flags"
#endif
