#include "answers/transcript.h"

#include "report/json.h"

#include <string.h>

enum { MOST_EXIT_CODE = 125 };

GkgStatus gkg_transcript_end(const GkgTranscript *transcript, FILE *stream,
                             GkgError *error) {
  fputc('\0', stream);
  // clang-format off
  return gkg_json_write(json_pack("{si so so}",
      "exit", transcript->exit_code,
      "notes", gkg_json_text(transcript->notes),
      "afterword", gkg_json_text(transcript->afterword)), stream, error);
  // clang-format on
}

bool gkg_transcript_read(const GkgBuffer *body, GkgTranscript *transcript) {
  const char *start = gkg_buffer_text(body);
  const char *end = memrchr(start, '\0', body->length);
  if (!end) {
    return false;
  }
  *transcript = (GkgTranscript){start, (size_t)(end - start),
                                .ending = json_loads(end + 1, 0, NULL)};
  if (json_unpack(transcript->ending, "{si ss ss}", "exit",
                  &transcript->exit_code, "notes", &transcript->notes,
                  "afterword", &transcript->afterword) == 0 &&
      transcript->exit_code >= 0 && transcript->exit_code <= MOST_EXIT_CODE) {
    return true;
  }
  json_decref(transcript->ending);
  transcript->ending = NULL;
  return false;
}
