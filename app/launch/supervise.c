#include "launch/supervise.h"

#include "common/system.h"
#include "launch/environment.h"
#include "launch/signals.h"
#include "report/check_runs.h"
#include "store/time.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

/// One start of the command.
typedef struct {
  GkgEnvironment environment;
  char report[PATH_MAX]; ///< Empty until the file is made.
  GkgOrder orders[2];
  size_t order_count;
} Start;

static GkgStatus read_holding(GkgSupervision *job, Start *start,
                              GkgError *error) {
  GkgLookup lookup = {job->graph, &job->arena, error};
  const GkgLease lease = gkg_lease_read(&lookup, job->lease);
  job->run.holding = gkg_holding_read(&lookup, lease.devices, job->runtime);
  GKG_TRY(gkg_lookup_finish(&lookup));
  if (!lease.live) {
    return GKG_FAIL(error, GKG_BAD_INPUT,
                    "the allocation %s ended before the command could start",
                    job->lease);
  }
  int64_t expiry = 0;
  start->orders[start->order_count++] = gkg_supervision_vouch(job);
  if (lease.expires &&
      gkg_time_parse(lease.expires, strlen(lease.expires), &expiry)) {
    start->orders[start->order_count++] =
        (GkgOrder){GKG_ORDER_END_BY, expiry * 1000};
  }
  return gkg_samples_start(&job->run.samples, &job->run.holding, &job->probed,
                           &job->arena, error);
}

static GkgStatus make_report_file(Start *start, GkgError *error) {
  const char *chosen = gkg_system_setting("TMPDIR", "");
  const char *folder = *chosen == '/' ? chosen : "/tmp";
  snprintf(start->report, PATH_MAX, "%s/gpukg-report-XXXXXX", folder);
  const int file = mkostemp(start->report, O_CLOEXEC);
  if (file < 0) {
    start->report[0] = '\0';
    gkg_error_set(error, GKG_IO_FAILED, "cannot make a file in %s: %s", folder,
                  strerror(errno));
    gkg_error_help(error, "set TMPDIR to a folder that you can write");
    return GKG_IO_FAILED;
  }
  close(file);
  return GKG_OK;
}

static GkgStatus prepare(GkgSupervision *job, Start *start, GkgError *error) {
  GkgEnvironment *environment = &start->environment;
  if (job->lease[0]) {
    GKG_TRY(read_holding(job, start, error));
  }
  GKG_TRY(gkg_environment_make(environment, &job->run.holding,
                               &job->watch.probe, error));
  GKG_TRY(make_report_file(start, error));
  gkg_environment_set(environment, GKG_REPORT_VARIABLE, start->report);
  gkg_environment_set(environment, "GPUKG_ALLOCATION", job->lease);
  gkg_environment_set_number(environment, "GPUKG_ATTEMPT", job->run.attempt);
  return environment->failed ? GKG_OUT_OF_MEMORY(error) : GKG_OK;
}

static void read_figures(GkgRun *run, const char *path) {
  GkgError error = {0};
  if (gkg_figures_read(path, (uint64_t)run->ending.elapsed_ns, &run->figures,
                       &error) != GKG_OK) {
    char line[24] = "";
    if (error.line) {
      snprintf(line, sizeof line, ", line %u", (unsigned)error.line);
    }
    gkg_run_say("$%s%s: %s, so the command's own figures are left out%s%s",
                GKG_REPORT_VARIABLE, line, error.message,
                error.help[0] ? "; " : "", error.help);
  }
}

static GkgStatus execute(GkgSupervision *job, Start *start, GkgError *error) {
  GkgKeeper keeper;
  GKG_TRY(prepare(job, start, error));
  job->run.started_ms = gkg_keeper_now();
  GKG_TRY(gkg_keeper_start(&keeper, job->command,
                           start->environment.entries.items, start->orders,
                           start->order_count, error));
  gkg_signals_direct(keeper.channel);
  gkg_supervision_watch(job, &keeper);
  while (!gkg_keeper_is_done(&keeper, -1)) {
  }
  gkg_signals_direct(-1);
  job->run.ending = gkg_keeper_finish(&keeper);
  read_figures(&job->run, start->report);
  return GKG_OK;
}

static GkgRunOutcome find_outcome(const GkgSupervision *job, bool cancelled) {
  const GkgEnding *ending = &job->run.ending;
  if (job->interrupted) {
    return GKG_RUN_INTERRUPTED;
  }
  if (ending->stopped) {
    return GKG_RUN_EVICTED;
  }
  // A command that saves its state when asked to stop may well exit with 0.
  return cancelled             ? GKG_RUN_CANCELLED
         : ending->wait_status ? GKG_RUN_FAILED
                               : GKG_RUN_SUCCEEDED;
}

