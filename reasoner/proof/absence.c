// Why a fact does not hold: what blocks it, and where each rule for it fails.
#include "proof/explain.h"

#include "infer/fire.h"
#include "infer/guard.h"
#include "store/mint.h"

enum { DEEPEST = 2, MOST_ATTEMPTS = 16, MOST_ASSERTIONS = 8 };

typedef struct {
  GkgExplainer *explainer;
  GkgEngine *engine;
  GkgTriple pattern;
  size_t depth;
  GkgSteps steps;
  size_t attempts;
} Inquiry;

static GkgStatus inquire(GkgExplainer *explainer, GkgTriple pattern,
                         size_t depth, GkgStep *step);

static GkgStatus say(Inquiry *inquiry, GkgStep step) {
  return gkg_steps_say(inquiry->explainer, &inquiry->steps, step);
}

static GkgStatus add_message(void *context, GkgTriple triple) {
  const Inquiry *inquiry = context;
  gkg_buffer_add_text(&inquiry->explainer->text,
                      gkg_terms_text(inquiry->engine->terms, triple.object));
  return GKG_OK;
}

/// Finds the report on a blocked statement among the computed facts.
static GkgStatus add_block_message(Inquiry *inquiry, GkgTriple statement) {
  GkgStore *store = inquiry->engine->store;
  const GkgTuples *computed = &inquiry->engine->given.computed;
  for (uint32_t i = 0; i < computed->count; ++i) {
    const GkgTriple fact = gkg_triple_at(computed, i);
    const GkgTerm node = fact.subject;
    if (fact.predicate == GKG_RDF_SUBJECT && fact.object == statement.subject &&
        gkg_store_has(store,
                      (GkgTriple){node, GKG_RDF_PREDICATE, statement.predicate},
                      GKG_VIEW_NOW) &&
        gkg_store_has(store,
                      (GkgTriple){node, GKG_RDF_OBJECT, statement.object},
                      GKG_VIEW_NOW)) {
      return gkg_store_scan(store, (GkgTriple){node, GKG_GKG_MESSAGE, 0},
                            GKG_VIEW_NOW, add_message, inquiry,
                            inquiry->explainer->error);
    }
  }
  return GKG_OK;
}

/// A match is asserted, so it must have been kept out.
static GkgStatus account_for_assertion(void *context, const GkgQuad *quad) {
  Inquiry *inquiry = context;
  const GkgEngine *engine = inquiry->engine;
  GkgBuffer *text = &inquiry->explainer->text;
  GkgStep step = {GKG_STEP_NOTE,
                  .origin = gkg_terms_text(engine->terms, quad->origin),
                  .line = quad->line};
  if (inquiry->steps.count == MOST_ASSERTIONS) {
    return GKG_OK;
  }
  gkg_engine_spell_triple(engine, quad->triple, text);
  if (gkg_tuples_has(&engine->given.blocked, GKG_TUPLE(quad->triple))) {
    step.kind = GKG_STEP_BLOCKED;
    gkg_buffer_add_text(text, " is asserted, but ");
    GKG_TRY(add_block_message(inquiry, quad->triple));
  } else {
    gkg_buffer_add_text(text, gkg_sources_in_default(engine, quad->graph)
                                  ? " was asserted, but has expired"
                                  : " is asserted outside the default graph");
  }
  return say(inquiry, step);
}

static GkgTerm conclusion_of(GkgTriple pattern) {
  return pattern.predicate == GKG_RDF_TYPE ? pattern.object : pattern.predicate;
}

static GkgStatus account_for_guards(Inquiry *inquiry) {
  const GkgEngine *engine = inquiry->engine;
  const GkgTriple pattern = inquiry->pattern;
  const bool is_link = gkg_links_kinds(&engine->links, pattern.predicate);
  GkgBuffer *text = &inquiry->explainer->text;
  GkgTerm last = GKG_ANY;
  for (size_t i = 0; i < engine->program.guards.count; ++i) {
    const GkgGuard guard = engine->program.guards.items[i];
    const bool applies = is_link ? guard.conclusion == pattern.object &&
                                       guard.evidence == pattern.subject
                                 : guard.conclusion == conclusion_of(pattern);
    if (!applies || !guard.evidence || guard.evidence == last) {
      continue;
    }
    if (!last) {
      gkg_engine_spell(engine, guard.conclusion, text);
    }
    gkg_buffer_add_text(text, last ? ", " : " does not follow from ");
    gkg_engine_spell(engine, guard.evidence, text);
    last = guard.evidence;
  }
  const char *joiner = ", except by ";
  for (size_t i = 0; last && i < engine->rules.count; ++i) {
    const GkgRule *rule = &engine->rules.items[i];
    if (gkg_rule_licenses(engine, rule, conclusion_of(pattern))) {
      gkg_buffer_add_text(text, joiner);
      gkg_rule_spell(engine, rule, text);
      joiner = " or ";
    }
  }
  return last ? say(inquiry, (GkgStep){GKG_STEP_BLOCKED}) : GKG_OK;
}

