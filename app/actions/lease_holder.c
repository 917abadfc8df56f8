#include "actions/lease_holder.h"

#include "base/hash.h"
#include "common/emit.h"
#include "common/system.h"
#include "store/time.h"

#include <errno.h>
#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

void gkg_holder_host(char name[HOST_NAME_MAX + 1]) {
  memset(name, 0, HOST_NAME_MAX + 1);
  gethostname(name, HOST_NAME_MAX);
}

static GkgPlace this_place(void) {
  GkgPlace place;
  GkgSystemFile file;
  char name[HOST_NAME_MAX + 1];
  gkg_holder_host(name);
  uint64_t machine = gkg_hash_bytes(name, strlen(name), 0);
  if (gkg_system_read(&file, "/etc", "machine-id")) {
    machine = gkg_hash_bytes(file.text, strlen(file.text), machine);
  }
  snprintf(place.machine, sizeof place.machine, "%016" PRIx64 " ", machine);
  const bool booted =
      gkg_system_read(&file, "/proc/sys/kernel/random", "boot_id");
  snprintf(place.boot, sizeof place.boot, "%s%.40s ", place.machine,
           booted ? file.text : "?");
  struct stat about;
  snprintf(place.processes, sizeof place.processes, "%s%ju ", place.boot,
           stat("/proc/self/ns/pid", &about) == 0 ? (uintmax_t)about.st_ino
                                                  : 0);
  return place;
}

typedef enum { RUNNING, ENDED, HIDDEN } Presence;

/// `start` gets the clock tick at which a running process began.
static Presence find_process(long pid, uint64_t *start) {
  enum { FIELDS_FROM_STATE_TO_START = 19 };
  char folder[32];
  GkgSystemFile file;
  snprintf(folder, sizeof folder, "/proc/%ld", pid);
  // The name before the state may hold anything, a bracket too.
  const char *field =
      gkg_system_read(&file, folder, "stat") ? strrchr(file.text, ')') : NULL;
  if (!field || !field[1]) {
    // /proc may be mounted to hide the processes of other users.
    return kill((pid_t)pid, 0) != 0 && errno == ESRCH ? ENDED : HIDDEN;
  }
  field += 2;
  if (*field == 'Z' || *field == 'X') {
    return ENDED;
  }
  for (int i = 0; field && i < FIELDS_FROM_STATE_TO_START; ++i) {
    field = strchr(field + 1, ' ');
  }
  *start = field ? strtoull(field, NULL, 10) : 0;
  return field ? RUNNING : HIDDEN;
}

GkgStatus gkg_holder_identify(pid_t pid, char identity[GKG_HOLDER_SIZE],
                              GkgError *error) {
  uint64_t start = 0;
  if (pid <= 0 || find_process(pid, &start) != RUNNING) {
    gkg_error_set(error, GKG_BAD_INPUT, "there is no process %ld to be seen",
                  (long)pid);
    gkg_error_help(error, "name a process that runs on this machine");
    return GKG_BAD_INPUT;
  }
  const GkgPlace place = this_place();
  snprintf(identity, GKG_HOLDER_SIZE, "%s%ld %" PRIu64, place.processes,
           (long)pid, start);
  return GKG_OK;
}

static bool is_in(const char *identity, const char *place) {
  return strncmp(identity, place, strlen(place)) == 0;
}

static Presence find_holder(const char *identity, const GkgPlace *here) {
  if (!is_in(identity, here->processes)) {
    return HIDDEN;
  }
  char *rest = NULL;
  const long pid = strtol(identity + strlen(here->processes), &rest, 10);
  uint64_t start = 0;
  const Presence presence = pid > 0 ? find_process(pid, &start) : HIDDEN;
  return presence == RUNNING && start != strtoull(rest, NULL, 10) ? ENDED
                                                                  : presence;
}

static bool has_passed(const char *text, int64_t now, int64_t *when) {
  int64_t time = 0;
  const bool passed =
      text && gkg_time_parse(text, strlen(text), &time) && time < now;
  *when = passed ? time : now;
  return passed;
}

const char *gkg_tenure_lapse(GkgTenure tenure, GkgPlace *here, int64_t now,
                             int64_t *when) {
  if (has_passed(tenure.expiry, now, when)) {
    return GPU("TimeUp");
  }
  if (!tenure.identity) {
    return NULL;
  }
  if (!here->machine[0]) {
    *here = this_place();
  }
  if (is_in(tenure.identity, here->machine) &&
      !is_in(tenure.identity, here->boot) && !strchr(here->boot, '?') &&
      !strchr(tenure.identity, '?')) {
    return GPU("HolderRestarted");
  }
  const Presence presence = find_holder(tenure.identity, here);
  if (presence == HIDDEN && has_passed(tenure.renewal_due, now, when)) {
    return GPU("RenewalMissed");
  }
  return presence == ENDED ? GPU("HolderEnded") : NULL;
}
