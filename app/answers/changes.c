#include "report/changes.h"
#include "answers/question.h"

static GkgStatus show(const GkgQuestion *question, const GkgChanges *all,
                      size_t limit, GkgError *error) {
  GkgChanges latest = *all;
  if (latest.events.count > limit) {
    latest.events.items += latest.events.count - limit;
    latest.events.count = limit;
  }
  if (!gkg_question_has(question, "json")) {
    return gkg_changes_write_text(&latest, question->out, error);
  }
  json_t *list = gkg_changes_json(&latest);
  if (gkg_question_has(question, "limit")) {
    list = gkg_json_set(list, "total",
                        json_integer((json_int_t)all->events.count));
  }
  return gkg_json_write(list, question->out.stream, error);
}

static GkgStatus run(GkgQuestion *question, GkgError *error) {
  int64_t since = INT64_MIN;
  size_t limit = SIZE_MAX;
  question->blocks_shown = true;
  GKG_TRY(gkg_value_past_time("since", gkg_question_value(question, "since"),
                              question->now, &since, error));
  GKG_TRY(gkg_value_count("limit", gkg_question_value(question, "limit"), 0,
                          INT32_MAX, &limit, error));
  GKG_TRY(gkg_question_open(question, GKG_OPEN_HISTORY, error));
  GkgChanges changes = {0};
  GkgStatus status =
      !question->store
          ? GKG_OK
          : gkg_stored_changes(question->store, since, &changes, error);
  if (status == GKG_OK) {
    status = show(question, &changes, limit, error);
  }
  gkg_changes_free(&changes);
  return status;
}

const GkgAnswer gkg_answer_changes = {
    .name = "changes",
    .values = (const char *const[]){"since", "limit", NULL},
    .switches = (const char *const[]){"json", NULL},
    .run = run,
};
