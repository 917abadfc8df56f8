// The reasons why NVIDIA's driver holds a card's clocks down.
#ifndef GKG_COMMON_THROTTLE_H
#define GKG_COMMON_THROTTLE_H

/// The gpu:throttleReason for `bit` of the driver's mask; NULL past the last.
const char *gkg_throttle_name(unsigned bit);

#endif
