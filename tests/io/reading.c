#include "io/reading.h"

static GkgStatus on_statement(void *context, const GkgStatement *statement,
                              GkgError *error) {
  static const GkgPrefix known[] = {
      {"", "x:"}, {"rdf", GKG_NS_RDF}, {"xsd", GKG_NS_XSD}};
  Reading *reading = context;
  const GkgNode nodes[] = {statement->subject, statement->predicate,
                           statement->object, statement->graph};
  GkgTerm terms[4] = {0};
  gkg_buffer_printf(&reading->lines, "%u", statement->line);
  for (size_t i = 0; i < 4 && nodes[i].kind; ++i) {
    gkg_buffer_add_char(&reading->lines, ' ');
    gkg_spell_turtle(&reading->lines, nodes[i], (GkgPrefixes){known, 3});
    GKG_TRY(gkg_terms_add(reading->terms, nodes[i], &terms[i], error));
  }
  gkg_buffer_add_char(&reading->lines, '\n');
  return GKG_PUSH(reading->quads, error,
                  (GkgQuad){{terms[0], terms[1], terms[2]}, terms[3]});
}

static GkgStatus on_prefix(void *context, const char *name, const char *iri,
                           GkgError *error) {
  Reading *reading = context;
  gkg_buffer_printf(&reading->prefixes, "%s=%s\n", name, iri);
  return gkg_buffer_status(&reading->prefixes, error);
}

Reading read_bytes(const char *text, size_t length, const char *name,
                   GkgSyntax syntax) {
  Reading reading = {.terms = gkg_terms_new()};
  char *copy = malloc(length ? length : 1);
  if (!copy || !reading.terms) {
    abort();
  }
  memcpy(copy, text, length);
  const GkgRdfInput input = {copy, length, name, BASE, syntax};
  const GkgSink sink = {on_statement, on_prefix, NULL, &reading};
  reading.status = gkg_rdf_read(&input, &sink, &reading.error);
  free(copy);
  return reading;
}

Reading read_text(const char *text, GkgSyntax syntax) {
  return read_bytes(text, strlen(text), "input", syntax);
}

void reading_free(Reading *reading) {
  gkg_buffer_free(&reading->lines);
  gkg_buffer_free(&reading->prefixes);
  gkg_terms_free(reading->terms);
  free(reading->quads.items);
}

void assert_reads(const char *text, GkgSyntax syntax, const char *expected) {
  Reading reading = read_text(text, syntax);
  assert_ok(reading.status, reading.error);
  GkgBuffer found = {0};
  GkgBuffer line = {0};
  gkg_buffer_printf(&found, "\n%s", gkg_buffer_text(&reading.lines));
  for (const char *at = expected; *at; at += line.length - 1) {
    gkg_buffer_truncate(&line, 0);
    gkg_buffer_printf(&line, "\n%.*s\n", (int)strcspn(at, "\n"), at);
    assert_contains(found.data, line.data);
  }
  if (reading.lines.length != strlen(expected)) {
    fail_msg("expected only:\n%sbut found:%s", expected, found.data);
  }
  gkg_buffer_free(&line);
  gkg_buffer_free(&found);
  reading_free(&reading);
}

void assert_refused(const char *text, GkgSyntax syntax, uint32_t line,
                    const char *cause) {
  Reading reading = read_text(text, syntax);
  const GkgError *error = &reading.error;
  if (reading.status != GKG_BAD_INPUT || error->line != line ||
      !strstr(error->message, cause) || !error->help[0]) {
    fail_msg("%.300s\ngave status %d at line %u: %s", text, reading.status,
             error->line, error->message);
  }
  assert_string_equal(error->file, "input");
  reading_free(&reading);
}

char *written(const Reading *reading, GkgSyntax syntax, GkgPrefixes prefixes) {
  char *text = NULL;
  size_t length = 0;
  FILE *stream = open_memstream(&text, &length);
  GkgError error;
  assert_ok(gkg_rdf_write(reading->terms, reading->quads.items,
                          reading->quads.count, syntax, prefixes, stream,
                          &error),
            error);
  fclose(stream);
  return text;
}

void repeat(GkgBuffer *out, const char *text, size_t count) {
  for (size_t i = 0; i < count; ++i) {
    gkg_buffer_add_text(out, text);
  }
}
