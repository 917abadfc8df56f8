// Writes a plan for a person to read.
#include "join/step.h"

typedef struct {
  const GkgTerms *terms;
  const char *const *names;
  GkgPrefixes prefixes;
  GkgBuffer *out;
} Writer;

static void write_text(const Writer *writer, const char *text) {
  gkg_buffer_add_text(writer->out, text);
}

static void write_term(const Writer *writer, GkgTerm term) {
  gkg_spell_turtle(writer->out, gkg_terms_node(writer->terms, term),
                   writer->prefixes);
}

static void write_variable(const Writer *writer, GkgVariable variable) {
  const char *name =
      variable == GKG_NO_VARIABLE ? "_:key" : writer->names[variable];
  write_text(writer, strncmp(name, "_:", 2) == 0 ? "" : "?");
  write_text(writer, name);
}

static void write_slot(const Writer *writer, GkgSlot slot) {
  if (slot.term) {
    write_term(writer, slot.term);
  } else {
    write_variable(writer, slot.variable);
  }
}

static void write_path(const Writer *writer, const GkgPath *path) {
  static const char *const marks[][3] = {
      [GKG_PATH_INVERSE] = {"(^", "", ")"},
      [GKG_PATH_ZERO_OR_ONE] = {"", "", "?"},
      [GKG_PATH_ZERO_OR_MORE] = {"", "", "*"},
      [GKG_PATH_ONE_OR_MORE] = {"", "", "+"},
      [GKG_PATH_SEQUENCE] = {"(", "/", ")"},
      [GKG_PATH_ALTERNATIVE] = {"(", "|", ")"}};
  if (path->kind == GKG_PATH_LINK) {
    write_term(writer, path->predicate);
  } else if (path->kind == GKG_PATH_NEGATED) {
    write_text(writer, "!(");
    for (size_t i = 0; i < path->excluded_count; ++i) {
      write_text(writer, i ? "|" : "");
      write_term(writer, path->excluded[i]);
    }
    write_text(writer, ")");
  } else {
    write_text(writer, marks[path->kind][0]);
    write_path(writer, path->left);
    if (*marks[path->kind][1]) {
      write_text(writer, marks[path->kind][1]);
      write_path(writer, path->right);
    }
    write_text(writer, marks[path->kind][2]);
  }
}

static void write_pattern(const Writer *writer, const GkgPattern *pattern) {
  if (pattern->kind == GKG_PATTERN_GRAPH) {
    write_slot(writer, pattern->slot);
    return;
  }
  write_slot(writer, pattern->atom.slots[0]);
  write_text(writer, " ");
  if (pattern->kind == GKG_PATTERN_PATH) {
    write_path(writer, pattern->path);
  } else if (pattern->atom.slots[1].term == GKG_RDF_TYPE) {
    write_text(writer, "a");
  } else {
    write_slot(writer, pattern->atom.slots[1]);
  }
  write_text(writer, " ");
  write_slot(writer, pattern->atom.slots[2]);
}

static void write_expr(const Writer *writer, const GkgExpr *expr);

static void write_arguments(const Writer *writer, const GkgExpr *expr,
                            size_t first, const char *between) {
  write_text(writer, "(");
  for (size_t i = first; i < expr->count; ++i) {
    write_text(writer, i > first ? between : "");
    write_expr(writer, expr->arguments[i]);
  }
  write_text(writer, ")");
}

static void write_expr(const Writer *writer, const GkgExpr *expr) {
  // clang-format off
  static const char *const spellings[] = {
      [GKG_OP_OR] = " || ", [GKG_OP_AND] = " && ", [GKG_OP_NOT] = "!",
      [GKG_OP_EQUAL] = " = ", [GKG_OP_NOT_EQUAL] = " != ",
      [GKG_OP_LESS] = " < ", [GKG_OP_LESS_EQUAL] = " <= ",
      [GKG_OP_GREATER] = " > ", [GKG_OP_GREATER_EQUAL] = " >= ",
      [GKG_OP_IN] = " IN ", [GKG_OP_ADD] = " + ", [GKG_OP_SUBTRACT] = " - ",
      [GKG_OP_MULTIPLY] = " * ", [GKG_OP_DIVIDE] = " / ", [GKG_OP_PLUS] = "+",
      [GKG_OP_NEGATE] = "-", [GKG_OP_EXISTS] = "EXISTS",
#define GKG_X(name, least, most) [GKG_OP_##name] = #name,
      GKG_FUNCTIONS(GKG_X)
#undef GKG_X
  };
  // clang-format on
  const char *spelling = spellings[expr->op];
  if (expr->op == GKG_OP_CONSTANT) {
    write_term(writer, expr->term);
  } else if (expr->op == GKG_OP_VARIABLE) {
    write_variable(writer, expr->variable);
  } else if (expr->op == GKG_OP_CALL) {
    write_term(writer, expr->term);
    write_arguments(writer, expr, 0, ", ");
  } else if (expr->op == GKG_OP_IN) {
    write_expr(writer, expr->arguments[0]);
    write_text(writer, spelling);
    write_arguments(writer, expr, 1, ", ");
  } else if (expr->op > GKG_OP_CALL) {
    write_text(writer, spelling);
    write_arguments(writer, expr, 0, ", ");
  } else if (spelling[0] == ' ') {
    write_arguments(writer, expr, 0, spelling);
  } else {
    write_text(writer, spelling);
    if (expr->count) {
      write_expr(writer, expr->arguments[0]);
    }
  }
}

static void write_note(const Writer *writer, const GkgNote *note) {
  if (note->rows < 1) {
    gkg_buffer_printf(writer->out, "%12s", "<1");
  } else if (note->rows < 1e12) {
    gkg_buffer_printf(writer->out, "%12.0f", note->rows);
  } else {
    gkg_buffer_printf(writer->out, "%12.0e", note->rows);
  }
  gkg_buffer_printf(writer->out, "  %*s%s", (int)note->indent * 2, "",
                    note->verb);
  if (note->pattern) {
    write_text(writer, " ");
    write_pattern(writer, note->pattern);
  }
  if (note->expr) {
    write_text(writer, " ");
    write_expr(writer, note->expr);
    write_text(writer, note->variables.count ? " as" : "");
  }
  for (size_t i = 0; i < note->variables.count; ++i) {
    write_text(writer, " ");
    write_variable(writer, note->variables.items[i]);
  }
  write_text(writer, "\n");
}

void gkg_plan_describe(const GkgPlan *plan, const char *const *variable_names,
                       GkgPrefixes prefixes, GkgBuffer *out) {
  const Writer writer = {plan->store->terms, variable_names, prefixes, out};
  gkg_buffer_printf(out, "%12s  %s\n", "est. rows", "step");
  for (size_t i = 0; i < plan->notes.count; ++i) {
    write_note(&writer, &plan->notes.items[i]);
  }
}
