// Each suggestion changes one option, and is made only if the devices that the
// change would admit can hold the whole job.
#include "actions/check.h"
#include "common/size.h"
#include "jobs/options.h"

#include <inttypes.h>
#include <stdarg.h>

typedef struct {
  GkgJobOptionId option;
  GkgShape shape;
  uint64_t amount;         ///< The option's new value, where it has a limit.
  const char *need;        ///< The need that is given up,
  const char *alternative; ///< and the one that replaces it, if any.
} Change;

typedef struct {
  GkgReport *report;
  GkgCandidates candidates;
  GkgError *error;
} Search;

static bool same(const char *left, const char *right) {
  return left && right && strcmp(left, right) == 0;
}

static GkgStatus add(Search *search, const char *text) {
  GkgReport *report = search->report;
  for (size_t i = 0; i < report->suggestions.count; ++i) {
    if (same(report->suggestions.items[i], text)) {
      return GKG_OK;
    }
  }
  const char *kept = gkg_arena_copy(&report->arena, text, strlen(text));
  return kept ? GKG_PUSH(report->suggestions, search->error, kept)
              : GKG_OUT_OF_MEMORY(search->error);
}

GKG_PRINTF(2) static GkgStatus say(Search *search, const char *format, ...) {
  char text[512];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(text, sizeof text, format, arguments);
  va_end(arguments);
  return add(search, text);
}

/// Whether the job's memory would be available once `change` is made. A job
/// needs no less than its buffer.
static bool memory_fits(const GkgWorkload *job, const GkgAssessment *assessment,
                        const Change *change) {
  const GkgAmount available = assessment->device->available_bytes;
  const GkgAmount other = change->option == GKG_JOB_MEMORY
                              ? job->buffer_bytes
                              : job->stated_memory_bytes;
  return available.known && change->amount <= available.value &&
         other.value <= available.value &&
         !(job->strict && assessment->taken_as_empty);
}

static bool is_lifted(const GkgWorkload *job, const GkgAssessment *assessment,
                      const GkgReason *reason, const Change *change) {
  const GkgJobOptionId option = change->option;
  if ((option == GKG_JOB_MEMORY || option == GKG_JOB_BUFFER) &&
      same(reason->lifted_by, gkg_job_option_table[GKG_JOB_MEMORY].name)) {
    return memory_fits(job, assessment, change);
  }
  if (!same(reason->lifted_by, gkg_job_option_table[option].name)) {
    return false;
  }
  if (option == GKG_JOB_GPUS) {
    return change->shape.devices == change->shape.hosts;
  }
  if (option == GKG_JOB_NEEDS) {
    return same(reason->about, change->need) &&
           (!change->alternative ||
            same(reason->alternative, change->alternative));
  }
  return change->amount <= reason->found.value;
}

static bool is_admitted(const GkgWorkload *job, const GkgAssessment *assessment,
                        const Change *change) {
  const GkgReasons *reasons = &assessment->reasons;
  for (size_t i = 0; i < reasons->count; ++i) {
    if (!is_lifted(job, assessment, &reasons->items[i], change)) {
      return false;
    }
  }
  // A slice that serves as the only device on its host may not serve as one of
  // several.
  if (change->option == GKG_JOB_NODES &&
      gkg_device_is(assessment->device, "mig")) {
    return false;
  }
  return reasons->count > 0 || assessment->verdict == GKG_FEASIBLE;
}

static GkgStatus gather(Search *search, const Change *change) {
  const GkgReport *report = search->report;
  search->candidates.count = 0;
  for (size_t i = 0; i < report->count; ++i) {
    if (is_admitted(&report->workload, &report->assessments[i], change)) {
      GKG_TRY(gkg_report_offer(report, i, &search->candidates, search->error));
    }
  }
  return GKG_OK;
}

static GkgStatus try_change(Search *search, const Change *change, bool *fits) {
  GkgPlacement placement;
  GKG_TRY(gather(search, change));
  const GkgStatus status =
      gkg_place(&search->candidates, change->shape, &placement, search->error);
  *fits = placement.devices.count > 0;
  free(placement.devices.items);
  return status;
}

static Change change_to(const Search *search, GkgJobOptionId option,
                        uint64_t amount) {
  Change change = {option, search->report->workload.shape, amount};
  if (option == GKG_JOB_GPUS) {
    change.shape.devices = amount;
    change.shape.hosts =
        change.shape.hosts < amount ? change.shape.hosts : amount;
  }
  return change;
}

/// Gives the largest value below `asked` that fits, or 0 if none does.
static GkgStatus find_largest(Search *search, GkgJobOptionId option,
                              uint64_t asked, uint64_t *largest) {
  *largest = 0;
  for (uint64_t trial = 1; trial > *largest && trial < asked;
       trial = *largest + (asked - *largest) / 2) {
    const Change change = change_to(search, option, trial);
    bool fits = false;
    GKG_TRY(try_change(search, &change, &fits));
    *(fits ? largest : &asked) = trial;
  }
  return GKG_OK;
}

