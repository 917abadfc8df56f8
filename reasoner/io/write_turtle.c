// Turtle and TriG, grouped by subject. A blank node goes inside the statement
// that refers to it only if nothing else can tell, and only so deep.
#include "io/writer.h"

enum { DEEPEST_INLINE = 8, LINE_WIDTH = 80, INDENT = 4 };

#define NO_ROW UINT32_MAX

/// How the quads use one term.
typedef struct {
  uint32_t row;       ///< The first with it as subject, or NO_ROW.
  uint32_t graph;     ///< The rank of the last graph it was seen in.
  uint8_t references; ///< As an object: 0, 1 or 2 for more.
  bool seen;
  bool needs_name; ///< It is not blank, names a graph, or is in several.
  bool spelled;    ///< Its spelling is in the output.
  // During one pass.
  bool placed;   ///< Its own triples are written, or are queued.
  bool not_list; ///< It is known not to start a list that can be inlined.
} Use;

typedef struct {
  GkgRdfWriter *writer;
  const GkgRanked *quads;
  Use *uses;       ///< By rank.
  uint32_t *queue; ///< Blank nodes that were too deep to inline.
  size_t queued, unqueued;
  /// The first pass writes nothing. It finds which prefixes get used.
  bool rehearsing;
  size_t column;
  size_t margin;  ///< The indentation of subjects.
  bool needs_gap; ///< An empty line goes before the next subject or graph.
} Turtle;

static void put(Turtle *turtle, const char *text) {
  const size_t length = strlen(text);
  turtle->column += length;
  if (!turtle->rehearsing) {
    gkg_writer_add(turtle->writer, text, length);
  }
}

static size_t width_of(const Turtle *turtle, uint32_t rank) {
  return turtle->writer->starts[rank + 1] - turtle->writer->starts[rank];
}

static void put_term(Turtle *turtle, uint32_t rank) {
  turtle->uses[rank].spelled = true;
  turtle->column += width_of(turtle, rank);
  if (!turtle->rehearsing) {
    gkg_writer_term(turtle->writer, rank);
  }
}

static void indent(Turtle *turtle, size_t level) {
  turtle->column = 0;
  while (turtle->column < (turtle->margin + level) * INDENT) {
    put(turtle, "    ");
  }
}

static void break_line(Turtle *turtle, size_t level) {
  put(turtle, "\n");
  indent(turtle, level);
}

/// Writes the space before `rank`, or a new line if it would not fit.
static void put_space(Turtle *turtle, uint32_t rank, size_t level) {
  if (turtle->column + width_of(turtle, rank) + strlen("  ;") > LINE_WIDTH) {
    break_line(turtle, level);
  } else {
    put(turtle, " ");
  }
}

static GkgTerm term_at(const Turtle *turtle, size_t row, size_t column) {
  return turtle->quads->terms.items[turtle->quads->rows[row].ranks[column]];
}

static uint32_t object_at(const Turtle *turtle, size_t row) {
  return turtle->quads->rows[row].ranks[GKG_ROW_OBJECT];
}

static bool same_subject(const Turtle *turtle, size_t row, size_t later) {
  return gkg_ranked_continues(turtle->quads, row, later, GKG_ROW_SUBJECT);
}

static void survey(Turtle *turtle) {
  const GkgRanked *quads = turtle->quads;
  for (uint32_t rank = 0; rank < quads->terms.count; ++rank) {
    turtle->uses[rank] = (Use){
        .row = NO_ROW, .needs_name = gkg_ranked_kind(quads, rank) != GKG_BLANK};
  }
  for (size_t row = quads->count; row--;) {
    const uint32_t *ranks = quads->rows[row].ranks;
    Use *ends[] = {&turtle->uses[ranks[GKG_ROW_SUBJECT]],
                   &turtle->uses[ranks[GKG_ROW_OBJECT]]};
    turtle->uses[ranks[GKG_ROW_GRAPH]].needs_name = true;
    ends[0]->row = (uint32_t)row;
    ends[1]->references = ends[1]->references ? 2 : 1;
    for (size_t i = 0; i < 2; ++i) {
      ends[i]->needs_name |=
          ends[i]->seen && ends[i]->graph != ranks[GKG_ROW_GRAPH];
      ends[i]->seen = true;
      ends[i]->graph = ranks[GKG_ROW_GRAPH];
    }
  }
}

