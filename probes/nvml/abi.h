// The part of NVML's binary interface that the probe uses, so that building
// needs no CUDA toolkit. Every function returns a status; a device is a
// pointer.
#ifndef GKG_NVML_ABI_H
#define GKG_NVML_ABI_H

enum {
  NVML_SUCCESS = 0,
  NVML_INVALID_ARGUMENT = 2,
  NVML_NOT_SUPPORTED = 3,
  NVML_NO_PERMISSION = 4,
  NVML_NOT_FOUND = 6,
  NVML_INSUFFICIENT_SIZE = 7,
  NVML_DRIVER_NOT_LOADED = 9,
  NVML_FUNCTION_NOT_FOUND = 13,
  NVML_GPU_IS_LOST = 15,
  NVML_RESET_REQUIRED = 16,
  NVML_OPERATING_SYSTEM = 17,
  NVML_VERSION_MISMATCH = 18,
};

enum {
  NVML_TEMPERATURE_GPU = 0,
  NVML_CLOCK_SM = 1,
  NVML_ERRORS_UNCORRECTED = 1,
  NVML_ERRORS_SINCE_DRIVER_LOAD = 0,
  NVML_TEXT_SIZE = 96,
};

/// The `version` member of a versioned structure.
#define NVML_VERSION(Type, number) ((unsigned)sizeof(Type) | (number) << 24U)

typedef struct {
  unsigned long long total, free, used;
} NvmlMemory;

typedef struct {
  unsigned version;
  unsigned long long total, reserved, free, used;
} NvmlMemory2;

typedef struct {
  unsigned gpu, memory;
} NvmlUtilisation;

typedef struct {
  char legacy_id[16];
  unsigned domain, bus, device, product, subsystem;
  char id[32];
} NvmlPci;

typedef struct {
  unsigned version;
  int sensor, temperature;
} NvmlTemperature;

typedef struct {
  unsigned multiprocessors, engines[5], gpu_slices, compute_slices;
  unsigned long long memory_mib;
} NvmlAttributes;

#endif
