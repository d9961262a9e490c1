#pragma once

#include "modeflow/bench/harness.hpp"
#include "modeflow/reports/json.hpp"
#include "modeflow/reports/page.hpp"

namespace modeflow {

// `problem` says in words what the work-precision cases solved.
Page bench_page(const Timings& timings, const std::string& problem);
std::string bench_text(const Timings& timings);
std::string bench_json(const Timings& timings, const Experiment& resolved);

}  // namespace modeflow
