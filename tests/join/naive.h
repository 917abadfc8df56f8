// SPARQL's algebra evaluated bottom up, as the specification defines it, with
// no planning and no passing of values sideways. It knows neither ORDER BY nor
// LIMIT.
#ifndef GKG_TESTS_JOIN_NAIVE_H
#define GKG_TESTS_JOIN_NAIVE_H

#include "world.h"

enum { NAIVE_MOST_VARIABLES = 256 };

/// Gives false, and no rows, if some step has too many rows to finish quickly.
bool naive_evaluate(World *world, const GkgPattern *pattern, size_t width,
                    Rows *rows);

/// Fills `merged` with the union of two rows, and says whether they agree.
bool naive_merge(size_t width, const GkgTerm *a, const GkgTerm *b,
                 GkgTerm *merged);

#endif
