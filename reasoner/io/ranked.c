#include "io/ranked.h"

static int compare_terms(const void *left, const void *right, void *ranked) {
  const GkgTerm a = *(const GkgTerm *)left;
  const GkgTerm b = *(const GkgTerm *)right;
  if (a == GKG_RDF_TYPE || b == GKG_RDF_TYPE) {
    return (b == GKG_RDF_TYPE) - (a == GKG_RDF_TYPE);
  }
  return gkg_terms_compare(((const GkgRanked *)ranked)->table, a, b);
}

/// Replaces the terms in the rows with their ranks. `rank_of` starts as zeros.
static GkgStatus rank_terms(GkgRanked *ranked, uint32_t *rank_of,
                            GkgError *error) {
  GkgNumbers *terms = &ranked->terms;
  GKG_TRY(GKG_PUSH(*terms, error, GKG_ANY));
  for (size_t i = 0; i < ranked->count; ++i) {
    for (size_t column = 0; column < GKG_ROW_WIDTH; ++column) {
      const GkgTerm term = ranked->rows[i].ranks[column];
      if (term != GKG_ANY && !rank_of[term]) {
        rank_of[term] = 1;
        GKG_TRY(GKG_PUSH(*terms, error, term));
      }
    }
  }
  qsort_r(terms->items + 1, terms->count - 1, sizeof(GkgTerm), compare_terms,
          ranked);
  for (uint32_t rank = 0; rank < terms->count; ++rank) {
    rank_of[terms->items[rank]] = rank;
  }
  for (size_t i = 0; i < ranked->count; ++i) {
    for (size_t column = 0; column < GKG_ROW_WIDTH; ++column) {
      ranked->rows[i].ranks[column] = rank_of[ranked->rows[i].ranks[column]];
    }
  }
  return GKG_OK;
}

/// A stable counting sort into `*spare`, which then changes places with the
/// rows. `starts` has room for one number per rank.
static void sort_by(GkgRanked *ranked, size_t column, GkgRankedRow **spare,
                    uint32_t *starts) {
  GkgRankedRow *rows = ranked->rows;
  memset(starts, 0, ranked->terms.count * sizeof *starts);
  for (size_t i = 0; i < ranked->count; ++i) {
    ++starts[rows[i].ranks[column]];
  }
  uint32_t total = 0;
  for (size_t rank = 0; rank < ranked->terms.count; ++rank) {
    const uint32_t count = starts[rank];
    starts[rank] = total;
    total += count;
  }
  for (size_t i = 0; i < ranked->count; ++i) {
    (*spare)[starts[rows[i].ranks[column]]++] = rows[i];
  }
  ranked->rows = *spare;
  *spare = rows;
}

static void drop_repeats(GkgRanked *ranked) {
  size_t kept = 0;
  for (size_t i = 0; i < ranked->count; ++i) {
    if (!kept || !gkg_ranked_continues(ranked, kept - 1, i, GKG_ROW_OBJECT)) {
      ranked->rows[kept++] = ranked->rows[i];
    }
  }
  ranked->count = kept;
}

GkgStatus gkg_ranked_build(GkgRanked *ranked, const GkgTerms *terms,
                           const GkgQuad *quads, size_t count, bool with_graphs,
                           GkgError *error) {
  *ranked = (GkgRanked){.table = terms};
  if (count >= UINT32_MAX) {
    return GKG_FAIL(error, GKG_OVER_LIMIT, "too many statements to write");
  }
  ranked->rows = calloc(count + 1, sizeof *ranked->rows);
  GkgRankedRow *spare = calloc(count + 1, sizeof *spare);
  uint32_t *numbers = calloc(terms->data.count, sizeof *numbers);
  GkgStatus status = GKG_OK;
  if (ranked->rows && spare && numbers) {
    for (size_t i = 0; i < count; ++i) {
      const GkgTriple triple = quads[i].triple;
      ranked->rows[i] =
          (GkgRankedRow){{with_graphs ? quads[i].graph : GKG_ANY,
                          triple.subject, triple.predicate, triple.object}};
    }
    ranked->count = count;
    status = rank_terms(ranked, numbers, error);
  } else {
    status = GKG_OUT_OF_MEMORY(error);
  }
  if (status == GKG_OK) {
    const size_t first = with_graphs ? GKG_ROW_GRAPH : GKG_ROW_SUBJECT;
    for (size_t column = GKG_ROW_WIDTH; column-- > first;) {
      sort_by(ranked, column, &spare, numbers);
    }
    drop_repeats(ranked);
  }
  free(numbers);
  free(spare);
  return status;
}

void gkg_ranked_free(GkgRanked *ranked) {
  free(ranked->terms.items);
  free(ranked->rows);
}
