#include "import/log_line.h"

#include "import/tool.h"
#include "store/time.h"

// In `shape`, 9 is a digit, + is one or more, _ is any number of spaces, and a
// is a letter. Returns what follows the match, or NULL.
static const char *match(const char *text, const char *shape) {
  for (; *shape; ++shape) {
    const bool fits = *shape == '9' || *shape == '+' ? gkg_is_digit(*text)
                      : *shape == 'a' ? (unsigned)((*text | 0x20) - 'a') < 26
                                      : *text == *shape;
    if (*shape == '_') {
      text += strspn(text, " ");
    } else if (!fits) {
      return NULL;
    } else {
      text += *shape == '+' ? strspn(text, "0123456789") : 1;
    }
  }
  return text;
}

// 2025-01-21T04:41:44, then any fraction and zone.
static bool read_iso(const char *text, GkgLogLine *line) {
  const char *zone = match(text, "9999-99-99T99:99:99");
  if (!zone && !(zone = match(text, "9999-99-99 99:99:99"))) {
    return false;
  }
  if (*zone == '.' || *zone == ',') {
    zone += 1 + strspn(zone + 1, "0123456789");
  }
  char offset[8] = "Z";
  line->clock = GKG_LOG_ZONED;
  if ((*zone == '+' || *zone == '-') &&
      (match(zone + 1, "99:99") || match(zone + 1, "9999"))) {
    snprintf(offset, sizeof offset, "%.3s:%.2s", zone,
             zone + 3 + (zone[3] == ':'));
  } else if (*zone != 'Z' && !gkg_text_starts(zone, " UTC")) {
    line->clock = GKG_LOG_LOCAL;
  }
  char iso[GKG_TIME_SIZE];
  snprintf(iso, sizeof iso, "%.10sT%.8s%s", text, text + 11, offset);
  return gkg_time_parse(iso, strlen(iso), &line->time);
}

// Feb 23 16:24:18, and the year if dmesg -T wrote it.
static bool read_worded(const char *text, GkgLogLine *line) {
  static const char months[] = "JanFebMarAprMayJunJulAugSepOctNovDec";
  const char *end = match(text, "aaa _+ 99:99:99");
  for (size_t month = 0; end && month < 12; ++month) {
    if (strncmp(text, months + 3 * month, 3) == 0) {
      const bool dated = match(end, " 9999]") != NULL;
      char iso[2 * GKG_TIME_SIZE];
      snprintf(iso, sizeof iso, "%.4s-%02zu-%02luT%.8sZ",
               dated ? end + 1 : "2000", month + 1, strtoul(text + 3, NULL, 10),
               end - 8);
      line->clock = dated ? GKG_LOG_LOCAL : GKG_LOG_YEARLESS;
      return gkg_time_parse(iso, strlen(iso), &line->time);
    }
  }
  return false;
}

static void take_host(GkgLogLine *line, const char *name, size_t length) {
  static const char letters[] = "abcdefghijklmnopqrstuvwxyz0123456789-._"
                                "ABCDEFGHIJKLMNOPQRSTUVWXYZ";
  static const char *const impostors[] = {"localhost", "localhost.localdomain",
                                          "UTC", "kernel", "kern"};
  if (length >= sizeof line->host || strspn(name, letters) < length) {
    return;
  }
  for (size_t i = 0; i < GKG_COUNT(impostors); ++i) {
    if (strlen(impostors[i]) == length && gkg_text_starts(name, impostors[i])) {
      return;
    }
  }
  snprintf(line->host, sizeof line->host, "%.*s", (int)length, name);
}

// The word that ends before the space at `end`.
static const char *word_before(const char *start, const char *end) {
  while (end > start && end[-1] != ' ') {
    --end;
  }
  return end;
}

static void read_host(const char *text, const char *prefix, GkgLogLine *line) {
  static const char field[] = "\"_HOSTNAME\":\"";
  const char *tag = strstr(prefix, " kernel: ");
  const char *name = strstr(text, field);
  const size_t first = strcspn(prefix, ": ");
  if (name) {
    name += strlen(field);
    take_host(line, name, strcspn(name, "\""));
  } else if (tag || (tag = strstr(prefix, " kernel - "))) {
    name = word_before(prefix, tag);
    if (name > prefix && gkg_text_starts(name, "kern.")) { // BusyBox's level.
      tag = name - 1;
      name = word_before(prefix, tag);
    }
    take_host(line, name, (size_t)(tag - name));
  } else {
    line->foreign = strstr(prefix, "]: ") != NULL;
  }
  // pdsh and clush put "HOST: " before each line.
  if (!*line->host && gkg_text_starts(prefix + first, ": ")) {
    take_host(line, prefix, first);
  }
}

GkgLogLine gkg_log_line_read(const char *text, const char *message) {
  GkgLogLine line = {0};
  char prefix[512];
  snprintf(prefix, sizeof prefix, "%.*s",
           message - text < 500 ? (int)(message - text) : 500, text);
  const char *at = prefix;
  while (*at && !read_iso(at, &line) && !read_worded(at, &line)) {
    ++at;
  }
  line.clock = *at ? line.clock : GKG_LOG_UNTIMED;
  read_host(text, prefix, &line);
  return line;
}

bool gkg_log_line_recognise(const char *line) {
  static const char *const shapes[] = {
      "[_+.999999]", "<+>[_+.999999]",   "[aaa aaa _+ 99:99:99 9999]",
      "+,+,+,-;",    "+,+,+,-,caller=",  "9999-99-99T99:99:99,999999",
      "kern_:aaa",   "-- No entries --",
  };
  for (size_t i = 0; i < GKG_COUNT(shapes); ++i) {
    if (match(line, shapes[i])) {
      return true;
    }
  }
  return (match(line, "aaa _+ 99:99:99") || match(line, "9999-99-99T99:")) &&
         strstr(line, " kernel: ");
}
