// A made-up machine to probe. It starts with no driver and an empty /sys,
// whatever hardware the real one has.
#ifndef GKG_TESTS_PROBES_MACHINE_H
#define GKG_TESTS_PROBES_MACHINE_H

#include "check.h"

#include "base/buffer.h"

#include <gkg/probe.h>

#include <stdlib.h>

#define FAKE_ICD GKG_BINARY_DIR "/fakes/fake_icd.so"
#define FAKE_NVML GKG_BINARY_DIR "/fakes/fake_nvml.so"

/// The key of the device that the fakes give `uuid=0xNN`.
#define GPU_UUID(nn) "GPU-fa000000-0000-0000-0000-0000000000" nn
#define MIG_UUID(nn) "MIG-fa000000-0000-0000-0000-0000000000" nn

/// The key of the fake ICD's first device when it has no identity.
#define ANONYMOUS "opencl:fake-platform:0"

#define NVIDIA_ICD "platform=NVIDIA CUDA,vendor_id=0x10de"

/// What a test starts from and what its last probe found.
typedef struct {
  char folder[64];
  GkgProbeOptions options;
  GkgError error;
  /// One line per statement: "SUBJECT PROPERTY VALUE @CALL". IRIs are shortened
  /// to a local name, a device's key, or KIND:KEY.
  GkgBuffer facts;
  GkgBuffer notes;
} Machine;

extern Machine machine;

int machine_set_up(void **state);
int machine_tear_down(void **state);

#define machine_test(test)                                                     \
  cmocka_unit_test_setup_teardown(test, machine_set_up, machine_tear_down)

/// The body of main(), which also serves the probe's children.
#define MACHINE_MAIN(argc, argv, tests)                                        \
  int exit_code = 0;                                                           \
  return gkg_probe_child(argc, argv, &exit_code)                               \
             ? exit_code                                                       \
             : cmocka_run_group_tests(tests, NULL, NULL)

/// A path in the machine's folder. It lasts for the next few calls.
const char *machine_path(const char *name);

/// Creates a file and the folders above it.
void machine_write(const char *name, const char *text);

void add_nvml(const char *script);

/// Registers a copy of the fake ICD. `name` is in upper case.
void add_icd(const char *name, const char *script);

/// Registers a real driver, or skips the test if it is not installed.
void add_pocl(void);
void add_oclgrind(void);

/// Adds cardN to sysfs, at `address`, with files as "name=text" up to a NULL.
void add_card(int number, const char *address, ...);

GkgStatus try_probe(void);

/// Probes, and checks what holds of every probe's statements.
void probe(void);

/// The value of a fact, or NULL. `subject` may end in * to match a prefix. It
/// lasts until the next call.
const char *value_of(const char *subject, const char *property);
uint64_t number_of(const char *subject, const char *property);

/// How many statements hold `text`.
size_t count_facts(const char *text);

#define facts() gkg_buffer_text(&machine.facts)
#define notes() gkg_buffer_text(&machine.notes)

/// `text` is "SUBJECT PROPERTY VALUE".
#define assert_fact(text) assert_contains(facts(), "\n" text " @")
#define assert_no_fact(text) assert_int_equal(count_facts("\n" text " "), 0)
#define assert_devices(count)                                                  \
  assert_int_equal(                                                            \
      count_facts(" host host @") - count_facts(" type Report @"), count)
#define assert_note(text) assert_contains(notes(), text)
#define assert_no_notes() assert_string_equal(notes(), "")

#endif
