// Checks a job and reserves its placement, in one transaction.
#include "actions/lease_grant.h"
#include "actions/lease_holder.h"
#include "actions/lease_ledger.h"
#include "jobs/read.h"

#include <errno.h>
#include <inttypes.h>
#include <pwd.h>
#include <sys/random.h>
#include <unistd.h>

typedef struct {
  GkgLookup lookup;
  const GkgJob *job;
  const GkgLeaseRequest *request;
  GkgGrant grant;
  char holder[GKG_HOLDER_SIZE];
  GkgReport **report;
  char id[GKG_LEASE_ID_SIZE];
} Taking;

/// What the request adds to the needs of the job.
static void emit_terms(const Taking *taking, const char *job, GkgEmitter *out) {
  const GkgGrant *grant = &taking->grant;
  out->call = taking->request->shared ? "--shared" : "no --shared";
  gkg_emit_boolean(out, job,
                   taking->request->shared ? GPU("wantsSharedDevices")
                                           : GPU("wantsWholeDevices"),
                   true);
  out->call = "the environment";
  if (grant->text) {
    gkg_emit_text(out, job, GPU("confinedBy"), grant->text);
    gkg_emit_boolean(out, job, GPU("grantedByScheduler"), grant->by_scheduler);
  }
  for (size_t i = 0; i < grant->devices.count; ++i) {
    gkg_emit_iri(out, job, GPU("grantedDevice"), grant->devices.items[i]);
  }
  out->call = NULL;
}

/// Puts the terms before the statements of the job's file, so that they also
/// bind each change that a suggestion tries. `copy` starts without statements.
static GkgStatus add_terms(const Taking *taking, const char *name, GkgJob *copy,
                           GkgError *error) {
  const GkgJob *job = taking->job;
  const GkgSink sink = {gkg_job_keep_statement, .context = copy};
  GkgEmitter out = {&sink, error};
  emit_terms(taking, name, &out);
  GKG_TRY(out.status);
  for (size_t i = 0;
       job->file.workload.kind != GKG_ABSENT && i < copy->file.statements.count;
       ++i) {
    copy->file.statements.items[i].subject = job->file.workload;
  }
  for (size_t i = 0; i < job->file.statements.count; ++i) {
    GKG_TRY(
        GKG_PUSH(copy->file.statements, error, job->file.statements.items[i]));
  }
  return GKG_OK;
}

static GkgStatus check(Taking *taking, GkgError *error) {
  GkgJob copy = *taking->job;
  GkgBuffer name = {0};
  gkg_job_name(&copy, &name);
  copy.name = gkg_lookup_keep(&taking->lookup, &name);
  copy.arena = (GkgArena){0};
  memset(&copy.file.statements, 0, sizeof copy.file.statements);
  GkgStatus status = add_terms(taking, copy.name, &copy, error);
  if (status == GKG_OK) {
    status =
        gkg_check_and_keep(taking->lookup.graph, &copy,
                           taking->request->scoring, taking->report, error);
  }
  free(copy.file.statements.items);
  gkg_arena_free(&copy.arena);
  return status;
}

/// Ids are random, so that an old one never comes to mean another's lease.
static GkgStatus choose_id(const GkgLedger *ledger, char id[GKG_LEASE_ID_SIZE],
                           GkgError *error) {
  do {
    uint64_t bits = 0;
    if (getrandom(&bits, sizeof bits, 0) != sizeof bits) {
      return GKG_FAIL(error, GKG_IO_FAILED, "cannot make an id: %s",
                      strerror(errno));
    }
    snprintf(id, GKG_LEASE_ID_SIZE, "%012" PRIx64, bits >> 16);
  } while (gkg_ledger_find(ledger, id));
  return GKG_OK;
}

static void emit_holder(const Taking *taking, const char *iri, int64_t now,
                        GkgEmitter *out) {
  const GkgLeaseRequest *request = taking->request;
  char text[4096];
  struct passwd entry;
  struct passwd *user = NULL;
  if (getpwuid_r(geteuid(), &entry, text, sizeof text, &user) != 0 || !user) {
    snprintf(text, sizeof text, "%ju", (uintmax_t)geteuid());
  }
  gkg_emit_text(out, iri, GPU("leasedBy"), user ? user->pw_name : text);
  gkg_holder_host(text);
  gkg_emit_text(out, iri, GPU("leasedFrom"), text);
  gkg_emit_time(out, iri, GPU("leasedAt"), now);
  if (request->purpose) {
    gkg_emit_text(out, iri, GPU("leasePurpose"), request->purpose);
  }
  if (request->ttl) {
    gkg_emit_time(out, iri, GPU("leaseExpiry"), now + request->ttl);
  }
  if (request->holder) {
    gkg_emit_integer(out, iri, GPU("holderPid"), (uint64_t)request->holder);
    gkg_emit_text(out, iri, GPU("holderIdentity"), taking->holder);
  }
  if (request->holder && request->renews) {
    gkg_emit_time(out, iri, GPU("renewalDue"), now + GKG_LEASE_RENEWAL_SECONDS);
  }
}

