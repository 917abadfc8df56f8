// A host that takes reports written in Turtle, as a store would.
#ifndef GKG_TESTS_FLEET_HOST_H
#define GKG_TESTS_FLEET_HOST_H

#include "check.h"

#include "actions/reports.h"
#include "fleet/changes.h"
#include "fleet/resolve.h"
#include "fleet/update.h"

// Heads for report_of. The statements use gpu: as the empty prefix, d: for the
// devices of the host "h", and h: for the host.
#define PROBE(more) "probe", "Measured", more
#define TOOL(format, more) format, "Reported", more
#define SCHEDULER(format, more) format, "Declared", more
#define ALL "; :listsAllDevices true"
#define AT(hour) "; gkg:observedAt \"2026-03-01T" hour ":00:00Z\"^^xsd:dateTime"

#define CARD(key) " d:" key " a :GPUDevice ; :host h: "
#define SLICE(key) " d:" key " a :MIGDevice ; :host h: "
#define NVIDIA(key, bus, index)                                                \
  CARD("GPU-" key)                                                             \
  "; :vendor 'NVIDIA' ; :uuid 'GPU-" key "' ; :busAddress '" bus "' ;"         \
  " :deviceIndex " index " "
#define GRES(type, n)                                                          \
  CARD("gres:" type ":" n) "; :gresType '" type "' ; :gresIndex " n " "

typedef struct {
  GkgReports kept, resolved;
  GkgBuffer changes; ///< Of the last import, one to a line.
  GkgBuffer text;
} Host;

extern GkgPolicy *policy;
int read_policy(void **state);
int free_policy(void **state);

void read_turtle(GkgReports *reports, const char *file, const char *turtle);

/// Its file is called FORMAT.txt.
GkgHostReport report_of(const char *format, const char *evidence,
                        const char *head, const char *statements);

GkgUpdate import(Host *host, const char *format, const char *evidence,
                 const char *head, const char *statements);

/// Appends "SUBJECT PROPERTY VALUE" for each claim, without namespaces.
void spell_reports(const GkgReports *reports, GkgBuffer *text);

/// The resolved claims, spelled so. The text lasts until the next call.
const char *facts_of(Host *host);

/// The names of the devices that count, in order, each followed by a space.
const char *devices_of(Host *host);

void host_free(Host *host);

#define assert_lacks(text, part)                                               \
  do {                                                                         \
    if (strstr((text), (part))) {                                              \
      fail_msg("\"%s\" is in:\n%s", (part), (text));                           \
    }                                                                          \
  } while (0)

#endif
