// Joins the row with a table of solutions, by hash where it binds some columns.
#ifndef GKG_JOIN_LOOKUP_H
#define GKG_JOIN_LOOKUP_H

#include "join/planner.h"

typedef struct {
  GkgVariables columns;
  const GkgTerm *cells;
  size_t height;
  bool *expected; ///< For each column, whether the row may bind it.
  bool *keyed;    ///< Those of them in which no cell is unbound.
  bool prepared;
  GkgIndex index; ///< By a hash of the keyed columns; may stay unbuilt.
  GkgTerm *wanted;
  GkgVariable *undo;
} GkgLookup;

GKG_NODISCARD GkgStatus gkg_lookup_start(const GkgCursor *cursor,
                                         GkgVariables columns,
                                         GkgLookup *lookup);

/// Replaces the table, which is borrowed. An empty one releases all memory.
void gkg_lookup_fill(GkgLookup *lookup, const GkgTerm *cells, size_t height);

/// Passes each joined row to the step after `step`.
GKG_NODISCARD GkgStatus gkg_lookup_join(GkgLookup *lookup, GkgStep *step,
                                        const GkgRun *run, GkgTerm *row);

#endif
