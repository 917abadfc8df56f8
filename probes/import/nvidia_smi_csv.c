// The output of `nvidia-smi --query-gpu=... --format=csv`, as it is printed or
// as a spreadsheet saves it.
#include "base/caseless.h"
#include "import/nvidia_smi_columns.h"

#include <string.h>

#define HOW_TO_QUERY                                                           \
  "on the GPU host, run: nvidia-smi --format=csv --query-gpu=timestamp,count," \
  "index,uuid,pci.bus_id,name,driver_version,memory.total,memory.used,"        \
  "memory.free,mig.mode.current"

enum {
  COLUMN_LIMIT = 512,
  TITLE_LIMIT = 40,  ///< Lines above the header.
  UNNAMED_LIMIT = 16 ///< More rows than this are not one machine's GPUs.
};

typedef struct {
  char *cells[COLUMN_LIMIT];
  size_t count;
} Row;

typedef struct {
  GkgSmiText text;
  char separator;
  const GkgSmiColumn *columns[COLUMN_LIMIT];
  size_t width;     ///< Of the header; 0 before it.
  uint32_t names;   ///< Identifies the set of columns that are read.
  size_t cards;     ///< In the current sample.
  const char *host; ///< From a column, or NULL.
  bool numbered;    ///< Some row has only its position to go by.
} Csv;

static char find_separator(const char *header) {
  const char *found = strpbrk(header, ",;");
  return (char)(found ? *found : strchr(header, '\t') ? '\t' : ',');
}

// Cuts the next cell from `*rest`, which becomes NULL after the last.
static char *cut_cell(char **rest, char separator) {
  char *cell = *rest + strspn(*rest, " ");
  char *to = cell;
  char *at = cell;
  for (bool quoted = false; *at && (quoted || *at != separator); ++at) {
    if (*at == '"') {
      quoted = !quoted;
    } else {
      *to++ = *at;
    }
  }
  *rest = *at ? at + 1 : NULL;
  *to = '\0';
  return gkg_reading_trim(cell);
}

static void split(char *line, char separator, Row *row) {
  for (row->count = 0; line && row->count < COLUMN_LIMIT;) {
    row->cells[row->count++] = cut_cell(&line, separator);
  }
}

// Cuts " [MiB]" off a heading, and gives the unit or "".
static const char *cut_unit(char *heading) {
  char *unit = strchr(heading, '[');
  if (!unit) {
    return "";
  }
  *unit++ = '\0';
  unit[strcspn(unit, "]")] = '\0';
  gkg_reading_trim(heading);
  return unit;
}

static bool is_about_processes(const char *heading) {
  return gkg_caseless_compare(heading, "process_name") == 0 ||
         gkg_caseless_compare(heading, "used_gpu_memory") == 0 ||
         gkg_caseless_compare(heading, "used_memory") == 0;
}

static bool is_command(const char *line) {
  return strstr(line, "nvidia-smi") || strstr(line, "--query") ||
         strstr(line, "--format");
}

// A header has a name that only nvidia-smi uses, or a GPU's name and key.
static const char *find_header(const char *line) {
  char copy[1024];
  snprintf(copy, sizeof copy, "%s", line);
  const char separator = find_separator(copy);
  bool named = false;
  bool keyed = false;
  for (char *rest = is_command(line) ? NULL : copy; rest;) {
    char *heading = cut_cell(&rest, separator);
    cut_unit(heading);
    if (is_about_processes(heading) ||
        (strpbrk(heading, "._") && gkg_smi_column_find(heading))) {
      return line;
    }
    named |= gkg_caseless_compare(heading, "name") == 0;
    keyed |= gkg_caseless_compare(heading, "index") == 0 ||
             gkg_caseless_compare(heading, "uuid") == 0;
  }
  return (named && keyed) || gkg_text_same(line, "name") ||
                 gkg_text_same(line, "index, uuid")
             ? line
             : NULL;
}

