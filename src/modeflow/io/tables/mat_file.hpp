#pragma once

#include "modeflow/io/tables/array_file.hpp"

namespace modeflow::tables {

// Any version that matio reads: 4, 5, 7 and 7.3.
std::vector<Variable> mat_variables(const std::string& file, const std::string& encoding);

}  // namespace modeflow::tables
