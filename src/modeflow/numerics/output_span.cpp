#include "modeflow/numerics/output_span.hpp"

namespace modeflow {

OutputSpan::OutputSpan(const Task& task)
    : targets_(qr(task.targets()(task.trained_items(), Eigen::all).transpose())) {}

Task OutputSpan::reduce(Task task) const {
  Projection& last = task.architecture.projections[task.architecture.depth - 1];
  last.rows = targets_.r.rows() + last.columns;
  Matrix values = Matrix::Zero(task.rates.size(), last.rows);
  const std::vector<int> trained = task.trained_items();
  for (Index k = 0; k < targets_.r.cols(); ++k)
    values.row(trained[k]).head(targets_.r.rows()) = targets_.r.col(k);
  task.data = share({.values = std::move(values)});
  return task;
}

Matrix OutputSpan::reduce(Matrix& last_layer) const {
  const Matrix along = targets_.q.transpose() * last_layer;
  last_layer.noalias() -= targets_.q * along;
  Qr across = qr(last_layer);
  last_layer.resize(along.rows() + across.r.rows(), along.cols());
  last_layer << along, across.r;
  return std::move(across.q);
}

Matrix OutputSpan::restore(const Matrix& reduced, const Matrix& own_basis) const {
  Matrix full = targets_.q * reduced.topRows(targets_.q.cols());
  full.noalias() += own_basis * reduced.bottomRows(own_basis.cols());
  return full;
}

}  // namespace modeflow
