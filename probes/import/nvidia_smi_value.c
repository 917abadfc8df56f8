// The values in nvidia-smi's elements.
#include "import/nvidia_smi.h"

#include "base/caseless.h"
#include "store/time.h"

#include <string.h>

// What stands in a field that has no value: N/A, or NVML's name for an error.
static const char *const absences[] = {
    "N/A",
    "[",
    "ERR!",
    "Unknown",
    "Not Supported",
    "Not Found",
    "Function Not Found",
    "Insufficient",
    "Invalid Argument",
    "Uninitialized",
    "Timeout",
    "Corrupted",
    "GPU is lost",
    "GPU requires reset",
    "GPU access blocked",
    "Requested functionality",
    "Deprecated",
};

bool gkg_smi_has_value(const GkgXml *element) {
  if (!element || !*element->text) {
    return false;
  }
  for (size_t i = 0; i < GKG_COUNT(absences); ++i) {
    if (gkg_caseless_compare_n(element->text, absences[i],
                               strlen(absences[i])) == 0) {
      return false;
    }
  }
  return true;
}

bool gkg_smi_says(const GkgXml *element, const char *text) {
  return element && gkg_caseless_compare(element->text, text) == 0;
}

const GkgXml *gkg_smi_find_value(const GkgXml *parent,
                                 const char *const *paths) {
  for (const char *const *path = paths; *path; ++path) {
    const GkgXml *element = gkg_xml_find(parent, *path);
    if (gkg_smi_has_value(element)) {
      return element;
    }
  }
  return NULL;
}

const GkgXml *gkg_smi_find_memory(const GkgXml *device) {
  static const char *const names[] = {"fb_memory_usage",
                                      "shared_fb_memory_usage", "memory_usage"};
  const GkgXml *memory = NULL;
  for (size_t i = 0; !memory && i < GKG_COUNT(names); ++i) {
    memory = gkg_xml_find(device, names[i]);
  }
  return memory;
}

// Nine digits are room for any reading, and keep MiB in bytes from overflowing.
static bool read_thousandths(const char **text, int64_t *thousandths) {
  const char *at = *text;
  int64_t value = 0;
  for (; gkg_is_digit(*at) && at - *text < 9; ++at) {
    value = value * 10 + (int64_t)(*at - '0') * 1000;
  }
  if (at == *text) {
    return false;
  }
  if (*at == '.' && gkg_is_digit(at[1])) {
    ++at;
    for (int64_t place = 100; gkg_is_digit(*at); ++at, place /= 10) {
      value += (*at - '0') * place;
    }
  }
  *text = at;
  *thousandths = value;
  return true;
}

static bool is_unit(const char *text, const char *unit) {
  text += strspn(text, " \t");
  // Early drivers wrote MB for the same binary unit.
  return strcmp(text, unit) == 0 ||
         (strcmp(unit, "MiB") == 0 && strcmp(text, "MB") == 0);
}

bool gkg_smi_read_number(GkgEmitter *out, const GkgXml *element,
                         const char *unit, int64_t *thousandths) {
  // Each driver adds names for errors, and none of them holds a digit.
  if (!gkg_smi_has_value(element) || !strpbrk(element->text, "0123456789")) {
    return false;
  }
  const bool negative = *element->text == '-' && strcmp(unit, "C") == 0;
  const char *text = element->text + negative;
  if (read_thousandths(&text, thousandths) && is_unit(text, unit)) {
    *thousandths *= negative ? -1 : 1;
    return true;
  }
  gkg_reading_refuse(
      out, element->line,
      "correct it, or save the report again: " GKG_SMI_HOW_TO_SAVE,
      "%s holds \"%.60s\", not a number%s%s", element->name, element->text,
      *unit ? " of " : "", unit);
  return false;
}

bool gkg_smi_read_count(GkgEmitter *out, const GkgXml *element,
                        uint64_t *count) {
  int64_t thousandths = 0;
  const bool known = gkg_smi_read_number(out, element, "", &thousandths);
  *count = (uint64_t)thousandths / 1000;
  return known;
}

bool gkg_smi_read_time(const char *text, int64_t *seconds) {
  static const char months[] = "JanFebMarAprMayJunJulAugSepOctNovDec";
  char month[4];
  char day[3];
  char clock[9];
  char year[5];
  char extra = '\0';
  if (sscanf(text, "%*3s %3s %2[0-9] %8[0-9:] %4[0-9]%c", month, day, clock,
             year, &extra) != 4) {
    return gkg_time_parse(text, strlen(text), seconds);
  }
  const char *found = strstr(months, month);
  if (!found || strlen(month) != 3 || (found - months) % 3 != 0) {
    return false;
  }
  char iso[GKG_TIME_SIZE];
  const int length =
      snprintf(iso, sizeof iso, "%s-%02d-%s%sT%sZ", year,
               (int)(found - months) / 3 + 1, day[1] ? "" : "0", day, clock);
  return gkg_time_parse(iso, (size_t)length, seconds);
}

void gkg_smi_emit_flag(GkgEmitter *out, const char *device,
                       const char *property, uint32_t line, bool value) {
  out->line = line;
  gkg_emit_boolean(out, device, property, value);
}
