#include "common/throttle.h"

#include "base/status.h"

const char *gkg_throttle_name(unsigned bit) {
  static const char *const names[] = {"gpu_idle",
                                      "applications_clocks_setting",
                                      "sw_power_cap",
                                      "hw_slowdown",
                                      "sync_boost",
                                      "sw_thermal_slowdown",
                                      "hw_thermal_slowdown",
                                      "hw_power_brake_slowdown",
                                      "display_clock_setting"};
  return bit < GKG_COUNT(names) ? names[bit] : NULL;
}
