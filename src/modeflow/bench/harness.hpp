#pragma once

#include <iosfwd>

#include "modeflow/base/names.hpp"
#include "modeflow/bench/measurement.hpp"

namespace modeflow {

struct Machine {
  std::string simd;
  int cores = 0;
  double megahertz = 0;
};

struct Timings {
  Machine machine;
  std::vector<Measurement> measurements;
  Names skipped;  // each with its reason
};

// Times the cases with Google Benchmark, which takes `flags` and prints its own table to `display`. A series
// is cut short once one of its runs has taken a few seconds.
Timings run_benchmarks(const std::vector<BenchCase>& cases, const Names& flags, std::ostream& display,
                       const Control& control);

}  // namespace modeflow
