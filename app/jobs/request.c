#include "jobs/request.h"

#include "base/hash.h"
#include "jobs/gate.h"

#include <inttypes.h>
#include <stdarg.h>

enum { MAX_ALTERNATIVES = 256, MAX_TESTS = 64, MAX_CONDITIONS = 256 };

GkgRequest gkg_request_start(GkgJob *job, GkgCluster *cluster,
                             const char *scheduler) {
  char iri[64];
  snprintf(iri, sizeof iri, "urn:gpukg:job:%s:%016" PRIx64, scheduler,
           (uint64_t)gkg_hash_bytes(cluster->input->text,
                                    cluster->input->length, 0));
  const char *kept = gkg_arena_copy(&job->arena, iri, strlen(iri));
  if (!kept) {
    gkg_reading_check(cluster->out, GKG_OUT_OF_MEMORY(cluster->out->error));
    return (GkgRequest){job, cluster, ""};
  }
  job->file.workload = gkg_node_iri(kept);
  cluster->out->line = 1;
  gkg_emit_type(cluster->out, kept, GPU("GPUWorkload"));
  gkg_emit_boolean(cluster->out, kept, GPU("hasParallelOperations"), true);
  gkg_emit_text(cluster->out, kept, GPU("submittedTo"), scheduler);
  if (job->gate.waiting) {
    gkg_emit_text(cluster->out, kept, GPU("atGate"), scheduler);
  }
  return (GkgRequest){job, cluster, kept};
}

GkgStatus gkg_request_close(GkgCluster *cluster) {
  if (!gkg_cluster_ok(cluster)) {
    gkg_error_at(cluster->out->error, cluster->input->name, 0);
  }
  return gkg_cluster_finish(cluster);
}

const char *gkg_request_add(GkgRequest *request, const char *subject,
                            const char *property, uint32_t line) {
  GkgCluster *cluster = request->cluster;
  const char *iri =
      gkg_cluster_print(cluster, "%s:%u", request->iri, ++request->named);
  cluster->out->line = line;
  gkg_emit_iri(cluster->out, subject, property, iri);
  return iri;
}

void gkg_request_number(GkgRequest *request, const char *property,
                        uint64_t number, uint32_t line) {
  if (number) {
    request->cluster->out->line = line;
    gkg_emit_integer(request->cluster->out, request->iri, property, number);
  }
}

static const char *with_line(GkgRequest *request, const char *text,
                             uint32_t line) {
  // A gate is given the scheduler's version of the file, with other lines.
  return line && !request->job->gate.waiting
             ? gkg_cluster_print(request->cluster, "%s (line %" PRIu32 ")",
                                 text, line)
             : text;
}

void gkg_request_say(GkgRequest *request, const char *property, uint32_t line,
                     const char *format, ...) {
  char text[512];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(text, sizeof text, format, arguments);
  va_end(arguments);
  request->cluster->out->line = line;
  gkg_emit_text(request->cluster->out, request->iri, property,
                with_line(request, text, line));
}

void gkg_request_loose_end(GkgRequest *request, const char *what) {
  if (request->job->gate.waiting) {
    gkg_request_say(request, GPU("looseEnd"), 0, "%s", what);
  }
}

void gkg_request_set(GkgRequest *request, const char *name, const char *text,
                     uint32_t line) {
  GkgCluster *cluster = request->cluster;
  GkgError *error = cluster->out->error;
  GkgJob *job = request->job;
  GkgSetting origin = {.line = line};
  if (!gkg_cluster_ok(cluster)) {
    return;
  }
  gkg_reading_check(cluster->out,
                    gkg_job_option_find(name, &origin.option, error));
  if (!gkg_cluster_ok(cluster)) {
    gkg_error_at(error, job->file.name, line);
  } else if (job->gate.waiting && !gkg_gate_heeds(job, origin.option)) {
    gkg_request_say(request, GPU("unheeded"), line,
                    "the option %s, which this gate does not read", name);
  } else if (!text && gkg_job_option_table[origin.option].value) {
    gkg_cluster_refuse(cluster, line, "%s needs a value", name);
  } else {
    gkg_reading_check(cluster->out,
                      gkg_job_parse(job, &job->file.settings, origin, name,
                                    text ? text : "true", error));
  }
}

