#include "infer/ageing.h"

#include "infer/engine.h"
#include "store/time.h"

void gkg_ageing_reset(GkgAgeing *ageing) {
  gkg_tuples_free(&ageing->properties);
  free(ageing->lifetimes.items);
  *ageing = (GkgAgeing){ageing->timed, ageing->as_of, {.width = 1}};
}

bool gkg_millionths_read(const GkgTerms *terms, GkgTerm term, uint32_t *value) {
  const GkgTermData *data = gkg_terms_data(terms, term);
  if (!data->is_integer && data->datatype != GKG_XSD_DECIMAL) {
    return false;
  }
  const char *at = data->text + (data->text[0] == '+');
  const size_t zeros = strspn(at, "0");
  const bool one = at[zeros] == '1';
  at += zeros + one;
  const bool point = *at == '.';
  at += point;
  const size_t digits = point ? strspn(at, "0123456789") : 0;
  if (at[digits] || zeros + one + digits == 0 ||
      (one && strspn(at, "0") < digits)) {
    return false;
  }
  *value = one;
  for (size_t i = 0; i < 6; ++i) {
    *value = *value * 10 + (i < digits ? (uint32_t)(at[i] - '0') : 0);
  }
  return true;
}

GkgStatus gkg_refuse_value(const GkgEngine *engine, const GkgQuad *quad,
                           const char *expected, GkgError *error) {
  GkgBuffer text = {0};
  gkg_engine_spell_triple(engine, quad->triple, &text);
  gkg_error_set(error, GKG_BAD_INPUT, "cannot use %s", gkg_buffer_text(&text));
  gkg_error_at(error, gkg_terms_text(engine->terms, quad->origin), quad->line);
  gkg_error_help(error, "write %s", expected);
  gkg_buffer_free(&text);
  return GKG_BAD_INPUT;
}

typedef struct {
  GkgEngine *engine;
  GkgError *error;
  int64_t value;
  bool found;
} Lookup;

/// Where a property has several lifetimes, the shortest counts.
static GkgStatus add_lifetime(void *context, const GkgQuad *quad) {
  Lookup *lookup = context;
  GkgAgeing *ageing = &lookup->engine->ageing;
  const GkgTermData *seconds =
      gkg_terms_data(lookup->engine->terms, quad->triple.object);
  if (!seconds->is_integer || seconds->integer < 0) {
    return gkg_refuse_value(lookup->engine, quad, "a whole number of seconds",
                            lookup->error);
  }
  uint32_t at = 0;
  GKG_TRY(gkg_tuples_add(&ageing->properties, &quad->triple.subject, &at,
                         lookup->error));
  if (at == ageing->lifetimes.count) {
    GKG_TRY(GKG_PUSH(ageing->lifetimes, lookup->error,
                     (GkgLifetime){INT64_MAX, INT64_MAX}));
  }
  GkgLifetime *lifetime = &ageing->lifetimes.items[at];
  int64_t *held = quad->triple.predicate == GKG_GKG_FRESH_FOR
                      ? &lifetime->fresh_seconds
                      : &lifetime->expiry_seconds;
  *held = seconds->integer < *held ? seconds->integer : *held;
  return GKG_OK;
}

GkgStatus gkg_ageing_load(GkgEngine *engine, GkgError *error) {
  gkg_ageing_reset(&engine->ageing);
  if (engine->bare || !engine->ageing.timed) {
    return GKG_OK;
  }
  Lookup lookup = {engine, error};
  GkgQuads *quads = &engine->store->quads;
  GKG_TRY(gkg_quads_scan(quads, (GkgTriple){0, GKG_GKG_FRESH_FOR, 0}, GKG_ANY,
                         add_lifetime, &lookup, error));
  return gkg_quads_scan(quads, (GkgTriple){0, GKG_GKG_EXPIRES_AFTER, 0},
                        GKG_ANY, add_lifetime, &lookup, error);
}

static GkgStatus mark(void *engine, const GkgQuad *quad) {
  gkg_engine_mark(engine, quad->triple);
  return GKG_OK;
}

static GkgStatus mark_reading(void *context, const GkgQuad *quad) {
  GkgEngine *engine = context;
  return gkg_ageing_applies(&engine->ageing, quad->triple.predicate)
             ? mark(engine, quad)
             : GKG_OK;
}

/// A move of the time, in either direction.
typedef struct {
  GkgEngine *engine;
  int64_t earlier, later;
  bool fading;
  GkgError error;
} Passage;

/// Marks the readings that match, if the passage bears on their time.
static GkgStatus pass(Passage *passage, int64_t observed_at, GkgTerm subject,
                      GkgTerm graph) {
  GkgEngine *engine = passage->engine;
  const __int128_t least_age = (__int128_t)passage->earlier - observed_at;
  const __int128_t most_age = (__int128_t)passage->later - observed_at;
  for (size_t i = 0; i < engine->ageing.lifetimes.count; ++i) {
    const GkgLifetime lifetime = engine->ageing.lifetimes.items[i];
    if (least_age < lifetime.expiry_seconds &&
        (most_age >= lifetime.expiry_seconds ||
         (passage->fading && most_age > lifetime.fresh_seconds))) {
      return gkg_quads_scan(&engine->store->quads, (GkgTriple){subject, 0, 0},
                            graph, mark_reading, engine, &passage->error);
    }
  }
  return GKG_OK;
}