/// The attempt of one clause, a part of its body at a time.
typedef struct {
  Inquiry *inquiry;
  const GkgClause *clause;
  size_t width;
  GKG_VECTOR(const GkgPattern *) parts;
  GkgTerm *seeds;   ///< What the question fixes.
  GkgTerm *witness; ///< A solution of the parts that hold.
  bool *marks;      ///< Which of them it fixes.
} Attempt;

/// Lists the body's parts. Nested groups are opened, and filters come last in
/// each.
static GkgStatus list_parts(Attempt *attempt, const GkgPattern *group) {
  GkgError *error = attempt->inquiry->explainer->error;
  for (int filters = 0; filters < 2; ++filters) {
    for (size_t i = 0; i < group->count; ++i) {
      const GkgPattern *child = group->children[i];
      if ((child->kind == GKG_PATTERN_FILTER) == filters) {
        GKG_TRY(child->kind == GKG_PATTERN_GROUP
                    ? list_parts(attempt, child)
                    : GKG_PUSH(attempt->parts, error, child));
      }
    }
  }
  return GKG_OK;
}

static GkgStatus keep_witness(void *context, const GkgTerm *row) {
  Attempt *attempt = context;
  memcpy(attempt->witness, row, attempt->width * sizeof *row);
  return GKG_STOP;
}

/// GKG_STOP if the first `count` parts have a solution.
static GkgStatus solve_parts(Attempt *attempt, size_t count) {
  GkgEngine *engine = attempt->inquiry->engine;
  GkgRun run =
      gkg_engine_run(engine, GKG_VIEW_NOW, attempt->inquiry->explainer->error);
  run.sink = keep_witness;
  run.context = attempt;
  for (size_t i = 0; i < attempt->width; ++i) {
    attempt->marks[i] = attempt->seeds[i] != GKG_ANY;
  }
  const GkgPattern group = {GKG_PATTERN_GROUP, .children = attempt->parts.items,
                            .count = count};
  const GkgPlanRequest request = {engine->store, &group, attempt->width,
                                  attempt->marks};
  GkgPlan *plan = NULL;
  GKG_TRY(gkg_plan_new(&request, &plan, run.error));
  const GkgStatus status = gkg_plan_run(plan, &run, attempt->seeds);
  gkg_plan_free(plan);
  return status;
}

/// Says so if the filter at `place` is an error on the witness, which then
/// fails its negation too. This fixes the seeds to the witness.
static GkgStatus add_any_error(Attempt *attempt, size_t place) {
  const GkgPattern *filter = attempt->parts.items[place];
  const GkgExpr negation = {GKG_OP_NOT, .arguments = &filter->expr, .count = 1};
  const GkgPattern opposite = {GKG_PATTERN_FILTER, .expr = &negation};
  memcpy(attempt->seeds, attempt->witness, attempt->width * sizeof(GkgTerm));
  attempt->parts.items[place] = &opposite;
  const GkgStatus status = solve_parts(attempt, place + 1);
  attempt->parts.items[place] = filter;
  if (status == GKG_OK) {
    gkg_buffer_add_text(&attempt->inquiry->explainer->text,
                        ", with a type error: a value is missing, or of the "
                        "wrong type, such as text for a number");
  }
  return status == GKG_STOP ? GKG_OK : status;
}

static GkgStatus blame(Attempt *attempt, size_t place, GkgSteps *steps) {
  const GkgPattern *part = attempt->parts.items[place];
  Inquiry *inquiry = attempt->inquiry;
  GkgExplainer *explainer = inquiry->explainer;
  if (part->kind == GKG_PATTERN_TRIPLE) {
    GkgStep step;
    GKG_TRY(inquire(explainer, gkg_atom_triple(&part->atom, attempt->witness),
                    inquiry->depth + 1, &step));
    return GKG_PUSH(*steps, explainer->error, step);
  }
  const GkgPhraser phraser =
      gkg_explainer_phraser(explainer, attempt->clause->rule, attempt->witness);
  gkg_phrase(&phraser, part);
  if (part->kind == GKG_PATTERN_FILTER) {
    GKG_TRY(add_any_error(attempt, place));
  }
  return gkg_steps_say(explainer, steps, (GkgStep){GKG_STEP_FAILED});
}

