// Boost.Interval. IB_BOOST_ROUNDING names the rounding policy.

// Rust's runtime defines `rint` too, and the linker prefers it. On Arm that one ignores the rounding mode.
#include <cmath>
#define rint nearbyint
// On MinGW, Boost would otherwise set the rounding mode of the x87 unit alone, which doubles do not pass through.
#if defined(__MINGW32__) && !defined(IB_BOOST_AS_SHIPPED)
#define __USE_ISOC99
#endif
#include <boost/numeric/interval.hpp>
#undef rint

namespace {

struct Adapter {
  using Rounding = boost::numeric::interval_lib::save_state<boost::numeric::interval_lib::IB_BOOST_ROUNDING<double>>;
  using Checking = boost::numeric::interval_lib::checking_base<double>;
  using Interval = boost::numeric::interval<double, boost::numeric::interval_lib::policies<Rounding, Checking>>;

  static Interval make(double lo, double hi) { return Interval(lo, hi); }
  static double lower(const Interval& x) { return x.lower(); }
  static double upper(const Interval& x) { return x.upper(); }

  static Interval add(const Interval& x, const Interval& y) { return x + y; }
  static Interval sub(const Interval& x, const Interval& y) { return x - y; }
  static Interval mul(const Interval& x, const Interval& y) { return x * y; }
  static Interval div(const Interval& x, const Interval& y) { return x / y; }
  static Interval neg(const Interval& x) { return -x; }
  static Interval fabs(const Interval& x) { return boost::numeric::abs(x); }
  static Interval sqrt(const Interval& x) { return boost::numeric::sqrt(x); }
  static Interval exp(const Interval& x) { return boost::numeric::exp(x); }
  static Interval log(const Interval& x) { return boost::numeric::log(x); }
  static Interval sin(const Interval& x) { return boost::numeric::sin(x); }
  static Interval cos(const Interval& x) { return boost::numeric::cos(x); }
  static Interval tan(const Interval& x) { return boost::numeric::tan(x); }
  static Interval atan(const Interval& x) { return boost::numeric::atan(x); }
  static Interval asin(const Interval& x) { return boost::numeric::asin(x); }
  static Interval acos(const Interval& x) { return boost::numeric::acos(x); }
  static Interval sinh(const Interval& x) { return boost::numeric::sinh(x); }
  static Interval cosh(const Interval& x) { return boost::numeric::cosh(x); }
  static Interval tanh(const Interval& x) { return boost::numeric::tanh(x); }
  static Interval fmin(const Interval& x, const Interval& y) { return boost::numeric::min(x, y); }
  static Interval fmax(const Interval& x, const Interval& y) { return boost::numeric::max(x, y); }
  static Interval pown(const Interval& x, int n) { return boost::numeric::pow(x, n); }
};

}  // namespace
