#pragma once

namespace modeflow {

struct BenchReport;

}  // namespace modeflow