static bool is_json(const char *text, size_t length) {
  size_t at = 0;
  while (at < length && text[at] && strchr(" \t\r\n[", text[at])) {
    ++at;
  }
  return at < length && text[at] == '{';
}

bool gkg_smi_recognise_csv(const char *text, size_t length) {
  return !is_json(text, length) &&
         gkg_smi_has_mark(text, length, "", TITLE_LIMIT, find_header);
}

static bool is_gpu_value(const char *cell) {
  char identifier[GKG_UUID_SIZE];
  const size_t digits = strspn(cell, "0123456789");
  return gkg_text_starts(cell, "NVIDIA ") || gkg_text_starts(cell, "Tesla ") ||
         gkg_text_starts(cell, "GPU-") ||
         (digits && gkg_text_same(cell + digits, " MiB")) ||
         (digits == 8 && gkg_pci_parse(cell, identifier));
}

static const char *find_row(const char *line) {
  char copy[1024];
  snprintf(copy, sizeof copy, "%s", line);
  const char separator = find_separator(copy);
  if (strpbrk(line, "#*;") == line || strstr(line, "opyright")) {
    return NULL;
  }
  if (strstr(line, ", ") && !line[strspn(line, "0123456789., %W")]) {
    return line;
  }
  for (char *rest = copy; rest;) {
    const char *cell = cut_cell(&rest, separator);
    if (is_gpu_value(cell) &&
        (strchr(line, separator) || strstr(cell, " MiB"))) {
      return line;
    }
  }
  return NULL;
}

bool gkg_smi_recognise_rows(const char *text, size_t length) {
  return !is_json(text, length) &&
         gkg_smi_has_mark(text, length, "", 4, find_row);
}

GkgStatus gkg_smi_refuse_rows(const GkgReportInput *input, GkgEmitter *out) {
  (void)input;
  gkg_error_set(out->error, GKG_BAD_INPUT,
                "this looks like nvidia-smi's CSV with no header, so its "
                "columns are unknown");
  gkg_error_help(out->error, "leave out noheader; " HOW_TO_QUERY);
  return GKG_BAD_INPUT;
}

static void finish_sample(Csv *csv) {
  gkg_smi_text_finish(&csv->text);
  csv->cards = 0;
}

static const GkgSmiColumn *read_heading(Csv *csv, char *heading) {
  const char *unit = cut_unit(heading);
  const GkgSmiColumn *column = gkg_smi_column_find(heading);
  if (is_about_processes(heading) ||
      gkg_caseless_compare(heading, "pid") == 0) {
    gkg_smi_text_fail(&csv->text, HOW_TO_QUERY,
                      "this CSV lists processes, as --query-compute-apps does, "
                      "and holds no device facts");
  } else if (column && column->unit && *unit &&
             gkg_caseless_compare(unit, column->unit) != 0) {
    gkg_smi_text_fail(&csv->text, HOW_TO_QUERY,
                      "%s is in %.20s, which nvidia-smi does not write",
                      column->name, unit);
  }
  return column;
}

static void read_header(Csv *csv) {
  GkgSmiText *text = &csv->text;
  if (csv->cards) {
    finish_sample(csv);
  }
  Row row;
  csv->separator = find_separator(text->line);
  split(text->line, csv->separator, &row);
  uint32_t names = 0;
  size_t skipped = 0;
  const char *example = "";
  for (size_t i = 0; i < row.count; ++i) {
    csv->columns[i] = read_heading(csv, row.cells[i]);
    if (csv->columns[i]) {
      names += gkg_smi_name_code(csv->columns[i]->name);
    } else if (*row.cells[i] && skipped++ == 0) {
      example = row.cells[i];
    }
  }
  if (csv->width && names != csv->names) {
    gkg_smi_text_fail(text, "keep each query in a file of its own",
                      "a second header has other columns");
  } else if (!csv->width && skipped) {
    char note[160];
    snprintf(
        note, sizeof note,
        "skipped %zu of %zu columns that gpukg does not use, such as %.60s",
        skipped, row.count, example);
    gkg_smi_text_note(text, note);
  }
  csv->names = names;
  csv->width = row.count;
  while (csv->width > 1 && !*row.cells[csv->width - 1]) {
    --csv->width;
  }
}

