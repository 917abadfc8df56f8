// Launches the test kernel in one process per device and runtime, after the
// devices are known: a launch that crashes or hangs costs nothing else.
#include "live/survey.h"

#include <inttypes.h>

#define RESULT_TIME "http://www.w3.org/ns/sosa/resultTime"

// The build takes both figures from ontology/launches.ttl.
static bool is_nearly_full(const GkgFactList *facts) {
  uint64_t capacity = 0;
  uint64_t available = 0;
  return !gkg_facts_hold(facts, GKG_HINT_CLASS, "CPUDevice") &&
         gkg_facts_number(facts, "memoryCapacity", &capacity) &&
         gkg_facts_number(facts, "freeMemory", &available) &&
         available < GKG_SPARED_BYTES &&
         (double)available < (double)capacity * GKG_SPARED_SHARE;
}

static const GkgFactList *card_facts(const GkgDevice *device) {
  return device->parent ? &device->parent->facts : &device->facts;
}

bool gkg_survey_is_out_of_service(const GkgDevice *device) {
  const GkgFactList *card = card_facts(device);
  return gkg_facts_find(card, "lost") ||
         gkg_facts_find(card, "resetRequired") ||
         gkg_facts_hold(&device->facts, "available", "false");
}

const char *gkg_survey_obstacle(const GkgDevice *device) {
  const char *mode = gkg_facts_value(card_facts(device), "computeMode");
  if (gkg_survey_is_out_of_service(device)) {
    return "it is out of service";
  }
  if (mode && strcmp(mode, "Default") != 0) {
    return "its compute mode leaves no room beside a job";
  }
  return is_nearly_full(&device->facts) ? "its memory is nearly full" : NULL;
}

static void note_skipped(GkgSurvey *survey) {
  size_t unreached = 0;
  bool nvidia = false;
  for (size_t i = 0; i < survey->device_count; ++i) {
    const GkgDevice *device = &survey->devices[i];
    const char *reason = gkg_survey_obstacle(device);
    if (reason && device->routes.count) {
      gkg_emit_note(&survey->out, "no kernel was launched on %s: %s",
                    gkg_survey_label(survey, device), reason);
    } else if (!reason && !device->routes.count &&
               !gkg_facts_find(&device->facts, "migEnabled")) {
      ++unreached;
      nvidia |= gkg_facts_hold(&device->facts, "vendor", "NVIDIA");
    }
  }
  if (unreached) {
    gkg_emit_note(&survey->out,
                  "no kernel was launched on %zu %s that no OpenCL driver "
                  "offers%s",
                  unreached, unreached == 1 ? "device" : "devices",
                  nvidia ? "; containers often lack the file "
                           "/etc/OpenCL/vendors/nvidia.icd, whose one line is "
                           "libnvidia-opencl.so.1"
                         : "");
  }
}

static bool is_about_grid(const GkgFact *fact) {
  return strcmp(fact->name, "globalSize") == 0 ||
         strcmp(fact->name, "blockSize") == 0 ||
         strcmp(fact->name, "blockCount") == 0;
}

static void publish_outcome(GkgEmitter *out, const char *launch,
                            const char *grid, const GkgFactList *facts) {
  const bool has_grid = gkg_facts_find(facts, "globalSize");
  if (has_grid) {
    gkg_emit_iri(out, launch, GPU("grid"), grid);
  }
  for (size_t i = 0; i < facts->count; ++i) {
    if (!is_about_grid(&facts->items[i])) {
      gkg_fact_emit(out, launch, &facts->items[i]);
    }
  }
  for (size_t i = 0; i < facts->count; ++i) {
    if (is_about_grid(&facts->items[i])) {
      gkg_fact_emit(out, grid, &facts->items[i]);
    }
  }
  if (has_grid) {
    gkg_emit_type(out, grid, GPU("GPUGrid"));
  }
}

