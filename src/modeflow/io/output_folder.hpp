#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

namespace modeflow {

// A results folder that changes only on commit(), so that a failed or interrupted run leaves earlier results
// whole. A commit replaces what an earlier one wrote, and never a file that modeflow did not write.
class OutputFolder {
 public:
  // Refuses at once a place that cannot be written.
  explicit OutputFolder(const std::filesystem::path& folder);
  ~OutputFolder();  // discards what was not committed

  // Where to write the file that becomes `name`, such as "figures/modes.svg". Its folder exists.
  std::filesystem::path stage(const std::string& name);
  void write(const std::string& name, std::string_view content);
  void commit();

  [[nodiscard]] const std::filesystem::path& path() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace modeflow
