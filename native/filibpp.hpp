// filib++ in its normal mode, as in the paper. IB_FILIBPP_ROUNDING names the rounding strategy.

#include <interval/interval.hpp>

namespace {

struct Adapter {
  using Interval = filib::interval<double, filib::IB_FILIBPP_ROUNDING, filib::i_mode_normal>;

  static void setup() { filib::fp_traits<double, filib::IB_FILIBPP_ROUNDING>::setup(); }

  static Interval make(double lo, double hi) { return Interval(lo, hi); }
  static double lower(const Interval& x) { return x.inf(); }
  static double upper(const Interval& x) { return x.sup(); }

  static Interval add(const Interval& x, const Interval& y) { return x + y; }
  static Interval sub(const Interval& x, const Interval& y) { return x - y; }
  static Interval mul(const Interval& x, const Interval& y) { return x * y; }
  static Interval div(const Interval& x, const Interval& y) { return x / y; }
  static Interval neg(const Interval& x) { return -x; }
  static Interval fabs(const Interval& x) { return filib::abs(x); }
  static Interval sqrt(const Interval& x) { return filib::sqrt(x); }
  static Interval exp(const Interval& x) { return filib::exp(x); }
  static Interval log(const Interval& x) { return filib::log(x); }
  static Interval sin(const Interval& x) { return filib::sin(x); }
  static Interval cos(const Interval& x) { return filib::cos(x); }
  static Interval tan(const Interval& x) { return filib::tan(x); }
  static Interval atan(const Interval& x) { return filib::atan(x); }
  static Interval asin(const Interval& x) { return filib::asin(x); }
  static Interval acos(const Interval& x) { return filib::acos(x); }
  static Interval sinh(const Interval& x) { return filib::sinh(x); }
  static Interval cosh(const Interval& x) { return filib::cosh(x); }
  static Interval tanh(const Interval& x) { return filib::tanh(x); }
  static Interval fmin(const Interval& x, const Interval& y) { return filib::imin(x, y); }
  static Interval fmax(const Interval& x, const Interval& y) { return filib::imax(x, y); }
  static Interval pow(const Interval& x, const Interval& y) { return filib::pow(x, y); }
  static Interval pown(const Interval& x, int n) { return filib::power(x, n); }
};

}  // namespace
