#pragma once

#include <map>
#include <memory>
#include <string>
#include <string_view>

#include "modeflow/cli/command.hpp"

namespace modeflow::cli {

std::unique_ptr<Command> example_command();

// The contents of examples/ by file name, embedded by cmake/embed_examples.cmake.
const std::map<std::string, std::string_view>& example_files();

}  // namespace modeflow::cli
