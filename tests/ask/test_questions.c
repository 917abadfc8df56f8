// Questions in words, and the answers that the example fleet must give.
#include "check.h"

#include "ask/ask.h"
#include "base/ascii.h"

#include <gkg/gpukg.h>

typedef struct {
  const char *question, *intent;
  const char *answer; ///< How it starts.
} Case;

static int load_with(void **state, const char *path) {
  const GkgFile files[] = {{GKG_SOURCE_DIR "/examples/fleet.ttl"}, {path}};
  GkgError error;
  *state = gkg_graph_new(NULL);
  assert_ok(gkg_graph_load_builtin(*state, &error), error);
  assert_ok(gkg_graph_load_files(*state, files, GKG_COUNT(files), &error),
            error);
  return 0;
}

static int load_fleet(void **state) {
  return load_with(state, GKG_SOURCE_DIR "/tests/ask/fleet.ttl");
}

static int load_mixed_fleet(void **state) {
  return load_with(state, GKG_SOURCE_DIR "/tests/ask/mixed.ttl");
}

static int free_fleet(void **state) {
  gkg_graph_free(*state);
  return 0;
}

static void expect(GkgGraph *graph, const Case *cases, size_t count) {
  size_t wrong = 0;
  for (const Case *one = cases; one < cases + count; ++one) {
    GkgError error;
    GkgResponse response;
    assert_ok(gkg_ask(graph, one->question, &response, &error), error);
    const char *intent = response.intent ? response.intent : "";
    if (!gkg_text_same(intent, one->intent) ||
        !gkg_text_starts(response.answer, one->answer)) {
      print_error("%s\n  [%s] %s\n", one->question, intent, response.answer);
      ++wrong;
    }
    gkg_response_free(&response);
  }
  assert_int_equal(wrong, 0);
}

static void each_intent_of_the_specification_is_resolved(void **state) {
  static const Case cases[] = {
      {"What is GPU computing?", "GPU computing definition",
       "GPU Computing: Work"},
      {"Tell me about the GPU computing ontology", "GPU computing ontology",
       "GPU Computing Ontology: "},
      {"How does AI use GPUs?", "AI GPU computing", "AI Model: "},
      {"what's GPU acceleration", "GPU acceleration", "GPU Accelerator: "},
      {"What is GPGPU?", "GPGPU", "General-purpose parallel computation"},
      {"GPU training", "GPU training", "GPU Training: "},
      {"Explain inference", "GPU inference", "GPU Inference: "},
      {"What\u2019s CUDA?", "CUDA computing", "CUDA: NVIDIA's"},
      {"GPU PARALLEL COMPUTING", "GPU parallel computing",
       "Parallel Execution: "},
      {"AI accelerator infrastructure", "AI accelerator infrastructure",
       "AI Infrastructure: "},
      {"What does VRAM mean?", "GPU computing definition", "GPU Memory: "},
      {"What is a thread block?", "GPU computing definition",
       "GPU Thread Block: "}};
  expect(*state, cases, GKG_COUNT(cases));
}

static void the_distinctions_are_kept(void **state) {
  static const Case cases[] = {
      {"Is a GPU core a CPU core?", "distinction", "No. "},
      {"Are CUDA cores the same as CPU cores?", "distinction", "No. "},
      {"Does 100% utilization mean optimal performance?", "distinction",
       "No. "},
      {"Does more memory mean more bandwidth?", "distinction", "No. "},
      {"What's the difference between memory capacity and bandwidth?",
       "distinction", "They are different"},
      {"Is VRAM the same as GPU memory?", "distinction", "They are two names"},
      {"Is a MIG slice a GPU?", "distinction", "The first is a kind of"},
      {"Is a kernel the same as a thread?", "distinction",
       "The ontology has them as separate"},
      {"Will 4 GPUs make it 4 times faster?", "scaling", "Not necessarily"},
      {"Will more GPUs make my training faster?", "scaling", "Not necessarily"},
      {"Are two A100s twice as fast as one?", "scaling", "Not necessarily"}};
  expect(*state, cases, GKG_COUNT(cases));
}

