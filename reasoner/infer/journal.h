// A record of how the closure has changed since a mark. The closure depends on
// the given facts alone, so once those are as at the mark, playing the record
// backwards restores it, without running a rule.
#ifndef GKG_INFER_JOURNAL_H
#define GKG_INFER_JOURNAL_H

#include "store/store.h"

typedef enum { GKG_WAS_ABSENT, GKG_WAS_DERIVED, GKG_WAS_GIVEN } GkgWas;

typedef struct {
  GkgTriple triple;
  GkgWas was;
} GkgJournalEntry;

typedef struct {
  bool given_at_mark, differs;
} GkgFlipState;

typedef struct {
  bool open;
  GKG_VECTOR(GkgJournalEntry) entries;
  GkgTuples flipped; ///< What has become, or stopped being, given.
  GKG_VECTOR(GkgFlipState) states; ///< In the order of `flipped`.
  size_t differences;
} GkgJournal;

/// Releases the record, and with `open` starts a new one.
void gkg_journal_reset(GkgJournal *journal, bool open);

/// Records that `flips` are about to become, or stop being, given.
GKG_NODISCARD GkgStatus gkg_journal_note_flips(GkgJournal *journal,
                                               const GkgStore *store,
                                               const GkgTriples *flips,
                                               GkgError *error);

/// Records what has come and gone since the store's last commit. A record that
/// has grown dearer to play than it is worth closes.
GKG_NODISCARD GkgStatus gkg_journal_note_update(GkgJournal *journal,
                                                const GkgStore *store,
                                                GkgError *error);

static inline bool gkg_journal_leads_back(const GkgJournal *journal) {
  return journal->flipped.count && !journal->differences;
}

/// Makes the store as it was at the mark, and closes the record.
GKG_NODISCARD GkgStatus gkg_journal_play_back(GkgJournal *journal,
                                              GkgStore *store, GkgError *error);

#endif
