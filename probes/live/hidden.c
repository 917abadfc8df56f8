// Variables that hide devices from jobs. They filter OpenCL, CUDA and HIP, and
// not NVML or sysfs, so the probe and a job started beside it can disagree.
#include "live/survey.h"

#include "common/system.h"
#include "common/visible.h"

#include <unistd.h>

static const struct {
  const char *variable;
  const char *vendor;
  unsigned pci_vendor;
} filters[] = {
    {"CUDA_VISIBLE_DEVICES", "NVIDIA", GKG_VENDOR_NVIDIA},
    {"ROCR_VISIBLE_DEVICES", "AMD", GKG_VENDOR_AMD},
    {"HIP_VISIBLE_DEVICES", "AMD", GKG_VENDOR_AMD},
    {"GPU_DEVICE_ORDINAL", "AMD", GKG_VENDOR_AMD},
    {"ZE_AFFINITY_MASK", "Intel", GKG_VENDOR_INTEL},
};

static void note_filter(GkgSurvey *survey, const char *variable,
                        const char *vendor, unsigned pci_vendor) {
  size_t managed = 0;
  size_t seen = 0;
  for (size_t i = 0; i < survey->device_count; ++i) {
    const GkgDevice *device = &survey->devices[i];
    if (gkg_facts_hold(&device->facts, "vendor", vendor) &&
        !gkg_facts_find(&device->facts, "migEnabled")) {
      managed += gkg_sighting_is_managed(device->first);
      ++seen;
    }
  }
  const char *list = getenv(variable);
  const size_t shown = list ? gkg_visible_count(list, managed) : managed;
  if (shown < managed) {
    gkg_emit_note(&survey->out,
                  "%s hides %zu of this machine's %zu %s devices from programs "
                  "started here; all are listed and judged, so unset it "
                  "for a job that needs the others",
                  variable, managed - shown, managed, vendor);
  } else if (list && !managed &&
             (seen || gkg_system_has_card(gkg_system_sysfs(), pci_vendor))) {
    gkg_emit_note(&survey->out,
                  "%s is set, so %s devices that it hides from OpenCL are not "
                  "listed; unset it to probe them all",
                  variable, vendor);
  }
}

// A job or a container is given some of the cards, and every driver then
// behaves as if there were no others.
static bool is_confined(GkgSurvey *survey) {
  static const char *const variables[] = {"SLURM_JOB_ID",
                                          "PBS_JOBID",
                                          "LSB_JOBID",
                                          "KUBERNETES_SERVICE_HOST",
                                          "NVIDIA_VISIBLE_DEVICES",
                                          "APPTAINER_CONTAINER",
                                          "SINGULARITY_CONTAINER",
                                          "container"};
  static const char *const markers[] = {".dockerenv", "run/.containerenv"};
  bool confined = false;
  for (size_t i = 0; i < GKG_COUNT(variables); ++i) {
    confined |= gkg_system_setting(variables[i], NULL) != NULL;
  }
  for (size_t i = 0; i < GKG_COUNT(markers); ++i) {
    const char *path =
        gkg_survey_format(survey, "%s/../%s", gkg_system_sysfs(), markers[i]);
    confined |= access(path, F_OK) == 0;
  }
  return confined;
}

void gkg_survey_note_hidden(GkgSurvey *survey) {
  survey->partial |= is_confined(survey);
  for (size_t i = 0; i < GKG_COUNT(filters); ++i) {
    survey->partial |= getenv(filters[i].variable) != NULL;
    note_filter(survey, filters[i].variable, filters[i].vendor,
                filters[i].pci_vendor);
  }
}
