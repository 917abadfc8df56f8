#include "answers/question.h"
#include "report/response.h"

#include <gkg/check.h>

static GkgStatus show(const GkgQuestion *question, const GkgResponse *response,
                      GkgError *error) {
  if (gkg_question_has(question, "json")) {
    return gkg_json_write(gkg_response_json(response), question->out.stream,
                          error);
  }
  gkg_response_write(response, question->out);
  return GKG_OK;
}

static GkgStatus run(GkgQuestion *question, GkgError *error) {
  const char *text = gkg_question_value(question, "q");
  GKG_TRY(gkg_question_open(question, GKG_OPEN_FACTS, error));
  GkgResponse response;
  GkgStatus status =
      gkg_ask(question->graph, text ? text : "", &response, error);
  if (status == GKG_OK) {
    question->exit_code = response.intent ? 0 : GKG_UNKNOWN;
    status = show(question, &response, error);
  }
  gkg_response_free(&response);
  return status;
}

const GkgAnswer gkg_answer_ask = {
    .name = "ask",
    .values = (const char *const[]){"q", NULL},
    .switches = (const char *const[]){"json", NULL},
    .run = run,
};
