// What the generated kernels are made of. It is C++14, the newest that filib++ 3.0.2 compiles as.
#ifndef INTERVALBENCH_KERNELS_HPP
#define INTERVALBENCH_KERNELS_HPP

#include <cmath>
#include <cstring>
#include <type_traits>
#include <utility>

#include "intervalbench.h"

// Defines ib::has_NAME<A>: whether the adapter A has a function NAME that takes these operands.
#define IB_DETECT(name, ...)                  \
  template <class A, class = void>            \
  struct has_##name : std::false_type {};     \
  template <class A>                          \
  struct has_##name<A, decltype(void((A::name)(__VA_ARGS__)))> : std::true_type {};
#define IB_INTERVAL std::declval<const typename A::Interval&>()

#if defined(__clang__)
#define IB_COMPILER __VERSION__
#else
#define IB_COMPILER "GCC " __VERSION__
#endif

namespace ib {

IB_DETECT(setup, )

template <class A>
void setup(std::true_type) {
  A::setup();
}

template <class A>
void setup(std::false_type) {}

template <class A>
void setup() {
  setup<A>(has_setup<A>{});
}

// With `points`, the compiler sees that the two bounds are one number, as it does in a program that writes Interval(x).
template <class A, bool points>
typename A::Interval input(const ib_column& x, size_t row) {
  const double lo = x.lo[row];
  return A::make(lo, points ? lo : x.hi[row]);
}

template <class A, class Formula>
typename A::Interval evaluate(const ib_column* operands, size_t row) {
#ifdef IB_VISIBLE_POINTS
  bool are_points = true;
  for (size_t variable = 0; variable != Formula::variables; ++variable) {
    // By their bits, since the library's environment may take different subnormals for equal.
    are_points &= std::memcmp(operands[variable].lo + row, operands[variable].hi + row, sizeof(double)) == 0;
  }
  if (are_points) {
    return Formula::template evaluate<A, true>(operands, row);
  }
#endif
  return Formula::template evaluate<A, false>(operands, row);
}

template <class A, class Formula>
int kernel(const ib_column* operands, double* lo, double* hi, size_t begin, size_t end) {
  try {
    for (size_t row = begin; row < end; ++row) {
      const typename A::Interval result = evaluate<A, Formula>(operands, row);
      lo[row] = A::lower(result);
      hi[row] = A::upper(result);
    }
    return 0;
  } catch (...) {
    return 1;
  }
}

// The kernel of a formula, which is compiled only if the adapter has all its operators.
template <class A, class Formula>
constexpr ib_function kernel_if(std::true_type) {
  return &kernel<A, Formula>;
}

template <class A, class Formula>
constexpr ib_function kernel_if(std::false_type) {
  return nullptr;
}

}  // namespace ib

#endif
