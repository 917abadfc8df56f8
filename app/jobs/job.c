#include "jobs/job.h"

#include "base/hash.h"
#include "common/emit.h"
#include "common/quantity.h"
#include "jobs/kernel.h"
#include "jobs/model.h"
#include "jobs/performance_options.h"

#include <inttypes.h>

enum { MOST_SETTINGS = 1000 };

GkgJob *gkg_job_new(void) {
  return calloc(1, sizeof(GkgJob));
}

const GkgAttachment *gkg_attachment_find(const GkgAttachment *list,
                                         const char *name) {
  while (list && strcmp(list->name, name) != 0) {
    list = list->next;
  }
  return list;
}

void gkg_job_clear_file(GkgJob *job) {
  free(job->file.settings.items);
  free(job->file.statements.items);
  memset(&job->file, 0, sizeof job->file);
}

void gkg_job_free(GkgJob *job) {
  if (job) {
    gkg_job_clear_file(job);
    free(job->flags.items);
    free(job->kernel.builds.items);
    gkg_arena_free(&job->arena);
    free(job);
  }
}

static bool names_file(const GkgJobOption *option) {
  return option->value && (strcmp(option->value, "PATH") == 0 ||
                           strcmp(option->value, "FILE") == 0);
}

static GkgStatus parse_item(GkgJob *job, GkgSettings *settings,
                            GkgSetting setting, const char *text, size_t length,
                            GkgError *error) {
  const char *item = gkg_arena_copy(&job->arena, text, length);
  if (!item) {
    return GKG_OUT_OF_MEMORY(error);
  }
  if (job->sealed && setting.option != GKG_JOB_MODEL &&
      names_file(&gkg_job_option_table[setting.option])) {
    gkg_error_set(error, GKG_BAD_INPUT, "a server opens no file for a job");
    gkg_error_help(error, "check this job on the machine that has the file");
    return GKG_BAD_INPUT;
  }
  GKG_TRY(gkg_job_value_parse(gkg_job_option_table[setting.option].type, item,
                              &setting.value, error));
  if (setting.option == GKG_JOB_MODEL) {
    GKG_TRY(gkg_job_read_model(job, &setting, error));
  }
  return GKG_PUSH(*settings, error, setting);
}

static GkgStatus parse_items(GkgJob *job, GkgSettings *settings,
                             GkgSetting origin, const char *text,
                             GkgError *error) {
  static const char spaces[] = " \t\r\n";
  // Targets may be pasted as Python prints a list, or as CMake takes one.
  const bool pasted = origin.option == GKG_JOB_ARCHS;
  const char *separators = pasted ? ", \t\r\n;[]'\"" : ", \t\r\n";
  text += strspn(text, pasted ? separators : spaces);
  size_t length = strlen(text);
  while (length && strchr(spaces, text[length - 1])) {
    --length;
  }
  if (!gkg_job_option_is_list(origin.option)) {
    return parse_item(job, settings, origin, text, length, error);
  }
  do {
    length = strcspn(text, separators);
    GKG_TRY(parse_item(job, settings, origin, text, length, error));
    text += length + strspn(text + length, separators);
  } while (*text);
  return GKG_OK;
}

GkgStatus gkg_job_parse(GkgJob *job, GkgSettings *settings, GkgSetting origin,
                        const char *label, const char *text, GkgError *error) {
  const size_t count = settings->count;
  const GkgStatus status = parse_items(job, settings, origin, text, error);
  if (status != GKG_OK) {
    settings->count = count;
  }
  // An error within a model's file keeps its own place.
  if (status == GKG_BAD_INPUT && !error->file[0]) {
    const GkgError cause = *error;
    gkg_error_set(error, status, "%s: %s", label, cause.message);
    gkg_error_help(error, "%s", cause.help);
    gkg_error_at(error, origin.flag ? NULL : job->file.name, origin.line);
  }
  return status;
}

GkgStatus gkg_job_set(GkgJob *job, const char *option, const char *value,
                      GkgError *error) {
  GkgSetting origin = {0};
  GKG_TRY(gkg_job_option_find(option, &origin.option, error));
  if (!value && gkg_job_option_table[origin.option].value) {
    return GKG_FAIL(error, GKG_BAD_INPUT, "--%s needs a value", option);
  }
  char label[32];
  char flag[256];
  snprintf(label, sizeof label, "--%s", option);
  snprintf(flag, sizeof flag, "%s%s%s", label, value ? " " : "",
           value ? value : "");
  origin.flag = gkg_arena_copy(&job->arena, flag, strlen(flag));
  origin.given =
      value ? gkg_arena_copy(&job->arena, value, strlen(value)) : NULL;
  if (!origin.flag || (value && !origin.given)) {
    return GKG_OUT_OF_MEMORY(error);
  }
  return gkg_job_parse(job, &job->flags, origin, label, value ? value : "true",
                       error);
}

