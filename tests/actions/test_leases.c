#include "check.h"

#include "actions/lease_holder.h"
#include "actions/lease_ledger.h"
#include "report/proof.h"

#include <gkg/proof.h>

#include <unistd.h>

enum { MARCH = 1772443800 };

typedef struct {
  char folder[32], path[64], cache[64], file[64];
  GkgStored store;
  GkgPolicy *policy;
  GkgGraph *graph;
  GkgArena arena;
  GkgError error;
} Setting;

static int set_up(void **state) {
  Setting *at = *state = calloc(1, sizeof(Setting));
  if (!at || !mkdtemp(strcpy(at->folder, "/tmp/gpukg-test-XXXXXX"))) {
    return 1;
  }
  snprintf(at->path, sizeof at->path, "%s/s.db", at->folder);
  snprintf(at->cache, sizeof at->cache, "%s/s.db-cache", at->folder);
  snprintf(at->file, sizeof at->file, "%s/fleet.ttl", at->folder);
  const GkgStatus status = gkg_policy_read_builtin(&at->policy, &at->error);
  at->store = (GkgStored){at->path, MARCH, .policy = at->policy};
  return status != GKG_OK || clearenv() != 0;
}

static int tear_down(void **state) {
  Setting *at = *state;
  unlink(at->path);
  unlink(at->cache);
  unlink(at->file);
  rmdir(at->folder);
  gkg_graph_free(at->graph);
  gkg_policy_free(at->policy);
  gkg_arena_free(&at->arena);
  free(at);
  return 0;
}

static void load(Setting *at) {
  size_t count = 0;
  gkg_graph_free(at->graph);
  assert_ok(gkg_stored_load(&at->store, at->store.now, &at->graph, &count,
                            &at->error),
            at->error);
}

/// Stores the cards <urn:d0> and <urn:d1>, and `more`.
static void store_fleet(Setting *at, const char *more) {
  FILE *stream = fopen(at->file, "w");
  assert_non_null(stream);
  fprintf(stream, "@prefix gpu: <" GPU("") "> . %s\n", more);
  for (int i = 0; i < 2; ++i) {
    fprintf(stream, "<urn:d%d> a gpu:GPUDevice ; gpu:host <urn:n> .\n", i);
  }
  fclose(stream);
  GkgIntake intake = {0};
  GkgImportResult result = GKG_IMPORT_NEW;
  uint64_t changes = 0;
  ++at->store.now;
  assert_ok(gkg_intake_files(&intake, &(GkgFile){at->file}, 1, &at->error),
            at->error);
  assert_ok(gkg_stored_import(&at->store, &intake.reports, &result, &changes,
                              &at->error),
            at->error);
  gkg_reports_free(&intake.reports);
  load(at);
}

static void take(Setting *at, char id[GKG_LEASE_ID_SIZE]) {
  GkgJob *job = gkg_job_new();
  GkgReport *report = NULL;
  assert_ok(gkg_lease_take(&at->store, at->graph, job, &(GkgLeaseRequest){0},
                           &report, id, &at->error),
            at->error);
  assert_int_equal(gkg_report_verdict(report), GKG_FEASIBLE);
  gkg_report_free(report);
  gkg_job_free(job);
}

static void release(Setting *at, const char *id) {
  bool held = false;
  assert_ok(gkg_lease_release(&at->store, id,
                              &(GkgRelease){GKG_OUTCOME_COMPLETED}, &held,
                              &at->error),
            at->error);
  assert_true(held);
}

static bool move(Setting *at, const char *id) {
  bool moved = false;
  assert_ok(gkg_lease_move(&at->store, at->graph, id, &moved, &at->error),
            at->error);
  return moved;
}

static bool proves(Setting *at, const char *fact) {
  GkgTriple triple;
  GkgProof *proof = NULL;
  assert_ok(gkg_graph_parse_triple(at->graph, fact, &triple, &at->error),
            at->error);
  assert_ok(gkg_graph_explain(at->graph, triple, &proof, &at->error),
            at->error);
  const bool holds = gkg_step_holds(gkg_proof_root(proof));
  gkg_proof_free(proof);
  return holds;
}

static void a_move_waits_for_a_spare_and_stays_provable(void **state) {
  Setting *at = *state;
  char id[GKG_LEASE_ID_SIZE];
  char rival[GKG_LEASE_ID_SIZE];
  store_fleet(at, "");
  take(at, id);
  assert_false(move(at, id));
  store_fleet(at, "<urn:d0> gpu:lost true .");
  take(at, rival);
  assert_false(move(at, id));
  // The graph is not read again: the move must see the release for itself.
  release(at, rival);
  assert_true(move(at, id));
  assert_true(proves(at, "?job gpu:workloadState gpu:Reallocated"));
  assert_true(proves(at, "?lease gpu:allocatedDevice <urn:d1>"));
  assert_false(proves(at, "?lease gpu:allocatedDevice <urn:d0>"));
  release(at, id);
  store_fleet(at, "");
  assert_true(proves(at, "?job gpu:interruptedOn <urn:d0>"));
  assert_true(proves(at, "?job gpu:recoveredOn <urn:d1>"));
  assert_true(proves(at, "?job gpu:completedOn <urn:d1>"));
  assert_false(proves(at, "?job gpu:completedOn <urn:d0>"));
  assert_false(proves(at, "?lease gpu:allocatedDevice ?device"));
}

