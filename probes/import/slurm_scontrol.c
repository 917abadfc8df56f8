// `scontrol show node` and `scontrol show partition`, with or without -o.
#include "base/caseless.h"
#include "import/slurm.h"

#include <string.h>

enum { MAX_TITLE_LINES = 40 };

static const struct {
  const char *key;
  GkgSlurmField field;
} keys[] = {
    {"State", GKG_SLURM_STATE},
    {"Gres", GKG_SLURM_GRES},
    {"GresUsed", GKG_SLURM_GRES_USED},
    {"CfgTRES", GKG_SLURM_TRES},
    {"AllocTRES", GKG_SLURM_TRES_USED},
    {"AvailableFeatures", GKG_SLURM_FEATURES},
    {"Features", GKG_SLURM_FEATURES},
    {"Partitions", GKG_SLURM_PARTITIONS},
    {"CPUTot", GKG_SLURM_CPUS},
    {"CPUEfctv", GKG_SLURM_EFFECTIVE_CPUS},
    {"CPUAlloc", GKG_SLURM_CPUS_USED},
    {"Sockets", GKG_SLURM_SOCKETS},
    {"RealMemory", GKG_SLURM_MEMORY},
    {"AllocMem", GKG_SLURM_MEMORY_USED},
    {"MemSpecLimit", GKG_SLURM_MEMORY_KEPT},
    {"Nodes", GKG_SLURM_NODES},
    {"Default", GKG_SLURM_DEFAULT},
    {"MaxTime", GKG_SLURM_MAX_TIME},
    {"MaxNodes", GKG_SLURM_MAX_NODES},
    {"MinNodes", GKG_SLURM_MIN_NODES},
};

static bool starts_with(const char *text, size_t length, const char *start) {
  return length >= strlen(start) &&
         gkg_caseless_compare_n(text, start, strlen(start)) == 0;
}

static bool starts_record(const char *text, size_t length) {
  return starts_with(text, length, "NodeName=") ||
         starts_with(text, length, "PartitionName=");
}

bool gkg_scontrol_recognise(const char *text, size_t length) {
  int lines = 0;
  bool line_start = true;
  for (size_t i = 0; i < length && lines < MAX_TITLE_LINES; ++i) {
    if (line_start && starts_record(text + i, length - i)) {
      return true;
    }
    const bool ends = text[i] == '\n' || text[i] == '\r';
    lines += ends && !line_start;
    line_start = ends || (line_start && (text[i] == ' ' || text[i] == '\t'));
  }
  return false;
}

static void set_field(GkgSlurmRecord *record, GkgSlurmField field,
                      const char *text, uint32_t line) {
  if (!record->text[field]) {
    record->text[field] = text;
    record->lines[field] = line;
  }
}

/// Leaves off "[root@TIME]", and the fields that follow it under -o.
static const char *cut_reason(char *reason) {
  static const char *const ends[] = {
      " Comment=", " Extra=", " InstanceId=", " ReservationName="};
  for (size_t i = 0; i < GKG_COUNT(ends); ++i) {
    char *end = strstr(reason, ends[i]);
    if (end) {
      *end = '\0';
    }
  }
  char *signature = strrchr(reason, '[');
  if (signature && signature > reason && strchr(signature, '@')) {
    signature[-1] = '\0';
  }
  return reason;
}

/// Free text takes the rest of its line, whatever it looks like.
static void read_fields(GkgSlurmRecord *record, char *rest, uint32_t line) {
  while (rest) {
    const size_t length = strnlen(rest, sizeof "Comment=");
    if (starts_with(rest, length, "Reason=")) {
      set_field(record, GKG_SLURM_REASON, cut_reason(strchr(rest, '=') + 1),
                line);
      return;
    }
    if (starts_with(rest, length, "Comment=") ||
        starts_with(rest, length, "Extra=")) {
      return;
    }
    const bool names = starts_record(rest, strnlen(rest, 16));
    char *value = strsep(&rest, " \t");
    const char *key = strsep(&value, "=");
    if (names) {
      set_field(record, GKG_SLURM_NAME, value, line);
    }
    for (size_t i = 0; value && i < GKG_COUNT(keys); ++i) {
      if (gkg_cluster_is(key, keys[i].key)) {
        set_field(record, keys[i].field, value, line);
      }
    }
  }
}

/// The key of a field that the record needs and does not have, or NULL.
static const char *find_missing(const GkgSlurmRecord *record) {
  if (record->is_partition) {
    return !record->text[GKG_SLURM_NODES]   ? "Nodes"
           : !record->text[GKG_SLURM_STATE] ? "State"
                                            : NULL;
  }
  // scontrol prints State after Gres, so a record that has both has all of
  // Gres.
  const bool has_gres =
      record->text[GKG_SLURM_GRES] || record->text[GKG_SLURM_TRES];
  return !has_gres ? "Gres" : !record->text[GKG_SLURM_STATE] ? "State" : NULL;
}

static void end_record(GkgSlurm *slurm, const GkgSlurmRecord *record) {
  const char *name = record->text[GKG_SLURM_NAME];
  const uint32_t line = record->lines[GKG_SLURM_NAME];
  if (!name) {
    return;
  }
  if (strpbrk(name, "[,") || strcmp(name, "DEFAULT") == 0) {
    gkg_cluster_refuse(&slurm->cluster, line,
                       "this is Slurm's configuration, not scontrol's output");
  } else if (find_missing(record)) {
    gkg_cluster_refuse(&slurm->cluster, line,
                       "the record of %.80s has no %s: it is cut short, or is "
                       "not scontrol's whole output",
                       name, find_missing(record));
  }
  gkg_slurm_add(slurm, record);
}

/// A node's record goes on after its state, as far as AllocTRES.
static void check_last(GkgSlurm *slurm, const GkgSlurmRecord *last) {
  const size_t count = slurm->records.count;
  if (count && !last->is_partition && !last->text[GKG_SLURM_TRES_USED] &&
      slurm->records.items[count - 1].text[GKG_SLURM_TRES_USED]) {
    gkg_cluster_refuse(&slurm->cluster, last->lines[GKG_SLURM_NAME],
                       "the last record has no AllocTRES, unlike the one "
                       "before it: the file is cut short");
  }
}

GkgStatus gkg_scontrol_read(const GkgReportInput *input, GkgEmitter *out) {
  GkgSlurm slurm = gkg_slurm_start(input, out);
  const GkgWords lines = gkg_cluster_lines(&slurm.cluster);
  GkgSlurmRecord record = {0};
  bool begun = false;
  for (size_t i = 0; i < lines.count; ++i) {
    char *text = lines.items[i];
    if (starts_record(text, strlen(text))) {
      end_record(&slurm, &record);
      record = (GkgSlurmRecord){.is_partition = *text == 'P' || *text == 'p'};
      begun = true;
    }
    // A prompt's first word is no field.
    if (begun && text[strcspn(text, "= \t")] == '=') {
      read_fields(&record, text, (uint32_t)i + 1);
    }
  }
  check_last(&slurm, &record);
  end_record(&slurm, &record);
  return gkg_slurm_finish(&slurm);
}
