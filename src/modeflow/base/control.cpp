#include "modeflow/base/control.hpp"

#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>

#include "modeflow/base/error.hpp"

namespace modeflow {
namespace {

double usable_memory() {
  double bytes = static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGESIZE));
  if (double limit = 0; std::ifstream("/sys/fs/cgroup/memory.max") >> limit) bytes = std::min(bytes, limit);
  if (rlimit limit{}; getrlimit(RLIMIT_AS, &limit) == 0) {
    bytes = std::min(bytes, static_cast<double>(limit.rlim_cur));
  }
  return bytes;
}

}  // namespace

int Control::thread_count() const {
  if (threads > 0) return threads;
  // The affinity mask, since a cluster job may use only some of a node's cores.
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

void Control::throw_if_stopped() const {
  if (stopped()) throw Interrupted();
}

void require_memory(double bytes, const char* job, const char* advice) {
  static const double available = usable_memory();
  if (bytes > 0.8 * available) {
    refuse("{} needs about {:.3g} GB of memory, and this machine has {:.3g} GB: {}", job, bytes / 1e9,
           available / 1e9, advice);
  }
}

}  // namespace modeflow
