// Fills a graph with what gpukg knows: its ontology and rules, files, and this
// machine's devices.
#ifndef GKG_GPUKG_H
#define GKG_GPUKG_H

#include <gkg/graph.h>
#include <gkg/probe.h>

/// The library's version, such as "0.1.0".
GKG_API const char *gkg_version(void);

/// Loads the ontology and the rules. Each file is a shipped source named by its
/// path in the repository, with the IRI urn:gpukg:shipped:PATH.
GKG_API GKG_NODISCARD GkgStatus gkg_graph_load_builtin(GkgGraph *graph,
                                                       GkgError *error);

/// RDF, or as GKG_ROLE_DATA any known report, recognised by its content.
typedef struct {
  const char *path; ///< "-" is standard input.
  /// For a report that names no host. NULL takes the file's name without its
  /// extension.
  const char *host;
  const char *iri; ///< Of the source. NULL gives the file's own file: IRI.
  GkgRole role;
} GkgFile;

/// Loads each RDF file as a source. The reports of one call are merged by host,
/// into the sources urn:gpukg:report:HOST:FORMAT, unless they have an `iri`. It
/// stops at the first that fails. Two reports whose file names would put two
/// machines under one host name are refused.
GKG_API GKG_NODISCARD GkgStatus gkg_graph_load_files(GkgGraph *graph,
                                                     const GkgFile *files,
                                                     size_t count,
                                                     GkgError *error);

/// Probes this machine, and replaces what an earlier probe found. `options` may
/// be NULL. A `now` of 0 is the present, and without a `helper` the drivers run
/// in the gpukg program that was installed with this library.
GKG_API GKG_NODISCARD GkgStatus gkg_graph_probe(GkgGraph *graph,
                                                const GkgProbeOptions *options,
                                                GkgError *error);

typedef struct {
  char name[64];
  char question[256]; ///< What it answers.
  const char *path;   ///< In the repository.
  const char *text;   ///< SPARQL, for a graph with the built-in ontology.
} GkgSavedQuery;

/// Gives the saved queries in order of name, and false after the last.
GKG_API bool gkg_saved_query_at(size_t index, GkgSavedQuery *query);

#endif
