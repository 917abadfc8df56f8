// Finds the snapshots in a saved log, among prompts, warnings and repeats.
#include "import/nvidia_smi.h"

#include "common/paste.h"

#define ROOT_TAG "<nvidia_smi_log"

// How far into a file a report may start.
enum { PREAMBLE_LIMIT = 1 << 16 };

static const char *find_text(const char *from, const char *end,
                             const char *wanted) {
  return memmem(from, (size_t)(end - from), wanted, strlen(wanted));
}

static const char *line_start(const char *text, const char *at) {
  while (at > text && at[-1] != '\n' && at[-1] != '\r') {
    --at;
  }
  return at;
}

static const char *line_end(const char *at, const char *end) {
  while (at < end && *at != '\n' && *at != '\r') {
    ++at;
  }
  return at;
}

// Finds `wanted` outside the strings and comments of an RDF file that only
// mentions it.
static const char *find_opening(const char *text, size_t length,
                                const char *wanted) {
  const char *end = text + (length < PREAMBLE_LIMIT ? length : PREAMBLE_LIMIT);
  for (const char *at = text; (at = find_text(at, end, wanted));
       at = line_end(at, end)) {
    const char *line = line_start(text, at);
    if (find_text(line, at, "<?xml") || find_text(line, at, "<!DOCTYPE") ||
        !(find_text(line, at, "\"") || find_text(line, at, "#"))) {
      return at;
    }
  }
  return NULL;
}

bool gkg_smi_recognise(const char *text, size_t length) {
  return find_opening(text, length, ROOT_TAG) ||
         find_opening(text, length, "<!DOCTYPE nvidia_smi_log");
}

static const char *find_complaint(const char *text, size_t length) {
  static const char *const complaints[] = {"NVIDIA-SMI has failed",
                                           "NVIDIA-SMI couldn't find",
                                           "Failed to initialize NVML",
                                           "No devices were found",
                                           GKG_SMI_NO_HANDLE,
                                           "Please run 'nvidia-smi -h'",
                                           "nvidia-smi: command not found",
                                           "nvidia-smi: not found"};
  const char *found = NULL;
  for (size_t i = 0; !found && i < GKG_COUNT(complaints); ++i) {
    found = find_opening(text, length, complaints[i]);
  }
  return found;
}

bool gkg_smi_recognise_complaint(const char *text, size_t length) {
  return find_complaint(text, length) != NULL;
}

GkgStatus gkg_smi_refuse_complaint(const GkgReportInput *input,
                                   GkgEmitter *out) {
  GkgXmlCursor cursor = {input->text, input->text + input->length, 1};
  const char *complaint = find_complaint(input->text, input->length);
  const bool misused = strncmp(complaint, "Please", 6) == 0;
  gkg_xml_advance(&cursor, line_start(input->text, complaint));
  gkg_error_set(out->error, GKG_BAD_INPUT,
                "nvidia-smi wrote an error, not a report: %.*s",
                (int)(line_end(complaint, cursor.end) - cursor.at), cursor.at);
  gkg_error_at(out->error, NULL, cursor.line);
  gkg_error_help(
      out->error, "%s; " GKG_SMI_HOW_TO_SAVE,
      misused
          ? "this nvidia-smi does not take those options (topo -m needs Linux)"
          : "repair the driver or card");
  return GKG_BAD_INPUT;
}

// A command line can hold bytes that XML forbids, and no fact needs it.
static void blank_process_names(char *text, size_t length) {
  static const char open[] = "<process_name>";
  const char *end = text + length;
  for (const char *at = text; (at = find_text(at, end, open));) {
    at += strlen(open);
    const char *stop = line_end(at, end);
    const char *close = find_text(at, stop, "</process_name>");
    if (close) {
      memset(text + (at - text), ' ', (size_t)(close - at));
    }
    at = close ? close : stop;
  }
}