static GkgStatus suggest_less(Search *search, GkgJobOptionId id,
                              GkgAmount asked) {
  const GkgJobOption *option = &gkg_job_option_table[id];
  uint64_t largest = 0;
  GKG_TRY(find_largest(search, id, asked.value, &largest));
  if (!largest) {
    return GKG_OK;
  }
  if (option->type == GKG_TAKES_SIZE) {
    return say(search, "The most that fits now is --%s %s.", option->name,
               gkg_size_argument(largest).text);
  }
  if (id == GKG_JOB_GPUS && largest < search->report->workload.shape.hosts) {
    return say(search,
               "The most that fits now is --gpus %" PRIu64 " --nodes %" PRIu64
               ".",
               largest, largest);
  }
  return say(search, "The most that fits now is --%s %" PRIu64 ".",
             option->name, largest);
}

static GkgStatus suggest_hosts(Search *search) {
  const Change change = change_to(search, GKG_JOB_NODES, 0);
  size_t hosts = 0;
  GKG_TRY(gather(search, &change));
  GKG_TRY(gkg_fewest_hosts(&search->candidates, change.shape.devices, &hosts,
                           search->error));
  return hosts ? say(search, "It fits now with --nodes %zu.", hosts) : GKG_OK;
}

static GkgStatus suggest_switch(Search *search, GkgJobOptionId option,
                                const char *text) {
  const Change change = change_to(search, option, 0);
  bool fits = false;
  GKG_TRY(try_change(search, &change, &fits));
  return fits ? add(search, text) : GKG_OK;
}

static const char *find_alternative(const GkgReport *report, const char *need) {
  for (size_t i = 0; i < report->count; ++i) {
    const GkgReasons *reasons = &report->assessments[i].reasons;
    for (size_t r = 0; r < reasons->count; ++r) {
      if (reasons->items[r].alternative &&
          same(reasons->items[r].about, need)) {
        return reasons->items[r].alternative;
      }
    }
  }
  return NULL;
}

static GkgStatus suggest_other_need(Search *search, const char *need) {
  Change change = change_to(search, GKG_JOB_NEEDS, 0);
  change.need = need;
  change.alternative = find_alternative(search->report, need);
  bool fits = false;
  if (change.alternative) {
    GKG_TRY(try_change(search, &change, &fits));
  }
  if (fits) {
    return say(search, "It fits now with %s in place of %s, if the job allows.",
               change.alternative, need);
  }
  change.alternative = NULL;
  GKG_TRY(try_change(search, &change, &fits));
  return fits ? say(search, "It fits now if it can do without %s.", need)
              : GKG_OK;
}

static GkgStatus add_advice(Search *search, const GkgReasons *reasons) {
  for (size_t i = 0; i < reasons->count; ++i) {
    if (reasons->items[i].advice) {
      GKG_TRY(add(search, reasons->items[i].advice));
    }
  }
  return GKG_OK;
}

static GkgStatus suggest(Search *search) {
  const GkgReport *report = search->report;
  const GkgWorkload *job = &report->workload;
  GKG_TRY(add_advice(search, &report->reasons));
  for (size_t i = 0; report->verdict == GKG_UNKNOWN && i < report->count; ++i) {
    if (report->assessments[i].verdict == GKG_UNKNOWN) {
      GKG_TRY(add_advice(search, &report->assessments[i].reasons));
    }
  }
  GKG_TRY(suggest_hosts(search));
  GKG_TRY(suggest_less(search, GKG_JOB_GPUS,
                       (GkgAmount){true, job->shape.devices}));
  GKG_TRY(suggest_less(search, GKG_JOB_MEMORY, job->stated_memory_bytes));
  GKG_TRY(suggest_less(search, GKG_JOB_BUFFER, job->buffer_bytes));
  GKG_TRY(suggest_less(search, GKG_JOB_WORK_GROUP, job->work_group));
  GKG_TRY(suggest_less(search, GKG_JOB_LOCAL_MEMORY, job->local_memory_bytes));
  for (size_t i = 0; i < job->needs.count; ++i) {
    GKG_TRY(suggest_other_need(search, job->needs.items[i]));
  }
  GKG_TRY(
      suggest_switch(search, GKG_JOB_ALLOW_CPU,
                     "It fits now with --allow-cpu, if it runs on OpenCL."));
  return suggest_switch(search, GKG_JOB_STRICT,
                        "It fits now without --strict.");
}

GkgStatus gkg_report_suggest(GkgReport *report, GkgError *error) {
  Search search = {.report = report, .error = error};
  const GkgStatus status = suggest(&search);
  free(search.candidates.items);
  return status;
}
