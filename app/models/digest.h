// What was read of a model's files, as JSON, for a machine that lacks them.
#ifndef GKG_MODELS_DIGEST_H
#define GKG_MODELS_DIGEST_H

#include "common/document.h"
#include "models/model.h"

#include <jansson.h>

/// NULL without memory. Its numbers need all seventeen digits.
json_t *gkg_model_digest(const GkgModel *model);

/// Reads a digest, or else the content of a config.json, and opens no file. The
/// model lives in `arena`. `name` is what errors and proofs call a config.
GKG_NODISCARD GkgStatus gkg_model_receive(const GkgItem *item, const char *name,
                                          GkgArena *arena,
                                          const GkgModel **model,
                                          GkgError *error);

#endif