static GkgStatus attempt(GkgSupervision *job, GkgError *error) {
  job->run = (GkgRun){job->lease, job->run.attempt + 1, &job->keys,
                      job->command, job->shared};
  job->interrupted = job->moved = false;
  Start start = {0};
  const GkgStatus status = execute(job, &start, error);
  gkg_environment_free(&start.environment);
  if (start.report[0]) {
    unlink(start.report);
  }
  const GkgEnding *ending = &job->run.ending;
  const bool cancelled = gkg_signals_cancellation();
  if (status == GKG_OK && job->lease[0] && !ending->start_errno) {
    gkg_supervision_conclude(job, ending->wait_status != 0);
  }
  job->run.outcome = find_outcome(job, cancelled);
  return status;
}

static void say_ending(const GkgRun *run) {
  static const char *const words[] = {[GKG_RUN_SUCCEEDED] = "succeeded",
                                      [GKG_RUN_FAILED] = "failed",
                                      [GKG_RUN_CANCELLED] = "was cancelled",
                                      [GKG_RUN_INTERRUPTED] = "lost a device",
                                      [GKG_RUN_EVICTED] = "outlived its lease"};
  const int status = (int)run->ending.wait_status;
  const uint64_t wall_ns = (uint64_t)run->ending.elapsed_ns;
  const GkgFigures *figures = &run->figures;
  const GkgRecordedRun shown = {
      .outcome = words[run->outcome],
      .throughput = *figures->throughput ? figures->throughput : NULL,
      .unit = *figures->unit ? figures->unit : NULL,
      .exit_status = {WIFEXITED(status), (uint64_t)WEXITSTATUS(status)},
      .signal = {WIFSIGNALED(status), (uint64_t)WTERMSIG(status)},
      .wall_ns = {wall_ns > 0, wall_ns},
      .reported_ns = figures->elapsed_ns,
      .peak_bytes = gkg_run_peak_bytes(run),
      .utilisation = gkg_samples_utilisation(&run->samples),
      .watts = run->samples.peak_milliwatts,
      .degrees = run->samples.peak_millidegrees,
      .shared = run->shared};
  GkgBuffer text = {0};
  gkg_run_add_account(&text, &shown);
  gkg_run_say("run %s:%zu %s", run->lease, run->attempt,
              gkg_buffer_text(&text));
  gkg_buffer_free(&text);
  if (run->outcome == GKG_RUN_SUCCEEDED && gkg_run_doubt(run)) {
    gkg_run_say("its time is no benchmark, as %s", gkg_run_doubt(run));
  }
}

static void say_end(const GkgSupervision *job) {
  const GkgRun *run = &job->run;
  if (run->ending.start_errno) {
    gkg_run_say("cannot start %s: %s", *job->command,
                strerror((int)run->ending.start_errno));
  } else if (job->lease[0] &&
             (!job->quiet || run->ending.stopped || job->interrupted)) {
    say_ending(run);
  }
  if (run->ending.leftovers) {
    gkg_run_say("ended what the command left running, as its lease is over");
  }
}

static GkgStatus store_alone(GkgSupervision *job, GkgError *error) {
  GkgEdit edit = {&job->watch.store};
  GkgStatus status = gkg_edit_begin(&edit, GKG_DATABASE_CHANGE, error);
  if (status == GKG_OK) {
    status = gkg_run_store(&job->run, &edit, error);
  }
  return gkg_edit_end(&edit, status, error);
}

static GkgStatus release(GkgSupervision *job, bool started, GkgError *error) {
  const GkgRun *run = &job->run;
  const bool completed = !run->ending.wait_status && !run->ending.stopped &&
                         run->outcome != GKG_RUN_CANCELLED;
  const GkgRelease how = {!started    ? GKG_OUTCOME_UNKNOWN
                          : completed ? GKG_OUTCOME_COMPLETED
                                      : GKG_OUTCOME_FAILED,
                          started ? gkg_run_store : NULL, &job->run};
  bool held = false;
  return gkg_lease_release(&job->watch.store, job->lease, &how, &held, error);
}

/// The command's status matters more than its record, so a failure is only
/// said. A lease that stands lapses with this process.
static void record(GkgSupervision *job, bool started, bool last) {
  GkgError error = {0};
  job->watch.store.now = time(NULL);
  if (job->lease[0] && (last ? release(job, started, &error)
                             : store_alone(job, &error)) != GKG_OK) {
    gkg_run_say("the run is not recorded: %s", error.message);
  }
}

GkgStatus gkg_supervise(GkgSupervision *job, GkgError *error) {
  gkg_signals_catch();
  job->renewed_ms = job->watch.store.now * 1000;
  GkgStatus status = gkg_job_keys(job->job, &job->keys, error);
  bool again = status == GKG_OK;
  while (again && (status = attempt(job, error)) == GKG_OK) {
    say_end(job);
    // It may have finished in the moment before it was to be stopped.
    const GkgEnding *ending = &job->run.ending;
    again = job->moved && (ending->wait_status || ending->stopped) &&
            !job->ended && !gkg_signals_cancellation();
    if (again) {
      record(job, true, false);
      gkg_run_say("starting again on the replacement (retry %zu of %zu)",
                  job->run.attempt, job->retries);
    }
  }
  record(job, status == GKG_OK && !job->run.ending.start_errno, true);
  return status;
}

void gkg_supervision_free(GkgSupervision *job) {
  gkg_reports_free(&job->probed);
  gkg_arena_free(&job->arena);
}
