#include "modeflow/cli/bench_command.hpp"
#include "modeflow/cli/check_command.hpp"
#include "modeflow/cli/command.hpp"
#include "modeflow/cli/example_command.hpp"
#include "modeflow/cli/modes_command.hpp"
#include "modeflow/cli/new_item_commands.hpp"
#include "modeflow/cli/plot_command.hpp"
#include "modeflow/cli/run_command.hpp"
#include "modeflow/cli/sweep_command.hpp"
#include "modeflow/cli/validate_command.hpp"

namespace modeflow::cli {

std::vector<std::unique_ptr<Command>> commands() {
  std::vector<std::unique_ptr<Command>> all;
  all.push_back(validate_command());
  all.push_back(run_command());
  all.push_back(example_command());
  all.push_back(plot_command());
  all.push_back(bench_command());
  all.push_back(modes_command());
  all.push_back(integrate_command());
  all.push_back(plan_command());
  all.push_back(check_command());
  all.push_back(sweep_command());
  return all;
}

}  // namespace modeflow::cli
