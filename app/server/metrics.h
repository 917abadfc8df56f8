// Counts of the requests answered, for /metrics.
#ifndef GKG_SERVER_METRICS_H
#define GKG_SERVER_METRICS_H

#include "server/request.h"

#include <pthread.h>

enum { GKG_BUCKET_COUNT = 8 };

typedef struct {
  const char *path; ///< The route's, so that clients cannot add rows.
  unsigned status;
  uint64_t count, elapsed_ns;
  uint64_t within[GKG_BUCKET_COUNT];
} GkgTallyRow;

typedef struct {
  pthread_mutex_t lock;
  GKG_VECTOR(GkgTallyRow) rows;
  int64_t started; ///< In seconds since 1970.
} GkgTally;

void gkg_tally_add(GkgTally *tally, const GkgRequest *request,
                   int64_t elapsed_ns);

#endif
