// A small sound library, into which flags plant faults.
//
//   FAULT        a statement that sqrt runs on operands below BELOW
//   BEFORE       a statement that sqrt runs before that, on any operand
//   EVERYWHERE   a statement that every operation runs
//   ON_SETUP     a statement for setup
//   ON_LOAD      a statement that runs as the library is loaded

#include <unistd.h>

#include <cfenv>
#include <cmath>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <exception>

#ifndef FAULT
#define FAULT
#endif
#ifndef BEFORE
#define BEFORE
#endif
#ifndef BELOW
#define BELOW 0.02
#endif
#ifndef EVERYWHERE
#define EVERYWHERE
#endif
#ifndef ON_SETUP
#define ON_SETUP
#endif
#ifndef ON_LOAD
#define ON_LOAD
#endif

[[noreturn]] inline void spin() {
  for (volatile int turns = 0;; turns = 1 - turns) {
  }
}

static const bool loaded = [] {
  ON_LOAD;
  return true;
}();

// For faults that depend on what happened before.
static int state = 0;

struct Adapter {
  struct Interval {
    double lo, hi;
  };

  static void setup() { ON_SETUP; }

  static Interval make(double lo, double hi) { return {lo, hi}; }
  static double lower(const Interval& x) { return x.lo; }
  static double upper(const Interval& x) { return x.hi; }

  static Interval add(const Interval& x, const Interval& y) { return widen(x.lo + y.lo, x.hi + y.hi); }
  static Interval sub(const Interval& x, const Interval& y) { return widen(x.lo - y.hi, x.hi - y.lo); }

  static Interval sqrt(const Interval& x) {
    Interval result = widen(std::sqrt(x.lo), std::sqrt(x.hi));
    BEFORE;
    if (x.lo < BELOW) {
      FAULT;
    }
    return result;
  }

  static Interval widen(double lo, double hi) {
    EVERYWHERE;
    return {std::nextafter(lo, -HUGE_VAL), std::nextafter(hi, HUGE_VAL)};
  }
};
