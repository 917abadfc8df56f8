// The table that plain `nvidia-smi` prints. Column widths change with the
// driver and in pasting, so rows are read by their bars and words, from the
// right.
#include "import/nvidia_smi_text.h"

#define COPY_AGAIN                                                             \
  "copy the whole table without wrapping, or " GKG_SMI_HOW_TO_SAVE

typedef enum { OUTSIDE, HEADING, CARDS, AFTER_CARDS, SLICES, PROCESSES } Part;

typedef struct {
  GkgSmiText text;
  Part part;
  GkgXml *card;
  size_t rows;        ///< Read of the current card, or of the process list.
  bool has_instances; ///< The process list has GI and CI columns.
  const char *date;   ///< Just above the table, or NULL.
  uint32_t date_line;
} Table;

static const char *find_mark(const char *line) {
  const char *bar = strchr(line, '|');
  return bar && (strstr(bar, "| NVIDIA-SMI ") ||
                 (strstr(bar, "| Bus-Id ") && strstr(bar, " Name ")))
             ? bar
             : NULL;
}

bool gkg_smi_recognise_table(const char *text, size_t length) {
  return gkg_smi_has_mark(text, length, "NVIDIA-SMI", SIZE_MAX, find_mark) ||
         gkg_smi_has_mark(text, length, "Bus-Id", SIZE_MAX, find_mark);
}

// Cuts the last `count` cells from a row that has them.
static bool split_row(char *line, char **cells, size_t count) {
  size_t bars = 0;
  for (const char *at = line; *at; ++at) {
    bars += *at == '|';
  }
  if (bars <= count || !gkg_text_ends(line, "|")) {
    return false;
  }
  line[strlen(line) - 1] = '\0';
  for (char *bar; count > 0 && (bar = strrchr(line, '|'));) {
    *bar = '\0';
    cells[--count] = gkg_reading_trim(bar + 1);
  }
  return count == 0;
}

static char *last_word(char *text) {
  char *space = strrchr(text, ' ');
  return space ? space + 1 : text;
}

// Splits "USED / TOTAL". Any other cell stands for both.
static void put_pair(GkgSmiText *text, GkgXml *section, char *cell,
                     const char *left, const char *right) {
  char *slash = strstr(cell, " /");
  if (slash) {
    *slash = '\0';
  }
  gkg_smi_put(text, section, right, slash ? gkg_reading_trim(slash + 2) : cell);
  gkg_smi_put(text, section, left, gkg_reading_trim(cell));
}

static void put_memory(GkgSmiText *text, GkgXml *device, char *cell) {
  // Early drivers start with the share in use.
  char *percent = strchr(cell, '%');
  put_pair(text, gkg_smi_put(text, device, "fb_memory_usage", NULL),
           percent ? percent + 1 : cell, "used", "total");
}

static void put_name(GkgSmiText *text, GkgXml *card, char *name) {
  static const char *const modes[] = {"On",   "Off", "N/A", "ERR!",
                                      "WDDM", "TCC", "MCDM"};
  char *mode = last_word(name);
  for (size_t i = 0; i < GKG_COUNT(modes); ++i) {
    if (gkg_text_same(mode, modes[i])) {
      *mode = '\0';
    }
  }
  name = gkg_reading_trim(name);
  char *dots = strstr(name, "...");
  dots = dots ? dots : strstr(name, "\xe2\x80\xa6");
  if (dots) {
    *dots = '\0';
  }
  gkg_smi_put(text, card, dots ? "product_prefix" : "product_name", name);
}

static void read_identity(Table *table, char **cells) {
  GkgSmiText *text = &table->text;
  const char *index = gkg_smi_word(&cells[0]);
  if (!gkg_smi_is_count(index)) {
    gkg_smi_text_fail(text, COPY_AGAIN,
                      "a GPU's rows start with \"%.40s\", not its number",
                      index);
  }
  GkgXml *card = table->card = gkg_smi_add(text, text->root, "gpu", "");
  gkg_smi_put(text, card, "index", index);
  put_name(text, card, cells[0]);
  gkg_smi_put(text, card, "pci/pci_bus_id", gkg_smi_word(&cells[1]));
  gkg_smi_put(text, card, "ecc_errors/volatile/double_bit/total", cells[2]);
}

