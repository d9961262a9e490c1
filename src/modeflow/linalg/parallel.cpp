#include "modeflow/linalg/parallel.hpp"

#include <cblas.h>

#include <algorithm>
#include <atomic>
#include <exception>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

namespace modeflow {
namespace {

thread_local bool inside_parallel_for = false;

}  // namespace

BlasThreads::BlasThreads(int threads) {
  if (inside_parallel_for) return;
  previous_ = openblas_get_num_threads();
  openblas_set_num_threads(threads);
}

BlasThreads::~BlasThreads() {
  if (previous_ > 0) openblas_set_num_threads(previous_);
}

void parallel_for(std::size_t count, int threads, const std::function<void(std::size_t)>& job) {
  const BlasThreads one_each(1);
  const std::size_t workers = inside_parallel_for ? 1 : std::min<std::size_t>(count, std::max(threads, 1));
  std::atomic<std::size_t> next = 0;
  std::mutex mutex;
  std::exception_ptr failure;
  std::size_t failed_index = count;
  const auto work = [&] {
    const bool was_inside = std::exchange(inside_parallel_for, true);
    for (std::size_t index = next++; index < count; index = next++) {
      try {
        job(index);
      } catch (...) {
        next = count;
        const std::scoped_lock lock(mutex);
        if (index < failed_index) {
          failed_index = index;
          failure = std::current_exception();
        }
      }
    }
    inside_parallel_for = was_inside;
  };
  {
    std::vector<std::jthread> helpers;
    for (std::size_t i = 1; i < workers; ++i) helpers.emplace_back(work);
    work();
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace modeflow
