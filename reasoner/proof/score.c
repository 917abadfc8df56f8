#include "proof/score.h"

enum { LEAST_TO_RENEW = 1 << 16 };

typedef struct {
  GkgSupport *support;
  GkgEngine *engine;
  GkgFactors *factors;
  GkgError *error;
  GkgTuples subjects;
  GkgTriples found;
  GkgBuffer text;
} Scorer;

void gkg_millionths_spell(GkgBuffer *out, uint32_t value) {
  uint32_t fraction = value % GKG_CERTAIN;
  int digits = 6;
  for (; digits > 1 && fraction % 10 == 0; --digits) {
    fraction /= 10;
  }
  gkg_buffer_printf(out, "%u.%0*u", value / GKG_CERTAIN, digits, fraction);
}

static GkgStatus find(Scorer *scorer, GkgTriple pattern, GkgView view) {
  scorer->found.count = 0;
  return gkg_store_collect(scorer->engine->store, pattern, view, &scorer->found,
                           scorer->error);
}

static GkgStatus add_factor(void *context, GkgTriple triple) {
  Scorer *scorer = context;
  GkgEngine *engine = scorer->engine;
  GkgFactor factor = {triple.subject, triple.object,
                      .raises = triple.predicate == GKG_GKG_RAISES};
  GKG_TRY(find(scorer, (GkgTriple){triple.subject, GKG_GKG_WEIGHT, 0},
               GKG_VIEW_GIVEN));
  if (scorer->found.count == 1 &&
      gkg_terms_kind(engine->terms, factor.property) == GKG_IRI &&
      gkg_millionths_read(engine->terms, scorer->found.items[0].object,
                          &factor.weight)) {
    return GKG_PUSH(*scorer->factors, scorer->error, factor);
  }
  const GkgQuad *stated =
      gkg_quads_find(&engine->store->quads, triple, GKG_ANY);
  return gkg_refuse_value(engine, stated ? stated : &(GkgQuad){triple},
                          "a property here, and give the factor one gkg:weight "
                          "from 0 to 1",
                          scorer->error);
}

static int compare_factors(const void *left, const void *right, void *terms) {
  const GkgFactor *a = left;
  const GkgFactor *b = right;
  if (a->property != b->property || a->raises != b->raises) {
    return a->property != b->property
               ? gkg_terms_compare(terms, a->property, b->property)
               : b->raises - a->raises;
  }
  return gkg_terms_compare(terms, a->name, b->name);
}

static GkgStatus load_factors(Scorer *scorer) {
  GkgEngine *engine = scorer->engine;
  scorer->factors->count = 0;
  for (GkgTerm verb = GKG_GKG_RAISES; verb <= GKG_GKG_LOWERS && !engine->bare;
       ++verb) {
    GKG_TRY(gkg_store_scan(engine->store, (GkgTriple){0, verb, 0},
                           GKG_VIEW_GIVEN, add_factor, scorer, scorer->error));
  }
  if (scorer->factors->count) {
    qsort_r(scorer->factors->items, scorer->factors->count, sizeof(GkgFactor),
            compare_factors, engine->terms);
  }
  return GKG_OK;
}

/// Gives the score from the factors in [first, end), raising ones first, or
/// GKG_ANY if nothing supports one.
static GkgStatus compute(Scorer *scorer, GkgTerm subject,
                         const GkgFactor *first, const GkgFactor *end,
                         GkgTerm *score) {
  uint32_t value = 0;
  bool supported = false;
  for (const GkgFactor *factor = first; factor < end; ++factor) {
    const GkgTriple applies = {subject, GKG_GKG_FACTOR, factor->name};
    uint32_t fact = 0;
    if (!gkg_store_has(scorer->engine->store, applies, GKG_VIEW_NOW)) {
      continue;
    }
    if (!factor->raises) {
      value = gkg_millionths_times(value, GKG_CERTAIN - factor->weight);
      continue;
    }
    GKG_TRY(gkg_support_settle(scorer->support, applies, &fact, scorer->error));
    const uint32_t support = gkg_millionths_times(
        factor->weight,
        scorer->support->facts.items[fact].value[GKG_CONFIDENCE]);
    value += gkg_millionths_times(GKG_CERTAIN - value, support);
    supported = true;
  }
  *score = GKG_ANY;
  if (!supported) {
    return GKG_OK;
  }
  gkg_buffer_truncate(&scorer->text, 0);
  gkg_millionths_spell(&scorer->text, value);
  GKG_TRY(gkg_buffer_status(&scorer->text, scorer->error));
  return gkg_terms_add_literal(scorer->engine->terms, scorer->text.data,
                               scorer->text.length, GKG_XSD_DECIMAL, 0, score,
                               scorer->error);
}

