#include "infer/journal.h"

enum { MOST_ENTRIES_FOR_A_ROW = 4 };

void gkg_journal_reset(GkgJournal *journal, bool open) {
  free(journal->entries.items);
  free(journal->states.items);
  gkg_tuples_free(&journal->flipped);
  *journal = (GkgJournal){.open = open, .flipped = {.width = 3}};
}

static GkgStatus note_flip(GkgJournal *journal, const GkgStore *store,
                           GkgTriple flip, GkgError *error) {
  const GkgJournalEntry entry = {
      flip, gkg_store_has(store, flip, GKG_VIEW_GIVEN) ? GKG_WAS_GIVEN
            : gkg_store_has(store, flip, GKG_VIEW_NOW) ? GKG_WAS_DERIVED
                                                       : GKG_WAS_ABSENT};
  uint32_t at = 0;
  GKG_TRY(GKG_PUSH(journal->entries, error, entry));
  GKG_TRY(gkg_tuples_add(&journal->flipped, GKG_TUPLE(flip), &at, error));
  if (at == journal->states.count) {
    GKG_TRY(GKG_PUSH(journal->states, error,
                     (GkgFlipState){entry.was == GKG_WAS_GIVEN}));
  }
  // A flip may be listed twice, so this sets the state and does not toggle it.
  GkgFlipState *state = &journal->states.items[at];
  journal->differences -= state->differs;
  state->differs = (entry.was == GKG_WAS_GIVEN) == state->given_at_mark;
  journal->differences += state->differs;
  return GKG_OK;
}

GkgStatus gkg_journal_note_flips(GkgJournal *journal, const GkgStore *store,
                                 const GkgTriples *flips, GkgError *error) {
  for (size_t i = 0; journal->open && i < flips->count; ++i) {
    GKG_TRY(note_flip(journal, store, flips->items[i], error));
  }
  return GKG_OK;
}

/// Records `row` if its only flag of the two is `change`.
static GkgStatus note_row(GkgJournal *journal, const GkgRelation *relation,
                          uint32_t row, uint8_t change, GkgError *error) {
  if ((relation->flags[row] & (GKG_ROW_FRESH | GKG_ROW_LEAVING)) != change) {
    return GKG_OK;
  }
  // For a given fact, the earlier entry of its flip has the last word.
  const GkgPair pair = relation->rows[row];
  const GkgJournalEntry entry = {
      {pair.side[GKG_SUBJECT], relation->predicate, pair.side[GKG_OBJECT]},
      change == GKG_ROW_FRESH ? GKG_WAS_ABSENT : GKG_WAS_DERIVED};
  return GKG_PUSH(journal->entries, error, entry);
}

GkgStatus gkg_journal_note_update(GkgJournal *journal, const GkgStore *store,
                                  GkgError *error) {
  size_t rows = 0;
  for (size_t i = 0; journal->open && i < store->relations.count; ++i) {
    const GkgRelation *relation = store->relations.items[i];
    rows += relation->count;
    for (uint32_t row = relation->committed; row < relation->count; ++row) {
      GKG_TRY(note_row(journal, relation, row, GKG_ROW_FRESH, error));
    }
    for (size_t k = 0; k < relation->removed.count; ++k) {
      GKG_TRY(note_row(journal, relation, relation->removed.items[k],
                       GKG_ROW_LEAVING, error));
    }
  }
  if (journal->entries.count > MOST_ENTRIES_FOR_A_ROW * rows) {
    gkg_journal_reset(journal, false);
  }
  return GKG_OK;
}

GkgStatus gkg_journal_play_back(GkgJournal *journal, GkgStore *store,
                                GkgError *error) {
  for (size_t i = journal->entries.count; i--;) {
    const GkgJournalEntry entry = journal->entries.items[i];
    if (entry.was != GKG_WAS_GIVEN) {
      GKG_TRY(gkg_store_remove(store, entry.triple, error));
    }
    if (entry.was != GKG_WAS_ABSENT) {
      GKG_TRY(gkg_store_add(store, entry.triple,
                            entry.was == GKG_WAS_GIVEN ? 0 : GKG_ROW_DERIVED,
                            error));
    }
  }
  gkg_journal_reset(journal, false);
  return GKG_OK;
}
