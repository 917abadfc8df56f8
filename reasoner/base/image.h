// Copies memory to a file and back. One function describes a structure for both
// directions, so the two cannot drift apart.
//
// An image is a cache, not a format: only the build that wrote it reads it. A
// checksum covers all of it, and nothing read may be used before
// gkg_image_verify has passed.
#ifndef GKG_BASE_IMAGE_H
#define GKG_BASE_IMAGE_H

#include "base/tuples.h"
#include "base/vector.h"

/// A whole file in memory. Writing to it changes only this process's view.
typedef struct {
  char *bytes;
  size_t size;
} GkgMapping;

/// `mapping` may be {0}.
void gkg_mapping_free(GkgMapping mapping);

/// After the first failure `status` stays set and nothing more is copied.
typedef struct {
  FILE *out; ///< NULL when reading.
  GkgMapping input;
  size_t position; ///< In the file.
  uint64_t checksum;
  GkgStatus status;
  GkgError *error;
} GkgImage;

/// Starts writing to `out`, or if that is NULL reading from `in`. The caller
/// then owns `input`, which must outlast the blocks that it reads.
void gkg_image_start(GkgImage *image, FILE *out, int in, GkgError *error);

static inline bool gkg_image_is_reading(const GkgImage *image) {
  return !image->out;
}

void gkg_image_bytes(GkgImage *image, void *bytes, size_t size);

#define GKG_IMAGE_VALUE(image, value)                                          \
  gkg_image_bytes((image), &(value), sizeof(value))

/// A damaged byte would be no bool, and releasing what was read may load it.
void gkg_image_flag(GkgImage *image, bool *flag);

/// Copies a number of things that each take a byte or more of the image. Gives
/// 0 after a failure.
size_t gkg_image_count(GkgImage *image, size_t count);

/// Copies `count` items. Reading frees `items` and returns a new array with
/// room for `capacity`, or NULL after a failure.
GKG_NODISCARD void *gkg_image_array(GkgImage *image, void *items, size_t count,
                                    size_t capacity, size_t size);

/// As gkg_image_array, for a block. Reading copies nothing.
GKG_NODISCARD void *gkg_image_block(GkgImage *image, void *block, size_t count,
                                    size_t capacity, size_t size);

/// For a GKG_VECTOR whose items hold no pointers.
#define GKG_IMAGE_VECTOR(image, vector)                                        \
  do {                                                                         \
    const size_t count_ = gkg_image_count((image), (vector).count);            \
    (vector).items = gkg_image_array((image), (vector).items, count_, count_,  \
                                     sizeof(*(vector).items));                 \
    if (gkg_image_is_reading(image)) {                                         \
      (vector).count = (vector).capacity = (vector).items ? count_ : 0;        \
    }                                                                          \
  } while (0)

/// The set keeps its width.
void gkg_image_tuples(GkgImage *image, GkgTuples *set);

/// Fails as damaged unless `holds`. Returns whether all is still well.
bool gkg_image_expect(GkgImage *image, bool holds);

/// Fails for lack of memory unless `allocated`. Returns as above.
bool gkg_image_need(GkgImage *image, bool allocated);

/// Writes the checksum of all so far, or reads and compares it.
GKG_NODISCARD GkgStatus gkg_image_verify(GkgImage *image);

#endif
