#pragma once

#include "modeflow/io/tables/text_file.hpp"

namespace modeflow::tables {

// Where the numbers of a wide table are.
struct Layout {
  std::size_t titles = 0;     // records above the table
  std::size_t first_row = 0;  // the first record of numbers
  std::size_t margin = 0;     // empty columns on the left
  bool has_names = false;     // in the column after the margin
  std::size_t width = 0;      // cells in a row, with the margin and the name
  Names header;               // a name per column of numbers, or none

  [[nodiscard]] std::size_t first_column() const { return margin + (has_names ? 1 : 0); }
};

// Refuses a first row or column that could as well be names as numbers.
Layout find_layout(const TextFile& file, const Choices& choices);

}  // namespace modeflow::tables
