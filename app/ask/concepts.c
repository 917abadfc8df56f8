// Questions that the ontology answers: what a term means, and whether two are
// the same.
#include "ask/inquiry.h"

#define DEFINITION "http://www.w3.org/2004/02/skos/core#definition"

static GkgTerm term_of(GkgInquiry *inquiry, const char *iri) {
  return gkg_lookup_term(&inquiry->lookup, iri);
}

static void cite(GkgInquiry *inquiry, const char *text) {
  gkg_inquiry_add(inquiry, &inquiry->response->evidence, text);
}

/// "Label: definition", or NULL for a term that has none.
static const char *define(GkgInquiry *inquiry, GkgTerm term) {
  GkgLookup *lookup = &inquiry->lookup;
  const GkgTerm text = gkg_lookup_first(lookup, term, DEFINITION);
  if (!text) {
    return NULL;
  }
  gkg_inquiry_rely_on(inquiry,
                      (GkgTriple){term, term_of(inquiry, DEFINITION), text});
  return gkg_inquiry_text(inquiry, "%s: %s", gkg_inquiry_label(inquiry, term),
                          gkg_lookup_name(lookup, text));
}

void gkg_inquiry_cite_meaning(GkgInquiry *inquiry, GkgTerm term) {
  cite(inquiry, define(inquiry, term));
}

/// Cites the fact if it holds.
static bool relates(GkgInquiry *inquiry, GkgTerm subject, const char *property,
                    const char *wording, GkgTerm object) {
  if (!gkg_lookup_holds(&inquiry->lookup, subject, property, object)) {
    return false;
  }
  gkg_inquiry_rely_on(inquiry,
                      (GkgTriple){subject, term_of(inquiry, property), object});
  cite(inquiry, gkg_inquiry_text(inquiry, "The ontology states: %s %s %s.",
                                 gkg_inquiry_label(inquiry, subject), wording,
                                 gkg_inquiry_label(inquiry, object)));
  return true;
}

bool gkg_inquiry_keeps_apart(GkgInquiry *inquiry, GkgTerm one, GkgTerm other) {
  static const char property[] = GKG_NS_GKG "doesNotEqual";
  return relates(inquiry, one, property, "does not equal", other) ||
         relates(inquiry, other, property, "does not equal", one);
}

static GkgStatus cite_solution(void *context, const GkgTerm *terms,
                               size_t count) {
  GkgInquiry *inquiry = context;
  cite(inquiry, count ? gkg_lookup_name(&inquiry->lookup, terms[0]) : NULL);
  return inquiry->lookup.status;
}

void gkg_inquiry_cite_fleet(GkgInquiry *inquiry, GkgTerm intent) {
  GkgLookup *lookup = &inquiry->lookup;
  const char *query = gkg_lookup_text(lookup, intent, GPU("evidenceQuery"));
  if (query && lookup->status == GKG_OK) {
    lookup->status = gkg_graph_select(lookup->graph, query, cite_solution,
                                      inquiry, lookup->error);
  }
}

/// Finds up to two terms. Returns how many there are, or 0 if a token is
/// neither a term nor one of `allowed`, which ends with GKG_TOKEN_UNKNOWN.
static size_t find_terms(const GkgTokens *tokens, const GkgTokenKind *allowed,
                         GkgTerm terms[2]) {
  size_t count = 0;
  for (size_t i = 0; i < tokens->count; ++i) {
    const GkgToken *token = &tokens->items[i];
    const GkgTokenKind *kind = allowed;
    while (*kind && *kind != token->kind) {
      ++kind;
    }
    if (token->kind == GKG_TOKEN_TERM && count < 2) {
      terms[count++] = token->term;
    } else if (!*kind) {
      return 0;
    }
  }
  return count;
}

/// An intent's label means what the intent concerns.
static GkgTerm topic_of(GkgInquiry *inquiry, GkgTerm term) {
  GkgLookup *lookup = &inquiry->lookup;
  return gkg_lookup_holds(lookup, term, GKG_NS_RDF "type",
                          term_of(inquiry, GPU("Intent")))
             ? gkg_lookup_first(lookup, term, GPU("concerns"))
             : term;
}

static const char *compare(GkgInquiry *inquiry, GkgTerm one, GkgTerm other,
                           bool asks_difference) {
  static const char subclass[] = GKG_NS_RDFS "subClassOf";
  static const char match[] = "http://www.w3.org/2004/02/skos/core#closeMatch";
  if (one == other) {
    return "They are two names for one term.";
  }
  if (gkg_inquiry_keeps_apart(inquiry, one, other)) {
    return asks_difference ? "They are different things, and gpukg never "
                             "concludes one from the other."
                           : "No. They are different things, and gpukg never "
                             "concludes one from the other.";
  }
  if (relates(inquiry, one, subclass, "is a kind of", other)) {
    return "The first is a kind of the second.";
  }
  if (relates(inquiry, other, subclass, "is a kind of", one)) {
    return "The second is a kind of the first.";
  }
  return relates(inquiry, one, match, "closely matches", other) ||
                 relates(inquiry, other, match, "closely matches", one)
             ? "They mean nearly the same."
             : NULL;
}

