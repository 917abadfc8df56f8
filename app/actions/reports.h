// Reads files and probes as reports, and merges reports into a graph.
#ifndef GKG_ACTIONS_REPORTS_H
#define GKG_ACTIONS_REPORTS_H

#include "fleet/policy.h"
#include "fleet/report.h"

#include <gkg/gpukg.h>

/// The reports gathered so far. Release them with gkg_reports_free.
typedef struct {
  /// Takes RDF that is no report. If NULL, such a file becomes a plain report,
  /// whose format is "rdf:" and the file's name without its extension.
  GkgGraph *graph;
  bool bare; ///< The graph also takes RDF that is a saved probe, as it stands.
  int64_t time; ///< For reports that give none; may be 0.
  void (*note)(void *context, const char *text); ///< May be NULL.
  void *context;
  GkgReports reports;
  /// Unless 0, the graph's time, against which the files must count as current.
  int64_t present;
  /// Hears that `done` of `total` files are read. May be NULL.
  void (*progress)(void *context, const char *step, size_t done, size_t total);
  /// Unless NULL, the bytes of each file, which are taken and left empty. Its
  /// path is then only a name, and nothing is opened.
  GkgBuffer *contents;
} GkgIntake;

/// An empty intake that gives its notes to the graph's receiver.
GkgIntake gkg_intake_for(GkgGraph *graph);

/// Reads each file, and stops at the first that fails. It says when a host is
/// taken from a file's name, and refuses two machines under one such name.
GKG_NODISCARD GkgStatus gkg_intake_files(GkgIntake *intake,
                                         const GkgFile *files, size_t count,
                                         GkgError *error);

GKG_NODISCARD GkgStatus gkg_intake_probe(GkgIntake *intake,
                                         const GkgProbeOptions *options,
                                         GkgError *error);

/// Moves the reports into the graph, merged by host. Those of one source update
/// each other in order of time, and otherwise of arrival.
GKG_NODISCARD GkgStatus gkg_intake_load(GkgIntake *intake, GkgError *error);

/// As gkg_intake_load, for a caller that keeps a policy.
GKG_NODISCARD GkgStatus gkg_intake_load_under(GkgIntake *intake,
                                              const GkgPolicy *policy,
                                              GkgError *error);

/// Appends copies of the reports from `start` on.
GKG_NODISCARD GkgStatus gkg_reports_copy(const GkgReports *from, size_t start,
                                         GkgReports *to, GkgError *error);

/// Resolves the reports of one host, and loads or replaces each as a source.
GKG_NODISCARD GkgStatus gkg_host_load(GkgGraph *graph, const GkgPolicy *policy,
                                      const GkgHostReport *reports,
                                      size_t count, GkgError *error);

/// Reads the tables of the built-in ontology. It needs no graph.
GKG_NODISCARD GkgStatus gkg_policy_read_builtin(GkgPolicy **policy,
                                                GkgError *error);

#endif
