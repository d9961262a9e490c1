#include "modeflow/study/leading_modes.hpp"

#include "modeflow/model/task.hpp"

namespace modeflow {

LeadingModes leading_modes(const Experiment& experiment, std::size_t phase, Index count) {
  const Svd modes = trained_modes(make_task(experiment, phase));
  count = std::min(count, modes.s.size());
  return {modes.s, modes.u.leftCols(count), modes.v.leftCols(count).transpose()};
}

}  // namespace modeflow
