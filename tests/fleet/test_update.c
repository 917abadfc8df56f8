#include "host.h"

#define A NVIDIA("a", "01", "0")
#define B NVIDIA("b", "02", "1")
#define CUT(gi) SLICE("s" gi) "; :partitionOf d:GPU-a ; :gpuInstance " gi " ."
#define XML(head) TOOL("xml", head)

static void identical_and_older_reports_change_nothing(void **state) {
  (void)state;
  Host host = {0};
  assert_int_equal(import(&host, XML(ALL AT("09")), A "." B "."),
                   GKG_UPDATE_NEWER);
  assert_int_equal(import(&host, XML(ALL AT("09")), B ".\n" A "."),
                   GKG_UPDATE_IDENTICAL);
  assert_int_equal(import(&host, XML(ALL AT("08")), A "."), GKG_UPDATE_OLDER);
  assert_string_equal(host.changes.data, "");
  GkgHostReport old = report_of(XML(AT("08")), "");
  GkgBuffer message = {0};
  gkg_update_explain_older(&host.kept.items[0], &old, &message);
  assert_contains(message.data,
                  "ignored for h: it is from 2026-03-01T08:00:00Z");
  gkg_buffer_free(&message);
  gkg_host_report_free(&old);
  host_free(&host);
}

static void a_missing_card_fails_until_it_is_back(void **state) {
  (void)state;
  Host host = {0};
  import(&host, XML(ALL AT("07")), A "." B ".");
  import(&host, XML(ALL AT("08")), NVIDIA("b", "02", "0") ".");
  assert_string_equal(host.changes.data,
                      "Failure GPU-a missingFrom - > xml.txt (xml.txt)\n"
                      "ScalingEvent host:h deviceCount 2 > 1 (xml.txt)\n");
  assert_int_equal(import(&host, XML(ALL AT("08")), NVIDIA("b", "02", "0") "."),
                   GKG_UPDATE_IDENTICAL);
  import(&host, XML(ALL AT("09")), NVIDIA("b", "02", "0") ".");
  assert_string_equal(host.changes.data, "");
  import(&host, XML(AT("10")), B ".");
  assert_contains(facts_of(&host), "GPU-a missingFrom");
  import(&host, XML(ALL AT("11")), A "." B ".");
  assert_lacks(facts_of(&host), "missingFrom");
  assert_contains(host.changes.data,
                  "DeviceChange GPU-a missingFrom xml.txt > -");
  host_free(&host);
}

static void a_partial_view_keeps_the_rest_with_its_time(void **state) {
  (void)state;
  Host host = {0};
  import(&host, XML(ALL AT("07")),
         A "; :freeMemory 1 ." B "; :freeMemory 2 ; :link u:link:h:1 ."
           "u:link:h:1 :linkKind 'PIX' . u:event:h:1 :launchedOn d:GPU-b .");
  import(&host, XML(AT("08")), A "; :freeMemory 3 .");
  const char *facts = facts_of(&host);
  assert_contains(facts, "GPU-a freeMemory 3");
  assert_contains(facts, "GPU-b freeMemory 2");
  assert_contains(facts, "GPU-b observedAt 2026-03-01T07:00:00Z");
  assert_contains(facts, "link:h:1 linkKind PIX");
  assert_contains(facts, "event:h:1 launchedOn GPU-b");
  assert_lacks(facts, "freeMemory 1");
  assert_lacks(facts, "missingFrom");
  host_free(&host);
}

typedef struct {
  const char *name, *before, *after, *changes;
} Case;

#define BY " (probe.txt)\n"
#define LAUNCH(n, kernel, verified, time)                                      \
  " u:launch:h:" n " a :KernelLaunch ; :launchedOn d:GPU-a ; :kernel u:k:h:" n \
  " ; :verified " verified " ; :kernelTime " time " . u:k:h:" n                \
  " :kernelName '" kernel "' ."

// clang-format off
static const Case cases[] = {
    {"a card replaced in its slot is no failure",
     A "; :computeCapability '8.0' .", NVIDIA("c", "01", "0") "; :computeCapability '9.0' .",
     "ArchitectureChange GPU-c computeCapability 8.0 > 9.0" BY
     "DeviceChange GPU-c uuid GPU-a > GPU-c" BY},
    {"nor is a slice that is gone",
     A "; :migEnabled true ." CUT("1") CUT("2"), A "; :migEnabled true ." CUT("1"),
     "DeviceChange s2 present MIGDevice > -" BY "ScalingEvent host:h deviceCount 2 > 1" BY},
    {"nor a renamed GRES", GRES("a", "0") ".", GRES("b", "0") ".",
     "DeviceChange gres:b:0 gresType a > b" BY},
    {"a new card", A ".", A "." B "; :model 'L4' .",
     "DeviceChange GPU-b present - > L4" BY "ScalingEvent host:h deviceCount 1 > 2" BY},
    {"driver", A "; :driverVersion '550.54' .", A "; :driverVersion '560.35' .",
     "DriverChange GPU-a driverVersion 550.54 > 560.35" BY},
    {"runtime", "u:runtime:h:cl :runtimeVersion '2.1' .", "u:runtime:h:cl :runtimeVersion '3.0' .",
     "RuntimeChange runtime:h:cl runtimeVersion 2.1 > 3.0" BY},
    {"libraries", "h: :libraryVersion 'cudnn=8.9', 'nccl=2.1', 'cuda=12.4' .",
     "h: :libraryVersion 'cudnn=9.1', 'cuda=12.4' .",
     "LibraryChange host:h libraryVersion nccl=2.1 > -" BY
     "LibraryChange host:h libraryVersion cudnn=8.9 > cudnn=9.1" BY},
    {"allocation", A "; :schedulerAllocated false .", A "; :schedulerAllocated true .",
     "AllocationChange GPU-a schedulerAllocated false > true" BY},
    {"kernel", A "." LAUNCH("1", "f", "true", "100"), A "." LAUNCH("2", "g", "false", "110"),
     "KernelChange GPU-a kernel f > g" BY "KernelChange GPU-a verified true > false" BY},
    {"memory", A "; :freeMemory 9000000000 .", A "; :freeMemory 2000000000 .",
     "MemoryChange GPU-a freeMemory 9000000000 > 2000000000" BY},
    {"performance", A "; :utilisation 0 ." LAUNCH("1", "f", "true", "100"),
     A "; :utilisation 90 ." LAUNCH("2", "f", "true", "300"),
     "PerformanceChange GPU-a utilisation 0 > 90" BY
     "PerformanceChange GPU-a kernelTime 100 > 300" BY},
    {"failure", A "; :uncorrectedErrors 0 .", A "; :uncorrectedErrors 2 ; :lost true .",
     "Failure GPU-a lost - > true" BY "Failure GPU-a uncorrectedErrors 0 > 2" BY},
    {"only an Xid that fails the card is a failure", A ".", A "; :xid 13, 79 .",
     "Failure GPU-a xid - > 79" BY},
    {"noise and new knowledge are no change",
     A "; :freeMemory 9000000000 ; :utilisation 50 .",
     A "; :freeMemory 8900000000 ; :utilisation 60 ; :driverVersion '1' ; :resetRequired false .", ""},
};
// clang-format on

