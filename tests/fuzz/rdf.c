// Text and RDF.
#include "fuzz/fuzz.h"

#include "base/text.h"
#include "common/paste.h"
#include "io/read.h"
#include "io/write.h"

bool fuzz_text(const Input *input) {
  GkgError error = {0};
  GkgBuffer text = {0};
  gkg_buffer_add(&text, input->data, input->size);
  const bool taken = accepted(gkg_text_decode(&text, "in", &error), &error);
  REQUIRE(!taken || gkg_utf8_valid_length(gkg_buffer_text(&text),
                                          text.length) == text.length);
  gkg_buffer_truncate(&text, 0);
  FILE *stream = stream_to(&text);
  gkg_text_write_safe(stream, input->text);
  fclose(stream);
  REQUIRE(!strpbrk(gkg_buffer_text(&text), "\x1b\r\n"));
  gkg_utf8_repair(&text, input->text);
  REQUIRE(gkg_utf8_valid_length(gkg_buffer_text(&text), text.length) ==
          text.length);
  gkg_buffer_free(&text);
  return taken;
}

static size_t count_lines(const char *text, size_t length) {
  size_t count = 0;
  for (size_t i = 0; i < length; ++i) {
    count += text[i] == '\n';
  }
  return count;
}

/// Tidied text is still UTF-8, and each line keeps its number.
bool fuzz_paste(const Input *input) {
  GkgBuffer text = {0};
  gkg_buffer_add(&text, input->data, input->size);
  gkg_paste_tidy(&text);
  gkg_paste_keep_fenced(&text);
  const char *tidy = gkg_buffer_text(&text);
  REQUIRE(text.length <= input->size && !tidy[text.length]);
  REQUIRE(gkg_utf8_valid_length(tidy, text.length) == text.length);
  REQUIRE(count_lines(tidy, text.length) ==
          count_lines(input->data, input->size));
  gkg_buffer_free(&text);
  return true;
}

typedef struct {
  GkgTerms *terms;
  GKG_VECTOR(GkgQuad) quads;
} Dataset;

/// Every blank node becomes the same one, as a reader may change the labels.
static GkgStatus add_quad(void *context, const GkgStatement *statement,
                          GkgError *error) {
  Dataset *dataset = context;
  const GkgNode nodes[] = {statement->subject, statement->predicate,
                           statement->object, statement->graph};
  const GkgNode blank = {GKG_BLANK, "b", 1};
  GkgTerm terms[GKG_COUNT(nodes)];
  GKG_TRY(require_statement(NULL, statement, error));
  for (size_t i = 0; i < GKG_COUNT(nodes); ++i) {
    GKG_TRY(gkg_terms_add(dataset->terms,
                          nodes[i].kind == GKG_BLANK ? blank : nodes[i],
                          &terms[i], error));
  }
  return GKG_PUSH(dataset->quads, error,
                  (GkgQuad){{terms[0], terms[1], terms[2]}, terms[3]});
}

/// Appends what `input` says as TriG, whose text depends on the quads alone.
static bool convert(GkgRdfInput input, GkgBuffer *trig) {
  static const GkgPrefix prefixes[] = {{"", "x:"}, {"xsd", GKG_NS_XSD}};
  GkgError error = {0};
  Dataset dataset = {gkg_terms_new()};
  const GkgSink sink = {add_quad, .context = &dataset};
  input.base = "http://base.example/folder/file";
  const bool taken = accepted(gkg_rdf_read(&input, &sink, &error), &error);
  if (taken) {
    FILE *stream = stream_to(trig);
    REQUIRE_OK(gkg_rdf_write(dataset.terms, dataset.quads.items,
                             dataset.quads.count, GKG_SYNTAX_TRIG,
                             (GkgPrefixes){prefixes, GKG_COUNT(prefixes)},
                             stream, &error),
               error);
    fclose(stream);
  }
  gkg_terms_free(dataset.terms);
  free(dataset.quads.items);
  return taken;
}

/// What is read can be written, and reads back the same.
bool fuzz_rdf(const Input *input) {
  GkgBuffer first = {0};
  GkgBuffer second = {0};
  (void)gkg_rdf_recognise(input->data, input->size);
  if (!convert((GkgRdfInput){input->data, input->size, input->variant},
               &first)) {
    return false;
  }
  if (!convert((GkgRdfInput){gkg_buffer_text(&first), first.length, "out",
                             .syntax = GKG_SYNTAX_TRIG},
               &second)) {
    broken("what was written can be read", gkg_buffer_text(&first));
  }
  require_same(&first, &second);
  return true;
}

/// The direct path agrees with the general one, which a space at the end of
/// each line forces.
bool fuzz_lines(const Input *input) {
  GkgBuffer spaced = {0};
  for (const char *at = input->text; at < input->text + input->size; ++at) {
    gkg_buffer_add(&spaced, " ", *at == '\n');
    gkg_buffer_add_char(&spaced, *at);
  }
  GkgBuffer direct = {0};
  GkgBuffer general = {0};
  GkgRdfInput lines = {input->data, input->size, "in", NULL, GKG_SYNTAX_NQUADS};
  const bool taken = convert(lines, &direct);
  lines.text = gkg_buffer_text(&spaced);
  lines.length = spaced.length;
  REQUIRE(convert(lines, &general) == taken);
  require_same(&direct, &general);
  gkg_buffer_free(&spaced);
  return taken;
}
