#pragma once

#include <string>

namespace modeflow {

// The SIMD instruction set that the kernels use on this machine, such as "AVX2".
std::string simd_target();

// Runs `rounds` rounds of multiply-adds that touch no memory, and returns how many operations that was.
double run_fma_rounds(long rounds);

}  // namespace modeflow
