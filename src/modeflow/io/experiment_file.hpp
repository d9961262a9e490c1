#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "modeflow/model/experiment.hpp"

namespace modeflow {

struct LoadedExperiment {
  Experiment experiment;  // validated, not resolved
  std::vector<std::string> notices;
};

// Refuses a fault with its file, line and cause.
LoadedExperiment read_experiment(const std::filesystem::path& file);

// The same from text. Paths count from `file`'s folder, and messages name `file`.
LoadedExperiment parse_experiment(const std::string& text, const std::filesystem::path& file);

// An experiment file and every table that it needs, by file name: "<stem>.toml" and the files beside it.
// Reading them gives the same experiment.
std::map<std::string, std::string> experiment_files(const Experiment& experiment, const std::string& stem);

}  // namespace modeflow
