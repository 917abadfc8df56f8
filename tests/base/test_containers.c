#include "base/arena.h"
#include "base/buffer.h"
#include "base/tuples.h"
#include "base/vector.h"
#include "check.h"

static void buffer_grows_and_stays_terminated(void **state) {
  (void)state;
  GkgBuffer buffer = {0};
  assert_string_equal(gkg_buffer_text(&buffer), "");
  for (int i = 0; i < 1000; ++i) {
    gkg_buffer_printf(&buffer, "%03d,", i);
  }
  assert_int_equal(buffer.length, 4000);
  assert_string_equal(buffer.data + 3992, "998,999,");
  gkg_buffer_truncate(&buffer, 4);
  gkg_buffer_add_utf8(&buffer, 0xe9);
  gkg_buffer_add_utf8(&buffer, 0x20ac);
  gkg_buffer_add_utf8(&buffer, 0x1f600);
  assert_string_equal(buffer.data, "000,\xc3\xa9\xe2\x82\xac\xf0\x9f\x98\x80");
  gkg_buffer_free(&buffer);
}

static void buffer_remembers_a_failure(void **state) {
  (void)state;
  GkgBuffer buffer = {0};
  GkgError error;
  gkg_buffer_add_text(&buffer, "kept");
  assert_false(gkg_buffer_reserve(&buffer, SIZE_MAX - 1));
  gkg_buffer_add_text(&buffer, "lost");
  assert_string_equal(gkg_buffer_text(&buffer), "kept");
  assert_int_equal(gkg_buffer_status(&buffer, &error), GKG_NO_MEMORY);
  gkg_buffer_free(&buffer);
}

static void vector_keeps_its_items_when_it_cannot_grow(void **state) {
  (void)state;
  GkgNumbers numbers = {0};
  GkgError error;
  for (uint32_t i = 0; i < 1000; ++i) {
    assert_ok(GKG_PUSH(numbers, &error, i * i), error);
  }
  assert_false(GKG_RESERVE(numbers, SIZE_MAX / 2));
  assert_int_equal(numbers.count, 1000);
  for (uint32_t i = 0; i < numbers.count; ++i) {
    assert_int_equal(numbers.items[i], i * i);
  }
  free(numbers.items);
}

static void arena_gives_zeroed_aligned_room_that_never_moves(void **state) {
  (void)state;
  enum { COUNT = 300, LARGEST = 200000 };
  static const char zeros[LARGEST];
  GkgArena arena = {0};
  uint64_t seed = 1;
  // The second round reuses what the first one filled.
  for (int round = 0; round < 2; ++round) {
    unsigned char *rooms[COUNT];
    size_t sizes[COUNT];
    for (size_t i = 0; i < COUNT; ++i) {
      sizes[i] = 1 + random_below(&seed, i % 50 == 49 ? LARGEST : 500);
      rooms[i] = gkg_arena_array(&arena, sizes[i], 1);
      assert_non_null(rooms[i]);
      assert_int_equal((uintptr_t)rooms[i] % 8, 0);
      assert_int_equal(memcmp(rooms[i], zeros, sizes[i]), 0);
      memset(rooms[i], (int)(i % 255 + 1), sizes[i]);
    }
    for (size_t i = 0; i < COUNT; ++i) {
      assert_int_equal(rooms[i][0], i % 255 + 1);
      assert_int_equal(rooms[i][sizes[i] - 1], i % 255 + 1);
    }
    gkg_arena_reset(&arena);
  }
  assert_string_equal(gkg_arena_copy(&arena, "abcdef", 3), "abc");
  assert_null(gkg_arena_array(&arena, SIZE_MAX / 2, 4));
  gkg_arena_free(&arena);
}

static void tuples_are_numbered_in_order_of_arrival(void **state) {
  (void)state;
  enum { SIDE = 40 };
  GkgTuples set = {.width = 2};
  GkgError error;
  uint64_t seed = 2;
  for (int round = 0; round < 3; ++round) {
    uint32_t model[SIDE][SIDE];
    uint32_t count = 0;
    memset(model, 0xff, sizeof model);
    for (int step = 0; step < (round == 1 ? 5 : 3000); ++step) {
      const uint32_t tuple[] = {random_below(&seed, SIDE),
                                random_below(&seed, SIDE)};
      uint32_t *expected = &model[tuple[0]][tuple[1]];
      uint32_t position = 0;
      assert_int_equal(gkg_tuples_find(&set, tuple), *expected);
      *expected = *expected == GKG_NOT_FOUND ? count++ : *expected;
      assert_ok(gkg_tuples_add(&set, tuple, &position, &error), error);
      assert_int_equal(position, *expected);
      assert_int_equal(set.count, count);
      assert_memory_equal(gkg_tuples_at(&set, position), tuple, sizeof tuple);
    }
    gkg_tuples_clear(&set);
  }
  gkg_tuples_free(&set);
}

static void there_is_one_tuple_of_no_width(void **state) {
  (void)state;
  GkgTuples set = {.width = 0};
  GkgError error;
  const uint32_t nothing[1] = {0};
  assert_false(gkg_tuples_has(&set, nothing));
  assert_ok(gkg_tuples_add(&set, nothing, NULL, &error), error);
  assert_ok(gkg_tuples_add(&set, nothing, NULL, &error), error);
  assert_int_equal(set.count, 1);
  gkg_tuples_free(&set);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(buffer_grows_and_stays_terminated),
      cmocka_unit_test(buffer_remembers_a_failure),
      cmocka_unit_test(vector_keeps_its_items_when_it_cannot_grow),
      cmocka_unit_test(arena_gives_zeroed_aligned_room_that_never_moves),
      cmocka_unit_test(tuples_are_numbered_in_order_of_arrival),
      cmocka_unit_test(there_is_one_tuple_of_no_width),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