// Text copied from a web page or a ticket has no-break spaces. Returns the new
// length.
static size_t restore_spaces(char *text, size_t length) {
  size_t kept = 0;
  for (size_t i = 0; i < length; ++kept) {
    const size_t space = gkg_paste_no_break_length(text + i, text + length);
    text[kept] = (char)(space ? ' ' : text[i]);
    i += space ? space : 1;
  }
  return kept;
}

// No machine has more, and the bound keeps comparing all pairs cheap.
enum { CARD_LIMIT = 1024 };

static GkgStatus push_card(GkgSmiLog *log, GkgSmiCard card) {
  if (log->reading.cards.count == CARD_LIMIT) {
    gkg_error_set(log->out->error, GKG_BAD_INPUT,
                  "more than %d GPUs in one report", CARD_LIMIT);
    gkg_error_at(log->out->error, NULL, card.line);
    gkg_error_help(log->out->error, "keep one host in each file");
    return GKG_BAD_INPUT;
  }
  return GKG_PUSH(log->reading.cards, log->out->error, card);
}

static GkgSmiCard *card_at(const GkgSmiSnapshot *snapshot,
                           const char *address) {
  for (size_t i = 0; *address && i < snapshot->cards.count; ++i) {
    if (strcmp(snapshot->cards.items[i].address, address) == 0) {
      return &snapshot->cards.items[i];
    }
  }
  return NULL;
}

static GkgStatus add_card(GkgSmiLog *log, const GkgXml *element) {
  GkgSmiCard card = {.element = element, .line = element->line};
  const GkgXml *uuid = gkg_xml_find(element, "uuid");
  const GkgXml *address = gkg_xml_find(element, "pci/pci_bus_id");
  const GkgXml *index = gkg_xml_find(element, "index");
  if (gkg_smi_has_value(index)) {
    card.index = index->text;
  }
  if (uuid) {
    gkg_uuid_parse(uuid->text, card.uuid);
  }
  if (!(address && gkg_pci_parse(address->text, card.address)) && element->id) {
    gkg_pci_parse(element->id, card.address);
  }
  const GkgSmiCard *twin = card_at(&log->reading, card.address);
  if (twin) {
    gkg_error_set(log->out->error, GKG_BAD_INPUT,
                  "the GPU at %s is already described on line %u", card.address,
                  twin->line);
    gkg_error_at(log->out->error, NULL, card.line);
    gkg_error_help(log->out->error, "keep one host in each file");
    return GKG_BAD_INPUT;
  }
  return push_card(log, card);
}

// Reads "GPU 0000:3B:00.0: why", "GPU0000:3B:00.0: why" or
// "GPU2: 0000:3B:00.0: why", and tells whether the card itself is at fault.
static bool names_lost_card(const char *from, const char *end,
                            char address[GKG_PCI_SIZE]) {
  const char *dot = find_text(from, end, ".");
  if (!dot || end - dot < 2 ||
      !(find_text(dot, end, "is lost") || find_text(dot, end, "Unknown Err"))) {
    return false;
  }
  const char *start = dot;
  while (start > from && strchr("0123456789abcdefABCDEF:", start[-1])) {
    --start;
  }
  char spelled[GKG_PCI_SIZE];
  snprintf(spelled, sizeof spelled, "%.*s", (int)(dot + 2 - start), start);
  return gkg_pci_parse(spelled, address);
}

// nvidia-smi gives a card that it cannot open a line of text, not an element.
static GkgStatus add_unreachable(GkgSmiLog *log, GkgXmlCursor span) {
  for (const char *at;
       (at = find_text(span.at, span.end, GKG_SMI_NO_HANDLE));) {
    gkg_xml_advance(&span, line_end(at, span.end));
    GkgSmiCard card = {.line = span.line, .unreachable_line = span.line};
    if (names_lost_card(at, span.at, card.address)) {
      GkgSmiCard *known = card_at(&log->reading, card.address);
      if (known) {
        known->unreachable_line = span.line;
      } else {
        GKG_TRY(push_card(log, card));
      }
    }
  }
  return GKG_OK;
}

