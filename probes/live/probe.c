#include <gkg/probe.h>

#include "common/system.h"
#include "live/child.h"
#include "live/survey.h"

#include <errno.h>
#include <locale.h>
#include <sys/resource.h>
#include <unistd.h>

// NVML takes many seconds to wake a server's idle cards.
enum { DEFAULT_SECONDS = 20, MOST_SECONDS = 86400 };

static GkgStatus choose_deadline(double *seconds, GkgError *error) {
  const char *text = gkg_system_setting("GPUKG_PROBE_TIMEOUT", NULL);
  if (*seconds == 0 && text) {
    const locale_t plain = newlocale(LC_NUMERIC_MASK, "C", (locale_t)0);
    if (!plain) {
      return GKG_OUT_OF_MEMORY(error);
    }
    char *end = NULL;
    *seconds = strtod_l(text, &end, plain);
    freelocale(plain);
    if ((*end && strcmp(end, "s") != 0) || !(*seconds > 0)) {
      gkg_error_set(error, GKG_BAD_INPUT,
                    "GPUKG_PROBE_TIMEOUT is \"%s\", which is no deadline",
                    text);
      gkg_error_help(error, "give seconds above zero, such as 45 or 2.5");
      return GKG_BAD_INPUT;
    }
  }
  if (!(*seconds >= 0)) {
    return GKG_FAIL(error, GKG_BAD_INPUT,
                    "a probe's deadline must be positive");
  }
  *seconds = *seconds == 0             ? DEFAULT_SECONDS
             : *seconds > MOST_SECONDS ? MOST_SECONDS
                                       : *seconds;
  return GKG_OK;
}

static GkgStatus choose_host(GkgSurvey *survey) {
  if (!survey->options.host) {
    char name[HOST_NAME_MAX + 1] = {0};
    if (gethostname(name, sizeof name) != 0) {
      return GKG_FAIL(survey->out.error, GKG_IO_FAILED,
                      "cannot learn this machine's name: %s", strerror(errno));
    }
    survey->options.host = gkg_survey_format(survey, "%s", name);
  }
  return survey->out.status;
}

// Only the first hint of an OpenCL driver can be its library.
static bool loaded_same_library(const GkgChild *left, const GkgChild *right) {
  size_t offsets[2] = {0};
  const char *one = gkg_child_next(left, GKG_RECORD_HINT, &offsets[0]);
  const char *other = gkg_child_next(right, GKG_RECORD_HINT, &offsets[1]);
  return one && other && *one == '/' && strcmp(one, other) == 0;
}

static const char *other_remedy(GkgSurvey *survey, const GkgChild *child) {
  struct rlimit space;
  if (child->state == GKG_CHILD_HUNG) {
    return ", or allow more seconds with GPUKG_PROBE_TIMEOUT";
  }
  // PoCL reserves a stack for each core, and a GPU's driver maps its memory.
  if (getrlimit(RLIMIT_AS, &space) == 0 && space.rlim_cur != RLIM_INFINITY) {
    return gkg_survey_format(
        survey, ", or allow more than %ju MiB of address space with ulimit -v",
        (uintmax_t)(space.rlim_cur >> 20));
  }
  return "";
}

static void pass_on_notes(GkgSurvey *survey, const GkgChild *child) {
  size_t offset = 0;
  for (const char *note = NULL;
       (note = gkg_child_next(child, GKG_RECORD_NOTE, &offset));) {
    gkg_emit_note(&survey->out, "%s", note);
    survey->partial = true;
  }
  if (child->state == GKG_CHILD_DONE) {
    return;
  }
  survey->partial = true;
  const bool nvml = strcmp(child->task, GKG_TASK_NVML) == 0;
  const bool opencl = child->icd.library != NULL;
  gkg_emit_note(
      &survey->out,
      "%s%s %s, so devices that it had yet to report are missing; check it "
      "with %s%s",
      opencl ? "the OpenCL driver "
      : nvml ? "NVML"
             : "the amdgpu driver",
      opencl ? child->icd.library : "", gkg_survey_explain(survey, child),
      opencl ? "clinfo"
      : nvml ? "nvidia-smi"
             : "dmesg",
      other_remedy(survey, child));
}

