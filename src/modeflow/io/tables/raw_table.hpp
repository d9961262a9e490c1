#pragma once

#include <string>
#include <vector>

#include "modeflow/model/dataset.hpp"

namespace modeflow::tables {

// A table as its file has it. Either list of names may be empty, and cells need not be finite.
struct RawTable {
  Dataset data;
  Names details;          // for the description: "names from column 1"
  std::string first_gap;  // where the first cell that is not finite is, and what it holds; or empty
  std::vector<std::string> notices;
};

// Refuses a table that is past the limits, or too large for memory, before it is made.
void require_room(const std::string& file, double rows, double columns);

}  // namespace modeflow::tables
