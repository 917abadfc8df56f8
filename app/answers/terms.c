// Notes on misspelled terms.
#include "actions/lookup.h"
#include "answers/question.h"
#include "base/ascii.h"
#include "common/nearest.h"

enum { MOST_NOTES = 5 };

static size_t string_length(const char *text) {
  const size_t quotes = text[1] == text[0] && text[2] == text[0] ? 3 : 1;
  size_t at = quotes;
  while (text[at] && strncmp(text + at, text, quotes) != 0) {
    at += text[at] == '\\' && text[at + 1] ? 2 : 1;
  }
  return text[at] ? at + quotes : at;
}

/// The length of the comment, string, IRI, name or other byte at `text`.
static size_t token_length(const char *text) {
  if (*text == '#') {
    return strcspn(text, "\r\n");
  }
  if (*text == '"' || *text == '\'') {
    return string_length(text);
  }
  if (*text == '<') {
    const size_t end = 1 + strcspn(text + 1, "<>\" \t\r\n");
    return text[end] == '>' ? end + 1 : 1;
  }
  const size_t name = strspn(text, "abcdefghijklmnopqrstuvwxyz0123456789_:-"
                                   "ABCDEFGHIJKLMNOPQRSTUVWXYZ");
  return name ? name : 1;
}

static GkgStatus found_one(void *found, GkgTriple triple) {
  (void)triple;
  *(bool *)found = true;
  return GKG_STOP;
}

static GkgStatus occurs(GkgGraph *graph, const char *iri, bool *found,
                        GkgError *error) {
  GkgTerm term = GKG_ANY;
  GKG_TRY(gkg_graph_term(graph, gkg_node_iri(iri), &term, error));
  const GkgTriple patterns[] = {
      {.subject = term}, {.predicate = term}, {.object = term}};
  for (size_t i = 0; i < GKG_COUNT(patterns) && !*found; ++i) {
    GKG_TRY(gkg_graph_match(graph, patterns[i], GKG_FACTS_ALL, found_one, found,
                            error));
  }
  return GKG_OK;
}

static GkgStatus find_nearest(GkgGraph *graph, GkgNearest *nearest,
                              GkgError *error) {
  GkgArena arena = {0};
  GkgLookup lookup = {graph, &arena, error};
  const GkgTermList terms = gkg_lookup_subjects(
      &lookup, GKG_NS_RDFS "isDefinedBy", gkg_lookup_term(&lookup, GPU("")));
  for (size_t i = 0; i < terms.count; ++i) {
    const char *iri = gkg_graph_node(graph, terms.items[i]).text;
    if (gkg_text_starts(iri, GPU(""))) {
      gkg_nearest_offer(nearest, iri + strlen(GPU("")));
    }
  }
  const GkgStatus status = gkg_lookup_finish(&lookup);
  gkg_arena_free(&arena);
  return status;
}

static GkgStatus note_term(GkgGraph *graph, const char *iri, const char *place,
                           GkgOutput notes, GkgError *error) {
  GkgNearest nearest = {iri + strlen(GPU(""))};
  GKG_TRY(find_nearest(graph, &nearest, error));
  gkg_output_text(
      notes, GKG_STYLE_PLAIN,
      "note: %s names gpu:%s, which is in neither the ontology nor the facts",
      place, nearest.typed);
  if (nearest.word[0]) {
    gkg_output_text(notes, GKG_STYLE_PLAIN, "; did you mean gpu:%s?",
                    nearest.word);
  }
  gkg_output_newline(notes);
  return GKG_OK;
}

GkgStatus gkg_terms_note_unknown(GkgGraph *graph, const char *text,
                                 const char *place, GkgOutput notes,
                                 GkgError *error) {
  size_t count = 0;
  while (*text && count < MOST_NOTES) {
    const size_t length = token_length(text);
    char iri[128];
    if (length > 4 && strncmp(text, "gpu:", 4) == 0 &&
        length - 4 < sizeof iri - strlen(GPU(""))) {
      bool found = false;
      snprintf(iri, sizeof iri, GPU("%.*s"), (int)length - 4, text + 4);
      GKG_TRY(occurs(graph, iri, &found, error));
      if (!found) {
        ++count;
        GKG_TRY(note_term(graph, iri, place, notes, error));
      }
    }
    text += length;
  }
  return GKG_OK;
}
