// What precedes a kernel's message in dmesg, the journal, syslog and kmsg.
#ifndef GKG_IMPORT_LOG_LINE_H
#define GKG_IMPORT_LOG_LINE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum {
  GKG_LOG_UNTIMED,  ///< No time, or the time since boot.
  GKG_LOG_YEARLESS, ///< `time` only orders lines, within one year.
  GKG_LOG_LOCAL,    ///< Read as UTC, for want of a zone.
  GKG_LOG_ZONED,
} GkgLogClock;

typedef struct {
  GkgLogClock clock;
  int64_t time;
  char host[256]; ///< Empty when it names none.
  bool foreign;   ///< A program wrote it, not the kernel.
} GkgLogLine;

/// Reads the part of the line `text` before `message`.
GkgLogLine gkg_log_line_read(const char *text, const char *message);

/// Whether `line` starts as the lines of a kernel log do.
bool gkg_log_line_recognise(const char *line);

#endif