bool gkg_request_imply(GkgRequest *request, GkgJobOptionId option,
                       const char *text, uint32_t line) {
  GkgJob *job = request->job;
  if (gkg_settings_find(&job->file.settings, option)) {
    return true;
  }
  GkgError error;
  const GkgSetting origin = {
      .option = option, .line = line, .recognised = true};
  const GkgStatus status =
      gkg_job_parse(job, &job->file.settings, origin,
                    gkg_job_option_table[option].name, text, &error);
  if (status == GKG_NO_MEMORY) {
    gkg_reading_check(request->cluster->out,
                      GKG_OUT_OF_MEMORY(request->cluster->out->error));
  }
  return status == GKG_OK;
}

uint64_t gkg_request_times(uint64_t left, uint64_t right) {
  const uint64_t most = UINT64_C(1) << 62;
  return right && left > most / right ? most : left * right;
}

GkgWords gkg_request_word(GkgRequest *request, const char *word) {
  char **items = gkg_cluster_array(request->cluster, 1, sizeof *items);
  if (!items) {
    return (GkgWords){0};
  }
  items[0] = gkg_cluster_copy(request->cluster, word, strlen(word));
  return (GkgWords){items, 1};
}

static const GkgFormula unreadable = {.unreadable = true};

GkgFormula gkg_formula_of(GkgRequest *request, GkgTest test) {
  GkgTest *kept = gkg_cluster_array(request->cluster, 1, sizeof *kept);
  GkgAllOf *all = gkg_cluster_array(request->cluster, 1, sizeof *all);
  if (!kept || !all) {
    return unreadable;
  }
  *kept = test;
  *all = (GkgAllOf){kept, 1};
  return (GkgFormula){all, 1};
}

GkgFormula gkg_formula_is(GkgRequest *request, const char *field,
                          const char *key, const char *value) {
  return gkg_formula_of(
      request, (GkgTest){field, "in", {key}, gkg_request_word(request, value)});
}

static GkgAllOf *make_room(GkgRequest *request, GkgFormula left,
                           GkgFormula right, size_t count) {
  return left.unreadable || right.unreadable || count > MAX_ALTERNATIVES
             ? NULL
             : gkg_cluster_array(request->cluster, count + 1, sizeof(GkgAllOf));
}

GkgFormula gkg_formula_and(GkgRequest *request, GkgFormula left,
                           GkgFormula right) {
  const size_t count = left.count * right.count;
  GkgAllOf *items = make_room(request, left, right, count);
  for (size_t i = 0; items && i < count; ++i) {
    const GkgAllOf first = left.items[i / right.count];
    const GkgAllOf second = right.items[i % right.count];
    const size_t size = first.count + second.count;
    GkgTest *tests = size > MAX_TESTS ? NULL
                                      : gkg_cluster_array(request->cluster,
                                                          size, sizeof *tests);
    if (!tests) {
      return unreadable;
    }
    for (size_t t = 0; t < size; ++t) {
      tests[t] =
          t < first.count ? first.items[t] : second.items[t - first.count];
    }
    items[i] = (GkgAllOf){tests, size};
  }
  return items ? (GkgFormula){items, count} : unreadable;
}

GkgFormula gkg_formula_or(GkgRequest *request, GkgFormula left,
                          GkgFormula right) {
  const size_t count = left.count + right.count;
  GkgAllOf *items = make_room(request, left, right, count);
  for (size_t i = 0; items && i < count; ++i) {
    items[i] = i < left.count ? left.items[i] : right.items[i - left.count];
  }
  return items ? (GkgFormula){items, count} : unreadable;
}

static void emit_test(GkgEmitter *out, const char *iri, const GkgTest *test) {
  gkg_emit_text(out, iri, GPU("testField"), test->field);
  gkg_emit_text(out, iri, GPU("testRelation"), test->relation);
  gkg_emit_boolean(out, iri, GPU("testNegated"), test->negated);
  if (test->lowered) {
    gkg_emit_boolean(out, iri, GPU("testLowered"), true);
  }
  for (size_t i = 0; i < GKG_COUNT(test->keys) && test->keys[i]; ++i) {
    gkg_emit_text(out, iri, GPU("testKey"), test->keys[i]);
  }
  for (size_t i = 0; i < test->values.count; ++i) {
    gkg_emit_text(out, iri, GPU("testValue"), test->values.items[i]);
  }
}

