// Xid lines, which NVIDIA's driver writes to the kernel log.
#include "import/log_line.h"
#include "import/tool.h"

#define DRIVER "NVRM: "

enum {
  OFF_THE_BUS = 79,
  MOST_CODES = 1024, // Bounds the list of one card's events.
  // The furthest that a clock is behind UTC.
  WESTERNMOST_SECONDS = 12 * 3600,
};

typedef struct {
  GkgLogClock clock;
  int64_t time;
  uint32_t line;
} Moment;

// Every line of one card with one code.
typedef struct Event {
  uint32_t code;
  uint64_t count;
  Moment first, last;
  uint32_t last_line;
  struct Event *next;
} Event;

typedef struct {
  uint32_t host;
  char address[GKG_PCI_SIZE];
  char uuid[GKG_UUID_SIZE];
  Event *events;
} Card;

typedef struct {
  const char *name;
  uint32_t line;
  Moment boot; // The last.
} Host;

typedef struct {
  GkgTool tool;
  GkgTuples host_keys, card_keys;
  GKG_VECTOR(Host) hosts;
  GKG_VECTOR(Card) cards;
  GkgLogLine head;            // Of the current line.
  char subject[GKG_PCI_SIZE]; // The card of a message that runs over lines.
  size_t events, switch_errors, quoted;
  bool undated;
} Log;

bool gkg_kernel_log_recognise(const char *text, size_t length) {
  if (memmem(text, length, DRIVER, strlen(DRIVER))) {
    return true;
  }
  const char *end = text + (length < 65536 ? length : 65536);
  for (const char *at = text; at < end; ++at) {
    char line[128];
    size_t size = 0;
    for (; at < end && *at != '\n' && *at != '\r'; ++at) {
      if (size + 1 < sizeof line && (size || *at != ' ')) {
        line[size++] = *at;
      }
    }
    line[size] = '\0';
    if (gkg_log_line_recognise(line)) {
      return true;
    }
  }
  return false;
}

static Host *find_host(Log *log) {
  GkgTool *tool = &log->tool;
  const char *name = gkg_tool_host(tool, log->head.host);
  const uint32_t number = gkg_tool_number_pair(tool, &log->host_keys, name, "");
  if (number == log->hosts.count) {
    const Host host = {gkg_tool_copy(tool, name, strlen(name)),
                       tool->out->line};
    gkg_reading_check(tool->out, GKG_PUSH(log->hosts, tool->out->error, host));
  }
  return tool->out->status == GKG_OK ? &log->hosts.items[number] : NULL;
}

static Card *find_card(Log *log, const char *address) {
  GkgTool *tool = &log->tool;
  const Host *host = find_host(log);
  if (!host) {
    return NULL;
  }
  const uint32_t number =
      gkg_tool_number_pair(tool, &log->card_keys, host->name, address);
  if (number == log->cards.count) {
    Card card = {(uint32_t)(host - log->hosts.items)};
    snprintf(card.address, sizeof card.address, "%s", address);
    gkg_reading_check(tool->out, GKG_PUSH(log->cards, tool->out->error, card));
  }
  return tool->out->status == GKG_OK ? &log->cards.items[number] : NULL;
}

// Reads [PCI:]0000:3b:00[.0], and returns what follows it.
static const char *read_address(const char *text, char address[GKG_PCI_SIZE]) {
  text += gkg_text_starts(text, "PCI:") ? 4 : 0;
  size_t length = strspn(text, "0123456789abcdefABCDEF:.");
  while (length && strchr(":.", text[length - 1])) {
    --length;
  }
  char word[GKG_PCI_SIZE];
  if (length >= sizeof word) {
    return NULL;
  }
  memcpy(word, text, length);
  word[length] = '\0';
  return gkg_pci_parse(word, address) ? text + length : NULL;
}

static Moment now(const Log *log) {
  return (Moment){log->head.clock, log->head.time, log->tool.out->line};
}

static Event *find_event(Log *log, Card *card, uint32_t code) {
  Event **link = &card->events;
  while (*link && (*link)->code != code) {
    link = &(*link)->next;
  }
  if (!*link) {
    if (!(*link = GKG_NEW(&log->tool.arena, Event, 1))) {
      gkg_reading_check(log->tool.out, GKG_OUT_OF_MEMORY(log->tool.out->error));
      return NULL;
    }
    **link = (Event){code, 0, now(log), now(log)};
    ++log->events;
  }
  return *link;
}

