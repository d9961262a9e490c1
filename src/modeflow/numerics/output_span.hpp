#pragma once

#include "modeflow/model/task.hpp"

namespace modeflow {

// A linear last layer's columns never leave the span of the trained targets and of their own start. With many
// features, training in an orthonormal basis of that span is the same training, with less arithmetic.
class OutputSpan {
 public:
  explicit OutputSpan(const Task& task);

  // The task in that basis: a feature per trained item, and then one, with targets of 0, per unit below.
  [[nodiscard]] Task reduce(Task task) const;

  // Puts the last layer into the basis, and returns the part of the basis that is particular to it.
  Matrix reduce(Matrix& last_layer) const;
  [[nodiscard]] Matrix restore(const Matrix& reduced, const Matrix& own_basis) const;

 private:
  Qr targets_;  // of the trained items' targets, one to a column
};

}  // namespace modeflow
