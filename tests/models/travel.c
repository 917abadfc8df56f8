#include "models/travel.h"

#include "check.h"

#include "actions/check_job.h"

static GkgStatus describe(void *text, const GkgStatement *statement,
                          GkgError *error) {
  gkg_buffer_printf(text, "%s %s %s %u %s\n", statement->subject.text,
                    statement->predicate.text, statement->object.text,
                    (unsigned)statement->line,
                    statement->call ? statement->call : "");
  return gkg_buffer_status(text, error);
}

static GkgStatus state(const GkgJob *job, GkgBuffer *text, GkgError *error) {
  const GkgSink sink = {.statement = describe, .context = text};
  return gkg_job_emit(job, "urn:example:job", &sink, error);
}

char *job_text(const GkgJob *job) {
  json_t *object = gkg_job_json(job);
  char *text = json_dumps(object, JSON_COMPACT);
  json_decref(object);
  assert_non_null(text);
  return text;
}

GkgStatus receive_job(const char *json, GkgBuffer *statements,
                      GkgError *error) {
  GkgArena tree = {0};
  const GkgDocumentInput input = {json, strlen(json), "<body>", &tree};
  const GkgItem *root = NULL;
  GkgJob *job = NULL;
  GkgStatus status = gkg_json_read(&input, &root, error);
  if (status == GKG_OK) {
    status = gkg_job_receive(root, NULL, &job, error);
  }
  gkg_arena_free(&tree);
  if (status == GKG_OK) {
    status = state(job, statements, error);
  }
  gkg_job_free(job);
  return status;
}

void assert_travels(const GkgJob *job) {
  GkgError error;
  GkgBuffer here = {0};
  GkgBuffer there = {0};
  char *json = job_text(job);
  assert_ok(state(job, &here, &error), error);
  assert_ok(receive_job(json, &there, &error), error);
  assert_string_equal(gkg_buffer_text(&there), gkg_buffer_text(&here));
  gkg_buffer_free(&here);
  gkg_buffer_free(&there);
  free(json);
}
