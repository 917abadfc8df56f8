// Rules, read from the triples that state them.
#ifndef GKG_INFER_RULE_H
#define GKG_INFER_RULE_H

#include "infer/sources.h"
#include "sparql/parse.h"

typedef struct {
  GkgTerm name;
  GkgTerm text;   ///< Its sh:construct.
  GkgTerm label;  ///< May be GKG_ANY.
  GkgTerm graph;  ///< Where it is stated,
  GkgTerm origin; ///< in which file,
  uint32_t line;  ///< and on which line.
  uint32_t weight;
  bool possible;
  bool shipped;
  bool follows_link; ///< A gkg:LinkRule: one copy runs for each accepted link.
  bool fills_gap;
  GkgQuery *query;
  const GkgPattern *body; ///< A group.
} GkgRule;

typedef GKG_VECTOR(GkgRule) GkgRules;

/// Reads the active rules of every rule source into the engine, in an order
/// that depends on the sources alone. Refuses any that is malformed or unsafe.
GKG_NODISCARD GkgStatus gkg_rules_load(GkgEngine *engine, GkgError *error);

void gkg_rules_free(GkgRules *rules);

/// Refuses a rule that uses what rules may not, or a variable that nothing
/// binds. Sets its `body`.
GKG_NODISCARD GkgStatus gkg_rule_check(const GkgEngine *engine, GkgRule *rule,
                                       GkgError *error);

/// Appends the rule's short name, or its label or place if it has none.
void gkg_rule_spell(const GkgEngine *engine, const GkgRule *rule,
                    GkgBuffer *out);

/// Fails with "rule NAME " and the message, at the rule's place.
GKG_PRINTF(5)
GkgStatus gkg_rule_refuse(const GkgEngine *engine, const GkgRule *rule,
                          GkgError *error, const char *help, const char *format,
                          ...);

#endif
