#include "base/text.h"

#include "base/control.h"

#include <errno.h>
#include <iconv.h>
#include <string.h>
#include <sys/stat.h>

enum { READ_CHUNK = 1 << 16 };

static GkgStatus cannot_read(const char *path, int cause, GkgError *error) {
  gkg_error_set(error, GKG_IO_FAILED, "cannot read it: %s", strerror(cause));
  gkg_error_at(error, path, 0);
  gkg_error_help(error, cause == EISDIR ? "name a file inside the folder"
                                        : "check the path and its permissions");
  return GKG_IO_FAILED;
}

/// False if the file has more than `most` bytes, of which `known` are expected.
static bool read_at_most(FILE *file, size_t known, size_t most,
                         GkgBuffer *bytes) {
  size_t wanted = known + READ_CHUNK;
  for (size_t left = most; left && !feof(file) && !ferror(file);
       wanted = READ_CHUNK) {
    wanted = wanted < left ? wanted : left;
    if (!gkg_buffer_reserve(bytes, wanted)) {
      return true;
    }
    const size_t count = fread(bytes->data + bytes->length, 1, wanted, file);
    bytes->length += count;
    bytes->data[bytes->length] = '\0';
    left -= count;
  }
  return feof(file) || ferror(file) || fgetc(file) == EOF;
}

GkgStatus gkg_file_read_within(const char *path, GkgReadLimit limit,
                               GkgBuffer *bytes, GkgError *error) {
  FILE *file = strcmp(path, "-") == 0 ? stdin : fopen(path, "rbe");
  if (!file) {
    return cannot_read(path, errno, error);
  }
  struct stat about;
  const bool regular =
      fstat(fileno(file), &about) == 0 && S_ISREG(about.st_mode);
  const size_t known = regular ? (size_t)about.st_size : 0;
  // A file in /proc has no size, and can be as endless as a device.
  const size_t mib = known ? limit.file_mib : limit.stream_mib;
  const bool fits =
      known <= mib << 20 && read_at_most(file, known, mib << 20, bytes);
  const int cause = ferror(file) ? errno : 0;
  const char *name = file == stdin ? "<stdin>" : path;
  if (file != stdin) {
    fclose(file);
  }
  if (cause) {
    return cannot_read(path, cause, error);
  }
  GkgStatus status = gkg_buffer_status(bytes, error);
  if (!fits) {
    status =
        GKG_FAIL(error, GKG_OVER_LIMIT, "%s more than the limit of %zu MiB",
                 known ? "the file holds" : "the input goes on for", mib);
    gkg_error_help(error, "%s", limit.help);
  }
  if (status != GKG_OK) {
    gkg_error_at(error, name, 0);
  }
  return status;
}

GkgStatus gkg_file_read(const char *path, GkgBuffer *bytes, GkgError *error) {
  const GkgReadLimit limit = {
      2048, 512,
      "split it into files of up to 2 GiB; a pipe may bring 512 MiB"};
  return gkg_file_read_within(path, limit, bytes, error);
}

size_t gkg_utf8_decode(const char *text, size_t length, uint32_t *code_point) {
  static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
  const unsigned char *bytes = (const unsigned char *)text;
  if (length && bytes[0] < 0x80) {
    *code_point = bytes[0];
    return 1;
  }
  if (!length || bytes[0] < 0xc2 || bytes[0] > 0xf4) {
    return 0;
  }
  const size_t size = 2U + (bytes[0] >= 0xe0) + (bytes[0] >= 0xf0);
  uint32_t value = bytes[0] & (0x7fU >> size);
  for (size_t i = 1; i < size; ++i) {
    if (i >= length || (bytes[i] & 0xc0) != 0x80) {
      return 0;
    }
    value = value << 6 | (bytes[i] & 0x3fU);
  }
  *code_point = value;
  const bool surrogate = value >= 0xd800 && value <= 0xdfff;
  return value < least[size] || value > 0x10ffff || surrogate ? 0 : size;
}

