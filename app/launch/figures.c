#include "launch/figures.h"

#include "base/ascii.h"
#include "base/caseless.h"
#include "base/text.h"
#include "fleet/policy.h"
#include "launch/keeper.h"

#include <math.h>
#include <sys/stat.h>

enum { MOST_BYTES = 16 << 20, LONGEST_ENTRY = 200 };

#define FILE_NAME "$" GKG_REPORT_VARIABLE
#define PADDING " \t\r\"'{}"

typedef enum { UNKNOWN, SECONDS, COMMUNICATION, THROUGHPUT, UNIT } Key;

static Key find_key(const char *word, size_t length) {
  static const struct {
    const char *word;
    Key key;
  } keys[] = {{"seconds", SECONDS},
              {"time", SECONDS},
              {"elapsed", SECONDS},
              {"duration", SECONDS},
              {"communication", COMMUNICATION},
              {"throughput", THROUGHPUT},
              {"rate", THROUGHPUT},
              {"unit", UNIT}};
  for (size_t i = 0; i < GKG_COUNT(keys); ++i) {
    if (strlen(keys[i].word) == length &&
        gkg_caseless_compare_n(keys[i].word, word, length) == 0) {
      return keys[i].key;
    }
  }
  return UNKNOWN;
}

/// Reads a finite number that is not negative, and gives what follows it. NULL
/// for "1,234" too, whose comma has two meanings.
static const char *read_number(const char *text, char digits[32],
                               double *number) {
  size_t length = strspn(text, "0123456789.");
  snprintf(digits, 32, "%.*s", (int)length, text);
  if (!gkg_number_read(digits, number)) {
    return NULL;
  }
  if (text[length] == 'e' || text[length] == 'E') {
    const char *exponent = text + length + 1;
    if (gkg_is_digit(exponent[*exponent == '+' || *exponent == '-'])) {
      char *end = NULL;
      *number *= pow(10, (double)strtol(exponent, &end, 10));
      length = (size_t)(end - text);
    }
  }
  snprintf(digits, 32, "%.*s", (int)length, text);
  const char *rest = text + length + strspn(text + length, PADDING);
  return length < 32 && isfinite(*number) && !strpbrk(rest, "=:,;\t") &&
                 !strspn(rest, "0123456789")
             ? rest
             : NULL;
}

static bool read_time(const char *text, GkgAmount *time) {
  static const struct {
    const char *name;
    double ns;
  } units[] = {{"", 1e9},        {"s", 1e9},    {"sec", 1e9},
               {"seconds", 1e9}, {"ms", 1e6},   {"us", 1e3},
               {"ns", 1},        {"min", 6e10}, {"h", 3.6e12}};
  char digits[32];
  double number = 0;
  const char *unit = read_number(text, digits, &number);
  for (size_t i = 0; unit && i < GKG_COUNT(units); ++i) {
    if (gkg_caseless_compare(unit, units[i].name) == 0 &&
        number * units[i].ns < 9e18) {
      *time = (GkgAmount){true, (uint64_t)llround(number * units[i].ns)};
      return true;
    }
  }
  return false;
}

static bool read_unit(const char *text, GkgFigures *figures) {
  return !*text || snprintf(figures->unit, sizeof figures->unit, "%s", text) <
                       (int)sizeof figures->unit;
}

static bool read_throughput(const char *text, GkgFigures *figures) {
  double number = 0;
  const char *unit = read_number(text, figures->throughput, &number);
  return unit && read_unit(unit, figures);
}

/// `entry` has no padding around it.
static bool read_entry(const char *entry, GkgFigures *figures) {
  const size_t length = strcspn(entry, PADDING "=:,;");
  const char *value = entry + length + strspn(entry + length, PADDING);
  value += *value && strchr("=:,;", *value);
  value += strspn(value, PADDING);
  switch (find_key(entry, length)) {
  case SECONDS:
    return read_time(value, &figures->elapsed_ns) && figures->elapsed_ns.value;
  case COMMUNICATION:
    return read_time(value, &figures->communication_ns);
  case THROUGHPUT:
    return read_throughput(value, figures);
  case UNIT:
    return read_unit(value, figures);
  case UNKNOWN:
    break;
  }
  // A rate says what it is without a key.
  return !*entry || *entry == '#' ||
         (strchr(entry, '/') && read_throughput(entry, figures));
}

static GkgStatus refuse(uint32_t line, GkgError *error) {
  gkg_error_at(error, FILE_NAME, line);
  gkg_error_help(error, "write lines such as `seconds=12.5`, `communication="
                        "2.5` and `throughput=830 images/s`");
  return GKG_BAD_INPUT;
}

static GkgStatus read_entries(const char *text, GkgFigures *figures,
                              GkgError *error) {
  const char *ends = text[strspn(text, " \t\r\n")] == '{' ? ",\r\n" : "\r\n";
  for (uint32_t line = 1; *text; line += *text == '\n', text += *text != 0) {
    text += strspn(text, " \t\"'{}");
    size_t length = strcspn(text, ends);
    const char *start = text;
    text += length;
    while (length && strchr(PADDING ",;", start[length - 1])) {
      --length;
    }
    char entry[LONGEST_ENTRY];
    snprintf(entry, sizeof entry, "%.*s", (int)length, start);
    if (!read_entry(entry, figures)) {
      gkg_error_set(error, GKG_BAD_INPUT, "cannot read \"%.60s\"", entry);
      return refuse(line, error);
    }
  }
  return GKG_OK;
}

static GkgStatus check_times(const GkgFigures *figures, uint64_t wall_ns,
                             GkgError *error) {
  const GkgAmount own = figures->elapsed_ns;
  if (own.value > wall_ns) {
    gkg_error_set(error, GKG_BAD_INPUT,
                  "the seconds are more than the command ran for");
    return refuse(0, error);
  }
  if (figures->communication_ns.value > (own.known ? own.value : wall_ns)) {
    gkg_error_set(error, GKG_BAD_INPUT,
                  "communication takes longer than the whole");
    return refuse(0, error);
  }
  return GKG_OK;
}

GkgStatus gkg_figures_parse(const char *text, uint64_t wall_ns,
                            GkgFigures *figures, GkgError *error) {
  GkgFigures read = {0};
  *figures = read;
  GKG_TRY(read_entries(text, &read, error));
  GKG_TRY(check_times(&read, wall_ns, error));
  *figures = read;
  return GKG_OK;
}

GkgStatus gkg_figures_read(const char *path, uint64_t wall_ns,
                           GkgFigures *figures, GkgError *error) {
  struct stat about;
  *figures = (GkgFigures){0};
  if (stat(path, &about) != 0) {
    return GKG_OK;
  }
  if (!S_ISREG(about.st_mode) || about.st_size > MOST_BYTES) {
    gkg_error_set(error, GKG_BAD_INPUT, "it is not a plain file under 16 MiB");
    return refuse(0, error);
  }
  GkgBuffer text = {0};
  GkgStatus status = gkg_file_read(path, &text, error);
  if (status == GKG_OK) {
    status = gkg_text_decode(&text, FILE_NAME, error);
  }
  if (status == GKG_OK && strlen(gkg_buffer_text(&text)) != text.length) {
    gkg_error_set(error, GKG_BAD_INPUT, "it is not text");
    status = refuse(0, error);
  }
  if (status == GKG_OK) {
    status = gkg_figures_parse(gkg_buffer_text(&text), wall_ns, figures, error);
  }
  gkg_buffer_free(&text);
  return status;
}
