#include "actions/placement.h"
#include "check.h"

enum { POOLS = 2, HOSTS = 4, MOST = 10 };

static GkgPlacement place(const GkgCandidate *devices, size_t count,
                          GkgShape shape) {
  GkgCandidate copies[MOST];
  for (size_t i = 0; i < count; ++i) {
    copies[i] = devices[i];
    copies[i].device = i;
  }
  GkgCandidates candidates = {copies, count, count};
  GkgPlacement placement;
  GkgError error;
  assert_ok(gkg_place(&candidates, shape, &placement, &error), error);
  return placement;
}

/// `expected` has the digit of each device.
static void assert_places(const GkgCandidate *devices, size_t count,
                          GkgShape shape, const char *expected) {
  const GkgPlacement placement = place(devices, count, shape);
  char found[MOST + 1] = "";
  for (size_t i = 0; i < placement.devices.count; ++i) {
    found[i] = (char)('0' + placement.devices.items[i]);
  }
  free(placement.devices.items);
  assert_string_equal(found, expected);
}

static void prefers_healthy_then_small_then_tight(void **state) {
  (void)state;
  const GkgCandidate devices[] = {
      {.host = 1, .size = 80},
      {.host = 2, .size = 40},
      {.host = 2, .size = 40},
      {.host = 3, .size = 40},
      {.host = 4, .size = 16, .concerns = 1},
      {.host = 5, .size = 8, .pool = 1, .last_resort = true}};
  assert_places(devices, 6, (GkgShape){1, 1}, "3");
  assert_places(devices, 6, (GkgShape){2, 1}, "12");
  assert_places(devices + 4, 2, (GkgShape){1, 1}, "0");
  assert_places(devices + 5, 1, (GkgShape){1, 1}, "0");
}

static void prefers_like_devices_and_an_even_spread(void **state) {
  (void)state;
  const GkgCandidate devices[] = {
      {.host = 1, .model = 1}, {.host = 1, .model = 2}, {.host = 1, .model = 2},
      {.host = 1, .model = 2}, {.host = 2, .model = 2}, {.host = 3, .model = 2},
      {.host = 3, .model = 2}};
  assert_places(devices, 7, (GkgShape){3, 1}, "123");
  assert_places(devices, 7, (GkgShape){4, 1}, "0123");
  assert_places(devices, 7, (GkgShape){4, 2}, "1256");
  assert_places(devices, 5, (GkgShape){4, 2}, "1234");
}

/// Whether the devices in `chosen` are of one pool and on so many hosts.
static bool is_valid(const GkgCandidate *devices, unsigned chosen,
                     GkgShape shape) {
  unsigned pools = 0;
  unsigned hosts = 0;
  for (size_t i = 0; i < MOST; ++i) {
    if (chosen >> i & 1) {
      pools |= 1U << devices[i].pool;
      hosts |= 1U << devices[i].host;
    }
  }
  return (size_t)__builtin_popcount(chosen) == shape.devices &&
         __builtin_popcount(pools) == 1 &&
         (size_t)__builtin_popcount(hosts) == shape.hosts;
}

static void finds_a_placement_whenever_one_exists(void **state) {
  (void)state;
  uint64_t seed = 3;
  unsigned placed = 0;
  for (int round = 0; round < 1000; ++round) {
    GkgCandidate devices[MOST];
    for (size_t i = 0; i < MOST; ++i) {
      devices[i] = (GkgCandidate){.pool = random_below(&seed, POOLS)};
      devices[i].host = random_below(&seed, HOSTS);
      devices[i].model = random_below(&seed, 2);
      devices[i].concerns = random_below(&seed, 2);
    }
    GkgShape shape = {1 + random_below(&seed, 7)};
    shape.hosts = 1 + random_below(&seed, HOSTS);
    bool exists = false;
    for (unsigned chosen = 0; chosen < 1U << MOST; ++chosen) {
      exists = exists || is_valid(devices, chosen, shape);
    }
    const GkgPlacement placement = place(devices, MOST, shape);
    unsigned chosen = 0;
    for (size_t i = 0; i < placement.devices.count; ++i) {
      chosen |= 1U << placement.devices.items[i];
    }
    free(placement.devices.items);
    assert_true(exists ? is_valid(devices, chosen, shape) : chosen == 0);
    placed += exists;
  }
  assert_in_range(placed, 200, 800);
}

typedef uint32_t Distances[MOST][MOST];

/// Concerns, the worst link and all links, as one number that orders alike.
static uint64_t cost_of(const GkgCandidate *devices, Distances distances,
                        unsigned chosen) {
  uint64_t concerns = 0;
  uint64_t worst = 0;
  uint64_t total = 0;
  for (size_t i = 0; i < MOST; ++i) {
    concerns += chosen >> i & 1 ? devices[i].concerns : 0;
    for (size_t j = 0; j < i && chosen >> i & 1; ++j) {
      const uint64_t distance = chosen >> j & 1 ? distances[i][j] : 0;
      worst = distance > worst ? distance : worst;
      total += distance;
    }
  }
  return concerns << 32 | worst << 16 | total;
}

static void no_other_choice_is_better_linked(void **state) {
  (void)state;
  uint64_t seed = 5;
  for (int round = 0; round < 200; ++round) {
    GkgCandidate devices[MOST];
    GkgLink links[MOST][MOST];
    Distances distances;
    size_t counts[MOST] = {0};
    for (uint32_t i = 0; i < MOST; ++i) {
      for (uint32_t j = 0; j < i; ++j) {
        distances[i][j] = 1 + random_below(&seed, 5);
        links[i][counts[i]++] = links[j][counts[j]++] =
            (GkgLink){i * MOST + j, distances[i][j]};
      }
      devices[i] = (GkgCandidate){.concerns = !random_below(&seed, 4),
                                  .links = {links[i], MOST - 1}};
    }
    const GkgShape shape = {2 + random_below(&seed, MOST - 1), 1};
    uint64_t best = UINT64_MAX;
    for (unsigned chosen = 0; chosen < 1U << MOST; ++chosen) {
      if ((size_t)__builtin_popcount(chosen) == shape.devices) {
        const uint64_t cost = cost_of(devices, distances, chosen);
        best = cost < best ? cost : best;
      }
    }
    const GkgPlacement placement = place(devices, MOST, shape);
    unsigned chosen = 0;
    for (size_t i = 0; i < placement.devices.count; ++i) {
      chosen |= 1U << placement.devices.items[i];
    }
    free(placement.devices.items);
    assert_int_equal(cost_of(devices, distances, chosen), best);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(prefers_healthy_then_small_then_tight),
      cmocka_unit_test(prefers_like_devices_and_an_even_spread),
      cmocka_unit_test(no_other_choice_is_better_linked),
      cmocka_unit_test(finds_a_placement_whenever_one_exists)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
