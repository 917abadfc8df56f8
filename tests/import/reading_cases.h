// Tables of inputs, each with what importing it must say.
#ifndef GKG_TESTS_IMPORT_READING_CASES_H
#define GKG_TESTS_IMPORT_READING_CASES_H

#include "import/facts.h"

/// `input` is the text, or after "@" a path under the source folder. Each of
/// `counts` is a number, a space, and text that the facts, the notes or the
/// error hold so many times. An error reads "refused @LINE: MESSAGE; HELP".
typedef struct {
  const char *name;
  const char *input;
  const char *counts[16];
} ReadingCase;

int run_reading_cases(const ReadingCase *cases, size_t count);

#endif
