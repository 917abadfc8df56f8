#include "models/bench.h"
#include "models/travel.h"

#include <gkg/gpukg.h>

#include <glob.h>
#include <unistd.h>

static GkgGraph *graph;
static GkgReport *report;
static GkgError error;
static char folder[] = GKG_BINARY_DIR "/models-XXXXXX";

int bench_open(void **state) {
  (void)state;
  return !mkdtemp(folder) || chdir(folder) != 0 ||
         !(graph = gkg_graph_new(NULL)) ||
         gkg_graph_load_builtin(graph, &error) != GKG_OK;
}

int bench_close(void **state) {
  static const char *const levels[] = {"*/*/*/*/*", "*/*/*/*", "*/*/*", "*/*",
                                       "*"};
  (void)state;
  gkg_report_free(report);
  gkg_graph_free(graph);
  for (size_t level = 0; level < GKG_COUNT(levels); ++level) {
    glob_t found;
    char pattern[sizeof folder + 16];
    snprintf(pattern, sizeof pattern, "%s/%s", folder, levels[level]);
    if (glob(pattern, 0, NULL, &found) == 0) {
      for (size_t i = 0; i < found.gl_pathc; ++i) {
        remove(found.gl_pathv[i]);
      }
      globfree(&found);
    }
  }
  return remove(folder);
}

void fleet(int count, double gib, const char *capability, const char *more) {
  const GkgSource source = {"urn:example:fleet", "fleet"};
  GkgBuffer text = {0};
  gkg_buffer_printf(&text, "@prefix gpu: <%s> .\n", GPU(""));
  for (int i = 0; i < count; ++i) {
    gkg_buffer_printf(
        &text,
        "<urn:example:d%d> a gpu:GPUDevice ; gpu:host <urn:example:h> ; "
        "gpu:memoryCapacity %.0f ; gpu:computeCapability '%s' ; %s .\n",
        i, gib * GIB, capability, more);
  }
  assert_ok(gkg_graph_load_rdf(graph, &source, text.data, text.length,
                               GKG_SYNTAX_TURTLE, &error),
            error);
  gkg_buffer_free(&text);
}

void write_bytes(const char *path, const void *bytes, size_t size) {
  FILE *file = fopen(path, "wb");
  assert_non_null(file);
  assert_int_equal(fwrite(bytes, 1, size, file), size);
  assert_int_equal(fclose(file), 0);
}

void write_text(const char *path, const char *text) {
  GkgBuffer copy = {0};
  for (; *text; ++text) {
    gkg_buffer_add(&copy, *text == '\'' ? "\"" : text, 1);
  }
  write_bytes(path, gkg_buffer_text(&copy), copy.length);
  gkg_buffer_free(&copy);
}

static GkgStatus run(char *options) {
  GkgJob *job = gkg_job_new();
  GkgStatus status = GKG_OK;
  assert_non_null(job);
  gkg_report_free(report);
  report = NULL;
  for (char *name = strtok(options, " "); name && status == GKG_OK;
       name = strtok(NULL, " ")) {
    char *value = strchr(name, '=');
    if (value) {
      *value++ = '\0';
    }
    status = gkg_job_set(job, name, value, &error);
  }
  if (status == GKG_OK) {
    status = gkg_check_and_keep(graph, job, GKG_SCORE_PLACED, &report, &error);
  }
  if (status == GKG_OK) {
    assert_travels(job);
  }
  gkg_job_free(job);
  return status;
}

const GkgReport *check(const char *format, ...) {
  char options[1024];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(options, sizeof options, format, arguments);
  va_end(arguments);
  assert_ok(run(options), error);
  return report;
}

const GkgError *refusal(const char *options) {
  char copy[256];
  snprintf(copy, sizeof copy, "%s", options);
  if (run(copy) != GKG_BAD_INPUT) {
    fail_msg("%s is not refused", options);
  }
  return &error;
}

void assert_outcome(const GkgReport *checked, GkgVerdict verdict,
                    const char *codes) {
  const GkgReasons reasons = checked->assessments[0].reasons;
  GkgBuffer found = {0};
  for (size_t i = 0; i < reasons.count; ++i) {
    gkg_buffer_printf(&found, "%s%s", i ? " " : "", reasons.items[i].code);
  }
  if (checked->verdict != verdict ||
      strcmp(gkg_buffer_text(&found), codes) != 0) {
    fail_msg("%s is %s (%s), not %s (%s)", checked->workload.id,
             gkg_verdict_name(checked->verdict), gkg_buffer_text(&found),
             gkg_verdict_name(verdict), codes);
  }
  gkg_buffer_free(&found);
}

bool assumes(const GkgModelUse *model, const char *words) {
  for (size_t i = 0; i < model->assumptions.count; ++i) {
    if (strstr(model->assumptions.items[i], words)) {
      return true;
    }
  }
  return false;
}

GkgMemoryPart part_of(const GkgModelUse *model, const char *name) {
  for (size_t i = 0; i < model->part_count; ++i) {
    if (strcmp(model->parts[i].name, name) == 0) {
      return model->parts[i];
    }
  }
  return (GkgMemoryPart){0};
}
