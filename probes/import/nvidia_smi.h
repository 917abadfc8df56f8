// The output of nvidia-smi. Each form that describes cards becomes the elements
// of `nvidia-smi -q -x`, so that one set of code turns them into facts.
#ifndef GKG_IMPORT_NVIDIA_SMI_H
#define GKG_IMPORT_NVIDIA_SMI_H

#include "base/vector.h"
#include "common/identity.h"
#include "common/xml.h"
#include "import/reading.h"

#include <gkg/import.h>

#define GKG_SMI_NO_HANDLE "Unable to determine the device handle for "
#define GKG_SMI_HOW_TO_SAVE                                                    \
  "on the GPU host, run: nvidia-smi -q -x > \"$(hostname -s).xml\""

bool gkg_smi_recognise(const char *text, size_t length);
GKG_NODISCARD GkgStatus gkg_smi_read(const GkgReportInput *input,
                                     GkgEmitter *out);

/// The other forms: -q, the table, CSV, -L and topo -m.
bool gkg_smi_recognise_query(const char *text, size_t length);
GKG_NODISCARD GkgStatus gkg_smi_read_query(const GkgReportInput *input,
                                           GkgEmitter *out);
bool gkg_smi_recognise_table(const char *text, size_t length);
GKG_NODISCARD GkgStatus gkg_smi_read_table(const GkgReportInput *input,
                                           GkgEmitter *out);
bool gkg_smi_recognise_csv(const char *text, size_t length);
GKG_NODISCARD GkgStatus gkg_smi_read_csv(const GkgReportInput *input,
                                         GkgEmitter *out);
bool gkg_smi_recognise_list(const char *text, size_t length);
GKG_NODISCARD GkgStatus gkg_smi_read_list(const GkgReportInput *input,
                                          GkgEmitter *out);
bool gkg_smi_recognise_topology(const char *text, size_t length);
GKG_NODISCARD GkgStatus gkg_smi_read_topology(const GkgReportInput *input,
                                              GkgEmitter *out);

/// nvidia-smi's complaints, and CSV without a header. Each gets an error that
/// says what to do.
bool gkg_smi_recognise_complaint(const char *text, size_t length);
GKG_NODISCARD GkgStatus gkg_smi_refuse_complaint(const GkgReportInput *input,
                                                 GkgEmitter *out);
bool gkg_smi_recognise_rows(const char *text, size_t length);
GKG_NODISCARD GkgStatus gkg_smi_refuse_rows(const GkgReportInput *input,
                                            GkgEmitter *out);

/// One card. An identifier that is missing, masked or shared is empty.
typedef struct {
  const GkgXml *element; ///< NULL for a card that only a complaint names.
  uint32_t line;
  uint32_t unreachable_line; ///< Of that complaint, or 0.
  const char *index;         ///< As printed; NULL where the form has none.
  char uuid[GKG_UUID_SIZE];
  char address[GKG_PCI_SIZE];
} GkgSmiCard;

/// What nvidia-smi printed at one time. Any element may be NULL.
typedef struct {
  const GkgXml *timestamp, *driver, *cuda, *attached;
  uint32_t line;
  bool timed;
  int64_t time;
  GKG_VECTOR(GkgSmiCard) cards;
} GkgSmiSnapshot;

/// The snapshots of one input, of which the latest is kept.
typedef struct {
  const GkgReportInput *input;
  GkgEmitter *out;
  GkgArena arena;  ///< Holds the elements.
  char format[40]; ///< For the report node.
  GkgSmiSnapshot latest, reading;
  size_t count; ///< Of finished snapshots.
} GkgSmiLog;

/// Names the format and adds each report in the input to `log`.
typedef GkgStatus (*GkgSmiParser)(GkgSmiLog *log);

GKG_NODISCARD GkgStatus gkg_smi_parse_xml(GkgSmiLog *log);

/// Adds a report. Beyond nvidia-smi's own elements, `root` may hold a
/// `complaint` for each line about a card that could not be opened.
GKG_NODISCARD GkgStatus gkg_smi_log_add(GkgSmiLog *log, const GkgXml *root);

/// Runs `parse` and settles the latest snapshot.
GKG_NODISCARD GkgStatus gkg_smi_log_read(GkgSmiLog *log, GkgSmiParser parse);
void gkg_smi_log_free(GkgSmiLog *log);

/// Sends the facts of the latest snapshot that `parse` finds.
GKG_NODISCARD GkgStatus gkg_smi_read_with(const GkgReportInput *input,
                                          GkgEmitter *out, GkgSmiParser parse);

/// Fails unless the caller named the host, which nvidia-smi never does.
GKG_NODISCARD GkgStatus gkg_smi_require_host(const GkgReportInput *input,
                                             GkgError *error);

/// Whether `element` is there and holds a value, not N/A or an error's name.
bool gkg_smi_has_value(const GkgXml *element);

/// Whether `element` is there and holds `text`, in any case.
bool gkg_smi_says(const GkgXml *element, const char *text);

/// The first element with a value among `paths`, which end with NULL.
const GkgXml *gkg_smi_find_value(const GkgXml *parent,
                                 const char *const *paths);

/// The memory section of a card or slice, under any of its names, or NULL.
const GkgXml *gkg_smi_find_memory(const GkgXml *device);

/// Reads a number followed by `unit`, in thousandths. False when there is no
/// value; a value that is no such number also fails `out`.
bool gkg_smi_read_number(GkgEmitter *out, const GkgXml *element,
                         const char *unit, int64_t *thousandths);
bool gkg_smi_read_count(GkgEmitter *out, const GkgXml *element,
                        uint64_t *count);

/// Reads "Fri Aug  4 11:44:30 2023" as UTC, since it names no zone.
bool gkg_smi_read_time(const char *text, int64_t *seconds);

/// Sends a boolean that cites `line`.
void gkg_smi_emit_flag(GkgEmitter *out, const char *device,
                       const char *property, uint32_t line, bool value);

/// Sends a card's faults and throttling. Gives a line that shows that its
/// health was checked, or 0.
uint32_t gkg_smi_emit_health(GkgEmitter *out, const char *device,
                             const GkgSmiCard *card);

#endif