static GkgStatus gather(GkgSurvey *survey, GkgChild *children, size_t count) {
  GKG_TRY(gkg_children_run(children, count, survey->options.helper,
                           survey->options.seconds, survey->out.error));
  for (size_t i = 0; i < count; ++i) {
    // Two .icd files can name one library in different ways.
    bool repeated = false;
    for (size_t j = 0; j < i; ++j) {
      repeated |= loaded_same_library(&children[j], &children[i]);
    }
    if (!repeated) {
      pass_on_notes(survey, &children[i]);
      GKG_TRY(gkg_sightings_read(&survey->sightings, &children[i],
                                 survey->out.error));
    }
  }
  return GKG_OK;
}

static GkgStatus conclude(GkgSurvey *survey, size_t icd_count) {
  GKG_TRY(gkg_survey_merge(survey));
  if (survey->order) {
    return gkg_survey_build(survey);
  }
  gkg_survey_note_hidden(survey);
  if (survey->device_count == 0 && icd_count == 0) {
    gkg_emit_note(&survey->out,
                  "no GPU was found, and no OpenCL driver is registered in %s; "
                  "install the GPU's driver, or pocl-opencl-icd to use the CPU",
                  gkg_opencl_registry());
  }
  gkg_survey_publish(survey);
  gkg_survey_libraries(survey);
  GKG_TRY(survey->out.status);
  GKG_TRY(survey->options.launch ? gkg_survey_launch(survey) : GKG_OK);
  return survey->plan ? gkg_survey_measure(survey) : GKG_OK;
}

static GkgStatus run_drivers(GkgSurvey *survey, const GkgIcds *icds) {
  enum { MANAGERS = 2 };
  const size_t count = MANAGERS + icds->count;
  GkgChild *children = GKG_NEW(&survey->arena, GkgChild, count);
  if (!children) {
    return GKG_OUT_OF_MEMORY(survey->out.error);
  }
  children[0].task = GKG_TASK_NVML;
  children[1].task = GKG_TASK_SYSFS;
  for (size_t i = 0; i < icds->count; ++i) {
    children[MANAGERS + i] = (GkgChild){GKG_TASK_OPENCL, icds->items[i]};
  }
  GkgStatus status = gather(survey, children, count);
  if (status == GKG_OK) {
    status = conclude(survey, icds->count);
  }
  for (size_t i = 0; i < count; ++i) {
    gkg_child_free(&children[i]);
  }
  return status;
}

static GkgStatus run_survey(GkgSurvey *survey, GkgIcds *icds) {
  GKG_TRY(gkg_child_choose_helper(&survey->options.helper, survey->out.error));
  GKG_TRY(choose_deadline(&survey->options.seconds, survey->out.error));
  GKG_TRY(choose_host(survey));
  GKG_TRY(gkg_opencl_list(&survey->arena, icds, &survey->out));
  return run_drivers(survey, icds);
}

static GkgStatus conduct(GkgSurvey *survey) {
  GkgIcds icds = {0};
  const GkgStatus status = run_survey(survey, &icds);
  free(icds.items);
  gkg_survey_free(survey);
  return status;
}

GkgStatus gkg_probe(const GkgProbeOptions *options, const GkgSink *sink,
                    GkgError *error) {
  return gkg_probe_and_measure(options, NULL, sink, error);
}

GkgStatus gkg_probe_and_measure(const GkgProbeOptions *options,
                                const GkgMeasurePlan *plan, const GkgSink *sink,
                                GkgError *error) {
  return conduct(&(GkgSurvey){*options, plan, .out = {sink, error}});
}

GkgStatus gkg_probe_build(const GkgProbeOptions *options,
                          const GkgBuildOrder *order, const GkgSink *sink,
                          GkgError *error) {
  return conduct(&(GkgSurvey){*options, .order = order, .out = {sink, error}});
}
