// A small library that is sound on all inputs, until the variable FAULT names one of the faults below. Each is of a kind
// that users of real libraries have reported.

#include <algorithm>
#include <cfenv>
#include <cmath>
#include <cstdlib>
#include <stdexcept>
#include <string>

struct Adapter {
  struct Interval {
    double lo, hi;
  };

  static bool has(const char* name) {
    static const std::string fault = std::getenv("FAULT") ? std::getenv("FAULT") : "";
    return fault == name;
  }

  __attribute__((always_inline)) static Interval make(double lo, double hi) {
    // An inexact literal becomes a point: 0.1 a double, and 1e-400 zero.
    return {lo, __builtin_constant_p(lo) && has("literal") ? lo : hi};
  }
  static double lower(const Interval& x) { return x.lo; }
  static double upper(const Interval& x) { return x.hi; }

  static Interval mul(const Interval& x, const Interval& y) {
    const auto product = [](double a, double b) { return (a == 0 || b == 0) && !has("infinite") ? 0 : a * b; };
    const double corners[] = {product(x.lo, y.lo), product(x.lo, y.hi), product(x.hi, y.lo), product(x.hi, y.hi)};
    const Interval nearest = {*std::min_element(corners, corners + 4), *std::max_element(corners, corners + 4)};
    if ((has("underflow") && nearest.lo == 0 && nearest.hi == 0) || (has("overflow") && std::isinf(nearest.lo))) {
      return nearest;
    }
    return pad(nearest, has("loose") && std::fabs(nearest.lo) < 1e-308 ? 1000 : 1);
  }

  static Interval sqrt(const Interval& x) {
    if (has("environment")) {
      std::fesetround(FE_UPWARD);
    }
    const Interval root = pad({std::sqrt(std::max(x.lo, 0.0)), std::sqrt(x.hi)}, 1);
    return {has("below-zero") ? root.lo : std::max(root.lo, 0.0), root.hi};
  }

  static Interval exp(const Interval& x) {
    const long double longer = std::exp(static_cast<long double>(x.lo));
    const double nearest = static_cast<double>(longer);
    // A value that is a double in more precision is taken to be exact.
    if (has("hard-to-round") && x.lo == x.hi && nearest == longer && std::fabs(x.lo) > 1e-16 && std::isnormal(nearest)) {
      return {nearest, nearest};
    }
    return pad({std::exp(x.lo), std::exp(x.hi)}, 4);
  }

  static Interval cos(const Interval& x) {
    if (has("huge-angle") && std::fabs(x.lo) > 1e200) {
      std::abort();
    }
    // The padding allows for glibc, whose cosine is 8 ulps off at the double nearest to a multiple of π/2.
    // Within less than half a period, the cosine turns only where the sine changes sign.
    const bool is_short = x.hi - x.lo < 3 || (has("period") && x.hi - x.lo < 6.3);
    if (!is_short || std::sin(x.lo) * std::sin(x.hi) <= 0) {
      return {-1, 1};
    }
    return pad({std::min(std::cos(x.lo), std::cos(x.hi)), std::max(std::cos(x.lo), std::cos(x.hi))}, 32);
  }

  static Interval tan(const Interval& x) {
    // This overlooks a pole that lies just beside an end.
    const double margin = has("pole") ? -1e-15 : 0;
    if (x.hi - x.lo < 3 && std::cos(x.lo) * std::cos(x.hi) > margin) {
      return pad({std::tan(x.lo), std::tan(x.hi)}, 32);
    }
    if (has("exception")) {
      throw std::domain_error("a pole");
    }
    return {-HUGE_VAL, HUGE_VAL};
  }

  static Interval pad(Interval x, int steps) {
    for (int step = 0; step < steps; ++step) {
      x = {std::nextafter(x.lo, -HUGE_VAL), std::nextafter(x.hi, HUGE_VAL)};
    }
    return x;
  }
};
