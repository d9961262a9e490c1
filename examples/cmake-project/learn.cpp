// Runs an experiment and a validation suite through the library, and writes the run's results folder.
#include <iostream>

#include "modeflow/io/table.hpp"
#include "modeflow/reports/run/files.hpp"
#include "modeflow/reports/run/report.hpp"
#include "modeflow/reports/validation_report.hpp"
#include "modeflow/study/run.hpp"
#include "modeflow/validation/suites.hpp"

int main() try {
  const modeflow::Experiment experiment{.name = "learn",
                                        .data = share(modeflow::read_table("builtin:hierarchy").data),
                                        .phases = {{.name = "all items", .time = 4}}};
  const modeflow::Results results = run_experiment(experiment);
  std::cout << run_text(results);

  modeflow::OutputFolder folder("results/run-learn");
  for (const std::string& notice : write_results(results, folder)) std::cerr << notice << '\n';
  folder.commit();

  const auto suites = modeflow::run_suites({"pretraining"}, {});
  std::cout << validation_text(suites);
  return all_passed(suites) ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
