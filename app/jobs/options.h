// The options that describe a job. One table serves flags, files and help.
#ifndef GKG_JOBS_OPTIONS_H
#define GKG_JOBS_OPTIONS_H

#include "base/status.h"
#include "models/model.h"

#include <stdbool.h>

typedef enum {
  GKG_JOB_MEMORY,
  GKG_JOB_GPUS,
  GKG_JOB_NODES,
  GKG_JOB_NEEDS,
  GKG_JOB_KIND,
  GKG_JOB_ALLOW_CPU,
  GKG_JOB_BUFFER,
  GKG_JOB_WORK_GROUP,
  GKG_JOB_LOCAL_MEMORY,
  GKG_JOB_STRICT,
  GKG_JOB_CUDA,
  GKG_JOB_ARCHS,
  GKG_JOB_LIBRARY,
  GKG_JOB_MODEL,
  GKG_JOB_ENGINE,
  GKG_JOB_DTYPE,
  GKG_JOB_QUANTISATION,
  GKG_JOB_KV_DTYPE,
  GKG_JOB_CONTEXT,
  GKG_JOB_BATCH,
  GKG_JOB_TP,
  GKG_JOB_PP,
  GKG_JOB_MEMORY_FRACTION,
  GKG_JOB_MAX_NUM_SEQS,
  GKG_JOB_TRAIN,
  GKG_JOB_OPTIMISER,
  GKG_JOB_ZERO,
  GKG_JOB_CHECKPOINTING,
  GKG_JOB_LORA_RANK,
  GKG_JOB_PARTITION,
  GKG_JOB_FLOPS,
  GKG_JOB_BYTES,
  GKG_JOB_TRANSFER,
  GKG_JOB_SERIAL_FRACTION,
  GKG_JOB_DEADLINE,
  GKG_JOB_NAME,
  GKG_JOB_KERNEL,
  GKG_JOB_KERNEL_NAME,
  GKG_JOB_BUILD_OPTIONS,
  GKG_JOB_GLOBAL_SIZE,
  GKG_JOB_OPTION_COUNT,
} GkgJobOptionId;

typedef enum {
  GKG_TAKES_SIZE,
  GKG_TAKES_COUNT,
  GKG_TAKES_SWITCH,
  GKG_TAKES_KIND,
  GKG_TAKES_NAMES,
  GKG_TAKES_NAME,
  GKG_TAKES_TOOLKIT,
  GKG_TAKES_TARGETS,
  GKG_TAKES_LIBRARIES,
  GKG_TAKES_PATH,
  GKG_TAKES_ENGINE,
  GKG_TAKES_DTYPE,
  GKG_TAKES_QUANTISATION,
  GKG_TAKES_KV_DTYPE,
  GKG_TAKES_FRACTION, ///< Kept in thousandths.
  GKG_TAKES_METHOD,
  GKG_TAKES_OPTIMISER,
  GKG_TAKES_STAGE,
  GKG_TAKES_OPERATIONS,
  GKG_TAKES_TRAFFIC,
  GKG_TAKES_SHARE,
  GKG_TAKES_TIME,
  GKG_TAKES_GROUP,
  GKG_TAKES_RANGE,
  GKG_TAKES_TEXT,
  GKG_TAKES_NEEDS,
} GkgJobOptionType;

typedef struct {
  const char *name; ///< The flag without its dashes, and the key in a file.
  GkgJobOptionType type;
  const char *property; ///< The IRI that states it in RDF.
  const char *value;    ///< As help shows it. NULL for a switch.
  const char *help;
} GkgJobOption;

/// In the order of GkgJobOptionId.
extern const GkgJobOption gkg_job_option_table[GKG_JOB_OPTION_COUNT];

/// Whether the option takes several values, which add up.
bool gkg_job_option_is_list(GkgJobOptionId option);

/// Finds an option, or says what `name` may have meant.
GKG_NODISCARD GkgStatus gkg_job_option_find(const char *name,
                                            GkgJobOptionId *id,
                                            GkgError *error);

enum { GKG_AXES = 3 };

/// One value of an option.
typedef struct {
  uint64_t number;         ///< Bytes, a count, or 1 for a switch that is on.
  const char *word;        ///< A kind or a need, in its one spelling.
  const char *iri;         ///< Of a need that is no OpenCL extension.
  const GkgModel *model;   ///< What a model's files say, if they were read,
  const GkgError *failure; ///< or why they could not be.
  double real; ///< What `word` amounts to, for a performance option.
  uint64_t extents[GKG_AXES]; ///< The factors of `number`; 0 if not given.
} GkgJobValue;

/// Reads one value, or one item of a list. `value->word` may point into `text`.
GKG_NODISCARD GkgStatus gkg_job_value_parse(GkgJobOptionType type,
                                            const char *text,
                                            GkgJobValue *value,
                                            GkgError *error);

/// The name that --needs has for a capability, or NULL.
const char *gkg_job_need_name(const char *iri);

#endif
