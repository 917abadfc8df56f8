// Changes to how a model is split, stored and run.
#include "actions/advice.h"

#include <inttypes.h>

/// A context is suggested in whole steps, which keeps the search short.
enum { CONTEXT_STEP = 256, MOST_HOSTS = 16 };

static const char *const model_codes[] = {"memory", "kv-cache", "parallelism",
                                          "capability", "missing-fact"};

/// What the devices that only the model rules out have in common.
typedef struct {
  bool has[GKG_COUNT(model_codes)];
  size_t count, most_on_host;
} Prospects;

enum { MEMORY, KV_CACHE, PARALLELISM, CAPABILITY, MISSING_FACT };

static size_t model_code(const GkgReason *reason) {
  size_t i = 0;
  while (i < GKG_COUNT(model_codes) &&
         strcmp(model_codes[i], reason->code) != 0) {
    ++i;
  }
  return i;
}

static bool is_prospect(GkgReasons reasons) {
  for (size_t i = 0; i < reasons.count; ++i) {
    if (reasons.items[i].effect == GKG_INFEASIBLE &&
        model_code(&reasons.items[i]) == GKG_COUNT(model_codes)) {
      return false;
    }
  }
  return true;
}

static Prospects find_prospects(const GkgReport *report) {
  Prospects prospects = {0};
  size_t on_host = 0;
  for (size_t i = 0; i < report->count; ++i) {
    const GkgAssessment *one = &report->assessments[i];
    on_host = i && one[-1].host == one->host ? on_host : 0;
    if (!is_prospect(one->reasons)) {
      continue;
    }
    ++prospects.count;
    if (++on_host > prospects.most_on_host) {
      prospects.most_on_host = on_host;
    }
    for (size_t r = 0; r < one->reasons.count; ++r) {
      const size_t code = model_code(&one->reasons.items[r]);
      if (code < GKG_COUNT(model_codes)) {
        prospects.has[code] = true;
      }
    }
  }
  return prospects;
}

static bool runs_under(const GkgAdvice *advice, const char *engine) {
  const char *actual = advice->report->workload.model.engine;
  return actual && strcmp(actual, engine) == 0;
}

static bool splits_tensors(const GkgAdvice *advice) {
  return runs_under(advice, "vllm") ||
         gkg_job_find(advice->trials.job, GKG_JOB_TP);
}

/// `size` devices for each of `stages`: as tensor shards where the job splits
/// tensors.
static GkgJobChange split(const GkgAdvice *advice, uint64_t size,
                          uint64_t stages) {
  const GkgJob *job = advice->trials.job;
  GkgJobChange change = {0};
  if (splits_tensors(advice)) {
    gkg_job_change_set_number(&change, "tp", size);
    if (stages != gkg_job_number(job, GKG_JOB_PP, 1)) {
      gkg_job_change_set_number(&change, "pp", stages);
    }
  }
  gkg_job_change_set_number(&change, "gpus", size * stages);
  return change;
}

/// `hosts` is 0 to leave them as they are.
static GkgStatus offer_split(GkgAdvice *advice, uint64_t size, uint64_t stages,
                             uint64_t hosts, bool *shown) {
  GkgJobChange change = split(advice, size, stages);
  if (hosts) {
    gkg_job_change_set_number(&change, "nodes", hosts);
  }
  return gkg_advice_offer(advice, &change, "", shown);
}

static bool can_split(const GkgAdvice *advice, uint64_t size) {
  const GkgModelUse *model = &advice->report->workload.model;
  bool divides = !splits_tensors(advice);
  for (size_t i = 0; i < model->working_tp.count; ++i) {
    divides |= model->working_tp.items[i] == size;
  }
  return divides;
}

/// The most devices of one host that the model can be split over.
static uint64_t widest_split(const GkgAdvice *advice, Prospects prospects) {
  uint64_t size = prospects.most_on_host;
  while (size > 1 && !can_split(advice, size)) {
    --size;
  }
  return size;
}

