/* A sound plugin with `+ - *` and roots, into which flags plant faults that depend on the call.

     WRONG   a condition under which a row's sum is rounded to nearest instead of outwards
     FAULT   a statement that each row of a sum runs first

   Both may use the row `i`, the call's `begin`, `end` and length `n`, the operands `x`, and `seen`, the number of rows
   before this one. */

#include <fenv.h>
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "intervalbench.h"

#ifndef WRONG
#define WRONG 0
#endif
#ifndef FAULT
#define FAULT
#endif

static void crash(void) { raise(SIGSEGV); }

static int add(const ib_column *x, double *lo, double *hi, size_t begin, size_t end) {
  static size_t seen = 0;
  const size_t n = end - begin;
  for (size_t i = begin; i < begin + n; ++i, ++seen) {
    FAULT;
    lo[i] = x[0].lo[i] + x[1].lo[i];
    hi[i] = x[0].hi[i] + x[1].hi[i];
    if (!(WRONG)) {
      lo[i] = nextafter(lo[i], -INFINITY);
      hi[i] = nextafter(hi[i], INFINITY);
    }
  }
  return 0;
}

static int mul(const ib_column *x, double *lo, double *hi, size_t begin, size_t end) {
  for (size_t i = begin; i < end; ++i) {
    const double a = x[0].lo[i], b = x[0].hi[i], c = x[1].lo[i], d = x[1].hi[i];
    const int is_bounded = isfinite(b - a) && isfinite(d - c);
    lo[i] = is_bounded ? nextafter(fmin(fmin(a * c, a * d), fmin(b * c, b * d)), -INFINITY) : -INFINITY;
    hi[i] = is_bounded ? nextafter(fmax(fmax(a * c, a * d), fmax(b * c, b * d)), INFINITY) : INFINITY;
  }
  return 0;
}

static int sub(const ib_column *x, double *lo, double *hi, size_t begin, size_t end) {
  for (size_t i = begin; i < end; ++i) {
    const double least = nextafter(x[0].lo[i] - x[1].hi[i], -INFINITY);
    hi[i] = nextafter(x[0].hi[i] - x[1].lo[i], INFINITY);
    lo[i] = least;
  }
  return 0;
}

/* It refuses what it may: an operand that is unbounded or reaches below zero. */
static int root(const ib_column *x, double *lo, double *hi, size_t begin, size_t end) {
  for (size_t i = begin; i < end; ++i) {
    if (!(x->lo[i] >= 0 && x->hi[i] < INFINITY)) {
      abort();
    }
    lo[i] = nextafter(sqrt(x->lo[i]), -INFINITY);
    hi[i] = nextafter(sqrt(x->hi[i]), INFINITY);
  }
  return 0;
}

static const ib_kernel kernels[] = {{"add", add}, {"sub", sub}, {"mul", mul}, {"sqrt", root}};
static const ib_library library = {IB_ABI_VERSION, "batched", "1.0", NULL, NULL, NULL, 4, kernels};

const ib_library *intervalbench_plugin(void) { return &library; }
