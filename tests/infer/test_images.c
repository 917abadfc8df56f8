// A saved graph comes back whole, and a damaged one not at all.
#include "infer/world.h"

#include <stdlib.h>
#include <unistd.h>

static GkgGraph *sample(void) {
  GkgGraph *graph =
      guarded_graph(":A gkg:doesNotEqual :B ; owl:disjointWith :B . :free "
                    "gkg:expiresAfter 9 ."
                    ":Seen gkg:raises :sure ; gkg:weight 0.5 .\n" RULE(
                        ":note", "?n :about ?x ; gkg:factor :Seen",
                        "?x a :A ; :free ?f BIND (gkg:mint(:Note, ?x) AS ?n)"));
  load(graph, "site", GKG_ROLE_RULES,
       RULE(":like", "?a rdfs:subClassOf ?b", "?a :like ?b"));
  load(graph, "schema", GKG_ROLE_DATA,
       ":C :like :A . :A rdfs:subClassOf :B . :p owl:sameAs :q . :p :size 1 .");
  load(graph, "data", GKG_ROLE_DATA,
       ":g { :x a :C ; :free 1 ; "
       "gkg:observedAt '1970-01-01T00:00:01Z'^^xsd:dateTime }");
  gkg_graph_set_time(graph, 5);
  return graph;
}

static FILE *save(GkgGraph *graph) {
  GkgError error;
  FILE *file = tmpfile();
  assert_ok(gkg_graph_save(graph, file, &error), error);
  return file;
}

static GkgStatus restore(FILE *file, GkgGraph **graph) {
  GkgError error;
  *graph = gkg_graph_new(NULL);
  assert_int_equal(lseek(fileno(file), 0, SEEK_SET), 0);
  return gkg_graph_restore(*graph, fileno(file), &error);
}

static void assert_alike(GkgGraph *left, GkgGraph *right) {
  char *texts[] = {export_all(left), export_all(right),
                   explanation(left, "?n :sure ?s"),
                   explanation(right, "?n :sure ?s")};
  assert_string_equal(texts[0], texts[1]);
  assert_string_equal(texts[2], texts[3]);
  for (size_t i = 0; i < GKG_COUNT(texts); ++i) {
    free(texts[i]);
  }
}

static void a_restored_graph_answers_and_changes_alike(void **state) {
  (void)state;
  GkgGraph *graphs[] = {sample(), NULL};
  assert_holds(graphs[0], "?n :sure 0.5");
  FILE *file = save(graphs[0]);
  assert_int_equal(restore(file, &graphs[1]), GKG_OK);
  assert_alike(graphs[0], graphs[1]);
  for (int i = 0; i < 2; ++i) {
    load(graphs[i], "more", GKG_ROLE_DATA, ":y a :C ; :free 2 .");
    assert_int_equal(matches(graphs[i], "?n :sure 0.5"), 2);
    gkg_graph_set_time(graphs[i], 10);
    assert_holds(graphs[i], "?n :sure 0.5");
    load(graphs[i], "data", GKG_ROLE_DATA, ":y a :B .");
    assert_absent(graphs[i], "?n :sure ?s");
  }
  assert_alike(graphs[0], graphs[1]);
  fclose(file);
  gkg_graph_free(graphs[0]);
  gkg_graph_free(graphs[1]);
}

static void an_empty_graph_is_restored(void **state) {
  (void)state;
  GkgGraph *graph = gkg_graph_new(NULL);
  FILE *file = save(graph);
  gkg_graph_free(graph);
  assert_int_equal(restore(file, &graph), GKG_OK);
  fclose(file);
  load(graph, "data", GKG_ROLE_DATA, ":x :p 1 .");
  assert_holds(graph, "?s ?p ?o");
  gkg_graph_free(graph);
}

static void damage_is_refused_or_harmless(void **state) {
  (void)state;
  GkgGraph *original = sample();
  GkgGraph *graph = NULL;
  FILE *file = save(original);
  int refused = 0;
  const uint32_t size = (uint32_t)ftell(file);
  uint64_t seed = 1;
  for (int trial = 0; trial < 600; ++trial) {
    // The small fields at the end are the ones that steer the reading.
    const off_t at = size - 1 - random_below(&seed, trial % 2 ? size : 3000);
    char byte = 0;
    assert_int_equal(pread(fileno(file), &byte, 1, at), 1);
    const char changed = (char)(byte ^ (1 << random_below(&seed, 8)));
    assert_int_equal(pwrite(fileno(file), &changed, 1, at), 1);
    // A change to unused room passes, and must then make no difference.
    if (restore(file, &graph) == GKG_OK) {
      assert_alike(original, graph);
    } else {
      ++refused;
    }
    gkg_graph_free(graph);
    assert_int_equal(pwrite(fileno(file), &byte, 1, at), 1);
  }
  assert_true(refused > 300);
  gkg_graph_free(original);
  for (uint32_t length = size - 1; length > 0; length = length * 9 / 10) {
    assert_int_equal(ftruncate(fileno(file), length), 0);
    assert_int_equal(restore(file, &graph), GKG_BAD_INPUT);
    gkg_graph_free(graph);
  }
  fclose(file);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_restored_graph_answers_and_changes_alike),
      cmocka_unit_test(an_empty_graph_is_restored),
      cmocka_unit_test(damage_is_refused_or_harmless),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
