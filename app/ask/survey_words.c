// The reading, answer and evidence of a survey.
#include "actions/plural.h"
#include "ask/survey.h"

#include <inttypes.h>
#include <math.h>

enum { MOST_NAMED = 8, MOST_CITED = 16 };

void gkg_survey_resolve(GkgSurvey *survey) {
  GkgInquiry *inquiry = survey->inquiry;
  GkgLookup *lookup = &inquiry->lookup;
  const GkgSelection *selection = &survey->selection;
  GkgTerm intent = GKG_ANY;
  GkgBuffer text = {0};
  gkg_buffer_add_text(&text, !survey->by_host          ? ""
                             : !survey->measures_hosts ? "hosts with "
                             : survey->extreme ? "hosts ranked by their "
                                               : "for each host, its ");
  if (selection->devices.known) {
    gkg_buffer_printf(&text, "%" PRIu64 " or more ", selection->devices.value);
  }
  gkg_buffer_printf(&text, "GPUs%s", gkg_selection_scope(inquiry, selection));
  for (size_t c = 0; c < selection->criterion_count; ++c) {
    const GkgCriterion *criterion = &selection->criteria[c];
    gkg_buffer_printf(&text, "%s%s%s", c ? ", and " : ": ",
                      gkg_criterion_picks(inquiry, criterion) ? ""
                      : criterion != survey->quantity || !survey->extreme ||
                              survey->measures_hosts
                          ? "their "
                      : survey->extreme->kind == GKG_TOKEN_HIGHEST ? "highest "
                                                                   : "lowest ",
                      gkg_criterion_wording(inquiry, criterion));
    const char *note =
        gkg_lookup_text(lookup, criterion->condition,
                        "http://www.w3.org/2004/02/skos/core#scopeNote");
    if (note) {
      gkg_buffer_printf(&text, " (%s)", note);
    }
    intent = intent ? intent
                    : gkg_lookup_first(lookup, criterion->condition,
                                       GPU("conditionIntent"));
  }
  gkg_inquiry_resolve(
      inquiry,
      intent ? intent : gkg_lookup_term(lookup, GPU("InventoryQuestion")),
      gkg_lookup_keep(lookup, &text));
  if (intent) {
    gkg_inquiry_cite_fleet(inquiry, intent);
  }
}

static const char *value_text(GkgSurvey *survey, const GkgCriterion *criterion,
                              size_t at) {
  GkgInquiry *inquiry = survey->inquiry;
  const char *form = gkg_criterion_quantity(inquiry, criterion);
  const GkgAmount amount = gkg_survey_amount(survey, criterion, at);
  if (!form || (criterion->negated && !criterion->values[at])) {
    return gkg_criterion_wording(inquiry, criterion);
  }
  return gkg_inquiry_text(
      inquiry, "%s %s", gkg_inquiry_label(inquiry, criterion->condition),
      !criterion->values[at] ? "not known"
      : amount.known && strcmp(form, "text") != 0 &&
              strcmp(form, "version") != 0
          ? gkg_criterion_amount(inquiry, criterion, amount.value)
          : gkg_inquiry_label(inquiry, criterion->values[at]));
}

static const char *yes_or_no(GkgSurvey *survey) {
  const GkgSelection *selection = &survey->selection;
  const GkgTokens *tokens = &survey->inquiry->fleet;
  const size_t all = selection->fleet.count;
  if (!tokens->asks_whether || survey->quantity) {
    return "";
  }
  const bool counts = selection->devices.known && !survey->by_host;
  const uint64_t found = counts ? gkg_survey_total(survey, 0, all, GKG_FITS)
                                : survey->counts[GKG_FITS];
  const uint64_t open = counts
                            ? gkg_survey_total(survey, 0, all, GKG_FITS_PERHAPS)
                            : survey->counts[GKG_FITS_PERHAPS];
  const uint64_t needed = counts ? selection->devices.value
                          : gkg_survey_has(survey, GKG_TOKEN_ALL) ? all
                                                                  : 1;
  if (found < needed) {
    return found + open >= needed ? "That is not known. " : "No. ";
  }
  // "Are the GPUs healthy?" may mean all of them, or any.
  return found == all || selection->devices.known || tokens->asks_for_any
             ? "Yes. "
         : found + open == all ? "Some, and perhaps all. "
                               : "Only some. ";
}

typedef struct {
  size_t cards, slices;
} Tally;

static Tally tally(const GkgSurvey *survey, GkgMatch least, GkgMatch most) {
  const GkgSelection *selection = &survey->selection;
  Tally found = {0};
  for (size_t i = 0; i < selection->fleet.count; ++i) {
    if (selection->matches[i] >= least && selection->matches[i] <= most) {
      ++*(gkg_device_is(&selection->fleet.items[i], "mig") ? &found.slices
                                                           : &found.cards);
    }
  }
  return found;
}