/// An asserted score, as in a reloaded export, stands in place of ours.
static GkgStatus restate(Scorer *scorer, GkgTriple score) {
  GkgStore *store = scorer->engine->store;
  GKG_TRY(find(scorer, (GkgTriple){score.subject, score.predicate, 0},
               GKG_VIEW_NOW));
  for (size_t i = 0; i < scorer->found.count; ++i) {
    if (gkg_store_has(store, scorer->found.items[i], GKG_VIEW_GIVEN)) {
      score.object = GKG_ANY;
    } else {
      GKG_TRY(gkg_store_remove(store, scorer->found.items[i], scorer->error));
    }
  }
  return score.object
             ? gkg_store_add(store, score, GKG_ROW_DERIVED, scorer->error)
             : GKG_OK;
}

static GkgStatus score_subject(Scorer *scorer, GkgTerm subject) {
  const GkgFactor *all_end = scorer->factors->items + scorer->factors->count;
  for (const GkgFactor *first = scorer->factors->items, *end = first;
       first < all_end; first = end) {
    GkgTriple score = {subject, first->property};
    while (end < all_end && end->property == first->property) {
      ++end;
    }
    GKG_TRY(compute(scorer, subject, first, end, &score.object));
    GKG_TRY(first->raises ? restate(scorer, score) : GKG_OK);
  }
  return GKG_OK;
}

static GkgStatus add_subject(void *context, GkgTriple triple) {
  Scorer *scorer = context;
  return gkg_tuples_add(&scorer->subjects, &triple.subject, NULL,
                        scorer->error);
}

static GkgStatus add_touched_subjects(Scorer *scorer) {
  const GkgTriples *touched = &scorer->engine->touched;
  for (size_t i = 0; i < touched->count; ++i) {
    bool bears = touched->items[i].predicate == GKG_GKG_FACTOR;
    for (size_t k = 0; k < scorer->factors->count && !bears; ++k) {
      bears = touched->items[i].predicate == scorer->factors->items[k].property;
    }
    GKG_TRY(bears ? add_subject(scorer, touched->items[i]) : GKG_OK);
  }
  return GKG_OK;
}

static GkgStatus update(Scorer *scorer, bool rebuilt) {
  GkgSupport *support = scorer->support;
  GkgEngine *engine = scorer->engine;
  if (rebuilt) {
    GKG_TRY(load_factors(scorer));
  } else {
    GKG_TRY(gkg_support_forget(support, scorer->error));
    GKG_TRY(add_touched_subjects(scorer));
  }
  // Forgotten facts leave their arguments behind, so now and then all go.
  const bool renew = support->forgotten > LEAST_TO_RENEW &&
                     support->forgotten > support->facts.count / 2;
  if (rebuilt || renew) {
    gkg_support_reset(support, engine);
    GKG_TRY(gkg_store_scan(engine->store, (GkgTriple){0, GKG_GKG_FACTOR, 0},
                           GKG_VIEW_NOW, add_subject, scorer, scorer->error));
  }
  for (uint32_t i = 0; scorer->factors->count && i < scorer->subjects.count;
       ++i) {
    GKG_TRY(score_subject(scorer, *gkg_tuples_at(&scorer->subjects, i)));
  }
  return GKG_OK;
}

GkgStatus gkg_scores_update(GkgSupport *support, GkgFactors *factors,
                            bool rebuilt, GkgError *error) {
  Scorer scorer = {support, support->engine, factors, error, {.width = 1}};
  const GkgStatus status = update(&scorer, rebuilt);
  if (scorer.subjects.count) {
    gkg_store_commit(support->engine->store);
  }
  gkg_tuples_free(&scorer.subjects);
  free(scorer.found.items);
  gkg_buffer_free(&scorer.text);
  return status;
}
