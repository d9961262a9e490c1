#pragma once

#include <fcntl.h>
#include <unistd.h>

#include <filesystem>
#include <string>
#include <string_view>
#include <system_error>

namespace modeflow {

// An open file that child processes do not inherit. If opening failed, errno says why.
class Descriptor {
 public:
  Descriptor(const std::filesystem::path& file, int flags)
      : number_(::open(file.c_str(), flags | O_CLOEXEC, 0666)) {}
  ~Descriptor() {
    if (is_open()) ::close(number_);
  }
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;

  [[nodiscard]] bool is_open() const { return number_ >= 0; }
  [[nodiscard]] int number() const { return number_; }

  // Writes everything and closes the file, as some file systems report a full disk only then.
  [[nodiscard]] std::error_code write_and_close(std::string_view content);

 private:
  int number_;
};

// errno
std::error_code last_error();

[[noreturn]] void refuse_to_write(const std::filesystem::path& file, std::error_code cause);

}  // namespace modeflow