static bool differ(const char *left, const char *right) {
  return *left && *right && strcmp(left, right) != 0;
}

static const char *model_of(const GkgSmiCard *card) {
  const GkgXml *model = gkg_xml_find(card->element, "product_name");
  return gkg_smi_has_value(model) ? model->text : "";
}

// The card of `snapshot` that has the place of `card`, or else its UUID.
static const GkgSmiCard *counterpart(const GkgSmiSnapshot *snapshot,
                                     const GkgSmiCard *card) {
  if (*card->address) {
    return card_at(snapshot, card->address);
  }
  for (size_t i = 0; i < snapshot->cards.count; ++i) {
    const GkgSmiCard *other = &snapshot->cards.items[i];
    if (card->index && other->index ? strcmp(card->index, other->index) == 0
                                    : strcmp(card->uuid, other->uuid) == 0) {
      return other;
    }
  }
  return NULL;
}

// Cards may vanish from one machine's log, but others do not take their place.
static GkgStatus require_same_machine(const GkgSmiLog *log,
                                      const GkgSmiSnapshot *older,
                                      const GkgSmiSnapshot *newer) {
  for (size_t i = 0; i < newer->cards.count; ++i) {
    const GkgSmiCard *card = &newer->cards.items[i];
    const GkgSmiCard *before = counterpart(older, card);
    if (before
            ? differ(before->uuid, card->uuid) ||
                  differ(model_of(before), model_of(card))
            : card->element && (*card->address || *card->uuid || card->index)) {
      gkg_error_set(log->out->error, GKG_BAD_INPUT,
                    "the reports on lines %u and %u describe different GPUs",
                    log->latest.line, log->reading.line);
      gkg_error_at(log->out->error, NULL, card->line);
      gkg_error_help(log->out->error,
                     "keep one host in each file, named after the host");
      return GKG_BAD_INPUT;
    }
  }
  return GKG_OK;
}

static GkgStatus finish_snapshot(GkgSmiLog *log) {
  GkgSmiSnapshot *reading = &log->reading;
  reading->timed = reading->timestamp &&
                   gkg_smi_read_time(reading->timestamp->text, &reading->time);
  const bool older =
      reading->timed && log->latest.timed && reading->time < log->latest.time;
  if (log->count++ > 0) {
    GKG_TRY(older ? require_same_machine(log, reading, &log->latest)
                  : require_same_machine(log, &log->latest, reading));
  }
  const GkgSmiSnapshot spent = older ? *reading : log->latest;
  if (!older) {
    log->latest = *reading;
  }
  *reading = (GkgSmiSnapshot){.cards = spent.cards};
  reading->cards.count = 0;
  return GKG_OK;
}

static bool is_named(const GkgXml *element, const char *name) {
  return strcmp(element->name, name) == 0;
}

static GkgStatus read_root(GkgSmiLog *log, const GkgXml *root) {
  GkgSmiSnapshot *reading = &log->reading;
  reading->line = root->line;
  GKG_XML_EACH(child, root) {
    if (is_named(child, "timestamp")) {
      if (reading->timestamp) {
        GKG_TRY(finish_snapshot(log));
        reading->line = child->line;
      }
      reading->timestamp = child;
    } else if (is_named(child, "gpu")) {
      GKG_TRY(add_card(log, child));
    } else if (is_named(child, "attached_gpus")) {
      reading->attached = child;
    } else if (!gkg_smi_has_value(child)) {
      continue;
    } else if (is_named(child, "driver_version") ||
               is_named(child, "kmd_version")) {
      reading->driver = child;
    } else if (is_named(child, "cuda_version") ||
               is_named(child, "cuda_umd_version")) {
      reading->cuda = child;
    }
  }
  return GKG_OK;
}

