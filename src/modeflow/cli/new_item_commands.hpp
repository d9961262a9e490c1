#pragma once

#include <memory>

#include "modeflow/cli/command.hpp"

namespace modeflow::cli {

std::unique_ptr<Command> integrate_command();
std::unique_ptr<Command> plan_command();

}  // namespace modeflow::cli
