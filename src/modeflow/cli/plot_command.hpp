#pragma once

#include <memory>

#include "modeflow/cli/command.hpp"

namespace modeflow::cli {

std::unique_ptr<Command> plot_command();

}  // namespace modeflow::cli
