#pragma once

#include "modeflow/io/tables/raw_table.hpp"
#include "modeflow/io/tables/text_file.hpp"

namespace modeflow::tables {

// A row per record and a column per cell.
RawTable read_wide_table(const TextFile& file, const Choices& choices);

}  // namespace modeflow::tables
