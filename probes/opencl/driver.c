#include "opencl/driver.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>

// Larger answers than these come from a broken driver.
enum { MOST_PLATFORMS = 64, MOST_DEVICES = 1024, LONGEST_TEXT = 1 << 20 };

const char *gkg_cl_error_name(cl_int code) {
#define NAMED(error)                                                           \
  case error:                                                                  \
    return #error
  switch (code) {
    NAMED(CL_DEVICE_NOT_FOUND);
    NAMED(CL_DEVICE_NOT_AVAILABLE);
    NAMED(CL_COMPILER_NOT_AVAILABLE);
    NAMED(CL_MEM_OBJECT_ALLOCATION_FAILURE);
    NAMED(CL_OUT_OF_RESOURCES);
    NAMED(CL_OUT_OF_HOST_MEMORY);
    NAMED(CL_BUILD_PROGRAM_FAILURE);
    NAMED(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    NAMED(CL_INVALID_BUILD_OPTIONS);
    NAMED(CL_INVALID_VALUE);
    NAMED(CL_INVALID_PLATFORM);
    NAMED(CL_INVALID_DEVICE);
    NAMED(CL_INVALID_COMMAND_QUEUE);
    NAMED(CL_INVALID_WORK_GROUP_SIZE);
    NAMED(CL_INVALID_WORK_ITEM_SIZE);
    NAMED(CL_INVALID_BUFFER_SIZE);
    NAMED(CL_PLATFORM_NOT_FOUND_KHR);
  default:
    return "an OpenCL error";
  }
#undef NAMED
}

bool gkg_cl_value(const GkgClDevice *device, GkgClQuery query, void *value,
                  size_t size) {
  gkg_channel_call(device->channel, "clGetDeviceInfo(%s)", query.name);
  size_t answered = size;
  memset(value, 0, size);
  return clGetDeviceInfo(device->id, query.code, size, value, &answered) ==
             CL_SUCCESS &&
         answered == size;
}

static cl_int ask(const GkgClDevice *device, bool platform, cl_uint code,
                  size_t size, void *value, size_t *answered) {
  return platform
             ? clGetPlatformInfo(device->platform, code, size, value, answered)
             : clGetDeviceInfo(device->id, code, size, value, answered);
}

static bool read_text(const GkgClDevice *device, bool platform,
                      GkgClQuery query, GkgBuffer *text) {
  gkg_channel_call(device->channel, "clGet%sInfo(%s)",
                   platform ? "Platform" : "Device", query.name);
  gkg_buffer_truncate(text, 0);
  size_t size = 0;
  if (ask(device, platform, query.code, 0, NULL, &size) != CL_SUCCESS ||
      size == 0 || size > LONGEST_TEXT || !gkg_buffer_reserve(text, size)) {
    return false;
  }
  // The extra byte ends a string that the driver leaves open.
  memset(text->data, 0, size + 1);
  const bool answered =
      ask(device, platform, query.code, size, text->data, NULL) == CL_SUCCESS;
  text->length = answered ? strlen(text->data) : 0;
  text->data[text->length] = '\0';
  return answered;
}

bool gkg_cl_text(const GkgClDevice *device, GkgClQuery query, GkgBuffer *text) {
  return read_text(device, false, query, text);
}

bool gkg_cl_platform_text(const GkgClDevice *device, GkgClQuery query,
                          GkgBuffer *text) {
  return read_text(device, true, query, text);
}

// A byte-order mark, a carriage return or a space, which the loader keeps.
static bool has_stray_marks(const char *name) {
  const size_t length = strlen(name);
  return length && ((unsigned char)name[0] >= 0x80 || name[0] == ' ' ||
                    strchr(" \t\r", name[length - 1]));
}

// The loader skips a library that it cannot open without a word, so this opens
// it first. The library stays loaded, as the loader's own do.
static bool load_driver(GkgChannel channel, GkgIcd icd) {
  gkg_channel_call(channel, "dlopen");
  void *library = dlopen(icd.library, RTLD_LAZY | RTLD_LOCAL);
  if (!library) {
    gkg_channel_note(
        channel, "the OpenCL driver that %s names cannot be loaded (%s); %s",
        icd.origin, dlerror(),
        has_stray_marks(icd.library)
            ? "save that file as plain text with Unix line ends, and nothing "
              "around the name"
            : "reinstall the driver or remove that entry");
    return false;
  }
  struct link_map *map = NULL;
  char path[PATH_MAX];
  if (dlinfo(library, RTLD_DI_LINKMAP, &map) == 0 &&
      realpath(map->l_name, path)) {
    gkg_channel_hint(channel, GKG_HINT_LIBRARY, "%s", path);
  }
  // ocl-icd takes a library in the first variable, the Khronos loader in the
  // second. Sorting would call every platform before the first is described.
  return setenv("OCL_ICD_VENDORS", icd.library, 1) == 0 &&
         setenv("OCL_ICD_FILENAMES", icd.library, 1) == 0 &&
         setenv("OCL_ICD_PLATFORM_SORT", "none", 1) == 0;
}

static void note_empty_platform(const GkgClDevice *device, GkgIcd icd,
                                cl_int result) {
  GkgBuffer name = {0};
  gkg_cl_platform_text(device, GKG_CL(CL_PLATFORM_NAME), &name);
  if (result != CL_SUCCESS && result != CL_DEVICE_NOT_FOUND) {
    gkg_channel_note(device->channel,
                     "the OpenCL driver %s cannot list its devices: "
                     "clGetDeviceIDs gave %s (%d); run clinfo to check it",
                     icd.library, gkg_cl_error_name(result), result);
  } else if (strstr(gkg_buffer_text(&name), "Portable Computing Language")) {
    // Other platforms are often installed without their hardware.
    gkg_channel_note(device->channel,
                     "PoCL offers no device, as happens when it cannot create "
                     "its cache; set POCL_CACHE_DIR to a writable directory");
  }
  gkg_buffer_free(&name);
}

static void visit_platform(GkgClDevice *device, GkgIcd icd, GkgClVisitor visit,
                           void *context) {
  cl_device_id ids[MOST_DEVICES] = {0};
  cl_uint count = 0;
  gkg_channel_call(device->channel, "clGetDeviceIDs");
  const cl_int result = clGetDeviceIDs(device->platform, CL_DEVICE_TYPE_ALL,
                                       MOST_DEVICES, ids, &count);
  if (result != CL_SUCCESS || count == 0) {
    note_empty_platform(device, icd, result);
    return;
  }
  for (cl_uint i = 0; i < count && i < MOST_DEVICES && ids[i]; ++i) {
    device->id = ids[i];
    visit(device, context);
    ++device->index;
  }
}

void gkg_cl_visit(GkgChannel channel, GkgIcd icd, GkgClVisitor visit,
                  void *context) {
  if (!load_driver(channel, icd)) {
    return;
  }
  cl_platform_id platforms[MOST_PLATFORMS] = {0};
  cl_uint count = 0;
  gkg_channel_call(channel, "clGetPlatformIDs");
  const cl_int result = clGetPlatformIDs(MOST_PLATFORMS, platforms, &count);
  if (result != CL_SUCCESS || count == 0) {
    gkg_channel_note(channel,
                     "the OpenCL driver %s offers no platform; check that its "
                     "hardware is present and its kernel module loaded",
                     icd.library);
    return;
  }
  GkgClDevice device = {.channel = channel};
  for (cl_uint i = 0; i < count && i < MOST_PLATFORMS; ++i) {
    // A loader that reads both variables can list a platform twice.
    cl_uint first = 0;
    while (platforms[first] != platforms[i]) {
      ++first;
    }
    if (first == i) {
      device.platform = platforms[i];
      device.platform_index = i;
      visit_platform(&device, icd, visit, context);
    }
  }
}
