#include "report/proof.h"

#include "report/json.h"
#include "report/spelling.h"

typedef struct {
  const char *name; ///< In JSON.
  const char *lead; ///< In text.
  GkgStyle style;
  bool has_fact, has_confidence;
} Kind;

static const Kind kinds[] = {
    [GKG_STEP_ASSERTED] = {"asserted", "", GKG_STYLE_PLAIN, true, true},
    [GKG_STEP_DERIVED] = {"derived", "", GKG_STYLE_PLAIN, true, true},
    [GKG_STEP_COMPUTED] = {"computed", "", GKG_STYLE_PLAIN, true, true},
    [GKG_STEP_REPEATED] = {"repeated", "", GKG_STYLE_PLAIN, true, false},
    [GKG_STEP_CONDITION] = {"condition", "holds: ", GKG_STYLE_GOOD},
    [GKG_STEP_MISSING] = {"missing", "missing: ", GKG_STYLE_BAD, true, false},
    [GKG_STEP_ATTEMPT] = {"attempt", "tried ", GKG_STYLE_PLAIN},
    [GKG_STEP_FAILED] = {"failed", "fails: ", GKG_STYLE_BAD},
    [GKG_STEP_BLOCKED] = {"blocked", "blocked: ", GKG_STYLE_WARNING},
    [GKG_STEP_NOTE] = {"note", "note: ", GKG_STYLE_PLAIN},
};

typedef struct {
  const GkgGraph *graph;
  GkgOutput out;
  size_t max_depth;
  GkgBuffer margin; ///< The tree's lines, left of the present step.
  GkgBuffer text;
} Tree;

static void add_confidence(GkgBuffer *text, const GkgStep *step) {
  gkg_buffer_printf(text, "confidence %u.%06u", step->confidence / GKG_CERTAIN,
                    step->confidence % GKG_CERTAIN);
  for (int spare = 4; spare && !text->failed; --spare) {
    if (text->data[text->length - 1] == '0') {
      gkg_buffer_truncate(text, text->length - 1);
    }
  }
}

static void add_origin(GkgBuffer *text, const GkgStep *step) {
  gkg_buffer_add_text(text, step->origin);
  if (step->line) {
    gkg_buffer_printf(text, ":%u", step->line);
  }
}

static void add_rule(Tree *tree, const GkgStep *step) {
  gkg_spelling_add_term(&tree->text, tree->graph, step->rule);
  if (step->text) {
    gkg_buffer_printf(&tree->text, " \"%s\"", step->text);
  }
}

static void flush_text(Tree *tree, GkgStyle style) {
  gkg_output_text(tree->out, style, "%s", gkg_buffer_text(&tree->text));
  gkg_buffer_truncate(&tree->text, 0);
}

/// Ends the line with where the step comes from and, if not fully, how sure.
static void write_remarks(Tree *tree, const GkgStep *step) {
  GkgBuffer *text = &tree->text;
  if (step->kind == GKG_STEP_REPEATED) {
    gkg_buffer_add_text(text, "  [proved above");
  } else if (step->origin) {
    gkg_buffer_add_text(text, "  [");
    add_origin(text, step);
  }
  if (kinds[step->kind].has_confidence && step->confidence < GKG_CERTAIN) {
    gkg_buffer_add_text(text, text->length ? ", " : "  [");
    add_confidence(text, step);
  }
  if (text->length) {
    gkg_buffer_add_char(text, ']');
  }
  flush_text(tree, GKG_STYLE_FAINT);
  gkg_output_newline(tree->out);
}

static void write_head(Tree *tree, const GkgStep *step, size_t depth) {
  const Kind *kind = &kinds[step->kind];
  gkg_output_text(tree->out, kind->style, "%s", depth ? kind->lead : "");
  if (kind->has_fact) {
    gkg_spelling_add_triple(&tree->text, tree->graph, step->triple);
  } else if (step->kind == GKG_STEP_ATTEMPT) {
    add_rule(tree, step);
  } else if (step->text) {
    gkg_buffer_add_text(&tree->text, step->text);
  }
  flush_text(tree, depth ? GKG_STYLE_PLAIN : GKG_STYLE_STRONG);
  if (kind->has_fact && (step->rule != GKG_ANY || step->text)) {
    gkg_buffer_printf(&tree->text, "%s%s", gkg_buffer_text(&tree->margin),
                      step->count ? "|  " : "   ");
    if (step->rule != GKG_ANY) {
      gkg_buffer_add_text(&tree->text, "by ");
      add_rule(tree, step);
    } else {
      gkg_buffer_add_text(&tree->text, step->text);
    }
    gkg_output_newline(tree->out);
    flush_text(tree, GKG_STYLE_PLAIN);
  }
  write_remarks(tree, step);
}

