// Imports a report and keeps what came of it as text.
#ifndef GKG_TESTS_IMPORT_FACTS_H
#define GKG_TESTS_IMPORT_FACTS_H

#include "base/buffer.h"
#include "check.h"

typedef struct {
  GkgStatus status;
  GkgError error;
  GkgBuffer facts;  ///< "KEY property value;" with namespaces left off.
  GkgBuffer placed; ///< "property value @line;"
  GkgBuffer notes;
} Imported;

/// The host is n1, and the file report.xml.
Imported import_bytes(const char *text, size_t length);
Imported import_text(const char *text);

/// Skips the test when `path`, under the source folder, is absent.
GkgBuffer read_source_file(const char *path);

size_t count_text(const GkgBuffer *buffer, const char *part);
/// The facts and notes, or "refused @LINE: MESSAGE; HELP". The caller frees it.
GkgBuffer imported_outcome(const Imported *got);

void imported_free(Imported *imported);

#define assert_fact(imported, part)                                            \
  assert_contains(gkg_buffer_text(&(imported).facts), part)
#define assert_facts(imported, part, count)                                    \
  assert_int_equal(count_text(&(imported).facts, part), count)

#endif
