#include "report/check.h"
#include "cli/ignored.h"
#include "cli/job.h"
#include "cli/sources.h"

#include <inttypes.h>

static const GkgOptionGroup options = {
    "Options",
    (const GkgOption[]){{"json", NULL, "Print the report as JSON"},
                        {"summary", NULL, "Leave out the list of devices"},
                        {"max", "context|batch",
                         "Find the largest feasible value for a model, and "
                         "check the job with it"},
                        {NULL}}};

/// Appends a space, and `word` as a shell reads it.
static void add_word(GkgBuffer *line, const char *word) {
  static const char plain[] = "abcdefghijklmnopqrstuvwxyz0123456789_-+=:,./@"
                              "ABCDEFGHIJKLMNOPQRSTUVWXYZ";
  const bool quoted = word[strspn(word, plain)] != '\0';
  gkg_buffer_add_text(line, quoted ? " '" : " ");
  for (; *word; ++word) {
    if (*word == '\'') {
      gkg_buffer_add_text(line, "'\\'");
    }
    gkg_buffer_add_char(line, *word);
  }
  gkg_buffer_add_text(line, quoted ? "'" : "");
}

/// Writes the command that proves the verdict from the same job and facts.
static GkgStatus write_explain_line(const GkgCall *call,
                                    const GkgReport *report, GkgOutput out,
                                    GkgError *error) {
  GkgBuffer fact = {0};
  GkgBuffer line = {0};
  const char *sought = report->maximum.option;
  const bool is_long = gkg_report_add_key_fact(&fact, report);
  add_word(&line, gkg_buffer_text(&fact));
  if (call->operands.count) {
    add_word(&line, call->operands.items[0]);
  }
  for (size_t i = 0; i < call->arguments.count; ++i) {
    const GkgArgument *argument = &call->arguments.items[i];
    if (argument->group != &options &&
        !(sought && strcmp(argument->name, sought) == 0)) {
      gkg_buffer_printf(&line, " --%s", argument->name);
      if (argument->value) {
        add_word(&line, argument->value);
      }
    }
  }
  if (sought) {
    const GkgAmount found = report->maximum.value;
    gkg_buffer_printf(&line, " --%s %" PRIu64, sought,
                      found.known ? found.value : 1);
  }
  gkg_buffer_add_text(&line, is_long ? " --depth 2" : "");
  line.failed |= fact.failed;
  const GkgStatus status = gkg_buffer_status(&line, error);
  if (status == GKG_OK) {
    gkg_output_newline(out);
    gkg_output_line(out, GKG_STYLE_STRONG, "For the proof");
    gkg_output_line(out, GKG_STYLE_PLAIN, "  gpukg explain%s", line.data);
  }
  gkg_buffer_free(&fact);
  gkg_buffer_free(&line);
  return status;
}

static GkgStatus check(GkgCall *call, GkgJob **job, GkgReport **report,
                       GkgError *error) {
  const char *path = call->operands.count ? call->operands.items[0] : NULL;
  const bool json = gkg_call_has(call, "json");
  const bool summary = gkg_call_has(call, "summary");
  GKG_TRY(gkg_call_read_job(call, path, job, error));
  GKG_TRY(gkg_call_open_graph(call, error));
  const char *sought = gkg_call_value(call, "max");
  GkgMaximum maximum = {0};
  if (sought) {
    GKG_TRY(gkg_job_maximise(call->graph, *job, sought, &maximum, error));
  }
  GKG_TRY(gkg_check_and_keep(call->graph, *job,
                             summary ? GKG_SCORE_SUMMARY
                             : json  ? GKG_SCORE_ALL
                                     : GKG_SCORE_PLACED,
                             report, error));
  GKG_TRY(gkg_call_note_ignored(call, error));
  (*report)->maximum = maximum;
  call->exit_code = (int)gkg_report_verdict(*report);
  if (json) {
    return gkg_report_write_json(*report, summary, stdout, error);
  }
  const GkgOutput out = gkg_output_for(stdout);
  GKG_TRY(gkg_report_write_text(*report, summary, out, error));
  return (*report)->count ? write_explain_line(call, *report, out, error)
                          : GKG_OK;
}

static GkgStatus run(GkgCall *call, GkgError *error) {
  GkgJob *job = NULL;
  GkgReport *report = NULL;
  const GkgStatus status = check(call, &job, &report, error);
  gkg_report_free(report);
  gkg_job_free(job);
  return status;
}

const GkgCommand gkg_check_command = {
    .name = "check",
    .operands = "[JOB]",
    .max_operands = 1,
    .summary = "Say whether a job will run, where, why not, and how surely",
    .details = "JOB is a Turtle, YAML or JSON file. The exit status is the "
               "verdict: 0 feasible, 1 infeasible, 3 unknown (a fact is "
               "missing), 4 busy (it fits once other work ends) or 5 marginal "
               "(the memory is inside a model's range). Feasible "
               "says nothing of speed. Nothing is stored or reserved.",
    .examples = "gpukg check --memory 64MiB --needs fp64 --allow-cpu\n"
                "gpukg check --gpus 8 --memory 70GiB --data gpu07.xml\n"
                "gpukg check job.yaml --data fleet.ttl --rules site.ttl\n",
    .groups = {&gkg_job_options, &options, &gkg_source_options,
               &gkg_limit_options},
    .run = run,
};
