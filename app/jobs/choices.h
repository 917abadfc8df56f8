// The words that a job's options take.
#ifndef GKG_JOBS_CHOICES_H
#define GKG_JOBS_CHOICES_H

#include "base/buffer.h"
#include "jobs/options.h"

/// Adds `word` to a list that has ", " between its words.
static inline void gkg_choices_add(GkgBuffer *choices, const char *word) {
  gkg_buffer_printf(choices, "%s%s", choices->length ? ", " : "", word);
}

/// Adds the usual spellings of the values of `type`, if it has a fixed set.
void gkg_job_choices(GkgJobOptionType type, GkgBuffer *choices);

#endif
