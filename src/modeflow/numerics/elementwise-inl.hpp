// The kernels that treat every entry alike. Highway includes this once per instruction set.
#if defined(MODEFLOW_ELEMENTWISE_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef MODEFLOW_ELEMENTWISE_INL
#undef MODEFLOW_ELEMENTWISE_INL
#else
#define MODEFLOW_ELEMENTWISE_INL
#endif

#include <hwy/contrib/math/math-inl.h>

#include <limits>

#include "modeflow/numerics/products-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace modeflow::HWY_NAMESPACE {

template <bool Add>
HWY_INLINE void move_column(const double* from, double* to, Index size) {
  for (Index i = 0; i < size; i += vector_size) {
    const Vec value = hn::Load(tag, from + i);
    hn::Store(Add ? hn::Add(value, hn::Load(tag, to + i)) : value, tag, to + i);
  }
}

inline void gather(const View& source, const int* index, const View& destination, bool add) {
  const View from = source;
  const View to = destination;
  for (Index j = 0; j < to.columns; ++j) {
    const double* column = from.column(index == nullptr ? 0 : index[j]);
    add ? move_column<true>(column, to.column(j), to.stride)
        : move_column<false>(column, to.column(j), to.stride);
  }
}

inline void scatter_add(const View& source, const int* index, const View& destination) {
  const View from = source;
  const View to = destination;
  for (Index j = 0; j < from.columns; ++j) {
    move_column<true>(from.column(j), to.column(index == nullptr ? 0 : index[j]), to.stride);
  }
}

template <Activation Kind>
HWY_INLINE void activate_as(double* values, Index size) {
  const Vec one = hn::Set(tag, 1.0);
  const Vec bound = hn::Set(tag, 700.0);  // Highway's Exp is valid only up to 706
  for (Index i = 0; i < size; i += vector_size) {
    Vec x = hn::Load(tag, values + i);
    if constexpr (Kind == Activation::sigmoid) {
      x = hn::Div(one, hn::Add(one, hn::Exp(tag, hn::Min(hn::Max(hn::Neg(x), hn::Neg(bound)), bound))));
    } else if constexpr (Kind == Activation::tanh) {
      x = hn::Tanh(tag, x);
    } else {
      x = hn::Max(x, hn::Zero(tag));
    }
    hn::Store(x, tag, values + i);
  }
}

inline void activate(Activation activation, const View& values) {
  if (activation == Activation::sigmoid) activate_as<Activation::sigmoid>(values.data, values.size());
  if (activation == Activation::tanh) activate_as<Activation::tanh>(values.data, values.size());
  if (activation == Activation::relu) activate_as<Activation::relu>(values.data, values.size());
}

template <Activation Kind>
HWY_INLINE void apply_slope_as(const double* activity, double* delta, Index size) {
  const Vec one = hn::Set(tag, 1.0);
  for (Index i = 0; i < size; i += vector_size) {
    const Vec y = hn::Load(tag, activity + i);
    const Vec slope = Kind == Activation::sigmoid ? hn::Mul(y, hn::Sub(one, y))
                      : Kind == Activation::tanh  ? hn::NegMulAdd(y, y, one)
                                                  : hn::IfThenElseZero(hn::Gt(y, hn::Zero(tag)), one);
    hn::Store(hn::Mul(slope, hn::Load(tag, delta + i)), tag, delta + i);
  }
}

inline void apply_slope(Activation activation, const View& activity, const View& delta) {
  if (activation == Activation::sigmoid)
    apply_slope_as<Activation::sigmoid>(activity.data, delta.data, delta.size());
  if (activation == Activation::tanh)
    apply_slope_as<Activation::tanh>(activity.data, delta.data, delta.size());
  if (activation == Activation::relu)
    apply_slope_as<Activation::relu>(activity.data, delta.data, delta.size());
}

inline void residual(const double* targets, const double* mask, const double* factors, const View& activity,
                     const View& delta) {
  const double* outputs = activity.data;
  const View out = delta;
  for (Index j = 0; j < out.columns; ++j) {
    const Vec factor = hn::Load(tag, factors + j * vector_size);
    for (Index i = j * out.stride; i < (j + 1) * out.stride; i += vector_size) {
      Vec miss = hn::Mul(factor, hn::Sub(hn::Load(tag, targets + i), hn::Load(tag, outputs + i)));
      if (mask != nullptr) miss = hn::Mul(miss, hn::Load(tag, mask + i));
      hn::Store(miss, tag, out.data + i);
    }
  }
}

// The first term is added last: it is the state, and the rest are small changes to it.
template <int Vectors>
HWY_INLINE void combine_at(const double* const* terms, const double* weights, int count, Index at,
                           double* out) {
  Vec sums[Vectors];
  MODEFLOW_UNROLL for (int v = 0; v < Vectors; ++v) sums[v] = hn::Zero(tag);
  for (int k = count - 1; k >= 0; --k) {
    const Vec weight = hn::Set(tag, weights[k]);
    const double* term = terms[k] + at;
    MODEFLOW_UNROLL for (int v = 0; v < Vectors; ++v) {
      sums[v] = hn::MulAdd(weight, hn::Load(tag, term + v * vector_size), sums[v]);
    }
  }
  MODEFLOW_UNROLL for (int v = 0; v < Vectors; ++v) hn::Store(sums[v], tag, out + at + v * vector_size);
}

inline void combine(const double* const* terms, const double* weights, int count, Index size, double* out) {
  Index at = 0;
  for (; at + 8 * vector_size <= size; at += 8 * vector_size) combine_at<8>(terms, weights, count, at, out);
  for (; at < size; at += vector_size) combine_at<1>(terms, weights, count, at, out);
}

inline double largest_magnitude(const double* values, Index size) {
  Vec largest = hn::Zero(tag);
  Vec total = hn::Zero(tag);  // Max may drop a NaN; a sum keeps it
  for (Index i = 0; i < size; i += vector_size) {
    const Vec magnitude = hn::Abs(hn::Load(tag, values + i));
    largest = hn::Max(largest, magnitude);
    total = hn::Add(total, magnitude);
  }
  if (!hn::AllTrue(tag, hn::Eq(total, total))) return std::numeric_limits<double>::infinity();
  return hn::GetLane(hn::MaxOfLanes(tag, largest));
}

}  // namespace modeflow::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
