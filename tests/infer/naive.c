#include "infer/naive.h"

#include "check.h"

#include <gkg/step.h>

static int pick(uint64_t *seed, int bound) {
  return (int)random_below(seed, (uint32_t)bound);
}

/// A predicate below `end` that is no class, or any for `classes`.
static int pick_predicate(uint64_t *seed, int end, bool classes) {
  const int predicate = pick(seed, end);
  return is_class(predicate) && !classes ? predicate - 1 : predicate;
}

static int pick_bound(uint64_t *seed, const bool *bound) {
  const int variable = pick(seed, VARIABLES);
  for (int i = 0; i < VARIABLES && pick(seed, 8); ++i) {
    if (bound[(variable + i) % VARIABLES]) {
      return FIRST_VARIABLE + (variable + i) % VARIABLES;
    }
  }
  return pick(seed, NODES);
}

static Part random_binder(uint64_t *seed, int level, bool *bound) {
  const PartKind kind = pick(seed, 3) ? MATCH : (PartKind)pick(seed, EXISTS);
  Part part = {kind == COUNTED && !level ? MATCH : kind};
  const int end = part.kind == COUNTED ? level * 3 : level * 3 + 3;
  part.predicate = pick_predicate(seed, end, part.kind == MATCH);
  part.other = pick_predicate(seed, end, false);
  const int subject = pick(seed, VARIABLES);
  const int step = part.kind == COUNTED ? 1 + pick(seed, 2) : pick(seed, 5);
  const int object = (subject + step) % VARIABLES;
  part.subject = FIRST_VARIABLE + subject;
  bound[subject] = true;
  if (!is_class(part.predicate)) {
    const bool constant = part.kind != COUNTED && !pick(seed, 6);
    part.object = constant ? pick(seed, NODES) : FIRST_VARIABLE + object;
    bound[object] |= !constant;
  }
  return part;
}

static Part random_test(uint64_t *seed, int level, const Rule *rule,
                        const bool *bound) {
  Part part = {(PartKind)(EXISTS + pick(seed, PART_KINDS - EXISTS)),
               rule->parts[pick(seed, rule->part_count)].subject};
  part.subject = part.subject < 0 ? part.subject : rule->parts[0].subject;
  if (!level && part.kind > EXISTS && part.kind < GAP) {
    part.kind = EXISTS;
  }
  part.predicate =
      part.kind == GAP
          ? rule->heads[0].predicate
          : pick_predicate(
                seed, part.kind == EXISTS || !level ? level * 3 + 3 : level * 3,
                part.kind != UNMATCHED && part.kind != DIFFERENT);
  const bool local =
      part.kind == UNMATCHED || (part.kind != DIFFERENT && pick(seed, 2));
  if (!is_class(part.predicate)) {
    part.object = local ? LOCAL : pick_bound(seed, bound);
  }
  return part;
}

static Rule random_rule(uint64_t *seed) {
  const int level = pick(seed, 3);
  bool bound[VARIABLES] = {false};
  Rule rule = {.head_count = 1 + !pick(seed, 4),
               .weight_percent = pick(seed, 2) ? 100 : 80 + pick(seed, 20)};
  for (int binders = 1 + pick(seed, 3); rule.part_count < binders;) {
    rule.parts[rule.part_count++] = random_binder(seed, level, bound);
  }
  for (int i = 0; i < rule.head_count; ++i) {
    // A second head may lie on a higher level than the first.
    const int predicate =
        level * 3 + pick(seed, i ? PREDICATES - level * 3 : 3);
    rule.heads[i] = (Part){MATCH, pick_bound(seed, bound), predicate};
    rule.heads[i].object = is_class(predicate) ? 0 : pick_bound(seed, bound);
  }
  for (int tests = pick(seed, 3); tests > 0; --tests) {
    const Part test = random_test(seed, level, &rule, bound);
    rule.parts[rule.part_count++] = test;
  }
  return rule;
}

