#include "modeflow/base/random.hpp"

#include <cmath>

namespace modeflow {

Random::Random(std::uint64_t seed, std::string_view stream) : state_(mix(seed)) {
  for (const char letter : stream) state_ = mix(state_ + static_cast<unsigned char>(letter));
}

// Marsaglia's polar method.
double Random::normal() {
  if (std::exchange(has_spare_, false)) return spare_normal_;
  while (true) {
    const double x = uniform(-1, 1);
    const double y = uniform(-1, 1);
    const double square = x * x + y * y;
    if (square >= 1 || square == 0) continue;
    const double scale = std::sqrt(-2 * std::log(square) / square);
    spare_normal_ = y * scale;
    has_spare_ = true;
    return x * scale;
  }
}

}  // namespace modeflow
