#include "ask/tokens.h"

#include "base/ascii.h"
#include "base/tuples.h"
#include "common/size.h"

static const char *const cues[] = {[GKG_TOKEN_FILLER] = GKG_CUE("filler"),
                                   [GKG_TOKEN_EACH] = GKG_CUE("each"),
                                   [GKG_TOKEN_BEYOND] = GKG_CUE("beyond"),
                                   [GKG_TOKEN_AVERAGE] = GKG_CUE("average"),
                                   [GKG_TOKEN_SERIAL] = GKG_CUE("serial"),
                                   [GKG_TOKEN_PARALLEL] = GKG_CUE("parallel"),
                                   [GKG_TOKEN_AND] = GKG_CUE("and"),
                                   [GKG_TOKEN_WHETHER] = GKG_CUE("whether"),
                                   [GKG_TOKEN_ANY] = GKG_CUE("any"),
                                   [GKG_TOKEN_DEFINE] = GKG_CUE("define"),
                                   [GKG_TOKEN_LIST] = GKG_CUE("list"),
                                   [GKG_TOKEN_COUNT] = GKG_CUE("count"),
                                   [GKG_TOKEN_ALL] = GKG_CUE("all"),
                                   [GKG_TOKEN_DEVICES] = GKG_CUE("devices"),
                                   [GKG_TOKEN_HOSTS] = GKG_CUE("hosts"),
                                   [GKG_TOKEN_FLEET] = GKG_CUE("fleet"),
                                   [GKG_TOKEN_JOB] = GKG_CUE("job"),
                                   [GKG_TOKEN_FIT] = GKG_CUE("fit"),
                                   [GKG_TOKEN_SAME] = GKG_CUE("same"),
                                   [GKG_TOKEN_DIFFERENT] = GKG_CUE("different"),
                                   [GKG_TOKEN_FASTER] = GKG_CUE("faster"),
                                   [GKG_TOKEN_MORE] = GKG_CUE("more"),
                                   [GKG_TOKEN_TIMES] = GKG_CUE("times"),
                                   [GKG_TOKEN_NOT] = GKG_CUE("not"),
                                   [GKG_TOKEN_ABOVE] = GKG_CUE("above"),
                                   [GKG_TOKEN_BELOW] = GKG_CUE("below"),
                                   [GKG_TOKEN_AT_MOST] = GKG_CUE("at-most"),
                                   [GKG_TOKEN_HIGHEST] = GKG_CUE("highest"),
                                   [GKG_TOKEN_LOWEST] = GKG_CUE("lowest"),
                                   [GKG_TOKEN_TOTAL] = GKG_CUE("total")};

typedef struct {
  GkgLookup *lookup;
  GkgSense sense;
  GkgTokens *tokens;
  GkgToken longest[GKG_MOST_WORDS]; ///< By first word. The first offered wins.
  GkgTokenKind offering;
  GkgTuples products; ///< The names that have been offered.
} Reader;

static void offer(Reader *reader, GkgToken token) {
  // It may yet lose to a longer phrase, such as "can I get".
  reader->tokens->asks_whether |=
      token.kind == GKG_TOKEN_WHETHER && token.first == 0;
  if (token.count > reader->longest[token.first].count) {
    reader->longest[token.first] = token;
  }
}

static bool is_ontology_term(const Reader *reader, GkgTerm term) {
  return gkg_text_starts(gkg_graph_node(reader->lookup->graph, term).text,
                         GPU(""));
}

/// What the subject of a gpu:phrase is, or GKG_TOKEN_UNKNOWN if it has no place
/// in the sense that is being read.
static GkgTokenKind kind_of(Reader *reader, GkgTerm term) {
  GkgLookup *lookup = reader->lookup;
  const char *iri = gkg_graph_node(lookup->graph, term).text;
  for (size_t kind = GKG_TOKEN_FILLER; kind < GKG_COUNT(cues); ++kind) {
    if (strcmp(iri, cues[kind]) == 0) {
      return (GkgTokenKind)kind;
    }
  }
  if (reader->sense == GKG_SENSE_TERMS) {
    return is_ontology_term(reader, term) ? GKG_TOKEN_TERM : GKG_TOKEN_UNKNOWN;
  }
  static const struct {
    const char *property;
    GkgTokenKind kind;
  } marks[] = {{GPU("conditionProperty"), GKG_TOKEN_CONDITION},
               {GPU("standsFor"), GKG_TOKEN_CONDITION},
               {GPU("needName"), GKG_TOKEN_CAPABILITY},
               {GPU("kindName"), GKG_TOKEN_KIND},
               {GPU("numberValue"), GKG_TOKEN_NUMBER}};
  for (size_t i = 0; i < GKG_COUNT(marks); ++i) {
    if (gkg_lookup_first(lookup, term, marks[i].property)) {
      return marks[i].kind;
    }
  }
  return GKG_TOKEN_UNKNOWN;
}

