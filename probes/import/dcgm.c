// The Prometheus text that NVIDIA's DCGM exporter serves.
#include "import/tool.h"

#include "base/caseless.h"
#include "common/throttle.h"
#include "import/dcgm_sample.h"

#include <math.h>
#include <string.h>

// DCGM's "blank", "not supported" and the like start here for 32-bit fields,
// and higher for the others.
#define BLANK 0x7ffffff0
#define MEBIBYTE 1048576.0

typedef enum {
  TOTAL,
  FREE,
  USED,
  RESERVED, // A MIG slice has its own of these four.
  UTILISATION,
  MEMORY_UTILISATION,
  TEMPERATURE,
  POWER,
  POWER_LIMIT,
  CLOCK,
  THROTTLE,
  ECC, // From here on, an answer is one about health.
  REMAP_FAILED,
  REMAP_PENDING,
  RETIREMENT_PENDING,
  XID,
  METRICS,
} Metric;

typedef enum { APART, WHOLE, DECIMAL, FLAG } Shape;

static const struct {
  const char *name, *other_name; // After DCGM_FI_DEV_.
  const char *property;
  Shape shape;
} metrics[METRICS] = {
    {"FB_TOTAL", NULL, GPU("memoryCapacity")},
    {"FB_FREE", NULL, GPU("freeMemory")},
    {"FB_USED", NULL, GPU("usedMemory")},
    {"FB_RESERVED", NULL, GPU("reservedMemory")},
    {"GPU_UTIL", NULL, GPU("utilisation"), WHOLE},
    {"MEM_COPY_UTIL", NULL, GPU("memoryUtilisation"), WHOLE},
    {"GPU_TEMP", NULL, GPU("temperature"), WHOLE},
    {"POWER_USAGE", NULL, GPU("powerDraw"), DECIMAL},
    {"POWER_MGMT_LIMIT", "ENFORCED_POWER_LIMIT", GPU("powerLimit"), DECIMAL},
    {"MAX_SM_CLOCK", NULL, GPU("clockMHz"), WHOLE},
    {"CLOCKS_EVENT_REASONS", "CLOCK_THROTTLE_REASONS"},
    {"ECC_DBE_VOL_TOTAL", NULL, GPU("uncorrectedErrors"), WHOLE},
    {"ROW_REMAP_FAILURE", NULL, GPU("remapFailed"), FLAG},
    {"ROW_REMAP_PENDING", NULL, GPU("remapPending"), FLAG},
    {"RETIRED_PENDING", NULL, GPU("retirementPending"), FLAG},
    {"XID_ERRORS"},
};

typedef struct {
  double value;
  uint32_t line; // 0 while the value is unknown.
  int64_t time;
} Value;

// A card, or a MIG slice of the card numbered `parent`.
typedef struct {
  const char *host, *key, *iri;
  const char *labels[GKG_DCGM_LABELS];
  char uuid[GKG_UUID_SIZE];
  char address[GKG_PCI_SIZE];
  uint32_t line, parent, host_number;
  bool partitioned;
  Value values[METRICS];
} Device;

typedef struct {
  uint32_t device, code, line;
  int64_t time;
} Xid;

typedef struct {
  const char *name;
  int64_t time;
  bool sent;
} Host;

typedef struct {
  GkgTool tool;
  GkgTuples device_keys, host_keys;
  GKG_VECTOR(Device) devices;
  GKG_VECTOR(Host) hosts;
  GKG_VECTOR(Xid) xids;
  size_t blanks, foreign, unreserved, unsized;
} Dcgm;

bool gkg_dcgm_recognise(const char *text, size_t length) {
  return gkg_tool_has_line(text, length, "DCGM_FI_") ||
         gkg_tool_has_line(text, length, "DCGM_EXP_") ||
         gkg_tool_has_line(text, length, "# HELP DCGM_");
}

