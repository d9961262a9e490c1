#pragma once

#include "modeflow/io/experiments/setting.hpp"

namespace modeflow::experiments {

// Puts `value` where its key says, as in "network.a0" or "phase.replay.rates.fish". The key need not be in
// the file yet; whether it may be is judged when the file is read. Throws LineError with the value's line.
void override_setting(Setting& root, Setting value);

}  // namespace modeflow::experiments