static GkgStatus pass_subject(void *context, const GkgQuad *quad) {
  Passage *passage = context;
  const GkgTermData *time =
      gkg_terms_data(passage->engine->terms, quad->triple.object);
  int64_t observed_at = 0;
  // A time that cannot be read has been refused, if any reading rests on it.
  return gkg_time_parse(time->text, time->length, &observed_at)
             ? pass(passage, observed_at, quad->triple.subject, quad->graph)
             : GKG_OK;
}

static GkgStatus pass_all(Passage *passage) {
  GkgEngine *engine = passage->engine;
  for (size_t i = 0; i < engine->sources.infos.count; ++i) {
    const GkgSourceInfo *source = &engine->sources.infos.items[i];
    if (source->observed_at) {
      GKG_TRY(pass(passage, source->observed_at, GKG_ANY, source->graph));
    }
  }
  return gkg_quads_scan(&engine->store->quads,
                        (GkgTriple){0, GKG_GKG_OBSERVED_AT, 0}, GKG_ANY,
                        pass_subject, passage, &passage->error);
}

void gkg_ageing_set_time(GkgEngine *engine, int64_t as_of, bool fading) {
  GkgAgeing *ageing = &engine->ageing;
  const int64_t before = ageing->as_of;
  Passage passage = {engine, before < as_of ? before : as_of,
                     before < as_of ? as_of : before, fading};
  // Where the changes cannot be listed, starting over is still right.
  const bool followed = engine->started && ageing->timed &&
                        (before == as_of || pass_all(&passage) == GKG_OK);
  engine->started = engine->started && followed;
  ageing->timed = true;
  ageing->as_of = as_of;
}

GkgStatus gkg_ageing_spread(GkgEngine *engine, GkgError *error) {
  for (size_t i = 0, end = engine->changed.count; i < end && !engine->bare;
       ++i) {
    const GkgTriple change = engine->changed.items[i];
    const bool trust = change.predicate == GKG_GKG_TRUST;
    if (trust ||
        (change.predicate == GKG_GKG_OBSERVED_AT && engine->ageing.timed)) {
      GKG_TRY(gkg_quads_scan(&engine->store->quads,
                             (GkgTriple){change.subject, 0, 0}, GKG_ANY,
                             trust ? mark : mark_reading, engine, error));
    }
  }
  return GKG_OK;
}

/// Keeps the earliest time, or the lowest trust.
static GkgStatus keep_least(void *context, const GkgQuad *quad) {
  Lookup *lookup = context;
  const GkgTerms *terms = lookup->engine->terms;
  const GkgTermData *object = gkg_terms_data(terms, quad->triple.object);
  int64_t value = 0;
  if (quad->triple.predicate == GKG_GKG_TRUST) {
    uint32_t trust = 0;
    if (!gkg_millionths_read(terms, quad->triple.object, &trust)) {
      return gkg_refuse_value(lookup->engine, quad, "a decimal from 0 to 1",
                              lookup->error);
    }
    value = trust;
  } else if (!gkg_time_parse(object->text, object->length, &value)) {
    return gkg_refuse_value(lookup->engine, quad,
                            "a time such as "
                            "\"2026-03-01T09:30:00Z\"^^xsd:dateTime",
                            lookup->error);
  }
  if (!lookup->found || value < lookup->value) {
    lookup->value = value;
  }
  lookup->found = true;
  return GKG_OK;
}

/// Finds what the graph of `quad` says of its subject.
static GkgStatus look_up(Lookup *lookup, const GkgQuad *quad,
                         GkgTerm property) {
  return gkg_quads_scan(&lookup->engine->store->quads,
                        (GkgTriple){quad->triple.subject, property, 0},
                        quad->graph, keep_least, lookup, lookup->error);
}

GkgStatus gkg_ageing_trust(GkgEngine *engine, const GkgQuad *quad,
                           uint32_t *trust, GkgError *error) {
  Lookup lookup = {engine, error, GKG_CERTAIN};
  if (!engine->bare) {
    GKG_TRY(look_up(&lookup, quad, GKG_GKG_TRUST));
  }
  *trust = (uint32_t)lookup.value;
  return GKG_OK;
}

GkgStatus gkg_ageing_freshness(GkgEngine *engine, const GkgQuad *quad,
                               uint32_t *freshness, GkgError *error) {
  const GkgAgeing *ageing = &engine->ageing;
  const uint32_t at =
      gkg_tuples_find(&ageing->properties, &quad->triple.predicate);
  *freshness = GKG_CERTAIN;
  if (at == GKG_NOT_FOUND) {
    return GKG_OK;
  }
  Lookup lookup = {
      engine, error,
      gkg_sources_find(&engine->sources, quad->graph)->observed_at};
  if (lookup.value == GKG_ALWAYS_CURRENT) {
    return GKG_OK;
  }
  GKG_TRY(look_up(&lookup, quad, GKG_GKG_OBSERVED_AT));
  if (!lookup.found && !lookup.value) {
    return GKG_OK;
  }
  const GkgLifetime lifetime = ageing->lifetimes.items[at];
  const __int128_t age = (__int128_t)ageing->as_of - lookup.value;
  if (age >= lifetime.expiry_seconds) {
    *freshness = 0;
  } else if (age > lifetime.fresh_seconds) {
    const __int128_t left = (lifetime.expiry_seconds - age) * GKG_CERTAIN /
                            (lifetime.expiry_seconds - lifetime.fresh_seconds);
    *freshness = left ? (uint32_t)left : 1;
  }
  return GKG_OK;
}
