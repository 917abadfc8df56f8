// One line of Prometheus text, with the labels that DCGM's exporter uses.
#ifndef GKG_IMPORT_DCGM_SAMPLE_H
#define GKG_IMPORT_DCGM_SAMPLE_H

#include <stdbool.h>
#include <stdint.h>

typedef enum {
  GKG_DCGM_INDEX,
  GKG_DCGM_UUID,
  GKG_DCGM_ADDRESS,
  GKG_DCGM_MODEL,
  GKG_DCGM_DRIVER,
  GKG_DCGM_INSTANCE,
  GKG_DCGM_PROFILE,
  GKG_DCGM_HOSTNAME,
  GKG_DCGM_NODE,
  GKG_DCGM_TARGET,
  GKG_DCGM_CODE,
  GKG_DCGM_LABELS,
} GkgDcgmLabel;

/// Its texts are empty when absent.
typedef struct {
  const char *name;
  const char *labels[GKG_DCGM_LABELS];
  const char *value;
  int64_t time; ///< In seconds, or 0.
} GkgDcgmSample;

/// Cuts up `line`, which `sample` then points into. False if it is damaged.
bool gkg_dcgm_parse_sample(char *line, GkgDcgmSample *sample);

#endif
