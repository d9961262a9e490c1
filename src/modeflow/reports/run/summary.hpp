#pragma once

#include <filesystem>

#include "modeflow/model/results.hpp"
#include "modeflow/reports/json.hpp"

namespace modeflow {

// summary.json
Json summary_json(const Results& results);
// Its entry for one phase.
Json phase_summary_json(const PhaseResult& phase);

// Every series at the phase's end: the median over the seeds, or the one seed's value.
Vector final_values(const EngineResult& engine);

// As much of a run as its figures need, from the folder that it wrote: names, groups, curves and bands. An
// ensemble's curves.csv, which can be huge, is read only `with_each_seed`.
Results read_results(const std::filesystem::path& folder, bool with_each_seed = true);

}  // namespace modeflow
