// Arithmetic rates, with the kernels of arithmetic.cl.
#include "opencl/bench_tests.h"

#include "common/opencl.h"
#include "common/system.h"

// As the kernel has them.
enum { CHAINS = 12, STEPS = 16, STARTS = 64 };
// A half counts exactly up to 2,048.
enum { MOST_ROUNDS = 1024 };
// Enough to fill a GPU's unit, and to even out the load on a CPU's.
enum { LEAST_GROUPS_PER_UNIT = 8, MOST_ITEMS = 1 << 23 };

typedef struct {
  GkgBench *bench;
  cl_kernel kernels[GKG_BENCH_WIDTHS];
  cl_mem sums;
  size_t room;           ///< How many sums there can be.
  cl_uint width, rounds; ///< Of the latest run.
} Chains;

static cl_uint expected_sum(const void *context, cl_uint item) {
  const Chains *chains = context;
  const cl_uint width = chains->width;
  return CHAINS * width * (item % STARTS + chains->rounds) +
         CHAINS * (width * (width - 1) / 2) +
         width * (CHAINS * (CHAINS - 1) / 2) + chains->bench->salt;
}

static size_t clamp(double value, size_t least, size_t most) {
  return value > (double)most    ? most
         : value > (double)least ? (size_t)value
         : least < most          ? least
                                 : most;
}

// More work first lengthens the chains, and then adds a group to every unit.
static void choose_work(Chains *chains, size_t group, double amount,
                        GkgTrial *trial) {
  const double round = 2.0 * CHAINS * STEPS * chains->width;
  const size_t wave = group * chains->bench->units;
  const size_t waves = clamp(amount / (round * MOST_ROUNDS * (double)wave),
                             LEAST_GROUPS_PER_UNIT, chains->room / wave);
  trial->items = waves ? waves * wave : chains->room / group * group;
  chains->rounds =
      (cl_uint)clamp(amount / (round * (double)trial->items), 1, MOST_ROUNDS);
  trial->amount = round * chains->rounds * (double)trial->items;
}

static bool run_chains(void *context, GkgVariant variant, double amount,
                       GkgTrial *trial) {
  static const cl_int factor = -1;
  static const cl_int term = 3;
  Chains *chains = context;
  GkgClSession *cl = &chains->bench->cl;
  cl_kernel kernel = chains->kernels[variant.width_index];
  chains->width = 1U << variant.width_index;
  choose_work(chains, variant.group, amount, trial);
  return GKG_CL_ARGUMENT(cl, kernel, 0, chains->sums) &&
         GKG_CL_ARGUMENT(cl, kernel, 1, chains->bench->salt) &&
         GKG_CL_ARGUMENT(cl, kernel, 2, chains->rounds) &&
         GKG_CL_ARGUMENT(cl, kernel, 3, factor) &&
         GKG_CL_ARGUMENT(cl, kernel, 4, term) &&
         gkg_cl_run(cl, kernel, trial->items, variant.group, &trial->times) &&
         gkg_bench_verify(chains->bench, chains->sums, trial->items,
                          expected_sum, chains);
}

// The sums lie on the device and on the host, which may be the same memory.
static bool create_sums(Chains *chains) {
  GkgBench *bench = chains->bench;
  const uint64_t limits[] = {bench->order.device_bytes / 2,
                             bench->order.host_bytes, bench->largest_buffer};
  chains->room = MOST_ITEMS;
  for (size_t i = 0; i < GKG_COUNT(limits); ++i) {
    const uint64_t room = limits[i] / sizeof(cl_uint);
    chains->room = room < chains->room ? room : chains->room;
  }
  return gkg_cl_buffer(&bench->cl, CL_MEM_WRITE_ONLY,
                       chains->room * sizeof(cl_uint), &chains->sums);
}

// A CPU is likeliest to want its own vectors, and a GPU to pair two values.
static GkgVariant first_variant(const GkgBench *bench, GkgClQuery native) {
  GkgVariant variant = {1, 256};
  cl_uint width = 0;
  if (bench->cpu) {
    gkg_cl_value(bench->cl.device, native, &width, sizeof width);
    variant = (GkgVariant){0, 64};
  }
  while (variant.width_index + 1 < GKG_BENCH_WIDTHS &&
         1U << variant.width_index < width) {
    ++variant.width_index;
  }
  return variant;
}

static void measure(GkgBench *bench, GkgSamples *samples, const char *options,
                    GkgClQuery native) {
  Chains chains = {bench};
  const GkgTunable tunable = {chains.kernels, first_variant(bench, native),
                              false, run_chains, &chains};
  cl_program program = NULL;
  const bool ran =
      gkg_bench_build(bench, "arithmetic.cl", options, &program) &&
      gkg_bench_kernels(bench, program, "chains", chains.kernels) &&
      create_sums(&chains) && gkg_bench_tune(bench, &tunable, samples);
  gkg_samples_send(bench, samples, ran);
}

static bool is_offered(const GkgBench *bench, const char *title,
                       const char *extension) {
  GkgBuffer list = {0};
  gkg_cl_text(bench->cl.device, GKG_CL(CL_DEVICE_EXTENSIONS), &list);
  const bool offered = gkg_cl_has_extension(gkg_buffer_text(&list), extension);
  gkg_buffer_free(&list);
  if (!offered) {
    gkg_channel_printf(bench->channel, GKG_RECORD_PROGRESS, "",
                       "%-16s not measured: the driver does not offer %s",
                       title, extension);
  }
  return offered;
}

void gkg_bench_fp32(GkgBench *bench) {
  measure(bench, &(GkgSamples){"measuredFP32", "fp32", "GFLOP/s"},
          "-DTYPE=float", GKG_CL(CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT));
}

void gkg_bench_fp64(GkgBench *bench) {
  if (is_offered(bench, "fp64", "cl_khr_fp64")) {
    measure(bench, &(GkgSamples){"measuredFP64", "fp64", "GFLOP/s"},
            "-DTYPE=double -DNEEDS_FP64",
            GKG_CL(CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE));
  }
}

// NVIDIA's compiler takes halves under drivers that do not list the extension.
void gkg_bench_fp16(GkgBench *bench) {
  cl_uint vendor = 0;
  gkg_cl_value(bench->cl.device, GKG_CL(CL_DEVICE_VENDOR_ID), &vendor,
               sizeof vendor);
  if (vendor == GKG_VENDOR_NVIDIA || is_offered(bench, "fp16", "cl_khr_fp16")) {
    measure(bench, &(GkgSamples){"measuredFP16", "fp16", "GFLOP/s"},
            "-DTYPE=half -DNEEDS_FP16",
            GKG_CL(CL_DEVICE_NATIVE_VECTOR_WIDTH_HALF));
  }
}

void gkg_bench_integer(GkgBench *bench) {
  measure(bench, &(GkgSamples){"measuredInteger", "integer", "GOP/s"},
          "-DTYPE=uint", GKG_CL(CL_DEVICE_NATIVE_VECTOR_WIDTH_INT));
}
