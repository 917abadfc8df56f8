// Multiply-adds on TYPE, as fast as a device can. The build defines TYPE, and
// NEEDS_FP64 or NEEDS_FP16 where it is one of those.
//
// The host passes -1 as the factor, so a step turns x into term - x and two
// steps undo each other. The last step of a round takes a term larger by one.
// A value therefore counts its rounds, in whole numbers that even a half holds
// exactly, and the compiler, which knows no argument, must do every step.

#ifdef NEEDS_FP64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif
#ifdef NEEDS_FP16
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#endif

// Lanes that started alike could be computed once.
#define LANES_1 (0)
#define LANES_2 (0, 1)
#define LANES_4 (0, 1, 2, 3)
#define LANES_8 (0, 1, 2, 3, 4, 5, 6, 7)
#define LANES_16 (0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15)

// Twelve independent chains hide the latency of two pipelines, and leave room
// for the factor and terms in sixteen registers.
#define EACH_CHAIN(apply, with)                                                \
  apply(0, with) apply(1, with) apply(2, with) apply(3, with) apply(4, with)   \
  apply(5, with) apply(6, with) apply(7, with) apply(8, with) apply(9, with)   \
  apply(10, with) apply(11, with)

#define START(chain, Vector) Vector x##chain = first + (TYPE)chain;
#define STEP(chain, term) x##chain = x##chain * factor + term;
#define GATHER(chain, Whole) sum += JOIN(convert_, Whole)(x##chain);

#define FOUR_STEPS(last)                                                       \
  EACH_CHAIN(STEP, term) EACH_CHAIN(STEP, term) EACH_CHAIN(STEP, term)         \
  EACH_CHAIN(STEP, last)

#define CHAINS(width)                                                          \
  kernel void chains_##width(global uint *sums, uint salt, uint rounds,        \
                             int factor_given, int term_given) {               \
    typedef VECTOR_##width(TYPE) Vector;                                       \
    const TYPE factor = (TYPE)factor_given;                                    \
    const TYPE term = (TYPE)term_given;                                        \
    const TYPE larger = (TYPE)(term_given + 1);                                \
    const uint item = (uint)get_global_id(0);                                  \
    const Vector first = (Vector)LANES_##width + (TYPE)(item % 64);            \
    EACH_CHAIN(START, Vector)                                                  \
    for (uint left = rounds; left; --left) {                                   \
      FOUR_STEPS(term) FOUR_STEPS(term) FOUR_STEPS(term) FOUR_STEPS(larger)    \
    }                                                                          \
    VECTOR_##width(uint) sum = 0;                                              \
    EACH_CHAIN(GATHER, VECTOR_##width(uint))                                   \
    sums[item] = SUM_##width(sum) + salt;                                      \
  }

EACH_WIDTH(CHAINS)
