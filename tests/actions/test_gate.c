// The gates' policy, on made-up clusters.
#include "check.h"

#include "actions/check_job.h"
#include "jobs/gate.h"
#include "report/admission.h"
#include "report/gate.h"

#include <gkg/gpukg.h>

#include <unistd.h>

enum { MOST_FILES = 4 };

#define PREFIX                                                                 \
  "@prefix gpu: <https://w3id.org/gpukg/gpu#> .\n"                             \
  "@prefix gkg: <https://w3id.org/gpukg/engine#> .\n"
#define NODE(name, gres, state, more)                                          \
  "NodeName=" name " CPUTot=16 Gres=" gres " RealMemory=64000 State=" state    \
  " " more "\n"
#define SMALL NODE("n2", "gpu:l4:2", "IDLE", "AvailableFeatures=small")
#define PARTITIONS                                                             \
  "PartitionName=gpu Default=YES MaxTime=1-00:00:00 Nodes=n[1-2] State=UP\n"   \
  "PartitionName=other Default=NO MaxTime=UNLIMITED Nodes=n[2-3] State=UP\n"
#define SLURM_WITH(gres, state) NODE("n1", gres, state, "") SMALL PARTITIONS
#define SLURM SLURM_WITH("gpu:a100_80gb:4", "IDLE")
#define CARD(host, gib, more)                                                  \
  "<urn:example:" host "> a gpu:GPUDevice ; gpu:host <urn:gpukg:host:" host    \
  "> ; gpu:memoryCapacity " gib "000000000 " more " .\n"                       \
  "<urn:gpukg:host:" host "> gpu:hostName '" host "' .\n"
#define JOB(options, needs) "#!/bin/sh\n#SBATCH " options "\n#GPUKG " needs "\n"

#define K8S_NODE(name, labels, spec, gpus, ready)                              \
  "---\napiVersion: v1\nkind: Node\nmetadata: {name: " name ", labels: {"      \
  "kubernetes.io/hostname: " name ", " labels "}}\nspec: {" spec "}\n"         \
  "status: {capacity: {cpu: '8', nvidia.com/gpu: '" gpus "'}, "                \
  "allocatable: {cpu: '8', nvidia.com/gpu: '" gpus "'}, "                      \
  "conditions: [{type: Ready, status: '" ready "'}]}\n"
#define L4 "nvidia.com/gpu.product: NVIDIA-L4, nvidia.com/gpu.memory: '23034'"
#define H100                                                                   \
  "nvidia.com/gpu.product: NVIDIA-H100-PCIe, nvidia.com/gpu.memory: '81559'"
#define K8S K8S_NODE("k1", L4, "", "2", "True")
#define TEMPLATE(memory, gpus, more)                                           \
  "\"metadata\": {\"annotations\": {\"gpukg/memory\": \"" memory "\"}}, "      \
  "\"spec\": {" more "\"containers\": [{\"resources\": {\"limits\": "          \
  "{\"nvidia.com/gpu\": \"" gpus "\"}}}]}"
#define POD(memory, gpus, more)                                                \
  "{\"kind\": \"Pod\", " TEMPLATE(memory, gpus, more) "}"
#define OWNER(kind, replicas, memory)                                          \
  "{\"kind\": \"" kind "\", \"spec\": {\"replicas\": " replicas                \
  ", \"template\": {" TEMPLATE(memory, "1", "") "}}}"
#define OVERSIZED POD("60G", "1", "")

typedef struct {
  const char *job, *candidates;
  /// "rejected", or else "accepted" and each excluded node.
  const char *outcome;
  const char *saying; ///< NULL for no message.
} Case;

static GkgGraph *load(const char *const *texts) {
  GkgGraph *graph = gkg_graph_new(NULL);
  GkgError error;
  GkgFile files[MOST_FILES] = {0};
  char paths[MOST_FILES][32];
  size_t count = 0;
  for (; texts[count]; ++count) {
    snprintf(paths[count], sizeof paths[count], "/tmp/gpukg-gate-XXXXXX");
    const int file = mkstemp(paths[count]);
    assert_true(dprintf(file, "%s", texts[count]) > 0);
    close(file);
    files[count].path = paths[count];
  }
  assert_ok(gkg_graph_load_builtin(graph, &error), error);
  const GkgStatus status = gkg_graph_load_files(graph, files, count, &error);
  while (count--) {
    unlink(paths[count]);
  }
  assert_ok(status, error);
  return graph;
}

