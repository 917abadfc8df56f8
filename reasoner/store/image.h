// The term table and the store in an image.
#ifndef GKG_STORE_IMAGE_H
#define GKG_STORE_IMAGE_H

#include "base/image.h"
#include "store/store.h"

/// Copies a committed store and its terms. Reading takes a new store, whose
/// term table comes to own the input.
void gkg_image_store(GkgImage *image, GkgStore *store);

#endif
