#include "proof/score.h"

enum { LEAST_TO_RENEW = 1 << 16 };

typedef struct {
  GkgScores *scores;
  GkgEngine *engine;
  GkgError *error;
  GkgTriples found;
  GkgBuffer text;
} Scorer;

static GkgStatus finish(Scorer *scorer, GkgStatus status) {
  free(scorer->found.items);
  gkg_buffer_free(&scorer->text);
  scorer->engine->started = scorer->engine->started && status == GKG_OK;
  return status;
}

void gkg_scores_reset(GkgScores *scores, GkgEngine *engine) {
  gkg_support_reset(&scores->support, engine);
  gkg_tuples_free(&scores->nodes);
  free(scores->factors.items);
  free(scores->scored.items);
  memset(&scores->scored, 0, sizeof scores->scored);
  scores->factors = (GkgFactors){0};
  scores->nodes.width = 1;
  scores->complete = false;
}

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
    return GKG_PUSH(scorer->scores->factors, scorer->error, factor);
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
  for (GkgTerm verb = GKG_GKG_RAISES; verb <= GKG_GKG_LOWERS && !engine->bare;
       ++verb) {
    GKG_TRY(gkg_store_scan(engine->store, (GkgTriple){0, verb, 0},
                           GKG_VIEW_GIVEN, add_factor, scorer, scorer->error));
  }
  if (scorer->scores->factors.count) {
    qsort_r(scorer->scores->factors.items, scorer->scores->factors.count,
            sizeof(GkgFactor), compare_factors, engine->terms);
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
    GKG_TRY(gkg_support_settle(&scorer->scores->support, applies, &fact,
                               scorer->error));
    const uint32_t support = gkg_millionths_times(
        factor->weight,
        scorer->scores->support.facts.items[fact].value[GKG_CONFIDENCE]);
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

static GkgStatus score_node(Scorer *scorer, GkgTerm node) {
  GkgScores *scores = scorer->scores;
  uint32_t at = 0;
  GKG_TRY(gkg_tuples_add(&scores->nodes, &node, &at, scorer->error));
  if (at == scores->scored.count) {
    GKG_TRY(GKG_PUSH(scores->scored, scorer->error, false));
  }
  if (scores->scored.items[at]) {
    return GKG_OK;
  }
  scores->scored.items[at] = true;
  const GkgFactor *all_end = scores->factors.items + scores->factors.count;
  for (const GkgFactor *first = scores->factors.items, *end = first;
       first < all_end; first = end) {
    GkgTriple score = {node, first->property};
    while (end < all_end && end->property == first->property) {
      ++end;
    }
    // An asserted score, as in a reloaded export, stands in place of ours.
    GKG_TRY(find(scorer, score, GKG_VIEW_GIVEN));
    if (!scorer->found.count) {
      GKG_TRY(compute(scorer, node, first, end, &score.object));
    }
    if (score.object) {
      GKG_TRY(gkg_store_add(scorer->engine->store, score, GKG_ROW_DERIVED,
                            scorer->error));
    }
  }
  return GKG_OK;
}

static GkgStatus score_subject(void *scorer, GkgTriple triple) {
  return score_node(scorer, triple.subject);
}

bool gkg_scores_pending(const GkgScores *scores, GkgTerm predicate) {
  for (size_t i = 0; i < scores->factors.count && !scores->complete; ++i) {
    if (!predicate || predicate == scores->factors.items[i].property) {
      return true;
    }
  }
  return false;
}

GkgStatus gkg_scores_provide(GkgScores *scores, GkgTerm node, GkgError *error) {
  Scorer scorer = {scores, scores->support.engine, error};
  const GkgStatus status =
      gkg_store_scan(scorer.engine->store, (GkgTriple){node, GKG_GKG_FACTOR, 0},
                     GKG_VIEW_NOW, score_subject, &scorer, error);
  scores->complete = scores->complete || (!node && status == GKG_OK);
  return finish(&scorer, status);
}

static GkgStatus withdraw_if_ours(void *context, GkgTriple score) {
  const Scorer *scorer = context;
  GkgStore *store = scorer->engine->store;
  return gkg_store_has(store, score, GKG_VIEW_GIVEN)
             ? GKG_OK
             : gkg_store_remove(store, score, scorer->error);
}

static GkgStatus withdraw_node(Scorer *scorer, uint32_t at) {
  GkgScores *scores = scorer->scores;
  scores->complete = false;
  if (at == GKG_NOT_FOUND || !scores->scored.items[at]) {
    return GKG_OK;
  }
  scores->scored.items[at] = false;
  for (size_t i = 0; i < scores->factors.count; ++i) {
    const GkgFactor *factor = &scores->factors.items[i];
    const GkgTriple score = {*gkg_tuples_at(&scores->nodes, at),
                             factor->property};
    if (factor->raises) {
      GKG_TRY(gkg_store_scan(scorer->engine->store, score, GKG_VIEW_NOW,
                             withdraw_if_ours, scorer, scorer->error));
    }
  }
  return GKG_OK;
}

GkgStatus gkg_scores_withdraw(GkgScores *scores, GkgError *error) {
  Scorer scorer = {scores, scores->support.engine, error};
  GkgStatus status = GKG_OK;
  for (uint32_t at = 0; at < scores->scored.count && status == GKG_OK; ++at) {
    status = withdraw_node(&scorer, at);
  }
  gkg_tuples_clear(&scores->nodes);
  scores->scored.count = 0;
  gkg_support_reset(&scores->support, scorer.engine);
  gkg_store_commit(scorer.engine->store);
  return finish(&scorer, status);
}

static GkgStatus withdraw_touched(Scorer *scorer) {
  GkgScores *scores = scorer->scores;
  const GkgTriples *touched = &scorer->engine->touched;
  GKG_TRY(gkg_support_forget(&scores->support, scorer->error));
  scores->complete = false;
  for (size_t i = 0; i < touched->count; ++i) {
    const GkgTriple fact = touched->items[i];
    if (fact.predicate == GKG_GKG_FACTOR ||
        gkg_scores_pending(scores, fact.predicate)) {
      GKG_TRY(withdraw_node(scorer,
                            gkg_tuples_find(&scores->nodes, &fact.subject)));
    }
  }
  if (touched->count) {
    gkg_store_commit(scorer->engine->store);
  }
  // Forgotten facts leave their arguments behind, so now and then all go.
  const GkgSupport *support = &scores->support;
  return support->forgotten > LEAST_TO_RENEW &&
                 support->forgotten > support->facts.count / 2
             ? gkg_scores_withdraw(scores, scorer->error)
             : GKG_OK;
}

GkgStatus gkg_scores_follow(GkgScores *scores, GkgUpdateMethod how,
                            GkgError *error) {
  if (how == GKG_PLAYED_BACK) {
    return gkg_scores_withdraw(scores, error);
  }
  const bool rebuilt = how == GKG_REBUILT;
  Scorer scorer = {scores, scores->support.engine, error};
  if (rebuilt) {
    gkg_scores_reset(scores, scorer.engine);
  }
  return finish(&scorer,
                rebuilt ? load_factors(&scorer) : withdraw_touched(&scorer));
}
