// Proofs, reasons for absence, ageing and scores.
#include "infer/world.h"

#include <stdlib.h>

static void assert_explained(GkgGraph *graph, const char *pattern,
                             const char *expected) {
  char *text = explanation(graph, pattern);
  assert_string_equal(text, expected);
  free(text);
}

static void a_proof_ends_in_lines_and_shows_its_tests(void **state) {
  (void)state;
  GkgGraph *graph = bare_graph();
  load(graph, "data", GKG_ROLE_DATA, ":job :needs 4 .\n:card :has 8 .");
  load(graph, "rules", GKG_ROLE_RULES,
       RULE_WITH(":fits", "gkg:modality gkg:Possible ;", "?j :fits ?c",
                 "?j :needs ?n . ?c :has ?h FILTER (?n <= ?h) "
                 "FILTER NOT EXISTS { ?c :failed ?how }")
           RULE(":used", "?c a :Wanted", "?j :fits ?c"));
  assert_explained(graph, ":card a :Wanted",
                   "derived :card rdf:type :Wanted by :used (possible)\n"
                   "  derived :job :fits :card by :fits (possible)\n"
                   "    asserted :job :needs 4 at data:1\n"
                   "    asserted :card :has 8 at data:2\n"
                   "    condition 4 <= 8\n"
                   "    condition NOT EXISTS { :card :failed ?how }\n");
  load(graph, "data", GKG_ROLE_DATA, ":job :needs 9 .\n:card :has 8 .");
  assert_explained(graph, ":card a :Wanted",
                   "missing :card rdf:type :Wanted\n"
                   "  attempt by :used\n"
                   "    missing [] :fits :card\n"
                   "      attempt by :fits\n"
                   "        failed 9 <= 8\n");
  gkg_graph_free(graph);
}

static void a_proof_in_a_cycle_is_not_circular(void **state) {
  (void)state;
  GkgGraph *graph = bare_graph();
  load(graph, "data", GKG_ROLE_DATA, ":a :near :b .");
  load(graph, "rules", GKG_ROLE_RULES,
       RULE_WITH(":back", "gkg:weight 0.5 ;", "?y :near ?x", "?x :near ?y"));
  assert_explained(graph, ":b :near :a",
                   "derived :b :near :a by :back\n"
                   "  asserted :a :near :b at data:1\n");
  assert_int_equal(confidence(graph, ":b :near :a"), 500000);
  assert_int_equal(confidence(graph, ":a :near :b"), GKG_CERTAIN);
  assert_int_equal(confidence(graph, ":a :near :a"), 0);
  gkg_graph_free(graph);
}

static void paths_aggregates_and_options_are_proved_too(void **state) {
  (void)state;
  GkgGraph *graph = bare_graph();
  load(graph, "data", GKG_ROLE_DATA,
       ":a :in :b .\n:b :in :c .\n:a :size 2 .\n:a :tag 'x' .");
  load(graph, "rules", GKG_ROLE_RULES,
       RULE(":r", "?x :total ?sum",
            "?x :in+ :c { SELECT ?x (SUM(?s) AS ?sum) { ?x :size ?s } "
            "GROUP BY ?x } OPTIONAL { ?x :tag ?t } OPTIONAL { ?x :none ?n }"));
  assert_explained(
      graph, ":a :total ?sum",
      "derived :a :total 2 by :r\n"
      "  asserted :a :in :b at data:1\n"
      "  asserted :b :in :c at data:2\n"
      "  asserted :a :size 2 at data:3\n"
      "  asserted :a :tag \"x\" at data:4\n"
      "  condition :a :in+ :c\n"
      "  condition SELECT ?x=:a ?sum=2 by SUM over { :a :size ?s }\n");
  gkg_graph_free(graph);
}

static void a_long_chain_has_a_bounded_proof(void **state) {
  (void)state;
  GkgGraph *graph = bare_graph();
  GkgBuffer data = {0};
  for (int i = 0; i < 20000; ++i) {
    gkg_buffer_printf(&data, ":n%d :next :n%d . ", i, i + 1);
  }
  gkg_buffer_add_text(&data, ":n0 :is :reached .");
  load(graph, "data", GKG_ROLE_DATA, data.data);
  load(graph, "rules", GKG_ROLE_RULES,
       RULE(":r", "?y :is ?what", "?x :is ?what ; :next ?y"));
  char *text = explanation(graph, ":n20000 :is :reached");
  assert_contains(text, "note explain this fact to see the rest");
  free(text);
  gkg_buffer_free(&data);
  gkg_graph_free(graph);
}

