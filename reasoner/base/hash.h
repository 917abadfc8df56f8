// Fast hashes for tables. They are not stable across releases.
#ifndef GKG_BASE_HASH_H
#define GKG_BASE_HASH_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

static inline uint64_t gkg_hash_number(uint64_t value) {
  const __uint128_t product =
      (__uint128_t)(value ^ 0x2d358dccaa6c78a5U) * 0x9e3779b97f4a7c15U;
  return (uint64_t)product ^ (uint64_t)(product >> 64);
}

static inline uint64_t gkg_hash_bytes(const char *bytes, size_t length,
                                      uint64_t seed) {
  uint64_t hash = gkg_hash_number(seed ^ ((uint64_t)length << 40));
  uint64_t word = 0;
  if (length < sizeof word) {
    for (size_t i = 0; i < length; ++i) {
      word = word << 8 | (unsigned char)bytes[i];
    }
    return gkg_hash_number(hash ^ word);
  }
  for (size_t i = 0; i + sizeof word < length; i += sizeof word) {
    memcpy(&word, bytes + i, sizeof word);
    hash = gkg_hash_number(hash ^ word);
  }
  memcpy(&word, bytes + length - sizeof word, sizeof word);
  return gkg_hash_number(hash ^ word);
}

#endif
