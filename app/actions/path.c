#include "actions/path.h"

#include "base/ascii.h"
#include "base/text.h"
#include "store/iri.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool is_standard_input(const char *path) {
  return strcmp(path, "-") == 0;
}

const char *gkg_path_shown(const char *path) {
  return is_standard_input(path) ? "<stdin>" : path;
}

/// Appends `text`, percent-encoding all but unreserved characters and "/".
static void add_encoded(GkgBuffer *out, const char *text) {
  for (; *text; ++text) {
    const bool plain = (*text >= 'a' && *text <= 'z') ||
                       (*text >= 'A' && *text <= 'Z') ||
                       (*text >= '0' && *text <= '9') || strchr("-._~/", *text);
    if (plain) {
      gkg_buffer_add_char(out, *text);
    } else {
      gkg_buffer_printf(out, "%%%02X", (unsigned char)*text);
    }
  }
}

GkgStatus gkg_path_iri(GkgBuffer *iri, const char *path, GkgError *error) {
  path = is_standard_input(path) ? "/dev/stdin" : path;
  // The leading dot keeps "//x" from reading as an authority.
  GkgBuffer reference = {0};
  gkg_buffer_add_char(&reference, '.');
  if (path[0] != '/') {
    char *folder = getcwd(NULL, 0);
    if (!folder) {
      gkg_buffer_free(&reference);
      return GKG_FAIL(error, GKG_IO_FAILED,
                      "cannot find the working folder: %s", strerror(errno));
    }
    add_encoded(&reference, strcmp(folder, "/") == 0 ? "" : folder);
    gkg_buffer_add_char(&reference, '/');
    free(folder);
  }
  add_encoded(&reference, path);
  gkg_iri_resolve(iri, "file:///", gkg_buffer_text(&reference),
                  reference.length);
  iri->failed |= reference.failed;
  gkg_buffer_free(&reference);
  return gkg_buffer_status(iri, error);
}

void gkg_path_stem(GkgBuffer *stem, const char *path) {
  if (is_standard_input(path) || strcmp(path, "/dev/stdin") == 0 ||
      gkg_text_starts(path, "/dev/fd/") || gkg_text_starts(path, "/proc/")) {
    return;
  }
  const char *slash = strrchr(path, '/');
  const char *name = slash ? slash + 1 : path;
  const char *dot = strrchr(name, '.');
  gkg_buffer_add(stem, name,
                 dot && dot != name ? (size_t)(dot - name) : strlen(name));
}

GkgStatus gkg_path_read(GkgBuffer *text, const char *path, GkgError *error) {
  GKG_TRY(gkg_file_read(path, text, error));
  return gkg_text_decode(text, gkg_path_shown(path), error);
}

GkgStatus gkg_path_read_small(GkgBuffer *text, const char *path,
                              GkgError *error) {
  const GkgReadLimit limit = {32, 32,
                              "check that it is the file you mean; facts go "
                              "after --data, and a model after --model"};
  GKG_TRY(gkg_file_read_within(path, limit, text, error));
  return gkg_text_decode(text, gkg_path_shown(path), error);
}
