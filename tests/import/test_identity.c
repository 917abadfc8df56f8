#include "base/status.h"
#include "check.h"
#include "common/identity.h"

#define UUID "1a2b3c4d-0001-4000-8000-00000000000a"

static void uuids_have_one_spelling(void **state) {
  (void)state;
  static const char *const cases[][2] = {
      {"GPU-" UUID, "GPU-" UUID},
      {"gpu-1A2B3C4D-0001-4000-8000-00000000000A", "GPU-" UUID},
      {"1a2b3c4d00014000800000000000000a", "GPU-" UUID},
      {"MIG-" UUID, "MIG-" UUID},
      {"MIG-GPU-" UUID "/13/0", "MIG-GPU-" UUID "/13/0"},
  };
  char uuid[GKG_UUID_SIZE];
  for (size_t i = 0; i < GKG_COUNT(cases); ++i) {
    assert_true(gkg_uuid_parse(cases[i][0], uuid));
    assert_string_equal(uuid, cases[i][1]);
  }
  const uint8_t bytes[GKG_UUID_BYTES] = {0x1a, 0x2b, 0x3c, 0x4d, 0,
                                         1,    0x40, 0,    0x80, [15] = 0x0a};
  assert_true(gkg_uuid_format(bytes, false, uuid));
  assert_string_equal(uuid, "GPU-" UUID);
}

static void placeholders_are_no_uuids(void **state) {
  (void)state;
  static const char *const cases[] = {
      "",
      "N/A",
      "GPU-00000000-0000-0000-0000-000000000000",
      "GPU-ffffffff-ffff-ffff-ffff-ffffffffffff",
      "GPU-xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx",
      "GPU-1a2b3c4d-REDACTED",
      "GPU-1a2b3c4d-0001-4000-8000-00000000000a0",
      "MIG-GPU-1a2b3c4d-0001-4000-8000-00000000000a/1",
  };
  char uuid[GKG_UUID_SIZE];
  for (size_t i = 0; i < GKG_COUNT(cases); ++i) {
    assert_false(gkg_uuid_parse(cases[i], uuid));
  }
}

static void addresses_have_one_spelling(void **state) {
  (void)state;
  static const char *const same[] = {"00000000:3B:00.0", "0000:3b:00.0",
                                     "3b:00.0", "0000:3b:00", "0:3B:0.0"};
  static const char *const wrong[] = {
      "",           "N/A",        "3b",           "0000:00:00.0",
      "0:100:00.0", "0:3b:20.0",  "0:3b:00.8",    "0:3b:00.0x",
      "0:3b:00.",   "0:0:3b:0.0", "100000000:1:0"};
  char address[GKG_PCI_SIZE];
  for (size_t i = 0; i < GKG_COUNT(same); ++i) {
    assert_true(gkg_pci_parse(same[i], address));
    assert_string_equal(address, "0000:3b:00.0");
  }
  for (size_t i = 0; i < GKG_COUNT(wrong); ++i) {
    assert_false(gkg_pci_parse(wrong[i], address));
  }
  assert_true(gkg_pci_parse("0001C0DE:00:1F.7", address));
  assert_string_equal(address, "1c0de:00:1f.7");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(uuids_have_one_spelling),
      cmocka_unit_test(placeholders_are_no_uuids),
      cmocka_unit_test(addresses_have_one_spelling),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
