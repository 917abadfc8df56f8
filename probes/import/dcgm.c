// Reads the Prometheus text that NVIDIA's DCGM exporter serves.
#include "import/dcgm.h"

#include "base/caseless.h"
#include "common/quantity.h"

#include <string.h>

// DCGM's "blank", "not supported" and the like start here for 32-bit fields,
// and higher for the others.
#define BLANK 0x7ffffff0

// After DCGM_FI_DEV_.
static const struct {
  const char *name, *other_name;
} metrics[GKG_DCGM_METRICS] = {
    [GKG_DCGM_TOTAL] = {"FB_TOTAL"},
    [GKG_DCGM_FREE] = {"FB_FREE"},
    [GKG_DCGM_USED] = {"FB_USED"},
    [GKG_DCGM_RESERVED] = {"FB_RESERVED"},
    [GKG_DCGM_UTILISATION] = {"GPU_UTIL"},
    [GKG_DCGM_MEMORY_UTILISATION] = {"MEM_COPY_UTIL"},
    [GKG_DCGM_TEMPERATURE] = {"GPU_TEMP"},
    [GKG_DCGM_POWER] = {"POWER_USAGE"},
    [GKG_DCGM_POWER_LIMIT] = {"POWER_MGMT_LIMIT", "ENFORCED_POWER_LIMIT"},
    [GKG_DCGM_CLOCK] = {"MAX_SM_CLOCK"},
    [GKG_DCGM_THROTTLE] = {"CLOCKS_EVENT_REASONS", "CLOCK_THROTTLE_REASONS"},
    [GKG_DCGM_ECC] = {"ECC_DBE_VOL_TOTAL"},
    [GKG_DCGM_REMAP_FAILED] = {"ROW_REMAP_FAILURE"},
    [GKG_DCGM_REMAP_PENDING] = {"ROW_REMAP_PENDING"},
    [GKG_DCGM_RETIREMENT_PENDING] = {"RETIRED_PENDING"},
    [GKG_DCGM_XID] = {"XID_ERRORS"},
};

bool gkg_dcgm_recognise(const char *text, size_t length) {
  return gkg_tool_has_line(text, length, "DCGM_FI_") ||
         gkg_tool_has_line(text, length, "DCGM_EXP_") ||
         gkg_tool_has_line(text, length, "# HELP DCGM_");
}

// In Kubernetes, Hostname can be the exporter's pod.
static const char *host_of(GkgDcgm *dcgm, const GkgDcgmSample *sample) {
  const char *name = sample->labels[GKG_DCGM_HOSTNAME];
  if (*sample->labels[GKG_DCGM_NODE] &&
      (!*name || strstr(name, "dcgm-exporter"))) {
    return sample->labels[GKG_DCGM_NODE];
  }
  const char *target = sample->labels[GKG_DCGM_TARGET];
  if (!*name && *target && !gkg_text_starts(target, "localhost")) {
    const char *port = strrchr(target, ':');
    return gkg_tool_copy(&dcgm->tool, target,
                         port ? (size_t)(port - target) : strlen(target));
  }
  return gkg_tool_host(&dcgm->tool, strcmp(name, "localhost") ? name : "");
}

static uint32_t find_host(GkgDcgm *dcgm, const GkgDcgmSample *sample) {
  GkgTool *tool = &dcgm->tool;
  const char *name = host_of(dcgm, sample);
  const uint32_t number =
      gkg_tool_number_pair(tool, &dcgm->host_keys, name, "");
  if (number == dcgm->hosts.count) {
    const GkgDcgmHost host = {gkg_tool_copy(tool, name, strlen(name))};
    gkg_reading_check(tool->out, GKG_PUSH(dcgm->hosts, tool->out->error, host));
  }
  return tool->out->status == GKG_OK ? number : GKG_NOT_FOUND;
}

static void learn_labels(GkgTool *tool, GkgDcgmDevice *device,
                         const GkgDcgmSample *sample) {
  for (size_t i = 0; i < GKG_DCGM_LABELS; ++i) {
    const char *text = sample->labels[i];
    if (!device->labels[i] || (!*device->labels[i] && *text)) {
      device->labels[i] = *text ? gkg_tool_copy(tool, text, strlen(text)) : "";
    } else if (i == GKG_DCGM_UUID && *text &&
               gkg_caseless_compare(text, device->labels[i]) != 0) {
      gkg_tool_refuse(tool,
                      "GPU %s of %s has another UUID on line %u; give each "
                      "host or time its own file",
                      sample->labels[GKG_DCGM_INDEX], device->host,
                      device->line);
    }
  }
}

static uint32_t find_device(GkgDcgm *dcgm, const GkgDcgmSample *sample,
                            uint32_t host, uint32_t parent) {
  GkgTool *tool = &dcgm->tool;
  const char *const *labels = sample->labels;
  const char *name = dcgm->hosts.items[host].name;
  char key[160];
  snprintf(key, sizeof key, "%.80s/%.16s",
           *labels[GKG_DCGM_INDEX] ? labels[GKG_DCGM_INDEX]
                                   : labels[GKG_DCGM_UUID],
           parent == GKG_NOT_FOUND ? "" : labels[GKG_DCGM_INSTANCE]);
  const uint32_t number =
      gkg_tool_number_pair(tool, &dcgm->device_keys, name, key);
  if (number == dcgm->devices.count) {
    const GkgDcgmDevice device = {.host = name,
                                  .line = tool->out->line,
                                  .parent = parent,
                                  .host_number = host};
    gkg_reading_check(tool->out,
                      GKG_PUSH(dcgm->devices, tool->out->error, device));
  }
  if (tool->out->status != GKG_OK) {
    return GKG_NOT_FOUND;
  }
  learn_labels(tool, &dcgm->devices.items[number], sample);
  return number;
}

