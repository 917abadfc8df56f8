#include "join/phrase.h"

static const char *const symbols[] = {
    [GKG_OP_OR] = "||",      [GKG_OP_AND] = "&&",
    [GKG_OP_EQUAL] = "=",    [GKG_OP_NOT_EQUAL] = "!=",
    [GKG_OP_LESS] = "<",     [GKG_OP_LESS_EQUAL] = "<=",
    [GKG_OP_GREATER] = ">",  [GKG_OP_GREATER_EQUAL] = ">=",
    [GKG_OP_ADD] = "+",      [GKG_OP_SUBTRACT] = "-",
    [GKG_OP_MULTIPLY] = "*", [GKG_OP_DIVIDE] = "/",
    [GKG_OP_NOT] = "!",      [GKG_OP_PLUS] = "+",
    [GKG_OP_NEGATE] = "-",
#define GKG_X(name, least, most) [GKG_OP_##name] = #name,
    GKG_FUNCTIONS(GKG_X)
#undef GKG_X
};

static void say(const GkgPhraser *phraser, const char *text) {
  gkg_buffer_add_text(phraser->out, text);
}

static void say_term(const GkgPhraser *phraser, GkgTerm term) {
  gkg_spell_turtle(phraser->out, gkg_terms_node(phraser->terms, term),
                   phraser->prefixes);
}

static void say_name(const GkgPhraser *phraser, GkgVariable variable) {
  const char *name =
      variable == GKG_NO_VARIABLE ? "_:key" : phraser->names[variable];
  gkg_buffer_printf(phraser->out, "%s%s", strncmp(name, "_:", 2) ? "?" : "",
                    name);
}

void gkg_phrase_slot(const GkgPhraser *phraser, GkgSlot slot) {
  const GkgTerm term =
      phraser->row ? gkg_slot_value(slot, phraser->row) : slot.term;
  if (term) {
    say_term(phraser, term);
  } else {
    say_name(phraser, slot.variable);
  }
}

static void say_expr(const GkgPhraser *phraser, const GkgExpr *expr,
                     bool nested);

static void say_arguments(const GkgPhraser *phraser, const GkgExpr *expr,
                          size_t first) {
  say(phraser, "(");
  for (size_t i = first; i < expr->count; ++i) {
    say(phraser, i > first ? ", " : "");
    say_expr(phraser, expr->arguments[i], false);
  }
  say(phraser, ")");
}

static void say_operation(const GkgPhraser *phraser, const GkgExpr *expr,
                          bool nested) {
  if (expr->count == 1) {
    const bool absence = expr->arguments[0]->op == GKG_OP_EXISTS;
    say(phraser,
        absence && expr->op == GKG_OP_NOT ? "NOT " : symbols[expr->op]);
    say_expr(phraser, expr->arguments[0], true);
    return;
  }
  say(phraser, nested ? "(" : "");
  for (size_t i = 0; i < expr->count; ++i) {
    if (i) {
      gkg_buffer_printf(phraser->out, " %s ", symbols[expr->op]);
    }
    say_expr(phraser, expr->arguments[i], true);
  }
  say(phraser, nested ? ")" : "");
}

static void say_expr(const GkgPhraser *phraser, const GkgExpr *expr,
                     bool nested) {
  switch (expr->op) {
  case GKG_OP_CONSTANT:
  case GKG_OP_VARIABLE:
    gkg_phrase_slot(
        phraser, (GkgSlot){expr->op == GKG_OP_CONSTANT ? expr->term : GKG_ANY,
                           expr->variable});
    break;
  case GKG_OP_EXISTS:
    say(phraser, "EXISTS ");
    gkg_phrase(phraser, expr->pattern);
    break;
  case GKG_OP_IN:
    say(phraser, nested ? "(" : "");
    say_expr(phraser, expr->arguments[0], true);
    say(phraser, " IN ");
    say_arguments(phraser, expr, 1);
    say(phraser, nested ? ")" : "");
    break;
  case GKG_OP_CALL:
    say_term(phraser, expr->term);
    say_arguments(phraser, expr, 0);
    break;
  default:
    if (expr->op < GKG_OP_CALL) {
      say_operation(phraser, expr, nested);
    } else {
      say(phraser, symbols[expr->op]);
      say_arguments(phraser, expr, 0);
    }
  }
}

void gkg_phrase_expr(const GkgPhraser *phraser, const GkgExpr *expr) {
  say_expr(phraser, expr, false);
}

