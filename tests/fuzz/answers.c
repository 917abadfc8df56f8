// What is answered from a fleet, which is loaded once.
#include "fuzz/jobs.h"

#include "ask/ask.h"
#include "report/admission.h"
#include "report/check.h"

#include <gkg/gpukg.h>

static GkgGraph *shared_fleet(void) {
  static const GkgFile files[] = {
      {GKG_SOURCE_DIR "/examples/fleet.ttl"},
      {GKG_SOURCE_DIR "/tests/fixtures/schedulers/cluster.txt"},
      {GKG_SOURCE_DIR "/tests/fixtures/schedulers/nodes.json"}};
  static GkgGraph *graph;
  GkgError error;
  if (!graph) {
    graph = gkg_graph_new(NULL);
    REQUIRE_OK(gkg_graph_load_builtin(graph, &error), error);
    REQUIRE_OK(gkg_graph_load_files(graph, files, GKG_COUNT(files), &error),
               error);
  }
  return graph;
}

bool fuzz_question(const Input *input) {
  GkgError error = {0};
  GkgResponse response;
  const bool taken =
      accepted(gkg_ask(shared_fleet(), input->text, &response, &error), &error);
  REQUIRE(!taken || response.answer[0]);
  const bool understood = taken && response.intent;
  gkg_response_free(&response);
  return understood;
}

/// A review that is answered at all gets a decision.
bool fuzz_admission(const Input *input) {
  GkgGraph *graph = shared_fleet();
  GkgError error = {0};
  json_t *answer = NULL;
  REQUIRE_OK(gkg_graph_mark(graph, &error), error);
  const GkgStatus status = gkg_admission_answer(
      graph, input->data, input->size, 0, &(GkgArrivals){0}, &answer, &error);
  const bool taken = accepted(gkg_job_withdraw(graph, status, &error), &error);
  const json_t *response = json_object_get(answer, "response");
  REQUIRE(!taken || json_is_boolean(json_object_get(response, "allowed")));
  json_decref(answer);
  return taken;
}

/// Takes a job from the wire through the rules to a report in both forms.
bool fuzz_check(const Input *input) {
  GkgError error = {0};
  GkgJob *job = receive_job(input->text, input->size, &error);
  GkgReport *report = NULL;
  const bool taken =
      job && accepted(gkg_check(shared_fleet(), job, &report, &error), &error);
  if (taken) {
    GkgBuffer text = {0};
    FILE *stream = stream_to(&text);
    REQUIRE_OK(gkg_report_write_json(report, false, stream, &error), error);
    fflush(stream);
    require_json(&text);
    REQUIRE_OK(
        gkg_report_write_text(report, false, (GkgOutput){stream}, &error),
        error);
    fclose(stream);
    REQUIRE(!memchr(text.data, '\x1b', text.length));
    gkg_buffer_free(&text);
  }
  gkg_report_free(report);
  gkg_job_free(job);
  return taken;
}
