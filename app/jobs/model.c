#include "jobs/model.h"

#include "models/locate.h"
#include "models/recipe.h"

static void say_absent(const GkgJob *job, const GkgSetting *setting,
                       GkgError *error) {
  gkg_error_set(error, GKG_BAD_INPUT, "\"%.200s\" %s", setting->value.word,
                job->sealed ? "was not sent, and a server opens no file"
                            : "is not a file or folder here, and is not in "
                              "the Hugging Face cache");
  gkg_error_at(error, setting->flag ? NULL : job->file.name, setting->line);
  gkg_error_help(error, "%s",
                 job->sealed
                     ? "send the object in its config.json as \"model\", "
                       "or use `gpukg check --server`, which does"
                     : "give the path of its config.json; gpukg "
                       "downloads nothing");
}

GkgStatus gkg_job_read_model(GkgJob *job, GkgSetting *setting,
                             GkgError *error) {
  char path[PATH_MAX];
  GkgJobValue *value = &setting->value;
  const GkgAttachment *sent = gkg_attachment_find(job->models, value->word);
  if (sent) {
    value->model = sent->model;
    return GKG_OK;
  }
  if (!job->sealed &&
      gkg_model_locate(value->word, setting->flag ? NULL : job->file.name,
                       path)) {
    const GkgStatus status =
        gkg_model_read(path, &job->arena, &value->model, error);
    if (status == GKG_OK || status == GKG_NO_MEMORY) {
      return status;
    }
  } else if (setting->recognised) {
    return GKG_OK;
  } else {
    say_absent(job, setting, error);
  }
  if (setting->flag) {
    return GKG_BAD_INPUT;
  }
  value->failure = gkg_arena_copy(&job->arena, error, sizeof *error);
  return value->failure ? GKG_OK : GKG_OUT_OF_MEMORY(error);
}

static const GkgNumberFormat *format_of(const GkgJob *job,
                                        GkgJobOptionId option) {
  const GkgSetting *setting = gkg_job_find(job, option);
  return setting ? gkg_format_find(setting->value.word) : NULL;
}

static bool is_quantised(const GkgNumberFormat *format) {
  return format && format->family != GKG_FORMAT_FLOAT;
}

/// Without a model, these still give a precision and a number of devices.
static GkgStatus validate_without_model(const GkgJob *job, GkgError *error) {
  static const char problem[] = "applies to a model, and no --model is given";
  const GkgNumberFormat *dtype = format_of(job, GKG_JOB_DTYPE);
  const bool is_precision =
      !is_quantised(dtype) || dtype == gkg_format_find("fp8");
  for (int option = GKG_JOB_ENGINE; option <= GKG_JOB_LORA_RANK; ++option) {
    if (option != GKG_JOB_TP && option != GKG_JOB_PP &&
        (option != GKG_JOB_DTYPE || !is_precision)) {
      GKG_TRY(gkg_job_refuse(job, option, problem, error));
    }
  }
  return GKG_OK;
}

GkgStatus gkg_job_validate_model(const GkgJob *job, GkgError *error) {
  const GkgSetting *model = gkg_job_find(job, GKG_JOB_MODEL);
  if (!model) {
    return validate_without_model(job, error);
  }
  if (model->value.failure) {
    *error = *model->value.failure;
    return GKG_BAD_INPUT;
  }
  const uint64_t engine = gkg_job_number(job, GKG_JOB_ENGINE, GKG_TRANSFORMERS);
  const uint64_t training = gkg_job_number(job, GKG_JOB_TRAIN, GKG_INFER);
  const GkgSetting *kind = gkg_job_find(job, GKG_JOB_KIND);
  const char *work = kind ? kind->value.word : "";
  const GkgNumberFormat *dtype = format_of(job, GKG_JOB_DTYPE);
  const GkgNumberFormat *format = format_of(job, GKG_JOB_QUANTISATION);
  static const char only_vllm[] = "applies only with --engine vllm";
  static const char only_training[] = "applies only with --train";
  static const char only_floats[] =
      "quantises the weights, which --train full cannot update";
  const struct {
    bool holds;
    GkgJobOptionId option;
    const char *problem;
  } faults[] = {
      {engine != GKG_VLLM, GKG_JOB_MEMORY_FRACTION, only_vllm},
      {engine != GKG_VLLM, GKG_JOB_MAX_NUM_SEQS, only_vllm},
      {!training, GKG_JOB_OPTIMISER, only_training},
      {!training, GKG_JOB_ZERO, only_training},
      {!training && gkg_job_number(job, GKG_JOB_CHECKPOINTING, 0),
       GKG_JOB_CHECKPOINTING, only_training},
      {training < GKG_LORA, GKG_JOB_LORA_RANK,
       "applies only with --train lora or qlora"},
      {training, GKG_JOB_KV_DTYPE,
       "does not apply to training, which keeps no KV cache"},
      {engine != GKG_TRANSFORMERS, GKG_JOB_TRAIN,
       "does not go with vLLM or llama.cpp, which only run models"},
      {model->value.model && model->value.model->is_gguf, GKG_JOB_TRAIN,
       "needs the model's config.json, not a GGUF file"},
      {training == GKG_FULL && is_quantised(dtype), GKG_JOB_DTYPE, only_floats},
      {training == GKG_FULL && format, GKG_JOB_QUANTISATION, only_floats},
      {is_quantised(dtype) && format && dtype != format, GKG_JOB_DTYPE,
       "and --quantization give the weights different formats"},
      {!training && strcmp(work, "training") == 0, GKG_JOB_KIND,
       "is training, so the model needs --train full, lora or qlora"},
      {training && strcmp(work, "inference") == 0, GKG_JOB_KIND,
       "is inference, which contradicts --train"},
  };
  for (size_t i = 0; i < GKG_COUNT(faults); ++i) {
    if (faults[i].holds) {
      GKG_TRY(gkg_job_refuse(job, faults[i].option, faults[i].problem, error));
    }
  }
  return GKG_OK;
}
