#include "ask/inquiry.h"

static void admit_defeat(GkgInquiry *inquiry) {
  GkgLookup *lookup = &inquiry->lookup;
  const GkgTokens *tokens = &inquiry->fleet;
  const GkgToken *unknown = gkg_tokens_find(tokens, GKG_TOKEN_UNKNOWN);
  GkgBuffer text = {0};
  gkg_buffer_add_text(&text, "I did not understand the question");
  for (size_t i = 0; i < tokens->count; ++i) {
    const GkgToken *token = &tokens->items[i];
    if (unknown ? token->kind == GKG_TOKEN_UNKNOWN : token == inquiry->stray) {
      gkg_buffer_printf(&text, "%s\"%s\"",
                        unknown && token != unknown ? ", "
                                                    : ": I could not place ",
                        gkg_token_text(lookup, tokens, token));
    }
  }
  gkg_buffer_add_char(&text, '.');
  inquiry->response->answer = gkg_lookup_keep(lookup, &text);
  const GkgTermList examples = gkg_lookup_all(
      lookup, gkg_lookup_term(lookup, GPU("SearchQuery")), GPU("nextStep"));
  for (size_t i = 0; i < examples.count; ++i) {
    gkg_inquiry_add(inquiry, &inquiry->response->advice,
                    gkg_lookup_name(lookup, examples.items[i]));
  }
}

static bool speaks_of_a_job(const GkgTokens *tokens) {
  return gkg_tokens_find(tokens, GKG_TOKEN_FIT) ||
         gkg_tokens_find(tokens, GKG_TOKEN_JOB) ||
         gkg_tokens_find(tokens, GKG_TOKEN_KIND) ||
         gkg_tokens_find(tokens, GKG_TOKEN_PARAMETERS);
}

static GkgStatus answer_question(GkgInquiry *inquiry, const char *question) {
  GkgLookup *lookup = &inquiry->lookup;
  inquiry->fleet.text = question;
  if (!gkg_words_split(question, &inquiry->fleet.words)) {
    gkg_error_set(lookup->error, GKG_BAD_INPUT,
                  "a question can have %d words, of up to %d bytes each",
                  GKG_MOST_WORDS, GKG_WORD_BYTES - 1);
    gkg_error_help(lookup->error, "ask one thing at a time");
    return GKG_BAD_INPUT;
  }
  if (!inquiry->fleet.words.count) {
    gkg_error_set(lookup->error, GKG_BAD_INPUT, "the question has no words");
    gkg_error_help(lookup->error, "try 'Which GPUs are free?'");
    return GKG_BAD_INPUT;
  }
  inquiry->response->question = gkg_inquiry_text(inquiry, "%s", question);
  inquiry->terms = inquiry->fleet;
  gkg_tokens_read(lookup, GKG_SENSE_FLEET, &inquiry->fleet);
  gkg_tokens_read(lookup, GKG_SENSE_TERMS, &inquiry->terms);
  if (!gkg_respond_to_scaling(inquiry) && !gkg_respond_to_comparison(inquiry) &&
      !gkg_respond_to_definition(inquiry) &&
      !(speaks_of_a_job(&inquiry->fleet) ? gkg_respond_to_fit(inquiry)
                                         : gkg_respond_to_devices(inquiry))) {
    admit_defeat(inquiry);
  }
  return lookup->status;
}

GkgStatus gkg_ask(GkgGraph *graph, const char *question, GkgResponse *response,
                  GkgError *error) {
  *response = (GkgResponse){0};
  GkgInquiry *inquiry = calloc(1, sizeof *inquiry);
  if (!inquiry) {
    return GKG_OUT_OF_MEMORY(error);
  }
  inquiry->lookup = (GkgLookup){graph, &response->arena, error};
  inquiry->response = response;
  inquiry->lookup.status = answer_question(inquiry, question);
  const GkgStatus status = gkg_lookup_finish(&inquiry->lookup);
  free(inquiry);
  return status;
}

void gkg_response_free(GkgResponse *response) {
  free(response->evidence.items);
  free(response->advice.items);
  free(response->devices.items);
  gkg_arena_free(&response->arena);
  *response = (GkgResponse){0};
}
