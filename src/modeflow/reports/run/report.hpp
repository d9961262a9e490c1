#pragma once

#include <string>
#include <vector>

#include "modeflow/model/results.hpp"
#include "modeflow/reports/page.hpp"

// What `modeflow run` says about its results.
namespace modeflow {

Page run_page(const Results& results);

// A row per phase, and how well the engines agree.
std::string run_text(const Results& results);

}  // namespace modeflow
