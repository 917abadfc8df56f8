// Changes that keep a text's syntax whole, which libFuzzer's own seldom do: an
// extreme value in place of a word, or a line dropped or repeated.
#include "fuzz/fuzz.h"

#include "base/ascii.h"
#include "check.h"

typedef struct {
  size_t start, end;
} Span;

static bool is_in_number(char byte) {
  return gkg_is_digit((unsigned char)byte);
}

static bool is_in_word(char byte) {
  return is_in_number(byte) || gkg_is_letter((unsigned char)byte) ||
         byte == '_' || byte == '.';
}

static bool is_in_line(char byte) {
  return byte != '\n';
}

/// The run of `belongs` bytes around `at`, or else the next one.
static Span run_at(const char *text, size_t size, size_t at,
                   bool (*belongs)(char)) {
  while (at < size && !belongs(text[at])) {
    ++at;
  }
  Span span = {at, at};
  while (span.start && belongs(text[span.start - 1])) {
    --span.start;
  }
  while (span.end < size && belongs(text[span.end])) {
    ++span.end;
  }
  return span;
}

static void add_one_of(GkgBuffer *out, const char *choices, uint64_t *seed) {
  const Span span =
      run_at(choices, strlen(choices),
             random_below(seed, (uint32_t)strlen(choices)), is_in_line);
  gkg_buffer_add(out, choices + span.start, span.end - span.start);
}

/// Appends what is to replace the span that it returns.
static Span choose(const char *text, size_t size, uint64_t *seed,
                   GkgBuffer *out) {
  static const char numbers[] =
      "0\n00000\n-1\n1025\n65536\n2147483647\n4294967295\n4294967296\n"
      "999999999999999\n9223372036854775807\n18446744073709551615\n"
      "99999999999999999999999\n0.0000000001\n1e308\n1e-320\n1e999";
  static const char values[] = "null\ntrue\n[]\n{}\n[[0]]\n{\"\":0}\n\"\"\n0";
  static const char pieces[] = "a\n9\n\xc3\xa9\n\xf0\x9f\x98\x80\n(\n \n%s";
  const size_t at = random_below(seed, (uint32_t)size);
  Span span = run_at(text, size, at, is_in_word);
  switch (random_below(seed, 6)) {
  case 0:
    add_one_of(out, values, seed);
    if (span.start && span.end < size && text[span.start - 1] == '"') {
      span = (Span){span.start - 1, span.end + 1};
    }
    return span;
  case 1: {
    GkgBuffer piece = {0};
    add_one_of(&piece, pieces, seed);
    for (uint32_t left = 1U << random_below(seed, 11); left; --left) {
      gkg_buffer_add(out, piece.data, piece.length);
    }
    gkg_buffer_free(&piece);
    return (Span){span.end, span.end};
  }
  case 2:
    span = run_at(text, size, at, is_in_line);
    span.end += span.end < size;
    for (uint32_t left = random_below(seed, 2) * 2; left; --left) {
      gkg_buffer_add(out, text + span.start, span.end - span.start);
    }
    return span;
  default:
    add_one_of(out, numbers, seed);
    return run_at(text, size, at, is_in_number);
  }
}

size_t mutate_text(char *text, size_t size, size_t room, uint64_t seed) {
  GkgBuffer part = {0};
  const Span span = choose(text, size, &seed, &part);
  const size_t changed = size - (span.end - span.start) + part.length;
  if (changed <= room) {
    memmove(text + span.start + part.length, text + span.end, size - span.end);
    memcpy(text + span.start, gkg_buffer_text(&part), part.length);
  }
  gkg_buffer_free(&part);
  return changed <= room ? changed : size;
}
