// Times work on a graph that stays in memory.
//
//   bench_resident queries ROUNDS DATA QUERY...
//     One line for each round: the seconds that each query took.
//   bench_resident change COUNT DATA RULES PREDICATE
//     The seconds to reason in full, then those for each of COUNT changes to an
//     integer value of PREDICATE. Fails unless a fresh run agrees afterwards.
#include "base/budget.h"
#include "base/hash.h"
#include "base/text.h"
#include "base/vector.h"

#include <gkg/graph.h>

static const GkgSource data_source = {"urn:bench:data", "data", GKG_ROLE_DATA};
static const GkgSource rule_source = {"urn:bench:rules", "rules",
                                      GKG_ROLE_RULES};

typedef struct {
  GkgGraph *graph;
  GKG_VECTOR(GkgTriple) readings;
  uint64_t digest; ///< Of the derived facts, whatever their order.
  GkgError *error;
} Bench;

static double seconds_since(int64_t start_ns) {
  return (double)(gkg_monotonic_ns() - start_ns) / 1e9;
}

static GkgStatus load(const Bench *bench, const GkgSource *source,
                      const char *path, GkgSyntax syntax) {
  GkgBuffer text = {0};
  GkgStatus status = gkg_file_read(path, &text, bench->error);
  if (status == GKG_OK) {
    status = gkg_graph_load_rdf(bench->graph, source, gkg_buffer_text(&text),
                                text.length, syntax, bench->error);
  }
  gkg_buffer_free(&text);
  return status;
}

static GkgStatus start(Bench *bench, const char *data) {
  bench->graph = gkg_graph_new(&(GkgGraphOptions){.bare = true});
  return bench->graph ? load(bench, &data_source, data, GKG_SYNTAX_NTRIPLES)
                      : GKG_OUT_OF_MEMORY(bench->error);
}

static GkgStatus time_query(const Bench *bench, const char *path) {
  GkgBuffer text = {0};
  char *answer = NULL;
  size_t length = 0;
  FILE *stream = open_memstream(&answer, &length);
  if (!stream) {
    return GKG_OUT_OF_MEMORY(bench->error);
  }
  GkgStatus status = gkg_file_read(path, &text, bench->error);
  if (status == GKG_OK) {
    const GkgQueryRequest request = {gkg_buffer_text(&text), path,
                                     .results = GKG_RESULTS_CSV};
    const int64_t started = gkg_monotonic_ns();
    status = gkg_graph_query(bench->graph, &request, stream, bench->error);
    printf("%.9f ", seconds_since(started));
  }
  (void)fclose(stream);
  free(answer);
  gkg_buffer_free(&text);
  return status;
}

static GkgStatus time_queries(Bench *bench, long rounds, char **paths) {
  GKG_TRY(start(bench, paths[0]));
  GKG_TRY(gkg_graph_reason(bench->graph, bench->error));
  for (long round = 0; round < rounds; ++round) {
    for (char **path = paths + 1; *path; ++path) {
      GKG_TRY(time_query(bench, *path));
    }
    putchar('\n');
  }
  return GKG_OK;
}

static GkgStatus keep_reading(void *context, GkgTriple triple) {
  Bench *bench = context;
  return GKG_PUSH(bench->readings, bench->error, triple);
}

static GkgStatus digest_fact(void *context, GkgTriple triple) {
  Bench *bench = context;
  const GkgTerm terms[] = {triple.subject, triple.predicate, triple.object};
  uint64_t hash = 0;
  for (size_t i = 0; i < GKG_COUNT(terms); ++i) {
    const GkgNode node = gkg_graph_node(bench->graph, terms[i]);
    hash = gkg_hash_bytes(node.text, node.length, hash);
  }
  bench->digest += hash;
  return GKG_OK;
}

static GkgStatus list_readings(Bench *bench, const char *predicate) {
  GkgTriple pattern = {0};
  GKG_TRY(gkg_graph_term(bench->graph, gkg_node_iri(predicate),
                         &pattern.predicate, bench->error));
  GKG_TRY(gkg_graph_match(bench->graph, pattern, GKG_FACTS_ASSERTED,
                          keep_reading, bench, bench->error));
  return bench->readings.count > 1
             ? GKG_OK
             : GKG_FAIL(bench->error, GKG_BAD_INPUT, "too few values of %s",
                        predicate);
}

/// Gives one subject the value of another, so that values keep their spread.
static GkgStatus change_reading(Bench *bench, uint64_t number) {
  const size_t count = bench->readings.count;
  GkgTriple *reading =
      &bench->readings.items[gkg_hash_number(2 * number) % count];
  size_t other = gkg_hash_number(2 * number + 1) % count;
  if (&bench->readings.items[other] == reading) {
    other = (other + 1) % count;
  }
  GKG_TRY(
      gkg_graph_remove(bench->graph, data_source.iri, *reading, bench->error));
  reading->object = bench->readings.items[other].object;
  return gkg_graph_add(bench->graph, data_source.iri, *reading, bench->error);
}

/// Makes `count` changes, reasoning after each and printing the times when
/// `resident`, and otherwise before the rules are loaded.
static GkgStatus run_changes(Bench *bench, long count, char **arguments,
                             bool resident) {
  GKG_TRY(start(bench, arguments[0]));
  GKG_TRY(list_readings(bench, arguments[2]));
  for (long i = 0; !resident && i < count; ++i) {
    GKG_TRY(change_reading(bench, (uint64_t)i));
  }
  GKG_TRY(load(bench, &rule_source, arguments[1], GKG_SYNTAX_TURTLE));
  for (long i = -1; resident && i < count; ++i) {
    const int64_t started = gkg_monotonic_ns();
    GKG_TRY(i < 0 ? GKG_OK : change_reading(bench, (uint64_t)i));
    GKG_TRY(gkg_graph_reason(bench->graph, bench->error));
    printf("%.9f\n", seconds_since(started));
  }
  return gkg_graph_match(bench->graph, (GkgTriple){0}, GKG_FACTS_DERIVED,
                         digest_fact, bench, bench->error);
}

static void finish(const Bench *bench) {
  gkg_graph_free(bench->graph);
  free(bench->readings.items);
}

static GkgStatus time_changes(Bench *bench, long count, char **arguments) {
  GKG_TRY(run_changes(bench, count, arguments, true));
  Bench fresh = {.error = bench->error};
  const GkgStatus status = run_changes(&fresh, count, arguments, false);
  finish(&fresh);
  GKG_TRY(status);
  return fresh.digest == bench->digest
             ? GKG_OK
             : GKG_FAIL(bench->error, GKG_BAD_INPUT,
                        "the updated facts differ from those of a fresh run");
}

int main(int argc, char **argv) {
  GkgError error = {0};
  Bench bench = {.error = &error};
  const long count = argc > 2 ? strtol(argv[2], NULL, 10) : 0;
  GkgStatus status = GKG_OK;
  if (argc > 4 && strcmp(argv[1], "queries") == 0) {
    status = time_queries(&bench, count, argv + 3);
  } else if (argc == 6 && strcmp(argv[1], "change") == 0) {
    status = time_changes(&bench, count, argv + 3);
  } else {
    status = GKG_FAIL(&error, GKG_BAD_INPUT,
                      "usage: bench_resident queries ROUNDS DATA QUERY... | "
                      "change COUNT DATA RULES PREDICATE");
  }
  finish(&bench);
  if (status != GKG_OK) {
    gkg_error_write(&error, stderr);
  }
  return status == GKG_OK ? 0 : 2;
}
