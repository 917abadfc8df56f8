#include "actions/check.h"

static const char *outcome_of(GkgLookup *lookup, GkgTerm run) {
  return gkg_lookup_text(lookup,
                         gkg_lookup_first(lookup, run, GPU("runOutcome")),
                         GKG_NS_RDFS "label");
}

/// A baseline on fewer devices counts through the claim that it licenses.
static bool licenses_for(GkgLookup *lookup, GkgTerm run, GkgTerm job,
                         const GkgAssessment *placed) {
  const GkgTermList claims =
      gkg_lookup_subjects(lookup, GPU("licensedBy"), run);
  const GkgTerm wanted = gkg_lookup_first(lookup, job, GPU("devicesWanted"));
  for (size_t i = 0; i < claims.count; ++i) {
    const GkgTerm claim = claims.items[i];
    if (gkg_lookup_holds(lookup, claim, GPU("workload"), job) &&
        gkg_lookup_holds(lookup, claim, GPU("device"), placed->device->term) &&
        gkg_lookup_holds(lookup, claim, GPU("speedupDevices"), wanted)) {
      return true;
    }
  }
  return false;
}

static bool is_relied_on(GkgLookup *lookup, GkgTerm run, GkgTerm job,
                         const GkgReport *report) {
  for (size_t i = 0; i < report->placement.devices.count; ++i) {
    const GkgAssessment *placed = gkg_report_placed(report, i);
    if (gkg_lookup_holds(lookup, placed->term, GPU("benchmarkedBy"), run) ||
        licenses_for(lookup, run, job, placed)) {
      return true;
    }
  }
  return false;
}

static GkgRecordedRun read_run(GkgLookup *lookup, GkgTerm run) {
  return (GkgRecordedRun){
      .id = gkg_lookup_name(lookup, run),
      .command = gkg_lookup_text(lookup, run, GPU("ranCommand")),
      .started = gkg_lookup_text(lookup, run, GPU("runStarted")),
      .outcome = outcome_of(lookup, run),
      .model = gkg_lookup_text(lookup, run, GPU("ranModel")),
      .driver = gkg_lookup_text(lookup, run, GPU("driverVersion")),
      .throughput = gkg_lookup_text(lookup, run, GPU("reportedThroughput")),
      .unit = gkg_lookup_text(lookup, run, GPU("throughputUnit")),
      .order = gkg_lookup_amount(lookup, run, GPU("runOrder"), 0),
      .devices = gkg_lookup_amount(lookup, run, GPU("ranDevices"), 0),
      .exit_status = gkg_lookup_amount(lookup, run, GPU("exitStatus"), 0),
      .signal = gkg_lookup_amount(lookup, run, GPU("endingSignal"), 0),
      .wall_ns = gkg_lookup_amount(lookup, run, GPU("runSeconds"), 9),
      .reported_ns = gkg_lookup_amount(lookup, run, GPU("reportedSeconds"), 9),
      .peak_bytes = gkg_lookup_amount(lookup, run, GPU("peakMemory"), 0),
      .utilisation = gkg_lookup_amount(lookup, run, GPU("meanUtilisation"), 3),
      .watts = gkg_lookup_amount(lookup, run, GPU("peakPower"), 3),
      .degrees = gkg_lookup_amount(lookup, run, GPU("peakTemperature"), 3),
      .shared = gkg_lookup_holds(lookup, run, GPU("ranShared"), GKG_TRUE)};
}

static int compare_runs(const void *left, const void *right) {
  const GkgRecordedRun *one = left;
  const GkgRecordedRun *other = right;
  const int order = gkg_compare_numbers(other->order.value, one->order.value);
  return order ? order : gkg_compare_names(one->id, other->id);
}

GkgStatus gkg_report_read_runs(GkgLookup *lookup, GkgTerm job,
                               GkgReport *report) {
  const GkgTermList advice = gkg_lookup_all(lookup, job, GPU("runAdvice"));
  for (size_t i = 0; i < advice.count; ++i) {
    GKG_TRY(GKG_PUSH(report->suggestions, lookup->error,
                     gkg_lookup_name(lookup, advice.items[i])));
  }
  const GkgTermList all = gkg_lookup_subjects(lookup, GPU("runOf"), job);
  GkgRecordedRun *runs = gkg_lookup_array(lookup, all.count, sizeof *runs);
  for (size_t i = 0; runs && i < all.count; ++i) {
    runs[i] = read_run(lookup, all.items[i]);
    runs[i].relied_on = is_relied_on(lookup, all.items[i], job, report);
  }
  if (runs && lookup->status == GKG_OK) {
    qsort(runs, all.count, sizeof *runs, compare_runs);
    report->runs = (GkgRecordedRuns){runs, all.count};
  }
  return lookup->status;
}
