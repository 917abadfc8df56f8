#include "store/quads.h"

#include "base/block.h"

enum { SUBJECT, PREDICATE, OBJECT, GRAPH, COLUMNS, FIRST_CAPACITY = 64 };

static GkgTerm column(const GkgQuad *quad, int which) {
  const GkgTerm terms[] = {quad->triple.subject, quad->triple.predicate,
                           quad->triple.object, quad->graph};
  return terms[which];
}

static uint32_t slot_mask(const GkgQuads *quads) {
  return quads->capacity * 2 - 1;
}

static uint64_t hash_of(GkgTriple triple) {
  const uint64_t pair = (uint64_t)triple.subject << 32 | triple.object;
  return gkg_hash_number(gkg_hash_number(pair) ^ triple.predicate);
}

/// The bits of a slot above its row number.
static uint32_t tag_of(const GkgQuads *quads, uint64_t hash) {
  return (uint32_t)(hash >> 32) & ~slot_mask(quads);
}

static uint32_t row_at(const GkgQuads *quads, uint32_t slot) {
  return (quads->slots[slot] & slot_mask(quads)) - 1;
}

static bool matches(const GkgQuads *quads, uint32_t row, GkgTriple pattern,
                    GkgTerm graph) {
  const GkgQuad *quad = &quads->rows[row];
  return (!pattern.subject || pattern.subject == quad->triple.subject) &&
         (!pattern.object || pattern.object == quad->triple.object) &&
         (!pattern.predicate || pattern.predicate == quad->triple.predicate) &&
         (!graph || graph == quad->graph) && !quads->gone[row];
}

/// The first slot from `at` that is empty or matches.
static uint32_t probe(const GkgQuads *quads, uint32_t at, uint64_t hash,
                      GkgTriple triple, GkgTerm graph) {
  const uint32_t mask = slot_mask(quads);
  const uint32_t tag = tag_of(quads, hash);
  at &= mask;
  while (quads->slots[at] &&
         ((quads->slots[at] & ~mask) != tag ||
          !matches(quads, row_at(quads, at), triple, graph))) {
    at = (at + 1) & mask;
  }
  return at;
}

/// Moves the live rows into a table of `capacity`, which is no smaller.
static bool rebuild(GkgQuads *quads, uint32_t capacity) {
  GkgQuad *rows = gkg_block_resize(quads->rows, capacity, sizeof *rows);
  quads->rows = rows ? rows : quads->rows;
  bool *gone = rows ? gkg_block_zeroed(capacity, sizeof *gone) : NULL;
  uint32_t *slots =
      gone ? gkg_block_zeroed((size_t)capacity * 2, sizeof *slots) : NULL;
  if (!slots) {
    gkg_block_free(gone);
    return false;
  }
  GkgQuads fresh = {rows, gone, .capacity = capacity, .slots = slots};
  for (uint32_t row = 0; row < quads->count; ++row) {
    if (!quads->gone[row]) {
      const uint64_t hash = hash_of(rows[row].triple);
      uint32_t at = (uint32_t)hash & slot_mask(&fresh);
      while (slots[at]) {
        at = (at + 1) & slot_mask(&fresh);
      }
      rows[fresh.count] = rows[row];
      slots[at] = tag_of(&fresh, hash) | ++fresh.count;
    }
  }
  quads->rows = NULL;
  gkg_quads_free(quads);
  *quads = fresh;
  return true;
}

GkgStatus gkg_quads_reserve(GkgQuads *quads, size_t extra, GkgError *error) {
  if (quads->capacity - quads->count >= extra) {
    return GKG_OK;
  }
  const size_t live = quads->count - quads->gone_count;
  size_t capacity = quads->capacity ? quads->capacity : FIRST_CAPACITY;
  while (capacity < live + live / 4 + extra && capacity <= INT32_MAX) {
    capacity *= 2;
  }
  return capacity <= INT32_MAX && rebuild(quads, (uint32_t)capacity)
             ? GKG_OK
             : GKG_OUT_OF_MEMORY(error);
}

