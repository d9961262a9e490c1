#pragma once

#include "modeflow/io/tables/text_file.hpp"

namespace modeflow::tables {

enum class Role : char { numbers, names, ignored, empty };

// Where the numbers of a wide table are.
struct Layout {
  std::size_t titles = 0;     // records above the table
  std::size_t first_row = 0;  // the first record of numbers
  std::vector<Role> roles;    // of a row's cells
  Names header;               // a heading per role, or none
};

// Refuses a first row or column that could as well be names as numbers.
Layout find_layout(const TextFile& file, const Choices& choices);

}  // namespace modeflow::tables
