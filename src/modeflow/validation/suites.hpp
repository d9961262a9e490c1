#pragma once

#include <string>
#include <vector>

#include "modeflow/study/run.hpp"
#include "modeflow/validation/check.hpp"

namespace modeflow {

// Suites run their experiments through this, so that a planted error reaches them.
struct SuiteContext {
  Control control;
  RunHooks hooks;
  std::uint64_t seed_offset = 0;  // added to every experiment's seed, to see that no check passes by luck

  // Throws Interrupted rather than return a part of the seeds.
  [[nodiscard]] Results run(const Experiment& experiment,
                            std::function<void(const Snapshot&)> observe = {}) const;
};

struct Suite {
  std::string name;
  std::string summary;
  SuiteResult (*run)(const SuiteContext&);
};

const std::vector<Suite>& suites();

// Runs the named suites, or all if none is named. Refuses an unknown name before it runs any.
std::vector<SuiteResult> run_suites(const Names& names, const SuiteContext& context);

}  // namespace modeflow
