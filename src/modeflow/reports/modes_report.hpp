#pragma once

#include <string>
#include <vector>

#include "modeflow/reports/json.hpp"
#include "modeflow/reports/page.hpp"
#include "modeflow/study/modes.hpp"

// What `modeflow modes` writes and prints.
namespace modeflow {

struct ModesReport {
  std::string name;         // of the table
  std::string description;  // how it was read
  std::string source;
  std::size_t listed = 100;  // groups of modes in the page's table and in the files of loadings
};

Json modes_json(const Modes& modes, const ModesReport& report = {});
std::string modes_text(const Modes& modes, const ModesReport& report = {});
Page modes_page(const Modes& modes, const ModesReport& report = {});

// index.html with its figures, modes.json, item_loadings.csv and feature_loadings.csv. Returns what the user
// should be told.
std::vector<std::string> write_modes(const Modes& modes, const ModesReport& report, OutputFolder& folder,
                                     const Control& control = {});

}  // namespace modeflow