// In Kubernetes, Hostname can be the exporter's pod.
static const char *host_of(Dcgm *dcgm, const GkgDcgmSample *sample) {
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

static uint32_t find_host(Dcgm *dcgm, const GkgDcgmSample *sample) {
  GkgTool *tool = &dcgm->tool;
  const char *name = host_of(dcgm, sample);
  const uint32_t number =
      gkg_tool_number_pair(tool, &dcgm->host_keys, name, "");
  if (number == dcgm->hosts.count) {
    const Host host = {gkg_tool_copy(tool, name, strlen(name))};
    gkg_reading_check(tool->out, GKG_PUSH(dcgm->hosts, tool->out->error, host));
  }
  return tool->out->status == GKG_OK ? number : GKG_NOT_FOUND;
}

static void learn_labels(GkgTool *tool, Device *device,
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

static uint32_t find_device(Dcgm *dcgm, const GkgDcgmSample *sample,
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
    const Device device = {.host = name,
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

static Metric find_metric(const GkgDcgmSample *sample) {
  static const char prefix[] = "DCGM_FI_DEV_";
  if (gkg_text_starts(sample->name, "DCGM_EXP_XID_ERRORS_")) {
    return *sample->labels[GKG_DCGM_CODE] ? XID : METRICS;
  }
  if (!gkg_text_starts(sample->name, prefix)) {
    return METRICS;
  }
  const char *name = sample->name + strlen(prefix);
  Metric metric = TOTAL;
  while (metric < METRICS && strcmp(name, metrics[metric].name) != 0 &&
         !(metrics[metric].other_name &&
           strcmp(name, metrics[metric].other_name) == 0)) {
    ++metric;
  }
  return metric;
}

static bool read_value(Dcgm *dcgm, const GkgDcgmSample *sample, double *value) {
  GkgTool *tool = &dcgm->tool;
  const char *rest = gkg_tool_number(sample->value, value);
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

static void keep_value(Dcgm *dcgm, const GkgDcgmSample *sample, uint32_t number,
                       Metric metric) {
  GkgTool *tool = &dcgm->tool;
  Value *kept = &dcgm->devices.items[number].values[metric];
  Value value = {0, tool->out->line, sample->time};
  if (!read_value(dcgm, sample, &value.value)) {
    return;
  }
  if (value.time >= kept->time) {
    *kept = value;
  }
  if (metric == XID && value.value > 0) {
    const char *code = sample->labels[GKG_DCGM_CODE];
    const Xid xid = {number,
                     *code ? (uint32_t)strtoul(code, NULL, 10)
                           : (uint32_t)value.value,
                     value.line, value.time};
    if (xid.code) {
      gkg_reading_check(tool->out, GKG_PUSH(dcgm->xids, tool->out->error, xid));
    }
  }
}

static void read_line(Dcgm *dcgm, char *line) {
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
  const Metric metric = find_metric(&sample);
  if (metric < METRICS && slice != GKG_NOT_FOUND) {
    keep_value(dcgm, &sample, metric <= RESERVED ? slice : card, metric);
  }
}

static void emit_memory(Dcgm *dcgm, Device *device) {
  GkgEmitter *out = dcgm->tool.out;
  Value *values = device->values;
  if (!values[TOTAL].line && values[FREE].line && values[USED].line) {
    values[TOTAL] = values[FREE];
    values[TOTAL].value += values[USED].value + values[RESERVED].value;
    dcgm->unreserved += !values[RESERVED].line;
  }
  if (values[TOTAL].line && values[TOTAL].value == 0) {
    memset(values, 0, (RESERVED + 1) * sizeof *values); // No card has none.
  }
  dcgm->unsized += !values[TOTAL].line && !device->partitioned;
  for (Metric metric = TOTAL; metric <= RESERVED; ++metric) {
    if ((out->line = values[metric].line)) {
      gkg_emit_integer(out, device->iri, metrics[metric].property,
                       (uint64_t)(values[metric].value * MEBIBYTE));
    }
  }
}

static void emit_readings(GkgEmitter *out, const Device *device) {
  bool checked = false;
  for (Metric metric = UTILISATION; metric < METRICS; ++metric) {
    const double value = device->values[metric].value;
    const char *property = metrics[metric].property;
    if (!(out->line = device->values[metric].line)) {
      continue;
    }
    if (metrics[metric].shape == WHOLE) {
      gkg_emit_integer(out, device->iri, property, (uint64_t)llround(value));
    } else if (metrics[metric].shape == DECIMAL) {
      gkg_emit_decimal(out, device->iri, property, llround(value * 1000));
    } else if (metrics[metric].shape == FLAG) {
      gkg_emit_boolean(out, device->iri, property, value > 0);
    }
    for (unsigned bit = 0; metric == THROTTLE && gkg_throttle_name(bit);
         ++bit) {
      if ((uint64_t)value >> bit & 1) {
        gkg_emit_text(out, device->iri, GPU("throttleReason"),
                      gkg_throttle_name(bit));
      }
    }
    if (metric >= ECC && !checked) {
      gkg_emit_boolean(out, device->iri, GPU("healthChecked"), true);
      checked = true;
    }
  }
}

static void emit_label(GkgEmitter *out, const Device *device,
                       GkgDcgmLabel label, const char *property) {
  const char *text = device->labels[label];
  if (label == GKG_DCGM_INDEX || label == GKG_DCGM_INSTANCE) {
    if (gkg_reading_is_digits(text, SIZE_MAX)) {
      gkg_emit_integer(out, device->iri, property, strtoul(text, NULL, 10));
    }
  } else if (*text) {
    gkg_emit_text(out, device->iri, property, text);
  }
}

static void emit_card(GkgTool *tool, Device *card) {
  if (!gkg_uuid_parse(card->labels[GKG_DCGM_UUID], card->uuid)) {
    *card->uuid = '\0';
  }
  if (!gkg_pci_parse(card->labels[GKG_DCGM_ADDRESS], card->address)) {
    *card->address = '\0';
  }
  card->key = *card->uuid ? card->uuid : card->address;
  if (!*card->key) {
    card->key = gkg_tool_format(
        tool, "index:%s",
        card->labels[*card->labels[GKG_DCGM_INDEX] ? GKG_DCGM_INDEX
                                                   : GKG_DCGM_UUID]);
  }
  card->iri = gkg_tool_emit_device(tool, GPU("GPUDevice"), card->host,
                                   card->uuid, card->address, card->key);
  emit_label(tool->out, card, GKG_DCGM_INDEX, GPU("deviceIndex"));
  if (card->partitioned) {
    gkg_emit_boolean(tool->out, card->iri, GPU("migEnabled"), true);
  }
}

// DCGM stops at GPU instances, so each is named as its first compute instance.
static void emit_slice(GkgTool *tool, Device *slice, const Device *card) {
  slice->iri =
      gkg_tool_emit_device(tool, GPU("MIGDevice"), slice->host, "", "",
                           gkg_tool_format(tool, "%s:mig:%s:0", card->key,
                                           slice->labels[GKG_DCGM_INSTANCE]));
  gkg_emit_iri(tool->out, slice->iri, GPU("partitionOf"), card->iri);
  emit_label(tool->out, slice, GKG_DCGM_INSTANCE, GPU("gpuInstance"));
  emit_label(tool->out, slice, GKG_DCGM_PROFILE, GPU("migProfile"));
}

static void emit_device(Dcgm *dcgm, Device *device) {
  GkgTool *tool = &dcgm->tool;
  GkgEmitter *out = tool->out;
  Host *host = &dcgm->hosts.items[device->host_number];
  out->line = device->line;
  if (!host->sent) {
    host->sent = true;
    gkg_tool_emit_host(tool, host->name, host->time ? &host->time : NULL);
    if (strstr(host->name, "dcgm-exporter")) {
      gkg_emit_note(out,
                    "%s:%u: the host \"%s\" looks like the exporter's pod; set "
                    "NODE_NAME in the exporter's environment",
                    tool->input->name, out->line, host->name);
    }
  }
  if (device->parent == GKG_NOT_FOUND) {
    emit_card(tool, device);
  } else {
    emit_slice(tool, device, &dcgm->devices.items[device->parent]);
  }
  if (host->time) {
    gkg_emit_time(out, device->iri, GKG_NS_GKG "observedAt", host->time);
  }
  gkg_emit_text(out, device->iri, GPU("vendor"), "NVIDIA");
  emit_label(out, device, GKG_DCGM_MODEL, GPU("model"));
  emit_label(out, device, GKG_DCGM_DRIVER, GPU("driverVersion"));
  emit_memory(dcgm, device);
  emit_readings(out, device);
}

static void note_count(GkgTool *tool, size_t count, const char *what) {
  if (count) {
    gkg_emit_note(tool->out, "%s: %s: %zu", tool->input->name, what, count);
  }
}

static void emit_all(Dcgm *dcgm) {
  GkgTool *tool = &dcgm->tool;
  for (size_t i = 0; i < dcgm->devices.count; ++i) {
    emit_device(dcgm, &dcgm->devices.items[i]);
  }
  for (size_t i = 0; i < dcgm->xids.count; ++i) {
    const Xid *xid = &dcgm->xids.items[i];
    const Device *card = &dcgm->devices.items[xid->device];
    tool->out->line = xid->line;
    const char *event =
        gkg_tool_emit_xid(tool, card->host, card->iri, card->key, xid->code);
    const int64_t time = dcgm->hosts.items[card->host_number].time;
    if (time) {
      gkg_emit_time(tool->out, event, GPU("noLaterThan"), time);
    }
  }
  note_count(tool, dcgm->blanks, "blank values, taken as unknown");
  note_count(tool, dcgm->foreign, "metrics of no GPU, skipped");
  note_count(tool, dcgm->unsized,
             "devices of unknown size, for want of DCGM_FI_DEV_FB_FREE and "
             "DCGM_FI_DEV_FB_USED");
  note_count(tool, dcgm->unreserved,
             "devices whose size is taken as free plus used memory, for want "
             "of DCGM_FI_DEV_FB_RESERVED");
}

GkgStatus gkg_dcgm_read(const GkgReportInput *input, GkgEmitter *out) {
  Dcgm dcgm = {{input, out, "dcgm",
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
    emit_all(&dcgm);
  }
  gkg_tuples_free(&dcgm.device_keys);
  gkg_tuples_free(&dcgm.host_keys);
  free(dcgm.devices.items);
  free(dcgm.hosts.items);
  free(dcgm.xids.items);
  return gkg_tool_finish(&dcgm.tool);
}
