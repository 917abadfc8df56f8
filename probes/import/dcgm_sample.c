#include "import/dcgm_sample.h"

#include "base/ascii.h"
#include "base/caseless.h"
#include "common/quantity.h"

#include <string.h>

static const struct {
  const char *name;
  GkgDcgmLabel label;
} label_names[] = {{"gpu", GKG_DCGM_INDEX},
                   {"UUID", GKG_DCGM_UUID},
                   {"pci_bus_id", GKG_DCGM_ADDRESS},
                   {"modelName", GKG_DCGM_MODEL},
                   {"DCGM_FI_DRIVER_VERSION", GKG_DCGM_DRIVER},
                   {"GPU_I_ID", GKG_DCGM_INSTANCE},
                   {"GPU_I_PROFILE", GKG_DCGM_PROFILE},
                   {"Hostname", GKG_DCGM_HOSTNAME},
                   {"node", GKG_DCGM_NODE},
                   {"kubernetes_node", GKG_DCGM_NODE},
                   {"instance", GKG_DCGM_TARGET},
                   {"xid", GKG_DCGM_CODE}};

// Unescapes the quoted text at `at` in place, and returns what follows it.
static char *unquote(char *at) {
  char *to = at;
  for (; *at && *at != '"'; ++at) {
    at += *at == '\\' && at[1];
    *to++ = *at;
  }
  const bool closed = *at == '"';
  *to = '\0';
  return closed ? at + 1 : NULL;
}

static char *parse_labels(char *at, GkgDcgmSample *sample) {
  while (at && *(at += strspn(at, ", \t")) != '}') {
    const char *name = at;
    at += strcspn(at, "=");
    if (!gkg_text_starts(at, "=\"")) {
      return NULL;
    }
    *at = '\0';
    const char *value = at + 2;
    at = unquote(at + 2);
    for (size_t i = 0; i < GKG_COUNT(label_names); ++i) {
      // <<<NULL>>> and its kin are DCGM's blank texts.
      if (gkg_caseless_compare(name, label_names[i].name) == 0 &&
          *value != '<') {
        sample->labels[label_names[i].label] = value;
      }
    }
  }
  return at ? at + 1 : NULL;
}

bool gkg_dcgm_parse_sample(char *line, GkgDcgmSample *sample) {
  *sample = (GkgDcgmSample){.name = line};
  for (size_t i = 0; i < GKG_DCGM_LABELS; ++i) {
    sample->labels[i] = "";
  }
  char *end = line + strcspn(line, "{ \t");
  char *at = end + strspn(end, " \t");
  if (*at == '{' && !(at = parse_labels(at + 1, sample))) {
    return false;
  }
  sample->value = at += strspn(at, " \t");
  *end = '\0';
  at += strcspn(at, " \t");
  double stamp = 0;
  if (*at && gkg_quantity_read_signed(at + strspn(at, " \t"), &stamp)) {
    // Prometheus counts milliseconds, and OpenMetrics seconds.
    stamp /= stamp > 1e11 ? 1000 : 1;
    sample->time = stamp > 1e9 && stamp < 1e11 ? (int64_t)stamp : 0;
    *at = '\0';
  }
  return *sample->value != '\0';
}
