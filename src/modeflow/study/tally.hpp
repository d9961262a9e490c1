#pragma once

#include <vector>

#include "modeflow/study/quantile_sketch.hpp"
#include "modeflow/study/stage.hpp"

namespace modeflow {

// Gathers one phase's outcomes, seed by seed, in memory that does not grow with the seeds unless all are
// kept.
class Tally {
 public:
  // `capacity` is that of each QuantileSketch.
  Tally(const RunSettings& run, const Stage& stage, Index capacity);

  // One seed's outcomes, in the order of run.engines.
  void add(std::vector<Outcome> outcomes);
  PhaseResult finish(int threads) &&;

 private:
  struct Track {
    EngineResult result;
    Standing worst;
    std::vector<QuantileSketch> samples;
    QuantileSketch last;  // stands for every later sample
    QuantileSketch end_times;
  };
  void add(Track& track, Outcome outcome) const;
  void widen_gaps(const Curves& first, const Curves& second, Gap* gaps) const;
  [[nodiscard]] Bands bands(const Track& track, int threads) const;

  const RunSettings& run_;
  const Stage& stage_;
  std::vector<Track> tracks_;
  std::vector<Tie> blocks_;  // the rows of each recorded quantity
  std::vector<Gap> gaps_;    // pair by pair, and within a pair as blocks_
};

// The largest capacity with which the sketches of `cells` values a seed fit in a few hundred megabytes.
Index sketch_capacity(double cells, int seeds);
double sketch_bytes(double cells, int seeds, Index capacity);

}  // namespace modeflow
