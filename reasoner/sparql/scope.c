// Which variable a name means, and which variables a pattern binds.
#include "sparql/parser.h"

GkgTerm gkg_parser_name(GkgParser *parser, const char *text, size_t length) {
  GkgTerm name = GKG_ANY;
  return GKG_PARSER_TRY(parser, gkg_terms_add_literal(
                                    parser->notes->names, text, length,
                                    GKG_XSD_STRING, 0, &name, parser->error))
             ? name
             : GKG_ANY;
}

uint32_t gkg_parser_find(const GkgParser *parser, uint32_t space,
                         GkgTerm name) {
  const uint32_t at =
      gkg_tuples_find(&parser->symbols, (uint32_t[]){space, name});
  return at < parser->meanings.count ? parser->meanings.items[at]
                                     : GKG_NOT_FOUND;
}

void gkg_parser_define(GkgParser *parser, uint32_t space, GkgTerm name,
                       uint32_t meaning) {
  if (GKG_PARSER_TRY(parser,
                     gkg_tuples_add(&parser->symbols, (uint32_t[]){space, name},
                                    NULL, parser->error))) {
    GKG_APPEND(parser, parser->meanings, meaning);
  }
}

static GkgVariable new_variable(GkgParser *parser, GkgTerm name) {
  GKG_APPEND(parser, parser->variables, (GkgVariableInfo){.name = name});
  return parser->status == GKG_OK ? (GkgVariable)parser->variables.count - 1
                                  : GKG_NO_VARIABLE;
}

GkgVariable gkg_scope_variable(GkgParser *parser, GkgTerm name) {
  if (parser->status != GKG_OK) {
    return GKG_NO_VARIABLE;
  }
  // A name that a subquery projects belongs to the SELECT around it.
  const uint32_t *space = &parser->spaces.items[parser->spaces.count - 1];
  while (
      gkg_tuples_has(&parser->notes->projected, (uint32_t[]){*space, name})) {
    --space;
  }
  GkgVariable variable = gkg_parser_find(parser, *space, name);
  if (variable == GKG_NOT_FOUND) {
    variable = new_variable(parser, name);
    gkg_parser_define(parser, *space, name, variable);
  }
  return variable;
}

GkgVariable gkg_scope_hidden(GkgParser *parser, const char *role) {
  char name[48];
  snprintf(name, sizeof name, "_:%s%zu", role, parser->variables.count);
  return new_variable(parser, gkg_parser_name(parser, name, strlen(name)));
}

const char *gkg_scope_name(const GkgParser *parser, GkgVariable variable) {
  return variable < parser->variables.count
             ? gkg_terms_text(parser->notes->names,
                              parser->variables.items[variable].name)
             : "";
}

void gkg_scope_bind(GkgParser *parser, GkgVariable variable) {
  if (parser->status == GKG_OK) {
    GkgVariableInfo *info = &parser->variables.items[variable];
    GKG_APPEND(parser, parser->scope,
               (GkgScopeEntry){variable, info->in_scope});
    info->in_scope = (uint32_t)parser->scope.count;
  }
}

bool gkg_scope_has(const GkgParser *parser, size_t mark, GkgVariable variable) {
  return variable < parser->variables.count &&
         parser->variables.items[variable].in_scope > mark;
}

void gkg_scope_rewind(GkgParser *parser, size_t mark) {
  while (parser->scope.count > mark) {
    const GkgScopeEntry entry = parser->scope.items[--parser->scope.count];
    parser->variables.items[entry.variable].in_scope = entry.earlier;
  }
}

void gkg_scope_enter_select(GkgParser *parser) {
  GKG_APPEND(parser, parser->spaces,
             GKG_SPACE_FIRST_SELECT + parser->select_count++);
}

void gkg_scope_leave_select(GkgParser *parser, const GkgSelect *select) {
  if (parser->status != GKG_OK) {
    return;
  }
  const uint32_t space = parser->spaces.items[--parser->spaces.count];
  for (size_t i = 0; i < select->projection_count; ++i) {
    const GkgTerm name =
        parser->variables.items[select->projection[i].variable].name;
    if (GKG_PARSER_TRY(parser, gkg_tuples_add(&parser->notes->projected,
                                              (uint32_t[]){space, name}, NULL,
                                              parser->error))) {
      gkg_scope_bind(parser, gkg_scope_variable(parser, name));
    }
  }
}
