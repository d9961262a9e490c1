#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <utility>

namespace modeflow {

// Input that was refused, or a run that could not be done. The text names the cause and the way out.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Weights that left the range of a double, or a solver that cannot go on.
class Divergence : public Error {
 public:
  Divergence(const std::string& message, double time) : Error(message), time_(time) {}
  [[nodiscard]] double time() const { return time_; }

 private:
  double time_;
};

// The caller asked for a stop, through Control.
class Interrupted : public Error {
 public:
  Interrupted() : Error("interrupted") {}
};

template <typename... Args>
[[noreturn]] void refuse(fmt::format_string<Args...> format, Args&&... args) {
  throw Error(fmt::format(format, std::forward<Args>(args)...));
}

}  // namespace modeflow
