#include "actions/check_job.h"

#include "actions/path.h"
#include "common/emit.h"
#include "import/cluster.h"
#include "io/read.h"
#include "jobs/read.h"

#include <gkg/check.h>
#include <gkg/import.h>

static GkgStatus read_rdf(GkgJob *job, const char *path, const GkgBuffer *text,
                          GkgError *error) {
  GkgBuffer base = {0};
  GkgStatus status = gkg_path_iri(&base, path, error);
  if (status == GKG_OK) {
    const GkgRdfInput input = {gkg_buffer_text(text), text->length,
                               job->file.name, base.data, GKG_SYNTAX_GUESS};
    const GkgSink sink = {.statement = gkg_job_keep_statement, .context = job};
    status = gkg_rdf_read(&input, &sink, error);
  }
  gkg_buffer_free(&base);
  return status == GKG_OK ? gkg_job_read_statements(job, error) : status;
}

static GkgStatus read_file(GkgJob *job, const char *path, GkgBuffer *content,
                           GkgError *error) {
  const char *name = gkg_path_shown(path);
  job->file.name = gkg_arena_copy(&job->arena, name, strlen(name));
  if (!job->file.name) {
    return GKG_OUT_OF_MEMORY(error);
  }
  GKG_TRY(gkg_path_read(content, path, error));
  const char *text = gkg_buffer_text(content);
  const char *extension = strrchr(path, '.');
  if (gkg_job_is_script(text)) {
    return gkg_job_read_script(job, text, content->length, error);
  }
  if (gkg_rdf_recognise(text, content->length) ||
      (extension && strcmp(extension, ".ttl") == 0)) {
    return read_rdf(job, path, content, error);
  }
  const bool is_report = gkg_import_recognise(text, content->length);
  if (gkg_cluster_has_key(text, content->length, "containers") ||
      (!is_report &&
       gkg_cluster_has_key(text, content->length, "apiVersion"))) {
    return gkg_job_read_manifest(job, text, content->length, error);
  }
  if (is_report) {
    gkg_error_set(error, GKG_BAD_INPUT, "this describes devices, not a job");
    gkg_error_at(error, name, 0);
    gkg_error_help(error, "put --data before it");
    return GKG_BAD_INPUT;
  }
  return gkg_job_read_keys(job, text, content->length, error);
}

GkgStatus gkg_job_read_file(GkgJob *job, const char *path, GkgError *error) {
  GkgBuffer content = {0};
  gkg_job_clear_file(job);
  const GkgStatus status = read_file(job, path, &content, error);
  if (status != GKG_OK) {
    gkg_job_clear_file(job);
  }
  gkg_buffer_free(&content);
  return status;
}

typedef struct {
  const GkgJob *job;
  const char *iri;
} Naming;

static GkgStatus emit_job(void *context, const GkgSink *sink, GkgError *error) {
  const Naming *naming = context;
  return gkg_job_emit(naming->job, naming->iri, sink, error);
}

static GkgStatus assert_as(GkgGraph *graph, const GkgJob *job, const char *iri,
                           GkgTerm *workload, GkgError *error) {
  const GkgSource source = {GKG_JOB_SOURCE,
                            job->file.name ? job->file.name : "the job",
                            GKG_ROLE_DATA};
  Naming naming = {job, iri};
  GKG_TRY(gkg_graph_term(graph, gkg_node_iri(iri), workload, error));
  return gkg_graph_load(graph, &source, emit_job, &naming, error);
}

static GkgStatus count_match(void *count, GkgTriple triple) {
  (void)triple;
  ++*(size_t *)count;
  return GKG_OK;
}

static GkgStatus count_asserted(GkgGraph *graph, GkgTerm workload,
                                const char *property, size_t *count,
                                GkgError *error) {
  GkgTriple pattern = {workload, GKG_ANY, GKG_ANY};
  GKG_TRY(
      gkg_graph_term(graph, gkg_node_iri(property), &pattern.predicate, error));
  return gkg_graph_match(graph, pattern, GKG_FACTS_ASSERTED, count_match, count,
                         error);
}

/// Whether other sources give the workload values that the job overrides, or a
/// verdict, as an export of an earlier check does.
static GkgStatus is_disputed(GkgGraph *graph, const GkgJob *job,
                             GkgTerm workload, bool *disputed,
                             GkgError *error) {
  size_t verdicts = 0;
  GKG_TRY(count_asserted(graph, workload, GPU("jobVerdict"), &verdicts, error));
  *disputed = verdicts > 0;
  for (int option = 0; option < GKG_JOB_OPTION_COUNT; ++option) {
    size_t values = 0;
    GKG_TRY(count_asserted(graph, workload,
                           gkg_job_option_table[option].property, &values,
                           error));
    if (option == GKG_JOB_NEEDS) {
      GKG_TRY(count_asserted(graph, workload, GPU("requiresExtension"), &values,
                             error));
    }
    if (gkg_job_option_is_list(option)) {
      size_t flags = 0;
      for (size_t i = 0; i < job->flags.count; ++i) {
        flags += job->flags.items[i].option == (GkgJobOptionId)option;
      }
      *disputed |= flags && values > flags;
    } else {
      *disputed |= values > 1 && gkg_job_find(job, option);
    }
  }
  return GKG_OK;
}

GkgStatus gkg_job_assert(GkgGraph *graph, const GkgJob *job, GkgTerm *workload,
                         GkgError *error) {
  GKG_TRY(gkg_job_validate(job, error));
  if (job->file.workload.kind == GKG_IRI) {
    bool disputed = false;
    GKG_TRY(assert_as(graph, job, job->file.workload.text, workload, error));
    GKG_TRY(is_disputed(graph, job, *workload, &disputed, error));
    if (!disputed) {
      return GKG_OK;
    }
  }
  GkgBuffer iri = {0};
  gkg_job_name(job, &iri);
  GkgStatus status = gkg_buffer_status(&iri, error);
  if (status == GKG_OK) {
    status = assert_as(graph, job, iri.data, workload, error);
  }
  gkg_buffer_free(&iri);
  return status;
}

GkgStatus gkg_job_withdraw(GkgGraph *graph, GkgStatus status, GkgError *error) {
  GkgError unreported;
  const GkgStatus dropped = gkg_graph_drop(
      graph, GKG_JOB_SOURCE, status == GKG_OK ? error : &unreported);
  GKG_TRY(status);
  GKG_TRY(dropped);
  return gkg_graph_reason(graph, error);
}