/// As a gpu:GPUWorkload, each lease would be assessed on each device.
static GkgStatus add_need(void *ledger, const GkgStatement *statement,
                          GkgError *error) {
  GkgStatement kept = *statement;
  if (strcmp(kept.predicate.text, GKG_NS_RDF "type") == 0 &&
      strcmp(kept.object.text, GPU("GPUWorkload")) == 0) {
    kept.object = gkg_node_iri(GPU("LeasedWorkload"));
  }
  return ((GkgLedger *)ledger)->sink.statement(ledger, &kept, error);
}

static GkgStatus reserve(Taking *taking, GkgLedger *ledger, GkgError *error) {
  const GkgReport *report = *taking->report;
  GKG_TRY(choose_id(ledger, taking->id, error));
  const GkgHostReport head = {GKG_LEASE_UNIT, taking->id, .file = ledger->cause,
                              .timed = true, .time = ledger->now};
  GKG_TRY(GKG_PUSH(ledger->leases, error, (GkgHostReport){0}));
  GkgHostReport *lease = &ledger->leases.items[ledger->leases.count - 1];
  GKG_TRY(gkg_report_start(lease, &head, error));
  const char *iri = gkg_ledger_join(ledger, GKG_LEASE_IRI, taking->id);
  const char *job = gkg_ledger_join(ledger, GKG_LEASE_WORKLOAD_IRI, taking->id);
  GkgEmitter *out = gkg_ledger_write(ledger, lease);
  gkg_emit_type(out, iri, GPU("Lease"));
  gkg_emit_iri(out, iri, GPU("leasedTo"), job);
  emit_holder(taking, iri, ledger->now, out);
  if (taking->request->shared) {
    gkg_emit_integer(out, iri, GPU("allocatedMemory"),
                     report->workload.memory_bytes.value);
  }
  const char *device = NULL;
  for (size_t i = 0; (device = gkg_report_placement(report, i)); ++i) {
    gkg_ledger_add_device(ledger, lease, &taking->lookup, device);
    gkg_ledger_tell(ledger, lease, GPU("allocatedDevice"), NULL, device);
  }
  gkg_ledger_tell(ledger, lease, GPU("allocationState"), NULL, GPU("Held"));
  emit_terms(taking, job, out);
  GKG_TRY(taking->lookup.status);
  const GkgSink needs = {add_need, .context = ledger};
  return gkg_job_emit(taking->job, job, &needs, error);
}

static GkgStatus take(void *context, GkgLedger *ledger, GkgEdit *edit) {
  (void)edit;
  Taking *taking = context;
  GkgError *error = ledger->out.error;
  GKG_TRY(gkg_ledger_review(ledger, taking->lookup.graph));
  GKG_TRY(check(taking, error));
  const GkgReport *report = *taking->report;
  if (taking->request->shared && report->workload.shape.devices &&
      !report->workload.memory_bytes.value) {
    gkg_error_set(error, GKG_BAD_INPUT,
                  "--shared reserves memory, and the job states none");
    gkg_error_help(error, "give --memory SIZE, or --model");
    return GKG_BAD_INPUT;
  }
  if (report->verdict != GKG_FEASIBLE || !gkg_report_placement(report, 0)) {
    return GKG_OK;
  }
  GKG_TRY(reserve(taking, ledger, error));
  return gkg_ledger_show(ledger, taking->lookup.graph);
}

GkgStatus gkg_lease_take(const GkgStored *store, GkgGraph *graph,
                         const GkgJob *job, const GkgLeaseRequest *request,
                         GkgReport **report, char id[GKG_LEASE_ID_SIZE],
                         GkgError *error) {
  GkgArena arena = {0};
  Taking taking = {{graph, &arena, error}, job, request, .report = report};
  *report = NULL;
  id[0] = '\0';
  if (request->holder) {
    GKG_TRY(gkg_holder_identify(request->holder, taking.holder, error));
  }
  // Most of the reasoning is done before others have to wait for it.
  GKG_TRY(gkg_graph_reason(graph, error));
  taking.grant = gkg_grant_read(&taking.lookup, request);
  if (taking.lookup.status == GKG_OK) {
    taking.lookup.status = gkg_ledger_transact(
        store, GKG_DATABASE_CREATE, "gpukg allocate", take, &taking, error);
  }
  const GkgStatus status = gkg_lookup_finish(&taking.lookup);
  gkg_arena_free(&arena);
  if (status == GKG_OK) {
    memcpy(id, taking.id, sizeof taking.id);
  }
  return status;
}