static GkgDcgmMetric find_metric(const GkgDcgmSample *sample) {
  static const char prefix[] = "DCGM_FI_DEV_";
  if (gkg_text_starts(sample->name, "DCGM_EXP_XID_ERRORS_")) {
    return *sample->labels[GKG_DCGM_CODE] ? GKG_DCGM_XID : GKG_DCGM_METRICS;
  }
  if (!gkg_text_starts(sample->name, prefix)) {
    return GKG_DCGM_METRICS;
  }
  const char *name = sample->name + strlen(prefix);
  GkgDcgmMetric metric = GKG_DCGM_TOTAL;
  while (metric < GKG_DCGM_METRICS && strcmp(name, metrics[metric].name) != 0 &&
         !(metrics[metric].other_name &&
           strcmp(name, metrics[metric].other_name) == 0)) {
    ++metric;
  }
  return metric;
}

static bool read_value(GkgDcgm *dcgm, const GkgDcgmSample *sample,
                       double *value) {
  GkgTool *tool = &dcgm->tool;
  const char *rest = gkg_quantity_read_signed(sample->value, value);
  if (!tool->line_ended) {
    gkg_tool_refuse(tool,
                    "the last line has no line end, so %s may be cut short",
                    sample->name);
  } else if (strpbrk(sample->value, "0123456789") && (!rest || *rest)) {
    gkg_tool_refuse(tool, "%s holds \"%.60s\", which is not a number",
                    sample->name, sample->value);
  } else if (rest && *value >= 0 && *value < BLANK) {
    return true;
  }
  ++dcgm->blanks;
  return false;
}

static void keep_value(GkgDcgm *dcgm, const GkgDcgmSample *sample,
                       uint32_t number, GkgDcgmMetric metric) {
  GkgTool *tool = &dcgm->tool;
  GkgDcgmValue *kept = &dcgm->devices.items[number].values[metric];
  GkgDcgmValue value = {0, tool->out->line, sample->time};
  if (!read_value(dcgm, sample, &value.value)) {
    return;
  }
  if (value.time >= kept->time) {
    *kept = value;
  }
  if (metric == GKG_DCGM_XID && value.value > 0) {
    const char *code = sample->labels[GKG_DCGM_CODE];
    const GkgDcgmXid xid = {number,
                            *code ? (uint32_t)strtoul(code, NULL, 10)
                                  : (uint32_t)value.value,
                            value.line, value.time};
    if (xid.code) {
      gkg_reading_check(tool->out, GKG_PUSH(dcgm->xids, tool->out->error, xid));
    }
  }
}

static void read_line(GkgDcgm *dcgm, char *line) {
  GkgDcgmSample sample;
  if (!gkg_dcgm_parse_sample(line, &sample)) {
    gkg_tool_refuse(&dcgm->tool, "this metric is cut short or damaged");
    return;
  }
  if (!*sample.labels[GKG_DCGM_INDEX] && !*sample.labels[GKG_DCGM_UUID]) {
    ++dcgm->foreign;
    return;
  }
  const uint32_t host = find_host(dcgm, &sample);
  const uint32_t card = host == GKG_NOT_FOUND
                            ? host
                            : find_device(dcgm, &sample, host, GKG_NOT_FOUND);
  if (card == GKG_NOT_FOUND) {
    return;
  }
  if (sample.time > dcgm->hosts.items[host].time) {
    dcgm->hosts.items[host].time = sample.time;
  }
  uint32_t slice = card;
  if (*sample.labels[GKG_DCGM_INSTANCE]) {
    dcgm->devices.items[card].partitioned = true;
    slice = find_device(dcgm, &sample, host, card);
  }
  const GkgDcgmMetric metric = find_metric(&sample);
  if (metric < GKG_DCGM_METRICS && slice != GKG_NOT_FOUND) {
    keep_value(dcgm, &sample, metric <= GKG_DCGM_RESERVED ? slice : card,
               metric);
  }
}

GkgStatus gkg_dcgm_read(const GkgReportInput *input, GkgEmitter *out) {
  GkgDcgm dcgm = {{input, out, "dcgm",
                   "curl -s localhost:9400/metrics > \"$(hostname -s).prom\""},
                  {.width = GKG_TOOL_PAIR},
                  {.width = GKG_TOOL_PAIR}};
  for (char *line = NULL; (line = gkg_tool_next_line(&dcgm.tool));) {
    if (gkg_text_starts(line, "DCGM_")) {
      read_line(&dcgm, line);
    } else if (!dcgm.tool.line_ended && (gkg_text_starts(line, "# HELP") ||
                                         gkg_text_starts(line, "# TYPE"))) {
      gkg_tool_refuse(&dcgm.tool, "the metrics are cut short");
    }
  }
  if (dcgm.devices.count == 0) {
    out->line = 0;
    gkg_tool_refuse(&dcgm.tool, "these DCGM metrics describe no GPU");
  }
  if (out->status == GKG_OK) {
    gkg_dcgm_emit(&dcgm);
  }
  gkg_tuples_free(&dcgm.device_keys);
  gkg_tuples_free(&dcgm.host_keys);
  free(dcgm.devices.items);
  free(dcgm.hosts.items);
  free(dcgm.xids.items);
  return gkg_tool_finish(&dcgm.tool);
}