static void try_case(GkgGraph *graph, const Case *one) {
  GkgError error;
  GkgJob *job = gkg_job_new_sealed();
  GkgRuling ruling = {0};
  GkgBuffer outcome = {0};
  assert_ok(gkg_job_bring_to_gate(job, one->candidates, &error), error);
  assert_ok(gkg_job_read_text(job, "job", one->job, strlen(one->job), &error),
            error);
  assert_ok(gkg_gate_judge(graph, job, &ruling, &error), error);
  gkg_buffer_add_text(&outcome, ruling.rejects ? "rejected" : "accepted");
  for (size_t i = 0; i < ruling.excluded.count; ++i) {
    gkg_buffer_printf(&outcome, " %s", ruling.excluded.items[i]);
  }
  json_t *messages = gkg_ruling_messages(&ruling);
  char *said = json_dumps(messages, 0);
  if (strcmp(outcome.data, one->outcome) != 0 ||
      !strstr(said, one->saying ? one->saying : "[]")) {
    fail_msg("%s\nis %s, saying %s", one->job, outcome.data, said);
  }
  free(said);
  json_decref(messages);
  gkg_buffer_free(&outcome);
  gkg_ruling_free(&ruling);
  gkg_job_free(job);
}

static void try_cases(GkgGraph *graph, const Case *cases) {
  for (; cases->job; ++cases) {
    try_case(graph, cases);
  }
  gkg_graph_free(graph);
}

#define FLEET(...) load((const char *const[]){__VA_ARGS__, NULL})
#define TRY(graph, ...) try_cases(graph, (const Case[]){__VA_ARGS__, {NULL}})

static void slurm_rejects_what_no_node_can_run(void **state) {
  (void)state;
  TRY(FLEET(SLURM),
      {JOB("-G1", "--memory 200G"), NULL, "rejected", "on n1: needs 200 GiB"},
      {JOB("-G1", "--memory 200G"), "n[1-2]", "rejected", "memory on n2"},
      {JOB("-G1 -A lab -q high", "--memory 200G"), NULL, "rejected", "200"},
      {JOB("--gres=gpu:5", ""), NULL, "rejected", "count: asks for 5"},
      {JOB("-G5", "--memory 60G"), NULL, "rejected", "count"},
      {JOB("-G2 -N2", "--memory 60G"), NULL, "rejected", "memory on n2"},
      {JOB("-G5 -N1", ""), NULL, "rejected", "count"},
      {JOB("--gres=gpu:l4", "--memory 60G"), NULL, "rejected", "on n2"},
      {JOB("-G1 -C small", "--memory 60G"), NULL, "rejected", "on n2"},
      {JOB("-G1 -w n2", "--memory 60G"), NULL, "rejected", "on n2"},
      {JOB("-G2 -w n2", "--memory 60G"), NULL, "rejected", "requires n2"},
      {JOB("-G1 -x n1", "--memory 60G"), NULL, "rejected", "on n2"},
      {JOB("-G1", "--memory 60G"), "n2", "rejected", "on n2"});
}

static void slurm_steers_the_others(void **state) {
  (void)state;
  TRY(FLEET(SLURM), {JOB("-G1", "--memory 8G"), NULL, "accepted"},
      {JOB("-G6", ""), NULL, "accepted"},
      {JOB("-G6 -w n1", ""), NULL, "accepted"},
      {JOB("-G1", "--memory 60G"), NULL, "accepted n2", "kept away from n2"},
      {JOB("-G1", "--needs fp8"), NULL, "accepted n1", "needs fp8"},
      {JOB("-G1 -w n1", "--memory 60G"), NULL, "accepted"},
      {JOB("-G1 -x n2", "--memory 60G"), NULL, "accepted"},
      {JOB("-G1", "--memory 60G"), "n1", "accepted"},
      {JOB("-n1", "--memory 900G --gpus 99"), NULL, "accepted", "option gpus"});
}

