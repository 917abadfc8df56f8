// What SPARQL queries and rule bodies both compile to. A tree is immutable once
// built, so nodes may be shared.
#ifndef GKG_JOIN_ALGEBRA_H
#define GKG_JOIN_ALGEBRA_H

#include <gkg/term.h>

/// An index into a row of terms. One query numbers its variables from 0; those
/// that a subquery does not project get numbers of their own. A blank node in a
/// pattern is a variable too.
typedef uint32_t GkgVariable;
#define GKG_NO_VARIABLE UINT32_MAX

/// A constant, or, when `term` is GKG_ANY, a variable.
typedef struct {
  GkgTerm term;
  GkgVariable variable;
} GkgSlot;

typedef struct {
  GkgSlot slots[3]; ///< Subject, predicate, object.
} GkgAtom;

static inline GkgTerm gkg_slot_value(GkgSlot slot, const GkgTerm *row) {
  return slot.term ? slot.term : row[slot.variable];
}

static inline GkgTriple gkg_atom_triple(const GkgAtom *atom,
                                        const GkgTerm *row) {
  return (GkgTriple){gkg_slot_value(atom->slots[0], row),
                     gkg_slot_value(atom->slots[1], row),
                     gkg_slot_value(atom->slots[2], row)};
}

// The built-in calls: name as written, least and most arguments (-1: any).
// clang-format off
#define GKG_FUNCTIONS(X) \
  X(STR, 1, 1) X(LANG, 1, 1) X(LANGMATCHES, 2, 2) X(DATATYPE, 1, 1) \
  X(BOUND, 1, 1) X(IRI, 1, 1) X(BNODE, 0, 1) X(RAND, 0, 0) X(ABS, 1, 1) \
  X(CEIL, 1, 1) X(FLOOR, 1, 1) X(ROUND, 1, 1) X(CONCAT, 0, -1) \
  X(SUBSTR, 2, 3) X(STRLEN, 1, 1) X(REPLACE, 3, 4) X(UCASE, 1, 1) \
  X(LCASE, 1, 1) X(ENCODE_FOR_URI, 1, 1) X(CONTAINS, 2, 2) \
  X(STRSTARTS, 2, 2) X(STRENDS, 2, 2) X(STRBEFORE, 2, 2) X(STRAFTER, 2, 2) \
  X(YEAR, 1, 1) X(MONTH, 1, 1) X(DAY, 1, 1) X(HOURS, 1, 1) X(MINUTES, 1, 1) \
  X(SECONDS, 1, 1) X(TIMEZONE, 1, 1) X(TZ, 1, 1) X(NOW, 0, 0) X(UUID, 0, 0) \
  X(STRUUID, 0, 0) X(MD5, 1, 1) X(SHA1, 1, 1) X(SHA256, 1, 1) \
  X(SHA384, 1, 1) X(SHA512, 1, 1) X(COALESCE, 0, -1) X(IF, 3, 3) \
  X(STRLANG, 2, 2) X(STRDT, 2, 2) X(SAMETERM, 2, 2) X(ISIRI, 1, 1) \
  X(ISBLANK, 1, 1) X(ISLITERAL, 1, 1) X(ISNUMERIC, 1, 1) X(REGEX, 2, 3)
// clang-format on

typedef enum {
  GKG_OP_CONSTANT, ///< `term`
  GKG_OP_VARIABLE, ///< `variable`
  GKG_OP_OR,       ///< Two or more arguments.
  GKG_OP_AND,      ///< Two or more arguments.
  GKG_OP_NOT,
  GKG_OP_EQUAL,
  GKG_OP_NOT_EQUAL,
  GKG_OP_LESS,
  GKG_OP_LESS_EQUAL,
  GKG_OP_GREATER,
  GKG_OP_GREATER_EQUAL,
  GKG_OP_IN, ///< The first argument among the rest. NOT IN is NOT of it.
  GKG_OP_ADD,
  GKG_OP_SUBTRACT,
  GKG_OP_MULTIPLY,
  GKG_OP_DIVIDE,
  GKG_OP_PLUS,
  GKG_OP_NEGATE,
  GKG_OP_EXISTS, ///< `pattern`. NOT EXISTS is NOT of it.
  GKG_OP_CALL,   ///< The function that `term` names: a cast, or gkg:mint.
#define GKG_X(name, least, most) GKG_OP_##name,
  GKG_FUNCTIONS(GKG_X) ///< For IRI, `term` is the base IRI or GKG_ANY.
#undef GKG_X
} GkgOperator;