/// The fewest more devices on the job's hosts, or else whole hosts.
static GkgStatus advise_more_devices(GkgAdvice *advice, Prospects prospects) {
  const GkgShape shape = advice->report->workload.shape;
  const uint64_t stages =
      splits_tensors(advice) ? gkg_job_number(advice->trials.job, GKG_JOB_PP, 1)
                             : 1;
  bool shown = false;
  for (uint64_t size = shape.devices / stages + 1;
       !shown && size * stages <= prospects.most_on_host * shape.hosts &&
       size * stages <= prospects.count && size <= 4 * shape.devices + 4;
       ++size) {
    if (can_split(advice, size)) {
      GKG_TRY(offer_split(advice, size, stages, 0, &shown));
    }
  }
  const uint64_t size = widest_split(advice, prospects);
  for (uint64_t hosts = shape.hosts + 1;
       !shown && !runs_under(advice, "transformers") &&
       !runs_under(advice, "llama.cpp") && hosts <= MOST_HOSTS &&
       hosts * size <= prospects.count;
       ++hosts) {
    GKG_TRY(offer_split(advice, size, hosts, hosts, &shown));
  }
  return GKG_OK;
}

static GkgStatus advise_fewer_shards(GkgAdvice *advice, Prospects prospects) {
  const GkgWorkload *job = &advice->report->workload;
  const uint64_t stages = gkg_job_number(advice->trials.job, GKG_JOB_PP, 1);
  bool shown = false;
  for (size_t i = job->model.working_tp.count; !shown && i--;) {
    const uint64_t size = job->model.working_tp.items[i];
    if (size < job->model.tp.value && size * stages <= prospects.count) {
      GKG_TRY(offer_split(advice, size, stages, 0, &shown));
    }
  }
  return GKG_OK;
}

static GkgStatus advise_less(GkgAdvice *advice, const char *option,
                             GkgAmount asked, uint64_t step) {
  uint64_t largest = 0;
  if (asked.value > 1) {
    GKG_TRY(gkg_trial_largest(&advice->trials, option, step, asked.value - 1,
                              &largest));
  }
  if (!largest) {
    return GKG_OK;
  }
  return gkg_advice_say(advice, "%s --%s %" PRIu64 ".",
                        advice->trials.cut_short ? "It fits now with"
                        : step > 1 ? "The most that fits now is about"
                                   : "The most that fits now is",
                        option, largest);
}

static const GkgJobChange unchanged;

/// Offers `base` with the first of `values`, which end in NULL, that helps.
static GkgStatus offer_first(GkgAdvice *advice, const GkgJobChange *base,
                             const char *option, const char *const *values,
                             const char *caveat) {
  for (bool shown = false; !shown && *values; ++values) {
    GkgJobChange change = *base;
    gkg_job_change_set(&change, option, *values);
    GKG_TRY(gkg_advice_offer(advice, &change, caveat, &shown));
  }
  return GKG_OK;
}

#define VALUES(...) ((const char *const[]){__VA_ARGS__, NULL})

static GkgStatus advise_on_training(GkgAdvice *advice, const GkgJobChange *base,
                                    uint64_t devices) {
  const size_t before = advice->report->suggestions.count;
  GKG_TRY(offer_first(advice, base, "checkpointing", VALUES(""), ""));
  GkgJobChange start = *base;
  if (base->count && advice->report->suggestions.count == before &&
      !gkg_job_find(advice->trials.job, GKG_JOB_CHECKPOINTING)) {
    gkg_job_change_set(&start, "checkpointing", "");
  }
  if (devices > 1) {
    GKG_TRY(offer_first(advice, &start, "zero", VALUES("1", "2", "3"), ""));
  }
  return offer_first(advice, &start, "train", VALUES("lora", "qlora"),
                     ", if adapters will do");
}

static bool computes_in(const GkgAdvice *advice, const char *dtype) {
  const char *actual = advice->report->workload.model.dtype;
  return actual && strcmp(actual, dtype) == 0;
}

static GkgStatus advise_on_weights(GkgAdvice *advice,
                                   const GkgJobChange *base) {
  static const char caveat[] = ", at some cost in accuracy";
  const char *option =
      base->count || gkg_job_find(advice->trials.job, GKG_JOB_QUANTISATION)
          ? "quantization"
          : "dtype";
  if (computes_in(advice, "fp32")) {
    GKG_TRY(offer_first(advice, base, "dtype", VALUES("bf16", "fp16"), caveat));
  }
  if (runs_under(advice, "llama.cpp")) {
    return offer_first(advice, base, option, VALUES("q8_0", "q4_k_m"), caveat);
  }
  bool shown = false;
  GkgJobChange eight_bits = *base;
  gkg_job_change_set(&eight_bits, option, "fp8");
  GKG_TRY(gkg_advice_offer(advice, &eight_bits, caveat, &shown));
  return shown ? GKG_OK
               : offer_first(advice, base, option, VALUES("int4"),
                             ", given a 4-bit copy of the model");
}

