#include "import/facts.h"

#include "base/text.h"

#include <gkg/import.h>

static const char *shorten(GkgNode node) {
  static const char device[] = "urn:gpukg:device:n1:";
  if (node.kind != GKG_IRI) {
    return node.text;
  }
  if (strncmp(node.text, device, strlen(device)) == 0) {
    return node.text + strlen(device);
  }
  const char *hash = strchr(node.text, '#');
  return hash ? hash + 1 : node.text;
}

static GkgStatus keep_statement(void *context, const GkgStatement *statement,
                                GkgError *error) {
  Imported *imported = context;
  assert_true(statement->line > 0);
  const char *property = shorten(statement->predicate);
  const char *value = shorten(statement->object);
  gkg_buffer_printf(&imported->facts, "%s %s %s;\n",
                    shorten(statement->subject), property, value);
  gkg_buffer_printf(&imported->placed, "%s %s @%u;\n", property, value,
                    statement->line);
  return gkg_buffer_status(&imported->facts, error);
}

static void keep_note(void *context, const char *text) {
  Imported *imported = context;
  gkg_buffer_printf(&imported->notes, "%s\n", text);
}

Imported import_bytes(const char *text, size_t length) {
  Imported imported = {0};
  const GkgReportInput input = {text, length, "report.xml", "n1"};
  const GkgSink sink = {keep_statement, NULL, keep_note, &imported};
  imported.status = gkg_import(&input, &sink, &imported.error);
  return imported;
}

Imported import_text(const char *text) {
  return import_bytes(text, strlen(text));
}

GkgBuffer read_source_file(const char *path) {
  char full[1024];
  snprintf(full, sizeof full, "%s/%s", GKG_SOURCE_DIR, path);
  GkgBuffer bytes = {0};
  GkgError error;
  if (gkg_file_read(full, &bytes, &error) != GKG_OK) {
    gkg_buffer_free(&bytes);
    print_message("%s is absent\n", path);
    skip();
  }
  return bytes;
}

size_t count_text(const GkgBuffer *buffer, const char *part) {
  size_t count = 0;
  for (const char *at = gkg_buffer_text(buffer); (at = strstr(at, part));
       ++at) {
    ++count;
  }
  return count;
}

GkgBuffer imported_outcome(const Imported *got) {
  GkgBuffer said = {0};
  if (got->status == GKG_OK) {
    gkg_buffer_printf(&said, "%s%s", gkg_buffer_text(&got->facts),
                      gkg_buffer_text(&got->notes));
  } else {
    gkg_buffer_printf(&said, "refused @%u: %s; %s", got->error.line,
                      got->error.message, got->error.help);
  }
  return said;
}

void imported_free(Imported *imported) {
  gkg_buffer_free(&imported->facts);
  gkg_buffer_free(&imported->placed);
  gkg_buffer_free(&imported->notes);
}
