// The ontology, rules and queries that are compiled in.
#include "actions/reports.h"
#include "base/buffer.h"
#include "base/embedded.h"
#include "io/read.h"

#include <gkg/gpukg.h>

GKG_EMBEDDED(gkg_shipped_files);
GKG_EMBEDDED(gkg_query_files);

const char *gkg_version(void) {
  return GKG_VERSION;
}

GkgStatus gkg_graph_load_builtin(GkgGraph *graph, GkgError *error) {
  for (const GkgEmbedded *file = gkg_shipped_files; file->path; ++file) {
    char iri[256];
    snprintf(iri, sizeof iri, "urn:gpukg:shipped:%s", file->path);
    const GkgSource source = {iri, file->path, GKG_ROLE_SHIPPED};
    GKG_TRY(gkg_graph_load_rdf(graph, &source, file->text, file->length,
                               GKG_SYNTAX_TURTLE, error));
  }
  return GKG_OK;
}

static GkgStatus read_shipped(void *unused, const GkgSink *sink,
                              GkgError *error) {
  (void)unused;
  for (const GkgEmbedded *file = gkg_shipped_files; file->path; ++file) {
    const GkgRdfInput input = {file->text, file->length, file->path,
                               "urn:gpukg:shipped", GKG_SYNTAX_TURTLE};
    GKG_TRY(gkg_rdf_read(&input, sink, error));
  }
  return GKG_OK;
}

GkgStatus gkg_policy_read_builtin(GkgPolicy **policy, GkgError *error) {
  return gkg_policy_read(policy, read_shipped, NULL, error);
}

/// Joins the comment lines that open the file, up to the end of a sentence.
static void read_question(GkgSavedQuery *query) {
  size_t used = 0;
  for (const char *line = query->text; line[0] == '#' && line[1] == ' ';) {
    const size_t length = strcspn(line, "\n");
    snprintf(query->question + used, sizeof query->question - used, "%s%.*s",
             used ? " " : "", (int)length - 2, line + 2);
    used = strlen(query->question);
    if (!line[length] || strchr(".?", line[length - 1])) {
      return;
    }
    line += length + 1;
  }
}

bool gkg_saved_query_at(size_t index, GkgSavedQuery *query) {
  for (const GkgEmbedded *file = gkg_query_files; file->path; ++file) {
    const char *name = file->path + strlen("queries/");
    if (index--) {
      continue;
    }
    *query = (GkgSavedQuery){.path = file->path, .text = file->text};
    snprintf(query->name, sizeof query->name, "%.*s",
             (int)(strlen(name) - strlen(".rq")), name);
    read_question(query);
    return true;
  }
  return false;
}
