// The ontology's tables for merging and comparing reports.
#ifndef GKG_FLEET_POLICY_H
#define GKG_FLEET_POLICY_H

#include <gkg/source.h>

typedef struct GkgPolicy GkgPolicy;

/// Builds the tables from the ontology, which `reader` sends. Read them once,
/// for all hosts.
GKG_NODISCARD GkgStatus gkg_policy_read(GkgPolicy **policy, GkgReader reader,
                                        void *context, GkgError *error);

/// Releases `policy`, which may be NULL.
void gkg_policy_free(GkgPolicy *policy);

typedef struct GkgWord {
  const char *text;
  const struct GkgWord *next;
} GkgWord;

/// What ontology/reports.ttl and the other files say about one term.
typedef struct {
  const char *iri;
  // Of a property.
  bool single, reading, from_one_source;
  const char *rank_ceiling; ///< A kind of evidence, or NULL.
  const char *usual;        ///< What its absence means, or NULL.
  const char *signals;      ///< A kind of change, or NULL.
  double tolerance, least_change;
  const GkgWord *ignored_words, *disproved_by;
  const GkgWord *failing; ///< If there are any, no other value is a change.
  // Of a row of the Xid table, and of its class.
  const char *code, *code_class, *health;
  // Of a kind of change.
  bool is_change;
  const GkgWord *concerns;
  // Of a kind of evidence.
  double rank;
  // Of a vendor family.
  const GkgWord *prefixes;
  bool paired_by_name;
} GkgTermPolicy;

/// Never NULL: a term that the ontology is silent on has all zeros.
const GkgTermPolicy *gkg_policy_of(const GkgPolicy *policy, const char *iri);

/// The family that a vendor's or model's name starts with, or NULL.
const GkgTermPolicy *gkg_policy_family(const GkgPolicy *policy,
                                       const char *name);

bool gkg_words_hold(const GkgWord *words, const char *text);

/// Reads a plain decimal number, whatever the locale.
bool gkg_number_read(const char *text, double *number);

/// Whether two values of a property differ only by rounding or spelling.
bool gkg_values_agree(const GkgTermPolicy *property, const GkgNode *left,
                      const GkgNode *right);

/// Whether the words of `part` appear in `whole`, together and in order.
bool gkg_name_holds(const GkgTermPolicy *property, const char *whole,
                    const char *part);

#endif
