// The readers of rocm-smi, clinfo, DCGM and kernel logs, and what they share.
#ifndef GKG_IMPORT_TOOL_H
#define GKG_IMPORT_TOOL_H

#include "base/tuples.h"
#include "base/vector.h"
#include "common/identity.h"
#include "import/reading.h"

#include <gkg/import.h>

bool gkg_rocm_recognise(const char *text, size_t length);
GKG_NODISCARD GkgStatus gkg_rocm_read(const GkgReportInput *input,
                                      GkgEmitter *out);

bool gkg_clinfo_recognise(const char *text, size_t length);
GKG_NODISCARD GkgStatus gkg_clinfo_read(const GkgReportInput *input,
                                        GkgEmitter *out);

bool gkg_dcgm_recognise(const char *text, size_t length);
GKG_NODISCARD GkgStatus gkg_dcgm_read(const GkgReportInput *input,
                                      GkgEmitter *out);

bool gkg_kernel_log_recognise(const char *text, size_t length);
GKG_NODISCARD GkgStatus gkg_kernel_log_read(const GkgReportInput *input,
                                            GkgEmitter *out);

/// One reading of one input. A failure stays in `out->status`, so the functions
/// below return "" or false after one, and the reader checks once at the end.
typedef struct {
  const GkgReportInput *input;
  GkgEmitter *out;
  const char *format;  ///< For the report node.
  const char *command; ///< Saves a usable report.
  GkgArena arena;
  size_t offset;  ///< Of the next line.
  GkgBuffer line; ///< The current one. `out->line` is its number.
  bool line_ended;
} GkgTool;

/// Releases `tool`, and returns how the reading went.
GKG_NODISCARD GkgStatus gkg_tool_finish(GkgTool *tool);

/// Refuses the input at the current line, naming the command to run.
GKG_PRINTF(2) void gkg_tool_refuse(GkgTool *tool, const char *format, ...);

/// The next line, trimmed, without colour codes and with plain spaces; NULL at
/// the end. The caller may change it, until the next call.
char *gkg_tool_next_line(GkgTool *tool);

/// Appends the remaining lines, cleaned in the same way.
void gkg_tool_take_lines(GkgTool *tool, GkgBuffer *text);

/// Whether some line of `text` starts with `start`, after any indentation.
bool gkg_tool_has_line(const char *text, size_t length, const char *start);

/// These return text that lives as long as `tool`.
const char *gkg_tool_copy(GkgTool *tool, const char *text, size_t length);
GKG_PRINTF(2)
const char *gkg_tool_format(GkgTool *tool, const char *format, ...);
const char *gkg_tool_name(GkgTool *tool, const char *kind, const char *host,
                          const char *key);

/// Numbers pairs of texts in their order of arrival in `seen`, which starts as
/// {.width = GKG_TOOL_PAIR}. GKG_NOT_FOUND after a failure.
enum { GKG_TOOL_PAIR = 4 };
uint32_t gkg_tool_number_pair(GkgTool *tool, GkgTuples *seen, const char *first,
                              const char *second);

/// `named` unless it is empty, else the caller's host. Refuses the input if
/// there is neither.
const char *gkg_tool_host(GkgTool *tool, const char *named);

/// Sends the host and its report. `time` is NULL when it is not known.
void gkg_tool_emit_host(GkgTool *tool, const char *host, const int64_t *time);

/// Sends a device's class, host and identifiers, any of which may be empty, and
/// returns its IRI. `key` names it when it has none.
const char *gkg_tool_emit_device(GkgTool *tool, const char *type,
                                 const char *host, const char *uuid,
                                 const char *address, const char *key);

/// Sends that `device` raised Xid `code`, and returns the event's IRI. `source`
/// tells the event from the host's others with that code.
const char *gkg_tool_emit_xid(GkgTool *tool, const char *host,
                              const char *device, const char *source,
                              uint32_t code);

#endif