GkgStatus gkg_smi_log_add(GkgSmiLog *log, const GkgXml *root) {
  GKG_TRY(read_root(log, root));
  GKG_XML_EACH(child, root) {
    if (is_named(child, "complaint")) {
      GKG_TRY(add_unreachable(
          log,
          (GkgXmlCursor){child->text, strchr(child->text, '\0'), child->line}));
    }
  }
  return finish_snapshot(log);
}

// Reads the report at `start`, with the text between it and its neighbours.
static GkgStatus read_report(GkgSmiLog *log, GkgXmlCursor *cursor,
                             const char *start, GkgArena *arena) {
  GkgXmlCursor span = *cursor;
  const GkgXml *root = NULL;
  gkg_xml_advance(cursor, start);
  const GkgStatus status = gkg_xml_read(cursor, arena, &root, log->out->error);
  if (status == GKG_STOP || status == GKG_BAD_INPUT) {
    gkg_error_help(log->out->error,
                   "save the whole report again: " GKG_SMI_HOW_TO_SAVE);
  }
  GKG_TRY(status);
  if (find_text(cursor->at, cursor->end, ROOT_TAG)) {
    span.end = cursor->at;
  }
  GKG_TRY(read_root(log, root));
  GKG_TRY(add_unreachable(log, span));
  return finish_snapshot(log);
}

static GkgStatus read_reports(GkgSmiLog *log, const char *text, size_t length,
                              GkgArena *arena) {
  GkgXmlCursor cursor = {text, text + length, 1};
  const char *start = find_opening(text, length, ROOT_TAG);
  if (!start) {
    gkg_error_set(log->out->error, GKG_BAD_INPUT,
                  "the file is cut short: it ends before the report starts");
    gkg_error_help(log->out->error, GKG_SMI_HOW_TO_SAVE);
    return GKG_BAD_INPUT;
  }
  for (; start; start = find_text(cursor.at, cursor.end, ROOT_TAG)) {
    const GkgStatus status = read_report(log, &cursor, start, arena);
    if (status == GKG_STOP && log->count > 0) {
      // Interrupting `nvidia-smi -l` leaves half a report after whole ones.
      gkg_emit_note(log->out, "%s:%u: the last report is cut short; skipped",
                    log->input->name, cursor.line);
      break;
    }
    GKG_TRY(status == GKG_STOP ? GKG_BAD_INPUT : status);
  }
  return GKG_OK;
}

// A UUID that two cards share was masked, and identifies neither.
static void forget_shared_uuids(GkgSmiSnapshot *snapshot) {
  GkgSmiCard *cards = snapshot->cards.items;
  for (size_t i = 0; i < snapshot->cards.count; ++i) {
    bool shared = false;
    for (size_t j = i + 1; *cards[i].uuid && j < snapshot->cards.count; ++j) {
      if (strcmp(cards[i].uuid, cards[j].uuid) == 0) {
        shared = true;
        cards[j].uuid[0] = '\0';
      }
    }
    if (shared) {
      cards[i].uuid[0] = '\0';
    }
  }
}

GkgStatus gkg_smi_parse_xml(GkgSmiLog *log) {
  char *text =
      gkg_arena_copy(&log->arena, log->input->text, log->input->length);
  if (!text) {
    return GKG_OUT_OF_MEMORY(log->out->error);
  }
  snprintf(log->format, sizeof log->format, "nvidia-smi-xml");
  const size_t length = restore_spaces(text, log->input->length);
  blank_process_names(text, length);
  return read_reports(log, text, length, &log->arena);
}

GkgStatus gkg_smi_log_read(GkgSmiLog *log, GkgSmiParser parse) {
  GKG_TRY(parse(log));
  if (log->count > 1) {
    gkg_emit_note(log->out, "%s:%u: using the latest of %zu reports",
                  log->input->name, log->latest.line, log->count);
  }
  forget_shared_uuids(&log->latest);
  return GKG_OK;
}

void gkg_smi_log_free(GkgSmiLog *log) {
  free(log->reading.cards.items);
  free(log->latest.cards.items);
  gkg_arena_free(&log->arena);
}
