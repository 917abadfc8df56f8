#include "fleet/policy.h"

#include "base/arena.h"
#include "base/caseless.h"
#include "base/vector.h"
#include "common/emit.h"

#include <string.h>

struct GkgPolicy {
  GKG_VECTOR(GkgTermPolicy) terms; ///< In order of IRI.
  GKG_VECTOR(const GkgTermPolicy *) families;
  GkgArena arena;
};

typedef enum { FLAG, TEXT, NUMBER, WORDS } Form;

/// A statement that matters, and the field that it fills.
typedef struct {
  const char *predicate;
  const char *object; ///< NULL for any.
  Form form;
  size_t offset;
} Column;

#define FIELD(name) offsetof(GkgTermPolicy, name)
#define TYPE GKG_NS_RDF "type"

static const Column columns[] = {
    {TYPE, GKG_NS_OWL "FunctionalProperty", FLAG, FIELD(single)},
    {TYPE, "http://www.w3.org/ns/sosa/ObservableProperty", FLAG,
     FIELD(reading)},
    {GKG_NS_GKG "freshFor", NULL, FLAG, FIELD(reading)},
    {TYPE, GPU("OneSourceProperty"), FLAG, FIELD(from_one_source)},
    {GPU("rankCeiling"), NULL, TEXT, FIELD(rank_ceiling)},
    {GPU("usualValue"), NULL, TEXT, FIELD(usual)},
    {GPU("tolerance"), NULL, NUMBER, FIELD(tolerance)},
    {GPU("leastChange"), NULL, NUMBER, FIELD(least_change)},
    {GPU("ignoredWord"), NULL, WORDS, FIELD(ignored_words)},
    {GPU("disprovedBy"), NULL, WORDS, FIELD(disproved_by)},
    {GPU("listedXid"), NULL, TEXT, FIELD(code)},
    {GPU("xidClass"), NULL, TEXT, FIELD(code_class)},
    {GPU("xidHealth"), NULL, TEXT, FIELD(health)},
    {GKG_NS_RDFS "subClassOf", GPU("Change"), FLAG, FIELD(is_change)},
    {GPU("concerns"), NULL, WORDS, FIELD(concerns)},
    {GPU("evidenceRank"), NULL, NUMBER, FIELD(rank)},
    {GPU("familyPrefix"), NULL, WORDS, FIELD(prefixes)},
    {GPU("pairedByNameOnly"), "true", FLAG, FIELD(paired_by_name)},
};

// The position of `iri`, or where it belongs.
static size_t place_of(const GkgPolicy *policy, const char *iri, bool *found) {
  size_t low = 0;
  *found = false;
  for (size_t high = policy->terms.count; low < high;) {
    const size_t middle = (low + high) / 2;
    const int order = strcmp(policy->terms.items[middle].iri, iri);
    if (order == 0) {
      *found = true;
      return middle;
    }
    low = order < 0 ? middle + 1 : low;
    high = order < 0 ? high : middle;
  }
  return low;
}

// NULL without memory. The pointer is valid until the next call.
static GkgTermPolicy *enrol(GkgPolicy *policy, const char *iri) {
  bool found = false;
  const size_t at = place_of(policy, iri, &found);
  if (!found) {
    if (!GKG_RESERVE(policy->terms, 1)) {
      return NULL;
    }
    GkgTermPolicy *term = &policy->terms.items[at];
    memmove(term + 1, term, (policy->terms.count++ - at) * sizeof *term);
    *term = (GkgTermPolicy){iri};
  }
  return &policy->terms.items[at];
}

static GkgStatus fill(GkgPolicy *policy, const Column *column,
                      const GkgStatement *statement, GkgError *error) {
  GkgArena *arena = &policy->arena;
  const char *iri =
      gkg_arena_copy(arena, statement->subject.text, statement->subject.length);
  const char *value =
      gkg_arena_copy(arena, statement->object.text, statement->object.length);
  GkgWord *word = GKG_NEW(arena, GkgWord, 1);
  GkgTermPolicy *term = iri && value && word ? enrol(policy, iri) : NULL;
  if (!term) {
    return GKG_OUT_OF_MEMORY(error);
  }
  void *field = (char *)term + column->offset;
  if (column->form == FLAG) {
    *(bool *)field = true;
  } else if (column->form == TEXT) {
    *(const char **)field = value;
  } else if (column->form == WORDS) {
    *word = (GkgWord){value, *(const GkgWord **)field};
    *(const GkgWord **)field = word;
  } else if (!gkg_number_read(value, field)) {
    return GKG_FAIL(error, GKG_BAD_INPUT, "the %s of %s is no number",
                    column->predicate, iri);
  }
  return GKG_OK;
}

