#include "launch/record.h"

#include "actions/leases.h"
#include "base/ascii.h"
#include "fleet/things.h"

#include <inttypes.h>
#include <sys/wait.h>

/// All runs are one source, in which each run's statements lie together.
static const char source_format[] = "runs";

static const char *const outcomes[] = {
    [GKG_RUN_SUCCEEDED] = GPU("RunSucceeded"),
    [GKG_RUN_FAILED] = GPU("RunFailed"),
    [GKG_RUN_CANCELLED] = GPU("RunCancelled"),
    [GKG_RUN_INTERRUPTED] = GPU("RunInterrupted"),
    [GKG_RUN_EVICTED] = GPU("RunEvicted")};

GkgAmount gkg_run_peak_bytes(const GkgRun *run) {
  const uint64_t resident = (uint64_t)run->ending.resident_bytes;
  return run->holding.count && run->holding.items->is_cpu
             ? (GkgAmount){resident > 0, resident}
             : run->samples.peak_bytes;
}

const char *gkg_run_doubt(const GkgRun *run) {
  if (run->attempt > 1) {
    return "a retry may have resumed earlier work";
  }
  return gkg_holding_is_configured(&run->holding)
             ? NULL
             : "its devices differ, or their driver or runtime is not known";
}

typedef struct {
  const GkgRun *run;
  char iri[64], runtime[80];
  GkgDigest command;
  GkgEmitter out;
} Writing;

static void name_run(char iri[64], const GkgRun *run, size_t attempt) {
  snprintf(iri, 64, GKG_RUN_IRI "%s:%zu", run->lease, attempt);
}

static void emit_known(Writing *writing, const char *subject,
                       const char *property, const char *text) {
  if (text && *text) {
    gkg_emit_text(&writing->out, subject, property, text);
  }
}

static void emit_seconds(Writing *writing, const char *property, GkgAmount ns) {
  char text[32];
  snprintf(text, sizeof text, "%" PRIu64 ".%09" PRIu64, ns.value / 1000000000,
           ns.value % 1000000000);
  if (ns.known) {
    gkg_emit(&writing->out, writing->iri, property,
             gkg_node_literal(text, GKG_NS_XSD "decimal"));
  }
}

static void emit_thousandths(Writing *writing, const char *property,
                             GkgAmount amount) {
  if (amount.known) {
    gkg_emit_decimal(&writing->out, writing->iri, property,
                     (int64_t)amount.value);
  }
}

static void emit_job(Writing *writing, const char *command) {
  const GkgRun *run = writing->run;
  const char *iri = writing->iri;
  GkgEmitter *out = &writing->out;
  char other[64];
  gkg_emit_type(out, iri, GPU("Run"));
  gkg_emit_text(out, iri, GPU("ranWorkload"), run->keys->workload);
  gkg_emit_text(out, iri, GPU("ranProblem"), run->keys->problem.text);
  gkg_emit_text(out, iri, GPU("ranShape"), run->keys->shape.text);
  gkg_emit_text(out, iri, GPU("ranCommand"), command);
  gkg_emit_text(out, iri, GPU("commandKey"), writing->command.text);
  snprintf(other, sizeof other, GKG_LEASE_IRI "%s", run->lease);
  gkg_emit_iri(out, iri, GPU("ranUnder"), other);
  if (run->attempt > 1) {
    name_run(other, run, run->attempt - 1);
    gkg_emit_iri(out, iri, GPU("retryOf"), other);
  }
}

static void emit_devices(Writing *writing) {
  const GkgHolding *holding = &writing->run->holding;
  const char *iri = writing->iri;
  gkg_emit_integer(&writing->out, iri, GPU("ranDevices"), holding->count);
  gkg_emit_boolean(&writing->out, iri, GPU("ranShared"), writing->run->shared);
  for (size_t i = 0; i < holding->count; ++i) {
    gkg_emit_iri(&writing->out, iri, GPU("ranOn"), holding->items[i].id);
  }
  if (!gkg_holding_is_configured(holding)) {
    return;
  }
  const GkgHeld *device = holding->items;
  emit_known(writing, iri, GPU("ranModel"), device->model);
  emit_known(writing, iri, GPU("ranTarget"), device->target);
  emit_known(writing, iri, GPU("ranProfile"), device->profile);
  emit_known(writing, iri, GPU("driverVersion"), device->driver);
  gkg_emit_iri(&writing->out, iri, GPU("ranWith"), writing->runtime);
  emit_known(writing, writing->runtime, GPU("runtimeName"), device->runtime);
  emit_known(writing, writing->runtime, GPU("runtimeVersion"), device->version);
  emit_known(writing, writing->runtime, GPU("platformName"),
             strcmp(device->runtime, "OpenCL") == 0 ? device->platform : NULL);
}

