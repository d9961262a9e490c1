#include "modeflow/cli/bench_command.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <sstream>

#include "modeflow/base/error.hpp"

#ifdef MODEFLOW_BENCH
#include "modeflow/bench/bench_report.hpp"
#include "modeflow/bench/precision.hpp"
#include "modeflow/bench/throughput.hpp"
#include "modeflow/io/experiment_file.hpp"
#include "modeflow/model/resolve.hpp"
#endif

namespace modeflow::cli {
namespace {

class BenchCommand : public Command {
 public:
  [[nodiscard]] std::string name() const override { return "bench"; }
  [[nodiscard]] std::string summary() const override {
    return "Time the solvers, on built-in problems or your own. Google Benchmark's --benchmark_* flags work "
           "too";
  }
  std::vector<Option> options() override {
    return {{"EXPERIMENT", "An experiment file: time the solvers on it, and say which to choose", &file_}};
  }
  [[nodiscard]] bool passes_unknown_arguments() const override { return true; }

#ifndef MODEFLOW_BENCH
  Status run(const Invocation&) override {
    refuse("this build has no benchmarks: use the .deb, or build the source with -DMODEFLOW_BENCH=ON");
  }
#else
  Status run(const Invocation& invocation) override {
    const bool own = !file_.empty();
    const Experiment experiment = resolve(own ? read_experiment(file_).experiment : benchmark_experiment());
    OutputFolder folder(invocation.folder("bench", own ? experiment.name : "all"));
    std::vector<BenchCase> cases = {peak_case()};
    const auto add = [&](const std::vector<BenchCase>& more) {
      cases.insert(cases.end(), more.begin(), more.end());
    };
    if (!own) add(engine_cases());
    add(precision_cases(experiment));
    if (!own) add(size_cases());
    add(seed_cases(experiment));
    if (!own) add(thread_cases(invocation.control.thread_count()));

    std::ostringstream unseen;
    const Names& flags = invocation.passed_through;
    const Timings timings =
        run_benchmarks(cases, flags, invocation.json ? unseen : invocation.out, invocation.control);
    const std::string json = bench_json(timings, experiment);
    std::string text;
    if (!timings.measurements.empty()) {  // not when they were only listed
      const std::string problem =
          own ? fmt::format("One network of the experiment '{}'.", experiment.name)
              : "The 2020 paper's 9-32-34 network, from a balanced start to a time of 10.";
      folder.write("bench.json", json);
      invocation.notify(write_page(bench_page(timings, problem), folder, invocation.control));
      folder.commit();
      text = fmt::format("{}\nReport: {}\n", bench_text(timings), (folder.path() / "index.html").string());
    }
    // Google Benchmark's JSON or CSV must be all that standard output holds.
    const bool machine_readable = std::ranges::any_of(flags, [](const std::string& flag) {
      return flag.starts_with("--benchmark_format=") && !flag.ends_with("console");
    });
    invocation.answer(machine_readable ? "" : text, json);
    return Status::done;
  }
#endif

 private:
  std::string file_;
};

}  // namespace

std::unique_ptr<Command> bench_command() {
  return std::make_unique<BenchCommand>();
}

}  // namespace modeflow::cli
