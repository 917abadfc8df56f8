// Random datasets come back from every syntax, up to their blank labels.
#include "base/hash.h"
#include "io/reading.h"
#include "io/world.h"

#define RDF(local) "<" GKG_NS_RDF local ">"
#define TYPED(text, type) "\"" text "\"^^<" GKG_NS_XSD type ">"

// Datatypes, in the N-Triples parser that only this test uses.
// NOLINTNEXTLINE(bugprone-reserved-identifier)
RAPTOR_LEAKS("raptor_new_uri_from_counted_string")

static const GkgPrefix known[] = {
    {"xsd", GKG_NS_XSD}, {"rdf", GKG_NS_RDF}, {"", "http://base.example/dir/"}};
static const GkgPrefixes prefixes = {known, GKG_COUNT(known)};

static const char *const iris[] = {"<http://base.example/dir/a:b>",
                                   "<http://base.example/dir//x>",
                                   "<http://base.example/dir/>",
                                   "<http://base.example/dir/0:3b:00.0>",
                                   "<http://base.example/dir/a.>",
                                   "<http://base.example/dir/%41%>",
                                   "<http://base.example/dir/../a>",
                                   "<urn:\\u00E9\\u0085>",
                                   (RDF("nil")),
                                   (RDF("type"))};

static const char *const literals[] = {TYPED("1.5", "double"),
                                       TYPED("1", "double"),
                                       TYPED("1e0", "double"),
                                       TYPED("NaN", "double"),
                                       TYPED("-INF", "double"),
                                       TYPED("1", "decimal"),
                                       TYPED("1.", "decimal"),
                                       TYPED(".10", "decimal"),
                                       TYPED("+01", "integer"),
                                       TYPED(" 1", "integer"),
                                       TYPED("1", "boolean"),
                                       TYPED("true", "boolean"),
                                       "\"\"",
                                       "\"a\\u0000b\"",
                                       "\"\\\"\\\"\\\"'\\\\\"",
                                       "\"a\\r\\n\\t\\b\"@en-gb",
                                       "\"\\U0001F600\\u009B\""};

static void add_resource(GkgBuffer *text, uint64_t *seed, uint32_t blanks) {
  if (random_below(seed, 4)) {
    gkg_buffer_printf(text, "_:b%u ", random_below(seed, blanks));
  } else {
    gkg_buffer_printf(text, "%s ", PICK(seed, iris));
  }
}

static void add_object(GkgBuffer *text, uint64_t *seed, uint32_t blanks) {
  if (random_below(seed, 3)) {
    add_resource(text, seed, blanks);
  } else {
    gkg_buffer_printf(text, "%s ", PICK(seed, literals));
  }
}

/// Lists are made of the same blank nodes as the rest, so that many end up
/// shared, forked, circular or with further properties.
static Reading random_dataset(uint64_t *seed, bool with_graphs) {
  const uint32_t blanks = 1 + random_below(seed, 40);
  GkgBuffer text = {0};
  for (uint32_t left = 1 + random_below(seed, 14); left; --left) {
    if (with_graphs && !random_below(seed, 3)) {
      add_resource(&text, seed, blanks);
    }
    gkg_buffer_add_text(&text, "{ ");
    add_resource(&text, seed, blanks);
    gkg_buffer_printf(&text, "%s ", PICK(seed, iris));
    uint32_t cell = random_below(seed, blanks);
    const uint32_t cells = random_below(seed, 4) ? 0 : random_below(seed, 12);
    for (uint32_t i = 0; i < cells; ++i, ++cell) {
      gkg_buffer_printf(&text, "_:b%u . _:b%u " RDF("first") " ", cell, cell);
      add_object(&text, seed, blanks);
      gkg_buffer_add_text(&text, "; " RDF("rest") " ");
    }
    if (cells && random_below(seed, 3)) {
      gkg_buffer_add_text(&text, "()");
    } else {
      add_object(&text, seed, blanks);
    }
    gkg_buffer_add_text(&text, "}\n");
  }
  Reading reading = read_text(text.data, GKG_SYNTAX_TRIG);
  assert_ok(reading.status, reading.error);
  gkg_buffer_free(&text);
  return reading;
}