static void check_case(void **state) {
  const Case *test = *state;
  Host host = {0};
  import(&host, PROBE(ALL AT("08")), test->before);
  import(&host, PROBE(ALL AT("09")), test->after);
  assert_string_equal(host.changes.data, test->changes);
  host_free(&host);
}

static void a_better_name_is_no_change(void **state) {
  (void)state;
  Host host = {0};
  import(&host, SCHEDULER("slurm", ALL),
         GRES("x", "0") "." GRES("x", "1") "; :schedulerAllocated true .");
  import(&host, XML(ALL),
         NVIDIA("b", "01", "0") "." NVIDIA("a", "02", "1") ".");
  assert_string_equal(host.changes.data, "");
  host_free(&host);
}

static GkgStatus count_row(void *count, const GkgTerm *terms, size_t width) {
  (void)terms;
  (void)width;
  ++*(int *)count;
  return GKG_OK;
}

static int count_rows(GkgGraph *graph, const Host *host, const char *query) {
  GkgError error;
  int count = 0;
  assert_ok(
      gkg_host_load(graph, policy, host->kept.items, host->kept.count, &error),
      error);
  assert_ok(gkg_graph_select(graph, query, count_row, &count, &error), error);
  return count;
}

#define OPENCL(driver)                                                         \
  A "; :model 'L4' ; :runtime u:runtime:h:cl ; :driverVersion '" driver "' ."  \
    " u:runtime:h:cl :runtimeName 'OpenCL' ; :runtimeVersion '3.0' ."
#define TESTED(driver)                                                         \
  OPENCL(driver)                                                               \
  LAUNCH("1", "f", "true", "9")                                                \
  " u:launch:h:1 :launchedWith u:runtime:h:cl "                                \
  "; :driverVersion '" driver "' ."

static void the_rules_see_each_update(void **state) {
  (void)state;
  static const char tested[] = "SELECT * { ?c a gpu:TestedConfiguration }";
  GkgError error;
  GkgGraph *graph = gkg_graph_new(NULL);
  assert_ok(gkg_graph_load_builtin(graph, &error), error);
  Host host = {0};
  import(&host, PROBE(ALL AT("07")), TESTED("550"));
  import(&host, XML(ALL AT("08")), A "; :driverVersion '550' .");
  assert_int_equal(count_rows(graph, &host, tested), 1);

  // A driver change withdraws the test, whichever source sees it.
  import(&host, XML(ALL AT("09")), A "; :driverVersion '560' .");
  assert_contains(host.changes.data,
                  "DriverChange GPU-a driverVersion 550 > 560");
  assert_int_equal(count_rows(graph, &host, tested), 0);
  import(&host, PROBE(ALL AT("10")), TESTED("560"));
  assert_int_equal(count_rows(graph, &host, tested), 1);
  import(&host, PROBE(ALL AT("11")), OPENCL("570"));
  assert_int_equal(count_rows(graph, &host, tested), 0);

  import(&host, XML(ALL AT("12")), "");
  assert_int_equal(
      count_rows(graph, &host, "SELECT * { ?d gpu:outOfService gpu:Failed }"),
      1);
  host_free(&host);
  gkg_graph_free(graph);
}

int main(void) {
  enum { OWN = 5 };
  struct CMUnitTest tests[OWN + GKG_COUNT(cases)] = {
      cmocka_unit_test(identical_and_older_reports_change_nothing),
      cmocka_unit_test(a_missing_card_fails_until_it_is_back),
      cmocka_unit_test(a_partial_view_keeps_the_rest_with_its_time),
      cmocka_unit_test(a_better_name_is_no_change),
      cmocka_unit_test(the_rules_see_each_update),
  };
  for (size_t i = 0; i < GKG_COUNT(cases); ++i) {
    tests[OWN + i] = (struct CMUnitTest){cases[i].name, check_case,
                                         .initial_state = (void *)&cases[i]};
  }
  return cmocka_run_group_tests(tests, read_policy, free_policy);
}
