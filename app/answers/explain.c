#include "answers/question.h"
#include "report/proof.h"

static GkgStatus run(GkgQuestion *question, GkgError *error) {
  const char *fact = gkg_question_value(question, "fact");
  GkgTriple pattern;
  GkgProof *proof = NULL;
  size_t depth = GKG_PROOF_MAX_DEPTH;
  if (!fact) {
    gkg_error_set(error, GKG_BAD_INPUT, "there is no fact to explain");
    gkg_error_help(error, "give one such as fact=?device a gpu:GPUDevice");
    return GKG_BAD_INPUT;
  }
  GKG_TRY(gkg_value_count("depth", gkg_question_value(question, "depth"), 1,
                          GKG_PROOF_MAX_DEPTH, &depth, error));
  GKG_TRY(gkg_question_open_with_job(question, error));
  GkgGraph *graph = question->graph;
  GKG_TRY(gkg_graph_parse_triple(graph, fact, &pattern, error));
  if (!question->bare) {
    GKG_TRY(gkg_terms_note_unknown(graph, fact, "the fact", question->notes,
                                   error));
  }
  GKG_TRY(gkg_graph_explain(graph, pattern, &proof, error));
  const GkgStep *root = gkg_proof_root(proof);
  question->exit_code = gkg_step_holds(root) ? 0 : 1;
  const GkgStatus status =
      gkg_question_has(question, "json")
          ? gkg_proof_write_json(graph, root, depth, question->out.stream,
                                 error)
          : gkg_proof_write_text(graph, root, depth, question->out, error);
  gkg_proof_free(proof);
  return status;
}

const GkgAnswer gkg_answer_explain = {
    .name = "explain",
    .values = (const char *const[]){"fact", "depth", NULL},
    .switches = (const char *const[]){"json", NULL},
    .takes_job = true,
    .run = run,
};
