#include "io/plain.h"

#include "io/scan.h"
#include "store/iri.h"

// Each function returns the end of what it read, or NULL. None moves beyond
// `last`, the text's final byte, so the byte after a term can always be read.

static inline bool has_scheme(const char *iri, size_t length) {
  return (length > 5 &&
          (memcmp(iri, "http:", 5) == 0 || memcmp(iri, "https:", 6) == 0 ||
           memcmp(iri, "urn:", 4) == 0)) ||
         gkg_iri_is_absolute(iri, length);
}

static inline const char *read_iri(const char *at, const char *last,
                                   GkgNode *node) {
  if (at == last || *at != '<') {
    return NULL;
  }
  const char *close = gkg_scan_iri(at + 1, last);
  *node = (GkgNode){GKG_IRI, at + 1, (size_t)(close - at - 1), NULL, NULL};
  return close < last && *close == '>' && has_scheme(node->text, node->length)
             ? close + 1
             : NULL;
}

static const char *read_blank(const char *at, const char *last, GkgNode *node) {
  if (last - at < 3 || at[1] != ':') {
    return NULL;
  }
  const char *label = at + 2;
  at = label;
  while (at < last && (gkg_is_letter((unsigned char)*at) ||
                       gkg_is_digit((unsigned char)*at) ||
                       (at > label && (*at == '_' || *at == '-')))) {
    ++at;
  }
  *node = (GkgNode){GKG_BLANK, label, (size_t)(at - label), NULL, NULL};
  return at > label ? at : NULL;
}

static inline const char *read_resource(const char *at, const char *last,
                                        GkgNode *node) {
  return *at == '_' ? read_blank(at, last, node) : read_iri(at, last, node);
}

static const char *keep_suffix(GkgPlainLine *line, const char *text,
                               size_t length) {
  if (!length || length >= sizeof line->suffix) {
    return NULL;
  }
  memcpy(line->suffix, text, length);
  line->suffix[length] = '\0';
  return line->suffix;
}

static const char *read_literal(const char *at, const char *last,
                                GkgPlainLine *line) {
  const char *close = at < last ? gkg_scan_string(at + 1, last, '"') : last;
  if (close == last || *close != '"') {
    return NULL;
  }
  GkgNode *node = &line->statement.object;
  *node = (GkgNode){GKG_LITERAL, at + 1, (size_t)(close - at - 1), NULL, NULL};
  at = close + 1;
  if (at < last && *at == '@') {
    const char *after = gkg_scan_language(at + 1, last);
    node->language = keep_suffix(line, at + 1, (size_t)(after - at - 1));
    return node->language ? after : NULL;
  }
  if (last - at >= 2 && at[0] == '^' && at[1] == '^') {
    GkgNode type;
    at = read_iri(at + 2, last, &type);
    node->datatype = at ? keep_suffix(line, type.text, type.length) : NULL;
    return node->datatype ? at : NULL;
  }
  return at;
}

static inline const char *read_space(const char *at, const char *last) {
  return at && at < last && *at == ' ' ? at + 1 : NULL;
}

const char *gkg_plain_read(const char *at, const char *end,
                           GkgPlainLine *line) {
  if (at == end) {
    return NULL;
  }
  const char *last = end - 1;
  GkgStatement *statement = &line->statement;
  at = read_space(read_resource(at, last, &statement->subject), last);
  at = at ? read_space(read_iri(at, last, &statement->predicate), last) : NULL;
  if (!at) {
    return NULL;
  }
  at = read_space(*at == '"' ? read_literal(at, last, line)
                             : read_resource(at, last, &statement->object),
                  last);
  statement->graph = (GkgNode){0};
  if (at && *at != '.') {
    at = read_space(read_resource(at, last, &statement->graph), last);
  }
  if (!at || at == last || *at != '.') {
    return NULL;
  }
  ++at;
  at += at < last && *at == '\r';
  return *at == '\n' ? at + 1 : NULL;
}
