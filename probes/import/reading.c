#include "import/reading.h"

bool gkg_reading_check(GkgEmitter *out, GkgStatus status) {
  if (out->status == GKG_OK) {
    out->status = status;
  }
  return out->status == GKG_OK;
}

void *gkg_reading_allocated(GkgEmitter *out, void *allocated) {
  if (!allocated && out->status == GKG_OK) {
    out->status = GKG_OUT_OF_MEMORY(out->error);
  }
  return allocated;
}

void gkg_reading_vrefuse(GkgEmitter *out, uint32_t line, const char *help,
                         const char *format, va_list arguments) {
  if (out->status != GKG_OK) {
    return;
  }
  char message[sizeof out->error->message];
  vsnprintf(message, sizeof message, format, arguments);
  out->status = GKG_FAIL(out->error, GKG_BAD_INPUT, "%s", message);
  gkg_error_at(out->error, NULL, line);
  gkg_error_help(out->error, "%s", help);
}

void gkg_reading_refuse(GkgEmitter *out, uint32_t line, const char *help,
                        const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  gkg_reading_vrefuse(out, line, help, format, arguments);
  va_end(arguments);
}

const char *gkg_reading_name(GkgEmitter *out, GkgArena *arena, const char *kind,
                             const char *host, const char *key) {
  GkgBuffer iri = {0};
  gkg_name_resource(&iri, kind, host, key);
  const char *name = gkg_reading_allocated(
      out, iri.failed ? NULL : gkg_arena_copy(arena, iri.data, iri.length));
  gkg_buffer_free(&iri);
  return name ? name : "";
}

const char *gkg_reading_take_line(const char **at, const char *limit) {
  const char *end = *at;
  while (end < limit && *end != '\n' && *end != '\r') {
    ++end;
  }
  *at = end + (end < limit && *end == '\r');
  *at += *at < limit && **at == '\n';
  return end;
}

char *gkg_reading_trim(char *text) {
  text += strspn(text, " \t\r");
  size_t length = strlen(text);
  while (length && strchr(" \t\r", text[length - 1])) {
    text[--length] = '\0';
  }
  return text;
}

bool gkg_reading_is_digits(const char *text, size_t most) {
  const size_t digits = strspn(text, "0123456789");
  return digits > 0 && digits <= most && !text[digits];
}
