// SPARQL 1.1 query text to algebra.
#ifndef GKG_SPARQL_PARSE_H
#define GKG_SPARQL_PARSE_H

#include "join/algebra.h"
#include "store/spell.h"
#include "store/terms.h"

typedef enum {
  GKG_FORM_SELECT,
  GKG_FORM_ASK,
  GKG_FORM_CONSTRUCT,
  GKG_FORM_DESCRIBE,
} GkgForm;

typedef struct {
  GkgForm form;
  /// Always a GKG_PATTERN_SELECT. CONSTRUCT projects its template's variables,
  /// DESCRIBE its own, and ASK none.
  const GkgPattern *root;
  /// Without the "?". The names of those that the text does not name as
  /// variables (blank nodes, path steps, aggregates) start with "_:".
  const char *const *variable_names;
  size_t variable_count;
  /// CONSTRUCT's template. Its blank nodes are constants of kind GKG_BLANK.
  const GkgAtom *template_atoms;
  size_t template_count;
  const GkgSlot *described;
  size_t described_count;
  const GkgTerm *from, *from_named;
  size_t from_count, from_named_count;
  GkgPrefixes prefixes; ///< Those in force, the predeclared ones included.
  bool uses_service;    ///< Parsed as an empty group, and never run.
  /// The first function called that gkg_expr_knows does not, or GKG_ANY.
  GkgTerm unknown_function;
  GkgArena arena; ///< Holds all of the above.
} GkgQuery;

typedef struct {
  const char *text; ///< UTF-8.
  size_t length;
  const char *name; ///< For errors.
  const char *base; ///< May be NULL.
  GkgPrefixes prefixes;
} GkgQueryText;

/// A syntax error comes with its line, column, excerpt and caret.
GKG_NODISCARD GkgStatus gkg_query_parse(GkgTerms *terms,
                                        const GkgQueryText *text,
                                        GkgQuery **query, GkgError *error);
void gkg_query_free(GkgQuery *query);

#endif
