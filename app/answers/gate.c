#include "report/gate.h"
#include "answers/question.h"
#include "report/json.h"

static GkgStatus rule(GkgQuestion *question, GkgRuling *ruling,
                      GkgError *error) {
  const GkgJob *job = question->job;
  if (!job || !job->gate.waiting || !job->file.text) {
    gkg_error_set(error, GKG_BAD_INPUT, "there is no job for a gate");
    gkg_error_help(error, "send {\"gate\": {}, \"file\": TEXT}, with the text "
                          "of an sbatch script or a manifest");
    return GKG_BAD_INPUT;
  }
  GKG_TRY(gkg_question_open(question, GKG_OPEN_FACTS, error));
  GKG_TRY(gkg_gate_judge(question->graph, job, ruling, error));
  question->exit_code = ruling->rejects;
  return gkg_question_has(question, "json")
             ? gkg_json_write(gkg_ruling_json(ruling), question->out.stream,
                              error)
             : gkg_ruling_write_text(ruling, question->out, error);
}

static GkgStatus run(GkgQuestion *question, GkgError *error) {
  GkgRuling ruling = {0};
  const GkgStatus status = rule(question, &ruling, error);
  gkg_ruling_free(&ruling);
  return status;
}

const GkgAnswer gkg_answer_gate = {
    .name = "gate",
    .switches = (const char *const[]){"json", NULL},
    .takes_job = true,
    .run = run,
};