static void record(Log *log, const char *address, uint32_t code,
                   uint64_t count) {
  Card *card = find_card(log, address);
  Event *event = card ? find_event(log, card, code) : NULL;
  if (!event) {
    return;
  }
  const Moment moment = now(log);
  event->count += count;
  event->last_line = moment.line;
  if (moment.clock == event->first.clock && moment.time < event->first.time) {
    event->first = moment;
  }
  if (moment.clock != event->last.clock || moment.time >= event->last.time) {
    event->last = moment;
  }
}

// `text` follows "Xid (": PCI:0000:3b:00 GPU-I:01): 79, ...
static void read_xid(Log *log, const char *line, const char *text) {
  static const char repeated[] = "message repeated ";
  char address[GKG_PCI_SIZE];
  const char *at = read_address(text, address);
  char *end = NULL;
  at = at ? strstr(at, "):") : NULL;
  const unsigned long code = at ? strtoul(at + 2, &end, 10) : 0;
  if (code == 0 || code >= MOST_CODES || (!*end && !log->tool.line_ended)) {
    gkg_tool_refuse(&log->tool, "this Xid line is cut short or damaged");
    return;
  }
  const char *times = strstr(line, repeated);
  record(log, address, (uint32_t)code,
         times && times < text
             ? (uint32_t)strtoul(times + strlen(repeated), NULL, 10)
             : 1);
}

static void read_message(Log *log, const char *line, const char *text) {
  static const char *const openings[] = {"GPU at ", "GPU ", "The NVIDIA GPU "};
  if (gkg_text_starts(text, "Xid (")) {
    read_xid(log, line, text + strlen("Xid ("));
    return;
  }
  const char *rest = NULL;
  char address[GKG_PCI_SIZE];
  for (size_t i = 0; !rest && i < GKG_COUNT(openings); ++i) {
    if (gkg_text_starts(text, openings[i])) {
      rest = read_address(text + strlen(openings[i]), address);
    }
  }
  if (rest && gkg_text_starts(text, "The ")) {
    memcpy(log->subject, address, sizeof address);
  }
  char uuid[GKG_UUID_SIZE];
  if (rest && gkg_text_starts(rest, ": GPU-") &&
      gkg_uuid_parse(rest + 2, uuid)) {
    Card *card = find_card(log, address);
    if (card) {
      memcpy(card->uuid, uuid, sizeof uuid);
    }
  } else if (strstr(text, "fallen off the bus")) {
    if (rest || *log->subject) {
      // The driver often logs the Xid as well, so this adds nothing to a count.
      record(log, rest ? address : log->subject, OFF_THE_BUS, 0);
      *log->subject = '\0';
    } else {
      gkg_tool_refuse(&log->tool, "a GPU has fallen off the bus, but the lines "
                                  "that say which are missing");
    }
  }
}

static void read_line(Log *log, const char *line, bool indented) {
  const char *message = strstr(line, DRIVER);
  const char *boot = message ? NULL : strstr(line, "Linux version ");
  log->switch_errors += strstr(line, "SXid (") != NULL;
  if (!message && !boot) {
    if (log->hosts.count == 0 && !*log->head.host &&
        gkg_log_line_recognise(line)) {
      log->head = gkg_log_line_read(line, line + strlen(line));
    }
    return;
  }
  // The journal indents the further lines of one message.
  if (message != line || !indented) {
    log->head = gkg_log_line_read(line, message ? message : boot);
  }
  if (log->head.foreign) {
    log->quoted += strstr(line, "Xid (") != NULL;
  } else if (message) {
    read_message(log, line, message + strlen(DRIVER));
  } else if (boot > line && boot[-1] != '"') {
    Host *host = find_host(log);
    if (host) {
      host->boot = now(log);
    }
  }
}

// A log can run backwards or hold several files, so the order of the lines and
// their times must both show it.
static bool restarted_since(const Event *event, const Moment *boot) {
  return boot->line > event->last_line && boot->clock == event->last.clock &&
         (boot->clock == GKG_LOG_UNTIMED || boot->time >= event->last.time);
}

