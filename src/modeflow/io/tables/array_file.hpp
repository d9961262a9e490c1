#pragma once

#include <functional>
#include <string>
#include <vector>

#include "modeflow/io/tables/raw_table.hpp"

namespace modeflow::tables {

// An array in a NumPy or MATLAB file, which is read only if it is wanted.
struct Variable {
  std::string name;
  std::vector<Index> shape;         // for text, the number of names
  std::function<Matrix()> numbers;  // set if it holds numbers; one dimension gives a column
  std::function<Names()> texts;     // set if it holds a list of text
  std::string obstacle;             // why neither is set
};

// The variable called `wanted`, or else the only matrix, with the lists of names that fit it.
RawTable table_from_variables(const std::string& file, const std::vector<Variable>& variables,
                              const std::string& wanted);

// For RawTable::first_gap.
std::string first_gap(const std::string& file, const Dataset& data);

}  // namespace modeflow::tables