static GkgStatus offer_phrase(void *context, GkgTriple triple) {
  Reader *reader = context;
  const GkgWords *words = &reader->tokens->words;
  GkgWords phrase;
  if (!gkg_words_split(
          gkg_graph_node(reader->lookup->graph, triple.object).text, &phrase)) {
    return GKG_OK;
  }
  for (size_t at = 0; at < words->count; ++at) {
    if (!gkg_words_have_at(words, at, &phrase)) {
      continue;
    }
    const GkgToken token = {
        reader->offering ? reader->offering : kind_of(reader, triple.subject),
        at, phrase.count, triple.subject,
        gkg_lookup_amount(reader->lookup, triple.subject, GPU("numberValue"), 0)
            .value};
    if (token.kind == GKG_TOKEN_TERM ? is_ontology_term(reader, token.term)
                                     : token.kind != GKG_TOKEN_UNKNOWN) {
      offer(reader, token);
    }
  }
  return reader->lookup->status;
}

static bool is_size(const char *text, uint64_t *bytes) {
  GkgError unused;
  return gkg_size_parse(text, bytes, &unused) == GKG_OK;
}

/// Whether a word tells a product from others, as "4090" does and "80GB" or "8"
/// does not.
static bool is_telling(const char *word) {
  uint64_t bytes = 0;
  return strpbrk(word, "0123456789") && !is_size(word, &bytes) &&
         (gkg_is_letter(word[0]) || strlen(word) > 2);
}

static bool has_singular(const GkgWords *name, const char *word) {
  char singular[GKG_WORD_BYTES];
  const size_t length = strlen(word) - 1;
  memcpy(singular, word, length);
  singular[length] = '\0';
  return word[length] == 's' && gkg_words_have(name, singular);
}

static void offer_product_at(Reader *reader, const GkgWords *name, size_t at) {
  const GkgWords *words = &reader->tokens->words;
  GkgToken token = {GKG_TOKEN_MODEL, at};
  bool telling = false;
  for (; at < words->count && !token.number; ++at, ++token.count) {
    const char *word = words->items[at].text;
    if (!gkg_words_have(name, word)) {
      if (!is_telling(word) || !has_singular(name, word)) {
        break;
      }
      token.number = 1;
    }
    telling |= is_telling(word);
  }
  GkgToken *held = &reader->longest[token.first];
  // A product of exactly that name beats the plural of another.
  if (telling && held->kind == GKG_TOKEN_MODEL && held->count == token.count) {
    held->number &= token.number;
  } else if (telling) {
    offer(reader, token);
  }
}

static GkgStatus offer_product(void *context, GkgTriple triple) {
  Reader *reader = context;
  const uint32_t known = reader->products.count;
  GKG_TRY(gkg_tuples_add(&reader->products, &triple.object, NULL,
                         reader->lookup->error));
  GkgWords name;
  if (reader->products.count > known &&
      gkg_words_split(gkg_graph_node(reader->lookup->graph, triple.object).text,
                      &name)) {
    for (size_t at = 0; at < reader->tokens->words.count; ++at) {
      offer_product_at(reader, &name, at);
    }
  }
  return GKG_OK;
}

static void scan(Reader *reader, const char *property, GkgTokenKind kind) {
  GkgLookup *lookup = reader->lookup;
  const GkgTriple pattern = {GKG_ANY, gkg_lookup_term(lookup, property),
                             GKG_ANY};
  reader->offering = kind;
  if (lookup->status == GKG_OK) {
    lookup->status =
        gkg_graph_match(lookup->graph, pattern, GKG_FACTS_ALL,
                        kind == GKG_TOKEN_MODEL ? offer_product : offer_phrase,
                        reader, lookup->error);
  }
}

static void offer_quantity(Reader *reader, size_t at) {
  enum { MOST_DIGITS = 9 };
  const GkgWords *words = &reader->tokens->words;
  const char *word = words->items[at].text;
  const char *next = at + 1 < words->count ? words->items[at + 1].text : "";
  const char *unit = word + strspn(word, "0123456789.");
  char joined[2 * GKG_WORD_BYTES];
  snprintf(joined, sizeof joined, "%s%s", word, next);
  GkgToken token = {GKG_TOKEN_UNKNOWN, at, 1};
  const bool is_whole = unit - word <= MOST_DIGITS && !strchr(word, '.');
  if (unit == word) {
    return;
  }
  if (strcmp(unit, "b") == 0 || (!*unit && strcmp(next, "b") == 0)) {
    token = (GkgToken){GKG_TOKEN_PARAMETERS, at, *unit ? 1 : 2};
  } else if (is_size(*unit ? word : joined, &token.number) &&
             (*unit || gkg_is_letter(*next))) {
    token = (GkgToken){GKG_TOKEN_SIZE, at, *unit ? 1 : 2, 0, token.number};
  } else if (strcmp(*unit ? unit : next, "x") == 0) {
    token = (GkgToken){GKG_TOKEN_TIMES, at, *unit ? 1 : 2, 0,
                       is_whole ? strtoull(word, NULL, 10) : 0};
  } else if (is_whole && !*unit) {
    const bool percent = strcmp(next, "%") == 0;
    token = (GkgToken){percent ? GKG_TOKEN_PERCENT : GKG_TOKEN_NUMBER, at,
                       1 + percent, 0, strtoull(word, NULL, 10)};
  } else if (!*unit && unit - word <= MOST_DIGITS &&
             strchr(word, '.') == strrchr(word, '.')) {
    token = (GkgToken){GKG_TOKEN_DECIMAL, at, 1 + (strcmp(next, "%") == 0)};
  }
  if (token.kind) {
    offer(reader, token);
  }
}

