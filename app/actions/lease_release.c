// Keeping a lease alive, and giving it back.
#include "actions/lease_ledger.h"

typedef struct {
  const char *id;
  GkgAmount consumed;
  const GkgRelease *release;
  bool held;
} Errand;

static GkgStatus renew(void *context, GkgLedger *ledger, GkgEdit *edit) {
  (void)edit;
  Errand *errand = context;
  GkgHostReport *lease = gkg_ledger_find(ledger, errand->id);
  errand->held = lease && gkg_record_is_live(lease);
  if (!errand->held) {
    return GKG_OK;
  }
  const char *iri = gkg_record_iri(lease);
  GkgEmitter *out = gkg_ledger_write(ledger, lease);
  gkg_ledger_erase(ledger, lease, iri, GPU("renewalDue"), NULL);
  gkg_ledger_erase(ledger, lease, iri, GPU("consumedMemory"), NULL);
  gkg_emit_time(out, iri, GPU("renewalDue"),
                ledger->now + GKG_LEASE_RENEWAL_SECONDS);
  if (errand->consumed.known) {
    gkg_emit_integer(out, iri, GPU("consumedMemory"), errand->consumed.value);
  }
  return GKG_OK;
}

GkgStatus gkg_lease_renew(const GkgStored *store, const char *id,
                          GkgAmount consumed, bool *held, GkgError *error) {
  Errand errand = {id, consumed};
  const GkgStatus status = gkg_ledger_transact(
      store, GKG_DATABASE_CHANGE, "its holder", renew, &errand, error);
  *held = errand.held;
  return status;
}

static GkgStatus give_back(void *context, GkgLedger *ledger, GkgEdit *edit) {
  Errand *errand = context;
  const GkgRelease *release = errand->release;
  GkgError *error = ledger->out.error;
  GkgHostReport *lease = gkg_ledger_find(ledger, errand->id);
  if (!lease) {
    gkg_error_set(error, GKG_BAD_INPUT, "there is no allocation \"%s\"",
                  errand->id);
    gkg_error_at(error, edit->store->path, 0);
    gkg_error_help(error, "`gpukg allocations` lists them");
    return GKG_BAD_INPUT;
  }
  errand->held = gkg_record_is_live(lease);
  if (errand->held && release->outcome != GKG_OUTCOME_UNKNOWN) {
    const char *state = release->outcome == GKG_OUTCOME_COMPLETED
                            ? GPU("WorkloadCompleted")
                            : GPU("WorkloadFailed");
    gkg_emit_iri(gkg_ledger_write(ledger, lease), gkg_record_iri(lease),
                 GPU("leaseOutcome"), state);
    gkg_ledger_tell(ledger, lease, GPU("workloadState"), NULL, state);
  }
  if (errand->held) {
    gkg_ledger_end(ledger, lease, GPU("Released"));
  }
  GKG_TRY(ledger->out.status);
  return release->also ? release->also(release->context, edit, error) : GKG_OK;
}

GkgStatus gkg_lease_release(const GkgStored *store, const char *id,
                            const GkgRelease *release, bool *held,
                            GkgError *error) {
  Errand errand = {id, .release = release};
  const GkgStatus status = gkg_ledger_transact(
      store, GKG_DATABASE_CHANGE, "gpukg release", give_back, &errand, error);
  *held = errand.held;
  return status;
}
