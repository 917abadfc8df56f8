// The graph as RDF: all of it, or what the rules derive.
#include "answers/question.h"

#include <inttypes.h>

static GkgStatus export(GkgQuestion *question, GkgError *error) {
  GkgExport what = {GKG_FACTS_ALL, GKG_SYNTAX_TURTLE,
                    gkg_question_has(question, "no-ontology")};
  if (gkg_question_has(question, "asserted")) {
    GKG_TRY(gkg_question_refuse(question, "derived", "with --asserted", error));
    what.which = GKG_FACTS_ASSERTED;
  } else if (gkg_question_has(question, "derived")) {
    what.which = GKG_FACTS_DERIVED;
  }
  if (question->bare) {
    GKG_TRY(gkg_question_refuse(question, "no-ontology", "with --bare", error));
  }
  GKG_TRY(gkg_question_syntax(question, &what.syntax, error));
  GKG_TRY(gkg_question_open_with_job(question, error));
  question->media_type = gkg_syntax_media_type(what.syntax);
  return gkg_graph_export(question->graph, &what, question->out.stream, error);
}

const GkgAnswer gkg_answer_export = {
    .name = "export",
    .values = (const char *const[]){"format", NULL},
    .switches =
        (const char *const[]){"asserted", "derived", "no-ontology", NULL},
    .takes_job = true,
    .prints_data = true,
    .run = export,
};

static GkgStatus reason(GkgQuestion *question, GkgError *error) {
  GKG_TRY(gkg_question_open(question, GKG_OPEN_FACTS, error));
  if (!gkg_question_has(question, "count")) {
    const GkgExport what = {GKG_FACTS_DERIVED, GKG_SYNTAX_NTRIPLES};
    question->media_type = gkg_syntax_media_type(what.syntax);
    return gkg_graph_export(question->graph, &what, question->out.stream,
                            error);
  }
  uint64_t count = 0;
  GKG_TRY(gkg_graph_count(question->graph, GKG_FACTS_DERIVED, &count, error));
  fprintf(question->out.stream, "%" PRIu64 "\n", count);
  return GKG_OK;
}

const GkgAnswer gkg_answer_reason = {
    .name = "reason",
    .switches = (const char *const[]){"count", NULL},
    .prints_data = true,
    .run = reason,
};
