// Turns a snapshot from nvidia-smi into facts about a host and its devices.
#include "import/nvidia_smi.h"

#include "common/report.h"

typedef struct {
  GkgEmitter *out;
  const GkgReportInput *input;
  const GkgSmiSnapshot *snapshot;
  const char *format;
  const char *host; ///< Its IRI.
  bool lists_all;   ///< As many cards are named as are attached.
  bool complete; ///< Every attached card is listed, so positions are indices.
} Report;

typedef enum {
  TEXT,
  COUNT,
  MEBIBYTES,
  MEGAHERTZ,
  PERCENT,
  DEGREES,
  WATTS
} Form;

/// Drivers move and rename elements; the first path with a value is used.
typedef struct {
  const char *property;
  Form form;
  const char *paths[6];
} Field;

static const Field shared_with_slices[] = {
    {GPU("model"), TEXT, {"product_name"}},
    {GPU("modelPrefix"), TEXT, {"product_prefix"}},
    {GPU("architectureName"), TEXT, {"product_architecture"}},
    {GPU("computeMode"), TEXT, {"compute_mode"}},
};

static const Field memory_fields[] = {
    {GPU("memoryCapacity"), MEBIBYTES, {"total"}},
    {GPU("reservedMemory"), MEBIBYTES, {"reserved"}},
    {GPU("usedMemory"), MEBIBYTES, {"used"}},
    {GPU("freeMemory"), MEBIBYTES, {"free"}},
};

static const Field card_fields[] = {
    {GPU("computeCapability"), TEXT, {"compute_cap"}},
    {GPU("clockMHz"), MEGAHERTZ, {"max_clocks/sm_clock"}},
    {GPU("utilisation"), PERCENT, {"utilization/gpu_util"}},
    {GPU("memoryUtilisation"), PERCENT, {"utilization/memory_util"}},
    {GPU("temperature"), DEGREES, {"temperature/gpu_temp"}},
    {GPU("powerState"), TEXT, {"performance_state"}},
    {GPU("powerDraw"),
     WATTS,
     {"gpu_power_readings/power_draw", "gpu_power_readings/average_power_draw",
      "gpu_power_readings/instant_power_draw", "power_readings/power_draw"}},
    {GPU("powerLimit"),
     WATTS,
     {"gpu_power_readings/current_power_limit",
      "gpu_power_readings/gpu_ceiling_power_limit/current_power_limit",
      "power_readings/enforced_power_limit", "power_readings/power_limit"}},
};

static const Field slice_fields[] = {
    {GPU("migIndex"), COUNT, {"index"}},
    {GPU("migProfile"), TEXT, {"profile"}},
    {GPU("gpuInstance"), COUNT, {"gpu_instance_id"}},
    {GPU("computeInstance"), COUNT, {"compute_instance_id"}},
    {GPU("computeUnits"),
     COUNT,
     {"device_attributes/shared/multiprocessor_count"}},
    {GPU("uncorrectedErrors"),
     COUNT,
     {"ecc_error_count/volatile_count/sram_uncorrectable",
      "ecc_errors/volatile/sram_uncorrectable"}},
};

static void emit_value(GkgEmitter *out, const char *subject,
                       const char *property, Form form, const GkgXml *element) {
  static const char *const units[] = {
      [COUNT] = "",    [MEBIBYTES] = "MiB", [MEGAHERTZ] = "MHz",
      [PERCENT] = "%", [DEGREES] = "C",     [WATTS] = "W"};
  int64_t value = 0;
  if (!element) {
    return;
  }
  out->line = element->line;
  if (form == TEXT) {
    gkg_emit_text(out, subject, property, element->text);
  } else if (!gkg_smi_read_number(out, element, units[form], &value)) {
    return;
  } else if (form == MEBIBYTES) {
    gkg_emit_integer(out, subject, property, ((uint64_t)value << 20) / 1000);
  } else if (form == WATTS || value < 0 || value % 1000 != 0) {
    gkg_emit_decimal(out, subject, property, value);
  } else {
    gkg_emit_integer(out, subject, property, (uint64_t)value / 1000);
  }
}

