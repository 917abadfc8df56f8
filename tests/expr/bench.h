// Evaluates expressions written as SPARQL, and spells their values.
#ifndef GKG_TESTS_EXPR_BENCH_H
#define GKG_TESTS_EXPR_BENCH_H

#include "check.h"
#include "join/expr.h"
#include "sparql/parse.h"

enum { BENCH_NOW = 1772357400 }; // 2026-03-01T09:30:00Z

typedef struct {
  GkgTerms *terms;
  GkgExprScope scope;
  GkgBudget budget;
  GkgError error;
  GkgTerm row[8]; ///< Variables are numbered as they first appear.
  GKG_VECTOR(GkgQuery *) queries;
  GkgBuffer spelling;
} Bench;

/// An expression and its value: error, true, false, <iri>, _:, 'text',
/// 'text'@language, or text^^type with an XSD type's local name.
typedef struct {
  const char *text, *expected;
} Case;

int bench_set_up(void **state);
int bench_tear_down(void **state);

#define bench_test(name)                                                       \
  cmocka_unit_test_setup_teardown(name, bench_set_up, bench_tear_down)

/// The prefixes xsd:, rdf: and gkg: and the base <http://e/a/b> are in force.
const GkgExpr *bench_parse(Bench *bench, const char *text);

GkgTerm bench_value(Bench *bench, const char *text);

/// Valid until the next call.
const char *bench_spell(Bench *bench, GkgTerm term);

/// Reports every case that is wrong, and then fails.
void bench_check(Bench *bench, const Case *cases, size_t count);

#define check_cases(bench, cases) bench_check(bench, cases, GKG_COUNT(cases))

/// Fails unless `text` ends in GKG_OVER_LIMIT with `message` in its error.
void bench_check_limit(Bench *bench, const char *text, const char *message);

/// Makes the first variable a literal: `piece`, `count` times over.
void bench_bind_repeated(Bench *bench, const char *piece, size_t count,
                         GkgTerm datatype);

#endif
