#include "cli/answer.h"

#include "cli/store.h"

typedef struct {
  GkgCall *call;
  const GkgAsking *asking;
  GkgCallStore store;
} Local;

static GkgStatus open_history(GkgQuestion *question, GkgError *error) {
  Local *local = question->context;
  GKG_TRY(gkg_call_store(local->call, &local->store, error));
  if (!gkg_call_store_exists(&local->store)) {
    gkg_call_store_hint(&local->store);
  }
  question->store = &local->store.stored;
  return GKG_OK;
}

static GkgStatus open_local(GkgQuestion *question, GkgOpening what,
                            GkgError *error) {
  if (what == GKG_OPEN_HISTORY) {
    return open_history(question, error);
  }
  GkgCall *call = ((Local *)question->context)->call;
  GKG_TRY(what == GKG_OPEN_FACTS ? gkg_call_open_graph(call, error)
                                 : gkg_call_open_ontology(call, error));
  question->graph = call->graph;
  return GKG_OK;
}

static GkgStatus review_local(GkgQuestion *question, GkgError *error) {
  const Local *local = question->context;
  return local->asking->review ? local->asking->review(local->call, error)
                               : GKG_OK;
}

static GkgStatus read_job(const GkgCall *call, const char *path, GkgJob **job,
                          GkgError *error) {
  const char *flag = gkg_call_first_of(call, &gkg_job_options);
  if (!path && !flag) {
    return GKG_OK;
  }
  if (gkg_call_has(call, "bare")) {
    gkg_error_set(error, GKG_BAD_INPUT, "%s%s does not apply with --bare",
                  flag ? "--" : "the job file ", flag ? flag : path);
    gkg_error_help(error, "a job needs the built-in rules; a file of facts "
                          "goes after --data");
    return GKG_BAD_INPUT;
  }
  return gkg_call_read_job(call, path, job, error);
}

static GkgStatus fill(const GkgCall *call, const GkgAsking *asking,
                      GkgQuestion *question, GkgError *error) {
  for (size_t i = 0; i < GKG_COUNT(asking->more); ++i) {
    const GkgGiven *more = &asking->more[i];
    if (more->value) {
      GKG_TRY(gkg_question_add(question, more->name, more->value, error));
    }
  }
  for (size_t i = 0; i < call->arguments.count; ++i) {
    const GkgArgument *argument = &call->arguments.items[i];
    if (argument->group == asking->options &&
        gkg_answer_takes(asking->answer, argument->name)) {
      GKG_TRY(
          gkg_question_add(question, argument->name, argument->value, error));
    }
  }
  return read_job(call, asking->job_path, &question->job, error);
}

GkgStatus gkg_call_answer(GkgCall *call, const GkgAsking *asking,
                          GkgError *error) {
  Local local = {call, asking};
  GkgQuestion question = {.answer = asking->answer,
                          .now = call->now,
                          .bare = gkg_call_has(call, "bare"),
                          .out = gkg_output_for(stdout),
                          .notes = gkg_output_for(stderr),
                          .afterword = gkg_output_for(stderr),
                          .open = open_local,
                          .review = review_local,
                          .context = &local};
  GkgStatus status = fill(call, asking, &question, error);
  if (status == GKG_OK) {
    status = call->server ? gkg_remote_answer(call, &question, error)
                          : asking->answer->run(&question, error);
  }
  call->exit_code = question.exit_code;
  call->blocks_reported |= question.blocks_shown;
  gkg_job_free(question.job);
  free(question.parameters.items);
  return status;
}
