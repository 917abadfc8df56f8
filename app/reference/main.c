// gpukg-reference FORMAT TEMPLATE RESULT replaces the template's marked line.
#include "reference/reference.h"

#include "actions/path.h"

#include <errno.h>
#include <string.h>

typedef struct {
  const char *name;
  void (*add)(GkgBuffer *out);
} Format;

static const Format formats[] = {{"man", gkg_reference_man},
                                 {"bash", gkg_reference_bash},
                                 {"zsh", gkg_reference_zsh}};

static GkgStatus fill(const Format *format, const char *template,
                      GkgBuffer *out, GkgError *error) {
  static const char marker[] = "@COMMANDS@\n";
  const char *mark = strstr(template, marker);
  if (!mark) {
    return GKG_FAIL(error, GKG_BAD_INPUT, "the template has no marked line");
  }
  const char *line = mark;
  while (line > template && line[-1] != '\n') {
    --line;
  }
  gkg_buffer_add(out, template, (size_t)(line - template));
  format->add(out);
  gkg_buffer_add_text(out, mark + strlen(marker));
  return gkg_buffer_status(out, error);
}

static GkgStatus save(const char *text, const char *path, GkgError *error) {
  FILE *file = fopen(path, "w");
  const bool written = file && fputs(text, file) >= 0;
  if (!file || fclose(file) != 0 || !written) {
    return GKG_FAIL(error, GKG_IO_FAILED, "cannot write %s: %s", path,
                    strerror(errno));
  }
  return GKG_OK;
}

static GkgStatus run(int argc, char **argv, GkgBuffer *template, GkgBuffer *out,
                     GkgError *error) {
  for (size_t i = 0; argc == 4 && i < GKG_COUNT(formats); ++i) {
    if (strcmp(formats[i].name, argv[1]) == 0) {
      GKG_TRY(gkg_path_read(template, argv[2], error));
      GKG_TRY(fill(&formats[i], gkg_buffer_text(template), out, error));
      return save(gkg_buffer_text(out), argv[3], error);
    }
  }
  return GKG_FAIL(error, GKG_BAD_INPUT,
                  "give man, bash or zsh, a template, and the file to write");
}

int main(int argc, char **argv) {
  GkgBuffer template = {0};
  GkgBuffer out = {0};
  GkgError error = {0};
  const GkgStatus status = run(argc, argv, &template, &out, &error);
  if (status != GKG_OK) {
    fprintf(stderr, "gpukg-reference: %s\n", error.message);
  }
  gkg_buffer_free(&template);
  gkg_buffer_free(&out);
  return status == GKG_OK ? 0 : GKG_EXIT_ERROR;
}
