#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "modeflow/model/dataset.hpp"

namespace modeflow {

// Each field is a flag of the commands that read DATA, and a key of an experiment's [data].
struct ReadOptions {
  bool transpose = false;
  std::string encoding = "UTF-8";
  Names long_columns;  // ITEM, FEATURE and perhaps VALUE
};

struct Table {
  Dataset data;
  std::string description;  // how it was read: "33 items × 102 features, names from column 1"
  std::vector<std::string> notices;
};

// `source` is a file, relative to `folder`, or "builtin:...".
Table read_table(const std::string& source, const ReadOptions& options = {},
                 const std::filesystem::path& folder = {});

}  // namespace modeflow
