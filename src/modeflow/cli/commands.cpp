#include "modeflow/cli/command.hpp"

namespace modeflow::cli {

std::vector<std::unique_ptr<Command>> commands() {
  std::vector<std::unique_ptr<Command>> all;
  return all;
}

}  // namespace modeflow::cli
