#include "live/survey.h"

#include "base/print.h"
#include "common/report.h"

static const char *or_empty(GkgSurvey *survey, const char *allocated) {
  if (!allocated && survey->out.status == GKG_OK) {
    survey->out.status = GKG_OUT_OF_MEMORY(survey->out.error);
  }
  return allocated ? allocated : "";
}

// Moves `text` into the arena.
static const char *keep(GkgSurvey *survey, GkgBuffer *text) {
  const char *copy =
      text->failed
          ? NULL
          : gkg_arena_copy(&survey->arena, gkg_buffer_text(text), text->length);
  gkg_buffer_free(text);
  return or_empty(survey, copy);
}

const char *gkg_survey_format(GkgSurvey *survey, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const char *text = gkg_arena_vprintf(&survey->arena, format, arguments);
  va_end(arguments);
  return or_empty(survey, text);
}

const char *gkg_survey_name(GkgSurvey *survey, const char *kind,
                            const char *key) {
  GkgBuffer iri = {0};
  gkg_name_resource(&iri, kind, survey->options.host, key);
  return keep(survey, &iri);
}

const char *gkg_survey_label(GkgSurvey *survey, const GkgDevice *device) {
  const char *model = gkg_facts_value(&device->facts, "model");
  return model ? gkg_survey_format(survey, "%s (%s)", model, device->key)
               : device->key;
}

const char *gkg_survey_explain(GkgSurvey *survey, const GkgChild *child) {
  GkgBuffer text = {0};
  gkg_child_explain(child, survey->options.seconds, &text);
  return keep(survey, &text);
}

static void publish_hint(GkgEmitter *out, const GkgRuntime *runtime,
                         const char *hint, const char *predicate) {
  const GkgFact *fact = gkg_facts_find(&runtime->first->facts, hint);
  if (fact) {
    out->call = fact->call;
    gkg_emit_text(out, runtime->iri, predicate, fact->value);
  }
}

static void publish_runtime(GkgEmitter *out, const GkgRuntime *runtime) {
  out->call = "clGetPlatformIDs";
  gkg_emit_type(out, runtime->iri, GPU("GPURuntime"));
  gkg_emit_text(out, runtime->iri, GPU("runtimeName"), "OpenCL");
  publish_hint(out, runtime, GKG_HINT_PLATFORM_VERSION, GPU("runtimeVersion"));
  publish_hint(out, runtime, GKG_HINT_PLATFORM_NAME, GPU("platformName"));
}

static void publish_device(GkgSurvey *survey, const GkgDevice *device,
                           const char *host) {
  GkgEmitter *out = &survey->out;
  const GkgFact *kind = gkg_facts_find(&device->facts, GKG_HINT_CLASS);
  out->call = kind->call;
  gkg_emit_type(out, device->iri,
                gkg_survey_format(survey, GPU("%s"), kind->value));
  gkg_emit_iri(out, device->iri, GPU("host"), host);
  gkg_emit_time(out, device->iri, GKG_OBSERVED_AT, survey->options.now);
  if (device->parent) {
    gkg_emit_iri(out, device->iri, GPU("partitionOf"), device->parent->iri);
  }
  out->call = "clGetDeviceIDs";
  for (size_t i = 0; i < device->routes.count; ++i) {
    gkg_emit_iri(out, device->iri, GPU("runtime"),
                 device->routes.items[i].runtime->iri);
  }
  for (size_t i = 0; i < device->facts.count; ++i) {
    gkg_fact_emit(out, device->iri, &device->facts.items[i]);
  }
}

void gkg_survey_publish(GkgSurvey *survey) {
  GkgEmitter *out = &survey->out;
  const char *host = gkg_survey_name(survey, "host", NULL);
  gkg_emit_type(out, host, GPU("Host"));
  gkg_emit_text(out, host, GPU("hostName"), survey->options.host);
  out->call = "gkg_probe";
  gkg_emit_report(out, &(GkgReportHead){survey->options.host, "probe",
                                        GKG_MEASURED, !survey->partial, true,
                                        survey->options.now});
  for (size_t i = 0; i < survey->runtime_count; ++i) {
    publish_runtime(out, &survey->runtimes[i]);
  }
  for (size_t i = 0; i < survey->device_count; ++i) {
    publish_device(survey, &survey->devices[i], host);
  }
}

void gkg_survey_free(GkgSurvey *survey) {
  for (size_t i = 0; i < survey->device_count; ++i) {
    free(survey->devices[i].facts.items);
    free(survey->devices[i].routes.items);
  }
  gkg_sightings_free(&survey->sightings);
  gkg_arena_free(&survey->arena);
}