GkgStatus gkg_quads_add(GkgQuads *quads, const GkgQuad *quad, bool *added,
                        GkgError *error) {
  GKG_TRY(gkg_quads_reserve(quads, 1, error));
  const uint64_t hash = hash_of(quad->triple);
  uint32_t *slot = &quads->slots[probe(quads, (uint32_t)hash, hash,
                                       quad->triple, quad->graph)];
  if (added) {
    *added = !*slot;
  }
  if (*slot) {
    return GKG_OK;
  }
  for (int which = 0; which < COLUMNS; ++which) {
    GkgIndex *index = &quads->index[which];
    if (index->slots && gkg_index_reserve(index)) {
      gkg_index_link(index, column(quad, which), quads->count);
    } else if (index->slots) {
      gkg_index_free(index); // The next scan builds it again.
    }
  }
  quads->rows[quads->count] = *quad;
  *slot = tag_of(quads, hash) | ++quads->count;
  return GKG_OK;
}

GkgQuad *gkg_quads_find(const GkgQuads *quads, GkgTriple triple,
                        GkgTerm graph) {
  if (!quads->count || !triple.subject || !triple.predicate || !triple.object) {
    return NULL;
  }
  const uint64_t hash = hash_of(triple);
  const uint32_t at = probe(quads, (uint32_t)hash, hash, triple, graph);
  return quads->slots[at] ? &quads->rows[row_at(quads, at)] : NULL;
}

bool gkg_quads_remove(GkgQuads *quads, GkgTriple triple, GkgTerm graph) {
  const GkgQuad *quad = gkg_quads_find(quads, triple, graph);
  if (quad) {
    quads->gone[quad - quads->rows] = true;
    ++quads->gone_count;
  }
  return quad != NULL;
}

static GkgStatus scan_column(GkgQuads *quads, int which, const GkgQuad *pattern,
                             GkgQuadSink sink, void *context, GkgError *error) {
  _Static_assert(offsetof(GkgQuad, graph) == GRAPH * sizeof(GkgTerm),
                 "a quad starts with its four columns");
  GkgIndex *index = &quads->index[which];
  if (!index->slots &&
      !gkg_index_build(index, (const GkgTerm *)quads->rows + which,
                       sizeof(GkgQuad) / sizeof(GkgTerm), quads->count,
                       quads->capacity, 0)) {
    return GKG_OUT_OF_MEMORY(error);
  }
  for (uint32_t row = gkg_index_first(index, column(pattern, which));
       row != GKG_NOT_FOUND; row = index->older[row]) {
    if (matches(quads, row, pattern->triple, pattern->graph)) {
      GKG_TRY(sink(context, &quads->rows[row]));
    }
  }
  return GKG_OK;
}

GkgStatus gkg_quads_scan(GkgQuads *quads, GkgTriple pattern, GkgTerm graph,
                         GkgQuadSink sink, void *context, GkgError *error) {
  if (!quads->count) {
    return GKG_OK;
  }
  if (pattern.subject && pattern.predicate && pattern.object) {
    const uint64_t hash = hash_of(pattern);
    for (uint32_t at = probe(quads, (uint32_t)hash, hash, pattern, graph);
         quads->slots[at]; at = probe(quads, at + 1, hash, pattern, graph)) {
      GKG_TRY(sink(context, &quads->rows[row_at(quads, at)]));
    }
    return GKG_OK;
  }
  static const int most_selective_first[] = {SUBJECT, OBJECT, PREDICATE, GRAPH};
  const GkgQuad wanted = {.triple = pattern, .graph = graph};
  for (int i = 0; i < COLUMNS; ++i) {
    if (column(&wanted, most_selective_first[i])) {
      return scan_column(quads, most_selective_first[i], &wanted, sink, context,
                         error);
    }
  }
  for (uint32_t row = 0; row < quads->count; ++row) {
    if (!quads->gone[row]) {
      GKG_TRY(sink(context, &quads->rows[row]));
    }
  }
  return GKG_OK;
}

void gkg_quads_free(GkgQuads *quads) {
  for (int which = 0; which < COLUMNS; ++which) {
    gkg_index_free(&quads->index[which]);
  }
  gkg_block_free(quads->rows);
  gkg_block_free(quads->gone);
  gkg_block_free(quads->slots);
  *quads = (GkgQuads){0};
}