static void read_readings(Table *table, char **cells) {
  GkgSmiText *text = &table->text;
  GkgXml *card = table->card;
  gkg_smi_word(&cells[0]); // The fan.
  const char *temperature = gkg_smi_word(&cells[0]);
  const char *state = gkg_smi_word(&cells[0]);
  if (!*state || gkg_smi_is_count(temperature) || strchr(cells[1], ':')) {
    gkg_smi_text_fail(text, COPY_AGAIN,
                      "a GPU's row of readings is missing or damaged");
  }
  // One sensor can fail on a working card; its memory or its core cannot.
  if (strstr(cells[1], "ERR!") || strstr(cells[1], "Unknown Error") ||
      (gkg_text_same(temperature, "ERR!") && gkg_text_same(state, "ERR!"))) {
    gkg_smi_put(text, card, "state", "GPU is lost");
  }
  gkg_smi_put(text, card, "temperature/gpu_temp", temperature);
  gkg_smi_put(text, card, "performance_state", state);
  put_pair(text, gkg_smi_put(text, card, "power_readings", NULL), cells[0],
           "power_draw", "power_limit");
  put_memory(text, card, cells[1]);
  gkg_smi_put(text, card, "utilization/gpu_util", gkg_smi_word(&cells[2]));
  const char *mode = gkg_reading_trim(cells[2]);
  gkg_smi_put(text, card, "compute_mode",
              gkg_text_same(mode, "E. Process")  ? "Exclusive_Process"
              : gkg_text_same(mode, "E. Thread") ? "Exclusive_Thread"
                                                 : mode);
}

static void read_card_row(Table *table) {
  GkgSmiText *text = &table->text;
  const bool failed = strstr(text->line, "ERR!") != NULL;
  char *cells[3];
  if (!split_row(text->line, cells, GKG_COUNT(cells))) {
    return;
  }
  if (table->rows == 0) {
    read_identity(table, cells);
  } else if (table->rows == 1) {
    read_readings(table, cells);
  } else if (table->rows == 2 && !*cells[0]) {
    gkg_smi_put(text, table->card, "mig_mode/current_mig", cells[2]);
  } else {
    gkg_smi_text_fail(text, COPY_AGAIN, "the line between two GPUs is missing");
  }
  ++table->rows;
  if (failed && !gkg_xml_find(table->card, "failed_reading")) {
    gkg_smi_put(text, table->card, "failed_reading", "");
    gkg_smi_text_note(text, "ERR! stands for a reading that the GPU did not "
                            "give; nvidia-smi -q says why");
  }
}

static GkgXml *find_card(const Table *table, const char *index) {
  GkgXml *card = table->text.root ? table->text.root->first_child : NULL;
  for (; card; card = card->next) {
    const GkgXml *known = gkg_xml_find(card, "index");
    if (known && gkg_text_same(known->text, index)) {
      break;
    }
  }
  return card;
}

static void read_slice_row(Table *table) {
  GkgSmiText *text = &table->text;
  char *cells[4];
  const bool has_sizes = strstr(text->line, "MiB") != NULL;
  if (!split_row(text->line, cells, GKG_COUNT(cells))) {
    if (has_sizes && strchr(text->line, '|')) {
      gkg_smi_text_fail(text, COPY_AGAIN,
                        "a MIG device's row is damaged or cut short");
    }
    return;
  }
  const char *index = gkg_smi_word(&cells[0]);
  if (!gkg_smi_is_count(index)) {
    return; // A heading, or the BAR1 row.
  }
  GkgXml *card = find_card(table, index);
  if (!card) {
    gkg_smi_text_fail(
        text, COPY_AGAIN,
        "a MIG device is on GPU %s, which the table does not list", index);
  }
  GkgXml *slice = gkg_smi_add(
      text, gkg_smi_put(text, card, "mig_devices", NULL), "mig_device", "");
  gkg_smi_put(text, slice, "gpu_instance_id", gkg_smi_word(&cells[0]));
  gkg_smi_put(text, slice, "compute_instance_id", gkg_smi_word(&cells[0]));
  gkg_smi_put(text, slice, "index", gkg_smi_word(&cells[0]));
  put_memory(text, slice, cells[1]);
  gkg_smi_put(text, slice, "device_attributes/shared/multiprocessor_count",
              gkg_smi_word(&cells[2]));
  gkg_smi_put(text, slice, "ecc_errors/volatile/sram_uncorrectable",
              gkg_smi_word(&cells[2]));
}

static void read_process_row(Table *table) {
  GkgSmiText *text = &table->text;
  char *row = NULL;
  table->has_instances |= strstr(text->line, " GI ") != NULL;
  table->rows += strstr(text->line, "No running") != NULL;
  if (!split_row(text->line, &row, 1)) {
    return;
  }
  GkgXml *card = find_card(table, gkg_smi_word(&row));
  if (!card) {
    return;
  }
  ++table->rows;
  GkgXml *list = gkg_smi_put(text, card, "processes",
                             strstr(row, "Not Supported") ? "N/A" : NULL);
  GkgXml *process = gkg_smi_add(text, list, "process_info", "");
  if (table->has_instances) {
    gkg_smi_put(text, process, "gpu_instance_id", gkg_smi_word(&row));
    gkg_smi_put(text, process, "compute_instance_id", gkg_smi_word(&row));
  }
  gkg_smi_word(&row); // The process's id.
  gkg_smi_put(text, process, "type", gkg_smi_word(&row));
}

