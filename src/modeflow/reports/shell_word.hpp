#pragma once

#include <string>

namespace modeflow {

// A path as one word for a POSIX shell, whatever it holds.
std::string shell_word(const std::string& path);

}  // namespace modeflow
