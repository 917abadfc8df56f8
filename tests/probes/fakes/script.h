// The environment variable that tells a fake driver what to show and how to
// misbehave. README.md describes it.
#ifndef GKG_TESTS_FAKES_SCRIPT_H
#define GKG_TESTS_FAKES_SCRIPT_H

#include <stdbool.h>
#include <stdint.h>

#define EXPORT __attribute__((visibility("default")))
#define MIB (1ULL << 20)

/// In place of a device's number, for the settings of the whole driver.
enum { DRIVER = -1, MOST_DEVICES = 32 };

int script_devices(void);

/// The device's setting, else the driver's, else `fallback`. The text lasts
/// until the next call of any function here.
const char *script_text(int device, const char *key, const char *fallback);
uint64_t script_number(int device, const char *key, uint64_t fallback);
bool script_has(int device, const char *key);

/// Acts out the faults set for `call`. Returns the status that it must fail
/// with, which is `refusal` unless the script gives one, or 0.
int script_enter(int device, const char *call, int refusal);

#endif
