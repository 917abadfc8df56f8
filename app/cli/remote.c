#include "cli/remote.h"

#include "answers/bundle.h"
#include "cli/sources.h"
#include "cli/values.h"
#include "client/client.h"
#include "common/json_values.h"
#include "common/system.h"
#include "jobs/wire.h"

#include <unistd.h>

/// Posts, and prints the notes that come before the output.
static GkgStatus exchange(const GkgCall *call, const GkgPost *post,
                          GkgClientReply *reply, GkgError *error) {
  const char *ca_file = gkg_call_value(call, "ca-file");
  GkgEndpoint client = {
      .url = call->server,
      .ca_file = ca_file ? ca_file : gkg_system_setting("GPUKG_CA_FILE", NULL),
      .most_bytes = gkg_call_default_memory()};
  GKG_TRY(gkg_call_seconds(call, "timeout", &client.seconds, error));
  GkgBuffer token = {0};
  GkgStatus status = gkg_call_token(call, &token, &client.token, error);
  if (status == GKG_OK) {
    status = gkg_client_post(&client, post, reply, error);
  }
  gkg_buffer_free(&token);
  if (status == GKG_OK) {
    const char *notes = reply->transcript.notes;
    gkg_output_relay(gkg_output_for(stderr), notes, strlen(notes));
  }
  return status;
}

static json_t *question_json(const GkgQuestion *question) {
  json_t *object = question->job ? gkg_job_json(question->job) : json_object();
  for (size_t i = 0; i < question->parameters.count; ++i) {
    const GkgGiven *parameter = &question->parameters.items[i];
    object = gkg_json_set(object, parameter->name,
                          parameter->value ? gkg_json_text(parameter->value)
                                           : json_true());
  }
  return question->out.colour || question->afterword.colour
             ? gkg_json_set(object, "colour", json_true())
             : object;
}

static void show(const GkgQuestion *question, const GkgTranscript *transcript) {
  // A program that reads JSON or RDF needs the very bytes.
  const bool is_data =
      question->answer->prints_data || gkg_question_has(question, "json");
  if (is_data && !isatty(fileno(question->out.stream))) {
    fwrite(transcript->output, 1, transcript->length, question->out.stream);
  } else {
    gkg_output_relay(question->out, transcript->output, transcript->length);
  }
  fflush(question->out.stream);
  gkg_output_relay(question->afterword, transcript->afterword,
                   strlen(transcript->afterword));
}

GkgStatus gkg_remote_answer(const GkgCall *call, GkgQuestion *question,
                            GkgError *error) {
  json_t *object = question_json(question);
  char *body = object ? json_dumps(object, JSON_COMPACT) : NULL;
  json_decref(object);
  if (!body) {
    return GKG_OUT_OF_MEMORY(error);
  }
  char route[128];
  snprintf(route, sizeof route, "/api/%s", question->answer->name);
  const GkgPost post = {route, "application/json", body, strlen(body)};
  GkgClientReply reply = {0};
  GkgStatus status = exchange(call, &post, &reply, error);
  if (status == GKG_OK) {
    show(question, &reply.transcript);
    question->exit_code = reply.transcript.exit_code;
  }
  gkg_client_reply_free(&reply);
  free(body);
  return status;
}

GkgStatus gkg_remote_import(const GkgCall *call, const GkgReports *reports,
                            GkgImportResult *results, uint64_t *changes,
                            GkgError *error) {
  GkgBuffer body = {0};
  GkgClientReply reply = {0};
  const GkgTranscript *transcript = &reply.transcript;
  GkgStatus status = gkg_bundle_write(reports, &body, error);
  if (status == GKG_OK) {
    const GkgPost post = {"/api/import", GKG_BUNDLE_TYPE,
                          gkg_buffer_text(&body), body.length};
    status = exchange(call, &post, &reply, error);
  }
  if (status == GKG_OK &&
      !gkg_receipt_read(transcript->output, transcript->length, results,
                        reports->count, changes)) {
    status = gkg_client_refuse_reply(call->server, error);
  }
  gkg_client_reply_free(&reply);
  gkg_buffer_free(&body);
  return status;
}
