#include "actions/advice.h"

#include "base/print.h"

/// A trial costs in proportion to the fleet, so a large one gets few.
enum { DEVICE_TRIALS = 160000, FEWEST_TRIALS = 4, MOST_PARTITIONS = 3 };

GkgStatus gkg_advice_say(GkgAdvice *advice, const char *format, ...) {
  GkgReport *report = advice->report;
  va_list arguments;
  va_start(arguments, format);
  const char *text = gkg_arena_vprintf(&report->arena, format, arguments);
  va_end(arguments);
  if (!text) {
    return GKG_OUT_OF_MEMORY(advice->trials.error);
  }
  for (size_t i = 0; i < report->suggestions.count; ++i) {
    if (strcmp(report->suggestions.items[i], text) == 0) {
      return GKG_OK;
    }
  }
  return GKG_PUSH(report->suggestions, advice->trials.error, text);
}

GkgStatus gkg_advice_offer(GkgAdvice *advice, const GkgJobChange *change,
                           const char *caveat, bool *shown) {
  GkgVerdict verdict = GKG_INFEASIBLE;
  GKG_TRY(gkg_trial_run(&advice->trials, change, &verdict));
  *shown = verdict == GKG_FEASIBLE ||
           (verdict == GKG_BUSY && advice->report->verdict == GKG_INFEASIBLE);
  if (!*shown) {
    return GKG_OK;
  }
  GkgBuffer flags = {0};
  for (size_t i = 0; i < change->count; ++i) {
    const char *value = change->flags[i].value;
    gkg_buffer_printf(&flags, " --%s%s%s", change->flags[i].option,
                      *value ? " " : "", value);
  }
  GkgStatus status = gkg_buffer_status(&flags, advice->trials.error);
  if (status == GKG_OK) {
    status = gkg_advice_say(advice, "%s with%s%s.",
                            verdict == GKG_FEASIBLE
                                ? "It fits now"
                                : "Once devices come free, it fits",
                            gkg_buffer_text(&flags), caveat);
  }
  gkg_buffer_free(&flags);
  return status;
}

static GkgStatus add_advice(GkgAdvice *advice, GkgReasons reasons) {
  for (size_t i = 0; i < reasons.count; ++i) {
    if (reasons.items[i].advice) {
      GKG_TRY(gkg_advice_say(advice, "%s", reasons.items[i].advice));
    }
  }
  return GKG_OK;
}

static GkgStatus advise_on_facts(GkgAdvice *advice) {
  const GkgReport *report = advice->report;
  GKG_TRY(add_advice(advice, report->reasons));
  for (size_t i = 0; report->verdict == GKG_UNKNOWN && i < report->count; ++i) {
    if (report->assessments[i].verdict == GKG_UNKNOWN) {
      GKG_TRY(add_advice(advice, report->assessments[i].reasons));
    }
  }
  return GKG_OK;
}

/// Whether nothing but the scheduler rules the device out.
static bool is_suitable(const GkgAssessment *assessment) {
  for (size_t i = 0; i < assessment->reasons.count; ++i) {
    const GkgReason *reason = &assessment->reasons.items[i];
    if (reason->effect == GKG_INFEASIBLE &&
        strcmp(reason->code, "scheduler") != 0) {
      return false;
    }
  }
  return true;
}

static bool has_suitable_device(GkgLookup *lookup, const GkgReport *report,
                                GkgTerm partition) {
  for (size_t i = 0; i < report->count; ++i) {
    const GkgAssessment *assessment = &report->assessments[i];
    if (is_suitable(assessment) &&
        gkg_lookup_holds(lookup, assessment->host, GPU("inPartition"),
                         partition)) {
      return true;
    }
  }
  return false;
}

static GkgStatus advise_on_partitions(GkgLookup *lookup, GkgAdvice *advice) {
  const GkgReport *report = advice->report;
  if (!report->workload.scheduler) {
    return GKG_OK;
  }
  const GkgTermList partitions =
      gkg_lookup_subjects(lookup, GPU("partitionName"), GKG_ANY);
  const char **names =
      gkg_lookup_array(lookup, partitions.count + 1, sizeof *names);
  size_t count = 0;
  for (size_t i = 0; names && i < partitions.count; ++i) {
    if (has_suitable_device(lookup, report, partitions.items[i])) {
      names[count++] =
          gkg_lookup_text(lookup, partitions.items[i], GPU("partitionName"));
    }
  }
  if (!names || lookup->status != GKG_OK) {
    return lookup->status;
  }
  qsort(names, count, sizeof *names, gkg_compare_name_entries);
  for (size_t i = 0, found = 0; i < count && found < MOST_PARTITIONS; ++i) {
    GkgJobChange change = {0};
    bool shown = false;
    gkg_job_change_set(&change, "partition", names[i]);
    GKG_TRY(gkg_advice_offer(advice, &change, "", &shown));
    found += shown;
  }
  return GKG_OK;
}

GkgStatus gkg_report_suggest(GkgLookup *lookup, const GkgJob *job,
                             GkgReport *report) {
  const size_t trials = DEVICE_TRIALS / (report->count + 1);
  GkgAdvice advice = {report,
                      {.graph = lookup->graph,
                       .job = job,
                       .name = report->workload.id,
                       .left = trials > FEWEST_TRIALS ? trials : FEWEST_TRIALS,
                       .error = lookup->error}};
  GKG_TRY(advise_on_facts(&advice));
  GKG_TRY(advise_on_partitions(lookup, &advice));
  GKG_TRY(gkg_advise_on_deadline(&advice));
  GKG_TRY(gkg_advise_on_needs(&advice));
  GKG_TRY(gkg_advise_on_model(&advice));
  return advice.trials.cut_short
             ? gkg_advice_say(&advice,
                              "On a fleet this large, only the first few "
                              "changes were tried.")
             : GKG_OK;
}
