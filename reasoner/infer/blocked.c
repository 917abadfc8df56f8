// The gkg:Blocked nodes that say what a guard stopped, where and why.
#include "infer/engine.h"

#include "store/mint.h"

typedef struct {
  GkgEngine *engine;
  GkgError *error;
  GkgTerm node;
  GkgBuffer text;
} Report;

static GkgStatus say(Report *report, GkgTerm predicate, GkgTerm object) {
  const GkgTriple triple = {report->node, predicate, object};
  const GkgCause cause = {"a guard stopped a statement or a rule"};
  return object
             ? gkg_given_compute(report->engine, triple, cause, report->error)
             : GKG_OK;
}

/// Says the text gathered so far, and empties it.
static GkgStatus say_text(Report *report, GkgTerm predicate) {
  GkgTerm text = GKG_ANY;
  GKG_TRY(gkg_buffer_status(&report->text, report->error));
  GKG_TRY(gkg_terms_add_literal(report->engine->terms, report->text.data,
                                report->text.length, GKG_XSD_STRING, 0, &text,
                                report->error));
  gkg_buffer_truncate(&report->text, 0);
  return say(report, predicate, text);
}

static GkgStatus say_place(Report *report, GkgTerm origin, uint32_t line) {
  gkg_buffer_add_text(&report->text,
                      gkg_terms_text(report->engine->terms, origin));
  if (line) {
    gkg_buffer_printf(&report->text, ":%u", line);
  }
  return say_text(report, GKG_GKG_LOCATION);
}

static GkgStatus say_quad_place(void *report, const GkgQuad *quad) {
  return say_place(report, quad->origin, quad->line);
}

/// Says where `statement` is asserted, or what it was computed from.
static GkgStatus say_places(Report *report, GkgTriple statement) {
  const GkgCause *cause = gkg_given_cause(report->engine, statement);
  if (cause && cause->rule) {
    return say_place(report, cause->rule->origin, cause->rule->line);
  }
  if (cause && cause->premise_count) {
    return say_places(report, cause->premises[0]);
  }
  return gkg_quads_scan(&report->engine->store->quads, statement, GKG_ANY,
                        say_quad_place, report, report->error);
}

static GkgStatus say_why(Report *report, const GkgBlock *block) {
  GkgBuffer *text = &report->text;
  GKG_TRY(say(report, GKG_RDF_TYPE, GKG_GKG_BLOCKED));
  gkg_buffer_add_text(text, block->code);
  GKG_TRY(say_text(report, GKG_GKG_CODE));
  gkg_engine_spell(report->engine, block->protects[0], text);
  gkg_buffer_printf(text, " %s", block->between);
  if (block->protects[1]) {
    gkg_buffer_add_char(text, ' ');
    gkg_engine_spell(report->engine, block->protects[1], text);
  }
  GKG_TRY(say_text(report, GKG_GKG_MESSAGE));
  GKG_TRY(say(report, GKG_GKG_PROTECTS, block->protects[0]));
  return say(report, GKG_GKG_PROTECTS, block->protects[1]);
}

static GkgStatus describe(Report *report, const GkgBlock *block) {
  GkgEngine *engine = report->engine;
  const GkgTriple statement = block->statement;
  const GkgTerm of_statement[] = {GKG_GKG_BLOCKED, statement.subject,
                                  statement.predicate, statement.object};
  const GkgTerm of_rule[] = {GKG_GKG_BLOCKED,
                             block->rule ? block->rule->name : GKG_ANY,
                             block->conclusion};
  GKG_TRY(statement.subject
              ? gkg_mint(engine->terms, of_statement, GKG_COUNT(of_statement),
                         &report->node, report->error)
              : gkg_mint(engine->terms, of_rule, GKG_COUNT(of_rule),
                         &report->node, report->error));
  // One report is enough where several guards stop the same thing.
  const GkgTriple typed = {report->node, GKG_RDF_TYPE, GKG_GKG_BLOCKED};
  if (gkg_given_cause(engine, typed)) {
    return GKG_OK;
  }
  GKG_TRY(say_why(report, block));
  GKG_TRY(say(report, GKG_RDF_SUBJECT, statement.subject));
  GKG_TRY(say(report, GKG_RDF_PREDICATE, statement.predicate));
  GKG_TRY(say(report, GKG_RDF_OBJECT, statement.object));
  GKG_TRY(say(report, GKG_GKG_CONCLUSION, block->conclusion));
  if (block->rule) {
    GKG_TRY(say(report, GKG_GKG_BLOCKED_RULE, block->rule->name));
  }
  if (statement.subject) {
    return say_places(report, statement);
  }
  return block->rule ? say_place(report, block->rule->origin, block->rule->line)
                     : GKG_OK;
}

GkgStatus gkg_given_block(GkgEngine *engine, const GkgBlock *block,
                          GkgError *error) {
  // With a rule, the statement is the link that the rule was following.
  if (!block->rule) {
    GKG_TRY(gkg_tuples_add(&engine->given.blocked, GKG_TUPLE(block->statement),
                           NULL, error));
    GKG_TRY(gkg_store_remove(engine->store, block->statement, error));
  }
  Report report = {engine, error};
  const GkgStatus status = describe(&report, block);
  gkg_buffer_free(&report.text);
  return status;
}