static void emit_fields(GkgEmitter *out, const char *device,
                        const GkgXml *parent, const Field *fields,
                        size_t count) {
  for (const Field *field = fields; field < fields + count; ++field) {
    emit_value(out, device, field->property, field->form,
               gkg_smi_find_value(parent, field->paths));
  }
}

static void emit_memory(GkgEmitter *out, const char *device,
                        const GkgXml *element) {
  const GkgXml *memory = gkg_smi_find_memory(element);
  // No card has no memory: zeros stand for figures that the driver lacks.
  const GkgXml *total = gkg_xml_find(memory, "total");
  if (gkg_smi_says(total, "0 MiB") || gkg_smi_says(total, "0MiB")) {
    return;
  }
  emit_fields(out, device, memory, memory_fields, GKG_COUNT(memory_fields));
  if (strcmp(element ? element->name : "", "gpu") == 0 &&
      gkg_smi_has_value(total) && !gkg_xml_find(memory, "reserved") &&
      !gkg_xml_find(memory, "free")) {
    out->line = total->line;
    gkg_emit_boolean(out, device, GPU("reserveUnreported"), true);
  }
}

static bool runs_in(const GkgXml *process, const GkgXml *slice,
                    const char *field) {
  const GkgXml *wanted = gkg_xml_find(slice, field);
  return !wanted || gkg_smi_says(gkg_xml_find(process, field), wanted->text);
}

// Counts compute processes, in `slice` alone unless that is NULL.
static void emit_processes(GkgEmitter *out, const char *device,
                           const GkgXml *card, const GkgXml *slice) {
  const GkgXml *processes = gkg_xml_find(card, "processes");
  if (!processes || (*processes->text && !gkg_smi_says(processes, "None"))) {
    return;
  }
  uint64_t count = 0;
  GKG_XML_EACH(process, processes) {
    count += !gkg_smi_says(gkg_xml_find(process, "type"), "G") &&
             runs_in(process, slice, "gpu_instance_id") &&
             runs_in(process, slice, "compute_instance_id");
  }
  out->line = processes->line;
  gkg_emit_integer(out, device, GPU("processCount"), count);
}

// Leaves out any remark after the number.
static void emit_version(GkgEmitter *out, const char *device,
                         const char *property, const GkgXml *element) {
  char version[32];
  if (element && sscanf(element->text, "%31[0-9.]", version) == 1) {
    out->line = element->line;
    gkg_emit_text(out, device, property, version);
  }
}

static void emit_observed(const Report *report, const char *subject) {
  if (report->snapshot->timed) {
    report->out->line = report->snapshot->timestamp->line;
    gkg_emit_time(report->out, subject, GKG_NS_GKG "observedAt",
                  report->snapshot->time);
  }
}

// What a card and a slice of it (unless `slice` is NULL) both have.
static void emit_device(const Report *report, const char *device,
                        const GkgSmiCard *card, const GkgXml *slice) {
  GkgEmitter *out = report->out;
  out->line = slice ? slice->line : card->line;
  gkg_emit_type(out, device, slice ? GPU("MIGDevice") : GPU("GPUDevice"));
  gkg_emit_iri(out, device, GPU("host"), report->host);
  gkg_emit_text(out, device, GPU("vendor"), "NVIDIA");
  emit_observed(report, device);
  emit_version(out, device, GPU("driverVersion"), report->snapshot->driver);
  emit_version(out, device, GPU("cudaVersion"), report->snapshot->cuda);
  emit_fields(out, device, card->element, shared_with_slices,
              GKG_COUNT(shared_with_slices));
  emit_memory(out, device, slice ? slice : card->element);
  emit_processes(out, device, card->element, slice);
}

