// BUT_NOT: a rule whose body can depend on forbidden evidence may not derive
// the guarded conclusion.
#ifndef GKG_INFER_GUARD_H
#define GKG_INFER_GUARD_H

#include "infer/program.h"

/// Lists the guards that gkg:doesNotEqual, gkg:butNot and gkg:AssertedOnly
/// state.
GKG_NODISCARD GkgStatus gkg_guards_load(GkgEngine *engine, GkgError *error);

/// Drops and reports each head that breaks a guard, and refuses a rule that
/// reads or writes confidence scores.
GKG_NODISCARD GkgStatus gkg_guards_apply(GkgEngine *engine, GkgError *error);

/// Says whether a head with a variable predicate or class may derive `triple`,
/// and reports it if not.
GKG_NODISCARD GkgStatus gkg_guards_allow(GkgEngine *engine,
                                         const GkgClause *clause,
                                         GkgTriple triple, bool *allowed,
                                         GkgError *error);

/// Whether `rule` is shipped, and declared to license `conclusion`.
bool gkg_rule_licenses(const GkgEngine *engine, const GkgRule *rule,
                       GkgTerm conclusion);

#endif
