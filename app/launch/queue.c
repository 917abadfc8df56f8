#include "launch/queue.h"

#include "jobs/identity.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

/// Each device has a line, in which a byte stands for a time of arrival. Two
/// devices that share a line only wait for each other needlessly.
enum { TIME_BITS = 44, LINE_DIGITS = 4 };

GkgStatus gkg_queue_open(GkgQueue *queue, const char *store, int64_t arrival_ms,
                         GkgError *error) {
  char real[PATH_MAX];
  char path[PATH_MAX + 8];
  snprintf(path, sizeof path, "%s.queue", realpath(store, real) ? real : store);
  *queue = (GkgQueue){open(path, O_RDONLY | O_CLOEXEC), arrival_ms};
  if (queue->file < 0) {
    // It stays empty, and every user of the store must be able to read it.
    queue->file = open(path, O_RDONLY | O_CLOEXEC | O_CREAT, 0644);
    fchmod(queue->file, 0644);
  }
  return queue->file >= 0 ? GKG_OK
                          : GKG_FAIL(error, GKG_IO_FAILED, "cannot open %s: %s",
                                     path, strerror(errno));
}

/// The start of the device's line, or -1 if the job cannot use the device.
static off_t line_of(const GkgAssessment *assessment) {
  if (assessment->verdict != GKG_FEASIBLE && assessment->verdict != GKG_BUSY) {
    return -1;
  }
  const char *id = assessment->device->id;
  GkgDigest digest = gkg_digest(id, strlen(id));
  digest.text[LINE_DIGITS] = '\0';
  return (off_t)strtol(digest.text, NULL, 16) << TIME_BITS;
}

void gkg_queue_join(const GkgQueue *queue, const GkgReport *report) {
  for (size_t i = 0; i < report->count; ++i) {
    const off_t line = line_of(&report->assessments[i]);
    struct flock place = {
        .l_type = F_RDLCK, .l_start = line + queue->arrival, .l_len = 1};
    if (line >= 0) {
      fcntl(queue->file, F_OFD_SETLK, &place);
    }
  }
}

/// Where locks do not work, nobody is found, and waiting is merely unordered.
static bool is_taken(const GkgQueue *queue, off_t start, off_t length) {
  struct flock asked = {.l_type = F_WRLCK, .l_start = start, .l_len = length};
  return fcntl(queue->file, F_OFD_GETLK, &asked) == 0 &&
         asked.l_type != F_UNLCK;
}

bool gkg_queue_has_earlier(const GkgQueue *queue, const GkgReport *report) {
  if (!report) {
    return is_taken(queue, 0, 0);
  }
  for (size_t i = 0; i < report->count; ++i) {
    const off_t line = line_of(&report->assessments[i]);
    if (line >= 0 && is_taken(queue, line, queue->arrival)) {
      return true;
    }
  }
  return false;
}

void gkg_queue_close(GkgQueue *queue) {
  if (queue->file >= 0) {
    close(queue->file);
  }
  queue->file = -1;
}
