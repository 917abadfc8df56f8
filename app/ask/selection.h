// The devices that a question is about.
#ifndef GKG_ASK_SELECTION_H
#define GKG_ASK_SELECTION_H

#include "ask/inquiry.h"

/// One use of a condition of ontology/questions.ttl.
typedef struct {
  GkgTerm condition;
  GkgTerm argument; ///< A capability, or GKG_ANY.
  bool negated;
  bool required; ///< Its quantity is ranked or summed, so a device must have
                 ///< one.
  const GkgToken *bound; ///< Without one, a quantity is only shown.
  GkgTokenKind relation; ///< To the bound. The default is "at least".
  GkgTerm *values;       ///< What makes it hold, for each device.
} GkgCriterion;

typedef enum { GKG_FITS_NOT, GKG_FITS_PERHAPS, GKG_FITS } GkgMatch;

typedef struct {
  GkgCriterion criteria[GKG_MOST_WORDS];
  size_t criterion_count;
  GkgAmount index;   ///< As in "GPU 1".
  GkgAmount devices; ///< As in "4 GPUs".
  GkgAmount hosts;   ///< As in "2 nodes".

  GkgFleet fleet; ///< The GPUs of the named hosts and products.
  GkgMatch *matches;
} GkgSelection;

/// Reads the conditions and numbers. The other cues are the caller's, and
/// `allowed`, which ends with GKG_TOKEN_UNKNOWN, lists those that it can use.
bool gkg_selection_read(GkgInquiry *inquiry, const GkgTokenKind *allowed,
                        GkgSelection *selection);

/// Fills `fleet`. Says whether the question names any host, product or index.
bool gkg_selection_find(GkgInquiry *inquiry, GkgSelection *selection);

/// Such as " named A100 on ash", for what gkg_selection_find went by.
const char *gkg_selection_scope(GkgInquiry *inquiry,
                                const GkgSelection *selection);

/// Runs each criterion's query, and fills `matches`.
void gkg_selection_judge(GkgInquiry *inquiry, GkgSelection *selection);

/// Its gpu:quantityForm; NULL if it has no quantity.
const char *gkg_criterion_quantity(GkgInquiry *inquiry,
                                   const GkgCriterion *criterion);

bool gkg_criterion_has_form(GkgInquiry *inquiry, const GkgCriterion *criterion,
                            const char *form);

/// Whether the criterion picks devices, and does not only show a quantity.
bool gkg_criterion_picks(GkgInquiry *inquiry, const GkgCriterion *criterion);

/// Such as "available memory at least 37.25 GiB" or "not failed".
const char *gkg_criterion_wording(GkgInquiry *inquiry,
                                  const GkgCriterion *criterion);

/// An amount of the criterion's quantity, with its unit.
const char *gkg_criterion_amount(GkgInquiry *inquiry,
                                 const GkgCriterion *criterion,
                                 uint64_t amount);

#endif
