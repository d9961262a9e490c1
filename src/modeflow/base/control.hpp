#pragma once

#include <atomic>
#include <functional>

namespace modeflow {

// How long work is run and watched. Nothing here changes a result.
struct Control {
  int threads = 0;                          // 0: every core that this process may use
  std::function<void(double)> progress;     // the fraction done; called from any thread, one at a time
  const std::atomic<bool>* stop = nullptr;  // set it to interrupt the work

  [[nodiscard]] int thread_count() const;
  [[nodiscard]] bool stopped() const { return stop != nullptr && stop->load(std::memory_order_relaxed); }
  void throw_if_stopped() const;
  // For the parts of a job that reports its own progress.
  [[nodiscard]] Control quiet() const { return {.threads = threads, .stop = stop}; }
};

// Refuses a job that needs more than this machine's (or container's) memory. `advice` is the way out.
void require_memory(double bytes, const char* job, const char* advice);

}  // namespace modeflow