/// `base` leaves the job with so many `devices`.
static GkgStatus advise_on_size(GkgAdvice *advice, const GkgJobChange *base,
                                uint64_t devices) {
  return advice->report->workload.model.training
             ? advise_on_training(advice, base, devices)
             : advise_on_weights(advice, base);
}

static GkgStatus advise_on_memory(GkgAdvice *advice, Prospects prospects) {
  const GkgWorkload *job = &advice->report->workload;
  GKG_TRY(advise_more_devices(advice, prospects));
  GKG_TRY(advise_on_size(advice, &unchanged, job->shape.devices));
  GKG_TRY(advise_less(advice, "context", job->model.context, CONTEXT_STEP));
  GKG_TRY(advise_less(advice, "batch", job->model.batch, 1));
  if (!runs_under(advice, "vllm")) {
    return GKG_OK;
  }
  GKG_TRY(offer_first(advice, &unchanged, "max-num-seqs", VALUES("256"), ""));
  return offer_first(advice, &unchanged, "memory-fraction",
                     advice->report->verdict == GKG_BUSY
                         ? VALUES("0.8", "0.7", "0.6", "0.5", "0.4", "0.3")
                         : VALUES("0.95"),
                     "");
}

static const char fp16_caveat[] = ", if the model keeps its accuracy in it";

/// Whether the job computes in bf16, which a device may lack.
static bool doubts_bf16(const GkgAdvice *advice, Prospects prospects) {
  return computes_in(advice, "bf16") &&
         (prospects.has[CAPABILITY] || prospects.has[MISSING_FACT]);
}

/// For a job that no one change helps: all the devices of a host, and fp16
/// where bf16 is in doubt, before the changes to its size.
static GkgStatus advise_on_several(GkgAdvice *advice, Prospects prospects) {
  const GkgShape shape = advice->report->workload.shape;
  const uint64_t widest = widest_split(advice, prospects);
  const bool widens = shape.hosts == 1 && widest > shape.devices;
  const uint64_t devices = widens ? widest : shape.devices;
  const size_t before = advice->report->suggestions.count;
  GkgJobChange base = widens ? split(advice, widest, 1) : unchanged;
  if (widens) {
    GKG_TRY(advise_on_size(advice, &base, devices));
  }
  if (advice->report->suggestions.count > before ||
      !doubts_bf16(advice, prospects)) {
    return GKG_OK;
  }
  bool shown = false;
  gkg_job_change_set(&base, "dtype", "fp16");
  if (widens) {
    GKG_TRY(gkg_advice_offer(advice, &base, fp16_caveat, &shown));
  }
  return shown ? GKG_OK : advise_on_size(advice, &base, devices);
}

GkgStatus gkg_advise_on_model(GkgAdvice *advice) {
  const GkgWorkload *job = &advice->report->workload;
  const Prospects prospects = find_prospects(advice->report);
  const size_t before = advice->report->suggestions.count;
  if (doubts_bf16(advice, prospects) ||
      (prospects.has[CAPABILITY] &&
       (job->model.present ||
        gkg_job_find(advice->trials.job, GKG_JOB_DTYPE)))) {
    GKG_TRY(
        offer_first(advice, &unchanged, "dtype", VALUES("fp16"), fp16_caveat));
  }
  if (!job->model.present || !prospects.count) {
    return GKG_OK;
  }
  if (prospects.has[PARALLELISM] ||
      job->shape.devices > prospects.most_on_host * job->shape.hosts) {
    GKG_TRY(advise_fewer_shards(advice, prospects));
  }
  if (!prospects.has[MEMORY] && !prospects.has[KV_CACHE]) {
    return GKG_OK;
  }
  GKG_TRY(advise_on_memory(advice, prospects));
  return advice->report->suggestions.count == before
             ? advise_on_several(advice, prospects)
             : GKG_OK;
}
