#include "modeflow/numerics/output_span.hpp"

#include "modeflow/linalg/bidiagonal.hpp"

namespace modeflow {

OutputSpan::OutputSpan(const Task& task, bool turn_items)
    : last_(task.architecture.depth - 1), trained_(task.trained_items()) {
  Qr factors = qr(task.targets()(trained_, Eigen::all).transpose());
  basis_ = std::move(factors.q);
  targets_ = std::move(factors.r);
  if (!turn_items) return;
  Bidiagonal parts = bidiagonalise(targets_);
  basis_ = basis_ * parts.left;
  targets_ = std::move(parts.middle);
  turn_ = std::move(parts.right);
}

Task OutputSpan::reduce(Task task) const {
  Projection& last = task.architecture.projections[last_];
  last.rows = targets_.rows() + last.columns;
  Matrix values = Matrix::Zero(task.rates.size(), last.rows);
  for (Index k = 0; k < targets_.cols(); ++k) values.row(trained_[k]).head(targets_.rows()) = targets_.col(k);
  task.data = share({.values = std::move(values)});
  return task;
}

Matrix OutputSpan::reduce(Weights& weights) const {
  if (turn_.size() > 0)
    weights[0](Eigen::all, trained_) = Matrix(Matrix(weights[0](Eigen::all, trained_)) * turn_);
  Matrix& last = weights[last_];
  const Matrix along = basis_.transpose() * last;
  last.noalias() -= basis_ * along;
  Qr across = qr(last);
  last.resize(along.rows() + across.r.rows(), along.cols());
  last << along, across.r;
  return std::move(across.q);
}

void OutputSpan::restore(Weights& weights, const Matrix& own_basis) const {
  Matrix full = basis_ * weights[last_].topRows(basis_.cols());
  full.noalias() += own_basis * weights[last_].bottomRows(own_basis.cols());
  weights[last_] = std::move(full);
  if (turn_.size() == 0) return;
  weights[0](Eigen::all, trained_) = Matrix(Matrix(weights[0](Eigen::all, trained_)) * turn_.transpose());
}

}  // namespace modeflow
