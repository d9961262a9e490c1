#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <utility>

namespace modeflow {

// SplitMix64 (Steele, Lea and Flood, 2014) with its own distributions, because those of the standard library
// differ between machines. Streams are named, so that one draw never shifts another.
class Random {
 public:
  explicit Random(std::uint64_t seed, std::string_view stream = {});

  // An independent generator for the index-th use of this stream, such as an epoch.
  [[nodiscard]] Random at(std::uint64_t index) const {
    Random other = *this;
    other.state_ = mix(state_ ^ mix(index + 1));
    return other;
  }

  std::uint64_t bits() { return mix(state_ += 0x9e3779b97f4a7c15); }
  double uniform() { return static_cast<double>(bits() >> 11) * 0x1p-53; }  // [0, 1)
  double uniform(double low, double high) { return low + (high - low) * uniform(); }
  int below(int count) { return static_cast<int>(uniform() * count); }  // 0 .. count − 1
  double normal();

  template <typename T>
  void shuffle(std::span<T> values) {
    for (int i = static_cast<int>(values.size()) - 1; i > 0; --i) std::swap(values[i], values[below(i + 1)]);
  }

 private:
  static std::uint64_t mix(std::uint64_t z) {
    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9;
    z = (z ^ (z >> 27)) * 0x94d049bb133111eb;
    return z ^ (z >> 31);
  }

  std::uint64_t state_;
  double spare_normal_ = 0;
  bool has_spare_ = false;
};

}  // namespace modeflow
