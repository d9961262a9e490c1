#pragma once

#include <Eigen/Core>

namespace modeflow {

using Matrix = Eigen::MatrixXd;
using Vector = Eigen::VectorXd;
using Index = Eigen::Index;

}  // namespace modeflow
