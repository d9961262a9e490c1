#pragma once

namespace modeflow {

const char* version();

// The "format" of every JSON file that this release writes.
inline constexpr int results_format = 1;

}  // namespace modeflow