static void absence_names_the_guard(void **state) {
  (void)state;
  GkgGraph *graph = guarded_graph(
      ":A gkg:doesNotEqual :B . :g gkg:butNot :Fast ; gkg:evidence :fits "
      ".\n" RULE_WITH(":timed", "gkg:licenses :Fast ;", "?x a :Fast",
                      "?x :time ?t"));
  load(graph, "data", GKG_ROLE_DATA, ":A owl:sameAs :B .");
  assert_explained(
      graph, ":x a :Fast",
      "missing :x rdf:type :Fast\n"
      "  blocked :Fast does not follow from :fits, except by :timed\n"
      "  attempt by :timed\n"
      "    missing :x :time []\n"
      "      note no source asserts it and no rule derives it\n");
  char *text = explanation(graph, ":A owl:sameAs :B");
  assert_contains(text, "blocked :A owl:sameAs :B is asserted, but :A does not "
                        "equal :B");
  free(text);
  gkg_graph_free(graph);
}

static const char scoring[] =
    ":free gkg:freshFor 100 ; gkg:expiresAfter 300 .\n"
    ":Measured gkg:raises :sure ; gkg:weight 0.9 .\n"
    ":Listed gkg:raises :sure ; gkg:weight 0.5 .\n"
    ":Tight gkg:lowers :sure ; gkg:weight 0.5 .\n" //
    RULE(":measured", "?x gkg:factor :Measured", "?x :free ?any")
        RULE(":listed", "?x gkg:factor :Listed", "?x :listed ?any")
            RULE(":tight", "?x gkg:factor :Tight", "?x :tight true");

static void readings_fade_and_then_expire(void **state) {
  (void)state;
  GkgGraph *graph = guarded_graph(scoring);
  load(graph, "data", GKG_ROLE_DATA,
       ":x :free 1, 2 ; :size 3 ; "
       "gkg:observedAt '1970-01-01T00:16:40Z'^^xsd:dateTime .");
  assert_holds(graph, ":x :sure 0.9");
  gkg_graph_set_time(graph, 1100);
  assert_holds(graph, ":x :sure 0.9");
  gkg_graph_set_time(graph, 1250);
  assert_int_equal(confidence(graph, ":x :free 1"), 250000);
  assert_holds(graph, ":x :sure 0.225");
  gkg_graph_set_time(graph, 1300);
  assert_absent(graph, ":x :free ?any");
  assert_absent(graph, ":x :sure ?any");
  assert_holds(graph, ":x gkg:expired :free");
  assert_int_equal(confidence(graph, ":x :size 3"), GKG_CERTAIN);
  load(graph, "newer", GKG_ROLE_DATA, ":x :free 5 .");
  assert_absent(graph, ":x gkg:expired :free");
  assert_holds(graph, ":x :sure 0.9");
  gkg_graph_free(graph);
}

static void factors_combine_and_follow_changes(void **state) {
  (void)state;
  GkgGraph *graph = guarded_graph(scoring);
  load(graph, "data", GKG_ROLE_DATA, ":x :tight true .");
  assert_absent(graph, ":x :sure ?any");
  load(graph, "data", GKG_ROLE_DATA, ":x :free 1 ; :listed 1, 2 .");
  assert_holds(graph, ":x :sure 0.95");
  load(graph, "data", GKG_ROLE_DATA, ":x :free 1 ; :listed 1 ; :tight true .");
  assert_holds(graph, ":x :sure 0.475");
  load(graph, "data", GKG_ROLE_DATA, ":x :free 1 ; gkg:trust 0.5 .");
  assert_holds(graph, ":x :sure ?one");
  assert_explained(graph, ":x :sure 0.45",
                   "computed :x :sure 0.45 a score from the factors below\n"
                   "  note :Measured raises it with weight 0.9\n"
                   "  derived :x gkg:factor :Measured by :measured\n"
                   "    asserted :x :free 1 at data:1\n");
  load(graph, "second", GKG_ROLE_DATA, ":x :free 1 .");
  assert_holds(graph, ":x :sure 0.9");
  gkg_graph_free(graph);
}

static void no_rule_reads_a_score(void **state) {
  (void)state;
  GkgError error;
  GkgGraph *graph = guarded_graph(scoring);
  load(graph, "site", GKG_ROLE_RULES, RULE(":r", "?x a :Sure", "?x :sure ?s"));
  assert_int_equal(gkg_graph_reason(graph, &error), GKG_BAD_INPUT);
  assert_contains(error.message, "computed after all rules");
  gkg_graph_free(graph);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_proof_ends_in_lines_and_shows_its_tests),
      cmocka_unit_test(a_proof_in_a_cycle_is_not_circular),
      cmocka_unit_test(paths_aggregates_and_options_are_proved_too),
      cmocka_unit_test(a_long_chain_has_a_bounded_proof),
      cmocka_unit_test(absence_names_the_guard),
      cmocka_unit_test(readings_fade_and_then_expire),
      cmocka_unit_test(factors_combine_and_follow_changes),
      cmocka_unit_test(no_rule_reads_a_score),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
