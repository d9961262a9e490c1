#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <filesystem>
#include <string>

#include "modeflow/base/error.hpp"

namespace modeflow::testing {

// The source tree: $MODEFLOW_CHECKOUT, which ctest sets, or else the working folder.
std::filesystem::path checkout();

// A file under ../shared/data. Tests that need one begin with SKIP_WITHOUT_SHARED_DATA().
std::filesystem::path shared_data(const std::string& name = {});
#define SKIP_WITHOUT_SHARED_DATA() \
  if (!std::filesystem::exists(::modeflow::testing::shared_data())) GTEST_SKIP() << "no ../shared/data"

std::string read_file(const std::filesystem::path& file);

// An empty folder that lasts as long as the object.
class ScratchFolder {
 public:
  ScratchFolder();
  ~ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  std::filesystem::path write(const std::string& name, const std::string& content) const;

 private:
  std::filesystem::path path_;
};

// The text of the Error that `action` throws: EXPECT_THAT(refusal([&] { ... }), HasSubstr("...")).
template <typename Action>
std::string refusal(Action action) {
  try {
    action();
  } catch (const Error& error) {
    return error.what();
  }
  return "(nothing was refused)";
}

}  // namespace modeflow::testing