static void emit_course(Writing *writing) {
  const GkgRun *run = writing->run;
  const char *iri = writing->iri;
  GkgEmitter *out = &writing->out;
  const int status = (int)run->ending.wait_status;
  gkg_emit_time(out, iri, GPU("runStarted"), run->started_ms / 1000);
  gkg_emit_integer(out, iri, GPU("runOrder"), (uint64_t)run->started_ms);
  emit_seconds(writing, GPU("runSeconds"),
               (GkgAmount){run->ending.elapsed_ns > 0,
                           (uint64_t)run->ending.elapsed_ns});
  gkg_emit_iri(out, iri, GPU("runOutcome"), outcomes[run->outcome]);
  if (WIFSIGNALED(status)) {
    gkg_emit_integer(out, iri, GPU("endingSignal"), WTERMSIG(status));
  } else {
    gkg_emit_integer(out, iri, GPU("exitStatus"), WEXITSTATUS(status));
  }
}

static void emit_readings(Writing *writing) {
  const GkgSamples *samples = &writing->run->samples;
  const GkgFigures *figures = &writing->run->figures;
  const GkgAmount peak = gkg_run_peak_bytes(writing->run);
  const char *iri = writing->iri;
  gkg_emit_integer(&writing->out, iri, GPU("runSamples"), samples->count);
  if (peak.known) {
    gkg_emit_integer(&writing->out, iri, GPU("peakMemory"), peak.value);
  }
  emit_thousandths(writing, GPU("meanUtilisation"),
                   gkg_samples_utilisation(samples));
  emit_thousandths(writing, GPU("peakPower"), samples->peak_milliwatts);
  emit_thousandths(writing, GPU("peakTemperature"), samples->peak_millidegrees);
  emit_seconds(writing, GPU("reportedSeconds"), figures->elapsed_ns);
  if (*figures->throughput) {
    gkg_emit(&writing->out, iri, GPU("reportedThroughput"),
             gkg_node_literal(figures->throughput, GKG_NS_XSD "double"));
    emit_known(writing, iri, GPU("throughputUnit"), figures->unit);
  }
}

/// Speedup is found between benchmarks of one gpu:problem. So that of a run
/// holds its command and whose clock timed it, and a run that others may have
/// slowed has one to itself.
static void emit_benchmark(Writing *writing) {
  const GkgRun *run = writing->run;
  const GkgAmount own = run->figures.elapsed_ns;
  const char *iri = writing->iri;
  GkgEmitter *out = &writing->out;
  char text[160];
  snprintf(text, sizeof text, "urn:gpukg:workload::%s",
           gkg_digest(run->keys->workload, strlen(run->keys->workload)).text);
  gkg_emit_type(out, iri, GPU("Benchmark"));
  gkg_emit_iri(out, iri, GPU("benchmarkOf"), text);
  snprintf(text, sizeof text, "%s %s %s", run->keys->problem.text,
           writing->command.text, own.known ? "self-timed" : "timed");
  gkg_emit_text(out, iri, GPU("problem"), run->shared ? iri : text);
  gkg_emit_iri(out, iri, GPU("benchmarkedOn"), run->holding.items->id);
  gkg_emit_iri(out, iri, GPU("benchmarkedWith"), writing->runtime);
  gkg_emit_integer(out, iri, GPU("benchmarkedDevices"), run->holding.count);
  emit_seconds(writing, GPU("elapsedSeconds"),
               own.known ? own
                         : (GkgAmount){true, (uint64_t)run->ending.elapsed_ns});
  emit_seconds(writing, GPU("communicationSeconds"),
               run->figures.communication_ns);
}

static GkgStatus add_claim(void *context, const GkgStatement *statement,
                           GkgError *error) {
  GkgHostReport *report = context;
  const GkgClaim claim = {statement->subject.text, statement->predicate.text,
                          statement->object, .file = report->file,
                          .time = report->time};
  return gkg_report_add(report, &claim, error);
}

