// The order in which waiting runs get devices. A place is a lock on one byte of
// a file beside the store, so it ends with its process however that ends.
#ifndef GKG_LAUNCH_QUEUE_H
#define GKG_LAUNCH_QUEUE_H

#include "actions/check.h"

typedef struct {
  int file;
  int64_t arrival;
} GkgQueue;

/// Opens the queue of `store`, whose folder must exist. It takes no place yet.
GKG_NODISCARD GkgStatus gkg_queue_open(GkgQueue *queue, const char *store,
                                       int64_t arrival_ms, GkgError *error);

/// Takes a place for each device that `report` finds suitable, free or not.
void gkg_queue_join(const GkgQueue *queue, const GkgReport *report);

/// Whether an earlier run waits for any of those devices, or with a NULL
/// `report` for any device at all.
bool gkg_queue_has_earlier(const GkgQueue *queue, const GkgReport *report);

void gkg_queue_close(GkgQueue *queue);

#endif
