#pragma once

#include "modeflow/io/tables/choices.hpp"
#include "modeflow/io/tables/raw_table.hpp"

namespace modeflow::tables {

// Refuses, fills or drops the cells that are not finite. The table has a row per item, and all its names.
void settle_missing_cells(RawTable& table, const Choices& choices);

}  // namespace modeflow::tables
