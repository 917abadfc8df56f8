#include "import/nvidia_smi_columns.h"

#include "base/caseless.h"
#include "common/throttle.h"

#include <string.h>

#define DIGITS "0123456789"

static void put_copy(GkgSmiText *text, GkgXml *parent, const char *path,
                     const char *value) {
  gkg_smi_put(text, parent, path,
              gkg_smi_text_copy(text, value, strlen(value)));
}

// A spreadsheet may group thousands and write a decimal comma. nvidia-smi gives
// only watts a fraction, of two digits, so three digits make a group.
static void put_number(GkgSmiText *text, GkgXml *parent,
                       const GkgSmiColumn *column, char *cell) {
  char *to = cell + (*cell == '-');
  const char *at = to;
  if (!strspn(at, DIGITS)) {
    gkg_smi_put(text, parent, column->path, cell);
    return;
  }
  for (; *at && strchr(DIGITS ".,' ", *at); ++at) {
    const size_t digits = strspn(at + 1, DIGITS);
    if (strchr(DIGITS, *at) || digits != 3) {
      *to++ = (char)(*at == ',' ? '.' : *at);
    }
  }
  char value[96];
  snprintf(value, sizeof value, "%.*s%s%s", (int)(to - cell), cell,
           *at || !*column->unit ? "" : " ", *at ? at : column->unit);
  put_copy(text, parent, column->path, value);
}

// A spreadsheet takes 9.0 for a number, and writes 9 or 9,0.
static void put_version(GkgSmiText *text, GkgXml *parent,
                        const GkgSmiColumn *column, char *cell) {
  for (char *comma; (comma = strchr(cell, ','));) {
    *comma = '.';
  }
  char value[64];
  const bool bare =
      gkg_smi_is_count(cell) && gkg_text_same(column->name, "compute_cap");
  snprintf(value, sizeof value, "%s%s", cell, bare ? ".0" : "");
  put_copy(text, parent, column->path, value);
}

// Day and month come in a known order only after the year.
static void put_time(GkgSmiText *text, GkgXml *parent,
                     const GkgSmiColumn *column, char *cell) {
  char year[5];
  char month[3];
  char day[3];
  char clock[9];
  char value[32];
  if (sscanf(cell, "%4[0-9]%*1[/-]%2[0-9]%*1[/-]%2[0-9]%*1[ T]%8[0-9:]", year,
             month, day, clock) == 4 &&
      strlen(year) == 4) {
    snprintf(value, sizeof value, "%s-%s-%sT%sZ", year, month, day, clock);
    cell = value;
  }
  put_copy(text, parent, column->path, cell);
}

#define REASON "clocks_event_reasons/clocks_event_reason_"

static void put_reasons(GkgSmiText *text, GkgXml *parent,
                        const GkgSmiColumn *column, char *cell) {
  if (!gkg_text_starts(cell, "0x") || strlen(cell) != 18) {
    gkg_smi_put(text, parent, column->path, cell);
    return;
  }
  const unsigned long long mask = strtoull(cell, NULL, 16);
  for (unsigned bit = 0; gkg_throttle_name(bit); ++bit) {
    char path[96];
    snprintf(path, sizeof path, REASON "%s", gkg_throttle_name(bit));
    gkg_smi_put(text, parent, path, mask >> bit & 1 ? "Active" : "Not Active");
  }
}

// Some drivers write the answers about remapped rows as 0 and 1.
static void put_flag(GkgSmiText *text, GkgXml *parent,
                     const GkgSmiColumn *column, char *cell) {
  gkg_smi_put(text, parent, column->path,
              gkg_text_same(cell, "0")   ? "No"
              : gkg_text_same(cell, "1") ? "Yes"
                                         : cell);
}

#define UNCORRECTED "ecc.errors.uncorrected.volatile."
#define EVENT(name)                                                            \
  { "clocks_event_reasons." name, REASON name }