static bool spells(const GkgNode *node, const char *text) {
  return strlen(text) == node->length &&
         memcmp(node->text, text, node->length) == 0;
}

static GkgStatus take_statement(void *policy, const GkgStatement *statement,
                                GkgError *error) {
  for (const Column *column = columns; column < columns + GKG_COUNT(columns);
       ++column) {
    if (spells(&statement->predicate, column->predicate) &&
        (!column->object || spells(&statement->object, column->object))) {
      return fill(policy, column, statement, error);
    }
  }
  return GKG_OK;
}

static GkgStatus list_failing_xids(GkgPolicy *policy, GkgError *error) {
  GkgTermPolicy *xid = enrol(policy, GPU("xid"));
  for (size_t i = 0; xid && i < policy->terms.count; ++i) {
    const GkgTermPolicy *row = &policy->terms.items[i];
    const char *health = row->code && row->code_class
                             ? gkg_policy_of(policy, row->code_class)->health
                             : NULL;
    if (health && strcmp(health, GPU("Failed")) == 0) {
      const GkgWord word = {row->code, xid->failing};
      xid->failing = gkg_arena_copy(&policy->arena, &word, sizeof word);
      xid = xid->failing ? xid : NULL;
    }
  }
  return xid ? GKG_OK : GKG_OUT_OF_MEMORY(error);
}

// Adding a term moves others up, so some kinds are visited twice, and none is
// passed over.
static GkgStatus link_tables(GkgPolicy *policy, GkgError *error) {
  GKG_TRY(list_failing_xids(policy, error));
  for (size_t i = 0; i < policy->terms.count; ++i) {
    const GkgTermPolicy kind = policy->terms.items[i];
    for (const GkgWord *word = kind.concerns; word && kind.is_change;
         word = word->next) {
      GkgTermPolicy *property = enrol(policy, word->text);
      if (!property) {
        return GKG_OUT_OF_MEMORY(error);
      }
      property->signals = kind.iri;
    }
  }
  for (size_t i = 0; i < policy->terms.count; ++i) {
    if (policy->terms.items[i].prefixes) {
      GKG_TRY(GKG_PUSH(policy->families, error, &policy->terms.items[i]));
    }
  }
  return GKG_OK;
}

GkgStatus gkg_policy_read(GkgPolicy **policy, GkgReader reader, void *context,
                          GkgError *error) {
  *policy = calloc(1, sizeof **policy);
  if (!*policy) {
    return GKG_OUT_OF_MEMORY(error);
  }
  const GkgSink sink = {take_statement, NULL, NULL, *policy};
  GkgStatus status = reader(context, &sink, error);
  if (status == GKG_OK) {
    status = link_tables(*policy, error);
  }
  if (status != GKG_OK) {
    gkg_policy_free(*policy);
    *policy = NULL;
  }
  return status;
}

void gkg_policy_free(GkgPolicy *policy) {
  if (policy) {
    free(policy->terms.items);
    free(policy->families.items);
    gkg_arena_free(&policy->arena);
    free(policy);
  }
}

const GkgTermPolicy *gkg_policy_of(const GkgPolicy *policy, const char *iri) {
  static const GkgTermPolicy silent = {0};
  bool found = false;
  const size_t at = place_of(policy, iri, &found);
  return found ? &policy->terms.items[at] : &silent;
}

const GkgTermPolicy *gkg_policy_family(const GkgPolicy *policy,
                                       const char *name) {
  for (size_t i = 0; name && i < policy->families.count; ++i) {
    const GkgTermPolicy *family = policy->families.items[i];
    for (const GkgWord *word = family->prefixes; word; word = word->next) {
      if (gkg_caseless_compare_n(name, word->text, strlen(word->text)) == 0) {
        return family;
      }
    }
  }
  return NULL;
}

bool gkg_words_hold(const GkgWord *words, const char *text) {
  while (words && strcmp(words->text, text) != 0) {
    words = words->next;
  }
  return words != NULL;
}