// Only -L gives a slice a UUID. Without one, its name extends its card's.
static void emit_slice(const Report *report, const char *parent,
                       const GkgSmiCard *card, const GkgXml *slice,
                       size_t position, uint32_t health_line) {
  GkgEmitter *out = report->out;
  GkgBuffer name = {0};
  uint64_t outer = 0;
  uint64_t inner = 0;
  char uuid[GKG_UUID_SIZE] = "";
  const GkgXml *given = gkg_xml_find(slice, "uuid");
  if (given && gkg_uuid_parse(given->text, uuid)) {
    gkg_name_resource(&name, "device", report->input->host, uuid);
  } else if (gkg_smi_read_count(out, gkg_xml_find(slice, "gpu_instance_id"),
                                &outer) &&
             gkg_smi_read_count(out, gkg_xml_find(slice, "compute_instance_id"),
                                &inner)) {
    gkg_buffer_printf(&name, "%s:mig:%u:%u", parent, (unsigned)outer,
                      (unsigned)inner);
  } else {
    gkg_buffer_printf(&name, "%s:mig:%zu", parent, position);
  }
  gkg_reading_check(out, gkg_buffer_status(&name, out->error));
  const char *device = gkg_buffer_text(&name);
  emit_device(report, device, card, slice);
  out->line = slice->line;
  gkg_emit_iri(out, device, GPU("partitionOf"), parent);
  if (*uuid) {
    gkg_emit_text(out, device, GPU("uuid"), uuid);
  }
  emit_fields(out, device, slice, slice_fields, GKG_COUNT(slice_fields));
  if (health_line) {
    gkg_smi_emit_flag(out, device, GPU("healthChecked"), health_line, true);
  }
  gkg_buffer_free(&name);
}

static void emit_partitions(const Report *report, const char *device,
                            const GkgSmiCard *card, uint32_t health_line) {
  const GkgXml *mode = gkg_xml_find(card->element, "mig_mode/current_mig");
  const GkgXml *slices = gkg_xml_find(card->element, "mig_devices");
  const GkgXml *sign =
      gkg_smi_says(mode, "Enabled") ? mode : gkg_xml_find(slices, "mig_device");
  if (sign) {
    gkg_smi_emit_flag(report->out, device, GPU("migEnabled"), sign->line, true);
  }
  size_t position = 0;
  GKG_XML_EACH(slice, slices) {
    if (strcmp(slice->name, "mig_device") == 0) {
      emit_slice(report, device, card, slice, position++, health_line);
    }
  }
}

static void emit_identity(const Report *report, const char *device,
                          const GkgSmiCard *card, size_t position) {
  GkgEmitter *out = report->out;
  out->line = card->line;
  if (*card->address) {
    gkg_emit_text(out, device, GPU("busAddress"), card->address);
  }
  if (card->index) {
    emit_value(out, device, GPU("deviceIndex"), COUNT,
               gkg_xml_find(card->element, "index"));
  } else if (report->complete) {
    gkg_emit_integer(out, device, GPU("deviceIndex"), position);
  }
  if (*card->uuid) {
    out->line = gkg_xml_find(card->element, "uuid")->line;
    gkg_emit_text(out, device, GPU("uuid"), card->uuid);
  }
}

static GkgStatus emit_card(const Report *report, size_t position) {
  GkgEmitter *out = report->out;
  const GkgSmiCard *card = &report->snapshot->cards.items[position];
  char last_resort[48];
  if (card->index) {
    snprintf(last_resort, sizeof last_resort, "index:%s", card->index);
  } else {
    snprintf(last_resort, sizeof last_resort, "nvidia-smi:%zu", position);
  }
  const char *key = *card->uuid ? card->uuid : card->address;
  GkgBuffer name = {0};
  gkg_name_resource(&name, "device", report->input->host,
                    *key ? key : last_resort);
  const GkgStatus status = gkg_buffer_status(&name, out->error);
  if (status == GKG_OK) {
    emit_device(report, name.data, card, NULL);
    emit_identity(report, name.data, card, position);
    emit_fields(out, name.data, card->element, card_fields,
                GKG_COUNT(card_fields));
    const uint32_t health_line = gkg_smi_emit_health(out, name.data, card);
    if (health_line) {
      gkg_smi_emit_flag(out, name.data, GPU("healthChecked"), health_line,
                        true);
    }
    emit_partitions(report, name.data, card, health_line);
  }
  gkg_buffer_free(&name);
  return status == GKG_OK ? out->status : status;
}