static void say_path(const GkgPhraser *phraser, const GkgPath *path) {
  static const char *const marks[][3] = {
      [GKG_PATH_INVERSE] = {"(^", "", ")"},
      [GKG_PATH_ZERO_OR_ONE] = {"", "", "?"},
      [GKG_PATH_ZERO_OR_MORE] = {"", "", "*"},
      [GKG_PATH_ONE_OR_MORE] = {"", "", "+"},
      [GKG_PATH_SEQUENCE] = {"(", "/", ")"},
      [GKG_PATH_ALTERNATIVE] = {"(", "|", ")"}};
  if (path->kind == GKG_PATH_LINK) {
    say_term(phraser, path->predicate);
  } else if (path->kind == GKG_PATH_NEGATED) {
    say(phraser, "!(");
    for (size_t i = 0; i < path->excluded_count; ++i) {
      say(phraser, i ? "|" : "");
      say_term(phraser, path->excluded[i]);
    }
    say(phraser, ")");
  } else {
    say(phraser, marks[path->kind][0]);
    say_path(phraser, path->left);
    say(phraser, marks[path->kind][1]);
    if (path->right) {
      say_path(phraser, path->right);
    }
    say(phraser, marks[path->kind][2]);
  }
}

static void say_triple(const GkgPhraser *phraser, const GkgPattern *pattern) {
  gkg_phrase_slot(phraser, pattern->atom.slots[0]);
  say(phraser, " ");
  if (pattern->kind == GKG_PATTERN_PATH) {
    say_path(phraser, pattern->path);
  } else if (pattern->atom.slots[1].term == GKG_RDF_TYPE) {
    say(phraser, "a");
  } else {
    gkg_phrase_slot(phraser, pattern->atom.slots[1]);
  }
  say(phraser, " ");
  gkg_phrase_slot(phraser, pattern->atom.slots[2]);
}

/// Says a variable's name, and its value if it has one.
static void say_column(const GkgPhraser *phraser, GkgVariable variable) {
  say(phraser, " ");
  say_name(phraser, variable);
  if (phraser->row && phraser->row[variable]) {
    say(phraser, "=");
    say_term(phraser, phraser->row[variable]);
  }
}

static void say_select(const GkgPhraser *phraser, const GkgSelect *select) {
  static const char *const names[] = {"COUNT", "SUM",    "MIN",         "MAX",
                                      "AVG",   "SAMPLE", "GROUP_CONCAT"};
  say(phraser, "SELECT");
  for (size_t i = 0; i < select->projection_count; ++i) {
    say_column(phraser, select->projection[i].variable);
  }
  for (size_t i = 0; i < select->aggregate_count; ++i) {
    say(phraser, i ? ", " : " by ");
    say(phraser, names[select->aggregates[i].kind]);
  }
  say(phraser, " over ");
  gkg_phrase(phraser, select->where);
}

static void say_children(const GkgPhraser *phraser, const GkgPattern *pattern,
                         const char *separator) {
  for (size_t i = 0; i < pattern->count; ++i) {
    say(phraser, i ? separator : "");
    gkg_phrase(phraser, pattern->children[i]);
  }
}

void gkg_phrase(const GkgPhraser *phraser, const GkgPattern *pattern) {
  switch (pattern->kind) {
  case GKG_PATTERN_TRIPLE:
  case GKG_PATTERN_PATH:
    say_triple(phraser, pattern);
    break;
  case GKG_PATTERN_FILTER:
    say_expr(phraser, pattern->expr, false);
    break;
  case GKG_PATTERN_BIND:
    gkg_phrase_slot(phraser, pattern->slot);
    say(phraser, " = ");
    say_expr(phraser, pattern->expr, false);
    break;
  case GKG_PATTERN_OPTIONAL:
  case GKG_PATTERN_MINUS:
    say(phraser, pattern->kind == GKG_PATTERN_MINUS ? "MINUS " : "OPTIONAL ");
    say_children(phraser, pattern, "");
    break;
  case GKG_PATTERN_UNION:
    say_children(phraser, pattern, " UNION ");
    break;
  case GKG_PATTERN_VALUES:
    say(phraser, "VALUES");
    for (size_t i = 0; i < pattern->table->width; ++i) {
      say_column(phraser, pattern->table->variables[i]);
    }
    break;
  case GKG_PATTERN_SELECT:
    say_select(phraser, pattern->select);
    break;
  case GKG_PATTERN_GRAPH:
    say(phraser, "GRAPH ");
    gkg_phrase_slot(phraser, pattern->slot);
    say(phraser, " ");
    say_children(phraser, pattern, "");
    break;
  default:
    say(phraser, "{ ");
    say_children(phraser, pattern, " . ");
    say(phraser, " }");
  }
}
