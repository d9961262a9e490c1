#pragma once

#include <string>
#include <string_view>

#include "modeflow/model/dataset.hpp"

// Comma-separated text as modeflow writes it.
namespace modeflow {

// A name as one cell. It is quoted where need be, and an apostrophe goes before a leading =, +, - or @, so
// that a spreadsheet does not take it for a formula.
std::string csv_field(std::string_view name);

// The inverse, for a cell whose quotes a CSV parser has removed. The table readers apply it.
std::string_view name_in_cell(std::string_view cell);

// With a header row and a column of names. Numbers read back exactly.
std::string table_csv(const Dataset& data);

// Bare numbers, which read back exactly.
std::string matrix_csv(const Matrix& values);

}  // namespace modeflow
