// Reads memory as fast as a device can. The build defines FETCHES and STRIDE.

// Gives word number n the value n * STRIDE + salt.
kernel void fill(global uint *words, uint first, uint salt) {
  const uint place = first + (uint)get_global_id(0);
  words[place] = place * STRIDE + salt;
}

// Each work-item adds up FETCHES vectors. No load depends on another, so all
// can be in flight at once. The three steps make the access pattern.
#define READ(width)                                                            \
  kernel void read_##width(global const VECTOR_##width(uint) *restrict data,   \
                           global uint *restrict sums, uint salt,              \
                           uint group_step, uint item_step, uint fetch_step) { \
    data += get_group_id(0) * group_step + get_local_id(0) * item_step;        \
    VECTOR_##width(uint) sum = 0;                                              \
    _Pragma("unroll") for (size_t fetch = 0; fetch < FETCHES; ++fetch) {       \
      sum += data[fetch * fetch_step];                                         \
    }                                                                          \
    sums[get_global_id(0)] = SUM_##width(sum) + salt;                          \
  }

EACH_WIDTH(READ)
