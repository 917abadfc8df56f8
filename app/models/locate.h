// Finds a model's files on this machine. Nothing is downloaded.
#ifndef GKG_MODELS_LOCATE_H
#define GKG_MODELS_LOCATE_H

#include <limits.h>
#include <stdbool.h>

/// Sets `path` to where the model called `name` is: beside the file `beside`
/// unless that is NULL, else at `name` itself, else in the Hugging Face cache.
bool gkg_model_locate(const char *name, const char *beside,
                      char path[PATH_MAX]);

#endif
