#include "store/spell.h"

#include "base/ascii.h"
#include "base/control.h"
#include "store/vocabulary.h"

enum {
  PLAIN_IN_STRING = 1, ///< Stands for itself between quotes.
  PLAIN_IN_IRI = 2,    ///< Stands for itself between angle brackets.
  PLAIN_IN_NAME = 4,   ///< May stand anywhere in a label or a local name.
};

#define N 0
#define S PLAIN_IN_STRING
#define I (PLAIN_IN_STRING | PLAIN_IN_IRI)
#define W (PLAIN_IN_STRING | PLAIN_IN_IRI | PLAIN_IN_NAME)
// clang-format off
static const unsigned char ascii_classes[128] = {
  N, N, N, N, N, N, N, N, N, N, N, N, N, N, N, N,
  N, N, N, N, N, N, N, N, N, N, N, N, N, N, N, N,
  S, I, N, I, I, I, I, I, I, I, I, I, I, I, I, I, //  !"#$%&'()*+,-./
  W, W, W, W, W, W, W, W, W, W, I, I, S, I, S, I, // 0123456789:;<=>?
  I, W, W, W, W, W, W, W, W, W, W, W, W, W, W, W, // @A-O
  W, W, W, W, W, W, W, W, W, W, W, I, N, I, S, W, // P-Z[\]^_
  S, W, W, W, W, W, W, W, W, W, W, W, W, W, W, W, // `a-o
  W, W, W, W, W, W, W, W, W, W, W, S, S, S, I, N, // p-z{|}~
};
// clang-format on
#undef N
#undef S
#undef I
#undef W

static bool has_class(char byte, unsigned class) {
  return (unsigned char)byte < 0x80 &&
         (ascii_classes[(unsigned char)byte] & class);
}

/// How many bytes at the start of `text` need no escape.
static size_t plain_size(const char *text, size_t length, unsigned class) {
  const unsigned char *bytes = (const unsigned char *)text;
  size_t at = 0;
  for (; at < length; ++at) {
    if (bytes[at] < 0x80) {
      if (!(ascii_classes[bytes[at]] & class)) {
        break;
      }
    } else if (gkg_control_size(text + at, length - at, &(uint32_t){0})) {
      break;
    }
  }
  return at;
}

/// Appends the escape of the character at `text`, and gives its size.
static size_t add_escape(GkgBuffer *out, const char *text, size_t length,
                         bool in_string) {
  static const char named[] = "\t\b\n\r\f\"\\";
  const char *name = in_string && *text ? strchr(named, *text) : NULL;
  uint32_t code = 0;
  const size_t size = gkg_control_size(text, length, &code);
  if (name) {
    const char escape[] = {'\\', "tbnrf\"\\"[name - named]};
    gkg_buffer_add(out, escape, sizeof escape);
  } else {
    gkg_buffer_printf(out, "\\u%04X", code);
  }
  return size ? size : 1;
}

/// Appends `text` between the two characters of `ends`.
static void add_enclosed(GkgBuffer *out, const char *text, size_t length,
                         const char ends[2], unsigned class) {
  size_t plain = plain_size(text, length, class);
  if (plain == length && length && gkg_buffer_reserve(out, length + 2)) {
    char *to = out->data + out->length;
    to[0] = ends[0];
    memcpy(to + 1, text, length);
    to[length + 1] = ends[1];
    to[length + 2] = '\0';
    out->length += length + 2;
    return;
  }
  gkg_buffer_add_char(out, ends[0]);
  while (plain < length) {
    gkg_buffer_add(out, text, plain);
    plain +=
        add_escape(out, text + plain, length - plain, class == PLAIN_IN_STRING);
    text += plain;
    length -= plain;
    plain = plain_size(text, length, class);
  }
  gkg_buffer_add(out, text, length);
  gkg_buffer_add_char(out, ends[1]);
}

static bool is_label_byte(const char *label, size_t at) {
  return has_class(label[at], PLAIN_IN_NAME) || (at && label[at] == '-');
}

/// A label that some syntax would refuse is written with dots and hexadecimal.
/// No other has a dot, so different labels stay different.
static void add_blank(GkgBuffer *out, const char *label, size_t length) {
  size_t plain = 0;
  while (plain < length && is_label_byte(label, plain)) {
    ++plain;
  }
  gkg_buffer_add(out, "_:", 2);
  if (length && plain == length) {
    gkg_buffer_add(out, label, length);
    return;
  }
  gkg_buffer_add_text(out, length ? "x" : "x.x");
  for (size_t at = 0; at < length; ++at) {
    if (is_label_byte(label, at)) {
      gkg_buffer_add_char(out, label[at]);
    } else {
      gkg_buffer_printf(out, ".%02X", (unsigned char)label[at]);
    }
  }
}

/// Where the longest ending of `iri` that a local name could spell starts.
static size_t local_start(const char *iri, size_t length) {
  size_t at = length;
  for (; at; --at) {
    const char byte = iri[at - 1];
    const bool percent = byte == '%' && length - at >= 2 &&
                         gkg_is_hex(iri[at]) && gkg_is_hex(iri[at + 1]);
    if (!has_class(byte, PLAIN_IN_NAME) && byte != ':' && byte != '-' &&
        !(byte == '.' && at < length) && !percent) {
      break;
    }
  }
  return at;
}

