// Builds a user's kernels in one process per device, side by side.
#include "live/survey.h"

#include "base/caseless.h"
#include "opencl/build.h"

#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

// A build needs a context, which could harm a job that holds the device.
static const char *reason_to_skip(const GkgDevice *device) {
  if (!device->routes.count) {
    return "no OpenCL driver here offers the device";
  }
  const bool idle =
      !gkg_survey_is_out_of_service(device) &&
      gkg_facts_hold(&device->facts, "processCount", "0") &&
      !gkg_facts_hold(&device->facts, "computeMode", "Prohibited");
  return idle ? NULL : gkg_survey_obstacle(device);
}

// Sends the log, and returns its first error, or NULL.
static const char *publish_log(GkgSurvey *survey, const char *build,
                               const GkgFactList *facts) {
  GkgBuffer log = {0};
  const char *first = NULL;
  for (size_t i = 0; i < facts->count; ++i) {
    if (strcmp(facts->items[i].name, GKG_HINT_LOG) == 0) {
      const char *line = facts->items[i].value + 1;
      gkg_buffer_printf(&log, "%s\n", line);
      first = !first && gkg_caseless_find(line, "error:") ? line : first;
    }
  }
  if (log.failed) {
    survey->out.status = GKG_OUT_OF_MEMORY(survey->out.error);
  } else if (log.length) {
    survey->out.call = "clGetProgramBuildInfo";
    gkg_emit_text(&survey->out, build, GPU("buildLog"), log.data);
  }
  gkg_buffer_free(&log);
  return first;
}

static void publish_facts(GkgEmitter *out, const char *subject,
                          const GkgFactList *facts) {
  for (size_t i = 0; i < facts->count; ++i) {
    gkg_fact_emit(out, subject, &facts->items[i]);
  }
}

static void publish_kernels(GkgSurvey *survey, const char *build,
                            const GkgSightings *parts) {
  GkgBuffer names = {0};
  for (size_t i = 1; i < parts->count; ++i) {
    const GkgFactList *facts = &parts->items[i].facts;
    const char *name = gkg_facts_value(facts, "entryName");
    const char *kernel = gkg_survey_format(survey, "%s:%04zu", build, i);
    gkg_buffer_printf(&names, "%s%s", i > 1 ? ", " : "", name ? name : "");
    survey->out.call = "clCreateKernelsInProgram";
    gkg_emit_iri(&survey->out, build, GPU("builtKernel"), kernel);
    publish_facts(&survey->out, kernel, facts);
  }
  survey->out.call = "clCreateKernelsInProgram";
  if (names.failed) {
    survey->out.status = GKG_OUT_OF_MEMORY(survey->out.error);
  }
  gkg_emit_text(&survey->out, build, GPU("entryNames"),
                names.length ? names.data : "none");
  gkg_buffer_free(&names);
}

static void publish_outcome(GkgSurvey *survey, const char *build,
                            const GkgChild *child, const GkgSightings *parts) {
  static const GkgFactList none;
  const GkgFactList *facts = parts->count ? &parts->items[0].facts : &none;
  size_t offset = 0;
  const char *trouble = gkg_child_next(child, GKG_RECORD_NOTE, &offset);
  if (!trouble && child->state != GKG_CHILD_DONE) {
    trouble = gkg_survey_format(survey, "the driver %s",
                                gkg_survey_explain(survey, child));
  }
  publish_facts(&survey->out, build, facts);
  const char *first_error = publish_log(survey, build, facts);
  if (trouble) {
    const bool rejected = gkg_facts_hold(facts, "compiles", "false");
    survey->out.call = gkg_child_last_call(child);
    gkg_emit_text(&survey->out, build, GPU("buildTrouble"),
                  rejected && first_error ? first_error : trouble);
  } else {
    publish_kernels(survey, build, parts);
  }
}

// `*next` is the child of the next device that has one.
static GkgStatus publish(GkgSurvey *survey, size_t index,
                         const GkgChild **next) {
  const GkgDevice *device = &survey->devices[index];
  const char *subject = survey->order->subject;
  const char *build =
      gkg_survey_format(survey, "%s:build:%04zu", subject, index);
  const char *skipped = reason_to_skip(device);
  GkgEmitter *out = &survey->out;
  out->call = "gkg_probe_build";
  gkg_emit_iri(out, subject, GPU("kernelBuild"), build);
  gkg_emit_iri(out, build, GPU("builtOn"), device->iri);
  if (skipped) {
    gkg_emit_text(out, build, GPU("buildSkipped"), skipped);
    return out->status;
  }
  const GkgChild *child = (*next)++;
  GkgSightings parts = {0};
  const GkgStatus status = gkg_sightings_read(&parts, child, out->error);
  if (status == GKG_OK) {
    publish_outcome(survey, build, child, &parts);
  }
  gkg_sightings_free(&parts);
  return status == GKG_OK ? out->status : status;
}

// The first route is the most trusted driver's.
static GkgStatus build_from(GkgSurvey *survey, const char *input) {
  GkgChild *children =
      GKG_NEW(&survey->arena, GkgChild, survey->device_count + 1);
  if (!children) {
    return GKG_OUT_OF_MEMORY(survey->out.error);
  }
  size_t count = 0;
  for (size_t i = 0; i < survey->device_count; ++i) {
    if (!reason_to_skip(&survey->devices[i])) {
      const GkgSighting *sighting = survey->devices[i].routes.items[0].sighting;
      children[count++] =
          (GkgChild){GKG_TASK_BUILD, sighting->child->icd,
                     gkg_facts_value(&sighting->facts, GKG_HINT_KEY),
                     survey->order->options, .input = input};
    }
  }
  GkgStatus status =
      gkg_children_run(children, count, survey->options.helper,
                       survey->options.seconds, survey->out.error);
  const GkgChild *next = children;
  for (size_t i = 0; status == GKG_OK && i < survey->device_count; ++i) {
    status = publish(survey, i, &next);
  }
  for (size_t i = 0; i < count; ++i) {
    gkg_child_free(&children[i]);
  }
  return status;
}

// A source can be longer than an argument may be.
GkgStatus gkg_survey_build(GkgSurvey *survey) {
  const char *source = survey->order->source;
  const size_t length = strlen(source);
  const int file = memfd_create("kernel", MFD_CLOEXEC);
  const GkgStatus status =
      file >= 0 && write(file, source, length) == (ssize_t)length
          ? build_from(survey,
                       gkg_survey_format(survey, "/proc/self/fd/%d", file))
          : GKG_FAIL(survey->out.error, GKG_IO_FAILED,
                     "cannot hand the kernel to the drivers: %s",
                     strerror(errno));
  if (file >= 0) {
    close(file);
  }
  return status;
}