// The cell for `path`, or "" where it is absent or holds no value.
static const char *find_cell(const Csv *csv, const Row *row, const char *path) {
  for (size_t i = 0; i < csv->width && i < row->count; ++i) {
    if (csv->columns[i] && gkg_text_same(csv->columns[i]->path, path) &&
        gkg_smi_has_value(&(GkgXml){.text = row->cells[i]})) {
      return row->cells[i];
    }
  }
  return "";
}

// What tells a row's card from the others, or "".
static const char *find_key(const Csv *csv, const Row *row) {
  char parsed[GKG_UUID_SIZE];
  const char *address = find_cell(csv, row, "pci/pci_bus_id");
  const char *index = find_cell(csv, row, "index");
  const char *uuid = find_cell(csv, row, "uuid");
  if (*index) {
    return index;
  }
  return gkg_pci_parse(address, parsed) ? address
         : gkg_uuid_parse(uuid, parsed) ? uuid
                                        : "";
}

static bool starts_sample(const Csv *csv, const Row *row, const char *key) {
  if (!*key) {
    const char *count = find_cell(csv, row, "/attached_gpus");
    return gkg_smi_is_count(count) && csv->cards >= strtoul(count, NULL, 10);
  }
  GKG_XML_EACH(card, csv->text.root) {
    if (card->id && gkg_text_same(card->id, key)) {
      return true;
    }
  }
  return false;
}

static bool has_key_column(const Csv *csv) {
  for (size_t i = 0; i < csv->width; ++i) {
    const char *path = csv->columns[i] ? csv->columns[i]->path : "";
    if (gkg_text_same(path, "index") || gkg_text_same(path, "pci/pci_bus_id")) {
      return true;
    }
  }
  return false;
}

// Whether the row was printed over a second after the sample's first.
static bool is_later(Csv *csv, const Row *row) {
  const GkgXml *first = gkg_xml_find(csv->text.root, "timestamp");
  const char *cell = find_cell(csv, row, "/timestamp");
  int64_t before = 0;
  int64_t now = 0;
  char time[24];
  if (!first || strlen(cell) < 19) {
    return false;
  }
  snprintf(time, sizeof time, "%.4s-%.2s-%.2sT%.8sZ", cell, cell + 5, cell + 8,
           cell + 11);
  return gkg_smi_read_time(first->text, &before) &&
         gkg_smi_read_time(time, &now) && now > before + 1;
}

static void number_card(Csv *csv, const Row *row, GkgXml *card) {
  GkgSmiText *text = &csv->text;
  if (csv->cards >= UNNAMED_LIMIT || is_later(csv, row)) {
    gkg_smi_text_fail(text, HOW_TO_QUERY,
                      "without index, uuid or pci.bus_id, repeated samples "
                      "cannot be told from more GPUs");
  } else if (!csv->numbered) {
    gkg_smi_text_note(
        text,
        "no index, uuid or pci.bus_id: each row is taken as one GPU, in order");
  }
  csv->numbered = true;
  char index[24];
  snprintf(index, sizeof index, "%zu", csv->cards);
  if (!has_key_column(csv)) {
    gkg_smi_put(text, card, "index",
                gkg_smi_text_copy(text, index, strlen(index)));
  }
}

static void require_one_host(Csv *csv, const char *host) {
  if (*host && csv->host && !gkg_text_same(host, csv->host)) {
    gkg_smi_text_fail(
        &csv->text, "keep one host in each file, named after the host",
        "the rows are from several hosts (%.60s and %.60s)", csv->host, host);
  } else if (*host) {
    csv->host = host;
  }
}