static void slurm_gives_the_benefit_of_the_doubt(void **state) {
  (void)state;
  static const char loose[] = "let through, as gpukg did not check";
  TRY(FLEET(SLURM),
      {JOB("-G1", "--memory 200G"), "n[1-2],n9", "accepted n1 n2", "on n9"},
      {JOB("-G1 -p other", "--memory 200G"), NULL, "accepted n2", "on n3"},
      {JOB("-G1 -p new", "--memory 200G"), NULL, "accepted", "itself judges"},
      {JOB("-G1 -C new", "--memory 200G"), NULL, "accepted", "itself judges"},
      {JOB("-G h200:1", "--memory 200G"), NULL, "accepted", "no known GPU"},
      {JOB("-G1 -t 9-0", ""), NULL, "accepted", "not sure to last"},
      {JOB("-G1 --mem=900G", ""), NULL, "accepted", "not sure to last"},
      {JOB("-G1 -p other", "--memory 60G"), "n1,n2", "accepted n2", "to last"},
      {JOB("-G1 -M far", "--memory 200G"), NULL, "accepted", loose},
      {JOB("-G1 --reservation=r", "--memory 200G"), NULL, "accepted", loose},
      {JOB("-G1\n#SBATCH hetjob", "--memory 200G"), NULL, "accepted", loose},
      {JOB("--gres=gpu:1,gpu:9", ""), NULL, "accepted", loose},
      {JOB("-G9 -N1-3 -w n[1-2]", ""), NULL, "accepted", loose},
      {JOB("-n6 --ntasks-per-node=4 --gpus-per-task=1", ""), NULL, "accepted",
       loose},
      {JOB("-G1 --new", "--memory 200G"), NULL, "accepted", "no option --new"},
      {JOB("-G1", "--memory 200"), NULL, "accepted", "not checked: memory"},
      {JOB("-G1\ntrue", "--memory 200G"), NULL, "accepted", "first command"},
      {JOB("-G1", "\ntorchrun --nproc-per-node 8"), NULL, "accepted"},
      {JOB("-G1", "--model /etc/passwd --tp 8"), NULL, "accepted", "model"});
}

static void a_node_may_come_back(void **state) {
  (void)state;
  TRY(FLEET(SLURM_WITH("gpu:a100_80gb:4", "IDLE+DRAIN")),
      {JOB("-G1", "--memory 60G"), NULL, "accepted n2", "not sure to last"},
      {JOB("-G2 -w n1", ""), NULL, "accepted", "not sure to last"},
      {JOB("-G1", "--memory 200G"), NULL, "rejected", "200"},
      {JOB("--gres=gpu:5", ""), NULL, "rejected", "count"});
  TRY(FLEET(PREFIX CARD("n1", "80", "; gpu:lost true") CARD("n2", "24", "")),
      {JOB("-G1", "--memory 60G"), "n[1-2]", "accepted n2", "to last"},
      {JOB("-G1", "--memory 8G"), "n[1-2]", "accepted n1", "failed on n1"},
      {JOB("-G1", "--memory 200G"), "n[1-2]", "rejected", "200"},
      {JOB("-G1", "--memory 200G"), NULL, "accepted", "no current list"});
}

static void a_record_alone_may_say_too_little(void **state) {
  (void)state;
  TRY(FLEET(SLURM_WITH("gpu:4", "IDLE")),
      {JOB("-G1", "--memory 200G"), NULL, "accepted n2", "unknown: "},
      {JOB("--gres=gpu:5", ""), NULL, "rejected", "count"});
  TRY(FLEET(SLURM_WITH("gpu:p40:4", "IDLE")),
      {JOB("-G1", "--memory 40G"), NULL, "accepted n2", "not sure to last"},
      {JOB("-G1", "--memory 200G"), NULL, "rejected", "scheduler's record"});
}

