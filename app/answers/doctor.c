#include "report/doctor.h"
#include "answers/question.h"

static GkgStatus show(const GkgQuestion *question,
                      const GkgDiagnosis *diagnosis, GkgError *error) {
  if (gkg_question_has(question, "json")) {
    return gkg_json_write(gkg_diagnosis_json(diagnosis), question->out.stream,
                          error);
  }
  gkg_diagnosis_write(diagnosis, question->out);
  return GKG_OK;
}

static GkgStatus run(GkgQuestion *question, GkgError *error) {
  question->blocks_shown = true;
  GKG_TRY(gkg_question_open(question, GKG_OPEN_FACTS, error));
  GKG_TRY(gkg_question_review(question, error));
  GkgDiagnosis diagnosis;
  GkgStatus status =
      gkg_doctor_examine(question->graph, GKG_EXAMINE_ALL, &diagnosis, error);
  if (status == GKG_OK) {
    question->exit_code = diagnosis.errors > 0;
    status = show(question, &diagnosis, error);
  }
  gkg_diagnosis_free(&diagnosis);
  return status;
}

const GkgAnswer gkg_answer_doctor = {
    .name = "doctor",
    .switches = (const char *const[]){"json", NULL},
    .run = run,
};
