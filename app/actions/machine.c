#include "actions/machine.h"

#include "base/status.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

static const char probe_source[] = "urn:gpukg:probe";

static GkgStatus read_probe(void *options, const GkgSink *sink,
                            GkgError *error) {
  return gkg_probe(options, sink, error);
}

GkgStatus gkg_machine_probe(GkgGraph *graph, const GkgProbeOptions *options,
                            GkgError *error) {
  const GkgSource source = {probe_source, "probe", GKG_ROLE_DATA, options->now};
  GkgProbeOptions copy = *options;
  return gkg_graph_load(graph, &source, read_probe, &copy, error);
}

/// Looks where an installation, and then a build folder, has the program
/// relative to this library.
static GkgStatus find_helper(char path[PATH_MAX], GkgError *error) {
  static const char *const places[] = {GKG_LIBRARY_TO_PROGRAM, "gpukg"};
  Dl_info library;
  char folder[PATH_MAX];
  if (dladdr(probe_source, &library) && realpath(library.dli_fname, folder)) {
    *strrchr(folder, '/') = '\0';
    for (size_t i = 0; i < GKG_COUNT(places); ++i) {
      if (snprintf(path, PATH_MAX, "%s/%s", folder, places[i]) < PATH_MAX &&
          access(path, X_OK) == 0) {
        return GKG_OK;
      }
    }
  }
  gkg_error_set(error, GKG_IO_FAILED,
                "cannot find the gpukg program, which runs the drivers");
  gkg_error_help(error, "install it with the library, or give its path as the "
                        "`helper` of GkgProbeOptions");
  return GKG_IO_FAILED;
}

GkgStatus gkg_graph_probe(GkgGraph *graph, const GkgProbeOptions *options,
                          GkgError *error) {
  GkgProbeOptions chosen = options ? *options : (GkgProbeOptions){0};
  char helper[PATH_MAX];
  if (!chosen.helper) {
    GKG_TRY(find_helper(helper, error));
    chosen.helper = helper;
  }
  if (!chosen.now) {
    chosen.now = time(NULL);
  }
  return gkg_machine_probe(graph, &chosen, error);
}

/// SIZE_MAX where the file is absent or says "max".
static size_t read_limit(const char *root, const char *group,
                         const char *name) {
  char text[PATH_MAX];
  const bool fits =
      snprintf(text, sizeof text, "%s%s/%s", root, group, name) < PATH_MAX;
  FILE *file = fits ? fopen(text, "re") : NULL;
  if (!file) {
    return SIZE_MAX;
  }
  const size_t limit =
      fgets(text, sizeof text, file) ? strtoull(text, NULL, 10) : 0;
  fclose(file);
  return limit ? limit : SIZE_MAX;
}

/// The least limit of `group`, which this shortens, and of the groups above it.
static size_t group_limit(const char *root, char *group, const char *name) {
  size_t least = SIZE_MAX;
  for (char *end = group + strcspn(group, "\n"); end;
       end = strrchr(group, '/')) {
    *end = '\0';
    const size_t limit = read_limit(root, group, name);
    least = limit < least ? limit : least;
  }
  return least;
}

size_t gkg_machine_memory_bytes(void) {
  static const struct {
    const char *marker, *root, *name;
  } versions[] = {
      {"::", "/sys/fs/cgroup", "memory.max"},
      {":memory:", "/sys/fs/cgroup/memory", "memory.limit_in_bytes"},
  };
  const long pages = sysconf(_SC_PHYS_PAGES);
  size_t least =
      pages > 0 ? (size_t)pages * (size_t)sysconf(_SC_PAGESIZE) : SIZE_MAX;
  FILE *groups = fopen("/proc/self/cgroup", "re");
  if (!groups) {
    return least;
  }
  char line[PATH_MAX];
  while (fgets(line, sizeof line, groups)) {
    for (size_t i = 0; i < GKG_COUNT(versions); ++i) {
      char *marker = strstr(line, versions[i].marker);
      const size_t limit =
          marker ? group_limit(versions[i].root,
                               marker + strlen(versions[i].marker),
                               versions[i].name)
                 : SIZE_MAX;
      least = limit < least ? limit : least;
    }
  }
  fclose(groups);
  return least;
}