static GkgStatus write_run(const GkgRun *run, GkgHostReport *report,
                           GkgError *error) {
  const GkgSink sink = {.statement = add_claim, .context = report};
  Writing writing = {run, .out = {&sink, error}};
  name_run(writing.iri, run, run->attempt);
  snprintf(writing.runtime, sizeof writing.runtime, "%s:runtime", writing.iri);
  GKG_TRY(gkg_command_key(run->command, run->holding.count, &writing.command,
                          error));
  GkgBuffer command = {0};
  gkg_command_spell(&command, run->command);
  writing.out.status = gkg_buffer_status(&command, error);
  emit_job(&writing, command.length ? command.data + 1 : "");
  gkg_buffer_free(&command);
  emit_devices(&writing);
  emit_course(&writing);
  emit_readings(&writing);
  if (run->outcome == GKG_RUN_SUCCEEDED && !gkg_run_doubt(run)) {
    emit_benchmark(&writing);
  }
  return writing.out.status;
}

/// One run's claims within a source.
typedef struct {
  const GkgClaim *claims;
  size_t count;
} Stretch;

static bool is_about(const GkgClaim *claim, const char *run) {
  const size_t length = strlen(run);
  return strncmp(claim->subject, run, length) == 0 &&
         (!claim->subject[length] || claim->subject[length] == ':');
}

static const char *value_of(Stretch run, const char *property) {
  for (size_t i = 0; i < run.count; ++i) {
    if (strcmp(run.claims[i].predicate, property) == 0) {
      return run.claims[i].object.text;
    }
  }
  return NULL;
}

/// Failures are counted apart, so that they push out no benchmark.
static bool are_alike(Stretch one, Stretch other) {
  static const char *const properties[] = {GPU("ranWorkload"),
                                           GPU("ranProblem"), GPU("ranDevices"),
                                           GPU("ranModel"), GPU("runOutcome")};
  for (size_t i = 0; i < GKG_COUNT(properties); ++i) {
    if (gkg_order_text(value_of(one, properties[i]),
                       value_of(other, properties[i])) != 0) {
      return false;
    }
  }
  return true;
}

/// Appends to `next`, which holds the new run, those of `old` that stay. Both
/// have the latest first.
static GkgStatus carry_over(const GkgHostReport *old, GkgHostReport *next,
                            GkgError *error) {
  const size_t fresh = next->claims.count;
  size_t kept = 1;
  size_t alike = 1;
  for (size_t at = 0; at < old->claims.count && kept < GKG_MOST_RUNS;) {
    Stretch run = {&old->claims.items[at]};
    for (; at < old->claims.count &&
           is_about(&old->claims.items[at], run.claims->subject);
         ++at) {
      ++run.count;
    }
    if (are_alike(run, (Stretch){next->claims.items, fresh}) &&
        ++alike > GKG_MOST_LIKE_RUNS) {
      continue;
    }
    ++kept;
    for (size_t i = 0; i < run.count; ++i) {
      GKG_TRY(gkg_report_add(next, &run.claims[i], error));
    }
  }
  return GKG_OK;
}

static GkgStatus replace_source(const GkgRun *run, GkgEdit *edit,
                                GkgHostReport *next, GkgError *error) {
  const GkgHostReport head = {.host = "",
                              .format = source_format,
                              .file = "gpukg run",
                              .timed = true,
                              .time = edit->store->now};
  GKG_TRY(gkg_edit_take(edit, "", error));
  GKG_TRY(gkg_report_start(next, &head, error));
  GKG_TRY(write_run(run, next, error));
  const GkgHostReport *old = gkg_edit_find(edit, source_format);
  if (old) {
    GKG_TRY(carry_over(old, next, error));
  }
  const GkgEvent event = {head.time,
                          {[GKG_EVENT_UNIT] = "",
                           [GKG_EVENT_KIND] = (GPU("AllocationChange")),
                           [GKG_EVENT_SUBJECT] = next->claims.items->subject,
                           [GKG_EVENT_PROPERTY] = (GPU("runOutcome")),
                           [GKG_EVENT_AFTER] = outcomes[run->outcome],
                           [GKG_EVENT_SOURCE] = next->iri,
                           [GKG_EVENT_FILE] = head.file}};
  GKG_TRY(gkg_history_add(edit->database, &event, error));
  // No rule can refuse these statements, so they need no trial.
  const bool doubted = edit->doubted;
  GKG_TRY(gkg_edit_put(edit, next, error));
  edit->doubted = doubted;
  return GKG_OK;
}

GkgStatus gkg_run_store(void *run, GkgEdit *edit, GkgError *error) {
  GkgHostReport next = {0};
  const GkgStatus status = replace_source(run, edit, &next, error);
  gkg_host_report_free(&next);
  return status;
}
