#pragma once

#include "modeflow/io/tables/choices.hpp"
#include "modeflow/io/tables/raw_table.hpp"
#include "modeflow/io/text_rows.hpp"

namespace modeflow::tables {

// Items and features come in the order in which they first appear. A pair that is not listed is 0.
RawTable read_long_table(const std::string& file, const TextRows& rows, const Choices& choices);

// Adds a notice if two of the names, which must all differ, look like one.
void note_near_twins(const Names& names, std::vector<std::string>& notices);

}  // namespace modeflow::tables
