// Integer arithmetic, so that the host can check every result exactly. Each
// depends on the input, the seed and the work-item's place in the grid.
__kernel void scramble(__global const uint *input, __global uint *output,
                       uint seed) {
  const uint place = get_group_id(0) * get_local_size(0) + get_local_id(0);
  const uint value = (input[get_global_id(0)] ^ seed) * 2654435761u;
  output[get_global_id(0)] = (value ^ (value >> 15)) + place;
}
