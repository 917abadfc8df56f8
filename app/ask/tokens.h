// A question as a row of things that the graph has words for.
#ifndef GKG_ASK_TOKENS_H
#define GKG_ASK_TOKENS_H

#include "actions/lookup.h"
#include "ask/words.h"

/// The namespace of ontology/questions.ttl.
#define GKG_CUE(name) "https://w3id.org/gpukg/cue#" name

typedef enum {
  GKG_TOKEN_UNKNOWN,
  // The cues.
  GKG_TOKEN_FILLER,
  GKG_TOKEN_AND,
  GKG_TOKEN_WHETHER, ///< Only a filler, unless it comes first.
  GKG_TOKEN_ANY,     ///< Only a filler, which sets `asks_for_any`.
  GKG_TOKEN_EACH,    ///< Only a filler, which sets `asks_for_each`.
  GKG_TOKEN_BEYOND,  ///< Known words that ask what no reading can answer.
  GKG_TOKEN_DEFINE,
  GKG_TOKEN_LIST,
  GKG_TOKEN_COUNT,
  GKG_TOKEN_ALL,
  GKG_TOKEN_DEVICES,
  GKG_TOKEN_HOSTS,
  GKG_TOKEN_FLEET,
  GKG_TOKEN_JOB,
  GKG_TOKEN_FIT,
  GKG_TOKEN_SAME,
  GKG_TOKEN_DIFFERENT,
  GKG_TOKEN_FASTER,
  GKG_TOKEN_MORE,
  GKG_TOKEN_TIMES,
  GKG_TOKEN_NOT,
  GKG_TOKEN_ABOVE,
  GKG_TOKEN_BELOW,
  GKG_TOKEN_AT_MOST,
  GKG_TOKEN_HIGHEST,
  GKG_TOKEN_LOWEST,
  GKG_TOKEN_TOTAL,
  GKG_TOKEN_AVERAGE,
  GKG_TOKEN_SERIAL,
  GKG_TOKEN_PARALLEL,
  // What has a term.
  GKG_TOKEN_CONDITION,
  GKG_TOKEN_CAPABILITY,
  GKG_TOKEN_KIND, ///< Of job.
  GKG_TOKEN_TERM,
  GKG_TOKEN_HOST,
  // The rest.
  GKG_TOKEN_MODEL, ///< Words of a product's name.
  GKG_TOKEN_NUMBER,
  GKG_TOKEN_DECIMAL, ///< Such as 8.6, or in two words 2.5%.
  GKG_TOKEN_SIZE,
  GKG_TOKEN_PERCENT,
  GKG_TOKEN_PARAMETERS, ///< A model's size, such as 70B.
} GkgTokenKind;

typedef struct {
  GkgTokenKind kind;
  size_t first, count; ///< Its words.
  GkgTerm term;
  uint64_t number;
} GkgToken;

typedef struct {
  const char *text;
  GkgWords words;
  GkgToken items[2 * GKG_MOST_WORDS]; ///< Without fillers.
  size_t count;
  bool asks_whether, asks_for_any, asks_for_each;
} GkgTokens;

/// What to look for besides the cues.
typedef enum {
  GKG_SENSE_FLEET, ///< Conditions, quantities, hosts and products.
  GKG_SENSE_TERMS, ///< The ontology's terms.
} GkgSense;

/// Fills the items from `text` and `words`, longest phrase first.
void gkg_tokens_read(GkgLookup *lookup, GkgSense sense, GkgTokens *tokens);

/// The first of that kind, or NULL.
const GkgToken *gkg_tokens_find(const GkgTokens *tokens, GkgTokenKind kind);

/// The token as it was typed.
const char *gkg_token_text(GkgLookup *lookup, const GkgTokens *tokens,
                           const GkgToken *token);

/// Whether `name` has every word of a GKG_TOKEN_MODEL. The token's number says
/// that its last word is a plural.
bool gkg_token_names_model(const GkgTokens *tokens, const GkgToken *token,
                           const char *name);

#endif