void gkg_request_condition(GkgRequest *request, const char *subject,
                           GkgFormula formula, const char *text,
                           uint32_t line) {
  if (++request->conditions > MAX_CONDITIONS) {
    request->cluster->help =
        "join selectors into one, or leave out those that every node meets";
    gkg_cluster_refuse(
        request->cluster, line,
        "the job has more than %d conditions on its nodes and devices",
        MAX_CONDITIONS);
    return;
  }
  if (formula.unreadable) {
    GKG_NOT_CHECKED(request, line, "%s, which gpukg cannot evaluate", text);
    return;
  }
  GkgEmitter *out = request->cluster->out;
  const char *condition =
      gkg_request_add(request, subject, GPU("nodeCondition"), line);
  gkg_emit_text(out, condition, GPU("conditionText"),
                with_line(request, text, line));
  for (size_t i = 0; i < formula.count; ++i) {
    const char *all =
        gkg_request_add(request, condition, GPU("metByAny"), line);
    for (size_t t = 0; t < formula.items[i].count; ++t) {
      emit_test(out, gkg_request_add(request, all, GPU("metByAll"), line),
                &formula.items[i].items[t]);
    }
  }
}

uint64_t gkg_layout_unit_size(const GkgLayout *layout) {
  uint64_t size = 0;
  for (size_t i = 0; i < layout->part_count; ++i) {
    size += layout->parts[i].size;
  }
  return size;
}

const char *gkg_layout_add_part(GkgRequest *request, GkgLayout *layout,
                                uint64_t size, uint32_t line) {
  if (layout->part_count == GKG_MAX_PARTS) {
    gkg_cluster_refuse(request->cluster, line,
                       "the job asks for more than %d kinds of device",
                       GKG_MAX_PARTS);
    return "";
  }
  const char *iri =
      gkg_request_add(request, request->iri, GPU("requestPart"), line);
  layout->parts[layout->part_count++] = (GkgPart){iri, size, line};
  layout->line = layout->line ? layout->line : line;
  return iri;
}

static void imply_count(GkgRequest *request, GkgJobOptionId option,
                        uint64_t count, uint32_t line) {
  const char *text = gkg_cluster_print(request->cluster, "%" PRIu64, count);
  if (!gkg_request_imply(request, option, text, line)) {
    gkg_cluster_refuse(request->cluster, line, "%s %s are too many to check",
                       text, gkg_job_option_table[option].name);
  }
}

static void emit_layout(GkgRequest *request, const GkgLayout *layout) {
  GkgEmitter *out = request->cluster->out;
  const uint32_t line = layout->line;
  for (size_t i = 0; i < layout->part_count; ++i) {
    out->line = layout->parts[i].line;
    gkg_emit_integer(out, layout->parts[i].iri, GPU("partSize"),
                     layout->parts[i].size);
  }
  gkg_cluster_emit_text(request->cluster, request->iri, GPU("unitName"),
                        layout->unit_name);
  gkg_request_number(request, GPU("unitSize"), gkg_layout_unit_size(layout),
                     line);
  gkg_request_number(request, GPU("unitsPerHost"), layout->one_per_host, line);
  gkg_request_number(request, GPU("unitMillicpus"), layout->millicpus, line);
  gkg_request_number(request, GPU("unitMemory"), layout->memory, line);
  gkg_request_number(request, GPU("cpusInAll"), layout->cpus_in_all, line);
  gkg_request_number(request, GPU("hostsAtMost"), layout->most_hosts,
                     layout->hosts_line ? layout->hosts_line : line);
}

void gkg_request_finish(GkgRequest *request, const GkgLayout *layout) {
  GkgJob *job = request->job;
  const bool replaced = gkg_settings_find(&job->file.settings, GKG_JOB_GPUS) ||
                        gkg_settings_find(&job->file.settings, GKG_JOB_NODES);
  const uint64_t gpus =
      gkg_request_times(layout->units, gkg_layout_unit_size(layout));
  const size_t before = job->file.statements.count;
  if (gpus) {
    imply_count(request, GKG_JOB_GPUS, gpus, layout->line);
  }
  if (layout->least_hosts > 1 && (gpus || replaced)) {
    imply_count(request, GKG_JOB_NODES, layout->least_hosts,
                layout->hosts_line ? layout->hosts_line : layout->line);
  }
  if (gpus && !replaced) {
    emit_layout(request, layout);
  } else if (!replaced) {
    request->cluster->out->line = 1;
    gkg_emit_boolean(request->cluster->out, request->iri, GPU("asksForNoGPU"),
                     true);
  }
  job->file.pods =
      gkg_cluster_is(layout->unit_name, "pod") && !replaced ? layout->units : 0;
  job->file.layout_statements = job->file.statements.count - before;
}