/// A job or a container counts only its own cards as attached, but sees the
/// host's minor numbers. One number that is skipped among three or more is
/// likelier a card that has gone.
static bool is_fenced_in(const GkgSmiSnapshot *snapshot) {
  const size_t listed = snapshot->cards.count;
  uint64_t skipped = 0;
  for (size_t i = 0; i < listed; ++i) {
    const GkgXml *minor =
        gkg_xml_find(snapshot->cards.items[i].element, "minor_number");
    if (!minor || !gkg_reading_is_digits(minor->text, 3)) {
      return false;
    }
    const uint64_t numbers = strtoull(minor->text, NULL, 10) + 1;
    skipped = numbers > listed + skipped ? numbers - listed : skipped;
  }
  return skipped > (listed >= 3);
}

static void compare_count(Report *report) {
  const GkgSmiSnapshot *snapshot = report->snapshot;
  const size_t listed = snapshot->cards.count;
  uint64_t attached = 0;
  if (!gkg_smi_read_count(report->out, snapshot->attached, &attached)) {
    return;
  }
  emit_value(report->out, report->host, GPU("attachedGPUs"), COUNT,
             snapshot->attached);
  report->lists_all = attached == listed;
  // Cards that only a complaint names come last, out of their real order.
  report->complete =
      attached == listed && listed && snapshot->cards.items[listed - 1].element;
  if (report->lists_all && is_fenced_in(snapshot)) {
    report->lists_all = report->complete = false;
    gkg_emit_note(
        report->out,
        "%s: its cards' minor numbers skip others, as inside a job or "
        "a container, so it is not taken to list them all; if it was "
        "saved on the host itself, those cards are gone",
        report->input->name);
  }
  if (attached > listed) {
    gkg_emit_note(report->out,
                  "%s:%u: %u GPUs are attached, but the report describes %zu",
                  report->input->name, snapshot->attached->line,
                  (unsigned)attached, listed);
  }
}

static GkgStatus emit_report(Report *report) {
  GkgEmitter *out = report->out;
  const GkgSmiSnapshot *snapshot = report->snapshot;
  out->line = snapshot->line;
  gkg_emit_type(out, report->host, GPU("Host"));
  gkg_emit_text(out, report->host, GPU("hostName"), report->input->host);
  if (snapshot->timed) {
    gkg_smi_emit_flag(out, report->host, GPU("timeZoneAssumed"),
                      snapshot->timestamp->line, true);
  } else if (snapshot->timestamp) {
    gkg_emit_note(out,
                  "%s:%u: unreadable time, so the readings' age is unknown",
                  report->input->name, snapshot->timestamp->line);
  }
  compare_count(report);
  out->line = snapshot->line;
  gkg_emit_report(out, &(GkgReportHead){report->input->host, report->format,
                                        GKG_REPORTED, report->lists_all,
                                        snapshot->timed, snapshot->time});
  if (snapshot->cards.count == 0) {
    gkg_emit_note(out, "%s:%u: the report describes no GPU",
                  report->input->name, snapshot->line);
  }
  for (size_t i = 0; i < snapshot->cards.count; ++i) {
    GKG_TRY(emit_card(report, i));
  }
  return out->status;
}

GkgStatus gkg_smi_require_host(const GkgReportInput *input, GkgError *error) {
  if (input->host && *input->host) {
    return GKG_OK;
  }
  gkg_error_set(error, GKG_BAD_INPUT,
                "an nvidia-smi report does not name its host");
  gkg_error_help(error, "put --host NAME before the report");
  return GKG_BAD_INPUT;
}

GkgStatus gkg_smi_read_with(const GkgReportInput *input, GkgEmitter *out,
                            GkgSmiParser parse) {
  GKG_TRY(gkg_smi_require_host(input, out->error));
  GkgSmiLog log = {.input = input, .out = out};
  GkgBuffer host = {0};
  gkg_name_resource(&host, "host", input->host, NULL);
  GkgStatus status = gkg_smi_log_read(&log, parse);
  if (status == GKG_OK) {
    status = gkg_buffer_status(&host, out->error);
  }
  if (status == GKG_OK) {
    Report report = {out, input, &log.latest, log.format, host.data};
    status = emit_report(&report);
  }
  gkg_buffer_free(&host);
  gkg_smi_log_free(&log);
  return status;
}

GkgStatus gkg_smi_read(const GkgReportInput *input, GkgEmitter *out) {
  return gkg_smi_read_with(input, out, gkg_smi_parse_xml);
}
