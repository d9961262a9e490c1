#include "modeflow/python/background.hpp"

#include <chrono>
#include <future>
#include <mutex>
#include <shared_mutex>

#include "modeflow/linalg/parallel.hpp"

namespace modeflow::python {
namespace {

constexpr std::chrono::milliseconds tick(20);

// The first of the calls that run side by side sets the count, and the last restores it.
class SharedBlasThreads {
 public:
  explicit SharedBlasThreads(int threads) {
    const std::scoped_lock lock(mutex_);
    if (users_++ == 0) setting_ = std::make_unique<BlasThreads>(threads);
  }
  ~SharedBlasThreads() {
    const std::scoped_lock lock(mutex_);
    if (--users_ == 0) setting_.reset();
  }
  SharedBlasThreads(const SharedBlasThreads&) = delete;
  SharedBlasThreads& operator=(const SharedBlasThreads&) = delete;

 private:
  static inline std::mutex mutex_;
  static inline int users_ = 0;
  static inline std::unique_ptr<BlasThreads> setting_;
};

void work_in_turn(const Control& control, const std::function<void(const Control&)>& work) {
  static std::shared_timed_mutex turns;
  std::shared_lock beside_others(turns, std::defer_lock);
  std::unique_lock alone(turns, std::defer_lock);
  const int threads = control.thread_count();
  while (!(threads == 1 ? beside_others.try_lock_for(tick) : alone.try_lock_for(tick))) {
    control.throw_if_stopped();
  }
  const SharedBlasThreads blas(threads);
  work(control);
}

}  // namespace

bool work_in_background(int threads, const std::function<void(const Control&)>& work,
                        const std::function<bool()>& should_stop) {
  std::atomic<bool> stop = false;
  const Control control{.threads = threads, .stop = &stop};
  std::future<void> done = std::async(std::launch::async, [&] { work_in_turn(control, work); });
  while (done.wait_for(tick) != std::future_status::ready) {
    if (should_stop()) {
      stop = true;
      done.wait();
      return false;
    }
  }
  done.get();
  return true;
}

}  // namespace modeflow::python
