// Random stratified rule sets over a tiny universe, and their meaning found by
// trying every assignment. It shares no code with the engine.
#ifndef GKG_TESTS_INFER_NAIVE_H
#define GKG_TESTS_INFER_NAIVE_H

#include "base/buffer.h"

enum {
  NODES = 4,
  TERMS = NODES + 21, ///< The nodes, then the integers from 0.
  PREDICATES = 9,     ///< Three to a level. Every third is a class.
  MOST_PARTS = 5,
  MOST_RULES = 9,
  VARIABLES = 3,
};

/// A slot from 0 is a term; these stand for variables.
enum { FIRST_VARIABLE = -VARIABLES, LOCAL = FIRST_VARIABLE - 1 };

typedef enum {
  MATCH,
  EITHER,  ///< A UNION of `predicate` and `other`.
  PATH,    ///< One or more steps.
  COUNTED, ///< The object is how many objects the subject has.
  EXISTS,
  NOT_EXISTS,
  MINUS,
  UNMATCHED, ///< OPTIONAL, then !BOUND.
  GAP,       ///< NOT EXISTS among the asserted facts.
  DIFFERENT,
  PART_KINDS,
} PartKind;

typedef struct {
  PartKind kind;
  int subject, predicate, object, other;
} Part;

typedef struct {
  Part heads[2];
  int head_count;
  Part parts[MOST_PARTS];
  int part_count;
  int weight_percent;
} Rule;

typedef struct {
  Rule rules[MOST_RULES];
  int count;
  bool has_path;
} RuleSet;

/// Confidence in millionths; 0 where the fact does not hold. A class's members
/// have the object 0.
typedef struct {
  uint32_t of[NODES][PREDICATES][TERMS];
} Facts;

static inline bool is_class(int predicate) {
  return predicate % 3 == 2;
}

RuleSet random_rules(uint64_t *seed);
void write_rules(const RuleSet *set, GkgBuffer *turtle);
void write_fact(int subject, int predicate, int object, GkgBuffer *out);
Facts naive_closure(const RuleSet *set, const Facts *asserted);

#endif
