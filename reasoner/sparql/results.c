#include "sparql/results.h"

#include <errno.h>

enum { WRITE_SIZE = 1 << 16 };

static const struct {
  void (*write_rows)(const GkgAnswer *answer, GkgOutput *output);
  const char *boolean; ///< A format for "true" or "false".
} formats[] = {
    [GKG_RESULTS_TABLE] = {gkg_results_table, "%s\n"},
    [GKG_RESULTS_JSON] = {gkg_results_json, "{\"head\":{},\"boolean\":%s}\n"},
    [GKG_RESULTS_XML] = {gkg_results_xml, GKG_XML_RESULTS_START
                         "<head/>\n<boolean>%s</boolean>\n</sparql>\n"},
    [GKG_RESULTS_CSV] = {gkg_results_csv, "%s\r\n"},
    [GKG_RESULTS_TSV] = {gkg_results_tsv, "%s\n"},
    [GKG_RESULTS_SPREADSHEET] = {gkg_results_spreadsheet, "%s\r\n"},
};

static bool is_writable(const GkgOutput *output) {
  return !output->failure && !output->text.failed;
}

static void write_text(GkgOutput *output) {
  GkgBuffer *text = &output->text;
  errno = 0;
  if (is_writable(output) && (fwrite(gkg_buffer_text(text), 1, text->length,
                                     output->stream) != text->length ||
                              fflush(output->stream) != 0)) {
    output->failure = errno ? errno : EIO;
  }
  gkg_buffer_truncate(text, 0);
}

bool gkg_output_drain(GkgOutput *output) {
  if (output->text.length >= WRITE_SIZE) {
    write_text(output);
  }
  return is_writable(output);
}

GkgStatus gkg_output_finish(GkgOutput *output, GkgError *error) {
  write_text(output);
  const GkgStatus status =
      output->failure
          ? GKG_FAIL(error, GKG_IO_FAILED, "cannot write the answer: %s",
                     strerror(output->failure))
          : gkg_buffer_status(&output->text, error);
  gkg_buffer_free(&output->text);
  return status;
}

GkgStatus gkg_results_write(const GkgAnswer *answer, GkgResults format,
                            FILE *stream, GkgError *error) {
  if ((size_t)format >= GKG_COUNT(formats)) {
    return GKG_FAIL(error, GKG_BAD_INPUT, "unknown format for results");
  }
  if (format == GKG_RESULTS_XML) {
    GKG_TRY(gkg_results_check_xml(answer, error));
  }
  GkgOutput output = {.stream = stream};
  if (answer->query->form == GKG_FORM_ASK) {
    gkg_buffer_printf(&output.text, formats[format].boolean,
                      answer->height ? "true" : "false");
  } else {
    formats[format].write_rows(answer, &output);
  }
  return gkg_output_finish(&output, error);
}
