// What OpenCL's answers mean, whether a driver gives them or clinfo quotes
// them.
#ifndef GKG_COMMON_OPENCL_H
#define GKG_COMMON_OPENCL_H

#include "common/identity.h"

#include <stddef.h>

#define GKG_CL_KHR_UUID "cl_khr_device_uuid"
#define GKG_CL_KHR_PCI "cl_khr_pci_bus_info"
#define GKG_CL_NV_ATTRIBUTES "cl_nv_device_attribute_query"
#define GKG_CL_AMD_ATTRIBUTES "cl_amd_device_attribute_query"

enum { GKG_CL_KEY_SIZE = 64 };

typedef struct {
  const char *extensions; ///< Separated by white space.
  uint32_t vendor;        ///< The PCI vendor of a card, else 0.
  bool cpu;
  bool layered; ///< Its platform is not the vendor's own.
} GkgClTraits;

/// Returns the next word and its length, or NULL at the end.
const char *gkg_cl_next_word(const char *text, size_t *length);

bool gkg_cl_has_extension(const char *extensions, const char *name);

/// The name of capability number `index` in the gpu: namespace; NULL past the
/// last. `*relation` is "supports", "lacks", or NULL if OpenCL cannot tell.
const char *gkg_cl_capability(const GkgClTraits *traits, size_t index,
                              const char **relation);

/// One name per vendor, whichever way its drivers spell it. NULL if not known.
const char *gkg_cl_vendor_name(uint32_t vendor);

/// As gkg_uuid_format, allowing for ROCm's serial numbers.
bool gkg_cl_uuid(const uint8_t bytes[GKG_UUID_BYTES], uint32_t vendor,
                 char uuid[GKG_UUID_SIZE]);

/// The length of the gfx target that a device's name starts with, or 0.
size_t gkg_cl_target_length(const char *name);

/// Whether the platform drives other vendors' cards.
bool gkg_cl_is_layer(const char *platform);

/// Moves `*version` to the part of a platform's version that is worth keeping,
/// and returns its length.
size_t gkg_cl_trim_version(const char **version);

/// "NVIDIA CUDA" becomes nvidia-cuda. `platform` may be NULL.
void gkg_cl_platform_key(const char *platform, char key[GKG_CL_KEY_SIZE]);

#endif
