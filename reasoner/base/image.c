#include "base/image.h"

#include "base/block.h"
#include "base/hash.h"

#include <errno.h>
#include <link.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LANES = 4 };

bool gkg_image_expect(GkgImage *image, bool holds) {
  if (!holds && image->status == GKG_OK) {
    image->status =
        GKG_FAIL(image->error, GKG_BAD_INPUT,
                 "the saved graph is damaged, or another build wrote it");
    gkg_error_help(image->error, "load the sources again");
  }
  return image->status == GKG_OK;
}

bool gkg_image_need(GkgImage *image, bool allocated) {
  if (!allocated && image->status == GKG_OK) {
    image->status = GKG_OUT_OF_MEMORY(image->error);
  }
  return image->status == GKG_OK;
}

static void fail_io(GkgImage *image) {
  image->status =
      GKG_FAIL(image->error, GKG_IO_FAILED, "cannot %s the saved graph: %s",
               image->out ? "write" : "read", strerror(errno));
}

static void add_to_checksum(GkgImage *image, const char *bytes, size_t size) {
  uint64_t lanes[LANES] = {image->checksum, 1, 2, 3};
  for (; size >= sizeof lanes; bytes += sizeof lanes, size -= sizeof lanes) {
    for (size_t i = 0; i < LANES; ++i) {
      uint64_t word = 0;
      memcpy(&word, bytes + i * sizeof word, sizeof word);
      lanes[i] = gkg_hash_number(lanes[i] ^ word);
    }
  }
  image->checksum = gkg_hash_bytes(
      bytes, size, gkg_hash_bytes((const char *)lanes, sizeof lanes, 0));
}

static size_t unread(const GkgImage *image) {
  return image->input.size - image->position;
}

/// Writes `bytes`, or passes over as many of the input. Returns where they lie,
/// or NULL after a failure.
static void *transfer(GkgImage *image, void *bytes, size_t size) {
  if (!gkg_image_expect(image, image->out || size <= unread(image))) {
    return NULL;
  }
  if (gkg_image_is_reading(image)) {
    bytes = image->input.bytes + image->position;
  } else if (size && fwrite(bytes, 1, size, image->out) != size) {
    fail_io(image);
    return NULL;
  }
  if (size) {
    add_to_checksum(image, bytes, size);
  }
  image->position += size;
  return bytes;
}

/// Leaves room whose contents do not matter.
static void skip(GkgImage *image, size_t size) {
  if (!size || !gkg_image_expect(image, image->out || size <= unread(image))) {
    return;
  }
  if (image->out && fseeko(image->out, (off_t)size, SEEK_CUR) != 0) {
    fail_io(image);
  }
  image->position += size;
}

void gkg_image_bytes(GkgImage *image, void *bytes, size_t size) {
  const void *found = transfer(image, bytes, size);
  if (found && size && gkg_image_is_reading(image)) {
    memcpy(bytes, found, size);
  }
}

void gkg_image_flag(GkgImage *image, bool *flag) {
  uint8_t byte = *flag;
  GKG_IMAGE_VALUE(image, byte);
  *flag = byte != 0;
}

void *gkg_image_block(GkgImage *image, void *block, size_t count,
                      size_t capacity, size_t size) {
  const GkgBlockHeader expected = {capacity * size, true};
  GkgBlockHeader header = expected;
  skip(image, (0 - image->position) % sizeof header);
  GKG_IMAGE_VALUE(image, header);
  gkg_image_expect(image, header.size == expected.size &&
                              header.mapped == expected.mapped &&
                              count <= capacity && capacity <= SIZE_MAX / size);
  void *found = transfer(image, block, count * size);
  skip(image, (capacity - count) * size);
  if (!gkg_image_is_reading(image)) {
    return block;
  }
  gkg_block_free(block);
  return found;
}

size_t gkg_image_count(GkgImage *image, size_t count) {
  GKG_IMAGE_VALUE(image, count);
  return gkg_image_expect(image, image->out || count <= unread(image)) ? count
                                                                       : 0;
}

