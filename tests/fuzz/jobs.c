// Jobs and models. Each job is sealed, so no input can have a file opened.
#include "fuzz/jobs.h"

#include "jobs/kernel_source.h"
#include "launch/figures.h"

GkgJob *receive_job(const char *json, size_t length, GkgError *error) {
  GkgArena tree = {0};
  const GkgDocumentInput input = {json, length, "in", &tree};
  const GkgItem *root = NULL;
  GkgJob *job = NULL;
  if (!accepted(gkg_json_read(&input, &root, error), error) ||
      !accepted(gkg_job_receive(root, NULL, &job, error), error)) {
    gkg_job_free(job);
    job = NULL;
  }
  gkg_arena_free(&tree);
  return job;
}

static void state(const GkgJob *job, GkgBuffer *lines) {
  GkgError error;
  GkgBuffer iri = {0};
  gkg_job_name(job, &iri);
  const GkgSink sink = {require_statement, .context = lines};
  REQUIRE_OK(gkg_job_emit(job, gkg_buffer_text(&iri), &sink, &error), error);
  gkg_buffer_free(&iri);
}

/// The job says the same once it has been sent to a server.
static void require_travels(const GkgJob *job) {
  json_t *object = gkg_job_json(job);
  char *json = json_dumps(object, JSON_COMPACT);
  REQUIRE(json);
  GkgError error = {0};
  GkgJob *sent = receive_job(json, strlen(json), &error);
  if (!sent) {
    broken("a server takes the job", error.message);
  }
  GkgBuffer here = {0};
  GkgBuffer there = {0};
  state(job, &here);
  state(sent, &there);
  require_same(&here, &there);
  gkg_job_free(sent);
  free(json);
  json_decref(object);
}

/// Frees a job, whose reading gave `status`, and tells whether it was valid.
static bool finish(GkgJob *job, GkgStatus status, GkgError *error) {
  const bool taken =
      accepted(status, error) && accepted(gkg_job_validate(job, error), error);
  if (taken) {
    require_travels(job);
  }
  gkg_job_free(job);
  return taken;
}

/// Each line is NAME=VALUE, or a switch's name.
bool fuzz_options(const Input *input) {
  GkgJob *job = gkg_job_new_sealed();
  GkgError error = {0};
  GkgStatus status = GKG_OK;
  char *lines = strdup(input->text);
  for (char *rest = lines; status == GKG_OK && rest && *rest;) {
    char *value = strsep(&rest, "\n");
    const char *name = strsep(&value, "=");
    status = gkg_job_set(job, name, value, &error);
  }
  free(lines);
  return finish(job, status, &error);
}

static bool read_file(const char *name, const char *text, size_t length) {
  GkgJob *job = gkg_job_new_sealed();
  GkgError error = {0};
  return finish(job, gkg_job_read_text(job, name, text, length, &error),
                &error);
}

/// The variant is the file's name.
bool fuzz_job_file(const Input *input) {
  return read_file(input->variant, input->data, input->size);
}

/// The input is the CEL selector of a pod's claim.
bool fuzz_selector(const Input *input) {
  json_t *expression = json_string(input->text);
  char *quoted = json_dumps(expression, JSON_ENCODE_ANY);
  GkgBuffer manifest = {0};
  gkg_buffer_printf(
      &manifest,
      "apiVersion: resource.k8s.io/v1\nkind: ResourceClaim\n"
      "metadata: {name: c}\nspec: {devices: {requests: [{name: r, exactly: "
      "{deviceClassName: gpu.nvidia.com, selectors: [{cel: {expression: %s}}]"
      "}}]}}\n---\napiVersion: v1\nkind: Pod\nspec: {containers: [{resources: "
      "{claims: [{name: g}]}}], resourceClaims: [{name: g, resourceClaimName: "
      "c}]}\n",
      quoted);
  const bool taken = read_file("job", manifest.data, manifest.length);
  gkg_buffer_free(&manifest);
  free(quoted);
  json_decref(expression);
  return taken;
}

bool fuzz_wire(const Input *input) {
  GkgError error = {0};
  GkgJob *job = receive_job(input->text, input->size, &error);
  return job && finish(job, GKG_OK, &error);
}

bool fuzz_figures(const Input *input) {
  const uint64_t wall_ns = UINT64_C(1000000000000);
  GkgError error = {0};
  GkgFigures figures;
  const bool taken = accepted(
      gkg_figures_parse(input->text, wall_ns, &figures, &error), &error);
  REQUIRE(taken || !(figures.elapsed_ns.known || figures.throughput[0]));
  REQUIRE(strspn(figures.throughput, "0123456789.eE+-") ==
          strlen(figures.throughput));
  return taken;
}

/// The file can include itself as "k.cl". An input that could name a file
/// outside its folder is skipped.
bool fuzz_kernel(const Input *input) {
  if (strstr(input->text, "\"/") || strstr(input->text, "..") ||
      strlen(input->text) < input->size) {
    return false;
  }
  GkgError error = {0};
  GkgBuffer path = {0};
  GkgBuffer source = {0};
  write_file(scratch_path("k.cl", &path), input->data, input->size);
  const bool taken =
      accepted(gkg_kernel_source_read(&source, path.data, &error), &error);
  gkg_buffer_free(&source);
  gkg_buffer_free(&path);
  return taken;
}

/// Sizes `model`, with an option that `choice` picks.
static void use_model(const GkgModel *model, size_t choice) {
  static const char *const options[][2] = {
      {"context", "4096"},     {"engine", "vllm"}, {"engine", "llama.cpp"},
      {"train", "full"},       {"train", "qlora"}, {"tp", "2"},
      {"quantization", "awq"}, {"pp", "3"}};
  const char *const *option = options[choice % GKG_COUNT(options)];
  const GkgAttachment attachment = {.name = "model", .model = model};
  GkgError error = {0};
  GkgJob *job = gkg_job_new_sealed();
  job->models = &attachment;
  REQUIRE_OK(gkg_job_set(job, "model", attachment.name, &error), error);
  REQUIRE_OK(gkg_job_set(job, option[0], option[1], &error), error);
  finish(job, GKG_OK, &error);
}

/// With a variant, the input is a header and gets its size put before it.
bool fuzz_model(const Input *input) {
  GkgBuffer bytes = {0};
  for (size_t i = 0; input->variant && i < sizeof(uint64_t); ++i) {
    gkg_buffer_add_char(&bytes, (char)((uint64_t)input->size >> 8 * i));
  }
  gkg_buffer_add(&bytes, input->data, input->size);
  GkgBuffer path = {0};
  write_file(scratch_path("model", &path), gkg_buffer_text(&bytes),
             bytes.length);
  GkgError error = {0};
  GkgArena arena = {0};
  const GkgModel *model = NULL;
  const bool taken =
      accepted(gkg_model_read(path.data, &arena, &model, &error), &error);
  if (taken) {
    use_model(model, input->size);
  }
  gkg_arena_free(&arena);
  gkg_buffer_free(&path);
  gkg_buffer_free(&bytes);
  return taken;
}
