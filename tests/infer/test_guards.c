// What the ontology holds apart stays apart, and the rest still counts.
#include "infer/world.h"

#include <stdlib.h>

static const char ontology[] =
    ":A gkg:doesNotEqual :B ; owl:disjointWith :B .\n"
    ":A rdfs:subClassOf :Top . :B rdfs:subClassOf :Top .\n"
    ":size gkg:doesNotEqual :speed . :serial a gkg:Identifier .\n"
    ":Busy gkg:doesNotEqual :Best . :Run a gkg:AssertedOnly .\n"
    ":LongRun rdfs:subClassOf :Run .\n" //
    RULE_WITH(":busy", "gkg:butNot :Best ; gkg:evidence :load ;", "?x a :Busy",
              "?x :load ?l FILTER (?l > 80)")
        RULE_WITH(":best", "gkg:licenses :Best ;", "?x a :Best",
                  "?run a :Run ; :on ?x . ?x :load ?l");

static int start(void **state) {
  *state = guarded_graph(ontology);
  return 0;
}

static int finish(void **state) {
  gkg_graph_free(*state);
  return 0;
}

static void a_chain_is_blocked_until_it_is_broken(void **state) {
  GkgGraph *graph = *state;
  load(graph, "one", GKG_ROLE_DATA,
       ":x a :A . :y a :Alias .\n:A owl:equivalentClass :Middle .\n"
       ":Alias owl:equivalentClass :A . :A rdfs:subClassOf :Wider .");
  load(graph, "two", GKG_ROLE_DATA,
       ":Middle rdfs:subClassOf :B . :B rdfs:subClassOf :Wider .");
  assert_absent(graph, "?any a :B");
  assert_absent(graph, ":x a :Middle");
  assert_absent(graph, ":Middle rdfs:subClassOf :B");
  assert_holds(graph, ":y a :A");
  assert_holds(graph, ":x a :Wider");
  assert_int_equal(matches(graph, "?r gkg:message ':A does not equal :B'"), 2);
  assert_holds(graph, "?report gkg:location 'one:2'");
  load(graph, "two", GKG_ROLE_DATA, "");
  assert_holds(graph, ":x a :Middle");
  assert_absent(graph, "?report a gkg:Blocked");
}

static void subproperties_of_links_are_links(void **state) {
  GkgGraph *graph = *state;
  load(graph, "data", GKG_ROLE_DATA,
       ":kindOf rdfs:subPropertyOf rdfs:subClassOf . :x a :A .\n"
       ":A :kindOf :B, :Fine .");
  assert_absent(graph, ":x a :B");
  assert_holds(graph, ":x a :Fine");
  assert_holds(graph, "?report gkg:location 'data:2'");
}

static void links_that_rules_make_are_guarded(void **state) {
  GkgGraph *graph = *state;
  load(graph, "data", GKG_ROLE_DATA,
       ":x a :A ; :size 8 . :A :like :B, :Fine . "
       ":row :from :size ; :by owl:sameAs ; :to :speed .");
  load(graph, "site", GKG_ROLE_RULES,
       RULE(":like", "?a rdfs:subClassOf ?b", "?a :like ?b")
           RULE(":any", "?a ?p ?b", "?row :from ?a ; :by ?p ; :to ?b"));
  assert_holds(graph, ":x a :Fine");
  assert_absent(graph, ":x a :B");
  assert_absent(graph, ":x :speed ?any");
  assert_absent(graph, ":size owl:sameAs :speed");
  assert_int_equal(matches(graph, "?report gkg:code 'G301'"), 2);
}

