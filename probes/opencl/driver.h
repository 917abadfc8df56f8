// Walks over one driver's devices and asks them questions.
#ifndef GKG_OPENCL_DRIVER_H
#define GKG_OPENCL_DRIVER_H

#include "opencl/opencl.h"

// The headers of 3.0 name every query; only functions of 1.1 are called.
#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl_ext.h>

typedef struct {
  GkgChannel channel;
  cl_platform_id platform;
  cl_device_id id;
  unsigned platform_index;
  unsigned index; ///< Among all the devices of the driver.
} GkgClDevice;

typedef struct {
  cl_uint code;
  const char *name;
} GkgClQuery;

#define GKG_CL(code) ((GkgClQuery){code, #code})

typedef void (*GkgClVisitor)(const GkgClDevice *device, void *context);

/// Loads `icd` and no other driver, and visits each of its devices. What
/// stands in the way gets a note.
void gkg_cl_visit(GkgChannel channel, GkgIcd icd, GkgClVisitor visit,
                  void *context);

/// Fills `value`. False unless the driver answers with exactly `size` bytes.
bool gkg_cl_value(const GkgClDevice *device, GkgClQuery query, void *value,
                  size_t size);

/// Replace `text` with the answer. It is empty when they return false.
bool gkg_cl_text(const GkgClDevice *device, GkgClQuery query, GkgBuffer *text);
bool gkg_cl_platform_text(const GkgClDevice *device, GkgClQuery query,
                          GkgBuffer *text);

/// The name of an OpenCL error, for a note.
const char *gkg_cl_error_name(cl_int code);

#endif
