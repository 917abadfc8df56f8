// Fuzz targets: each gives any bytes to one parser, and aborts if a property of
// the result does not hold. libFuzzer and test_replay.c both run them.
#ifndef GKG_TESTS_FUZZ_H
#define GKG_TESTS_FUZZ_H

#include "base/buffer.h"
#include "fleet/policy.h"
#include "fleet/report.h"

#include <stdlib.h>

typedef struct {
  const char *data; ///< Nothing follows it, so an overrun is caught.
  size_t size;
  const char *text;    ///< The same bytes, and a NUL.
  const char *variant; ///< The target's.
} Input;

/// Returns whether the parser accepted the input.
typedef bool Fuzz(const Input *input);

typedef enum { ANY_BYTES, UTF8_ONLY } Encoding;

typedef struct {
  const char *name; ///< NULL ends the table.
  Fuzz *run;
  Encoding encoding; ///< What the parser's callers promise it.
  /// Patterns within the repository, with spaces between them: the files whose
  /// quoted strings make the dictionary, and the seeds that are not in
  /// seeds/NAME. The second may be NULL.
  const char *words, *seeds;
  const char *variant; ///< For a function that serves several targets.
} Target;

extern const Target targets[];

/// NULL if there is none.
const Target *target_find(const char *name);

bool target_run(const Target *target, const void *data, size_t size);

/// Changes `text`, which is not empty, within `room` bytes. Returns its size.
size_t mutate_text(char *text, size_t size, size_t room, uint64_t seed);

Fuzz fuzz_text, fuzz_paste, fuzz_json, fuzz_lines, fuzz_rdf;
Fuzz fuzz_sparql, fuzz_regex, fuzz_rules;
Fuzz fuzz_report, fuzz_codec, fuzz_backup;
Fuzz fuzz_options, fuzz_job_file, fuzz_selector, fuzz_wire, fuzz_figures;
Fuzz fuzz_kernel, fuzz_model;
Fuzz fuzz_question, fuzz_admission, fuzz_check, fuzz_http;
Fuzz fuzz_cache, fuzz_channel, fuzz_sysfs, fuzz_reply, fuzz_bundle;

// What the targets share.

_Noreturn void broken(const char *property, const char *detail);

#define REQUIRE(condition)                                                     \
  ((condition) ? (void)0 : broken(#condition, __func__))

/// Aborts with the message in `error`, a GkgError, unless `call` succeeds.
#define REQUIRE_OK(call, error)                                                \
  ((call) == GKG_OK ? (void)0 : broken(#call, (error).message))

/// Requires the same bytes in both, and frees them.
void require_same(GkgBuffer *left, GkgBuffer *right);

/// Requires UTF-8 without an escape, and frees it.
void require_safe_to_show(GkgBuffer *shown);

/// Whether `status` is GKG_OK. Any other must blame the input or a limit, and
/// have a message in `error`, which started as {0}.
bool accepted(GkgStatus status, const GkgError *error);

/// Requires a statement that RDF can hold. It fits a GkgSink, whose context is
/// NULL or a GkgBuffer that gets the statement as a line.
GkgStatus require_statement(void *lines, const GkgStatement *statement,
                            GkgError *error);

void require_json(const GkgBuffer *text);

/// A stream that appends to `text` by the time that it is closed.
FILE *stream_to(GkgBuffer *text);

/// Where `name` lies in a folder that is removed when the process exits.
const char *scratch_path(const char *name, GkgBuffer *path);

void write_file(const char *path, const void *data, size_t size);

/// The built-in policy, read once.
const GkgPolicy *shared_policy(void);

#endif
