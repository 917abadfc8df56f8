// What the rules make of a job's model.
#ifndef GKG_ACTIONS_CHECK_MODEL_H
#define GKG_ACTIONS_CHECK_MODEL_H

#include "actions/lookup.h"

typedef struct {
  const char *name;
  uint64_t order, low_bytes, high_bytes;
} GkgMemoryPart;

/// Sizes are one device's share. Text that does not apply is NULL.
typedef struct {
  bool present;
  const char *path, *architecture, *engine, *training, *dtype, *format;
  GkgAmount parameters, context, context_limit, batch, tp, pp;
  GkgAmount weights_bytes, kv_cache_bytes, low_bytes, high_bytes;
  GkgAmount memory_fraction; ///< In thousandths, under vLLM.
  bool count_is_exact;
  GkgMemoryPart *parts;
  size_t part_count;
  GkgTexts assumptions;
  struct {
    uint64_t *items; ///< Ascending.
    size_t count;
  } working_tp;
} GkgModelUse;

GkgModelUse gkg_model_use_read(GkgLookup *lookup, GkgTerm job);

#endif