bool gkg_respond_to_comparison(GkgInquiry *inquiry) {
  static const GkgTokenKind allowed[] = {
      GKG_TOKEN_SAME, GKG_TOKEN_DIFFERENT, GKG_TOKEN_AND,    GKG_TOKEN_MORE,
      GKG_TOKEN_LIST, GKG_TOKEN_DEFINE,    GKG_TOKEN_UNKNOWN};
  const GkgTokens *tokens = &inquiry->terms;
  const bool differs = gkg_tokens_find(tokens, GKG_TOKEN_DIFFERENT);
  const bool is_explicit = differs || gkg_tokens_find(tokens, GKG_TOKEN_SAME);
  GkgTerm terms[2];
  if (find_terms(tokens, allowed, terms) != 2 ||
      (!is_explicit && !tokens->asks_whether)) {
    return false;
  }
  const GkgTerm one = topic_of(inquiry, terms[0]);
  const GkgTerm other = topic_of(inquiry, terms[1]);
  const char *answer = compare(inquiry, one, other, differs);
  // "Is a GPU available?" has two terms as well, but is about the fleet.
  if (!answer && !is_explicit &&
      !gkg_tokens_find(&inquiry->fleet, GKG_TOKEN_UNKNOWN)) {
    return false;
  }
  gkg_inquiry_resolve(inquiry, term_of(inquiry, GPU("DistinctionQuestion")),
                      gkg_inquiry_text(inquiry, "how \"%s\" relates to \"%s\"",
                                       gkg_inquiry_label(inquiry, one),
                                       gkg_inquiry_label(inquiry, other)));
  inquiry->response->answer =
      answer ? answer
      : differs
          ? "The ontology has them as separate terms, defined as below."
          : "The ontology has them as separate terms, and says neither that "
            "they are the same nor that they exclude each other.";
  cite(inquiry, define(inquiry, one));
  cite(inquiry, one == other ? NULL : define(inquiry, other));
  return true;
}

static void cite_relations(GkgInquiry *inquiry, GkgTerm term) {
  static const char *const relations[][2] = {
      {GKG_NS_RDFS "subClassOf", "Is a kind of"},
      {GKG_NS_GKG "doesNotEqual", "Must not be confused with"},
      {GPU("contains"), "Contains"},
      {GPU("uses"), "Uses"},
      {GPU("mayRequire"), "May require"},
      {GPU("maySupport"), "May support"}};
  GkgLookup *lookup = &inquiry->lookup;
  for (size_t r = 0; r < GKG_COUNT(relations); ++r) {
    const GkgTermList values = gkg_lookup_all(lookup, term, relations[r][0]);
    GkgBuffer line = {0};
    for (size_t i = 0; i < values.count; ++i) {
      const char *label =
          gkg_lookup_text(lookup, values.items[i], GKG_NS_RDFS "label");
      if (label) {
        gkg_buffer_printf(&line, "%s%s %s", line.length ? "" : relations[r][1],
                          line.length ? "," : ":", label);
      }
    }
    const char *text = gkg_lookup_keep(lookup, &line);
    cite(inquiry, *text ? text : NULL);
  }
}

static GkgTerm intent_for(GkgInquiry *inquiry, GkgTerm term) {
  if (topic_of(inquiry, term) != term) {
    return term;
  }
  const GkgTermList intents =
      gkg_lookup_subjects(&inquiry->lookup, GPU("concerns"), term);
  for (size_t i = 0; i < intents.count; ++i) {
    if (topic_of(inquiry, intents.items[i]) == term) {
      return intents.items[i];
    }
  }
  return term_of(inquiry, GPU("DefinitionIntent"));
}

/// Such as "available", which is also the label of a property.
static bool names_a_state(GkgInquiry *inquiry) {
  GkgLookup *lookup = &inquiry->lookup;
  const GkgToken *token = gkg_tokens_find(&inquiry->fleet, GKG_TOKEN_CONDITION);
  return token && gkg_lookup_first(lookup, token->term, GPU("choiceOf")) &&
         gkg_lookup_first(lookup, token->term, GPU("conditionIntent")) &&
         !gkg_tokens_find(&inquiry->fleet, GKG_TOKEN_SAME) &&
         !gkg_tokens_find(&inquiry->fleet, GKG_TOKEN_UNKNOWN);
}

/// "What is the temperature?" and "free GPUs" are about the fleet.
static bool is_about_fleet(const GkgTokens *tokens) {
  bool asks_meaning = gkg_tokens_find(tokens, GKG_TOKEN_DEFINE) ||
                      gkg_tokens_find(tokens, GKG_TOKEN_SAME) ||
                      gkg_tokens_find(tokens, GKG_TOKEN_UNKNOWN) ||
                      gkg_tokens_find(tokens, GKG_TOKEN_KIND);
  return !asks_meaning &&
         (gkg_tokens_find(tokens, GKG_TOKEN_DEVICES) ||
          gkg_tokens_find(tokens, GKG_TOKEN_LIST) || tokens->asks_whether);
}

bool gkg_respond_to_definition(GkgInquiry *inquiry) {
  static const GkgTokenKind allowed[] = {GKG_TOKEN_DEFINE, GKG_TOKEN_LIST,
                                         GKG_TOKEN_SAME, GKG_TOKEN_UNKNOWN};
  GkgTerm terms[2];
  if (find_terms(&inquiry->terms, allowed, terms) != 1 ||
      inquiry->terms.asks_whether || is_about_fleet(&inquiry->fleet) ||
      names_a_state(inquiry)) {
    return false;
  }
  const GkgTerm intent = intent_for(inquiry, terms[0]);
  const GkgTerm topic = topic_of(inquiry, terms[0]);
  inquiry->response->answer = define(inquiry, topic);
  if (!inquiry->response->answer) {
    return false;
  }
  gkg_inquiry_resolve(
      inquiry, intent,
      gkg_inquiry_text(
          inquiry, "what \"%s\" means",
          gkg_token_text(&inquiry->lookup, &inquiry->terms,
                         gkg_tokens_find(&inquiry->terms, GKG_TOKEN_TERM))));
  cite_relations(inquiry, topic);
  gkg_inquiry_cite_fleet(inquiry, intent);
  return true;
}
