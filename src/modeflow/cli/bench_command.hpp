#pragma once

#include "modeflow/cli/command.hpp"

namespace modeflow::cli {

std::unique_ptr<Command> bench_command();

}  // namespace modeflow::cli
