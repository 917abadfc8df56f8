#include "store/relation.h"

#include "base/block.h"

#include <math.h>

enum {
  FIRST_SLOTS = 8,
  AHEAD = 16, ///< Pairs between a prefetch and its use.
  LEAST_TO_COMPACT = 64,
  SKETCH_BITS = 10,
};

/// Rows that fit a table of `mask` + 1 slots.
static uint32_t capacity_for(uint32_t mask) {
  return (mask + 1) / 8 * 5;
}

static void fill_slot(uint32_t *slot, uint32_t mask, uint64_t hash,
                      uint32_t row) {
  *slot = ((uint32_t)(hash >> 32) & ~mask) | (row + 1);
}

/// Fills zeroed slots from the rows.
static void rehash(GkgRelation *relation) {
  const uint32_t mask = relation->mask;
  uint32_t *slots = relation->slots;
  for (uint32_t row = 0; row < relation->count; ++row) {
    if (relation->count - row > AHEAD) {
      __builtin_prefetch(
          &slots[gkg_pair_hash(relation->rows[row + AHEAD]) & mask], 1);
    }
    if (!(relation->flags[row] & GKG_ROW_GONE)) {
      const uint64_t hash = gkg_pair_hash(relation->rows[row]);
      uint32_t at = (uint32_t)hash & mask;
      while (slots[at]) {
        at = (at + 1) & mask;
      }
      fill_slot(&slots[at], mask, hash, row);
    }
  }
}

static bool resize(GkgRelation *relation, uint32_t mask) {
  const uint32_t capacity = capacity_for(mask);
  GkgPair *rows = gkg_block_resize(relation->rows, capacity, sizeof *rows);
  relation->rows = rows ? rows : relation->rows;
  uint8_t *flags = rows ? gkg_block_resize(relation->flags, capacity, 1) : NULL;
  relation->flags = flags ? flags : relation->flags;
  bool room = flags != NULL;
  for (int side = 0; side < 2; ++side) {
    GkgIndex *index = &relation->index[side];
    room = room && (!index->slots || gkg_index_resize(index, capacity));
  }
  // Growing in place keeps the old and new tables from coexisting.
  const size_t size = ((size_t)mask + 1) * sizeof *relation->slots;
  uint32_t *slots = room ? gkg_block_resize(relation->slots, size, 1) : NULL;
  if (!slots) {
    return false;
  }
  relation->slots = memset(slots, 0, size);
  relation->mask = mask;
  relation->capacity = capacity;
  rehash(relation);
  return true;
}

GkgRelation *gkg_relation_new(GkgTerm predicate) {
  GkgRelation *relation = calloc(1, sizeof *relation);
  if (!relation || !resize(relation, FIRST_SLOTS - 1)) {
    gkg_relation_free(relation);
    return NULL;
  }
  relation->predicate = predicate;
  return relation;
}

void gkg_relation_free(GkgRelation *relation) {
  if (relation) {
    gkg_index_free(&relation->index[GKG_SUBJECT]);
    gkg_index_free(&relation->index[GKG_OBJECT]);
    gkg_block_free(relation->rows);
    gkg_block_free(relation->flags);
    gkg_block_free(relation->slots);
    free(relation->removed.items);
    free(relation->revived.items);
    free(relation);
  }
}

static bool append(GkgRelation *relation, GkgPair pair, uint8_t origin) {
  const uint32_t row = relation->count;
  GkgIndex *index = relation->index;
  if ((index[0].slots && !gkg_index_reserve(&index[0])) ||
      (index[1].slots && !gkg_index_reserve(&index[1]))) {
    return false;
  }
  for (int side = 0; side < 2; ++side) {
    if (index[side].slots) {
      gkg_index_link(&index[side], pair.side[side], row);
    }
  }
  relation->rows[row] = pair;
  relation->flags[row] = origin | GKG_ROW_FRESH;
  relation->count = row + 1;
  return true;
}

static inline bool add_one(GkgRelation *relation, GkgPair pair,
                           uint8_t origin) {
  if (relation->count == relation->capacity &&
      (relation->mask >= INT32_MAX ||
       !resize(relation, relation->mask * 2 + 1))) {
    return false;
  }
  const uint64_t hash = gkg_pair_hash(pair);
  uint32_t *slot = gkg_relation_slot(relation, pair, hash);
  const uint32_t row = (*slot & relation->mask) - 1;
  // With nothing removed, deriving a known pair changes nothing.
  if (*slot && origin && !relation->gone && !relation->removed.count) {
    return true;
  }
  if (!*slot || relation->flags[row] & GKG_ROW_GONE) {
    if (!append(relation, pair, origin)) {
      return false;
    }
    fill_slot(slot, relation->mask, hash, relation->count - 1);
    return true;
  }
  if (relation->flags[row] & GKG_ROW_LEAVING) {
    if (!GKG_RESERVE(relation->revived, 1)) {
      return false;
    }
    relation->revived.items[relation->revived.count++] = row;
  }
  relation->flags[row] &= (uint8_t)(origin | GKG_ROW_FRESH);
  return true;
}

