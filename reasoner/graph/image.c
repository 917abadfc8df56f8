// Saving and restoring a reasoned graph. Facts and what the links settled are
// copied; rules are parsed and planned again.
#include "graph/handle.h"

#include "store/image.h"

/// Copies a string that may be NULL.
static void copy_text(GkgImage *image, GkgArena *arena, const char **text) {
  const size_t size = gkg_image_count(
      image, !gkg_image_is_reading(image) && *text ? strlen(*text) + 1 : 0);
  char *bytes = (char *)*text;
  if (gkg_image_is_reading(image)) {
    bytes = size ? gkg_arena_array(arena, size, 1) : NULL;
    gkg_image_need(image, bytes || !size);
    *text = bytes;
  }
  gkg_image_bytes(image, bytes, size);
}

static void copy_prefixes(GkgImage *image, GkgEngine *engine,
                          GkgPrefixList *list) {
  const size_t count = gkg_image_count(image, list->count);
  GkgArena scratch = {0};
  for (size_t i = 0; i < count && image->status == GKG_OK; ++i) {
    GkgPrefix prefix =
        gkg_image_is_reading(image) ? (GkgPrefix){0} : list->items[i];
    copy_text(image, &scratch, &prefix.name);
    copy_text(image, &scratch, &prefix.iri);
    if (gkg_image_verify(image) == GKG_OK && gkg_image_is_reading(image)) {
      image->status =
          gkg_prefix_list_set(list, engine->terms, prefix, image->error);
    }
  }
  gkg_arena_free(&scratch);
}

static void copy_sources(GkgImage *image, GkgEngine *engine) {
  GkgSources *sources = &engine->sources;
  gkg_image_tuples(image, &sources->graphs);
  const size_t count = gkg_image_count(image, sources->infos.count);
  for (size_t i = 0; i < count && image->status == GKG_OK; ++i) {
    if (gkg_image_is_reading(image)) {
      image->status = GKG_PUSH(sources->infos, image->error,
                               (GkgSourceInfo){.placed = {.width = 4}});
    }
    if (image->status == GKG_OK) {
      GkgSourceInfo *info = &sources->infos.items[i];
      GKG_IMAGE_VALUE(image, info->iri);
      GKG_IMAGE_VALUE(image, info->graph);
      GKG_IMAGE_VALUE(image, info->role);
      GKG_IMAGE_VALUE(image, info->observed_at);
      gkg_image_tuples(image, &info->placed);
      copy_prefixes(image, engine, &info->prefixes);
    }
  }
  copy_prefixes(image, engine, &engine->prefixes);
}

static void copy_links(GkgImage *image, GkgLinks *links) {
  gkg_image_tuples(image, &links->predicates);
  GKG_IMAGE_VECTOR(image, links->kinds);
  gkg_image_tuples(image, &links->watched_predicates);
  gkg_image_tuples(image, &links->watched_nodes);
  gkg_image_flag(image, &links->watches_all);
  const size_t count = gkg_image_count(image, links->disjoint.count);
  for (size_t i = 0; i < count && image->status == GKG_OK; ++i) {
    if (gkg_image_is_reading(image)) {
      image->status = GKG_PUSH(links->disjoint, image->error,
                               (GkgDisjoint){{{.width = 1}, {.width = 1}}});
    }
    for (int side = 0; side < 2 && image->status == GKG_OK; ++side) {
      gkg_image_tuples(image, &links->disjoint.items[i].under[side]);
    }
  }
}

static void copy_cause(GkgImage *image, GkgEngine *engine, GkgCause *cause) {
  size_t rule =
      cause->rule ? (size_t)(cause->rule - engine->rules.items) + 1 : 0;
  GKG_IMAGE_VALUE(image, rule);
  copy_text(image, &engine->given.arena, &cause->text);
  const size_t count = gkg_image_count(image, cause->premise_count);
  if (gkg_image_is_reading(image) &&
      gkg_image_expect(image, rule <= engine->rules.count)) {
    cause->rule = rule ? &engine->rules.items[rule - 1] : NULL;
    cause->premises = GKG_NEW(&engine->given.arena, GkgTriple, count);
    cause->premise_count = count;
    gkg_image_need(image, cause->premises != NULL);
  }
  gkg_image_bytes(image, (void *)cause->premises, count * sizeof(GkgTriple));
}

static void copy_given(GkgImage *image, GkgEngine *engine) {
  GkgGiven *given = &engine->given;
  gkg_image_tuples(image, &given->blocked);
  gkg_image_tuples(image, &given->computed);
  const size_t count = gkg_image_count(image, given->causes.count);
  for (size_t i = 0; i < count && image->status == GKG_OK; ++i) {
    if (gkg_image_is_reading(image)) {
      image->status = GKG_PUSH(given->causes, image->error, (GkgCause){0});
    }
    if (image->status == GKG_OK) {
      copy_cause(image, engine, &given->causes.items[i]);
    }
  }
}

static GkgStatus copy_engine(GkgImage *image, GkgEngine *engine) {
  uint8_t bare = engine->bare;
  GKG_IMAGE_VALUE(image, bare);
  gkg_image_expect(image, bare == engine->bare);
  gkg_image_store(image, engine->store);
  GKG_TRY(gkg_image_verify(image));
  gkg_image_flag(image, &engine->ageing.timed);
  GKG_IMAGE_VALUE(image, engine->ageing.as_of);
  copy_sources(image, engine);
  copy_links(image, &engine->links);
  GKG_IMAGE_VECTOR(image, engine->program.guards);
  GKG_TRY(gkg_image_verify(image));
  if (gkg_image_is_reading(image)) {
    GKG_TRY(gkg_rules_load(engine, image->error));
    engine->rules_current = true;
  }
  copy_given(image, engine);
  return gkg_image_verify(image);
}

GkgStatus gkg_graph_save(GkgGraph *graph, FILE *stream, GkgError *error) {
  GKG_TRY(gkg_graph_reason(graph, error));
  GKG_TRY(gkg_scores_withdraw(&graph->scores, error));
  GkgImage image;
  gkg_image_start(&image, stream, -1, error);
  return copy_engine(&image, &graph->engine);
}

GkgStatus gkg_graph_restore(GkgGraph *graph, int file, GkgError *error) {
  GkgEngine *engine = &graph->engine;
  if (engine->started || engine->sources.infos.count ||
      engine->store->relations.count || engine->prefixes.count) {
    return GKG_FAIL(error, GKG_BAD_INPUT, "only a new graph can be restored");
  }
  GkgImage image;
  gkg_image_start(&image, NULL, file, error);
  GKG_TRY(copy_engine(&image, engine));
  engine->budget = gkg_budget_start(graph->limits);
  GKG_TRY(gkg_engine_resume(engine, error));
  return gkg_scores_follow(&graph->scores, GKG_REBUILT, error);
}
