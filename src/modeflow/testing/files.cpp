#include "modeflow/testing/files.hpp"

#include <cstdlib>
#include <fstream>
#include <sstream>

namespace modeflow::testing {

std::filesystem::path checkout() {
  const char* folder = std::getenv("MODEFLOW_CHECKOUT");
  return folder != nullptr ? std::filesystem::path(folder) : std::filesystem::current_path();
}

std::filesystem::path shared_data(const std::string& name) {
  return checkout().parent_path() / "shared" / "data" / name;
}

std::string read_file(const std::filesystem::path& file) {
  const std::ifstream stream(file, std::ios::binary);
  if (!stream) refuse("cannot read {}", file.string());
  std::ostringstream text;
  text << stream.rdbuf();
  return text.str();
}

ScratchFolder::ScratchFolder() {
  std::string pattern = std::filesystem::temp_directory_path() / "modeflow-test-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr) refuse("cannot make {}", pattern);
  path_ = pattern;
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::filesystem::path ScratchFolder::write(const std::string& name, const std::string& content) const {
  std::filesystem::path file = path_ / name;
  std::filesystem::create_directories(file.parent_path());
  std::ofstream(file, std::ios::binary) << content;
  return file;
}

}  // namespace modeflow::testing
