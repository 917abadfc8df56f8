#include "base/status.h"

#include "base/text.h"

#include <stdarg.h>
#include <string.h>

enum { EXCERPT_BEFORE = 100, EXCERPT_AFTER = 60 };

void gkg_error_set(GkgError *error, GkgStatus status, const char *format, ...) {
  // The arguments may point into `error` itself.
  GkgError fresh = {.status = status};
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(fresh.message, sizeof fresh.message, format, arguments);
  va_end(arguments);
  *error = fresh;
}

void gkg_error_help(GkgError *error, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(error->help, sizeof error->help, format, arguments);
  va_end(arguments);
}

void gkg_error_at(GkgError *error, const char *file, uint32_t line) {
  if (file) {
    snprintf(error->file, sizeof error->file, "%s", file);
  }
  if (line) {
    error->line = line;
  }
}

static bool continues_character(char byte) {
  return ((unsigned char)byte & 0xc0) == 0x80;
}

static uint32_t count_characters(const char *text, size_t from, size_t to) {
  uint32_t count = 0;
  for (size_t i = from; i < to; ++i) {
    count += !continues_character(text[i]);
  }
  return count;
}

void gkg_error_point(GkgError *error, const char *text, size_t length,
                     size_t offset) {
  offset = offset < length ? offset : length;
  size_t start = 0;
  error->line = 1;
  for (size_t i = 0; i < offset; ++i) {
    if (text[i] == '\n') {
      ++error->line;
      start = i + 1;
    }
  }
  error->column = count_characters(text, start, offset) + 1;

  size_t from =
      offset - start > EXCERPT_BEFORE ? offset - EXCERPT_BEFORE : start;
  while (from < offset && continues_character(text[from])) {
    ++from;
  }
  size_t to = offset;
  while (to < length && to - offset < EXCERPT_AFTER && text[to] != '\n' &&
         text[to] != '\r') {
    ++to;
  }
  while (to > offset && to < length && continues_character(text[to])) {
    --to;
  }
  for (size_t i = from; i < to; ++i) {
    error->excerpt[i - from] =
        (char)(text[i] >= 0 && text[i] < ' ' ? ' ' : text[i]);
  }
  error->excerpt[to - from] = '\0';
  error->caret = count_characters(text, from, offset) + 1;
}

void gkg_error_write(const GkgError *error, FILE *stream) {
  gkg_text_write_safe(stream, error->file[0] ? error->file : "gpukg");
  if (error->line) {
    fprintf(stream, ":%u", error->line);
  }
  if (error->line && error->column) {
    fprintf(stream, ":%u", error->column);
  }
  fputs(": error: ", stream);
  gkg_text_write_safe(stream, error->message);
  if (error->excerpt[0]) {
    fputs("\n  ", stream);
    gkg_text_write_safe(stream, error->excerpt);
    if (error->caret) {
      fprintf(stream, "\n  %*s", (int)error->caret, "^");
    }
  }
  if (error->help[0]) {
    fputs("\n  help: ", stream);
    gkg_text_write_safe(stream, error->help);
  }
  fputc('\n', stream);
}
