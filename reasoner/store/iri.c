#include "store/iri.h"

#include "base/ascii.h"

#include <string.h>

/// A component with its delimiter, so that only an absent one is empty.
typedef struct {
  const char *text;
  size_t length;
} Part;

typedef struct {
  Part scheme, authority, path, query, fragment;
} Parts;

static size_t scheme_length(const char *text, size_t length) {
  for (size_t i = 0; i < length; ++i) {
    const char c = text[i];
    if (c == ':') {
      return i ? i + 1 : 0;
    }
    const bool letter = gkg_is_letter(c);
    const bool other =
        (c >= '0' && c <= '9') || c == '+' || c == '-' || c == '.';
    if (!letter && !(i && other)) {
      break;
    }
  }
  return 0;
}

bool gkg_iri_is_absolute(const char *text, size_t length) {
  return scheme_length(text, length) > 0;
}

static Part take(Part *rest, size_t length) {
  const Part part = {rest->text, length};
  *rest = (Part){rest->text + length, rest->length - length};
  return part;
}

/// Takes `from` bytes, and then all up to one of `stops`.
static Part take_until(Part *rest, size_t from, const char *stops) {
  while (from < rest->length &&
         !(rest->text[from] && strchr(stops, rest->text[from]))) {
    ++from;
  }
  return take(rest, from);
}

static Parts split(const char *text, size_t length) {
  Part rest = {text, length};
  Parts parts = {.scheme = take(&rest, scheme_length(text, length))};
  if (rest.length >= 2 && memcmp(rest.text, "//", 2) == 0) {
    parts.authority = take_until(&rest, 2, "/?#");
  }
  parts.path = take_until(&rest, 0, "?#");
  parts.query = take_until(&rest, 0, "#");
  parts.fragment = rest;
  return parts;
}

static void add(GkgBuffer *out, Part part) {
  gkg_buffer_add(out, part.text, part.length);
}

/// Rewrites the path that runs from `start` to the end of `out`.
static void remove_dot_segments(GkgBuffer *out, size_t start) {
  char *const first = out->data + start;
  char *to = first;
  Part rest = {first, out->length - start};
  while (rest.length) {
    const bool slash = rest.text[0] == '/';
    const Part segment = take_until(&rest, slash, "/");
    const size_t size = segment.length - slash;
    if (!size || size > 2 || memcmp(segment.text + slash, "..", size) != 0) {
      memmove(to, segment.text, segment.length);
      to += segment.length;
    } else if (!slash) {
      take(&rest, rest.length > 0);
    } else {
      if (size == 2) {
        char *parent = memrchr(first, '/', (size_t)(to - first));
        to = parent ? parent : first;
      }
      if (!rest.length) {
        *to++ = '/';
      }
    }
  }
  gkg_buffer_truncate(out, (size_t)(to - out->data));
}

static void add_folder(GkgBuffer *out, const Parts *base) {
  const char *slash = memrchr(base->path.text, '/', base->path.length);
  if (slash) {
    gkg_buffer_add(out, base->path.text, (size_t)(slash + 1 - base->path.text));
  } else if (base->authority.length) {
    gkg_buffer_add_char(out, '/');
  }
}

void gkg_iri_resolve(GkgBuffer *out, const char *base, const char *reference,
                     size_t length) {
  if (!base || gkg_iri_is_absolute(reference, length)) {
    gkg_buffer_add(out, reference, length);
    return;
  }
  const Parts from = split(base, strlen(base));
  const Parts to = split(length ? reference : "", length);
  add(out, from.scheme);
  add(out, to.authority.length ? to.authority : from.authority);
  if (!to.authority.length && !to.path.length) {
    add(out, from.path);
    add(out, to.query.length ? to.query : from.query);
  } else {
    const size_t start = out->length;
    if (!to.authority.length && to.path.text[0] != '/') {
      add_folder(out, &from);
    }
    add(out, to.path);
    if (!out->failed) {
      remove_dot_segments(out, start);
    }
    add(out, to.query);
  }
  add(out, to.fragment);
}