static const GkgSmiColumn columns[] = {
    {"timestamp", "/timestamp", put_time},
    {"driver_version", "/driver_version", put_version},
    {"kmd_version", "/kmd_version", put_version},
    {"count", "/attached_gpus", put_number, ""},
    {"hostname", "hostname"},
    {"host", "hostname"},
    {"node", "hostname"},
    {"index", "index", put_number, ""},
    {"name", "product_name"},
    {"gpu_name", "product_name"},
    {"uuid", "uuid"},
    {"gpu_uuid", "uuid"},
    {"pci.bus_id", "pci/pci_bus_id"},
    {"gpu_bus_id", "pci/pci_bus_id"},
    {"compute_cap", "compute_cap", put_version},
    {"compute_mode", "compute_mode"},
    {"pstate", "performance_state"},
    {"mig.mode.current", "mig_mode/current_mig"},
    {"memory.total", "fb_memory_usage/total", put_number, "MiB"},
    {"memory.reserved", "fb_memory_usage/reserved", put_number, "MiB"},
    {"memory.used", "fb_memory_usage/used", put_number, "MiB"},
    {"memory.free", "fb_memory_usage/free", put_number, "MiB"},
    {"utilization.gpu", "utilization/gpu_util", put_number, "%"},
    {"utilization.memory", "utilization/memory_util", put_number, "%"},
    {"temperature.gpu", "temperature/gpu_temp", put_number, "C"},
    {"clocks.max.sm", "max_clocks/sm_clock", put_number, "MHz"},
    {"power.draw", "gpu_power_readings/power_draw", put_number, "W"},
    {"power.draw.average", "gpu_power_readings/average_power_draw", put_number,
     "W"},
    {"power.draw.instant", "gpu_power_readings/instant_power_draw", put_number,
     "W"},
    {"power.limit", "power_readings/power_limit", put_number, "W"},
    {"enforced.power.limit", "power_readings/enforced_power_limit", put_number,
     "W"},
    {UNCORRECTED "total", "ecc_errors/volatile/double_bit/total", put_number,
     ""},
    {UNCORRECTED "dram", "ecc_errors/volatile/dram_uncorrectable", put_number,
     ""},
    {UNCORRECTED "device_memory", "ecc_errors/volatile/dram_uncorrectable",
     put_number, ""},
    {UNCORRECTED "sram", "ecc_errors/volatile/sram_uncorrectable", put_number,
     ""},
    {"retired_pages.pending", "retired_pages/pending_retirement", put_flag},
    {"remapped_rows.pending", "remapped_rows/remapped_row_pending", put_flag},
    {"remapped_rows.failure", "remapped_rows/remapped_row_failure", put_flag},
    {"gpu_recovery_action", "gpu_recovery_action"},
    {"reset_status.reset_required", "gpu_reset_status/reset_required"},
    {"reset_status.drain_and_reset_recommended",
     "gpu_reset_status/drain_and_reset_recommended"},
    {"clocks_event_reasons.active", "reason_mask", put_reasons},
    EVENT("gpu_idle"),
    EVENT("applications_clocks_setting"),
    EVENT("sw_power_cap"),
    EVENT("hw_slowdown"),
    EVENT("hw_thermal_slowdown"),
    EVENT("hw_power_brake_slowdown"),
    EVENT("sw_thermal_slowdown"),
    EVENT("sync_boost"),
};

const GkgSmiColumn *gkg_smi_column_find(const char *name) {
  static const char older[] = "clocks_throttle_reasons.";
  char newer[80];
  if (gkg_caseless_compare_n(name, older, strlen(older)) == 0) {
    snprintf(newer, sizeof newer, "clocks_event_reasons.%s",
             name + strlen(older));
    name = newer;
  }
  for (size_t i = 0; i < GKG_COUNT(columns); ++i) {
    if (gkg_caseless_compare(name, columns[i].name) == 0) {
      return &columns[i];
    }
  }
  return NULL;
}

void gkg_smi_column_put(GkgSmiText *text, GkgXml *card,
                        const GkgSmiColumn *column, char *cell) {
  GkgSmiColumn placed = *column;
  GkgXml *parent = card;
  if (*placed.path == '/') {
    ++placed.path;
    parent = text->root;
  }
  // The first value for a place stays.
  if (gkg_smi_has_value(gkg_xml_find(parent, placed.path))) {
    return;
  }
  if (placed.put) {
    placed.put(text, parent, &placed, cell);
  } else {
    gkg_smi_put(text, parent, placed.path, cell);
  }
}
