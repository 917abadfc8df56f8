// Finds drivers where the ICD loader does: see libOpenCL(7).
#include "opencl/opencl.h"

#include "common/system.h"

#include <errno.h>
#include <sys/stat.h>

static const char *vendor_directory(void) {
  return gkg_system_setting("OPENCL_VENDOR_PATH", "/etc/OpenCL/vendors");
}

const char *gkg_opencl_registry(void) {
  return gkg_system_setting("OCL_ICD_VENDORS", vendor_directory());
}

static GkgStatus add_icd(GkgArena *arena, GkgIcds *icds, const char *library,
                         size_t length, const char *origin, GkgError *error) {
  const GkgIcd icd = {gkg_arena_copy(arena, library, length),
                      gkg_arena_copy(arena, origin, strlen(origin))};
  if (!icd.library || !icd.origin) {
    return GKG_OUT_OF_MEMORY(error);
  }
  for (size_t i = 0; i < icds->count; ++i) {
    if (strcmp(icds->items[i].library, icd.library) == 0) {
      return GKG_OK;
    }
  }
  return GKG_PUSH(*icds, error, icd);
}

static GkgStatus add_file(GkgArena *arena, GkgIcds *icds, const char *path,
                          GkgEmitter *out) {
  GkgSystemFile file;
  const bool absolute = *path == '/';
  if (!gkg_system_read(&file, absolute ? "" : ".", path + absolute)) {
    gkg_emit_note(out, "cannot read %s (%s), so its OpenCL driver is left out",
                  path, strerror(errno));
    return GKG_OK;
  }
  // As in the loader, a carriage return is part of the name: a driver that
  // jobs cannot load must not load here.
  const size_t length = strcspn(file.text, "\n");
  if (length == 0) {
    gkg_emit_note(out,
                  "%s names no OpenCL driver; put the library on its first "
                  "line, or remove the file",
                  path);
    return GKG_OK;
  }
  return add_icd(arena, icds, file.text, length, path, out->error);
}

static GkgStatus add_directory(GkgArena *arena, GkgIcds *icds, const char *path,
                               GkgEmitter *out) {
  glob_t files;
  gkg_system_list(path, "*.icd", &files);
  GkgStatus status = GKG_OK;
  for (size_t i = 0; i < files.gl_pathc && status == GKG_OK; ++i) {
    status = add_file(arena, icds, files.gl_pathv[i], out);
  }
  globfree(&files);
  return status;
}

static GkgStatus add_registry(GkgArena *arena, GkgIcds *icds, GkgEmitter *out) {
  const char *registry = gkg_opencl_registry();
  struct stat found;
  if (!gkg_system_setting("OCL_ICD_VENDORS", NULL) ||
      (stat(registry, &found) == 0 && S_ISDIR(found.st_mode))) {
    return add_directory(arena, icds, registry, out);
  }
  const size_t length = strlen(registry);
  if (length < 4 || strcmp(registry + length - 4, ".icd") != 0) {
    return add_icd(arena, icds, registry, length, "OCL_ICD_VENDORS",
                   out->error);
  }
  char path[PATH_MAX];
  snprintf(path, sizeof path, "%s/%s", vendor_directory(), registry);
  const bool registered = !strchr(registry, '/') && stat(path, &found) == 0;
  return add_file(arena, icds, registered ? path : registry, out);
}

GkgStatus gkg_opencl_list(GkgArena *arena, GkgIcds *icds, GkgEmitter *out) {
  GKG_TRY(add_registry(arena, icds, out));
  // The Khronos loader adds these, and oneAPI relies on that.
  const char *names = gkg_system_setting("OCL_ICD_FILENAMES", "");
  while (*(names += strspn(names, ":"))) {
    const size_t length = strcspn(names, ":");
    GKG_TRY(
        add_icd(arena, icds, names, length, "OCL_ICD_FILENAMES", out->error));
    names += length;
  }
  return GKG_OK;
}