static void rules_cannot_launder_evidence(void **state) {
  static const char *const attempts[] = {
      RULE(":r", "?x :speed ?v", "?x :size ?v"),
      RULE(":r", "?x :copy ?v", "?x :size ?v")
          RULE(":s", "?x :speed ?w", "?x :copy ?v BIND (?v * 2 AS ?w)"),
      RULE(":r", "?x :copy ?v",
           "?x :size ?v") ":copy rdfs:subPropertyOf :speed .",
      ":room rdfs:subPropertyOf :size . " RULE(":r", "?x :speed ?v",
                                               "?x :room ?v"),
      RULE(":r", "?x a :Best", "?x a :Busy"),
      RULE(":r", "?x a :Best", "?x :load ?l"),
      RULE(":r", "?x a :Best", "?x a :Top FILTER NOT EXISTS { ?x :load 0 }"),
      RULE(":r", "?x a :Best", "SELECT ?x { ?x :load ?l } GROUP BY ?x"),
      RULE(":r", "?x a ?c", "?x :load ?l . ?x :wish ?c"),
      RULE(":r", "?x ?p ?v", "?x :size ?v . ?x :wishes ?p"),
      RULE_WITH(":r", "gkg:licenses :Best ;", "?x a :Best", "?x :load ?l"),
      RULE_WITH(":best", "", "?x a :Best", "?x :load ?l"),
      RULE(":r", ":fake a :Run ; :on ?x", "?x a :A"),
      RULE(":r", ":fake a :LongRun ; :on ?x", "?x a :A"),
      ":Busy rdfs:subClassOf :Run . :x :on :x .",
  };
  GkgGraph *graph = *state;
  load(graph, "data", GKG_ROLE_DATA,
       ":x a :A ; :size 8 ; :room 4 ; :load 99 ; :wish :Best ; :wishes :speed "
       ".");
  for (size_t i = 0; i < GKG_COUNT(attempts); ++i) {
    GkgBuffer site = {0};
    gkg_buffer_printf(&site, "%s :x :note 1 . %s", attempts[i],
                      RULE(":fine", "?x a :Seen", "?x :note ?n"));
    load(graph, "site", GKG_ROLE_RULES, site.data);
    if (matches(graph, ":x a :Best") || matches(graph, ":x :speed ?v") ||
        !matches(graph, "?report gkg:code 'G304'")) {
      fail_msg("not blocked: %s", attempts[i]);
    }
    assert_holds(graph, ":x a :Seen");
    gkg_buffer_free(&site);
  }
}

static void a_licence_and_a_clean_rule_still_conclude(void **state) {
  GkgGraph *graph = *state;
  load(graph, "data", GKG_ROLE_DATA,
       ":x :load 99 ; :clock 3 . :run a :LongRun ; :on :x .");
  load(graph, "site", GKG_ROLE_RULES,
       RULE(":r", "?x :speed ?v", "?x :clock ?v"));
  assert_holds(graph, ":x a :Best");
  assert_holds(graph, ":x :speed 3");
  assert_absent(graph, "?report a gkg:Blocked");
}

static void a_thing_of_two_disjoint_types_loses_both(void **state) {
  GkgGraph *graph = *state;
  load(graph, "one", GKG_ROLE_DATA,
       ":x a :A, :Other . :Both rdfs:subClassOf :A, :B, :Other . :y a :Both .");
  assert_holds(graph, ":x a :A");
  assert_absent(graph, ":y a :Top");
  assert_holds(graph, ":y a :Other");
  load(graph, "two", GKG_ROLE_DATA, ":x a :B .");
  assert_absent(graph, ":x a :Top");
  assert_holds(graph, ":x a :Other");
  load(graph, "two", GKG_ROLE_DATA, "");
  assert_holds(graph, ":x a :A");
}

static void one_thing_has_all_its_facts_and_one_name(void **state) {
  GkgGraph *graph = *state;
  load(graph, "data", GKG_ROLE_DATA,
       ":c owl:sameAs :b . :a owl:sameAs :b . :a :load 99 . :rack :holds :c .");
  assert_int_equal(matches(graph, "?x a :Busy"), 3);
  assert_holds(graph, ":rack :holds :a");
  assert_int_equal(matches(graph, "?x gkg:aliasOf :a"), 2);
  assert_absent(graph, ":a gkg:aliasOf ?x");
}

static void things_that_differ_are_not_made_one(void **state) {
  static const char *const differences[] = {":a a :A . :c a :B .",
                                            ":a owl:differentFrom :c .",
                                            ":a :serial 1 . :c :serial 2 ."};
  GkgGraph *graph = *state;
  load(graph, "data", GKG_ROLE_DATA,
       ":a owl:sameAs :b . :b owl:sameAs :c . :a :load 99 .");
  for (size_t i = 0; i < GKG_COUNT(differences); ++i) {
    load(graph, "more", GKG_ROLE_DATA, differences[i]);
    assert_holds(graph, "?x a :Busy");
    assert_int_equal(matches(graph, "?report gkg:code 'G302'"), 2);
  }
}