static bool belongs_inside(const Use *use) {
  return !use->needs_name && use->references == 1;
}

/// Whether `rank` can be inlined and has one item, one rest and nothing else.
static bool is_cell(const Turtle *turtle, uint32_t rank) {
  const Use *use = &turtle->uses[rank];
  const size_t row = use->row;
  return belongs_inside(use) && !use->placed && !use->not_list &&
         row != NO_ROW && same_subject(turtle, row, row + 1) &&
         !same_subject(turtle, row, row + 2) &&
         term_at(turtle, row, GKG_ROW_PREDICATE) == GKG_RDF_FIRST &&
         term_at(turtle, row + 1, GKG_ROW_PREDICATE) == GKG_RDF_REST;
}

static uint32_t rest_of(const Turtle *turtle, uint32_t cell) {
  return object_at(turtle, turtle->uses[cell].row + (size_t)1);
}

static bool is_nil(const Turtle *turtle, uint32_t rank) {
  return turtle->quads->terms.items[rank] == GKG_RDF_NIL;
}

static bool is_list(Turtle *turtle, uint32_t head) {
  uint32_t end = head;
  while (is_cell(turtle, end)) {
    end = rest_of(turtle, end);
  }
  if (is_nil(turtle, end)) {
    return true;
  }
  // Remembering the answer keeps a long broken list from being walked again.
  for (uint32_t cell = head; cell != end; cell = rest_of(turtle, cell)) {
    turtle->uses[cell].not_list = true;
  }
  return false;
}

static void put_object(Turtle *turtle, uint32_t rank, size_t level);

/// Writes the predicates and objects from `row` on, and returns the next row.
static size_t put_properties(Turtle *turtle, size_t first, size_t level) {
  size_t row = first;
  for (; same_subject(turtle, first, row); ++row) {
    if (row > first &&
        gkg_ranked_continues(turtle->quads, row - 1, row, GKG_ROW_PREDICATE)) {
      put(turtle, ",");
      put_space(turtle, object_at(turtle, row), level + 1);
    } else {
      if (row > first) {
        put(turtle, " ;");
        break_line(turtle, level);
      }
      if (term_at(turtle, row, GKG_ROW_PREDICATE) == GKG_RDF_TYPE) {
        put(turtle, "a");
      } else {
        put_term(turtle, turtle->quads->rows[row].ranks[GKG_ROW_PREDICATE]);
      }
      put(turtle, " ");
    }
    put_object(turtle, object_at(turtle, row), level);
  }
  return row;
}

static void put_list(Turtle *turtle, uint32_t cell, size_t level) {
  put(turtle, "(");
  for (; !is_nil(turtle, cell); cell = rest_of(turtle, cell)) {
    const uint32_t item = object_at(turtle, turtle->uses[cell].row);
    turtle->uses[cell].placed = true;
    put_space(turtle, item, level + 1);
    put_object(turtle, item, level + 1);
  }
  put(turtle, " )");
}

static void put_object(Turtle *turtle, uint32_t rank, size_t level) {
  Use *use = &turtle->uses[rank];
  if (is_nil(turtle, rank)) {
    put(turtle, "()");
  } else if (!belongs_inside(use) || use->placed) {
    put_term(turtle, rank);
  } else if (use->row == NO_ROW) {
    put(turtle, "[]");
  } else if (level > DEEPEST_INLINE) {
    use->placed = true;
    turtle->queue[turtle->queued++] = rank;
    put_term(turtle, rank);
  } else if (is_list(turtle, rank)) {
    put_list(turtle, rank, level);
  } else {
    use->placed = true;
    put(turtle, "[");
    break_line(turtle, level + 1);
    put_properties(turtle, use->row, level + 1);
    break_line(turtle, level);
    put(turtle, "]");
  }
}

static void start_block(Turtle *turtle) {
  put(turtle, turtle->needs_gap ? "\n" : "");
  turtle->needs_gap = true;
  indent(turtle, 0);
}

