#pragma once

#include <memory>

#include "modeflow/cli/command.hpp"

namespace modeflow::cli {

std::unique_ptr<Command> sweep_command();

}  // namespace modeflow::cli