GkgStatus gkg_relation_add(GkgRelation *relation, const GkgPair *pairs,
                           size_t count, uint8_t origin, GkgError *error) {
  for (size_t i = 0; i < count; ++i) {
    if (count - i > AHEAD) {
      __builtin_prefetch(
          &relation->slots[gkg_pair_hash(pairs[i + AHEAD]) & relation->mask]);
    }
    if (!add_one(relation, pairs[i], origin)) {
      return GKG_OUT_OF_MEMORY(error);
    }
  }
  return GKG_OK;
}

GkgStatus gkg_relation_remove(GkgRelation *relation, uint32_t row,
                              GkgError *error) {
  GKG_TRY(GKG_PUSH(relation->removed, error, row));
  relation->flags[row] |= GKG_ROW_LEAVING | GKG_ROW_DERIVED;
  return GKG_OK;
}

static void compact(GkgRelation *relation) {
  uint32_t kept = 0;
  for (uint32_t row = 0; row < relation->count; ++row) {
    if (!(relation->flags[row] & GKG_ROW_GONE)) {
      relation->rows[kept] = relation->rows[row];
      relation->flags[kept++] = relation->flags[row];
    }
  }
  relation->count = kept;
  relation->gone = 0;
  gkg_index_free(&relation->index[GKG_SUBJECT]);
  gkg_index_free(&relation->index[GKG_OBJECT]);
  memset(relation->slots, 0,
         ((size_t)relation->mask + 1) * sizeof *relation->slots);
  rehash(relation);
}

void gkg_relation_commit(GkgRelation *relation) {
  uint8_t *flags = relation->flags;
  const uint32_t count = relation->count;
  for (uint32_t row = relation->committed; row < count; ++row) {
    flags[row] &= (uint8_t)~GKG_ROW_FRESH;
  }
  for (size_t i = 0; i < relation->removed.count; ++i) {
    const uint32_t row = relation->removed.items[i];
    if (flags[row] & GKG_ROW_LEAVING) {
      flags[row] = GKG_ROW_GONE;
      ++relation->gone;
    }
  }
  relation->removed.count = relation->revived.count = 0;
  if (relation->gone >= LEAST_TO_COMPACT && relation->gone > count / 3) {
    compact(relation);
  }
  relation->committed = relation->count;
}

void gkg_relation_clear(GkgRelation *relation) {
  relation->count = relation->committed = 0;
  relation->removed.count = relation->revived.count = 0;
  memset(relation->estimate, 0, sizeof relation->estimate);
  compact(relation);
}

GkgStatus gkg_relation_build_index(GkgRelation *relation, int side,
                                   GkgError *error) {
  return gkg_index_build(&relation->index[side], &relation->rows->side[side], 2,
                         relation->count, relation->capacity,
                         gkg_relation_distinct(relation, side))
             ? GKG_OK
             : GKG_OUT_OF_MEMORY(error);
}

/// HyperLogLog, with linear counting for small sets: within about 3%.
static uint32_t sketch_distinct(const GkgRelation *relation, int side) {
  uint8_t ranks[1 << SKETCH_BITS] = {0};
  for (uint32_t row = 0; row < relation->count; ++row) {
    const uint64_t hash =
        gkg_hash_number(gkg_hash_number(relation->rows[row].side[side]));
    const uint8_t rank = (uint8_t)(__builtin_clzll(hash | sizeof ranks) + 1);
    uint8_t *held = &ranks[hash % sizeof ranks];
    *held = rank > *held ? rank : *held;
  }
  const double size = sizeof ranks;
  double sum = 0;
  double empty = 0;
  for (size_t i = 0; i < sizeof ranks; ++i) {
    sum += 1.0 / (double)((uint64_t)1 << ranks[i]);
    empty += ranks[i] == 0;
  }
  double keys = 0.7205 * size * size / sum;
  if (keys < 2.5 * size && empty > 0) {
    keys = size * log(size / empty);
  }
  return keys < relation->count ? (uint32_t)(keys + 0.5) : relation->count;
}

uint32_t gkg_relation_distinct(GkgRelation *relation, int side) {
  uint32_t keys = relation->index[side].key_count;
  if (!relation->index[side].slots && relation->count) {
    const uint32_t then = relation->estimate[side].at_count;
    if (relation->count > then + then / 2 || relation->count < then / 2) {
      relation->estimate[side].keys = sketch_distinct(relation, side);
      relation->estimate[side].at_count = relation->count;
    }
    keys = relation->estimate[side].keys;
  }
  return keys ? keys : 1;
}
