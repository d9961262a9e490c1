#pragma once

#include <optional>

#include "modeflow/io/read_options.hpp"

namespace modeflow::tables {

enum class Missing { refuse, mean, drop_items, drop_features, fill };
enum class Duplicates { refuse, mean, sum, max, first, last };

// ReadOptions, parsed. What is unset is detected.
struct Choices {
  explicit Choices(const ReadOptions& options);

  std::string encoding;
  Names long_columns;
  std::optional<char> separator;  // ' ' stands for any run of spaces and tabs
  std::optional<char> decimal;
  std::optional<bool> header;
  std::optional<bool> names;  // in the first column
  std::string names_column;   // if they are elsewhere
  Names ignore;
  int skip = 0;
  Missing missing = Missing::refuse;
  double fill = 0;
  Duplicates duplicates = Duplicates::refuse;
};

}  // namespace modeflow::tables