static void add_share(GkgBuffer *text, size_t some, size_t all,
                      const char *noun) {
  if (some < all) {
    gkg_buffer_printf(text, "%zu of ", some);
  }
  gkg_buffer_printf(text, "%zu %s%s", all, noun, gkg_plural(all));
}

/// Such as "2 of 8 GPUs and 4 MIG slices". A slice is never counted as a GPU.
static const char *share_text(GkgSurvey *survey, Tally some, Tally all) {
  GkgBuffer text = {0};
  const bool has_cards =
      some.cards || (all.cards && !some.slices && !survey->wants_slices);
  if (has_cards) {
    add_share(&text, some.cards, all.cards, "GPU");
  }
  if (some.slices || !has_cards) {
    gkg_buffer_add_text(&text, has_cards ? " and " : "");
    add_share(&text, some.slices, all.slices, "MIG slice");
  }
  return gkg_lookup_keep(&survey->inquiry->lookup, &text);
}

static const char *count_text(GkgSurvey *survey, GkgMatch match) {
  const Tally found = tally(survey, match, match);
  return share_text(survey, found, found);
}

static const char *total(GkgSurvey *survey) {
  const uint64_t sum =
      gkg_survey_total(survey, 0, survey->selection.fleet.count, GKG_FITS);
  return gkg_inquiry_text(
      survey->inquiry, "%s, on %s.%s",
      gkg_criterion_amount(survey->inquiry, survey->quantity, sum),
      count_text(survey, GKG_FITS),
      survey->counts[GKG_FITS] > 1 &&
              survey->quantity->condition !=
                  gkg_lookup_term(&survey->inquiry->lookup,
                                  GKG_CUE("used-memory"))
          ? " One job can add them up only if it is sharded."
          : "");
}

static const char *average(GkgSurvey *survey) {
  double sum = 0;
  for (size_t i = 0; i < survey->selection.fleet.count; ++i) {
    if (survey->selection.matches[i] == GKG_FITS) {
      sum += (double)gkg_survey_amount(survey, survey->quantity, i).value;
    }
  }
  const double mean =
      fmin(sum / (double)survey->counts[GKG_FITS], INT64_MAX / 2.0);
  return gkg_inquiry_text(survey->inquiry, "%s on average, over %s.",
                          gkg_criterion_amount(survey->inquiry,
                                               survey->quantity,
                                               (uint64_t)llround(mean)),
                          count_text(survey, GKG_FITS));
}

/// "What GPUs do we have?" is answered with their products.
static bool names_products(const GkgSurvey *survey) {
  return !survey->by_host && !survey->selection.criterion_count &&
         !gkg_survey_has(survey, GKG_TOKEN_MODEL);
}

static bool names_values(const GkgSurvey *survey) {
  return !survey->by_host && survey->quantity && !survey->extreme;
}

/// What the answer calls the device at `at`: its host, product, value or place.
static const char *name_of(GkgSurvey *survey, size_t at) {
  GkgInquiry *inquiry = survey->inquiry;
  const GkgDevice *device = &survey->selection.fleet.items[at];
  const char *host = device->host ? device->host : "no known host";
  if (names_products(survey)) {
    return gkg_device_is(device, "mig") ? "MIG slice"
           : device->name               ? device->name
                                        : "unknown model";
  }
  return survey->by_host        ? host
         : names_values(survey) ? value_text(survey, survey->quantity, at)
                                : gkg_inquiry_place(inquiry, device);
}

typedef struct {
  const char *text;
  size_t first, count; ///< Of the matches that have this name.
} Name;

static void add_name(GkgSurvey *survey, Name name, bool alone,
                     GkgBuffer *text) {
  gkg_buffer_add_text(text, name.text);
  if (survey->measures_hosts) {
    const uint64_t measure = gkg_survey_total(
        survey, name.first, gkg_survey_host_end(survey, name.first), GKG_FITS);
    gkg_buffer_printf(
        text, " (%s)",
        survey->sums
            ? gkg_criterion_amount(survey->inquiry, survey->quantity, measure)
            : gkg_inquiry_text(survey->inquiry, "%" PRIu64, measure));
  } else if (!alone && (names_products(survey) || names_values(survey))) {
    gkg_buffer_printf(text, " (%zu)", name.count);
  }
}

