#include "actions/machine.h"

#include "actions/measure.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

static const char probe_name[] = "probe";

typedef struct {
  const GkgProbeOptions *options;
  const GkgMeasurePlan *plan;
} Request;

static GkgStatus read_probe(void *context, const GkgSink *sink,
                            GkgError *error) {
  const Request *request = context;
  return gkg_probe_and_measure(request->options, request->plan, sink, error);
}

GkgStatus gkg_machine_measure(GkgGraph *graph, const GkgProbeOptions *options,
                              const GkgMeasurePlan *plan, GkgError *error) {
  const GkgSource source = {"urn:gpukg:measured", probe_name, GKG_ROLE_DATA,
                            options->now};
  return gkg_graph_load(graph, &source, read_probe, &(Request){options, plan},
                        error);
}

GkgStatus gkg_intake_probe(GkgIntake *intake, const GkgProbeOptions *options,
                           GkgError *error) {
  return gkg_intake_measure(intake, options, NULL, error);
}

GkgStatus gkg_intake_measure(GkgIntake *intake, const GkgProbeOptions *options,
                             const GkgMeasurePlan *plan, GkgError *error) {
  const GkgSplit split = {probe_name, options->now, probe_name, intake->note,
                          intake->context};
  return gkg_reports_read(&intake->reports, &split, read_probe,
                          &(Request){options, plan}, error);
}

GkgStatus gkg_machine_probe(GkgGraph *graph, const GkgProbeOptions *options,
                            GkgError *error) {
  GkgIntake intake = gkg_intake_for(graph);
  GkgStatus status = gkg_intake_probe(&intake, options, error);
  if (status == GKG_OK) {
    status = gkg_intake_load(&intake, error);
  }
  gkg_reports_free(&intake.reports);
  return status;
}

/// Looks where an installation, and then a build folder, has the program
/// relative to this library.
static GkgStatus find_helper(char path[PATH_MAX], GkgError *error) {
  static const char *const places[] = {GKG_LIBRARY_TO_PROGRAM, "gpukg"};
  Dl_info library;
  char folder[PATH_MAX];
  if (dladdr(probe_name, &library) && realpath(library.dli_fname, folder)) {
    *strrchr(folder, '/') = '\0';
    for (size_t i = 0; i < GKG_COUNT(places); ++i) {
      if (snprintf(path, PATH_MAX, "%s/%s", folder, places[i]) < PATH_MAX &&
          access(path, X_OK) == 0) {
        return GKG_OK;
      }
    }
  }
  gkg_error_set(error, GKG_IO_FAILED,
                "cannot find the gpukg program, which runs the drivers");
  gkg_error_help(error, "install it with the library, or give its path as the "
                        "`helper` of GkgProbeOptions");
  return GKG_IO_FAILED;
}

GkgStatus gkg_graph_probe(GkgGraph *graph, const GkgProbeOptions *options,
                          GkgError *error) {
  GkgProbeOptions chosen = options ? *options : (GkgProbeOptions){0};
  char helper[PATH_MAX];
  if (!chosen.helper) {
    GKG_TRY(find_helper(helper, error));
    chosen.helper = helper;
  }
  if (!chosen.now) {
    chosen.now = time(NULL);
  }
  return gkg_machine_probe(graph, &chosen, error);
}