static void write_step(Tree *tree, const GkgStep *step, size_t depth) {
  write_head(tree, step, depth);
  if (step->count && depth == tree->max_depth) {
    gkg_output_line(tree->out, GKG_STYLE_PLAIN,
                    "%s`- the proof goes on; explain this fact for more",
                    gkg_buffer_text(&tree->margin));
    return;
  }
  const size_t margin = tree->margin.length;
  for (size_t i = 0; i < step->count; ++i) {
    const bool last = i + 1 == step->count;
    gkg_output_text(tree->out, GKG_STYLE_PLAIN, "%s%s",
                    gkg_buffer_text(&tree->margin), last ? "`- " : "|- ");
    gkg_buffer_add_text(&tree->margin, last ? "   " : "|  ");
    write_step(tree, &step->children[i], depth + 1);
    gkg_buffer_truncate(&tree->margin, margin);
  }
}

GkgStatus gkg_proof_write_text(const GkgGraph *graph, const GkgStep *root,
                               size_t max_depth, GkgOutput out,
                               GkgError *error) {
  Tree tree = {graph, out, max_depth};
  if (gkg_step_holds(root)) {
    gkg_output_text(out, GKG_STYLE_GOOD, "Holds");
    gkg_buffer_add_text(&tree.text, root->possible ? " as a possibility, with "
                                                   : ", with ");
    add_confidence(&tree.text, root);
    flush_text(&tree, GKG_STYLE_PLAIN);
  } else {
    gkg_output_text(out, GKG_STYLE_BAD, "Does not hold");
  }
  fputs(".\n\n", out.stream);
  write_step(&tree, root, 0);
  const bool failed = tree.text.failed || tree.margin.failed;
  gkg_buffer_free(&tree.text);
  gkg_buffer_free(&tree.margin);
  return failed ? GKG_OUT_OF_MEMORY(error) : GKG_OK;
}

/// As in SPARQL's JSON results, and null for GKG_ANY.
static json_t *term_json(const GkgGraph *graph, GkgTerm term) {
  static const char *const types[] = {
      [GKG_IRI] = "uri", [GKG_BLANK] = "bnode", [GKG_LITERAL] = "literal"};
  if (term == GKG_ANY) {
    return json_null();
  }
  const GkgNode node = gkg_graph_node(graph, term);
  return json_pack("{s:s, s:s%, s:s*, s:s*}", "type", types[node.kind], "value",
                   node.text, node.length, "datatype", node.datatype,
                   "xml:lang", node.language);
}

static json_t *add_fact(json_t *object, const GkgGraph *graph,
                        GkgTriple triple) {
  GkgBuffer text = {0};
  gkg_spelling_add_triple(&text, graph, triple);
  object = gkg_json_set(object, "fact",
                        text.failed ? NULL : gkg_json_text(text.data));
  gkg_buffer_free(&text);
  object = gkg_json_set(object, "subject", term_json(graph, triple.subject));
  object =
      gkg_json_set(object, "predicate", term_json(graph, triple.predicate));
  return gkg_json_set(object, "object", term_json(graph, triple.object));
}

static json_t *confidence_json(const GkgStep *step) {
  return kinds[step->kind].has_confidence
             ? json_real((double)step->confidence / GKG_CERTAIN)
             : json_null();
}

static json_t *step_json(const GkgGraph *graph, const GkgStep *step,
                         size_t depth_left) {
  const Kind *kind = &kinds[step->kind];
  json_t *object = json_pack("{s:s}", "kind", kind->name);
  if (kind->has_fact) {
    object = add_fact(object, graph, step->triple);
  }
  if (step->rule != GKG_ANY) {
    object = gkg_json_set(
        object, "rule", gkg_json_text(gkg_graph_node(graph, step->rule).text));
  }
  if (step->text) {
    object = gkg_json_set(object, "text", gkg_json_text(step->text));
  }
  if (step->origin) {
    object = gkg_json_set(object, "origin", gkg_json_text(step->origin));
  }
  if (step->line) {
    object = gkg_json_set(object, "line", json_integer(step->line));
  }
  if (kind->has_confidence) {
    object = gkg_json_set(object, "confidence", confidence_json(step));
    object = gkg_json_set(object, "possible", json_boolean(step->possible));
  }
  json_t *children = json_array();
  for (size_t i = 0; i < step->count && depth_left; ++i) {
    children = gkg_json_append(
        children, step_json(graph, &step->children[i], depth_left - 1));
  }
  if (step->count && !depth_left) {
    object = gkg_json_set(object, "truncated", json_true());
  }
  return gkg_json_set(object, "children", children);
}

GkgStatus gkg_proof_write_json(const GkgGraph *graph, const GkgStep *root,
                               size_t max_depth, FILE *stream,
                               GkgError *error) {
  json_t *report = json_pack("{s:b}", "holds", gkg_step_holds(root));
  report = gkg_json_set(report, "confidence", confidence_json(root));
  report = gkg_json_set(report, "proof", step_json(graph, root, max_depth));
  return gkg_json_write(report, stream, error);
}
