// A question about which devices there are, and what state they are in.
#ifndef GKG_ASK_SURVEY_H
#define GKG_ASK_SURVEY_H

#include "ask/selection.h"

typedef struct {
  GkgInquiry *inquiry;
  GkgSelection selection;
  GkgCriterion *quantity; ///< The first that picks no devices, or NULL.
  const GkgToken *extreme;
  bool by_host, sums;
  bool measures_hosts; ///< Each host's count of GPUs, or sum, is wanted.
  bool wants_slices;   ///< Otherwise a number of GPUs is one of whole cards.
  size_t counts[GKG_FITS + 1];
} GkgSurvey;

static inline bool gkg_survey_has(const GkgSurvey *survey, GkgTokenKind kind) {
  return gkg_tokens_find(&survey->inquiry->fleet, kind) != NULL;
}

static inline GkgAmount
gkg_survey_amount(GkgSurvey *survey, const GkgCriterion *criterion, size_t at) {
  return gkg_lookup_number(&survey->inquiry->lookup, criterion->values[at], 0);
}

/// The end of the run of one host's devices that starts at `at`.
size_t gkg_survey_host_end(const GkgSurvey *survey, size_t at);

/// Of the devices from `at` to `end` that match so: how many GPUs they count
/// as, or if the survey sums, their sum.
uint64_t gkg_survey_total(GkgSurvey *survey, size_t at, size_t end,
                          GkgMatch match);

/// Sets the intent and the reading.
void gkg_survey_resolve(GkgSurvey *survey);

/// Writes the answer and its evidence, once the devices are judged and counted.
void gkg_survey_tell(GkgSurvey *survey);

#endif
