#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "modeflow/io/read_options.hpp"

namespace modeflow {

// The losses that a training run logged, each after so many epochs.
struct LossTrace {
  std::vector<std::int64_t> epochs;  // rising
  std::vector<double> losses;        // NaN or infinite where the run has diverged
};

// Sorts the rows and drops repeated ones. Refuses an epoch that is not a whole number from 0 up, or has two
// losses.
LossTrace make_trace(std::span<const double> epochs, std::span<const double> losses);

struct LoadedTrace {
  LossTrace trace;
  std::vector<std::string> notices;
};

// A text table with the columns `epoch` and `loss`, in any letter case and among any others.
LoadedTrace read_trace(const std::filesystem::path& file, const ReadOptions& options = {});

}  // namespace modeflow
