#include "jobs/kernel_source.h"

#include "base/ascii.h"
#include "base/text.h"

#include <limits.h>
#include <sys/stat.h>

enum { MOST_DEPTH = 32, MOST_BYTES = 64 << 20 };

typedef struct File {
  const struct File *includer;
  const char *path;
  struct stat about;
  unsigned depth, line; ///< The line being read.
  bool in_comment;
  bool once; ///< It has had its #pragma once.
} File;

static GkgStatus add_file(GkgBuffer *source, File *file, GkgError *error);

/// Numbers the next line as the one after `file->line`.
static void add_place(GkgBuffer *source, const File *file) {
  gkg_buffer_printf(source, "#line %u \"", file->line + 1);
  for (const char *at = file->path; *at; ++at) {
    gkg_buffer_printf(source, strchr("\"\\?", *at) ? "\\%c" : "%c",
                      (unsigned char)*at < ' ' ? '_' : *at);
  }
  gkg_buffer_add_text(source, "\"\n");
}

static const char *skip_blanks(const char *text) {
  return text + strspn(text, " \t");
}

/// What follows the directive `name` on the line; NULL for any other line.
static const char *after_directive(const char *line, const char *name) {
  line = skip_blanks(line);
  if (*line != '#' || !gkg_text_starts(skip_blanks(line + 1), name)) {
    return NULL;
  }
  return skip_blanks(skip_blanks(line + 1) + strlen(name));
}

static bool ends_in_comment(const char *at, bool in_comment) {
  for (char quote = 0; *at; ++at) {
    if (quote) {
      quote = *at == quote ? 0 : quote;
      at += *at == '\\' && at[1];
    } else if (gkg_text_starts(at, in_comment ? "*/" : "/*")) {
      in_comment = !in_comment;
      ++at;
    } else if (!in_comment && gkg_text_starts(at, "//")) {
      break;
    } else if (!in_comment && (*at == '"' || *at == '\'')) {
      quote = *at;
    }
  }
  return in_comment;
}

/// Looks beside the file, and then beside those that include it.
static bool find_header(const File *file, const char *name, int length,
                        char path[PATH_MAX], struct stat *about) {
  for (; file; file = file->includer) {
    const char *slash = *name == '/' ? NULL : strrchr(file->path, '/');
    if (snprintf(path, PATH_MAX, "%.*s%.*s",
                 slash ? (int)(slash + 1 - file->path) : 0, file->path, length,
                 name) < PATH_MAX &&
        stat(path, about) == 0 && S_ISREG(about->st_mode)) {
      return true;
    }
  }
  return false;
}

/// A header that comes round to itself has a guard, and so nothing to add.
static bool is_being_read(const File *header) {
  const File *file = header->includer;
  while (file && (file->about.st_dev != header->about.st_dev ||
                  file->about.st_ino != header->about.st_ino)) {
    file = file->includer;
  }
  return file != NULL;
}

/// Leaves a header that is not found to the compiler. `line` ends with NUL.
static GkgStatus add_line(GkgBuffer *source, File *file, const char *line,
                          GkgError *error) {
  const char *code = file->in_comment ? "" : line;
  const char *name = after_directive(code, "include");
  const char *end = name && *name == '"' ? strchr(name + 1, '"') : NULL;
  const char *pragma = after_directive(code, "pragma");
  char path[PATH_MAX];
  File header = {file, path, .depth = file->depth + 1};
  file->in_comment = ends_in_comment(line, file->in_comment);
  if (end &&
      find_header(file, name + 1, (int)(end - name - 1), path, &header.about)) {
    GKG_TRY(is_being_read(&header) ? GKG_OK : add_file(source, &header, error));
  } else if (pragma && gkg_text_starts(pragma, "once") && !file->once) {
    const uintmax_t inode = file->about.st_ino;
    gkg_buffer_printf(source, "#ifndef GPUKG_%ju\n#define GPUKG_%ju\n", inode,
                      inode);
    file->once = true;
  } else {
    gkg_buffer_printf(source, "%s\n", line);
    // A #line in a branch that is not taken has no effect.
    if ((after_directive(code, "el") || after_directive(code, "endif")) &&
        !file->in_comment && !gkg_text_ends(line, "\\")) {
      add_place(source, file);
    }
    return GKG_OK;
  }
  add_place(source, file);
  gkg_buffer_add_text(source, file->in_comment ? "/*" : "");
  return GKG_OK;
}

static GkgStatus refuse(const File *file, const char *message,
                        GkgError *error) {
  gkg_error_set(error, GKG_BAD_INPUT, "%s", message);
  gkg_error_at(error, file->path, file->line);
  gkg_error_help(error, "--kernel takes a file of OpenCL C source");
  return GKG_BAD_INPUT;
}

static GkgStatus add_lines(GkgBuffer *source, File *file, GkgBuffer *text,
                           GkgError *error) {
  if (strlen(gkg_buffer_text(text)) != text->length) {
    return refuse(file, "this is not text", error);
  }
  if (file->depth > MOST_DEPTH || source->length + text->length > MOST_BYTES) {
    return refuse(file, "the includes are over 32 deep, or over 64 MiB in all",
                  error);
  }
  add_place(source, file);
  for (char *line = text->data; line && *line;) {
    char *end = line + strcspn(line, "\r\n");
    char *next = end + (*end != '\0') + gkg_text_starts(end, "\r\n");
    *end = '\0';
    ++file->line;
    GKG_TRY(add_line(source, file, line, error));
    line = next;
  }
  gkg_buffer_add_text(source, file->once ? "\n#endif\n" : "");
  return gkg_buffer_status(source, error);
}

static GkgStatus add_file(GkgBuffer *source, File *file, GkgError *error) {
  GkgBuffer text = {0};
  const GkgReadLimit limit = {
      MOST_BYTES >> 20, MOST_BYTES >> 20,
      "give the file of OpenCL C that holds the kernel"};
  GkgStatus status = gkg_file_read_within(file->path, limit, &text, error);
  if (status == GKG_OK) {
    status = gkg_text_decode(&text, file->path, error);
  }
  if (status == GKG_OK) {
    status = add_lines(source, file, &text, error);
  }
  gkg_buffer_free(&text);
  return status;
}

GkgStatus gkg_kernel_source_read(GkgBuffer *source, const char *path,
                                 GkgError *error) {
  File file = {.path = path};
  stat(path, &file.about); // Reading says what is wrong, if anything.
  return add_file(source, &file, error);
}
