#pragma once

#include <cstddef>
#include <functional>

namespace modeflow {

// Sets BLAS's thread count for a scope. Inside parallel_for it does nothing: BLAS stays on one thread.
class BlasThreads {
 public:
  explicit BlasThreads(int threads);
  ~BlasThreads();
  BlasThreads(const BlasThreads&) = delete;
  BlasThreads& operator=(const BlasThreads&) = delete;

 private:
  int previous_ = 0;
};

// Calls job(0) .. job(count − 1), handed out in order to up to `threads` threads, with BLAS on one thread so
// that the two do not fight. A nested call runs on its caller's thread. After an exception no further job
// starts, and that of the lowest index is rethrown.
void parallel_for(std::size_t count, int threads, const std::function<void(std::size_t)>& job);

}  // namespace modeflow
