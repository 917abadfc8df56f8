#include "actions/stored_cache.h"

#include "base/hash.h"
#include "graph/handle.h"

#include <fcntl.h>
#include <limits.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
  uint64_t length, checksum; ///< Of the list of sources, which follows.
  uint64_t first_terms;
} Header;

static bool name_file(char path[PATH_MAX], const char *store,
                      const char *suffix) {
  return snprintf(path, PATH_MAX, "%s%s", store, suffix) < PATH_MAX;
}

static uint64_t checksum_of(const GkgBuffer *sources) {
  return gkg_hash_bytes(gkg_buffer_text(sources), sources->length, 0);
}

/// In a shared folder, a file from anyone else could say anything.
static bool is_trusted(int file, const char *store, struct stat *about) {
  struct stat original;
  return fstat(file, about) == 0 && S_ISREG(about->st_mode) &&
         stat(store, &original) == 0 &&
         (about->st_uid == geteuid() || about->st_uid == original.st_uid ||
          about->st_uid == 0);
}

static bool read_sources(int file, const char *store, GkgBuffer *sources,
                         uint64_t *first_terms) {
  struct stat about;
  Header header;
  if (!is_trusted(file, store, &about) ||
      read(file, &header, sizeof header) != sizeof header ||
      header.length > (uint64_t)about.st_size ||
      !gkg_buffer_reserve(sources, header.length) ||
      read(file, sources->data, header.length) != (ssize_t)header.length) {
    return false;
  }
  sources->length = header.length;
  *first_terms = header.first_terms;
  return checksum_of(sources) == header.checksum;
}

int gkg_cache_open(const char *store, GkgBuffer *sources,
                   uint64_t *first_terms) {
  char path[PATH_MAX];
  const int file = name_file(path, store, "-cache")
                       ? open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK)
                       : -1;
  if (file >= 0 && !read_sources(file, store, sources, first_terms)) {
    gkg_buffer_free(sources);
    close(file);
    return -1;
  }
  return file;
}

/// Locks the draft. The holder before may have renamed it since it was opened.
static bool claim(int file, const char *draft) {
  struct stat held;
  struct stat named;
  return flock(file, LOCK_EX | LOCK_NB) == 0 && fstat(file, &held) == 0 &&
         lstat(draft, &named) == 0 && held.st_ino == named.st_ino &&
         held.st_uid == geteuid() && held.st_nlink == 1;
}

static bool fill(FILE *stream, const char *store, const GkgBuffer *sources,
                 GkgGraph *graph, uint64_t first_terms) {
  const Header header = {sources->length, checksum_of(sources), first_terms};
  const int file = fileno(stream);
  struct stat about;
  GkgError ignored;
  if (stat(store, &about) != 0) {
    return false;
  }
  // Whoever may read the store may read this, and nobody else.
  const bool same_group = fchown(file, (uid_t)-1, about.st_gid) == 0;
  return fchmod(file, about.st_mode & (same_group ? 0644 : 0604)) == 0 &&
         ftruncate(file, 0) == 0 &&
         fwrite(&header, sizeof header, 1, stream) == 1 &&
         fwrite(sources->data, sources->length, 1, stream) == 1 &&
         gkg_graph_save(graph, stream, &ignored) == GKG_OK;
}

void gkg_cache_write(const char *store, const GkgBuffer *sources,
                     GkgGraph *graph, uint64_t first_terms) {
  char path[PATH_MAX];
  char draft[PATH_MAX];
  const uint64_t terms = graph->engine.terms->data.count;
  if (first_terms && terms > first_terms + first_terms / 4) {
    if (name_file(path, store, "-cache")) {
      unlink(path);
    }
    return;
  }
  const int file =
      name_file(path, store, "-cache") && name_file(draft, path, ".new")
          ? open(draft, O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0600)
          : -1;
  FILE *stream = file >= 0 && claim(file, draft) ? fdopen(file, "w") : NULL;
  if (stream) {
    if (!fill(stream, store, sources, graph,
              first_terms ? first_terms : terms) ||
        rename(draft, path) != 0) {
      unlink(draft);
    }
    fclose(stream);
  } else if (file >= 0) {
    close(file);
  }
}
