#include "common/paste.h"

#include <string.h>

static const char fence[] = "```";

/// Of the line at `start`, without its line feed.
static size_t line_length(const GkgBuffer *text, size_t start) {
  const char *end = memchr(text->data + start, '\n', text->length - start);
  return end ? (size_t)(end - text->data) - start : text->length - start;
}

/// How many bytes to cut from the start of a line.
typedef size_t (*Cut)(const char *line, size_t length, bool *state);

static void cut_lines(GkgBuffer *text, Cut cut) {
  size_t kept = 0;
  bool state = false;
  for (size_t start = 0; start < text->length;) {
    size_t length = line_length(text, start);
    const size_t skipped = cut(text->data + start, length, &state);
    length += start + length < text->length;
    memmove(text->data + kept, text->data + start + skipped, length - skipped);
    kept += length - skipped;
    start += length;
  }
  gkg_buffer_truncate(text, kept);
}

// NOLINTNEXTLINE(readability-non-const-parameter): it is a Cut.
static size_t quote_marks(const char *line, size_t length, bool *state) {
  (void)state;
  size_t at = 0;
  while (at < length && line[at] == '>') {
    at += 1 + (at + 1 < length && line[at + 1] == ' ');
  }
  return at;
}

static bool is_quoted(const GkgBuffer *text) {
  size_t quoted = 0;
  size_t plain = 0;
  for (size_t start = 0; start < text->length;
       start += line_length(text, start) + 1) {
    quoted += text->data[start] == '>';
    plain += !strchr(">\r\n", text->data[start]);
  }
  return quoted > plain;
}

static void tidy_characters(GkgBuffer *text) {
  char *to = text->data;
  const char *end = text->data + text->length;
  for (const char *at = text->data; at < end;) {
    const size_t control = gkg_paste_control_length(at, end);
    const size_t space = gkg_paste_no_break_length(at, end);
    if (control && at[control - 1] == 'm') {
      at += control;
    } else if (space) {
      *to++ = ' ';
      at += space;
    } else {
      *to++ = *at++;
    }
  }
  gkg_buffer_truncate(text, (size_t)(to - text->data));
}

void gkg_paste_tidy(GkgBuffer *text) {
  const char *bytes = gkg_buffer_text(text);
  if (memmem(bytes, text->length, GKG_NO_BREAK, strlen(GKG_NO_BREAK)) ||
      memchr(bytes, '\x1b', text->length)) {
    tidy_characters(text);
  }
  if (is_quoted(text)) {
    cut_lines(text, quote_marks);
  }
}

static size_t unfenced(const char *line, size_t length, bool *inside) {
  const bool is_fence = strncmp(line, fence, strlen(fence)) == 0;
  *inside ^= is_fence;
  return *inside && !is_fence ? 0 : length;
}

void gkg_paste_keep_fenced(GkgBuffer *text) {
  size_t fences = 0;
  for (size_t start = 0; start < text->length;
       start += line_length(text, start) + 1) {
    fences += strncmp(text->data + start, fence, strlen(fence)) == 0;
  }
  if (fences && fences % 2 == 0) {
    cut_lines(text, unfenced);
  }
}
