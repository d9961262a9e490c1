#include "modeflow/numerics/competitive.hpp"

#include <cmath>
#include <numeric>
#include <vector>

#include "modeflow/base/error.hpp"

namespace modeflow {

CompetitiveNetwork::CompetitiveNetwork(Index inputs, const CompetitiveOptions& options, std::uint64_t seed)
    : options_(options), random_(seed, "competitive") {
  if (inputs < 1 || options.units < 1) refuse("a competitive network needs at least one input and one unit");
  weights_.resize(options.units, inputs);
  for (Index i = 0; i < weights_.size(); ++i) weights_(i) = random_.uniform();
  for (Index unit = 0; unit < options.units; ++unit) weights_.row(unit) /= weights_.row(unit).sum();
  biases_ = Vector::Zero(options.units);
}

CompetitiveNetwork::Winner CompetitiveNetwork::respond(const Matrix& patterns, Index row) const {
  if (patterns.cols() != weights_.cols())
    refuse("the patterns have {} inputs, but the network has {}", patterns.cols(), weights_.cols());
  Vector net = biases_;
  for (Index input = 0; input < patterns.cols(); ++input) {
    if (patterns(row, input) != 0) net += patterns(row, input) * weights_.col(input);
  }
  Index unit = 0;
  // Relative to the winner, so that no term overflows.
  const double largest = net.maxCoeff(&unit);
  double sum = std::exp(options_.hedge - options_.gain * largest);
  for (const double other : net) sum += std::exp(options_.gain * (other - largest));
  return {unit, 1 / sum};
}

void CompetitiveNetwork::train_epoch(const Matrix& patterns) {
  std::vector<Index> order(patterns.rows());
  std::iota(order.begin(), order.end(), 0);
  random_.shuffle(std::span(order));
  const double rate = options_.learning_rate;
  biases_.array() += rate;
  for (const Index row : order) {
    const Winner winner = respond(patterns, row);
    const double active = options_.rule == CompetitiveRule::printed ? patterns.row(row).sum() : 1;
    weights_.row(winner.unit) +=
        rate * winner.activation * (patterns.row(row) / std::max(1.0, active) - weights_.row(winner.unit));
    biases_(winner.unit) -= rate;
  }
}

}  // namespace modeflow
