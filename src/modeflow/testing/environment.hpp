#pragma once

#include <cstdlib>
#include <string>

namespace modeflow::testing {

// Sets PATH for a scope, as to hide or replace gnuplot.
class ScopedPath {
 public:
  explicit ScopedPath(const std::string& path) { setenv("PATH", path.c_str(), 1); }
  ~ScopedPath() { setenv("PATH", previous_.c_str(), 1); }
  ScopedPath(const ScopedPath&) = delete;
  ScopedPath& operator=(const ScopedPath&) = delete;

 private:
  static std::string current() {
    const char* path = std::getenv("PATH");
    return path != nullptr ? path : "/usr/bin:/bin";
  }
  std::string previous_ = current();
};

}  // namespace modeflow::testing
