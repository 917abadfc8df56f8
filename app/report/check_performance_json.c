#include "report/check_performance.h"
#include "report/devices.h"

#include <gkg/proof.h>

#include <math.h>

typedef struct {
  const char *name;
  double value;
} Figure;

static json_t *set_figures(json_t *object, const Figure *figures) {
  for (; figures->name; ++figures) {
    object = gkg_json_set(object, figures->name,
                          isfinite(figures->value) ? json_real(figures->value)
                                                   : json_null());
  }
  return object;
}

#define SET_FIGURES(object, ...)                                               \
  set_figures((object), (const Figure[]){__VA_ARGS__, {0}})

static json_t *set_text(json_t *object, const char *name, const char *text) {
  return gkg_json_set(object, name, gkg_json_text(text));
}

static json_t *points_json(const GkgJobSpeed *job) {
  json_t *points = json_array();
  for (size_t i = 0; i < job->point_count; ++i) {
    const GkgScalingPoint *point = &job->points[i];
    // clang-format off
    json_t *object = json_pack("{so so sI sI}",
        "configuration", gkg_json_text(point->configuration),
        "model", gkg_json_text(point->model),
        "devices", (json_int_t)point->devices,
        "runs", (json_int_t)point->runs);
    // clang-format on
    points = gkg_json_append(
        points, SET_FIGURES(object, {"seconds", point->seconds},
                            {"speedup", point->speedup},
                            {"efficiency", point->efficiency},
                            {"serial_fraction", point->serial_fraction}));
  }
  return points;
}

static bool has_options(const GkgJobSpeed *job) {
  return job->states_work || !isnan(job->deadline) || !isnan(job->amdahl);
}

json_t *gkg_speed_workload_json(json_t *workload, const GkgJobSpeed *job) {
  if (!has_options(job) && !job->point_count) {
    return workload;
  }
  workload = SET_FIGURES(
      workload, {"flops", job->operations}, {"bytes", job->traffic},
      {"transfer_bytes", job->transfer}, {"intensity", job->intensity},
      {"deadline_seconds", job->deadline},
      {"serial_fraction", job->serial_fraction},
      {"amdahl_speedup_max", job->amdahl}, {"amdahl_limit", job->amdahl_limit},
      {"gustafson_speedup", job->gustafson});
  return gkg_json_set(workload, "scaling", points_json(job));
}

static json_t *set_basis(json_t *object, const GkgJobSpeed *job,
                         const GkgDeviceSpeed *speed,
                         const GkgRoofline *roofline) {
  const GkgTexts lists[] = {job->notes, roofline->notes, speed->notes};
  json_t *notes = json_array();
  for (size_t list = 0; list < GKG_COUNT(lists); ++list) {
    for (size_t i = 0; i < lists[list].count; ++i) {
      notes = gkg_json_append(notes, gkg_json_text(lists[list].items[i]));
    }
  }
  const GkgAmount score = roofline->confidence;
  object = SET_FIGURES(
      object, {"peak_bytes_per_second", roofline->memory.per_second},
      {"confidence", score.known ? (double)score.value / GKG_CERTAIN : NAN});
  object = set_text(object, "peak_bytes_source", roofline->memory.source);
  object = gkg_json_set(object, "assumptions", notes);
  return gkg_json_set(object, "missing", gkg_json_texts(roofline->missing));
}

static json_t *offload_json(const GkgOffload *offload) {
  return offload
             ? SET_FIGURES(set_text(json_object(), "payoff", offload->payoff),
                           {"seconds_min", offload->cpu_time},
                           {"gain", offload->gain},
                           {"break_even_scale", offload->scale},
                           {"break_even_flops", offload->operations},
                           {"break_even_bytes", offload->traffic})
             : json_null();
}

static json_t *performance_json(const GkgJobSpeed *job,
                                const GkgAssessment *assessment,
                                const GkgRoofline *roofline) {
  json_t *object = set_text(json_object(), "bound", roofline->bound);
  object = SET_FIGURES(
      object, {"kernel_seconds_min", roofline->kernel_time},
      {"end_to_end_seconds_min", roofline->end_to_end_time},
      {"overlapped_seconds_min", roofline->overlapped_time},
      {"floor_seconds", roofline->floor_time},
      {"compute_seconds", roofline->compute_time},
      {"memory_seconds", roofline->memory_time},
      {"transfer_seconds", roofline->transfer_time},
      {"launch_seconds", roofline->launch_time}, {"intensity", job->intensity},
      {"ridge_intensity", roofline->ridge},
      {"peak_flops", roofline->compute.per_second},
      {"peak_transfer_bytes_per_second", roofline->link.per_second});
  object = set_text(object, "precision", job->precision);
  object = set_text(object, "peak_flops_source", roofline->compute.source);
  object = set_text(object, "peak_transfer_source", roofline->link.source);
  object = set_text(object, "deadline", gkg_speed_deadline(job, assessment));
  object = gkg_json_set(object, "cpu", offload_json(assessment->speed.offload));
  return set_basis(object, job, &assessment->speed, roofline);
}

static json_t *decode_json(const GkgJobSpeed *job, const GkgDeviceSpeed *speed,
                           const GkgRoofline *roofline) {
  json_t *object = SET_FIGURES(
      json_object(), {"tokens_per_second_max", roofline->tokens},
      {"full_context_tokens_per_second_max", roofline->full_tokens},
      {"batch_tokens_per_second_max", roofline->batch_tokens},
      {"batch_full_context_tokens_per_second_max", roofline->full_batch_tokens},
      {"active_weights_bytes", job->decode_weights},
      {"kv_cache_bytes", job->decode_cache});
  return set_basis(object, job, speed, roofline);
}

json_t *gkg_speed_device_json(json_t *device, const GkgJobSpeed *job,
                              const GkgAssessment *assessment) {
  const GkgDeviceSpeed *speed = &assessment->speed;
  const GkgRoofline *roofline =
      speed->roofline ? speed->roofline : &gkg_unknown_roofline;
  if (has_options(job)) {
    device = gkg_json_set(device, "performance",
                          performance_json(job, assessment, roofline));
  }
  if (job->decodes) {
    device = gkg_json_set(device, "decode", decode_json(job, speed, roofline));
  }
  return job->has_several_devices
             ? gkg_json_set(device, "bottlenecks",
                            gkg_json_texts(speed->bottlenecks))
             : device;
}

json_t *gkg_speed_placed_json(json_t *root, const GkgReport *report) {
  const GkgJobSpeed *job = &report->workload.speed;
  if (!has_options(job) && !job->decodes && !job->point_count) {
    return root;
  }
  json_t *placed = json_array();
  for (size_t i = 0; i < report->placement.devices.count; ++i) {
    const GkgAssessment *assessment = gkg_report_placed(report, i);
    placed = gkg_json_append(
        placed, gkg_speed_device_json(gkg_device_json(assessment->device), job,
                                      assessment));
  }
  return gkg_json_set(root, "placed", placed);
}