/// A hash of the set of quads that ignores blank labels: each node is coloured
/// by its neighbours, again and again.
static uint64_t fingerprint(const Reading *reading) {
  enum { MOST_TERMS = 512, ROUNDS = 16 };
  const size_t terms = reading->terms->data.count;
  assert_in_range(terms, 1, MOST_TERMS);
  GkgTuples set = {.width = 4};
  for (size_t i = 0; i < reading->quads.count; ++i) {
    const GkgQuad *quad = &reading->quads.items[i];
    const uint32_t row[] = {quad->triple.subject, quad->triple.predicate,
                            quad->triple.object, quad->graph};
    GkgError error;
    assert_ok(gkg_tuples_add(&set, row, NULL, &error), error);
  }
  uint64_t colours[MOST_TERMS] = {0};
  for (GkgTerm term = 1; term < terms; ++term) {
    GkgBuffer text = {0};
    if (gkg_terms_kind(reading->terms, term) != GKG_BLANK) {
      gkg_spell_ntriples(&text, gkg_terms_node(reading->terms, term));
    }
    colours[term] = gkg_hash_bytes(gkg_buffer_text(&text), text.length, 0);
    gkg_buffer_free(&text);
  }
  uint64_t total = 0;
  for (int round = 0; round < ROUNDS; ++round) {
    uint64_t next[MOST_TERMS];
    memcpy(next, colours, sizeof next);
    for (uint32_t i = 0; i < set.count; ++i) {
      const uint32_t *row = gkg_tuples_at(&set, i);
      uint64_t hash = 0;
      for (size_t place = 0; place < 4; ++place) {
        hash = gkg_hash_number(hash ^ colours[row[place]]);
      }
      for (size_t place = 0; place < 4; ++place) {
        next[row[place]] += gkg_hash_number(hash + place);
      }
      total += hash;
    }
    memcpy(colours, next, sizeof next);
  }
  gkg_tuples_free(&set);
  return total;
}

static void every_syntax_reads_back_the_same(void **state) {
  (void)state;
  static const GkgSyntax syntaxes[][2] = {
      {GKG_SYNTAX_TURTLE, GKG_SYNTAX_NTRIPLES},
      {GKG_SYNTAX_TRIG, GKG_SYNTAX_NQUADS}};
  uint64_t seed = 3;
  size_t lists = 0;
  for (int round = 0; round < 400; ++round) {
    Reading original = random_dataset(&seed, round % 2);
    for (size_t i = 0; i < 2; ++i) {
      char *text = written(&original, syntaxes[round % 2][i], prefixes);
      Reading again = read_text(text, syntaxes[round % 2][i]);
      if (again.status != GKG_OK ||
          fingerprint(&again) != fingerprint(&original)) {
        fail_msg("%s\nwas written as\n%s", original.lines.data, text);
      }
      lists += strstr(text, "( ") != NULL;
      reading_free(&again);
      free(text);
    }
    reading_free(&original);
  }
  assert_in_range(lists, 40, 400);
}

static void the_output_depends_on_the_set_alone(void **state) {
  (void)state;
  uint64_t seed = 4;
  for (int round = 0; round < 100; ++round) {
    Reading original = random_dataset(&seed, true);
    // Sorted lines number the terms and order the quads in another way.
    char *lines = written(&original, GKG_SYNTAX_NQUADS, prefixes);
    Reading sorted = read_text(lines, GKG_SYNTAX_NQUADS);
    char *first = written(&original, GKG_SYNTAX_TRIG, prefixes);
    char *second = written(&sorted, GKG_SYNTAX_TRIG, prefixes);
    assert_string_equal(first, second);
    free(first);
    free(second);
    free(lines);
    reading_free(&sorted);
    reading_free(&original);
  }
}

static void note_fault(void *faults, raptor_log_message *message) {
  gkg_buffer_printf(faults, "%s\n", message->text);
}

static unsigned char *name_blank(void *context, unsigned char *given) {
  (void)context;
  return given ? given : gkg_raptor_label("unnamed", "");
}

static void count_statement(void *context, raptor_statement *statement) {
  (void)statement;
  gkg_buffer_add_char(context, '.');
}

/// This is the parser that rapper and other Redland programs use.
static void raptor_alone_parses_the_output(void **state) {
  (void)state;
  uint64_t seed = 5;
  for (int round = 0; round < 200; ++round) {
    Reading original = random_dataset(&seed, false);
    const GkgSyntax syntax =
        round % 2 ? GKG_SYNTAX_TURTLE : GKG_SYNTAX_NTRIPLES;
    char *text = written(&original, syntax, prefixes);
    Reading ours = read_text(text, syntax);
    GkgBuffer seen = {0};
    GkgRaptor raptor = {{note_fault, name_blank, count_statement, &seen}};
    GkgError error = {0};
    const GkgStatus status =
        gkg_raptor_parse(&raptor, round % 2 ? "turtle" : "ntriples", BASE, text,
                         strlen(text), &error);
    if (status != GKG_OK || seen.length != ours.quads.count) {
      fail_msg("%s\nin\n%s", gkg_buffer_text(&seen), text);
    }
    gkg_raptor_close(&raptor);
    gkg_buffer_free(&seen);
    free(text);
    reading_free(&ours);
    reading_free(&original);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(every_syntax_reads_back_the_same),
      cmocka_unit_test(the_output_depends_on_the_set_alone),
      cmocka_unit_test(raptor_alone_parses_the_output),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
