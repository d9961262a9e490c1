#include "modeflow/base/version.hpp"

namespace modeflow {

const char* version() {
  return MODEFLOW_VERSION;
}

}  // namespace modeflow