static void the_fleet_is_surveyed(void **state) {
  static const Case cases[] = {
      {"Which GPUs support bf16 and have 40 GB free?", "availability",
       "3 of 8 GPUs: ash #0, ash #1, birch #0. For 1 GPU a fact is missing."},
      {"Which GPUs have 60GiB of free memory?", "availability",
       "3 of 8 GPUs: ash #0, ash #1, birch #0."},
      {"Which GPUs have less than 40 GiB of memory?", "inventory",
       "2 of 8 GPUs: cedar #0, cedar #1."},
      {"Which GPUs don't support bf16?", "inventory",
       "2 of 8 GPUs: cedar #0, cedar #1."},
      {"How many GPUs do we have?", "inventory", "8 GPUs: "},
      {"How many A100s are idle?", "availability", "3 of 4 GPUs: "},
      {"How many L40S do we have?", "inventory", "1 GPU: elm-01 #0."},
      {"How many H100s do we have?", "inventory",
       "No GPU named H100 is known."},
      {"Which GPUs are allocated?", "availability", "1 of 8 GPUs: fir #0."},
      {"Is a GPU available?", "availability", "Yes. 4 of 8 GPUs"},
      {"Is fir free?", "availability", "No. 0 of 1 GPU."},
      {"Is elm-01 free?", "availability", "That is not known."},
      {"Are there 4 free GPUs?", "availability", "Yes. "},
      {"Are there 5 free GPUs?", "availability", "That is not known."},
      {"Are there 6 free GPUs?", "availability", "No. "},
      {"Which hosts have 2 free GPUs?", "availability", "1 host: ash."},
      {"Which hosts have a free GPU?", "availability",
       "3 hosts: ash, birch, cedar."},
      {"How much memory is free on birch?", "availability",
       "99.21 GiB, on 2 GPUs."},
      {"What driver does ash have?", "inventory", "2 GPUs: driver 570.86.15."},
      {"Is anything broken?", "health", "Yes. 1 of 8 GPUs: cedar #1."},
      {"Which nodes are healthy?", "health", "3 hosts: ash, birch, fir."},
      {"Are the GPUs healthy?", "health", "Only some. 6 of 8"},
      {"Are all GPUs healthy?", "health", "No. 6 of 8"},
      {"Is GPU 1 on cedar ok?", "health", "No. "},
      {"Is ash healthy?", "health", "Yes. 2 GPUs"},
      {"Which GPU is hottest?", "health", "1 of 8 GPUs: birch #1."},
      {"Which GPUs are hotter than 86 degrees?", "health", "0 of 8 GPUs."}};
  expect(*state, cases, GKG_COUNT(cases));
}

static void a_check_answers_whether_a_job_fits(void **state) {
  static const Case cases[] = {
      {"Will a job that needs 60 GiB run on 2 GPUs?", "fit", "Yes: "},
      {"Will 60 GiB fit on 2 GPUs on birch?", "fit", "Not now."},
      {"Will 60 GiB fit on 3 GPUs?", "fit", "Not if each GPU"},
      {"Will 60 GiB each fit on 3 GPUs?", "fit", "No, "},
      {"Would 3x60GiB fit?", "fit", "No, "},
      {"I need 2 GPUs with 60 GiB", "fit", "Yes: "},
      {"Will a 24 GiB job work?", "fit", "Yes: "},
      {"Can I train a 7B model?", "fit", "That cannot be told"},
      {"Can I run a 60 GiB job on 3 GPUs on 2 nodes?", "fit", "Yes: "},
      {"Will 40 GB fit on a V100?", "fit", "No, "},
      {"Can cedar run a 1 GiB job with bf16?", "fit", "No, "},
      {"Will 1 GiB fit on an H100?", "fit", "No GPU named H100"},
      {"Can I run a 70B model?", "fit", "That cannot be told"},
      {"Will my job fit?", "fit", "That cannot be told"}};
  expect(*state, cases, GKG_COUNT(cases));
}

