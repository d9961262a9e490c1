#pragma once

#include <string>
#include <vector>

#include "modeflow/model/task.hpp"

namespace modeflow {

// Units × items: the activity of layer `layer` (0 is the first) for every item.
Matrix layer_activity(const Task& task, const Weights& weights, int layer);
// Ŷ, items × features.
Matrix outputs(const Task& task, const Weights& weights);
// ‖yᵢ − ŷᵢ‖² per item, hidden cells included.
Vector item_errors(const Task& task, const Matrix& outputs);
double loss(const Task& task, const Matrix& outputs);
// The same, for a caller that has the item_errors already.
double loss(const Task& task, const Matrix& outputs, const Vector& errors);
// Δ = W(layer+1)ᵀ·W(layer+1) − W(layer)·W(layer)ᵀ, which the flow of a linear network conserves.
Matrix imbalance(const Weights& weights, int layer = 0);

// One curve's name in curves.csv.
struct Series {
  Quantity quantity;
  std::string name;
  std::string name2;
};

// Turns weights into the recorded quantities of one phase.
class Measures {
 public:
  Measures(Task task, std::vector<Quantity> record);

  [[nodiscard]] const std::vector<Series>& series() const { return series_; }
  // The singular values that the `mode` curves head for; empty unless they are recorded.
  [[nodiscard]] const Vector& mode_strengths() const { return modes_.s; }
  // A value per series. `start` is the weights as the phase began, and `predicted` is outputs(task, weights).
  [[nodiscard]] Vector measure(const Weights& weights, const Matrix& predicted, const Weights& start) const;

  // An upper bound on series().size(), with nothing built.
  static double series_bound(const Task& task, const std::vector<Quantity>& record);

 private:
  Task task_;
  std::vector<Quantity> record_;
  Svd modes_;
  std::vector<Tie> ties_;
  std::vector<Series> series_;
};

}  // namespace modeflow
