// One time step of bodies under gravity. A body's w is its mass.
//
// A pair takes 18 operations and a reciprocal square root. Each group fetches a
// tile of bodies once for all its items, so arithmetic sets the pace.
#define TILE 64

__kernel __attribute__((reqd_work_group_size(TILE, 1, 1))) void
nbody(__global const float4 *bodies, __global const float4 *velocities,
      __global float4 *next_bodies, __global float4 *next_velocities,
      uint count, float step, float softening) {
  __local float4 tile[TILE];
  const uint i = get_global_id(0);
  const uint lane = get_local_id(0);
  const float4 own = bodies[min(i, count - 1)];
  float3 pull = 0;
  for (uint first = 0; first < count; first += TILE) {
    tile[lane] = first + lane < count ? bodies[first + lane] : (float4)0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint j = 0; j < TILE; ++j) {
      const float3 gap = tile[j].xyz - own.xyz;
      const float inverse =
          rsqrt(gap.x * gap.x + gap.y * gap.y + gap.z * gap.z + softening);
      pull += gap * (tile[j].w * inverse * inverse * inverse);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  if (i < count) {
    const float4 velocity = velocities[i] + (float4)(pull * step, 0);
    next_velocities[i] = velocity;
    next_bodies[i] = own + velocity * step;
  }
}
