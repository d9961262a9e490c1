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

  // Where to write the file that becomes `name`, such as "figures/modes.svg". Its folder exists. Refuses
  // a name that the user's own file has, so stage the main results before long work. A file that is staged
  // but never written is left out. stage() and write() may be called from several threads.
  std::filesystem::path stage(const std::string& name);
  void write(const std::string& name, std::string_view content);
  // Also removes what earlier runs wrote and this one did not. If two runs share a folder, the later wins.
  void commit();
  // Instead of commit(): replaces files of the same names, and leaves earlier runs' other files.
  void commit_beside_earlier_files();

  [[nodiscard]] const std::filesystem::path& path() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace modeflow