static void put_subject(Turtle *turtle, size_t row) {
  const uint32_t rank = turtle->quads->rows[row].ranks[GKG_ROW_SUBJECT];
  Use *use = &turtle->uses[rank];
  use->placed = true;
  start_block(turtle);
  if (use->needs_name || use->references) {
    put_term(turtle, rank);
  } else {
    put(turtle, "[]");
  }
  put(turtle, " ");
  put_properties(turtle, row, 1);
  put(turtle, " .\n");
}

/// Writes subjects of the graph that starts at `first`, and returns its end.
/// The leftovers are nodes that only a cycle of inner nodes leads to.
static size_t put_subjects(Turtle *turtle, size_t first, bool leftovers) {
  const GkgRanked *quads = turtle->quads;
  size_t row = first;
  for (; gkg_ranked_continues(quads, first, row, GKG_ROW_GRAPH); ++row) {
    if (row > first && same_subject(turtle, row - 1, row)) {
      continue;
    }
    const Use *use = &turtle->uses[quads->rows[row].ranks[GKG_ROW_SUBJECT]];
    if (belongs_inside(use) ? leftovers && !use->placed : !leftovers) {
      put_subject(turtle, row);
    }
    while (turtle->unqueued < turtle->queued) {
      put_subject(turtle, turtle->uses[turtle->queue[turtle->unqueued++]].row);
    }
  }
  return row;
}

static void put_graphs(Turtle *turtle) {
  const GkgRanked *quads = turtle->quads;
  for (size_t rank = 0; rank < quads->terms.count; ++rank) {
    turtle->uses[rank].placed = turtle->uses[rank].not_list = false;
  }
  turtle->queued = turtle->unqueued = 0;
  for (size_t row = 0; row < quads->count;) {
    const uint32_t graph = quads->rows[row].ranks[GKG_ROW_GRAPH];
    if (graph) {
      start_block(turtle);
      put_term(turtle, graph);
      put(turtle, " {\n");
      turtle->margin = 1;
      turtle->needs_gap = false;
    }
    put_subjects(turtle, row, false);
    row = put_subjects(turtle, row, true);
    put(turtle, graph ? "}\n" : "");
    turtle->margin = 0;
  }
}

static int compare_prefixes(const void *left, const void *right) {
  return strcmp(((const GkgPrefix *)left)->name,
                ((const GkgPrefix *)right)->name);
}

/// `used` has room for every prefix, and starts as zeros.
static void put_prefixes(Turtle *turtle, GkgPrefix *used) {
  const GkgPrefixes all = turtle->writer->prefixes;
  for (uint32_t rank = 1; rank < turtle->quads->terms.count; ++rank) {
    const GkgPrefix *prefix =
        turtle->uses[rank].spelled
            ? gkg_spell_prefix(gkg_ranked_node(turtle->quads, rank), all)
            : NULL;
    if (prefix) {
      used[prefix - all.items] = *prefix;
    }
  }
  size_t count = 0;
  for (size_t i = 0; i < all.count; ++i) {
    if (used[i].name) {
      used[count++] = used[i];
    }
  }
  qsort(used, count, sizeof *used, compare_prefixes);
  GkgBuffer *out = &turtle->writer->pending;
  for (size_t i = 0; i < count; ++i) {
    gkg_buffer_printf(out, "@prefix %s: ", used[i].name);
    gkg_spell_ntriples(out, gkg_node_iri(used[i].iri));
    gkg_buffer_add_text(out, " .\n");
  }
  turtle->needs_gap = count > 0;
}

GkgStatus gkg_writer_turtle(GkgRdfWriter *writer, GkgError *error) {
  const size_t terms = writer->quads.terms.count;
  Turtle turtle = {.writer = writer,
                   .quads = &writer->quads,
                   .uses = calloc(terms, sizeof(Use)),
                   .queue = calloc(terms, sizeof(uint32_t)),
                   .rehearsing = true};
  GkgPrefix *used = calloc(writer->prefixes.count + 1, sizeof *used);
  const bool ready = turtle.uses && turtle.queue && used;
  if (ready) {
    survey(&turtle);
    put_graphs(&turtle);
    turtle.rehearsing = false;
    put_prefixes(&turtle, used);
    put_graphs(&turtle);
  }
  free(used);
  free(turtle.queue);
  free(turtle.uses);
  return ready ? GKG_OK : GKG_OUT_OF_MEMORY(error);
}
