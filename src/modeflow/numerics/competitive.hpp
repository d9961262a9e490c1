#pragma once

#include <cstdint>

#include "modeflow/base/random.hpp"
#include "modeflow/linalg/matrix.hpp"

namespace modeflow {

// What a winner's weights move towards: the pattern over its number of active inputs, as McClelland (2013)
// prints the rule, or the pattern itself, which gives the results that it reports.
enum class CompetitiveRule { printed, corrected };

struct CompetitiveOptions {
  int units = 5;
  double gain = 1.7;  // γ
  double hedge = 4;   // C
  double learning_rate = 0.1;
  CompetitiveRule rule = CompetitiveRule::corrected;
};

// Competitive learning with a hedged softmax and a conscience (McClelland, 2013, Simulation 3):
//
//   netᵢ = wᵢ·x + bᵢ,    aᵢ = e^(γ·netᵢ) / (Σₖ e^(γ·netₖ) + e^C),    Δwᵢ = ε·aᵢ·(x − wᵢ) for the winner
//   alone.
//
// Every bias rises by ε as an epoch begins, and the winner's falls by ε. Patterns are rows of 0s and 1s.
class CompetitiveNetwork {
 public:
  // Each unit's weights start uniform on [0, 1], scaled to sum to 1.
  CompetitiveNetwork(Index inputs, const CompetitiveOptions& options, std::uint64_t seed);

  struct Winner {
    Index unit;
    double activation;
  };
  [[nodiscard]] Winner respond(const Matrix& patterns, Index row) const;

  // Shows each pattern once, in a fresh random order.
  void train_epoch(const Matrix& patterns);

  [[nodiscard]] const Matrix& weights() const { return weights_; }  // units × inputs

 private:
  CompetitiveOptions options_;
  Random random_;
  Matrix weights_;
  Vector biases_;
};

}  // namespace modeflow