static void read_card(Csv *csv, const Row *row) {
  GkgSmiText *text = &csv->text;
  require_one_host(csv, find_cell(csv, row, "hostname"));
  const char *key = find_key(csv, row);
  if (starts_sample(csv, row, key)) {
    finish_sample(csv);
  }
  GkgXml *card = gkg_smi_add(text, gkg_smi_text_root(text), "gpu", "");
  if (!card) {
    return;
  }
  if (*key) {
    card->id = gkg_smi_text_copy(text, key, strlen(key));
  } else {
    number_card(csv, row, card);
  }
  ++csv->cards;
  for (size_t i = 0; i < csv->width && i < row->count; ++i) {
    if (csv->columns[i]) {
      gkg_smi_column_put(text, card, csv->columns[i], row->cells[i]);
    } else if (strstr(row->cells[i], "GPU is lost") ||
               strstr(row->cells[i], "GPU requires reset")) {
      gkg_smi_put(text, card, "state", row->cells[i]);
    }
  }
}

static size_t count_filled(const Row *row) {
  size_t count = row->count;
  while (count && !*row->cells[count - 1]) {
    --count;
  }
  return count;
}

static void note_open_end(Csv *csv, const char *cell) {
  const GkgSmiColumn *column = csv->columns[csv->width - 1];
  if (column &&
      !(column->unit && *column->unit && strstr(cell, column->unit))) {
    gkg_smi_text_note_open_end(&csv->text);
  }
}

static void read_row(Csv *csv) {
  GkgSmiText *text = &csv->text;
  const bool prompt = strpbrk(text->line, "$#>") || is_command(text->line);
  Row row;
  split(text->line, csv->separator, &row);
  const size_t filled = count_filled(&row);
  // Blanks are cut from the end of a line, and with them any last empty cells.
  const bool fits =
      filled <= csv->width &&
      (row.count >= csv->width ||
       (csv->separator == '\t' && filled > 1 && !text->unterminated));
  if (filled == 0 || (prompt && (!fits || filled == 1))) {
    return;
  }
  if (fits && (filled > 1 || csv->width <= 2)) {
    if (text->unterminated) {
      note_open_end(csv, row.cells[csv->width - 1]);
    }
    read_card(csv, &row);
  } else if (text->unterminated && row.count < csv->width) {
    if (text->log->count == 0 && csv->cards &&
        starts_sample(csv, &row, find_key(csv, &row))) {
      finish_sample(csv);
    }
    gkg_smi_text_cut_short(text);
  } else if (filled == 1) {
    gkg_smi_text_note(text, "skipped a line that is no row");
  } else {
    gkg_smi_text_fail(text, "quote any decimal commas, or " HOW_TO_QUERY,
                      "this row has %zu cells, and the header %zu", row.count,
                      csv->width);
  }
}

static GkgStatus parse(GkgSmiLog *log) {
  Csv csv = {.text = gkg_smi_text_open(log, "nvidia-smi-csv", find_header)};
  GkgSmiText *text = &csv.text;
  while (gkg_smi_text_next(text)) {
    if (gkg_smi_text_take_complaint(text)) {
      continue;
    }
    if (find_header(text->line)) {
      read_header(&csv);
    } else if (csv.width) {
      read_row(&csv);
    }
  }
  // Interrupting -l can leave a sample with only its first rows.
  if (text->root && csv.cards < log->latest.cards.count &&
      !gkg_xml_find(text->root, "complaint")) {
    gkg_smi_text_cut_short(text);
  }
  gkg_smi_text_finish(text);
  if (log->count == 0) {
    gkg_smi_text_fail(text, HOW_TO_QUERY, "the CSV has a header and no rows");
  }
  gkg_smi_text_name_view(text, csv.names);
  gkg_smi_text_note_mig_unknown(text, "add the column mig.mode.current");
  return gkg_smi_text_status(text);
}

GkgStatus gkg_smi_read_csv(const GkgReportInput *input, GkgEmitter *out) {
  return gkg_smi_read_with(input, out, parse);
}
