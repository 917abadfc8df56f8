#include "actions/check_job.h"

#include "actions/path.h"
#include "base/ascii.h"
#include "common/emit.h"
#include "common/paste.h"
#include "import/cluster.h"
#include "io/read.h"
#include "jobs/gate.h"
#include "jobs/identity.h"
#include "jobs/read.h"
#include "store/iri.h"

#include <gkg/check.h>
#include <gkg/import.h>

static GkgStatus read_rdf(GkgJob *job, GkgError *error) {
  const GkgRdfInput input = {job->file.text, job->file.length, job->file.name,
                             job->file.base ? job->file.base : "file:///job",
                             GKG_SYNTAX_GUESS};
  const GkgSink sink = {.statement = gkg_job_keep_statement, .context = job};
  GKG_TRY(gkg_rdf_read(&input, &sink, error));
  return gkg_job_read_statements(job, error);
}

static bool is_rdf(const char *name, const char *text, size_t length) {
  return gkg_rdf_recognise(text, length) || gkg_text_ends(name, ".ttl");
}

/// A job travels, and its options are read, as text that a NUL would cut short.
static GkgStatus refuse_nul(const char *name, const char *text, size_t length,
                            GkgError *error) {
  gkg_error_set(error, GKG_BAD_INPUT, "a job file cannot hold a NUL byte");
  gkg_error_at(error, name, 0);
  gkg_error_point(error, text, length, strlen(text));
  gkg_error_help(error, "remove it, or save the file again as plain text");
  return GKG_BAD_INPUT;
}

/// In YAML's flow style a key need not start its line.
static bool has_api_version(const char *text, size_t length) {
  return gkg_cluster_has_key(text, length, "apiVersion") ||
         strstr(text, "{apiVersion:") || strstr(text, "{ apiVersion:") ||
         strstr(text, ", apiVersion:");
}

/// Reads the `length` bytes of `job->file.text` by their content.
static GkgStatus read_text(GkgJob *job, size_t length, GkgError *error) {
  const char *name = job->file.name;
  const char *text = job->file.text;
  job->file.length = length;
  if (job->gate.waiting) {
    return gkg_job_read_at_gate(job, error);
  }
  if (gkg_job_is_script(text)) {
    return gkg_job_read_script(job, text, length, error);
  }
  if (strlen(text) < length) {
    return refuse_nul(name, text, length, error);
  }
  if (is_rdf(name, text, length)) {
    return read_rdf(job, error);
  }
  const bool is_report = gkg_import_recognise(text, length);
  if (gkg_cluster_has_key(text, length, "containers") ||
      (!is_report && has_api_version(text, length))) {
    return gkg_job_read_manifest(job, text, length, error);
  }
  if (is_report) {
    gkg_error_set(error, GKG_BAD_INPUT, "this describes devices, not a job");
    gkg_error_at(error, name, 0);
    gkg_error_help(error, "put --data before it");
    return GKG_BAD_INPUT;
  }
  return gkg_job_read_keys(job, text, length, error);
}

/// `base` may be NULL.
static GkgStatus read_copy(GkgJob *job, const char *name, const char *base,
                           const char *text, size_t length, GkgError *error) {
  gkg_job_clear_file(job);
  job->file.name = gkg_arena_copy(&job->arena, name, strlen(name));
  job->file.text = gkg_arena_copy(&job->arena, text, length);
  job->file.base =
      base ? gkg_arena_copy(&job->arena, base, strlen(base)) : NULL;
  const GkgStatus status =
      job->file.name && job->file.text && (!base || job->file.base)
          ? read_text(job, length, error)
          : GKG_OUT_OF_MEMORY(error);
  if (status != GKG_OK) {
    gkg_job_clear_file(job);
  }
  return status;
}

GkgStatus gkg_job_read_text(GkgJob *job, const char *name, const char *text,
                            size_t length, GkgError *error) {
  return read_copy(job, name, NULL, text, length, error);
}

GkgStatus gkg_job_read_file(GkgJob *job, const char *path, GkgError *error) {
  GkgBuffer content = {0};
  GkgBuffer base = {0};
  gkg_job_clear_file(job);
  GkgStatus status = gkg_path_read_small(&content, path, error);
  const char *text = gkg_buffer_text(&content);
  if (status == GKG_OK && is_rdf(path, text, content.length)) {
    status = gkg_path_iri(&base, path, error);
  } else if (status == GKG_OK && !gkg_job_is_script(text)) {
    // A script is judged as sbatch would find it.
    gkg_paste_tidy(&content);
    gkg_paste_keep_fenced(&content);
  }
  if (status == GKG_OK) {
    status = read_copy(job, gkg_path_shown(path), base.data, text,
                       content.length, error);
  }
  gkg_buffer_free(&content);
  gkg_buffer_free(&base);
  return status == GKG_OK ? gkg_job_locate(job, path, error) : status;
}

GkgStatus gkg_job_receive(const GkgItem *object, const char *const *others,
                          GkgJob **job, GkgError *error) {
  static const char byte_order_mark[] = "\xef\xbb\xbf";
  GkgJob *made = *job = gkg_job_new_sealed();
  if (!made) {
    return GKG_OUT_OF_MEMORY(error);
  }
  GKG_TRY(gkg_job_take_json(made, object, others, error));
  const char *base = made->file.base;
  if (base && !gkg_iri_is_absolute(base, strlen(base))) {
    return GKG_FAIL(error, GKG_BAD_INPUT,
                    "the file's \"base\" must be an absolute IRI");
  }
  if (made->file.text) {
    if (gkg_text_starts(made->file.text, byte_order_mark)) {
      made->file.text += strlen(byte_order_mark);
    }
    GKG_TRY(read_text(made, strlen(made->file.text), error));
  }
  return gkg_job_validate(made, error);
}

typedef struct {
  const GkgJob *job;
  const char *iri;
  bool with_keys;
} Naming;

static GkgStatus emit_job(void *context, const GkgSink *sink, GkgError *error) {
  const Naming *naming = context;
  if (naming->with_keys) {
    GKG_TRY(gkg_job_emit_keys(naming->job, naming->iri, sink, error));
  }
  return gkg_job_emit(naming->job, naming->iri, sink, error);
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

static GkgStatus assert_as(GkgGraph *graph, const GkgJob *job, const char *iri,
                           GkgTerm *workload, GkgError *error) {
  const GkgSource source = {GKG_JOB_SOURCE,
                            job->file.name ? job->file.name : "the job",
                            GKG_ROLE_DATA};
  // The keys serve only to find recorded runs.
  size_t runs = 0;
  GKG_TRY(count_asserted(graph, GKG_ANY, GPU("ranWorkload"), &runs, error));
  Naming naming = {job, iri, runs > 0};
  GKG_TRY(gkg_graph_term(graph, gkg_node_iri(iri), workload, error));
  return gkg_graph_load(graph, &source, emit_job, &naming, error);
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
  if (job->gate.problem) {
    return GKG_FAIL(error, GKG_BAD_INPUT, "%s", job->gate.problem);
  }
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