const GkgSetting *gkg_settings_find(const GkgSettings *settings,
                                    GkgJobOptionId option) {
  for (size_t i = settings->count; i--;) {
    if (settings->items[i].option == option) {
      return &settings->items[i];
    }
  }
  return NULL;
}

static const GkgSettings *settings_in_force(const GkgJob *job,
                                            GkgJobOptionId option) {
  return gkg_settings_find(&job->flags, option) ? &job->flags
                                                : &job->file.settings;
}

const GkgSetting *gkg_job_find(const GkgJob *job, GkgJobOptionId option) {
  return gkg_settings_find(settings_in_force(job, option), option);
}

uint64_t gkg_job_number(const GkgJob *job, GkgJobOptionId option,
                        uint64_t otherwise) {
  const GkgSetting *setting = gkg_job_find(job, option);
  return setting ? setting->value.number : otherwise;
}

uint64_t gkg_job_gpus(const GkgJob *job) {
  return gkg_job_number(job, GKG_JOB_GPUS,
                        gkg_job_number(job, GKG_JOB_TP, 1) *
                            gkg_job_number(job, GKG_JOB_PP, 1));
}

GkgStatus gkg_job_refuse(const GkgJob *job, GkgJobOptionId option,
                         const char *problem, GkgError *error) {
  const GkgSetting *setting = gkg_job_find(job, option);
  if (!setting || setting->recognised) {
    return GKG_OK;
  }
  gkg_error_set(error, GKG_BAD_INPUT, "%s%s %s", setting->flag ? "--" : "",
                gkg_job_option_table[option].name, problem);
  gkg_error_at(error, setting->flag ? NULL : job->file.name, setting->line);
  return GKG_BAD_INPUT;
}

GkgStatus gkg_job_validate(const GkgJob *job, GkgError *error) {
  if (job->flags.count + job->file.settings.count > MOST_SETTINGS) {
    gkg_error_set(error, GKG_BAD_INPUT,
                  "the job's options have more than %d values", MOST_SETTINGS);
    gkg_error_at(error, job->file.name, 0);
    gkg_error_help(error, "list only what the job needs");
    return GKG_BAD_INPUT;
  }
  GKG_TRY(gkg_job_validate_model(job, error));
  GKG_TRY(gkg_job_validate_kernel(job, error));
  const GkgSetting *nodes = gkg_job_find(job, GKG_JOB_NODES);
  const uint64_t gpus = gkg_job_gpus(job);
  if (!nodes || nodes->value.number <= gpus) {
    return GKG_OK;
  }
  gkg_error_set(error, GKG_BAD_INPUT,
                "nodes is %" PRIu64 " and gpus is %" PRIu64
                ", which leaves a host without a device",
                nodes->value.number, gpus);
  gkg_error_at(error, nodes->flag ? NULL : job->file.name, nodes->line);
  gkg_error_help(error, "gpus counts the devices on all the hosts together");
  return GKG_BAD_INPUT;
}

typedef void (*Visitor)(void *context, const GkgSetting *setting);

/// Visits the settings that count, in the order of the options.
static void visit_settings(const GkgJob *job, Visitor visit, void *context) {
  for (int option = 0; option < GKG_JOB_OPTION_COUNT; ++option) {
    const GkgSettings *settings = settings_in_force(job, option);
    const GkgSetting *last = gkg_settings_find(settings, option);
    const bool is_list = gkg_job_option_is_list(option);
    for (size_t i = 0; last && i < settings->count; ++i) {
      const GkgSetting *setting = &settings->items[i];
      if (setting == last || (is_list && setting->option == last->option)) {
        visit(context, setting);
      }
    }
  }
}

