#include "answers/values.h"

#include "base/caseless.h"
#include "base/text.h"
#include "store/iri.h"
#include "store/time.h"

#include <stdlib.h>
#include <string.h>

const GkgChoice gkg_syntax_choices[] = {
    {"turtle", GKG_SYNTAX_TURTLE}, {"ntriples", GKG_SYNTAX_NTRIPLES},
    {"nquads", GKG_SYNTAX_NQUADS}, {"trig", GKG_SYNTAX_TRIG},
    {"dot", GKG_SYNTAX_DOT},       {NULL}};

const GkgChoice gkg_results_choices[] = {
    {"table", GKG_RESULTS_TABLE},
    {"json", GKG_RESULTS_JSON},
    {"xml", GKG_RESULTS_XML},
    {"csv", GKG_RESULTS_CSV},
    {"tsv", GKG_RESULTS_TSV},
    {"spreadsheet", GKG_RESULTS_SPREADSHEET},
    {NULL}};

const char *gkg_syntax_media_type(GkgSyntax syntax) {
  return syntax == GKG_SYNTAX_NTRIPLES ? "application/n-triples"
         : syntax == GKG_SYNTAX_NQUADS ? "application/n-quads"
         : syntax == GKG_SYNTAX_TRIG   ? "application/trig"
         : syntax == GKG_SYNTAX_DOT    ? "text/vnd.graphviz"
                                       : "text/turtle";
}

GkgStatus gkg_value_refuse(const char *option, const char *text,
                           const char *help, GkgError *error) {
  gkg_error_set(error, GKG_BAD_INPUT, "--%s cannot be \"%s\"", option, text);
  gkg_error_help(error, "%s", help);
  return GKG_BAD_INPUT;
}

GkgStatus gkg_value_choice(const char *option, const char *text,
                           const GkgChoice *choices, int *meaning,
                           GkgError *error) {
  if (!text) {
    return GKG_OK;
  }
  for (const GkgChoice *choice = choices; choice->word; ++choice) {
    if (gkg_caseless_compare(choice->word, text) == 0) {
      *meaning = choice->meaning;
      return GKG_OK;
    }
  }
  GkgBuffer words = {0};
  for (const GkgChoice *choice = choices; choice->word; ++choice) {
    gkg_buffer_printf(&words, "%s%s",
                      choice == choices ? ""
                      : choice[1].word  ? ", "
                                        : " or ",
                      choice->word);
  }
  gkg_error_set(error, GKG_BAD_INPUT, "--%s cannot be \"%s\"", option, text);
  gkg_error_help(error, "give %s", gkg_buffer_text(&words));
  gkg_buffer_free(&words);
  return GKG_BAD_INPUT;
}

GkgStatus gkg_value_switch(const char *option, const char *text, bool *on,
                           GkgError *error) {
  static const GkgChoice words[] = {
      {"true", 1}, {"false", 0}, {"1", 1}, {"0", 0}, {NULL}};
  int meaning = *on;
  GKG_TRY(gkg_value_choice(option, text && !*text ? "true" : text, words,
                           &meaning, error));
  *on = meaning;
  return GKG_OK;
}

GkgStatus gkg_value_count(const char *option, const char *text, size_t least,
                          size_t most, size_t *count, GkgError *error) {
  if (!text) {
    return GKG_OK;
  }
  const size_t number = strtoul(text, NULL, 10);
  if (!*text || text[strspn(text, "0123456789")] || number < least ||
      number > most) {
    char help[80];
    snprintf(help, sizeof help, "give a whole number from %zu to %zu", least,
             most);
    return gkg_value_refuse(option, text, help, error);
  }
  *count = number;
  return GKG_OK;
}

GkgStatus gkg_value_time(const char *option, const char *text, int64_t now,
                         int64_t *seconds, GkgError *error) {
  enum { DATE_LENGTH = sizeof "2026-03-01" - 1 };
  if (!text) {
    return GKG_OK;
  }
  if (gkg_caseless_compare(text, "now") == 0) {
    *seconds = now;
    return GKG_OK;
  }
  char full[64];
  const int length = snprintf(full, sizeof full, "%s%s", text,
                              strlen(text) == DATE_LENGTH ? "T00:00:00" : "");
  if (length > DATE_LENGTH && length < (int)sizeof full) {
    if (full[DATE_LENGTH] == ' ') {
      full[DATE_LENGTH] = 'T';
    }
    if (gkg_time_parse(full, (size_t)length, seconds)) {
      return GKG_OK;
    }
  }
  return gkg_value_refuse(
      option, text,
      "give now, a date such as 2026-03-01, or a time such as "
      "2026-03-01T09:30:00Z",
      error);
}

GkgStatus gkg_value_past_time(const char *option, const char *text, int64_t now,
                              int64_t *seconds, GkgError *error) {
  enum { MOST_DIGITS = 9 };
  static const char units[] = "smhdw";
  static const int64_t lengths[] = {1, 60, 3600, 86400, 604800};
  const size_t digits = text ? strspn(text, "0123456789") : 0;
  const char *unit =
      digits && digits <= MOST_DIGITS && strlen(text) == digits + 1
          ? strchr(units, text[digits])
          : NULL;
  if (unit) {
    *seconds = now - strtoll(text, NULL, 10) * lengths[unit - units];
  } else if (gkg_value_time(option, text, now, seconds, error) != GKG_OK) {
    gkg_error_help(error, "give a date such as 2026-03-01, a time such as "
                          "2026-03-01T09:30:00Z, or an age such as 12h or 7d");
    return GKG_BAD_INPUT;
  }
  return GKG_OK;
}

GkgStatus gkg_option_check_iri(const char *option, const char *iri,
                               GkgError *error) {
  const size_t length = strlen(iri);
  bool valid = gkg_iri_is_absolute(iri, length) &&
               gkg_utf8_valid_length(iri, length) == length;
  for (const char *at = iri; *at && valid; ++at) {
    valid = (unsigned char)*at > ' ' && !strchr("<>\"{}|^`\\", *at);
  }
  return valid
             ? GKG_OK
             : gkg_value_refuse(option, iri,
                                "give an absolute IRI without spaces or angle "
                                "brackets, such as urn:site:racks",
                                error);
}
