#include "common/opencl.h"

#include "common/system.h"

#include <stdio.h>
#include <string.h>

#define SPACES " \t\r\n"

// Whose hardware a missing extension speaks for.
typedef enum {
  SPEAKS_FOR_CPU,     // Jobs reach a CPU device through OpenCL alone.
  SPEAKS_UNLESS_CUDA, // CUDA and HIP may offer what OpenCL leaves out.
  SPEAKS_IF_NATIVE,   // The vendor's own driver always lists it.
} Silence;

static const struct {
  const char *name;
  const char *extension; // NULL where OpenCL has none.
  Silence silence;
} capabilities[] = {
    {"FP64", "cl_khr_fp64", SPEAKS_IF_NATIVE},
    {"Int64Atomics", "cl_khr_int64_base_atomics", SPEAKS_IF_NATIVE},
    {"FP16", "cl_khr_fp16", SPEAKS_UNLESS_CUDA},
    {"BF16", "cl_intel_bfloat16_conversions", SPEAKS_FOR_CPU},
    {"TF32", NULL, SPEAKS_FOR_CPU},
    {"FP8", NULL, SPEAKS_FOR_CPU},
    {"FP4", NULL, SPEAKS_FOR_CPU},
};

const char *gkg_cl_next_word(const char *text, size_t *length) {
  text += strspn(text, SPACES);
  *length = strcspn(text, SPACES);
  return *length ? text : NULL;
}

bool gkg_cl_has_extension(const char *extensions, const char *name) {
  size_t length = 0;
  for (const char *word = extensions; (word = gkg_cl_next_word(word, &length));
       word += length) {
    if (length == strlen(name) && memcmp(word, name, length) == 0) {
      return true;
    }
  }
  return false;
}

static bool silence_speaks(const GkgClTraits *traits, Silence silence) {
  const bool has_cuda_or_hip =
      traits->vendor == GKG_VENDOR_NVIDIA || traits->vendor == GKG_VENDOR_AMD ||
      gkg_cl_has_extension(traits->extensions, GKG_CL_NV_ATTRIBUTES) ||
      gkg_cl_has_extension(traits->extensions, GKG_CL_AMD_ATTRIBUTES);
  return traits->cpu || (!traits->layered &&
                         (silence == SPEAKS_IF_NATIVE ||
                          (silence == SPEAKS_UNLESS_CUDA && !has_cuda_or_hip)));
}

const char *gkg_cl_capability(const GkgClTraits *traits, size_t index,
                              const char **relation) {
  if (index >= GKG_COUNT(capabilities)) {
    return NULL;
  }
  const char *extension = capabilities[index].extension;
  *relation = extension && gkg_cl_has_extension(traits->extensions, extension)
                  ? "supports"
              : silence_speaks(traits, capabilities[index].silence) ? "lacks"
                                                                    : NULL;
  return capabilities[index].name;
}

const char *gkg_cl_vendor_name(uint32_t vendor) {
  return vendor == GKG_VENDOR_NVIDIA  ? "NVIDIA"
         : vendor == GKG_VENDOR_AMD   ? "AMD"
         : vendor == GKG_VENDOR_INTEL ? "Intel"
                                      : NULL;
}

bool gkg_cl_uuid(const uint8_t bytes[GKG_UUID_BYTES], uint32_t vendor,
                 char uuid[GKG_UUID_SIZE]) {
  char text[GKG_UUID_BYTES + 1] = {0};
  memcpy(text, bytes, GKG_UUID_BYTES);
  // XX is ROCm's mark for a card that has no serial.
  if ((vendor == GKG_VENDOR_AMD && strcmp(text, "XX") == 0) ||
      !gkg_uuid_format(bytes, false, uuid)) {
    return false;
  }
  if (vendor == GKG_VENDOR_AMD &&
      strspn(text, "0123456789abcdef") == GKG_UUID_BYTES) {
    // ROCm gives the serial as text, and its tools write it so.
    snprintf(uuid, GKG_UUID_SIZE, "GPU-%s", text);
  }
  return true;
}

// ROCm's device name is the target and its features: gfx90a:sramecc+:xnack-.
size_t gkg_cl_target_length(const char *name) {
  if (strncmp(name, "gfx", 3) != 0) {
    return 0;
  }
  const size_t length = 3 + strspn(name + 3, "0123456789abcdef");
  return length >= 6 && length <= 7 && strchr(": ", name[length]) ? length : 0;
}

bool gkg_cl_is_layer(const char *platform) {
  static const char *const layers[] = {"Portable Computing Language", "Clover",
                                       "rusticl", "clvk", "OpenCLOn12"};
  for (size_t i = 0; i < GKG_COUNT(layers); ++i) {
    if (strcmp(platform, layers[i]) == 0) {
      return true;
    }
  }
  return false;
}

size_t gkg_cl_trim_version(const char **version) {
  *version += strncmp(*version, "OpenCL ", 7) == 0 ? 7 : 0;
  // PoCL goes on, after two spaces, with the options it was built with.
  const char *options = strstr(*version, "  ");
  return strnlen(*version, options ? (size_t)(options - *version) : 256);
}

void gkg_cl_platform_key(const char *platform, char key[GKG_CL_KEY_SIZE]) {
  size_t length = 0;
  bool gap = false;
  for (const char *at = platform; at && *at && length + 2 < GKG_CL_KEY_SIZE;
       ++at) {
    const char lower = (char)(*at | 0x20);
    if ((lower < 'a' || lower > 'z') && (*at < '0' || *at > '9')) {
      gap = length > 0;
      continue;
    }
    if (gap) {
      key[length++] = '-';
    }
    key[length++] = lower;
    gap = false;
  }
  snprintf(key + length, GKG_CL_KEY_SIZE - length, "%s",
           length ? "" : "unnamed");
}