static void add_to_name(void *iri, const GkgSetting *setting) {
  gkg_buffer_printf(iri, ":%s=", gkg_job_option_table[setting->option].name);
  if (setting->option == GKG_JOB_MODEL || setting->option == GKG_JOB_KERNEL ||
      setting->option == GKG_JOB_BUILD_OPTIONS) {
    // A whole path would fill every line of a proof.
    gkg_buffer_printf(iri, "%08" PRIx32,
                      (uint32_t)gkg_hash_bytes(setting->value.word,
                                               strlen(setting->value.word), 0));
  } else if (setting->option == GKG_JOB_PARTITION) {
    gkg_name_resource(iri, "partition", "", setting->value.word);
  } else if (gkg_job_type_is_real(gkg_job_option_table[setting->option].type)) {
    gkg_quantity_add_exact(iri, setting->value.real);
  } else if (setting->option == GKG_JOB_NAME ||
             setting->option == GKG_JOB_KERNEL_NAME) {
    gkg_name_resource(iri, "name", setting->value.word, NULL);
  } else if (setting->value.word) {
    gkg_buffer_add_text(iri, setting->value.word);
  } else if (setting->value.iri) {
    gkg_name_resource(iri, "need", setting->value.iri, NULL);
  } else if (setting->value.extents[1]) {
    for (size_t i = 0; i < GKG_AXES && setting->value.extents[i]; ++i) {
      gkg_buffer_printf(iri, "%s%" PRIu64, i ? "x" : "",
                        setting->value.extents[i]);
    }
  } else {
    gkg_buffer_printf(iri, "%" PRIu64, setting->value.number);
  }
}

void gkg_job_name(const GkgJob *job, GkgBuffer *iri) {
  if (job->name) {
    gkg_buffer_add_text(iri, job->name);
    return;
  }
  gkg_buffer_add_text(iri, "urn:gpukg:job");
  visit_settings(job, add_to_name, iri);
  // An export's builds must not pass for those of other source, or of none.
  if (job->kernel.builds.count) {
    gkg_buffer_printf(iri, ":built=%.8s", job->kernel.digest);
  }
}

typedef struct {
  GkgEmitter out;
  const char *iri;
} Emission;

static void emit_setting(void *context, const GkgSetting *setting) {
  const GkgJobOption *option = &gkg_job_option_table[setting->option];
  const GkgJobValue *value = &setting->value;
  const char *iri = ((Emission *)context)->iri;
  GkgEmitter *out = &((Emission *)context)->out;
  out->line = setting->line;
  out->call = setting->flag;
  if (option->type == GKG_TAKES_SWITCH) {
    gkg_emit_boolean(out, iri, option->property, value->number != 0);
  } else if (option->type == GKG_TAKES_FRACTION) {
    gkg_emit_decimal(out, iri, option->property, (int64_t)value->number);
  } else if (gkg_job_type_is_real(option->type)) {
    gkg_performance_value_emit(out, iri, option->property, value->real);
  } else if (value->iri) {
    gkg_emit_iri(out, iri, option->property, value->iri);
  } else if (option->type == GKG_TAKES_NEEDS) {
    gkg_emit_text(out, iri, GPU("requiresExtension"), value->word);
  } else if (value->word) {
    gkg_emit_text(out, iri, option->property, value->word);
  } else {
    gkg_emit_integer(out, iri, option->property, value->number);
  }
}

GkgStatus gkg_job_emit(const GkgJob *job, const char *iri, const GkgSink *sink,
                       GkgError *error) {
  const bool reshaped = gkg_settings_find(&job->flags, GKG_JOB_GPUS) ||
                        gkg_settings_find(&job->flags, GKG_JOB_NODES);
  const size_t count =
      job->file.statements.count - (reshaped ? job->file.layout_statements : 0);
  for (size_t i = 0; i < count; ++i) {
    GkgStatement statement = job->file.statements.items[i];
    if (gkg_job_is_workload(job, statement.subject)) {
      statement.subject = gkg_node_iri(iri);
    }
    if (gkg_job_is_workload(job, statement.object)) {
      statement.object = gkg_node_iri(iri);
    }
    GKG_TRY(sink->statement(sink->context, &statement, error));
  }
  Emission emission = {{sink, error}, iri};
  if (job->file.workload.kind == GKG_ABSENT) {
    gkg_emit_type(&emission.out, iri, GPU("GPUWorkload"));
    gkg_emit_boolean(&emission.out, iri, GPU("hasParallelOperations"), true);
  }
  visit_settings(job, emit_setting, &emission);
  gkg_job_emit_model(job, iri, &emission.out);
  gkg_job_emit_kernel(job, iri, &emission.out);
  return emission.out.status;
}