/// The prefix with the longest IRI that leaves a local name without escapes.
static const GkgPrefix *find_prefix(const char *iri, size_t length,
                                    GkgPrefixes prefixes) {
  const GkgPrefix *best = NULL;
  size_t least = prefixes.count ? local_start(iri, length) : 0;
  for (size_t i = 0; i < prefixes.count; ++i) {
    const char *start = prefixes.items[i].iri;
    const size_t size = length && start[0] == iri[0] ? strlen(start) : 0;
    if (size && size >= least && size <= length &&
        start[size - 1] == iri[size - 1] && memcmp(start, iri, size) == 0 &&
        (size == length || (iri[size] != '-' && iri[size] != '.'))) {
      best = &prefixes.items[i];
      least = size + 1;
    }
  }
  return best;
}

static void add_iri(GkgBuffer *out, const char *iri, size_t length,
                    GkgPrefixes prefixes) {
  const GkgPrefix *prefix = find_prefix(iri, length, prefixes);
  if (!prefix) {
    add_enclosed(out, iri, length, "<>", PLAIN_IN_IRI);
    return;
  }
  const size_t size = strlen(prefix->iri);
  gkg_buffer_add_text(out, prefix->name);
  gkg_buffer_add_char(out, ':');
  gkg_buffer_add(out, iri + size, length - size);
}

static bool shows_datatype(GkgNode node) {
  return node.kind == GKG_LITERAL && !node.language && node.datatype &&
         strcmp(node.datatype, GKG_NS_XSD "string") != 0;
}

static void add_node(GkgBuffer *out, GkgNode node, GkgPrefixes prefixes) {
  if (node.kind == GKG_IRI) {
    add_iri(out, node.text, node.length, prefixes);
  } else if (node.kind == GKG_BLANK) {
    add_blank(out, node.text, node.length);
  } else if (node.kind == GKG_LITERAL) {
    add_enclosed(out, node.text, node.length, "\"\"", PLAIN_IN_STRING);
    if (node.language) {
      gkg_buffer_add_char(out, '@');
      gkg_buffer_add_text(out, node.language);
    } else if (shows_datatype(node)) {
      gkg_buffer_add(out, "^^", 2);
      add_iri(out, node.datatype, strlen(node.datatype), prefixes);
    }
  }
}

static size_t skip_digits(const char *text, size_t length, size_t at) {
  while (at < length && text[at] >= '0' && text[at] <= '9') {
    ++at;
  }
  return at;
}

static size_t skip_sign(const char *text, size_t length, size_t at) {
  return at + (at < length && (text[at] == '+' || text[at] == '-'));
}

size_t gkg_spell_number_size(const char *text, size_t length,
                             const char **datatype) {
  const size_t first = skip_sign(text, length, 0);
  const size_t point = skip_digits(text, length, first);
  const size_t end = point < length && text[point] == '.'
                         ? skip_digits(text, length, point + 1)
                         : point;
  const bool has_fraction = end > point + 1;
  if (point == first && !has_fraction) {
    return 0;
  }
  if (end < length && (text[end] | 0x20) == 'e') {
    const size_t exponent = skip_sign(text, length, end + 1);
    const size_t last = skip_digits(text, length, exponent);
    if (last > exponent) {
      *datatype = GKG_NS_XSD "double";
      return last;
    }
  }
  *datatype = has_fraction ? GKG_NS_XSD "decimal" : GKG_NS_XSD "integer";
  return has_fraction ? end : point;
}

/// Whether the lexical form alone reads back as the same literal.
static bool is_bare(GkgNode node) {
  if (node.kind != GKG_LITERAL || !node.datatype || !node.length) {
    return false;
  }
  const char *datatype = GKG_NS_XSD "boolean";
  const bool known =
      (node.length == 4 && memcmp(node.text, "true", 4) == 0) ||
      (node.length == 5 && memcmp(node.text, "false", 5) == 0) ||
      gkg_spell_number_size(node.text, node.length, &datatype) == node.length;
  return known && strcmp(datatype, node.datatype) == 0;
}

void gkg_spell_ntriples(GkgBuffer *out, GkgNode node) {
  add_node(out, node, (GkgPrefixes){0});
}

void gkg_spell_turtle(GkgBuffer *out, GkgNode node, GkgPrefixes prefixes) {
  if (is_bare(node)) {
    gkg_buffer_add(out, node.text, node.length);
  } else {
    add_node(out, node, prefixes);
  }
}

const GkgPrefix *gkg_spell_prefix(GkgNode node, GkgPrefixes prefixes) {
  if (node.kind == GKG_IRI) {
    return find_prefix(node.text, node.length, prefixes);
  }
  return shows_datatype(node) && !is_bare(node)
             ? find_prefix(node.datatype, strlen(node.datatype), prefixes)
             : NULL;
}
