#include "cli/lease.h"

#include "cli/sources.h"
#include "cli/values.h"

#include <time.h>

const GkgOptionGroup gkg_lease_options = {
    "The lease",
    (const GkgOption[]){
        {"shared", NULL,
         "Reserve only the job's memory, and leave the rest of each device "
         "to other shared jobs"},
        {"ttl", "TIME", "Let it lapse after this long, such as 90m or 8h"},
        {NULL}}};

static GkgStatus open_afresh(GkgCall *call, const GkgProbing *probing,
                             GkgError *error) {
  gkg_graph_free(call->graph);
  call->graph = NULL;
  call->now = time(NULL);
  return gkg_call_open_probing(call, probing, error);
}

GkgStatus gkg_call_allocate(GkgCall *call, GkgStored *store, const GkgJob *job,
                            const GkgLeaseRequest *request, GkgReport **report,
                            char id[GKG_LEASE_ID_SIZE], GkgError *error) {
  GkgLeaseRequest whole = *request;
  GkgReports seen = {0};
  double ttl = 0;
  *report = NULL;
  id[0] = '\0';
  GKG_TRY(gkg_call_seconds(call, "ttl", &ttl, error));
  whole.ttl = (int64_t)ttl + ((double)(int64_t)ttl < ttl);
  whole.shared = gkg_call_has(call, "shared");
  const GkgProbing probing = {&seen, request->probed != NULL, true};
  GkgStatus status = open_afresh(call, &probing, error);
  if (status == GKG_OK) {
    whole.probed = seen.count ? &seen : request->probed;
    store->now = time(NULL);
    status = gkg_lease_take(store, call->graph, job, &whole, report, id, error);
  }
  gkg_reports_free(&seen);
  return status;
}

GkgStatus gkg_call_reopen(void *call, GkgGraph **graph, GkgError *error) {
  const GkgProbing probing = {.stored_already = true, .makes_store = true};
  const GkgStatus status = open_afresh(call, &probing, error);
  *graph = ((GkgCall *)call)->graph;
  return status;
}