/// A minted node in the question fixes the keys that it was made from.
static void seed_from_mints(Attempt *attempt) {
  for (size_t i = 0; i < attempt->parts.count; ++i) {
    const GkgPattern *part = attempt->parts.items[i];
    GkgTerm keys[GKG_MINT_MAX_KEYS];
    if (part->kind != GKG_PATTERN_BIND || part->expr->op != GKG_OP_CALL ||
        part->expr->term != GKG_GKG_MINT ||
        gkg_mint_keys(attempt->inquiry->engine->terms,
                      attempt->seeds[part->slot.variable],
                      keys) != part->expr->count) {
      continue;
    }
    for (size_t k = 0; k < part->expr->count; ++k) {
      const GkgExpr *key = part->expr->arguments[k];
      if (key->op == GKG_OP_VARIABLE && !attempt->seeds[key->variable]) {
        attempt->seeds[key->variable] = keys[k];
      }
    }
  }
}

static GkgStatus find_failure(Attempt *attempt, GkgSteps *steps) {
  GkgExplainer *explainer = attempt->inquiry->explainer;
  GKG_TRY(list_parts(attempt, attempt->clause->body));
  seed_from_mints(attempt);
  memcpy(attempt->witness, attempt->seeds, attempt->width * sizeof(GkgTerm));
  for (size_t i = 0; i < attempt->parts.count; ++i) {
    const GkgStatus status = solve_parts(attempt, i + 1);
    if (status != GKG_STOP) {
      GKG_TRY(status);
      return blame(attempt, i, steps);
    }
  }
  gkg_buffer_add_text(&explainer->text,
                      "its body holds, but leaves the conclusion incomplete or "
                      "forbidden");
  return gkg_steps_say(explainer, steps, (GkgStep){GKG_STEP_FAILED});
}

static GkgStatus try_head(Inquiry *inquiry, const GkgClause *clause,
                          const GkgHead *head) {
  GkgExplainer *explainer = inquiry->explainer;
  const size_t width = clause->rule->query->variable_count;
  Attempt attempt = {inquiry, clause, width,
                     .seeds = calloc(width * 3 + 1, sizeof(GkgTerm))};
  if (!attempt.seeds) {
    return GKG_OUT_OF_MEMORY(explainer->error);
  }
  attempt.witness = attempt.seeds + width;
  attempt.marks = (bool *)(attempt.witness + width);
  GkgStatus status = GKG_OK;
  if (gkg_atom_bind(&head->atom, inquiry->pattern, attempt.seeds) &&
      ++inquiry->attempts <= MOST_ATTEMPTS) {
    GkgStep step = {GKG_STEP_ATTEMPT};
    GkgSteps reasons = {0};
    gkg_step_cite(inquiry->engine, clause->rule, &step);
    if (head->dropped) {
      gkg_buffer_add_text(&explainer->text,
                          "a guard keeps this rule from concluding it");
      status = gkg_steps_say(explainer, &reasons, (GkgStep){GKG_STEP_BLOCKED});
    } else {
      status = find_failure(&attempt, &reasons);
    }
    status = gkg_steps_attach(explainer, status, &reasons, &step);
    status = status == GKG_OK ? GKG_PUSH(inquiry->steps, explainer->error, step)
                              : status;
  }
  free(attempt.parts.items);
  free(attempt.seeds);
  return status;
}

static GkgStatus try_rules(Inquiry *inquiry) {
  const GkgProgram *program = &inquiry->engine->program;
  for (size_t i = 0; i < program->clauses.count; ++i) {
    const GkgClause *clause = &program->clauses.items[i];
    for (size_t k = 0; k < clause->head_count; ++k) {
      GKG_TRY(try_head(inquiry, clause, &clause->heads[k]));
    }
  }
  GkgBuffer *text = &inquiry->explainer->text;
  if (inquiry->attempts > MOST_ATTEMPTS) {
    gkg_buffer_printf(text, "%zu more rules fail too",
                      inquiry->attempts - MOST_ATTEMPTS);
  } else if (!inquiry->attempts) {
    gkg_buffer_add_text(text, inquiry->steps.count
                                  ? "no rule derives it"
                                  : "no source asserts it and no rule derives "
                                    "it");
  }
  return text->length ? say(inquiry, (GkgStep){GKG_STEP_NOTE}) : GKG_OK;
}

static GkgStatus inquire(GkgExplainer *explainer, GkgTriple pattern,
                         size_t depth, GkgStep *step) {
  Inquiry inquiry = {explainer, explainer->support->engine, pattern, depth};
  *step = (GkgStep){GKG_STEP_MISSING, pattern};
  if (depth > DEEPEST) {
    return GKG_OK;
  }
  GkgStatus status =
      gkg_quads_scan(&inquiry.engine->store->quads, pattern, GKG_ANY,
                     account_for_assertion, &inquiry, explainer->error);
  status = status == GKG_OK ? account_for_guards(&inquiry) : status;
  status = status == GKG_OK ? try_rules(&inquiry) : status;
  return gkg_steps_attach(explainer, status, &inquiry.steps, step);
}

GkgStatus gkg_explain_absence(GkgExplainer *explainer, GkgTriple pattern,
                              GkgStep *step) {
  return inquire(explainer, pattern, 0, step);
}