static void a_partial_report_leaves_a_node_unknown(void **state) {
  (void)state;
  TRY(FLEET(PREFIX CARD("n1", "24", "") "<urn:example:report> a gpu:Report ; "
                                        "gpu:host <urn:gpukg:host:n1> ."),
      {JOB("-G1", "--memory 60G"), "n1", "accepted", "land on n1"});
}

static void kubernetes_judges_one_pod(void **state) {
  (void)state;
  TRY(FLEET(K8S), {POD("8G", "2", ""), NULL, "accepted"},
      {POD("900G", "0", ""), NULL, "accepted"},
      {OVERSIZED, NULL, "rejected", "memory on k1: needs 60 GiB"},
      {POD("8G", "3", ""), NULL, "rejected", "3 per pod"},
      {OWNER("Deployment", "99", "8G"), NULL, "accepted"},
      {OWNER("Deployment", "99", "60G"), NULL, "rejected", "60 GiB"},
      {OWNER("Deployment", "0", "60G"), NULL, "accepted", "no pods"},
      {OWNER("DaemonSet", "1", "60G"), NULL, "accepted", "DaemonSet"},
      {POD("60G", "1", "\"nodeName\": \"k9\", "), NULL, "accepted", "on k9"},
      {POD("60G", "1", "\"nodeSelector\": {\"pool\": \"new\"}, "), NULL,
       "accepted", "yet to come"},
      {POD("60G", "1", "\"schedulerName\": \"own\", "), NULL, "accepted",
       "its own scheduler"});
}

static void kubernetes_waits_for_nodes(void **state) {
  (void)state;
  static const char *const fleets[][3] = {
      {K8S K8S_NODE("k2", H100, "unschedulable: true", "1", "True"), "to last"},
      {K8S K8S_NODE("k2", H100, "taints: [{key: a, effect: NoSchedule}]", "1",
                    "True"),
       "to last"},
      {K8S K8S_NODE("k2", "a: b", "", "0", "False"), "land on k2"},
      {K8S K8S_NODE("k2", "nvidia.com/gpu.present: 'true'", "", "0", "True"),
       "land on k2"},
      {K8S K8S_NODE("k2", "karpenter.sh/nodepool: a", "", "0", "True"),
       "autoscaler"},
      {K8S, "autoscaler", PREFIX "gpu:KubernetesNodes gpu:mayGrow true ."},
      {PREFIX CARD("k1", "24", ""), "no current list"}};
  for (size_t i = 0; i < GKG_COUNT(fleets); ++i) {
    TRY(FLEET(fleets[i][0], fleets[i][2]),
        {OVERSIZED, NULL, "accepted", fleets[i][1]});
  }
  TRY(FLEET(fleets[4][0], PREFIX "gpu:KubernetesNodes gpu:mayGrow false ."),
      {OVERSIZED, NULL, "rejected", "60 GiB"});
}

#define REVIEW(operation, object, old)                                         \
  "{\"apiVersion\": \"admission.k8s.io/v1\", \"request\": {\"uid\": \"u\", "   \
  "\"operation\": \"" operation "\", \"object\": " object                      \
  ", \"oldObject\": " old "}}"

static void admission_judges_only_new_templates(void **state) {
  (void)state;
  static const char *const reviews[][2] = {
      {REVIEW("CREATE", OVERSIZED, "null"), "\"allowed\": false"},
      {REVIEW("CREATE", POD("8G", "1", ""), "null"), "true}"},
      {REVIEW("CREATE", POD("\\u0007", "1", ""), "null"), "gpukg: not checked"},
      {REVIEW("CREATE", "{\"kind\": \"ConfigMap\"}", "null"), "true}"},
      {REVIEW("CREATE", "7", "null"), "true}"},
      {REVIEW("DELETE", "null", OVERSIZED), "true}"},
      {REVIEW("UPDATE", OVERSIZED, POD("8G", "1", "")), "true}"},
      {REVIEW("UPDATE", OWNER("Job", "2", "60G"), OWNER("Job", "1", "60G")),
       "true}"},
      {REVIEW("UPDATE", OWNER("Job", "1", "60G"), OWNER("Job", "1", "8G")),
       "\"allowed\": false"}};
  GkgGraph *graph = FLEET(K8S);
  GkgError error;
  json_t *answer = NULL;
  for (size_t i = 0; i < GKG_COUNT(reviews); ++i) {
    const char *review = reviews[i][0];
    assert_ok(gkg_admission_answer(graph, review, strlen(review), 0,
                                   &(GkgArrivals){0}, &answer, &error),
              error);
    char *text = json_dumps(answer, 0);
    if (!strstr(text, reviews[i][1]) || !strstr(text, "\"uid\": \"u\"")) {
      fail_msg("%s\ngets %s", review, text);
    }
    free(text);
    json_decref(answer);
  }
  assert_int_equal(gkg_admission_answer(graph, "{}", 2, 0, &(GkgArrivals){0},
                                        &answer, &error),
                   GKG_BAD_INPUT);
  gkg_graph_free(graph);
}

