// What nvidia-smi says about a card's health.
#include "base/caseless.h"
#include "import/nvidia_smi.h"

static const struct {
  const char *property;
  const char *paths[3];
} health_flags[] = {
    {GPU("remapPending"), {"remapped_rows/remapped_row_pending"}},
    {GPU("remapFailed"), {"remapped_rows/remapped_row_failure"}},
    {GPU("retirementPending"),

     {"retired_pages/pending_retirement", "retired_pages/pending_blacklist"}},
};

static const GkgXml *find_saying(const GkgXml *top, const char *text) {
  const GkgXml *element = top;
  while (element && !gkg_caseless_find(element->text, text)) {
    element = gkg_xml_following(element, top);
  }
  return element;
}

// Each of the next functions gives the line of its answer, or 0 without one.

static uint32_t emit_lost(GkgEmitter *out, const char *device,
                          const GkgSmiCard *card) {
  const GkgXml *sign = find_saying(card->element, "GPU is lost");
  // Healthy cards give this error for minor fields, but never for their memory.
  const GkgXml *memory = gkg_smi_find_memory(card->element);
  const GkgXml *total = gkg_xml_find(memory, "total");
  if (!sign) {
    sign = find_saying(total ? total : memory, "Unknown Error");
  }
  const uint32_t line = sign ? sign->line : card->unreachable_line;
  if (line) {
    gkg_smi_emit_flag(out, device, GPU("lost"), line, true);
  }
  return line;
}

static uint32_t emit_reset(GkgEmitter *out, const char *device,
                           const GkgXml *card) {
  static const char *const paths[] = {
      "gpu_recovery_action", "gpu_reset_status/reset_required",
      "gpu_reset_status/drain_and_reset_recommended"};
  const GkgXml *asked = find_saying(card, "GPU requires reset");
  const GkgXml *denied = NULL;
  for (size_t i = 0; !asked && i < GKG_COUNT(paths); ++i) {
    const GkgXml *answer = gkg_xml_find(card, paths[i]);
    if (gkg_smi_says(answer, "None") || gkg_smi_says(answer, "No")) {
      denied = answer;
    } else if (gkg_smi_says(answer, "Yes") || find_saying(answer, "Reset") ||
               find_saying(answer, "Reboot")) {
      asked = answer;
    }
  }
  const GkgXml *answer = asked ? asked : denied;
  if (answer) {
    gkg_smi_emit_flag(out, device, GPU("resetRequired"), answer->line,
                      asked != NULL);
  }
  return answer ? answer->line : 0;
}

static uint32_t emit_errors(GkgEmitter *out, const char *device,
                            const GkgXml *card) {
  const GkgXml *counters = gkg_xml_find(card, "ecc_errors/volatile");
  const GkgXml *older_total = gkg_xml_find(counters, "double_bit/total");
  uint64_t sum = 0;
  uint32_t line =
      gkg_smi_read_count(out, older_total, &sum) ? older_total->line : 0;
  const GkgXml *parts = line ? NULL : counters;
  GKG_XML_EACH(counter, parts) {
    uint64_t count = 0;
    if (strstr(counter->name, "uncorrectable") &&
        gkg_smi_read_count(out, counter, &count)) {
      line = sum == 0 ? counter->line : line;
      sum += count;
    }
  }
  if (line) {
    out->line = line;
    gkg_emit_integer(out, device, GPU("uncorrectedErrors"), sum);
  }
  return line;
}

static uint32_t emit_throttling(GkgEmitter *out, const char *device,
                                const GkgXml *card) {
  static const char infix[] = "_reason_";
  const GkgXml *reasons = gkg_xml_find(card, "clocks_event_reasons");
  if (!reasons) {
    reasons = gkg_xml_find(card, "clocks_throttle_reasons");
  }
  uint32_t line = 0;
  GKG_XML_EACH(reason, reasons) {
    const char *name = strstr(reason->name, infix);
    if (name && gkg_smi_says(reason, "Active")) {
      out->line = line = reason->line;
      gkg_emit_text(out, device, GPU("throttleReason"), name + strlen(infix));
    } else if (gkg_smi_says(reason, "Not Active")) {
      line = reason->line;
    }
  }
  return line;
}

static uint32_t emit_repairs(GkgEmitter *out, const char *device,
                             const GkgXml *card) {
  uint32_t line = 0;
  for (size_t i = 0; i < GKG_COUNT(health_flags); ++i) {
    const GkgXml *flag = gkg_smi_find_value(card, health_flags[i].paths);
    if (flag && (gkg_smi_says(flag, "Yes") || gkg_smi_says(flag, "No"))) {
      line = flag->line;
      gkg_smi_emit_flag(out, device, health_flags[i].property, line,
                        gkg_smi_says(flag, "Yes"));
    }
  }
  return line;
}

uint32_t gkg_smi_emit_health(GkgEmitter *out, const char *device,
                             const GkgSmiCard *card) {
  static uint32_t (*const emitters[])(GkgEmitter *, const char *,
                                      const GkgXml *) = {
      emit_errors, emit_repairs, emit_reset, emit_throttling};
  uint32_t first = emit_lost(out, device, card);
  for (size_t i = 0; i < GKG_COUNT(emitters); ++i) {
    const uint32_t line = emitters[i](out, device, card->element);
    first = first ? first : line;
  }
  // A card with a sensor that does not answer is not known to be well.
  return gkg_xml_find(card->element, "failed_reading") ? 0 : first;
}
