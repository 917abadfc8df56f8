// Decides which devices of a host's reports are one, and which of them count.
#ifndef GKG_FLEET_CARDS_H
#define GKG_FLEET_CARDS_H

#include "fleet/policy.h"
#include "fleet/things.h"

/// A report among those of its host.
typedef struct {
  const GkgHostReport *report;
  double rank;
  bool declared;
  GkgThings things;
} GkgReportView;

/// A device in one report. Those that are one device form a list, whose leader
/// holds what all of them know.
typedef struct GkgCard {
  const GkgThing *thing;
  const GkgReportView *view;
  struct GkgCard *leader, *next;
  struct GkgCard *parent; ///< Of a slice; not always a leader.
  GkgDeviceKind kind;
  const char *uuid, *address;
  long index;
  const GkgTermPolicy *family; ///< NULL if unknown.
  bool settled;                ///< Later reports are matched against it.
  const GkgReportView *shadow; ///< The last whose leftover may be this device.
  const char *aside; ///< Why it is no device of its own: an IRI, or NULL.
  const char *name;  ///< Its IRI in the graph.
} GkgCard;

typedef struct {
  const GkgPolicy *policy;
  const GkgReportView *views; ///< The most trusted first.
  size_t view_count;
  GkgArena *arena;
  GkgCard *items; ///< In the order of the views, and mentions last.
  size_t count;
} GkgCards;

/// Fills `items`, and gives each leader its `name` and `aside`.
GKG_NODISCARD GkgStatus gkg_cards_identify(GkgCards *cards, GkgError *error);

// The steps that it shares with pairing.c. They take and give leaders.

#define GKG_EACH_LEADER(card, cards)                                           \
  for (GkgCard * (card) = (cards)->items;                                      \
       (card) < (cards)->items + (cards)->count; ++(card))                     \
    if ((card)->leader == (card))

/// The first value that one of its reports gives, or NULL.
const char *gkg_card_value(const GkgCard *card, const char *predicate);

bool gkg_card_is_sliced(const GkgCard *card);

/// The card that a slice is cut from, or NULL.
GkgCard *gkg_card_parent(const GkgCard *slice);

bool gkg_card_is_in(const GkgCard *card, const GkgReportView *view);

/// Whether nothing known of them tells them apart.
bool gkg_cards_may_be_one(const GkgCard *left, const GkgCard *right);

/// False for slices whose memory or profile shows that they differ.
bool gkg_cards_fit_in_size(const GkgCards *cards, const GkgCard *left,
                           const GkgCard *right);

void gkg_cards_join(GkgCard *left, GkgCard *right);

/// Pairs by count the slices, or the other devices, that no key has matched,
/// and sets aside those that might then count twice.
GKG_NODISCARD GkgStatus gkg_cards_pair(GkgCards *cards, bool slices,
                                       GkgError *error);

#endif
