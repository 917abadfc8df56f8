// The indented text of `nvidia-smi -q`, whole or limited by -d.
#include "import/nvidia_smi_text.h"

enum { DEPTH_LIMIT = 12 };

typedef struct {
  GkgSmiText text;
  struct {
    GkgXml *element;
    size_t indent;
  } open[DEPTH_LIMIT]; ///< A card, then the sections around the current line.
  size_t depth;
  GkgXml *process;
} Query;

// A label in lower case with underscores is the XML's name, except for these.
static const struct {
  const char *section, *label, *name;
} renamed[] = {
    {"gpu", "gpu_uuid", "uuid"},
    {"gpu", "compute_processes", "processes"},
    {"gpu", "clocks_throttle_reasons", "clocks_event_reasons"},
    {"mig_mode", "current", "current_mig"},
    {"pci", "bus_id", "pci_bus_id"},
    {"utilization", "gpu", "gpu_util"},
    {"utilization", "memory", "memory_util"},
    {"temperature", "gpu", "gpu_temp"},
    {"temperature", "gpu_current_temp", "gpu_temp"},
    {"max_clocks", "sm", "sm_clock"},
    {"gpu_power_readings", "instantaneous_power_draw", "instant_power_draw"},
    {"remapped_rows", "pending", "remapped_row_pending"},
    {"remapped_rows", "remapping_failure_occurred", "remapped_row_failure"},
    {"retired_pages", "pending", "pending_retirement"},
    {"retired_pages", "pending_page_blacklist", "pending_retirement"},
    {"retired_pages", "pending_page_retirement", "pending_retirement"},
    {"clocks_event_reasons", "idle", "gpu_idle"},
    {"clocks_event_reasons", "display_clock_setting", "display_clocks_setting"},
};

static const char *find_mark(const char *line) {
  const char *banner = strstr(line, "==NVSMI LOG==");
  if (banner) {
    while (banner > line && banner[-1] == '=') {
      --banner;
    }
    return banner;
  }
  const char *count = strstr(line, "Attached GPUs ");
  return count && strstr(count, " : ") ? count : NULL;
}

bool gkg_smi_recognise_query(const char *text, size_t length) {
  return gkg_smi_has_mark(text, length, "NVSMI", SIZE_MAX, find_mark) ||
         gkg_smi_has_mark(text, length, "Attached", SIZE_MAX, find_mark);
}

// Turns "Label : value" into a name in place, and gives the value.
static const char *split_entry(char *line) {
  char *colon = strchr(line, ':');
  const char *value = "";
  if (colon) {
    *colon = '\0';
    value = gkg_reading_trim(colon + 1);
  }
  for (char *at = gkg_reading_trim(line); *at; ++at) {
    if (*at == ' ') {
      *at = '_';
    } else if (*at >= 'A' && *at <= 'Z') {
      *at = (char)(*at - 'A' + 'a');
    }
  }
  return value;
}

static const char *xml_name(const GkgXml *section, const char *label) {
  for (size_t i = 0; i < GKG_COUNT(renamed); ++i) {
    if (gkg_text_same(label, renamed[i].label) &&
        gkg_text_same(section->name, renamed[i].section)) {
      return renamed[i].name;
    }
  }
  return label;
}

// Processes follow each other with no heading, each from its first field.
static void add_process_field(Query *query, GkgXml *list, const char *name,
                              const char *value) {
  const bool leads = gkg_text_same(name, "gpu_instance_id") ||
                     gkg_text_same(name, "process_id");
  if (leads &&
      (!query->process || gkg_xml_find(query->process, "process_id"))) {
    query->process = gkg_smi_add(&query->text, list, "process_info", "");
  }
  if (!gkg_text_same(name, "name")) {
    gkg_smi_add(&query->text, query->process, name, value);
  }
}

// Gives the element that deeper lines belong to, or NULL if they are siblings.
static GkgXml *add_entry(Query *query, GkgXml *section, const char *label,
                         const char *value) {
  GkgSmiText *text = &query->text;
  const char *name = xml_name(section, label);
  if (gkg_text_same(section->name, "processes")) {
    add_process_field(query, section, name, value);
    return NULL;
  }
  if (gkg_text_same(section->name, "clocks_event_reasons")) {
    char reason[96];
    snprintf(reason, sizeof reason, "clocks_event_reason_%s", name);
    gkg_smi_put(text, section, reason, value);
    return NULL;
  }
  if (gkg_text_same(name, "mig_device") && !*value) {
    section = gkg_smi_put(text, section, "mig_devices", NULL);
  }
  return gkg_smi_add(text, section, name, value);
}

static void read_card_line(Query *query, char *line, size_t indent) {
  while (query->open[query->depth - 1].indent >= indent) {
    --query->depth;
  }
  const char *value = split_entry(line);
  GkgXml *element =
      add_entry(query, query->open[query->depth - 1].element, line, value);
  if (element && query->depth < DEPTH_LIMIT) {
    query->open[query->depth].element = element;
    query->open[query->depth++].indent = indent;
  }
}

