#include "join/lookup.h"

enum { LEAST_TO_INDEX = 5 };

typedef struct {
  GkgStep step;
  GkgLookup lookup;
} Values;

GkgStatus gkg_lookup_start(const GkgCursor *cursor, GkgVariables columns,
                           GkgLookup *lookup) {
  *lookup = (GkgLookup){.columns = columns,
                        .expected = GKG_KEPT(cursor, bool, columns.count),
                        .keyed = GKG_KEPT(cursor, bool, columns.count),
                        .wanted = GKG_KEPT(cursor, GkgTerm, columns.count),
                        .undo = GKG_KEPT(cursor, GkgVariable, columns.count)};
  GKG_NEED(cursor,
           lookup->expected && lookup->keyed && lookup->wanted && lookup->undo);
  for (size_t i = 0; i < columns.count; ++i) {
    lookup->expected[i] = cursor->state[columns.items[i]] != GKG_UNBOUND;
  }
  return GKG_OK;
}

void gkg_lookup_fill(GkgLookup *lookup, const GkgTerm *cells, size_t height) {
  gkg_index_free(&lookup->index);
  // A table without columns has rows but need not have cells.
  lookup->cells = cells ? cells : lookup->wanted;
  lookup->height = height;
  lookup->prepared = height < LEAST_TO_INDEX;
}

static const GkgTerm *cells_at(const GkgLookup *lookup, size_t row) {
  return lookup->cells + row * lookup->columns.count;
}

/// A hash of the keyed columns, or GKG_ANY if one of them is unbound.
static GkgTerm key_of(const GkgLookup *lookup, const GkgTerm *values) {
  uint64_t hash = 0;
  for (size_t i = 0; i < lookup->columns.count; ++i) {
    if (lookup->keyed[i] && !values[i]) {
      return GKG_ANY;
    }
    hash = lookup->keyed[i] ? gkg_hash_number(hash ^ values[i]) : hash;
  }
  return (GkgTerm)hash | 1;
}

static bool choose_keys(GkgLookup *lookup) {
  bool any = false;
  for (size_t i = 0; i < lookup->columns.count; ++i) {
    bool keyed = lookup->expected[i];
    for (size_t row = 0; keyed && row < lookup->height; ++row) {
      keyed = cells_at(lookup, row)[i] != GKG_ANY;
    }
    lookup->keyed[i] = keyed;
    any |= keyed;
  }
  return any;
}

static GkgStatus prepare(GkgLookup *lookup, GkgError *error) {
  if (lookup->height < INT32_MAX && choose_keys(lookup)) {
    const uint32_t height = (uint32_t)lookup->height;
    GkgTerm *keys = calloc(height, sizeof *keys);
    for (uint32_t row = 0; keys && row < height; ++row) {
      keys[row] = key_of(lookup, cells_at(lookup, row));
    }
    const bool built =
        keys && gkg_index_build(&lookup->index, keys, 1, height, height, 0);
    free(keys);
    if (!built) {
      return GKG_OUT_OF_MEMORY(error);
    }
  }
  lookup->prepared = true;
  return GKG_OK;
}

static GkgStatus join_row(const GkgLookup *lookup, size_t at, GkgStep *step,
                          const GkgRun *run, GkgTerm *row) {
  GKG_TRY(gkg_run_tick(run));
  return gkg_step_join(step, run, row, lookup->columns, cells_at(lookup, at),
                       lookup->undo);
}

GkgStatus gkg_lookup_join(GkgLookup *lookup, GkgStep *step, const GkgRun *run,
                          GkgTerm *row) {
  if (!lookup->prepared) {
    GKG_TRY(prepare(lookup, run->error));
  }
  GkgTerm key = GKG_ANY;
  if (lookup->index.slots) {
    gkg_row_gather(row, lookup->columns, lookup->wanted);
    key = key_of(lookup, lookup->wanted);
  }
  if (!key) {
    for (size_t at = 0; at < lookup->height; ++at) {
      GKG_TRY(join_row(lookup, at, step, run, row));
    }
    return GKG_OK;
  }
  for (uint32_t at = gkg_index_first(&lookup->index, key); at != GKG_NOT_FOUND;
       at = lookup->index.older[at]) {
    GKG_TRY(join_row(lookup, at, step, run, row));
  }
  return GKG_OK;
}

static GkgStatus run_values(GkgStep *step, const GkgRun *run, GkgTerm *row) {
  return gkg_lookup_join(&((Values *)step)->lookup, step, run, row);
}

static void release_values(GkgStep *step) {
  gkg_lookup_fill(&((Values *)step)->lookup, NULL, 0);
}

GkgStatus gkg_plan_values(GkgCursor *cursor, const GkgTable *table) {
  const GkgVariables columns = {table->variables, table->width};
  Values *values = GKG_ADD_STEP(cursor, Values, run_values);
  GKG_NEED(cursor, values);
  GKG_TRY(gkg_lookup_start(cursor, columns, &values->lookup));
  gkg_lookup_fill(&values->lookup, table->cells, table->height);
  values->step.release = release_values;
  return gkg_cursor_note(cursor,
                         (GkgNote){.verb = "values", .variables = columns});
}
