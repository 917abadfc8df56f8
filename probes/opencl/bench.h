// Microbenchmarks of one OpenCL device.
#ifndef GKG_OPENCL_BENCH_H
#define GKG_OPENCL_BENCH_H

#include "opencl/opencl.h"

typedef struct {
  unsigned tests; ///< Bit N chooses the test that gkg_bench_test_name(N) names.
  uint64_t budget_ns;
  uint64_t device_bytes, host_bytes; ///< The most that it may take of each.
} GkgBenchOrder;

/// Such as "bandwidth". NULL past the last.
const char *gkg_bench_test_name(size_t index);

/// Appends `order` as one argument for a child.
void gkg_bench_order_write(const GkgBenchOrder *order, GkgBuffer *text);

/// Measures the device whose GKG_HINT_KEY is `key`, by an order that was
/// written as above. Sends the facts of each measurement as those of one
/// device, and progress. A test that gives no figure gets a note. As with the
/// calls of opencl.h, a process can make it only once.
void gkg_opencl_bench(GkgChannel channel, GkgIcd icd, const char *key,
                      const char *order);

#endif
