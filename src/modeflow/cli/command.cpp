#include "modeflow/cli/command.hpp"

#include <cctype>
#include <ostream>

namespace modeflow::cli {

std::filesystem::path Invocation::folder(const std::string& command, const std::string& name) const {
  if (!out_folder.empty()) return out_folder;
  std::string stem = command + "-" + name;
  for (char& letter : stem) {
    const auto byte = static_cast<unsigned char>(letter);
    if (byte < 0x80 && std::isalnum(byte) == 0 && letter != '_' && letter != '.') letter = '-';
  }
  return std::filesystem::path("results") / stem;
}

void Invocation::notify(const std::vector<std::string>& notices) const {
  for (const std::string& notice : notices) err << "note: " << notice << '\n';
}

void Invocation::answer(const std::string& text, const std::string& json_text) const {
  out << (json ? json_text : text) << std::flush;
}

}  // namespace modeflow::cli