static void offer_all(Reader *reader) {
  if (reader->sense == GKG_SENSE_TERMS) {
    scan(reader, GPU("termPhrase"), GKG_TOKEN_TERM);
    scan(reader, GPU("detectionTerm"), GKG_TOKEN_TERM);
    scan(reader, GPU("phrase"), GKG_TOKEN_UNKNOWN);
    scan(reader, "http://www.w3.org/2004/02/skos/core#altLabel",
         GKG_TOKEN_TERM);
    scan(reader, GKG_NS_RDFS "label", GKG_TOKEN_TERM);
    return;
  }
  scan(reader, GPU("phrase"), GKG_TOKEN_UNKNOWN);
  scan(reader, GPU("needName"), GKG_TOKEN_CAPABILITY);
  scan(reader, GPU("hostName"), GKG_TOKEN_HOST);
  for (size_t at = 0; at < reader->tokens->words.count; ++at) {
    offer_quantity(reader, at);
  }
  static const char *const names[] = {GPU("model"), GPU("productLabel"),
                                      GPU("gresType"), GPU("listedName")};
  for (size_t i = 0; i < GKG_COUNT(names); ++i) {
    scan(reader, names[i], GKG_TOKEN_MODEL);
  }
}

static void keep(Reader *reader, GkgToken token) {
  GkgTokens *tokens = reader->tokens;
  tokens->asks_for_each |= token.kind == GKG_TOKEN_EACH;
  tokens->asks_for_any |= token.kind == GKG_TOKEN_ANY;
  if (token.kind != GKG_TOKEN_FILLER && token.kind != GKG_TOKEN_WHETHER &&
      token.kind != GKG_TOKEN_ANY && token.kind != GKG_TOKEN_EACH &&
      tokens->count < GKG_COUNT(tokens->items)) {
    tokens->items[tokens->count++] = token;
  }
}

void gkg_tokens_read(GkgLookup *lookup, GkgSense sense, GkgTokens *tokens) {
  Reader reader = {lookup, sense, tokens, .products = {.width = 1}};
  offer_all(&reader);
  gkg_tuples_free(&reader.products);
  tokens->count = 0;
  for (size_t at = 0; at < tokens->words.count;) {
    GkgToken token = reader.longest[at].count
                         ? reader.longest[at]
                         : (GkgToken){GKG_TOKEN_UNKNOWN, at, 1};
    const GkgTermList parts =
        gkg_lookup_all(lookup, token.term, GPU("standsFor"));
    if (!parts.count) {
      keep(&reader, token);
    }
    for (size_t i = 0; i < parts.count; ++i) {
      token.term = parts.items[i];
      token.kind = kind_of(&reader, token.term);
      keep(&reader, token);
    }
    at += token.count;
  }
}

const GkgToken *gkg_tokens_find(const GkgTokens *tokens, GkgTokenKind kind) {
  for (size_t i = 0; i < tokens->count; ++i) {
    if (tokens->items[i].kind == kind) {
      return &tokens->items[i];
    }
  }
  return NULL;
}

const char *gkg_token_text(GkgLookup *lookup, const GkgTokens *tokens,
                           const GkgToken *token) {
  const GkgWord *words = tokens->words.items + token->first;
  GkgBuffer text = {0};
  gkg_buffer_add(&text, tokens->text + words->start,
                 words[token->count - 1].end - words->start);
  return gkg_lookup_keep(lookup, &text);
}

bool gkg_token_names_model(const GkgTokens *tokens, const GkgToken *token,
                           const char *name) {
  GkgWords words;
  bool named = gkg_words_split(name, &words);
  for (size_t i = 0; named && i < token->count; ++i) {
    const char *word = tokens->words.items[token->first + i].text;
    named = token->number && i + 1 == token->count
                ? has_singular(&words, word)
                : gkg_words_have(&words, word);
  }
  return named;
}
