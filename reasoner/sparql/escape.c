#include "sparql/escape.h"

#include "base/control.h"

typedef signed char Lanes __attribute__((vector_size(16)));

// Bytes above ASCII are negative, so one comparison finds them and C0.
static bool all_plain(const char *text, const char special[4]) {
  Lanes bytes;
  memcpy(&bytes, text, sizeof bytes);
  Lanes found = (bytes < ' ') | (bytes == 0x7f);
  for (int i = 0; i < 4; ++i) {
    found |= bytes == (signed char)special[i];
  }
  uint64_t halves[2];
  memcpy(halves, &found, sizeof halves);
  return !(halves[0] | halves[1]);
}

size_t gkg_escape_plain_size(const char *text, size_t length,
                             const char special[4]) {
  size_t at = 0;
  if (length >= sizeof(Lanes)) {
    const size_t last = length - sizeof(Lanes);
    while (at < last && all_plain(text + at, special)) {
      at += sizeof(Lanes);
    }
    if (at >= last && all_plain(text + last, special)) {
      return length;
    }
  }
  for (; at < length; ++at) {
    const char byte = text[at];
    if (byte < ' ' || byte > '~' || byte == special[0] || byte == special[1] ||
        byte == special[2] || byte == special[3]) {
      break;
    }
  }
  return at;
}

void gkg_escape_add(GkgBuffer *out, const char *text, size_t length,
                    const GkgEscaping *escaping) {
  size_t copied = 0;
  for (size_t at = 0;; ++at) {
    at += gkg_escape_plain_size(text + at, length - at, escaping->special);
    if (at == length) {
      break;
    }
    uint32_t code_point = (unsigned char)text[at];
    const size_t size =
        code_point < 0x80
            ? 1
            : gkg_control_size(text + at, length - at, &code_point);
    if (size) {
      gkg_buffer_add(out, text + copied, at - copied);
      escaping->replace(out, code_point);
      copied = at + size;
      at = copied - 1;
    }
  }
  gkg_buffer_add(out, text + copied, length - copied);
}