static void a_serial_share_gets_amdahls_bound(void **state) {
  static const Case cases[] = {
      {"Will 8 GPUs make this 8 times faster with 5% serial work?", "scaling",
       "No. At most 5.93 times as fast on 8 GPUs as on one. No number of GPUs "
       "makes it over 20 times"},
      {"Will 8x A100 be 4x faster with a serial fraction of 0.05?", "scaling",
       "At most 5.93 "},
      {"What speedup can I get on 16 GPUs if 10% is serial?", "scaling",
       "At most 6.4 "},
      {"How much faster are 4 GPUs if 95% is parallel?", "scaling",
       "At most 3.48 "},
      {"Max speedup with 2.5% serial work?", "scaling",
       "No number of GPUs makes it over 40 "},
      {"Speedup on 8 GPUs with 0% serial work?", "scaling",
       "At most 8 times as fast on 8 GPUs as on one. That"}};
  expect(*state, cases, GKG_COUNT(cases));
}

static void a_mixed_fleet_is_told_apart(void **state) {
  static const Case cases[] = {
      {"What GPUs do we have?", "inventory",
       "11 GPUs and 2 MIG slices: NVIDIA A100-SXM4-80GB (4), Tesla "
       "V100-SXM2-32GB (2), t4 (3), "},
      {"How many GPUs have failed?", "health", "1 of 11 GPUs: cedar #1."},
      {"Are any GPUs unhealthy?", "health",
       "Yes. 2 of 11 GPUs: cedar #1, oak #0."},
      {"Which nodes are down?", "health", "1 host: n2."},
      {"Which nodes are drained?", "availability", "1 host: n2."},
      {"Is n2 up?", "health", "No. "},
      {"Which GPUs are throttled?", "health", "1 of 11 GPUs: oak #0."},
      {"Which GPUs have ECC errors?", "health", "1 of 11 GPUs: cedar #1."},
      {"Are there any Xid errors?", "health", "That is not known."},
      {"Which GPUs work?", "health", "6 of 11 GPUs"},
      {"Are all nodes healthy?", "health", "No. "},
      {"Which nodes are not healthy?", "health", "2 hosts: cedar, oak."},
      {"Which nodes have no free GPUs?", "availability", "2 hosts: n2, oak."},
      {"Which nodes have a GPU that is not free?", "availability", "6 hosts"},
      {"What's available?", "availability", "5 of 11 GPUs and 2 MIG slices"},
      {"Can I get a T4?", "availability", "Yes. 1 of 3 GPUs: n1."},
      {"Can I get 4 A100s?", "availability", "No. "},
      {"Do we have AMD cards?", "inventory", "Yes. 1 of 11"},
      {"Does pine have 2 GPUs?", "inventory", "No. "},
      {"Does pine have 2 MIG slices?", "inventory", "Yes. 2 MIG slices"},
      {"Which nodes have more than 1 GPU?", "inventory",
       "4 hosts: ash, birch, cedar, n1."},
      {"How many GPUs per node?", "inventory",
       "7 hosts: ash (2), birch (2), cedar (2), n1 (2), n2 (1), oak (1), pine "
       "(1)."},
      {"Which node has the most free GPUs?", "availability",
       "1 host: ash (2)."},
      {"Which node has the most free memory?", "availability",
       "1 host: ash (158.43 GiB)."},
      {"How much memory does an A100 have?", "inventory",
       "4 GPUs: memory capacity 80 GiB."},
      {"How much memory do the A100s have in total?", "inventory", "320 GiB"},
      {"How much memory is in use on oak?", "availability",
       "16 GiB, on 1 GPU."},
      {"Which GPU is using the most memory?", "availability",
       "1 of 11 GPUs: oak #0."},
      {"What is the average utilization on birch?", "availability",
       "48% on average"},
      {"Which nodes have CUDA 12.4?", "inventory", "1 host: pine."},
      {"Which GPUs have compute capability below 7.5?", "inventory",
       "2 of 11 GPUs: cedar #0, cedar #1."},
      {"Which nodes are Turing?", "inventory", "2 hosts: n1, n2."},
      {"Will 40 GB fit on an AMD GPU?", "fit", "Yes: "},
      {"Will 70 GiB fit on an AMD GPU?", "fit", "No, "},
      {"Will 20 GiB fit on a MIG slice?", "fit", "No, "}};
  expect(*state, cases, GKG_COUNT(cases));
}