void *gkg_image_array(GkgImage *image, void *items, size_t count,
                      size_t capacity, size_t size) {
  if (gkg_image_is_reading(image)) {
    free(items);
    items = NULL;
    if (gkg_image_expect(image, count <= capacity &&
                                    count <= unread(image) / size &&
                                    capacity <= UINT32_MAX)) {
      items = malloc(capacity * size + 1);
      gkg_image_need(image, items != NULL);
    }
  }
  if (items) {
    gkg_image_bytes(image, items, count * size);
  }
  return items;
}

void gkg_image_tuples(GkgImage *image, GkgTuples *set) {
  GKG_IMAGE_VALUE(image, set->count);
  GKG_IMAGE_VALUE(image, set->slot_count);
  // The slots give the room for values, and follow them in full.
  if (set->slot_count &&
      gkg_image_expect(image, image->out || set->slot_count <= unread(image))) {
    set->values = gkg_image_array(
        image, set->values, (size_t)set->count * set->width,
        (size_t)set->slot_count / 2 * set->width + 1, sizeof *set->values);
    set->slots = gkg_image_array(image, set->slots, set->slot_count,
                                 set->slot_count, sizeof *set->slots);
  }
}

GkgStatus gkg_image_verify(GkgImage *image) {
  const uint64_t computed = image->checksum;
  uint64_t stored = computed;
  GKG_IMAGE_VALUE(image, stored);
  gkg_image_expect(image, stored == computed);
  if (image->out && image->status == GKG_OK && fflush(image->out) != 0) {
    fail_io(image);
  }
  return image->status;
}

void gkg_mapping_free(GkgMapping mapping) {
  if (mapping.bytes) {
    munmap(mapping.bytes, mapping.size);
  }
}

/// Hashes the notes, and so the build id, of the object that holds this code.
static int hash_build_id(struct dl_phdr_info *object, size_t size, void *hash) {
  (void)size;
  const uintptr_t here = (uintptr_t)&gkg_image_start - object->dlpi_addr;
  bool ours = false;
  for (size_t i = 0; i < object->dlpi_phnum; ++i) {
    const ElfW(Phdr) *part = &object->dlpi_phdr[i];
    ours |= part->p_type == PT_LOAD && here - part->p_vaddr < part->p_memsz;
  }
  for (size_t i = 0; ours && i < object->dlpi_phnum; ++i) {
    const ElfW(Phdr) *part = &object->dlpi_phdr[i];
    if (part->p_type == PT_NOTE) {
      // NOLINTNEXTLINE(performance-no-int-to-ptr): the loader gives a number.
      const char *notes = (const char *)(object->dlpi_addr + part->p_vaddr);
      *(uint64_t *)hash =
          gkg_hash_bytes(notes, part->p_memsz, *(uint64_t *)hash);
    }
  }
  return ours;
}

void gkg_image_start(GkgImage *image, FILE *out, int in, GkgError *error) {
  *image = (GkgImage){.out = out, .error = error};
  const off_t position = out ? ftello(out) : lseek(in, 0, SEEK_CUR);
  struct stat about;
  if (position < 0 || (!out && fstat(in, &about) != 0)) {
    fail_io(image);
    return;
  }
  if (!out && gkg_image_expect(image, about.st_size > position)) {
    const size_t size = (size_t)about.st_size;
    char *bytes = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE, in, 0);
    if (gkg_image_need(image, bytes != MAP_FAILED)) {
      image->input = (GkgMapping){bytes, size};
    }
  }
  image->position = image->status == GKG_OK ? (size_t)position : 0;
  uint64_t build = gkg_hash_bytes(GKG_VERSION, sizeof GKG_VERSION, 0);
  dl_iterate_phdr(hash_build_id, &build);
  uint64_t stored = build;
  GKG_IMAGE_VALUE(image, stored);
  gkg_image_expect(image, stored == build);
}
