#pragma once

#include <memory>

#include "modeflow/cli/command.hpp"

namespace modeflow::cli {

std::unique_ptr<Command> modes_command();

}  // namespace modeflow::cli
