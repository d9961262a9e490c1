#include "modeflow/theory/sigmoid.hpp"

#include <cmath>
#include <limits>

namespace modeflow {

double fading_integral(double rate, double time) {
  return rate == 0 ? time : -std::expm1(-rate * time) / rate;
}

double mode_strength(double s, double a0, double time, double d) {
  if (a0 == 0) return 0;
  const double fading = s == 0 ? 1 : std::exp(-2 * s * time);
  return a0 / (fading + 2 * a0 * d * fading_integral(2 * s, time));
}

double half_time(double s, double a0, double d) {
  if (2 * d * a0 >= s) return 0;
  if (a0 <= 0) return std::numeric_limits<double>::infinity();
  return (std::log(s / d - a0) - std::log(a0)) / (2 * s);
}

}  // namespace modeflow
