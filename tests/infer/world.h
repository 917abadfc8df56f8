// A graph under test, spoken to in Turtle and SPARQL. `:` is the test's own
// namespace.
#ifndef GKG_TESTS_INFER_WORLD_H
#define GKG_TESTS_INFER_WORLD_H

#include "check.h"

#include "base/buffer.h"

#include <gkg/proof.h>

/// Turtle for a rule.
#define RULE(name, head, body) RULE_WITH(name, "", head, body)
#define RULE_WITH(name, more, head, body)                                      \
  name " a sh:SPARQLRule ; " more " sh:construct '''CONSTRUCT { " head         \
       " } WHERE { " body " }''' .\n"

GkgGraph *bare_graph(void);

/// With the link rules, and `shipped` as a shipped source.
GkgGraph *guarded_graph(const char *shipped);

/// Loads Turtle as the source `name`, whose first line is line 1.
void load(GkgGraph *graph, const char *name, GkgRole role, const char *turtle);

GkgTriple triple(GkgGraph *graph, const char *text);

/// How many facts match "S P O".
size_t matches(GkgGraph *graph, const char *pattern);

uint32_t confidence(GkgGraph *graph, const char *fact);

/// The explanation as indented lines of "kind subject-or-text", to be freed.
char *explanation(GkgGraph *graph, const char *pattern);

/// All facts as sorted N-Triples, to be freed.
char *export_all(GkgGraph *graph);

#define assert_holds(graph, fact) assert_int_equal(matches(graph, fact), 1)
#define assert_absent(graph, fact) assert_int_equal(matches(graph, fact), 0)

#endif