/// Appends the different names of the matches, and says how many there are.
static size_t add_names(GkgSurvey *survey, GkgBuffer *text) {
  Name named[MOST_NAMED];
  const char *last = "";
  size_t count = 0;
  for (size_t i = 0; i < survey->selection.fleet.count; ++i) {
    if (survey->selection.matches[i] != GKG_FITS) {
      continue;
    }
    const char *name = name_of(survey, i);
    bool is_new = strcmp(name, last) != 0;
    for (size_t n = 0; n < count && n < MOST_NAMED; ++n) {
      const bool same = strcmp(name, named[n].text) == 0;
      named[n].count += same;
      is_new &= !same;
    }
    if (is_new && count < MOST_NAMED) {
      named[count] = (Name){name, i, 1};
    }
    count += is_new;
    last = name;
  }
  for (size_t n = 0; n < count && n < MOST_NAMED; ++n) {
    gkg_buffer_add_text(text, n ? ", " : ": ");
    add_name(survey, named[n], count == 1, text);
  }
  gkg_buffer_add_text(text, count > MOST_NAMED ? " and others" : "");
  return count;
}

static const char *count_and_names(GkgSurvey *survey) {
  GkgInquiry *inquiry = survey->inquiry;
  GkgBuffer names = {0};
  const size_t hosts = add_names(survey, &names);
  return gkg_inquiry_text(
      inquiry, "%s%s%s.", yes_or_no(survey),
      survey->by_host
          ? gkg_inquiry_text(inquiry, "%zu host%s", hosts, gkg_plural(hosts))
          : share_text(survey, tally(survey, GKG_FITS, GKG_FITS),
                       tally(survey, GKG_FITS_NOT, GKG_FITS)),
      gkg_lookup_keep(&inquiry->lookup, &names));
}

static void cite_device(GkgSurvey *survey, size_t at) {
  GkgInquiry *inquiry = survey->inquiry;
  GkgLookup *lookup = &inquiry->lookup;
  const GkgSelection *selection = &survey->selection;
  const GkgDevice *device = &selection->fleet.items[at];
  const bool fits = selection->matches[at] == GKG_FITS;
  GkgBuffer line = {0};
  gkg_buffer_add_text(&line, gkg_inquiry_device(inquiry, device));
  gkg_buffer_add_text(&line, fits ? ""
                             : selection->matches[at] == GKG_FITS_NOT
                                 ? ": no"
                                 : ": cannot tell");
  const char *lead = fits ? ": " : "; ";
  for (size_t c = 0; fits && c < selection->criterion_count; ++c, lead = "; ") {
    const GkgCriterion *criterion = &selection->criteria[c];
    gkg_buffer_printf(&line, "%s%s", lead, value_text(survey, criterion, at));
    if (criterion->values[at]) {
      const GkgTerm property = gkg_lookup_first(lookup, criterion->condition,
                                                GPU("conditionProperty"));
      gkg_inquiry_rely_on(
          inquiry, (GkgTriple){device->term, property, criterion->values[at]});
    }
  }
  for (size_t f = 0; f < device->faults.count; ++f, lead = "; ") {
    gkg_buffer_printf(&line, "%s%s", lead, device->faults.items[f]);
  }
  gkg_inquiry_add(inquiry, &inquiry->response->evidence,
                  gkg_lookup_keep(lookup, &line));
}

static void cite_devices(GkgSurvey *survey, GkgMatch match) {
  size_t shown = 0;
  for (size_t i = 0; i < survey->selection.fleet.count && shown < MOST_CITED;
       ++i) {
    if (survey->selection.matches[i] == match) {
      cite_device(survey, i);
      ++shown;
    }
  }
  if (shown < survey->counts[match]) {
    gkg_inquiry_add(survey->inquiry, &survey->inquiry->response->evidence,
                    gkg_inquiry_text(survey->inquiry, "and %zu more",
                                     survey->counts[match] - shown));
  }
}

void gkg_survey_tell(GkgSurvey *survey) {
  GkgInquiry *inquiry = survey->inquiry;
  const size_t open = survey->counts[GKG_FITS_PERHAPS];
  const char *answer =
      !survey->counts[GKG_FITS] || survey->by_host ? count_and_names(survey)
      : survey->sums                               ? total(survey)
      : gkg_survey_has(survey, GKG_TOKEN_AVERAGE)  ? average(survey)
                                                   : count_and_names(survey);
  if (gkg_survey_has(survey, GKG_TOKEN_SIZE) &&
      !gkg_survey_has(survey, GKG_TOKEN_DEVICES) &&
      !gkg_survey_has(survey, GKG_TOKEN_MODEL)) {
    answer = gkg_inquiry_text(
        inquiry, "%s This takes the size as that of one GPU.", answer);
  }
  inquiry->response->answer =
      open ? gkg_inquiry_text(inquiry, "%s For %s a fact is missing.", answer,
                              count_text(survey, GKG_FITS_PERHAPS))
           : answer;
  cite_devices(survey, GKG_FITS);
  cite_devices(survey, GKG_FITS_PERHAPS);
  if (inquiry->fleet.asks_whether && !inquiry->fleet.asks_for_any) {
    cite_devices(survey, GKG_FITS_NOT);
  }
}