static size_t allocations_left;

static void *fail_once(size_t size) {
  return allocations_left-- ? malloc(size) : NULL;
}

static void admission_admits_nothing_for_want_of_memory(void **state) {
  (void)state;
  static const char review[] = REVIEW("CREATE", OVERSIZED, "null");
  GkgGraph *graph = FLEET(K8S);
  bool failed = true;
  for (size_t turn = 0; failed; ++turn) {
    GkgError error;
    json_t *answer = NULL;
    allocations_left = turn;
    json_set_alloc_funcs(fail_once, free);
    const GkgStatus status = gkg_admission_answer(
        graph, review, strlen(review), 0, &(GkgArrivals){0}, &answer, &error);
    json_set_alloc_funcs(malloc, free);
    failed = allocations_left > turn;
    assert_true(failed || (status == GKG_OK && turn > 0));
    if (status == GKG_OK &&
        json_is_true(
            json_object_get(json_object_get(answer, "response"), "allowed"))) {
      fail_msg("admitted when allocation %zu failed", turn);
    }
    json_decref(answer);
  }
  gkg_graph_free(graph);
}

static bool admits(GkgGraph *graph, const char *review, int64_t now,
                   GkgArrivals *arrivals) {
  GkgError error;
  json_t *answer = NULL;
  assert_ok(gkg_admission_answer(graph, review, strlen(review), now, arrivals,
                                 &answer, &error),
            error);
  const bool allowed = json_is_true(
      json_object_get(json_object_get(answer, "response"), "allowed"));
  json_decref(answer);
  return allowed;
}

static void a_node_that_has_just_joined_may_take_the_pod(void **state) {
  (void)state;
#define JOINS(name, more)                                                      \
  REVIEW("CREATE",                                                             \
         "{\"kind\": \"Node\", \"metadata\": {\"name\": \"" name "\"}}",       \
         "null" more)
  static const char pod[] = REVIEW("CREATE", OVERSIZED, "null");
  GkgGraph *graph = FLEET(K8S);
  GkgArrivals arrivals = {0};
  assert_true(admits(graph, JOINS("k1", ""), 1000, &arrivals));
  assert_true(
      admits(graph, JOINS("k2", ", \"dryRun\": true"), 1000, &arrivals));
  assert_false(admits(graph, pod, 1001, &arrivals));
  assert_true(admits(graph, JOINS("k2", ""), 1000, &arrivals));
  assert_true(admits(graph, pod, 1001, &arrivals));
  assert_false(admits(graph, pod, 2000, &arrivals));
  gkg_graph_free(graph);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(slurm_rejects_what_no_node_can_run),
      cmocka_unit_test(slurm_steers_the_others),
      cmocka_unit_test(slurm_gives_the_benefit_of_the_doubt),
      cmocka_unit_test(a_node_may_come_back),
      cmocka_unit_test(a_record_alone_may_say_too_little),
      cmocka_unit_test(a_partial_report_leaves_a_node_unknown),
      cmocka_unit_test(kubernetes_judges_one_pod),
      cmocka_unit_test(kubernetes_waits_for_nodes),
      cmocka_unit_test(admission_judges_only_new_templates),
      cmocka_unit_test(admission_admits_nothing_for_want_of_memory),
      cmocka_unit_test(a_node_that_has_just_joined_may_take_the_pod),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
