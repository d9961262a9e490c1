#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "modeflow/base/control.hpp"

namespace modeflow {

// One point of one curve in the benchmark report.
struct BenchLabel {
  std::string group;   // "precision", "items", ...
  std::string series;  // the solver or workload
  std::string key;     // the setting that varies along the curve, if one does
  double value = 0;

  // As Google Benchmark lists and filters it: "precision/dopri5/ode_tolerance:1e-09".
  [[nodiscard]] std::string name() const;
};

// What one timed run did.
struct Work {
  double networks = 0;
  double operations = 0;  // of plain back-propagation, whatever route was taken
  int threads = 1;
  std::optional<double> error;
};

struct BenchCase {
  BenchLabel label;
  // Does the untimed set-up, and returns the run to time. Throws Error if the solver does not apply.
  std::function<std::function<Work()>(const Control&)> prepare;
};

struct Measurement {
  BenchLabel label;
  Work work;
  double seconds = 0;  // of the wall clock, for one run

  [[nodiscard]] double flops_per_core() const { return work.operations / seconds / work.threads; }
};

}  // namespace modeflow
