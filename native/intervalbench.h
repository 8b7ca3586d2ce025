/* The C interface between intervalbench and an interval library. */
#ifndef INTERVALBENCH_H
#define INTERVALBENCH_H

#include <stddef.h>
#include <stdint.h>

#define IB_ABI_VERSION 1

/* One input interval for each sample. The two arrays may be the same. */
typedef struct {
  const double *lo;
  const double *hi;
} ib_column;

/* Computes [lo[i], hi[i]] from row i of each operand, for begin <= i < end.
   Returns 0, or 1 if the library threw an exception. */
typedef int (*ib_function)(const ib_column *operands, double *lo, double *hi, size_t begin, size_t end);

typedef struct {
  /* The name of an operator, such as "add", or the canonical form of a whole expression. */
  const char *key;
  /* Null if the library lacks an operator that it needs. */
  ib_function function;
} ib_kernel;

typedef struct {
  uint32_t abi_version; /* IB_ABI_VERSION */
  const char *name;
  const char *version;
  const char *compiler;
  const char *flags;
  /* Called once, before any kernel, in the default floating-point environment. Every kernel is entered in the
     environment that it leaves. */
  void (*setup)(void);
  size_t kernel_count;
  const ib_kernel *kernels;
} ib_library;

#endif