// The time is part of the name, so that two probes' launches stay apart.
static void publish_launch(GkgSurvey *survey, const GkgDevice *device,
                           const GkgRuntime *runtime,
                           const GkgFactList *facts) {
  GkgEmitter *out = &survey->out;
  const int64_t now = survey->options.now;
  const char *key = gkg_survey_format(survey, "%s:%s:%" PRId64, device->key,
                                      runtime->key, now);
  const char *launch = gkg_survey_name(survey, "launch", key);
  const char *kernel = gkg_survey_name(survey, "kernel", key);
  const char *workload = gkg_survey_name(survey, "workload", key);
  out->call = "clEnqueueNDRangeKernel";
  gkg_emit_type(out, kernel, GPU("GPUKernel"));
  gkg_emit_text(out, kernel, GPU("kernelName"), GKG_OPENCL_KERNEL);
  gkg_emit_type(out, workload, GPU("ProbeWorkload"));
  gkg_emit_type(out, launch, GPU("KernelLaunch"));
  gkg_emit_iri(out, launch, GPU("kernel"), kernel);
  gkg_emit_iri(out, launch, GPU("launchedOn"), device->iri);
  gkg_emit_iri(out, launch, GPU("launchedWith"), runtime->iri);
  gkg_emit_iri(out, launch, GPU("launchedFor"), workload);
  gkg_emit_time(out, launch, GKG_OBSERVED_AT, now);
  gkg_emit_time(out, launch, RESULT_TIME, now);
  publish_outcome(out, launch, gkg_survey_name(survey, "grid", key), facts);
}

static void note_failure(GkgSurvey *survey, const GkgDevice *device,
                         const GkgChild *child) {
  size_t offset = 0;
  const char *reason = gkg_child_next(child, GKG_RECORD_NOTE, &offset);
  if (!reason) {
    reason = child->state == GKG_CHILD_DONE
                 ? "the driver no longer lists the device"
                 : gkg_survey_format(survey, "the driver %s",
                                     gkg_survey_explain(survey, child));
  }
  gkg_emit_note(&survey->out,
                "the test kernel failed on %s through %s: %s; check the kernel "
                "log and the driver before giving it OpenCL work",
                gkg_survey_label(survey, device), child->icd.library, reason);
}

static GkgStatus report(GkgSurvey *survey, const GkgDevice *device,
                        const GkgRuntime *runtime, const GkgChild *child) {
  GkgError *error = survey->out.error;
  GkgSightings outcomes = {0};
  GkgFactList none = {0};
  GkgStatus status = gkg_sightings_read(&outcomes, child, error);
  GkgFactList *facts = outcomes.count ? &outcomes.items[0].facts : &none;
  if (status == GKG_OK && !gkg_facts_find(facts, "verified")) {
    const GkgFact failed = {GKG_RECORD_BOOLEAN, "verified", "false",
                            gkg_child_last_call(child)};
    status = GKG_PUSH(*facts, error, failed);
  }
  const GkgFact *driver = gkg_facts_find(&device->facts, "driverVersion");
  if (status == GKG_OK && driver) {
    status = GKG_PUSH(*facts, error, *driver);
  }
  if (status == GKG_OK) {
    if (!gkg_facts_hold(facts, "verified", "true")) {
      note_failure(survey, device, child);
    }
    publish_launch(survey, device, runtime, facts);
    status = survey->out.status;
  }
  free(none.items);
  gkg_sightings_free(&outcomes);
  return status;
}

static const GkgRoute *route_in_round(const GkgDevice *device, size_t round) {
  return round < device->routes.count && !gkg_survey_obstacle(device)
             ? &device->routes.items[round]
             : NULL;
}

// Devices run side by side, and each one's runtimes take turns, so that no two
// launches share a device.
static GkgStatus run_round(GkgSurvey *survey, size_t round,
                           GkgChild *children) {
  size_t count = 0;
  for (size_t i = 0; i < survey->device_count; ++i) {
    const GkgRoute *route = route_in_round(&survey->devices[i], round);
    if (route) {
      children[count++] =
          (GkgChild){GKG_TASK_LAUNCH, route->sighting->child->icd,
                     gkg_facts_value(&route->sighting->facts, GKG_HINT_KEY)};
    }
  }
  GkgStatus status =
      gkg_children_run(children, count, survey->options.helper,
                       survey->options.seconds, survey->out.error);
  GkgChild *child = children;
  for (size_t i = 0; i < survey->device_count; ++i) {
    const GkgRoute *route = route_in_round(&survey->devices[i], round);
    if (route) {
      if (status == GKG_OK) {
        status = report(survey, &survey->devices[i], route->runtime, child);
      }
      gkg_child_free(child++);
    }
  }
  return status;
}

GkgStatus gkg_survey_launch(GkgSurvey *survey) {
  note_skipped(survey);
  GkgChild *children =
      GKG_NEW(&survey->arena, GkgChild, survey->device_count + 1);
  if (!children) {
    return GKG_OUT_OF_MEMORY(survey->out.error);
  }
  for (size_t round = 0; round < survey->runtime_count; ++round) {
    GKG_TRY(run_round(survey, round, children));
  }
  return GKG_OK;
}