static void emit_event(Log *log, const Card *card, const char *device,
                       const Event *event) {
  GkgEmitter *out = log->tool.out;
  const Host *host = &log->hosts.items[card->host];
  out->line = event->last.line;
  const char *iri = gkg_tool_emit_xid(&log->tool, host->name, device,
                                      card->address, event->code);
  gkg_emit_integer(out, iri, GPU("xidCount"), event->count ? event->count : 1);
  if (event->last.clock >= GKG_LOG_LOCAL) {
    const bool zoned = event->last.clock == GKG_LOG_ZONED;
    gkg_emit_time(out, iri, GKG_NS_GKG "observedAt", event->last.time);
    gkg_emit_time(out, iri, GPU("noLaterThan"),
                  event->last.time + (zoned ? 1 : WESTERNMOST_SECONDS));
  }
  log->undated |= event->last.clock < GKG_LOG_LOCAL;
  if (event->first.clock >= GKG_LOG_LOCAL) {
    out->line = event->first.line;
    gkg_emit_time(out, iri, GPU("firstSeenAt"), event->first.time);
  }
  if (restarted_since(event, &host->boot)) {
    out->line = host->boot.line;
    gkg_emit_boolean(out, iri, GPU("restartedSince"), true);
  }
}

static void emit_card(Log *log, const Card *card) {
  GkgTool *tool = &log->tool;
  tool->out->line = card->events->first.line;
  const char *device = gkg_tool_emit_device(tool, GPU("GPUDevice"),
                                            log->hosts.items[card->host].name,
                                            card->uuid, card->address, "");
  gkg_emit_boolean(tool->out, device, GPU("mentionedOnly"), true);
  for (const Event *event = card->events; event; event = event->next) {
    emit_event(log, card, device, event);
  }
}

static void emit_host(GkgTool *tool, const Host *host) {
  tool->out->line = host->line;
  gkg_tool_emit_host(tool, host->name, NULL);
  if (host->boot.clock == GKG_LOG_ZONED) {
    tool->out->line = host->boot.line;
    gkg_emit_time(tool->out, gkg_tool_name(tool, "host", host->name, NULL),
                  GPU("bootedAt"), host->boot.time);
  }
}

static void send_notes(const Log *log) {
  GkgEmitter *out = log->tool.out;
  const char *name = log->tool.input->name;
  if (log->events == 0) {
    gkg_emit_note(out,
                  "%s is a kernel log without Xid lines, so it holds no device "
                  "facts; `nvidia-smi -q -x` describes the devices",
                  name);
  }
  if (log->undated) {
    gkg_emit_note(out,
                  "%s has Xids without a full date, which no later test launch "
                  "can clear; `dmesg --time-format iso` and `journalctl -k -o "
                  "short-iso` give one",
                  name);
  }
  if (log->switch_errors) {
    gkg_emit_note(out, "%s: NVSwitch errors (SXid), skipped: %zu", name,
                  log->switch_errors);
  }
  if (log->quoted) {
    gkg_emit_note(out, "%s: Xids that programs quote, skipped: %zu", name,
                  log->quoted);
  }
}

GkgStatus gkg_kernel_log_read(const GkgReportInput *input, GkgEmitter *out) {
  Log log = {{input, out, "kernel-log",
              "dmesg --time-format iso > \"$(hostname -s).log\""},
             {.width = GKG_TOOL_PAIR},
             {.width = GKG_TOOL_PAIR}};
  for (const char *line = NULL; (line = gkg_tool_next_line(&log.tool));) {
    read_line(&log, line, line > log.tool.line.data + 1);
  }
  if (log.hosts.count == 0) {
    find_host(&log);
  }
  for (size_t i = 0; i < log.hosts.count; ++i) {
    emit_host(&log.tool, &log.hosts.items[i]);
  }
  for (size_t i = 0; i < log.cards.count; ++i) {
    if (log.cards.items[i].events) {
      emit_card(&log, &log.cards.items[i]);
    }
  }
  send_notes(&log);
  gkg_tuples_free(&log.host_keys);
  gkg_tuples_free(&log.card_keys);
  free(log.hosts.items);
  free(log.cards.items);
  return gkg_tool_finish(&log.tool);
}