static GkgStatus add_ended(void *context, GkgLedger *ledger, GkgEdit *edit) {
  (void)context;
  (void)edit;
  for (int i = 0; i < GKG_ENDED_LEASES_KEPT + 5; ++i) {
    char id[GKG_LEASE_ID_SIZE];
    snprintf(id, sizeof id, "old%d", i);
    GKG_TRY(GKG_PUSH(ledger->leases, ledger->out.error, (GkgHostReport){0}));
    GkgHostReport *lease = &ledger->leases.items[ledger->leases.count - 1];
    GKG_TRY(gkg_report_start(lease,
                             &(GkgHostReport){GKG_LEASE_UNIT, id, .file = ""},
                             ledger->out.error));
    gkg_emit_iri(gkg_ledger_write(ledger, lease),
                 gkg_ledger_join(ledger, GKG_LEASE_IRI, id), GPU("leasedTo"),
                 "urn:job");
    ++ledger->now;
    gkg_ledger_end(ledger, lease, GPU("Released"));
  }
  return GKG_OK;
}

static void the_earliest_ended_leases_are_forgotten(void **state) {
  Setting *at = *state;
  char id[GKG_LEASE_ID_SIZE];
  store_fleet(at, "");
  take(at, id);
  assert_ok(gkg_ledger_transact(&at->store, GKG_DATABASE_CHANGE, "test",
                                add_ended, NULL, &at->error),
            at->error);
  load(at);
  GkgLookup lookup = {at->graph, &at->arena, &at->error};
  assert_int_equal(gkg_leases_read(&lookup).count, GKG_ENDED_LEASES_KEPT + 1);
  assert_null(gkg_lease_read(&lookup, "old4").state);
  assert_string_equal(gkg_lease_read(&lookup, "old5").state, "released");
  assert_string_equal(gkg_lease_read(&lookup, id).state, "held");
  assert_ok(gkg_lookup_finish(&lookup), at->error);
}

static void old_readings_leave_the_cache(void **state) {
  enum { ROUNDS = 8, READINGS = 1500 };
  Setting *at = *state;
  size_t first = 0;
  for (int round = 0; round < ROUNDS; ++round) {
    GkgBuffer text = {0};
    for (int i = 0; i < READINGS; ++i) {
      gkg_buffer_printf(&text, "<urn:d0> <urn:p> %d .", round * READINGS + i);
    }
    store_fleet(at, text.data);
    gkg_buffer_free(&text);
    // Terms are numbered in order, so a new one tells how many there are.
    GkgTerm terms = GKG_ANY;
    assert_ok(
        gkg_graph_term(at->graph, gkg_node_iri("urn:new"), &terms, &at->error),
        at->error);
    first = first ? first : terms;
    assert_in_range(terms, 1, first + first / 4 + READINGS + 100);
  }
}

/// This process's identity, with a change to the word at `place`, if any.
static const char *lapse_of(int place, const char *renewal_due) {
  char identity[GKG_HOLDER_SIZE];
  GkgError error = {0};
  assert_ok(gkg_holder_identify(getpid(), identity, &error), error);
  char *word = identity;
  for (int i = 0; i < place; ++i) {
    word = strchr(word, ' ') + 1;
  }
  if (place >= 0) {
    *word = *word == '1' ? '2' : '1';
  }
  int64_t when = 0;
  const char *lapse = gkg_tenure_lapse((GkgTenure){identity, NULL, renewal_due},
                                       &(GkgPlace){0}, MARCH, &when);
  return lapse ? lapse + strlen(GPU("")) : "none";
}

static void a_holder_is_one_process_of_one_boot(void **state) {
  enum { SAME = -1, MACHINE, BOOT, NAMESPACE, PID, START };
  static const char past[] = "2026-03-01T00:00:00Z";
  static const char future[] = "2026-04-01T00:00:00Z";
  (void)state;
  assert_string_equal(lapse_of(SAME, past), "none");
  assert_string_equal(lapse_of(START, future), "HolderEnded");
  assert_string_equal(lapse_of(BOOT, future), "HolderRestarted");
  assert_string_equal(lapse_of(MACHINE, NULL), "none");
  assert_string_equal(lapse_of(MACHINE, future), "none");
  assert_string_equal(lapse_of(MACHINE, past), "RenewalMissed");
  assert_string_equal(lapse_of(NAMESPACE, future), "none");
  assert_string_equal(lapse_of(NAMESPACE, past), "RenewalMissed");
}

#define WITH_STORE(test)                                                       \
  cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void) {
  const struct CMUnitTest tests[] = {
      WITH_STORE(a_move_waits_for_a_spare_and_stays_provable),
      WITH_STORE(the_earliest_ended_leases_are_forgotten),
      WITH_STORE(old_readings_leave_the_cache),
      cmocka_unit_test(a_holder_is_one_process_of_one_boot),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
