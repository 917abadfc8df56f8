#include "jobs/identity.h"

#include "common/emit.h"
#include "jobs/read.h"

#include <nettle/base16.h>
#include <nettle/sha2.h>
#include <sys/stat.h>

#define SUBJECT "urn:gpukg:job"

/// Options that say where or how fast the work should be done, and not what it
/// is. Any other option is part of the problem.
static const char *const circumstances[] = {
    GPU("workloadName"),  GPU("gpuCount"),
    GPU("nodeCount"),     GPU("allowsCPU"),
    GPU("strict"),        GPU("partitionWanted"),
    GPU("targetSeconds"), GPU("serialFraction"),
    GPU("kernelFile"),    NULL};

static const char *const shape_properties[] = {GPU("requiredMemory"),
                                               GPU("tensorParallel"),
                                               GPU("pipelineParallel"), NULL};

/// What else tells one problem from another, even at one model's path.
static const char *const problem_properties[] = {GPU("problem"),
                                                 GPU("requiresExtension"),
                                                 GPU("parameterCount"),
                                                 GPU("modelArchitecture"),
                                                 GPU("computeType"),
                                                 GPU("storageType"),
                                                 GPU("contextTokens"),
                                                 GPU("kernelDigest"),
                                                 GPU("rangeX"),
                                                 GPU("rangeY"),
                                                 GPU("statedGroupX"),
                                                 GPU("statedGroupY"),
                                                 NULL};

typedef GKG_VECTOR(GkgDigest) Digests;

typedef struct {
  Digests problem, shape;
  GkgDigest memory;
} Parts;

GkgDigest gkg_digest(const char *bytes, size_t length) {
  GkgDigest digest = {0};
  uint8_t sum[SHA256_DIGEST_SIZE];
  struct sha256_ctx context;
  sha256_init(&context);
  sha256_update(&context, length, (const uint8_t *)(length ? bytes : ""));
  sha256_digest(&context, sizeof sum, sum);
  base16_encode_update(digest.text, sizeof digest.text / 2, sum);
  return digest;
}

GkgStatus gkg_job_locate(GkgJob *job, const char *path, GkgError *error) {
  char real[PATH_MAX];
  struct stat about;
  if (strcmp(path, "-") == 0 || !realpath(path, real) ||
      stat(real, &about) != 0 || !S_ISREG(about.st_mode)) {
    return GKG_OK;
  }
  job->file.path = gkg_arena_copy(&job->arena, real, strlen(real));
  return job->file.path ? GKG_OK : GKG_OUT_OF_MEMORY(error);
}

static bool is_among(const char *const *properties, const char *property) {
  while (*properties && strcmp(*properties, property) != 0) {
    ++properties;
  }
  return *properties != NULL;
}

static bool is_of_problem(const char *property) {
  for (size_t i = 0; i < GKG_JOB_OPTION_COUNT; ++i) {
    if (strcmp(gkg_job_option_table[i].property, property) == 0) {
      return !is_among(circumstances, property);
    }
  }
  return is_among(problem_properties, property);
}

static GkgStatus sort_statement(void *context, const GkgStatement *statement,
                                GkgError *error) {
  Parts *parts = context;
  const char *property = statement->predicate.text;
  if (strcmp(statement->subject.text, SUBJECT) != 0 ||
      !is_of_problem(property)) {
    return GKG_OK;
  }
  const GkgDigest both[] = {
      gkg_digest(property, strlen(property)),
      gkg_digest(statement->object.text, statement->object.length)};
  const GkgDigest digest = gkg_digest((const char *)both, sizeof both);
  if (strcmp(property, GPU("requiredMemory")) == 0) {
    parts->memory = digest;
  }
  Digests *list =
      is_among(shape_properties, property) ? &parts->shape : &parts->problem;
  return GKG_PUSH(*list, error, digest);
}

static int compare_digests(const void *left, const void *right) {
  return memcmp(left, right, sizeof(GkgDigest));
}

/// The same for any order of the options.
static GkgDigest digest_all(Digests *digests) {
  if (digests->count) {
    qsort(digests->items, digests->count, sizeof(GkgDigest), compare_digests);
  }
  return gkg_digest((const char *)digests->items,
                    digests->count * sizeof(GkgDigest));
}

static void name_workload(const GkgJob *job, GkgDigest memory,
                          GkgJobKeys *keys) {
  const GkgSetting *name = gkg_job_find(job, GKG_JOB_NAME);
  const GkgDigest both[] = {keys->problem, memory};
  const GkgDigest description = gkg_digest((const char *)both, sizeof both);
  snprintf(keys->workload, sizeof keys->workload, "%s %s",
           name             ? "name"
           : job->file.path ? "file"
                            : "description",
           name             ? name->value.word
           : job->file.path ? job->file.path
                            : description.text);
}

GkgStatus gkg_job_keys(const GkgJob *job, GkgJobKeys *keys, GkgError *error) {
  Parts parts = {0};
  const GkgSink sink = {.statement = sort_statement, .context = &parts};
  GkgStatus status = gkg_job_emit(job, SUBJECT, &sink, error);
  // Any line of a script may change what it runs.
  if (status == GKG_OK && job->file.text && gkg_job_is_script(job->file.text)) {
    status = GKG_PUSH(parts.shape, error,
                      gkg_digest(job->file.text, job->file.length));
  }
  keys->problem = digest_all(&parts.problem);
  keys->shape = digest_all(&parts.shape);
  name_workload(job, parts.memory, keys);
  free(parts.problem.items);
  free(parts.shape.items);
  return status;
}

GkgStatus gkg_job_emit_keys(const GkgJob *job, const char *iri,
                            const GkgSink *sink, GkgError *error) {
  GkgJobKeys keys;
  GKG_TRY(gkg_job_keys(job, &keys, error));
  GkgEmitter out = {sink, error, .call = "the job's options"};
  gkg_emit_text(&out, iri, GPU("workloadKey"), keys.workload);
  gkg_emit_text(&out, iri, GPU("problemKey"), keys.problem.text);
  gkg_emit_text(&out, iri, GPU("shapeKey"), keys.shape.text);
  return out.status;
}
