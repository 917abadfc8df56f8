#include "bench.h"

int bench_set_up(void **state) {
  Bench *bench = calloc(1, sizeof *bench);
  *state = bench;
  if (!bench) {
    return -1;
  }
  bench->terms = gkg_terms_new();
  bench->scope =
      (GkgExprScope){.evaluator = gkg_evaluator_new(bench->terms, BENCH_NOW),
                     .context = bench,
                     .budget = &bench->budget,
                     .error = &bench->error};
  return bench->terms && bench->scope.evaluator ? 0 : -1;
}

int bench_tear_down(void **state) {
  Bench *bench = *state;
  for (size_t i = 0; i < bench->queries.count; ++i) {
    gkg_query_free(bench->queries.items[i]);
  }
  free(bench->queries.items);
  gkg_buffer_free(&bench->spelling);
  gkg_evaluator_free(bench->scope.evaluator);
  gkg_terms_free(bench->terms);
  free(bench);
  return 0;
}

const GkgExpr *bench_parse(Bench *bench, const char *text) {
  GkgBuffer whole = {0};
  gkg_buffer_printf(&whole,
                    "PREFIX xsd: <" GKG_NS_XSD "> PREFIX rdf: <" GKG_NS_RDF
                    "> PREFIX gkg: <" GKG_NS_GKG "> SELECT (%s AS ?value) {}",
                    text);
  const GkgQueryText source = {.text = whole.data,
                               .length = whole.length,
                               .name = "test",
                               .base = "http://e/a/b"};
  GkgQuery *query = NULL;
  const GkgStatus status =
      gkg_query_parse(bench->terms, &source, &query, &bench->error);
  gkg_buffer_free(&whole);
  if (status != GKG_OK) {
    fail_msg("%s: %s", text, bench->error.message);
    return NULL;
  }
  assert_ok(GKG_PUSH(bench->queries, &bench->error, query), bench->error);
  assert_true(query->variable_count <= GKG_COUNT(bench->row));
  return query->root->select->projection[0].expr;
}

GkgTerm bench_value(Bench *bench, const char *text) {
  GkgTerm value = GKG_ANY;
  if (gkg_expr_value(&bench->scope, bench_parse(bench, text), bench->row,
                     &value) != GKG_OK) {
    fail_msg("%s: %s", text, bench->error.message);
  }
  return value;
}

const char *bench_spell(Bench *bench, GkgTerm term) {
  const GkgNode node = gkg_terms_node(bench->terms, term);
  GkgBuffer *out = &bench->spelling;
  gkg_buffer_truncate(out, 0);
  if (node.kind == GKG_ABSENT || node.kind == GKG_BLANK) {
    return node.kind == GKG_BLANK ? "_:" : "error";
  }
  if (term == GKG_TRUE || term == GKG_FALSE) {
    return node.text;
  }
  if (node.kind == GKG_IRI) {
    gkg_buffer_printf(out, "<%s>", node.text);
  } else if (node.datatype) {
    const char *hash = strchr(node.datatype, '#');
    gkg_buffer_printf(out, "%s^^%s", node.text,
                      hash ? hash + 1 : node.datatype);
  } else {
    gkg_buffer_printf(out, "'%s'%s%s", node.text, node.language ? "@" : "",
                      node.language ? node.language : "");
  }
  return gkg_buffer_text(out);
}

void bench_check(Bench *bench, const Case *cases, size_t count) {
  size_t wrong = 0;
  for (size_t i = 0; i < count; ++i) {
    const char *found = bench_spell(bench, bench_value(bench, cases[i].text));
    if (strcmp(found, cases[i].expected) != 0) {
      print_error("%s gives %s, not %s\n", cases[i].text, found,
                  cases[i].expected);
      ++wrong;
    }
  }
  assert_int_equal(wrong, 0);
}

void bench_check_limit(Bench *bench, const char *text, const char *message) {
  GkgTerm value = GKG_ANY;
  assert_int_equal(gkg_expr_value(&bench->scope, bench_parse(bench, text),
                                  bench->row, &value),
                   GKG_OVER_LIMIT);
  assert_contains(bench->error.message, message);
}

void bench_bind_repeated(Bench *bench, const char *piece, size_t count,
                         GkgTerm datatype) {
  GkgBuffer text = {0};
  for (size_t i = 0; i < count; ++i) {
    gkg_buffer_add_text(&text, piece);
  }
  assert_ok(gkg_terms_add_literal(bench->terms, text.data, text.length,
                                  datatype, GKG_ANY, bench->row, &bench->error),
            bench->error);
  gkg_buffer_free(&text);
}