static void no_word_is_ignored(void **state) {
#define NOT_PLACED "", "I did not understand the question: I could not place "
  static const Case cases[] = {
      {"What is the weather in Paris?", NOT_PLACED "\"weather\", \"Paris\"."},
      {"Which GPUs support fp8 or bf16?", NOT_PLACED "\"or\"."},
      {"Which GPUs were free yesterday?",
       NOT_PLACED "\"were\", \"yesterday\"."},
      {"Which GPUs are free on oak?", NOT_PLACED "\"oak\"."},
      {"Are there no free GPUs?", NOT_PLACED "\"no\"."},
      {"List AMD and NVIDIA GPUs", NOT_PLACED "\"and\"."},
      {"Do I need bf16?", NOT_PLACED "\"Do I need\"."},
      {"Which GPUs have exactly 32 GiB?", NOT_PLACED "\"exactly\"."},
      {"Which nodes have 160 GB in total?", NOT_PLACED "\"total\"."},
      {"How many GPUs are on failed nodes?", NOT_PLACED "\"nodes\"."},
      {"Will 8 GPUs be faster with 105% serial work?", NOT_PLACED},
      {"Which GPUs are not on ash?", NOT_PLACED "\"not\"."},
      {"Which GPUs have 40 free?", NOT_PLACED "\"40\"."},
      {"Which GPUs have 1,5 GB free?", NOT_PLACED "\"1\"."},
      {"Is an A100 faster than a V100?", NOT_PLACED "\"faster\"."},
      {"Will 100 GB in total fit on 2 GPUs?", NOT_PLACED "\"total\"."},
      {"} UNION { ?s ?p ?o }", NOT_PLACED}};
  expect(*state, cases, GKG_COUNT(cases));
}

static void confidence_is_that_of_the_weakest_fact(void **state) {
  GkgError error;
  GkgResponse response;
  // The catalogue's rates come from secondary tables.
  assert_ok(
      gkg_ask(*state, "What is the bandwidth of the V100?", &response, &error),
      error);
  assert_int_equal(response.confidence.value, 800000);
  assert_int_equal(response.devices.count, 2);
  assert_string_equal(response.devices.items[0], "urn:example:cedar-0");
  gkg_response_free(&response);
}

static void any_row_of_known_words_gets_a_reply(void **state) {
  static const char *const words[] = {
      "which", "is",     "not",  "GPUs",   "hosts",   "40GB", "free",
      "2",     "0",      "bf16", "most",   "memory",  "ash",  "A100",
      "fit",   "above",  "all",  "8x",     "hottest", "90%",  "faster",
      "core",  "driver", "same", "serial", "2.5%",    "each", "average",
      "cuda",  "8.0",    "amd"};
  uint64_t seed = 1;
  size_t understood = 0;
  for (int round = 0; round < 150; ++round) {
    GkgError error;
    GkgBuffer question = {0};
    GkgResponse response;
    for (uint32_t count = 1 + random_below(&seed, 5); count; --count) {
      gkg_buffer_printf(&question, "%s ", PICK(&seed, words));
    }
    assert_ok(gkg_ask(*state, question.data, &response, &error), error);
    assert_non_null(response.answer);
    assert_int_equal(!response.reading, !response.intent);
    understood += response.intent != NULL;
    gkg_response_free(&response);
    gkg_buffer_free(&question);
  }
  assert_in_range(understood, 15, 135);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(each_intent_of_the_specification_is_resolved),
      cmocka_unit_test(the_distinctions_are_kept),
      cmocka_unit_test(the_fleet_is_surveyed),
      cmocka_unit_test(a_check_answers_whether_a_job_fits),
      cmocka_unit_test(a_serial_share_gets_amdahls_bound),
      cmocka_unit_test_setup_teardown(a_mixed_fleet_is_told_apart,
                                      load_mixed_fleet, free_fleet),
      cmocka_unit_test(no_word_is_ignored),
      cmocka_unit_test(confidence_is_that_of_the_weakest_fact),
      cmocka_unit_test(any_row_of_known_words_gets_a_reply),
  };
  return cmocka_run_group_tests(tests, load_fleet, free_fleet);
}
