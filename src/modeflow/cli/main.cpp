#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <iostream>

#include "modeflow/cli/program.hpp"

namespace {

std::atomic<bool> stop_requested = false;

// OpenBLAS's idle threads spin for a tenth of a second by default, on the cores that the engines need. This
// makes it 2²⁰ cycles, and must run before OpenBLAS starts.
[[gnu::constructor(101)]] void quieten_blas_threads() {
  setenv("OPENBLAS_THREAD_TIMEOUT", "20", 0);
}

// The first signal asks the work to stop cleanly; a second one ends the program.
void request_stop(int signal) {
  stop_requested = true;
  std::signal(signal, SIG_DFL);
}

}  // namespace

int main(int argc, char** argv) {
  std::signal(SIGINT, request_stop);
  std::signal(SIGTERM, request_stop);
  return modeflow::cli::run_program({argv + 1, argv + argc}, {.out = std::cout,
                                                              .err = std::cerr,
                                                              .show_progress = isatty(STDERR_FILENO) != 0,
                                                              .stop = &stop_requested});
}
