#pragma once

#include <string>
#include <vector>

#include "modeflow/cli/command.hpp"
#include "modeflow/io/table.hpp"

namespace modeflow::cli {

// The DATA argument, and the flags that say how to read it.
struct DataOptions {
  std::string source;
  ReadOptions reading;

  // DATA, then a command's own options, then the reader's flags.
  std::vector<Option> options(std::vector<Option> own = {});
  // Passes the table's notices on to the user. The command prints its description.
  [[nodiscard]] Table read(const Invocation& invocation) const;
};

}  // namespace modeflow::cli
