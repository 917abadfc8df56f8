#include "models/locate.h"

#include "common/system.h"

#include <stdarg.h>
#include <string.h>
#include <unistd.h>

GKG_PRINTF(2)
static bool exists(char path[PATH_MAX], const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const int length = vsnprintf(path, PATH_MAX, format, arguments);
  va_end(arguments);
  return length < PATH_MAX && access(path, F_OK) == 0;
}

/// The cache has OWNER/NAME in models--OWNER--NAME/snapshots/REVISION.
static bool is_cached(const char *name, char path[PATH_MAX]) {
  static const char *const homes[][2] = {{"HF_HUB_CACHE", ""},
                                         {"HF_HOME", "/hub"},
                                         {"XDG_CACHE_HOME", "/huggingface/hub"},
                                         {"HOME", "/.cache/huggingface/hub"}};
  size_t i = 0;
  while (i < GKG_COUNT(homes) && !gkg_system_setting(homes[i][0], NULL)) {
    ++i;
  }
  const size_t owner = strcspn(name, "/");
  const char *rest = name + owner + (name[owner] == '/');
  char folder[PATH_MAX];
  GkgSystemFile revision;
  return i < GKG_COUNT(homes) && !strchr(rest, '/') &&
         exists(folder, "%s%s/models--%.*s%s%s",
                gkg_system_setting(homes[i][0], ""), homes[i][1], (int)owner,
                name, *rest ? "--" : "", rest) &&
         gkg_system_read(&revision, folder, "refs/main") &&
         exists(path, "%s/snapshots/%s", folder, revision.text);
}

bool gkg_model_locate(const char *name, const char *beside,
                      char path[PATH_MAX]) {
  const char *slash = beside && *name != '/' ? strrchr(beside, '/') : NULL;
  return (slash &&
          exists(path, "%.*s/%s", (int)(slash - beside), beside, name)) ||
         exists(path, "%s", name) || is_cached(name, path);
}
