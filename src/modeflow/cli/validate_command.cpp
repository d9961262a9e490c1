#include "modeflow/cli/validate_command.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "modeflow/reports/validation_report.hpp"
#include "modeflow/validation/suites.hpp"

namespace modeflow::cli {
namespace {

void list_suites(const Invocation& invocation) {
  TextTable table;
  Json json = json_document("validate");
  json["suites"] = Json::array();
  for (const Suite& suite : suites()) {
    table.rows.push_back({suite.name, suite.summary});
    json["suites"].push_back({{"name", suite.name}, {"summary", suite.summary}});
  }
  invocation.answer(terminal_text(table), json_text(json));
}

class ValidateCommand : public Command {
 public:
  [[nodiscard]] std::string name() const override { return "validate"; }
  [[nodiscard]] std::string summary() const override {
    return "Check theory against simulation and the papers, and write a report";
  }

  std::vector<Option> options() override {
    return {{"SUITE", "Suites to run (default: all)", &suites_},
            {"--list", "List the suites and run none", &list_}};
  }

  Status run(const Invocation& invocation) override {
    if (list_) {
      list_suites(invocation);
      return Status::done;
    }
    OutputFolder folder(invocation.folder(
        name(), suites_.empty() ? "all" : fold_case(fmt::format("{}", fmt::join(suites_, "-")))));
    const std::vector<SuiteResult> results = run_suites(suites_, {invocation.control, invocation.hooks});
    const Names notices = write_validation(results, folder, invocation.control);
    folder.commit();
    invocation.notify(notices);
    invocation.answer(
        fmt::format("{}Report: {}\n", validation_text(results), (folder.path() / "index.html").string()),
        json_text(validation_json(results)));
    return all_passed(results) ? Status::done : Status::check_failed;
  }

 private:
  Names suites_;
  bool list_ = false;
};

}  // namespace

std::unique_ptr<Command> validate_command() {
  return std::make_unique<ValidateCommand>();
}

}  // namespace modeflow::cli