RuleSet random_rules(uint64_t *seed) {
  RuleSet set = {.count = 1 + pick(seed, MOST_RULES)};
  for (int i = 0; i < set.count; ++i) {
    Rule *rule = &set.rules[i];
    *rule = random_rule(seed);
    bool gap = false;
    for (int k = 0; k < rule->part_count; ++k) {
      set.has_path |= rule->parts[k].kind == PATH;
      gap |= rule->parts[k].kind == GAP;
    }
    // In a gap-filling rule, every NOT EXISTS on a head's predicate is a gap.
    for (int k = 0; k < rule->part_count && gap; ++k) {
      if (rule->parts[k].kind == NOT_EXISTS) {
        rule->parts[k].kind = MINUS;
      }
    }
  }
  return set;
}

static void write_slot(int slot, int position, GkgBuffer *out) {
  if (slot == LOCAL) {
    gkg_buffer_printf(out, "?local%d", position);
  } else if (slot < 0) {
    gkg_buffer_printf(out, "?v%d", -slot);
  } else {
    gkg_buffer_printf(out, slot < NODES ? ":n%d" : "%d",
                      slot < NODES ? slot : slot - NODES);
  }
}

static void write_atom(Part part, int position, GkgBuffer *out) {
  write_slot(part.subject, position, out);
  gkg_buffer_printf(out, is_class(part.predicate) ? " a :C%d" : " :p%d%s ",
                    part.predicate, part.kind == PATH ? "+" : "");
  if (!is_class(part.predicate)) {
    write_slot(part.object, position, out);
  }
}

void write_fact(int subject, int predicate, int object, GkgBuffer *out) {
  write_atom((Part){MATCH, subject, predicate, object}, 0, out);
}

static void write_part(Part part, int position, GkgBuffer *out) {
  static const char *const openings[PART_KINDS] = {
      [EITHER] = "{ ",
      [EXISTS] = "FILTER EXISTS { ",
      [MINUS] = "MINUS { ",
      [NOT_EXISTS] = "FILTER NOT EXISTS { ",
      [GAP] = "FILTER NOT EXISTS { ",
      [UNMATCHED] = "OPTIONAL { "};
  if (part.kind == COUNTED) {
    gkg_buffer_printf(out,
                      "{ SELECT ?v%d (COUNT(?each) AS ?v%d) "
                      "{ ?v%d :p%d ?each } GROUP BY ?v%d }",
                      -part.subject, -part.object, -part.subject,
                      part.predicate, -part.subject);
  } else if (part.kind == DIFFERENT) {
    gkg_buffer_printf(out, "FILTER (?v%d != ", -part.subject);
    write_slot(part.object, position, out);
    gkg_buffer_add_text(out, ")");
  } else {
    gkg_buffer_add_text(out, openings[part.kind] ? openings[part.kind] : "");
    write_atom(part, position, out);
    if (part.kind == EITHER) {
      part.predicate = part.other;
      gkg_buffer_add_text(out, " } UNION { ");
      write_atom(part, position, out);
    }
    gkg_buffer_add_text(out, openings[part.kind] ? " }" : "");
  }
  if (part.kind == UNMATCHED) {
    gkg_buffer_printf(out, " FILTER (!BOUND(?local%d))", position);
  }
  gkg_buffer_add_text(out, " . ");
}

void write_rules(const RuleSet *set, GkgBuffer *turtle) {
  for (int i = 0; i < set->count; ++i) {
    const Rule *rule = &set->rules[i];
    gkg_buffer_printf(turtle, ":r%d gkg:weight %d.%02d ; ", i,
                      rule->weight_percent / 100, rule->weight_percent % 100);
    for (int k = 0; k < rule->part_count; ++k) {
      gkg_buffer_add_text(
          turtle, rule->parts[k].kind == GAP ? "gkg:fillsGap true ; " : "");
    }
    gkg_buffer_add_text(turtle, "sh:construct 'CONSTRUCT { ");
    for (int k = 0; k < rule->head_count; ++k) {
      write_part(rule->heads[k], 0, turtle);
    }
    gkg_buffer_add_text(turtle, "} WHERE { ");
    for (int k = 0; k < rule->part_count; ++k) {
      write_part(rule->parts[k], k, turtle);
    }
    gkg_buffer_add_text(turtle, "}' .\n");
  }
}

