#include "actions/lookup.h"

#include "base/hash.h"
#include "common/quantity.h"

#include <math.h>

GkgStatus gkg_lookup_finish(GkgLookup *lookup) {
  free(lookup->found.items);
  lookup->found = (GkgNumbers){0};
  return lookup->status;
}

static void run_out(GkgLookup *lookup) {
  if (lookup->status == GKG_OK) {
    lookup->status = GKG_OUT_OF_MEMORY(lookup->error);
  }
}

void *gkg_lookup_array(GkgLookup *lookup, size_t count, size_t size) {
  void *room = gkg_arena_array(lookup->arena, count ? count : 1, size);
  if (!room) {
    run_out(lookup);
  }
  return room;
}

static const char *copy(GkgLookup *lookup, const char *text, size_t length) {
  const char *kept = gkg_arena_copy(lookup->arena, text, length);
  if (!kept) {
    run_out(lookup);
  }
  return kept ? kept : "";
}

const char *gkg_lookup_keep(GkgLookup *lookup, GkgBuffer *buffer) {
  if (buffer->failed) {
    run_out(lookup);
  }
  const char *text = copy(lookup, gkg_buffer_text(buffer), buffer->length);
  gkg_buffer_free(buffer);
  return text;
}

GkgTerm gkg_lookup_term(GkgLookup *lookup, const char *iri) {
  const size_t at = gkg_hash_number((uintptr_t)iri) % GKG_LOOKUP_MEMO;
  if (lookup->iris[at].term && strcmp(lookup->iris[at].text, iri) == 0) {
    return lookup->iris[at].term;
  }
  GkgTerm term = GKG_ANY;
  if (lookup->status == GKG_OK) {
    lookup->status =
        gkg_graph_term(lookup->graph, gkg_node_iri(iri), &term, lookup->error);
  }
  lookup->iris[at].text = gkg_graph_node(lookup->graph, term).text;
  lookup->iris[at].term = term;
  return term;
}

const char *gkg_lookup_name(GkgLookup *lookup, GkgTerm term) {
  if (!term) {
    return NULL;
  }
  const size_t at = term % GKG_LOOKUP_MEMO;
  if (lookup->copies[at].term == term) {
    return lookup->copies[at].text;
  }
  const GkgNode node = gkg_graph_node(lookup->graph, term);
  if (node.kind != GKG_BLANK) {
    lookup->copies[at].term = term;
    lookup->copies[at].text = copy(lookup, node.text, node.length);
    return lookup->copies[at].text;
  }
  GkgBuffer label = {0};
  gkg_buffer_printf(&label, "_:%s", node.text);
  return gkg_lookup_keep(lookup, &label);
}

static GkgStatus take_object(void *context, GkgTriple triple) {
  GkgLookup *lookup = context;
  return GKG_PUSH(lookup->found, lookup->error, triple.object);
}

static GkgStatus take_subject(void *context, GkgTriple triple) {
  GkgLookup *lookup = context;
  return GKG_PUSH(lookup->found, lookup->error, triple.subject);
}

static void find(GkgLookup *lookup, GkgTerm subject, const char *property,
                 GkgTerm object, GkgTripleSink sink) {
  const GkgTriple pattern = {subject, gkg_lookup_term(lookup, property),
                             object};
  lookup->found.count = 0;
  if (lookup->status == GKG_OK) {
    lookup->status = gkg_graph_match(lookup->graph, pattern, GKG_FACTS_ALL,
                                     sink, lookup, lookup->error);
  }
}

static int compare_terms(const void *left, const void *right, void *graph) {
  return strcmp(gkg_graph_node(graph, *(const GkgTerm *)left).text,
                gkg_graph_node(graph, *(const GkgTerm *)right).text);
}

/// Leaves the values in `lookup->found`, and returns how many there are.
static size_t find_values(GkgLookup *lookup, GkgTerm subject,
                          const char *property) {
  lookup->found.count = 0;
  if (subject) {
    find(lookup, subject, property, GKG_ANY, take_object);
  }
  if (lookup->found.count > 1) {
    qsort_r(lookup->found.items, lookup->found.count, sizeof(GkgTerm),
            compare_terms, lookup->graph);
  }
  return lookup->found.count;
}

static GkgTermList keep_found(GkgLookup *lookup) {
  const size_t count = lookup->found.count;
  GkgTerm *terms =
      count ? gkg_lookup_array(lookup, count, sizeof *terms) : NULL;
  if (!terms) {
    return (GkgTermList){0};
  }
  memcpy(terms, lookup->found.items, count * sizeof *terms);
  return (GkgTermList){terms, count};
}

