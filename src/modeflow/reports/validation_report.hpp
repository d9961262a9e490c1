#pragma once

#include <string>
#include <vector>

#include "modeflow/reports/json.hpp"
#include "modeflow/reports/page.hpp"
#include "modeflow/validation/check.hpp"

// What `modeflow validate` writes and prints.
namespace modeflow {

bool all_passed(const std::vector<SuiteResult>& suites);

// results.json. It holds no timings, so that the same run gives the same bytes.
Json validation_json(const std::vector<SuiteResult>& suites);
std::string junit_xml(const std::vector<SuiteResult>& suites);
Page validation_page(const std::vector<SuiteResult>& suites);

// A row per suite, a row per failed check, and the verdict.
std::string validation_text(const std::vector<SuiteResult>& suites);

// index.html with its figures, results.json and junit.xml. Returns what the user should be told.
std::vector<std::string> write_validation(const std::vector<SuiteResult>& suites, OutputFolder& folder,
                                          const Control& control = {});

}  // namespace modeflow
