#include "report/blocks.h"

#include "base/vector.h"
#include "report/spelling.h"
#include "store/vocabulary.h"

enum { SHOWN_PER_CAUSE = 20 };

static const char blocks_query[] =
    "PREFIX gkg: <" GKG_NS_GKG "> PREFIX rdf: <" GKG_NS_RDF ">\n"
    "SELECT DISTINCT ?code ?message ?location ?s ?p ?o ?rule ?conclusion {\n"
    "  ?block a gkg:Blocked ; gkg:code ?code ; gkg:message ?message .\n"
    "  OPTIONAL { ?block gkg:location ?location }\n"
    "  OPTIONAL { ?block rdf:subject ?s ; rdf:predicate ?p ; rdf:object ?o }\n"
    "  OPTIONAL { ?block gkg:blockedRule ?rule }\n"
    "  OPTIONAL { ?block gkg:conclusion ?conclusion }\n"
    "}";

enum { CODE, MESSAGE, LOCATION, SUBJECT, PREDICATE, OBJECT, RULE, CONCLUSION };

typedef struct {
  const char *code, *message, *location;
  GkgBuffer what;
} Block;

typedef struct {
  GkgGraph *graph;
  GKG_VECTOR(Block) blocks;
  GkgError *error;
} Listing;

static const struct {
  const char *code, *note, *help;
} advice[] = {
    {"G301", "reasoning ignores these links and keeps the rest of the input",
     "delete the link; skos:related ties terms without equating them"},
    {"G302", "reasoning ignores these links and keeps the rest of the input",
     "use owl:sameAs only between two names of one thing"},
    {"G303", "reasoning ignores these types and keeps the rest of the input",
     "remove the wrong type or subclass link"},
    {"G304", "this conclusion is not drawn; other rules still run",
     "conclude a term of your own, or drop the evidence from the rule"},
};

static const char *text_of(const GkgGraph *graph, GkgTerm term) {
  return term == GKG_ANY ? "gpukg" : gkg_graph_node(graph, term).text;
}

static GkgStatus add_block(void *context, const GkgTerm *row, size_t count) {
  (void)count;
  Listing *listing = context;
  const GkgGraph *graph = listing->graph;
  const Block block = {text_of(graph, row[CODE]), text_of(graph, row[MESSAGE]),
                       text_of(graph, row[LOCATION])};
  GKG_TRY(GKG_PUSH(listing->blocks, listing->error, block));
  GkgBuffer *what = &listing->blocks.items[listing->blocks.count - 1].what;
  if (row[RULE] != GKG_ANY) {
    gkg_spelling_add_term(what, graph, row[RULE]);
    gkg_buffer_add_text(what, " would conclude ");
    gkg_spelling_add_term(what, graph, row[CONCLUSION]);
  } else {
    const GkgTriple triple = {row[SUBJECT], row[PREDICATE], row[OBJECT]};
    gkg_spelling_add_triple(what, graph, triple);
  }
  return gkg_buffer_status(what, listing->error);
}

static int compare_causes(const Block *left, const Block *right) {
  const int order = strcmp(left->code, right->code);
  return order ? order : strcmp(left->message, right->message);
}

static int compare_blocks(const void *first, const void *second) {
  const Block *left = first;
  const Block *right = second;
  int order = compare_causes(left, right);
  order = order ? order : strverscmp(left->location, right->location);
  return order ? order : strcmp(left->what.data, right->what.data);
}

static void write_cause(GkgOutput out, const Block *blocks, size_t count) {
  gkg_output_text(out, GKG_STYLE_PLAIN, "%s: ", blocks->location);
  gkg_output_text(out, GKG_STYLE_WARNING, "blocked[%s]", blocks->code);
  gkg_output_line(out, GKG_STYLE_PLAIN, ": %s", blocks->message);
  const size_t shown = count < SHOWN_PER_CAUSE ? count : SHOWN_PER_CAUSE;
  size_t width = 0;
  for (size_t i = 0; i < shown; ++i) {
    const size_t own = gkg_output_width(blocks[i].location);
    width = own > width ? own : width;
  }
  for (size_t i = 0; i < shown; ++i) {
    const size_t gap = width - gkg_output_width(blocks[i].location) + 3;
    gkg_output_line(out, GKG_STYLE_PLAIN, "  %s%*s%s", blocks[i].location,
                    (int)gap, "", blocks[i].what.data);
  }
  if (shown < count) {
    gkg_output_line(out, GKG_STYLE_PLAIN, "  and %zu more", count - shown);
  }
  for (size_t i = 0; i < GKG_COUNT(advice); ++i) {
    if (strcmp(advice[i].code, blocks->code) == 0) {
      gkg_output_line(out, GKG_STYLE_PLAIN, "  note: %s", advice[i].note);
      gkg_output_line(out, GKG_STYLE_PLAIN, "  help: %s", advice[i].help);
    }
  }
}

GkgStatus gkg_blocks_write(GkgGraph *graph, GkgOutput out, GkgError *error) {
  Listing listing = {graph, .error = error};
  const GkgStatus status =
      gkg_graph_select(graph, blocks_query, add_block, &listing, error);
  Block *blocks = listing.blocks.items;
  const size_t count = listing.blocks.count;
  if (status == GKG_OK && count) {
    qsort(blocks, count, sizeof *blocks, compare_blocks);
    for (size_t start = 0, end = 1; start < count; ++end) {
      if (end == count || compare_causes(&blocks[start], &blocks[end]) != 0) {
        write_cause(out, &blocks[start], end - start);
        start = end;
      }
    }
  }
  for (size_t i = 0; i < count; ++i) {
    gkg_buffer_free(&blocks[i].what);
  }
  free(blocks);
  return status;
}