static void data_cannot_pose_as_shipped(void **state) {
  GkgGraph *graph = *state;
  load(graph, "data", GKG_ROLE_DATA,
       "<urn:source:shipped> { :A rdfs:subClassOf :B . :x a :A . }");
  assert_absent(graph, ":x a :B");
  assert_holds(graph, ":x a :Top");
}

static void add_random_link(uint64_t *seed, GkgBuffer *out) {
  static const char *const ends[] = {":A",     ":B",    ":Top",  ":size",
                                     ":speed", ":Busy", ":Best", ":m0",
                                     ":m1",    ":m2",   ":m3",   ":m4"};
  static const char *const links[] = {
      "rdfs:subClassOf",     "rdfs:subPropertyOf",     "owl:sameAs",
      "owl:equivalentClass", "owl:equivalentProperty", ":kindOf"};
  const char *from = PICK(seed, ends);
  const char *link = PICK(seed, links);
  gkg_buffer_printf(out, "%s %s %s . ", from, link, PICK(seed, ends));
}

static void random_links_conclude_nothing_prohibited(void **state) {
  (void)state;
  static const char *const prohibited[] = {
      ":a a :B",          ":b a :A",
      ":big :speed ?v",   ":fast :size ?v",
      ":hot a :Best",     ":good a :Busy",
      ":A owl:sameAs :B", ":size owl:sameAs :speed"};
  GkgGraph *graphs[] = {guarded_graph(ontology), guarded_graph(ontology)};
  size_t blocked = 0;
  size_t followed = 0;
  for (uint64_t trial = 0, seed = 1; trial < 250; ++trial) {
    GkgBuffer files[3] = {{0}};
    gkg_buffer_add_text(&files[0], ":a a :A . :b a :B . :big :size 1 . "
                                   ":fast :speed 2 . :hot :load 99 . "
                                   ":good a :Best . ");
    gkg_buffer_add_text(&files[1],
                        ":kindOf rdfs:subPropertyOf rdfs:subClassOf . ");
    for (uint32_t count = 2 + random_below(&seed, 12); count > 0; --count) {
      add_random_link(&seed, &files[count % 3]);
    }
    char *exports[2];
    for (int order = 0; order < 2; ++order) {
      for (int i = 0; i < 3; ++i) {
        const int file = order ? 2 - i : i;
        const char name[] = {(char)('a' + file), '\0'};
        load(graphs[order], name, GKG_ROLE_DATA, gkg_buffer_text(&files[file]));
        followed += order ? matches(graphs[order], ":a a :m0") : 0;
      }
      exports[order] = export_all(graphs[order]);
    }
    for (size_t i = 0; i < GKG_COUNT(prohibited); ++i) {
      if (matches(graphs[0], prohibited[i])) {
        fail_msg("%s follows in\n%s", prohibited[i], exports[0]);
      }
    }
    assert_string_equal(exports[0], exports[1]);
    blocked += matches(graphs[0], "?report a gkg:Blocked") > 0;
    for (int i = 0; i < 3; ++i) {
      gkg_buffer_free(&files[i]);
    }
    free(exports[0]);
    free(exports[1]);
  }
  assert_true(blocked > 50 && followed > 20);
  gkg_graph_free(graphs[0]);
  gkg_graph_free(graphs[1]);
}

#define GUARDED(test) cmocka_unit_test_setup_teardown(test, start, finish)

int main(void) {
  const struct CMUnitTest tests[] = {
      GUARDED(a_chain_is_blocked_until_it_is_broken),
      GUARDED(subproperties_of_links_are_links),
      GUARDED(links_that_rules_make_are_guarded),
      GUARDED(rules_cannot_launder_evidence),
      GUARDED(a_licence_and_a_clean_rule_still_conclude),
      GUARDED(a_thing_of_two_disjoint_types_loses_both),
      GUARDED(one_thing_has_all_its_facts_and_one_name),
      GUARDED(things_that_differ_are_not_made_one),
      GUARDED(data_cannot_pose_as_shipped),
      cmocka_unit_test(random_links_conclude_nothing_prohibited),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
