// A quotient that switches the rounding mode. It is sound for as long as the compiler keeps its two divisions apart.

#include <cfenv>
#include <cmath>

struct Adapter {
  struct Interval {
    double lo, hi;
  };

  static Interval make(double lo, double hi) { return {lo, hi}; }
  static double lower(const Interval& x) { return x.lo; }
  static double upper(const Interval& x) { return x.hi; }

  __attribute__((always_inline)) static Interval div(const Interval& x, const Interval& y) {
    if (!(x.lo >= 0 && y.lo > 0)) {
      return {-HUGE_VAL, HUGE_VAL};
    }
    return {quotient(FE_DOWNWARD, x.lo, y.hi), quotient(FE_UPWARD, x.hi, y.lo)};
  }

  __attribute__((always_inline)) static double quotient(int mode, double a, double b) {
    std::fesetround(mode);
    const volatile double result = a / b;
    std::fesetround(FE_TONEAREST);
    return result;
  }
};
