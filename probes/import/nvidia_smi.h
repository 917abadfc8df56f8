// The output of `nvidia-smi -q -x`.
#ifndef GKG_IMPORT_NVIDIA_SMI_H
#define GKG_IMPORT_NVIDIA_SMI_H

#include "base/vector.h"
#include "common/emit.h"
#include "common/identity.h"
#include "common/xml.h"

#include <gkg/import.h>

#define GKG_SMI_HOW_TO_SAVE                                                    \
  "on the GPU host, run: nvidia-smi -q -x > \"$(hostname -s).xml\""

bool gkg_smi_recognise(const char *text, size_t length);
GKG_NODISCARD GkgStatus gkg_smi_read(const GkgReportInput *input,
                                     GkgEmitter *out);

/// nvidia-smi's tables and complaints, which get an error that says what to do.
bool gkg_smi_recognise_text(const char *text, size_t length);
GKG_NODISCARD GkgStatus gkg_smi_refuse_text(const GkgReportInput *input,
                                            GkgEmitter *out);

/// One card. An identifier that is missing, masked or shared is empty.
typedef struct {
  const GkgXml *element; ///< NULL for a card that only a complaint names.
  uint32_t line;
  uint32_t unreachable_line; ///< Of that complaint, or 0.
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

/// Finds the latest snapshot in the input. Its elements live in `arena`; the
/// caller frees its cards, after a failure too.
GKG_NODISCARD GkgStatus gkg_smi_find_latest(const GkgReportInput *input,
                                            GkgArena *arena, GkgEmitter *out,
                                            GkgSmiSnapshot *latest);

/// Whether `element` is there and holds a value, not N/A or an error's name.
bool gkg_smi_has_value(const GkgXml *element);

/// Reads a number followed by `unit`, in thousandths. False when there is no
/// value; a value that is no such number also fails `out`.
bool gkg_smi_read_number(GkgEmitter *out, const GkgXml *element,
                         const char *unit, int64_t *thousandths);

/// Reads "Fri Aug  4 11:44:30 2023" as UTC, since it names no zone.
bool gkg_smi_read_time(const char *text, int64_t *seconds);

#endif
