#include "modeflow/cli/command.hpp"
#include "modeflow/cli/validate_command.hpp"

namespace modeflow::cli {

std::vector<std::unique_ptr<Command>> commands() {
  std::vector<std::unique_ptr<Command>> all;
  all.push_back(validate_command());
  return all;
}

}  // namespace modeflow::cli