GkgTermList gkg_lookup_all(GkgLookup *lookup, GkgTerm subject,
                           const char *property) {
  find_values(lookup, subject, property);
  return keep_found(lookup);
}

GkgTermList gkg_lookup_subjects(GkgLookup *lookup, const char *property,
                                GkgTerm object) {
  find(lookup, GKG_ANY, property, object, take_subject);
  return keep_found(lookup);
}

GkgTerm gkg_lookup_first(GkgLookup *lookup, GkgTerm subject,
                         const char *property) {
  return find_values(lookup, subject, property) ? lookup->found.items[0]
                                                : GKG_ANY;
}

bool gkg_lookup_holds(GkgLookup *lookup, GkgTerm subject, const char *property,
                      GkgTerm object) {
  if (!subject || !object) {
    return false;
  }
  find(lookup, subject, property, object, take_object);
  return lookup->found.count > 0;
}

const char *gkg_lookup_text(GkgLookup *lookup, GkgTerm subject,
                            const char *property) {
  return gkg_lookup_name(lookup, gkg_lookup_first(lookup, subject, property));
}

const char *gkg_lookup_sole_text(GkgLookup *lookup, GkgTerm subject,
                                 const char *property) {
  return find_values(lookup, subject, property) == 1
             ? gkg_lookup_name(lookup, lookup->found.items[0])
             : NULL;
}

GkgAmount gkg_lookup_number(GkgLookup *lookup, GkgTerm term,
                            unsigned decimals) {
  if (!term) {
    return (GkgAmount){0};
  }
  const GkgNode node = gkg_graph_node(lookup->graph, term);
  static const char digits[] = "0123456789";
  const size_t whole = strspn(node.text, digits);
  const char *fraction = node.text + whole + (node.text[whole] == '.');
  const size_t given = strspn(fraction, digits);
  if (!node.datatype || whole + given == 0 || fraction[given]) {
    return (GkgAmount){0};
  }
  int64_t value = 0;
  for (size_t i = 0; i < whole + decimals; ++i) {
    const int digit = i < whole           ? node.text[i] - '0'
                      : i - whole < given ? fraction[i - whole] - '0'
                                          : 0;
    if (__builtin_mul_overflow(value, 10, &value) ||
        __builtin_add_overflow(value, digit, &value)) {
      return (GkgAmount){0};
    }
  }
  return (GkgAmount){true, (uint64_t)value};
}

GkgAmount gkg_lookup_amount(GkgLookup *lookup, GkgTerm subject,
                            const char *property, unsigned decimals) {
  GkgAmount least = {0};
  for (size_t i = find_values(lookup, subject, property); i--;) {
    const GkgAmount amount =
        gkg_lookup_number(lookup, lookup->found.items[i], decimals);
    if (amount.known && (!least.known || amount.value < least.value)) {
      least = amount;
    }
  }
  return least;
}

GkgTexts gkg_lookup_wordings(GkgLookup *lookup, GkgTerm subject,
                             const char *property) {
  const GkgTermList values = gkg_lookup_all(lookup, subject, property);
  GkgTexts texts = {0};
  if (values.count) {
    texts.items = gkg_lookup_array(lookup, values.count, sizeof(const char *));
  }
  for (; texts.items && texts.count < values.count; ++texts.count) {
    const GkgTerm value = values.items[texts.count];
    const char *wording = gkg_lookup_text(lookup, value, GPU("wording"));
    texts.items[texts.count] =
        wording ? wording : gkg_lookup_name(lookup, value);
  }
  return texts;
}

double gkg_lookup_real(GkgLookup *lookup, GkgTerm subject,
                       const char *property) {
  const GkgTerm term = gkg_lookup_first(lookup, subject, property);
  const char *text = term ? gkg_graph_node(lookup->graph, term).text : "";
  double value = NAN;
  const char *rest = gkg_quantity_read_signed(text, &value);
  return rest && !*rest && isfinite(value) ? value : NAN;
}

GkgTexts gkg_lookup_texts(GkgLookup *lookup, GkgTerm subject,
                          const char *property) {
  const GkgTermList values = gkg_lookup_all(lookup, subject, property);
  GkgTexts texts = {values.count
                        ? gkg_lookup_array(lookup, values.count, sizeof(char *))
                        : NULL};
  for (size_t i = 0; texts.items && i < values.count; ++i) {
    texts.items[texts.count] = gkg_lookup_name(lookup, values.items[i]);
    texts.count += texts.items[texts.count] != NULL;
  }
  return texts;
}

bool gkg_texts_include(GkgTexts texts, const char *text) {
  size_t i = 0;
  while (i < texts.count && strcmp(texts.items[i], text) != 0) {
    ++i;
  }
  return i < texts.count;
}
