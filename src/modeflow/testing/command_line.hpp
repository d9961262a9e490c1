#pragma once

#include <sstream>
#include <string>

#include "modeflow/cli/program.hpp"

// Header-only, since only the tests of cli/ link the program.
namespace modeflow::testing {

struct CommandOutcome {
  int status = 0;
  std::string out;
  std::string err;
};

// Runs `modeflow ARGUMENTS` in this process.
inline CommandOutcome run_modeflow(const Names& arguments, const RunHooks& hooks = {},
                                   const std::atomic<bool>* stop = nullptr) {
  std::ostringstream out;
  std::ostringstream err;
  const int status = cli::run_program(arguments, {.out = out, .err = err, .stop = stop, .hooks = hooks});
  return {status, out.str(), err.str()};
}

}  // namespace modeflow::testing