static uint32_t larger(uint32_t a, uint32_t b) {
  return a > b ? a : b;
}

static uint32_t smaller(uint32_t a, uint32_t b) {
  return a < b ? a : b;
}

static uint32_t best_match(const Facts *facts, int subject, int predicate,
                           int object) {
  uint32_t best = 0;
  for (int term = 0; subject < NODES && term < TERMS; ++term) {
    if (object == LOCAL || object == term) {
      best = larger(best, facts->of[subject][predicate][term]);
    }
  }
  return best;
}

static bool reaches(const Facts *facts, int from, int predicate, int to,
                    int steps) {
  bool found = best_match(facts, from, predicate, to);
  for (int via = 0; via < NODES && steps && !found; ++via) {
    found = best_match(facts, from, predicate, via) &&
            reaches(facts, via, predicate, to, steps - 1);
  }
  return found;
}

static uint32_t count_worth(const Facts *facts, int subject, int predicate,
                            int object) {
  int count = 0;
  uint32_t weakest = GKG_CERTAIN;
  for (int term = 0; term < TERMS; ++term) {
    const uint32_t worth = best_match(facts, subject, predicate, term);
    count += worth > 0;
    weakest = worth ? smaller(weakest, worth) : weakest;
  }
  return count && object == NODES + count ? weakest : 0;
}

static int value_of(int slot, const int *values) {
  return slot < 0 && slot != LOCAL ? values[slot - FIRST_VARIABLE] : slot;
}

static uint32_t part_worth(Part part, const int *values, const Facts *facts,
                           const Facts *asserted) {
  const int subject = value_of(part.subject, values);
  const int object = value_of(part.object, values);
  const uint32_t best = best_match(part.kind == GAP ? asserted : facts, subject,
                                   part.predicate, object);
  switch (part.kind) {
  case MATCH:
  case EXISTS:
    return best;
  case EITHER:
    return larger(best, best_match(facts, subject, part.other, object));
  case PATH:
    return reaches(facts, subject, part.predicate, object, NODES) * GKG_CERTAIN;
  case COUNTED:
    return count_worth(facts, subject, part.predicate, object);
  case DIFFERENT:
    return (subject != object) * GKG_CERTAIN;
  default:
    return best ? 0 : GKG_CERTAIN;
  }
}

/// Tries every value of the variables from `next` on; true if a fact gained.
static bool apply(const Rule *rule, int *values, int next, Facts *facts,
                  const Facts *asserted) {
  bool gained = false;
  uint32_t worth = GKG_CERTAIN;
  for (int i = 0; i < rule->part_count && worth; ++i) {
    const Part part = rule->parts[i];
    const int last =
        (int)larger((uint32_t)(part.subject - LOCAL),
                    part.object < 0 ? (uint32_t)(part.object - LOCAL) : 0);
    if (last <= next) {
      worth = smaller(worth, part_worth(part, values, facts, asserted));
    }
  }
  for (int term = 0; worth && next < VARIABLES && term < TERMS; ++term) {
    values[next] = term;
    gained |= apply(rule, values, next + 1, facts, asserted);
  }
  worth = worth * (uint32_t)rule->weight_percent / 100;
  for (int i = 0; next == VARIABLES && i < rule->head_count; ++i) {
    const Part head = rule->heads[i];
    const int subject = value_of(head.subject, values);
    if (subject < NODES) {
      uint32_t *held =
          &facts->of[subject][head.predicate][value_of(head.object, values)];
      gained |= worth > *held;
      *held = larger(*held, worth);
    }
  }
  return gained;
}

Facts naive_closure(const RuleSet *set, const Facts *asserted) {
  Facts facts = *asserted;
  int values[VARIABLES] = {0};
  for (int level = 0; level < PREDICATES / 3; ++level) {
    for (bool gained = true; gained;) {
      gained = false;
      for (int i = 0; i < set->count; ++i) {
        if (set->rules[i].heads[0].predicate / 3 == level) {
          gained |= apply(&set->rules[i], values, 0, &facts, asserted);
        }
      }
    }
  }
  return facts;
}