static size_t count_sections(const GkgXml *card) {
  size_t count = 0;
  GKG_XML_EACH(section, card) {
    ++count;
  }
  return count;
}

// A whole card ends with its processes. Under -d, it has the sections of the
// first card, but for any MIG devices.
static bool is_whole(const GkgXml *card) {
  const GkgXml *first = gkg_xml_find(card->parent, "gpu");
  if (gkg_xml_find(card, "product_name") ||
      gkg_xml_find(first, "product_name")) {
    return gkg_xml_find(card, "processes") != NULL;
  }
  const size_t optional = gkg_xml_find(first, "mig_devices") != NULL;
  return card->first_child &&
         count_sections(card) + optional >= count_sections(first);
}

static void finish_report(Query *query) {
  GkgSmiText *text = &query->text;
  const GkgXml *attached = gkg_xml_find(text->root, "attached_gpus");
  const bool whole = query->depth
                         ? is_whole(query->open[0].element)
                         : attached && (gkg_text_same(attached->text, "0") ||
                                        gkg_xml_find(text->root, "complaint"));
  if (whole) {
    gkg_smi_text_finish(text);
  } else if (text->root) {
    gkg_smi_text_cut_short(text);
  }
  query->depth = 0;
}

static void start_card(Query *query, const char *address, size_t indent) {
  GkgXml *card =
      gkg_smi_add(&query->text, gkg_smi_text_root(&query->text), "gpu", "");
  query->depth = card != NULL;
  query->process = NULL;
  query->open[0].element = card;
  query->open[0].indent = indent;
  if (card) {
    card->id = address;
  }
}

// Any other line outside a card is a prompt, a warning or the job's own.
static void read_outer_line(Query *query, char *line) {
  static const char *const names[] = {"timestamp",        "driver_version",
                                      "kmd_version",      "cuda_version",
                                      "cuda_umd_version", "attached_gpus"};
  GkgSmiText *text = &query->text;
  const char *value = split_entry(line);
  if (query->depth && gkg_text_same(line, "timestamp")) {
    finish_report(query);
  } else if (query->depth && (gkg_text_same(line, "product_name") ||
                              gkg_text_same(line, "fb_memory_usage"))) {
    gkg_smi_text_fail(
        text, "copy it unchanged, or " GKG_SMI_HOW_TO_SAVE,
        "the report has lost its indentation, which says what each value is");
  }
  for (size_t i = 0; !query->depth && i < GKG_COUNT(names); ++i) {
    if (gkg_text_same(line, names[i])) {
      gkg_smi_put(text, gkg_smi_text_root(text), line, value);
    }
  }
}

static void read_line(Query *query) {
  GkgSmiText *text = &query->text;
  char *line = text->line + strnlen(text->line, text->margin);
  size_t indent = 0;
  for (; *line == ' ' || *line == '\t'; ++line) {
    indent += *line == '\t' ? 8 : 1;
  }
  char address[GKG_PCI_SIZE];
  if (!*line || gkg_smi_text_take_complaint(text)) {
    return;
  }
  if (strstr(line, "NVSMI LOG==")) {
    if (query->depth) {
      finish_report(query);
    }
    gkg_smi_text_root(text);
  } else if (gkg_text_starts(line, "GPU ") &&
             gkg_pci_parse(line + 4, address)) {
    start_card(query, line + 4, indent);
  } else if (query->depth && indent > query->open[0].indent) {
    if (line[strlen(line) - 1] <= '9') {
      gkg_smi_text_note_open_end(text);
    }
    read_card_line(query, line, indent);
  } else {
    read_outer_line(query, line);
  }
}

// Each choice of sections is a view of its own, which replaces no other.
static void name_view(GkgSmiText *text) {
  const GkgSmiSnapshot *latest = &text->log->latest;
  const GkgXml *card =
      latest->cards.count ? latest->cards.items[0].element : NULL;
  if (card && !gkg_xml_find(card, "product_name")) {
    uint32_t names = 0;
    GKG_XML_EACH(section, card) {
      names += gkg_text_same(section->name, "mig_devices")
                   ? 0
                   : gkg_smi_name_code(section->name);
    }
    gkg_smi_text_name_view(text, names);
    gkg_smi_text_note_mig_unknown(text, "leave out -d");
  }
}

static GkgStatus parse(GkgSmiLog *log) {
  Query query = {.text = gkg_smi_text_open(log, "nvidia-smi-q", find_mark)};
  while (gkg_smi_text_next(&query.text)) {
    read_line(&query);
  }
  finish_report(&query);
  if (log->count == 0) {
    gkg_smi_text_cut_short(&query.text);
  }
  name_view(&query.text);
  return gkg_smi_text_status(&query.text);
}

GkgStatus gkg_smi_read_query(const GkgReportInput *input, GkgEmitter *out) {
  return gkg_smi_read_with(input, out, parse);
}