typedef struct GkgPattern GkgPattern;

typedef struct GkgExpr {
  GkgOperator op;
  GkgTerm term;
  GkgVariable variable;
  const GkgPattern *pattern;
  const struct GkgExpr *const *arguments;
  size_t count;
} GkgExpr;

typedef enum {
  GKG_PATH_LINK,    ///< `predicate`
  GKG_PATH_NEGATED, ///< Forwards, by any predicate but the `excluded` ones.
  GKG_PATH_INVERSE, ///< This and the next three have `left` alone.
  GKG_PATH_ZERO_OR_ONE,
  GKG_PATH_ZERO_OR_MORE,
  GKG_PATH_ONE_OR_MORE,
  GKG_PATH_SEQUENCE,
  GKG_PATH_ALTERNATIVE,
} GkgPathKind;

typedef struct GkgPath {
  GkgPathKind kind;
  GkgTerm predicate;
  const struct GkgPath *left, *right;
  const GkgTerm *excluded;
  size_t excluded_count;
} GkgPath;

typedef enum {
  GKG_AGGREGATE_COUNT,
  GKG_AGGREGATE_SUM,
  GKG_AGGREGATE_MIN,
  GKG_AGGREGATE_MAX,
  GKG_AGGREGATE_AVG,
  GKG_AGGREGATE_SAMPLE,
  GKG_AGGREGATE_GROUP_CONCAT,
} GkgAggregateKind;

/// Expressions refer to an aggregate through its `result` variable.
typedef struct {
  GkgAggregateKind kind;
  bool distinct;
  const GkgExpr *argument; ///< NULL for COUNT(*).
  GkgTerm separator;       ///< GROUP_CONCAT's, always set.
  GkgVariable result;
} GkgAggregate;

/// A variable as it stands when `expr` is NULL; otherwise (expr AS variable).
typedef struct {
  const GkgExpr *expr;
  GkgVariable variable;
} GkgBinding;

typedef struct {
  const GkgExpr *expr;
  bool descending;
} GkgOrder;

/// Its parts apply in the order they stand here.
typedef struct {
  const GkgPattern *where;
  bool grouped; ///< GROUP BY or an aggregate is present.
  const GkgBinding *keys;
  size_t key_count;
  const GkgAggregate *aggregates;
  size_t aggregate_count;
  /// When grouped, the variables of `where` that * stands for in COUNT.
  const GkgBinding *named;
  size_t named_count;
  const GkgExpr *having;        ///< May be NULL.
  const GkgPattern *values;     ///< The trailing VALUES; may be NULL.
  const GkgBinding *projection; ///< With * expanded.
  size_t projection_count;
  const GkgOrder *order; ///< Sorts before variables are dropped.
  size_t order_count;
  bool distinct;
  uint64_t offset;
  uint64_t limit; ///< UINT64_MAX for none.
} GkgSelect;

typedef enum {
  GKG_PATTERN_TRIPLE, ///< `atom`
  /// `path` from the subject of `atom` to its object. Sequences and inverses at
  /// the top of a path arrive as separate patterns.
  GKG_PATTERN_PATH,
  /// { `children` }, in written order. FILTER, BIND, OPTIONAL and MINUS occur
  /// only as children of a group, and mean what they do there in SPARQL.
  GKG_PATTERN_GROUP,
  GKG_PATTERN_FILTER,   ///< `expr`
  GKG_PATTERN_BIND,     ///< `expr` AS `slot`, a variable.
  GKG_PATTERN_OPTIONAL, ///< One child, a group.
  GKG_PATTERN_MINUS,    ///< One child, a group.
  GKG_PATTERN_UNION,    ///< Two or more children, each a group.
  GKG_PATTERN_GRAPH,    ///< `slot` names the graph; one child, a group.
  GKG_PATTERN_VALUES,   ///< `table`
  GKG_PATTERN_SELECT,   ///< `select`, a subquery or the query itself.
} GkgPatternKind;

typedef struct {
  const GkgVariable *variables;
  size_t width;
  const GkgTerm *cells; ///< Row by row; GKG_ANY for UNDEF.
  size_t height;
} GkgTable;

struct GkgPattern {
  GkgPatternKind kind;
  bool given_only; ///< A triple pattern that skips derived facts.
  GkgAtom atom;
  GkgSlot slot;
  const GkgPath *path;
  const GkgExpr *expr;
  const GkgTable *table;
  const GkgSelect *select;
  const GkgPattern *const *children;
  size_t count;
};

#endif
