#include "base/image.h"

#include "base/hash.h"

#include <errno.h>
#include <link.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/// Small enough to be checksummed while it is still in the cache.
enum { CHUNK = 1 << 17, LANES = 4 };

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

static void read_exactly(GkgImage *image, char *bytes, size_t size) {
  while (size && gkg_image_expect(image, size <= image->unread)) {
    if (image->consumed == image->buffered) {
      const bool direct = size >= sizeof image->buffer;
      const ssize_t got = read(image->in, direct ? bytes : image->buffer,
                               direct ? size : sizeof image->buffer);
      if (got < 0 && errno != EINTR) {
        fail_io(image);
      }
      const size_t length = got > 0 ? (size_t)got : 0;
      gkg_image_expect(image, got != 0);
      image->consumed = 0;
      image->buffered = direct ? 0 : length;
      bytes += direct ? length : 0;
      size -= direct ? length : 0;
      image->unread -= direct ? length : 0;
    }
    const size_t held = image->buffered - image->consumed;
    const size_t taken = held < size ? held : size;
    memcpy(bytes, image->buffer + image->consumed, taken);
    image->consumed += taken;
    image->unread -= taken;
    bytes += taken;
    size -= taken;
  }
}

/// Faults in a chunk's pages with one call, which costs less than one by one.
static void populate(char *chunk, size_t length) {
#ifdef MADV_POPULATE_WRITE
  const size_t before = (uintptr_t)chunk % (size_t)getpagesize();
  if (length >= CHUNK / 4) {
    madvise(chunk - before, before + length, MADV_POPULATE_WRITE);
  }
#endif
}

void gkg_image_bytes(GkgImage *image, void *bytes, size_t size) {
  for (size_t done = 0; done < size && image->status == GKG_OK; done += CHUNK) {
    char *chunk = (char *)bytes + done;
    const size_t length = size - done < CHUNK ? size - done : CHUNK;
    if (gkg_image_is_reading(image)) {
      populate(chunk, length);
      read_exactly(image, chunk, length);
    } else if (fwrite(chunk, 1, length, image->out) != length) {
      fail_io(image);
    }
    if (image->status == GKG_OK) {
      add_to_checksum(image, chunk, length);
    }
  }
}

size_t gkg_image_count(GkgImage *image, size_t count) {
  GKG_IMAGE_VALUE(image, count);
  return gkg_image_expect(image, image->out || count <= image->unread) ? count
                                                                       : 0;
}

void *gkg_image_array(GkgImage *image, void *items, size_t count,
                      size_t capacity, size_t size) {
  if (gkg_image_is_reading(image)) {
    free(items);
    items = NULL;
    if (gkg_image_expect(image, count <= capacity &&
                                    count <= image->unread / size &&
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
  if (set->slot_count) {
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
  *image = (GkgImage){.out = out, .in = in, .error = error};
  struct stat about;
  const off_t position = out ? 0 : lseek(in, 0, SEEK_CUR);
  if (!out && (position < 0 || fstat(in, &about) != 0)) {
    fail_io(image);
  } else if (!out && about.st_size > position) {
    image->unread = (uint64_t)(about.st_size - position);
  }
  uint64_t build = gkg_hash_bytes(GKG_VERSION, sizeof GKG_VERSION, 0);
  dl_iterate_phdr(hash_build_id, &build);
  uint64_t stored = build;
  GKG_IMAGE_VALUE(image, stored);
  gkg_image_expect(image, stored == build);
}
