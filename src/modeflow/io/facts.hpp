#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "modeflow/io/read_options.hpp"
#include "modeflow/model/facts.hpp"

namespace modeflow {

struct FactTable {
  Facts facts;  // each once, with its names in lower case
  std::vector<std::string> notices;
};

// `source` is a file, relative to `folder`, or "builtin:rumelhart". The file has the columns item, relation
// and attribute, and perhaps the fact's target under true, truth, value or target. With options.header = "no"
// the columns come in that order.
FactTable read_facts(const std::string& source, const ReadOptions& options = {},
                     const std::filesystem::path& folder = {});

// Folds the names' case and drops repeats. Refuses an empty name, or two targets for one fact.
FactTable tidy_facts(Facts facts);

}  // namespace modeflow