size_t gkg_utf8_valid_length(const char *text, size_t length) {
  size_t at = 0;
  while (at < length) {
    uint64_t word = 0;
    if (length - at >= sizeof word) {
      memcpy(&word, text + at, sizeof word);
      if (!(word & 0x8080808080808080U)) {
        at += sizeof word;
        continue;
      }
    }
    uint32_t code_point = 0;
    const size_t size = gkg_utf8_decode(text + at, length - at, &code_point);
    if (!size) {
      break;
    }
    at += size;
  }
  return at;
}

void gkg_utf8_repair(GkgBuffer *out, const char *text) {
  for (size_t left = strlen(text); left;) {
    size_t taken = gkg_utf8_valid_length(text, left);
    gkg_buffer_add(out, text, taken);
    if (taken < left) {
      gkg_buffer_add_utf8(out, 0xfffd);
      ++taken;
    }
    text += taken;
    left -= taken;
  }
}

static bool starts_with(const GkgBuffer *text, const char *mark, size_t size) {
  return text->length >= size && memcmp(text->data, mark, size) == 0;
}

/// The iconv name of a wide encoding, by its mark or by where ASCII leaves
/// zero bytes. NULL for any other.
static const char *wide_encoding(const GkgBuffer *text) {
  if (starts_with(text, "\xff\xfe\0\0", 4)) {
    return "UTF-32LE";
  }
  if (starts_with(text, "\0\0\xfe\xff", 4)) {
    return "UTF-32BE";
  }
  const char *at = text->data;
  const bool long_enough = text->length >= 4;
  if (starts_with(text, "\xff\xfe", 2) ||
      (long_enough && at[0] && !at[1] && at[2] && !at[3])) {
    return "UTF-16LE";
  }
  if (starts_with(text, "\xfe\xff", 2) ||
      (long_enough && !at[0] && at[1] && !at[2] && at[3])) {
    return "UTF-16BE";
  }
  return NULL;
}

/// Returns false, with the text up to the fault, if it is not all `encoding`.
static bool convert(GkgBuffer *text, const char *encoding) {
  GkgBuffer utf8 = {0};
  iconv_t converter = iconv_open("UTF-8", encoding);
  if ((intptr_t)converter == -1) {
    return false;
  }
  size_t unread = text->length;
  size_t room = text->length * 2;
  if (gkg_buffer_reserve(&utf8, room)) {
    char *from = text->data;
    char *to = utf8.data;
    iconv(converter, &from, &unread, &to, &room);
    *to = '\0';
    utf8.length = (size_t)(to - utf8.data);
  }
  iconv_close(converter);
  gkg_buffer_free(text);
  *text = utf8;
  return unread == 0;
}

GkgStatus gkg_text_decode(GkgBuffer *text, const char *name, GkgError *error) {
  const char *wide = wide_encoding(text);
  const bool converted = !wide || convert(text, wide);
  GKG_TRY(gkg_buffer_status(text, error));
  size_t marks = 0;
  while (strncmp(gkg_buffer_text(text) + marks, "\xef\xbb\xbf", 3) == 0) {
    marks += 3;
  }
  if (marks) {
    text->length -= marks;
    memmove(text->data, text->data + marks, text->length + 1);
  }
  const size_t valid = gkg_utf8_valid_length(text->data, text->length);
  if (converted && valid == text->length) {
    return GKG_OK;
  }
  gkg_error_set(error, GKG_BAD_INPUT, "this is not valid %s text",
                wide ? wide : "UTF-8");
  gkg_error_point(error, gkg_buffer_text(text), valid, valid);
  gkg_error_at(error, name, 0);
  gkg_error_help(error, "save the file as UTF-8, or unpack it if it is "
                        "compressed");
  return GKG_BAD_INPUT;
}

void gkg_text_write_safe(FILE *stream, const char *text) {
  for (size_t left = strlen(text); left;) {
    uint32_t code_point = 0;
    size_t size = gkg_utf8_decode(text, left, &code_point);
    if (!size) {
      fprintf(stream, "\\x%02x", (unsigned char)*text);
      size = 1;
    } else if (gkg_is_control(code_point)) {
      fprintf(stream, code_point > 0xff ? "\\u%04x" : "\\x%02x", code_point);
    } else {
      fwrite(text, 1, size, stream);
    }
    text += size;
    left -= size;
  }
}