// Processes are counted only from a list that is closed and says something: in
// a container it can be empty while they run.
static void finish_table(Table *table, bool closed) {
  GkgSmiText *text = &table->text;
  if (table->part == OUTSIDE) {
    return;
  }
  if (!gkg_xml_find(text->root, "gpu") ||
      (table->part == CARDS && table->rows) ||
      (!closed && text->log->count > 0)) {
    gkg_smi_text_cut_short(text);
  } else if (!closed) {
    gkg_smi_text_note(text, "the table stops before the end of its process "
                            "list, so devices may be missing");
  }
  for (GkgXml *card = text->root ? text->root->first_child : NULL; card;
       card = card->next) {
    if (gkg_text_same(card->name, "gpu")) {
      gkg_smi_put(text, card, "processes",
                  closed && table->rows ? NULL : "N/A");
    }
  }
  gkg_smi_text_finish(text);
  *table = (Table){.text = *text};
}

static void put_version(GkgSmiText *text, const char *label, const char *name) {
  const char *found = strstr(text->line, label);
  if (found) {
    found += strlen(label);
    gkg_smi_put(text, text->root, name, found + strspn(found, " "));
  }
}

static void start_table(Table *table) {
  GkgSmiText *text = &table->text;
  const char *date = text->number - table->date_line <= 4 ? table->date : NULL;
  const uint32_t date_line = table->date_line;
  finish_table(table, false);
  table->part = HEADING;
  GkgXml *time = gkg_smi_add(text, gkg_smi_text_root(text), "timestamp", date);
  if (time) {
    time->line = date_line;
  }
  put_version(text, "Driver Version:", "driver_version");
  put_version(text, "KMD Version:", "driver_version");
  put_version(text, "CUDA Version:", "cuda_version");
  put_version(text, "CUDA UMD Version:", "cuda_version");
}

// Keeps a date such as "Mon Jan  5 10:00:00 2026" that ends the line.
static bool take_date(Table *table) {
  const char *line = table->text.line;
  const size_t length = strlen(line);
  int64_t time = 0;
  for (size_t width = 23; width <= 24 && width <= length; ++width) {
    const char *date = line + length - width;
    if (date[3] == ' ' && gkg_smi_read_time(date, &time)) {
      table->date = date;
      table->date_line = table->text.number;
      return true;
    }
  }
  return false;
}

static void read_border(Table *table) {
  const bool under_card = strstr(table->text.line, "-+-") != NULL;
  if (table->part == PROCESSES) {
    finish_table(table, true);
  } else if (table->part == CARDS && table->rows == 0 && !under_card) {
    table->part = AFTER_CARDS;
  } else if (table->part == CARDS && table->rows < 2) {
    gkg_smi_text_fail(&table->text, COPY_AGAIN,
                      "the rows of the GPU above are damaged or wrapped");
  } else {
    table->rows = 0;
  }
}

static void read_inside(Table *table) {
  const char *line = table->text.line;
  if (table->part == HEADING) {
    table->part = strstr(line, "=====") ? CARDS : HEADING;
  } else if (strstr(line, "| MIG devices:")) {
    table->part = SLICES;
  } else if (strstr(line, "| Processes:") ||
             strstr(line, "| Compute processes:")) {
    table->part = PROCESSES;
  } else if (strstr(line, "+-----")) {
    read_border(table);
  } else if (table->part == CARDS) {
    // Half a row, at the end of the file, is a card too.
    const bool half =
        table->text.unterminated && strchr(line, '|') && table->rows == 0;
    read_card_row(table);
    table->rows += half;
  } else if (table->part == SLICES) {
    read_slice_row(table);
  } else if (table->part == PROCESSES) {
    read_process_row(table);
  }
}

static GkgStatus parse(GkgSmiLog *log) {
  Table table = {.text = gkg_smi_text_open(log, "nvidia-smi-table", find_mark)};
  GkgSmiText *text = &table.text;
  while (gkg_smi_text_next(text)) {
    if (gkg_smi_text_take_complaint(text) || take_date(&table)) {
      continue;
    }
    if (find_mark(text->line) && table.part != HEADING) {
      start_table(&table);
    } else if (table.part != OUTSIDE) {
      read_inside(&table);
    }
  }
  finish_table(&table, false);
  if (text->root) {
    text->number = text->root->line;
    gkg_smi_text_note(text, "after the last table, nvidia-smi could not open a "
                            "GPU; save a new report");
  }
  return gkg_smi_text_status(text);
}

GkgStatus gkg_smi_read_table(const GkgReportInput *input, GkgEmitter *out) {
  return gkg_smi_read_with(input, out, parse);
}
