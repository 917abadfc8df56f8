// The reading, answer and evidence of a survey.
#include "ask/survey.h"

#include <inttypes.h>

enum { MOST_NAMED = 8, MOST_CITED = 16 };

static const char *plural(size_t count) {
  return count == 1 ? "" : "s";
}

void gkg_survey_resolve(GkgSurvey *survey) {
  GkgInquiry *inquiry = survey->inquiry;
  GkgLookup *lookup = &inquiry->lookup;
  const GkgSelection *selection = &survey->selection;
  GkgTerm intent = GKG_ANY;
  GkgBuffer text = {0};
  gkg_buffer_add_text(&text, survey->by_host ? "hosts with " : "");
  if (selection->devices.known) {
    gkg_buffer_printf(&text, "%" PRIu64 " or more ", selection->devices.value);
  }
  gkg_buffer_printf(&text, "GPUs%s", gkg_selection_scope(inquiry, selection));
  for (size_t c = 0; c < selection->criterion_count; ++c) {
    const GkgCriterion *criterion = &selection->criteria[c];
    gkg_buffer_printf(&text, "%s%s%s", c ? ", and " : ": ",
                      gkg_criterion_picks(inquiry, criterion) ? ""
                      : criterion != survey->quantity || !survey->extreme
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
      : amount.known && strcmp(form, "text") != 0
          ? gkg_criterion_amount(inquiry, criterion, amount.value)
          : gkg_inquiry_label(inquiry, criterion->values[at]));
}

static const char *yes_or_no(const GkgSurvey *survey) {
  const GkgSelection *selection = &survey->selection;
  const GkgTokens *tokens = &survey->inquiry->fleet;
  const size_t found = survey->counts[GKG_FITS];
  const size_t open = survey->counts[GKG_FITS_PERHAPS];
  const bool about_all = gkg_survey_has(survey, GKG_TOKEN_ALL);
  const bool counts = selection->devices.known && !survey->by_host;
  const size_t needed = counts      ? selection->devices.value
                        : about_all ? selection->fleet.count
                                    : 1;
  if (!tokens->asks_whether || survey->quantity) {
    return "";
  }
  if (found < needed) {
    return found + open >= needed ? "That is not known. " : "No. ";
  }
  // "Are the GPUs healthy?" may mean all of them, or any.
  return found == selection->fleet.count || selection->devices.known ||
                 tokens->asks_for_any
             ? "Yes. "
             : "Only some. ";
}

/// The sum of a size. A card's memory is left out where its slices count it.
static const char *total(GkgSurvey *survey) {
  const GkgSelection *selection = &survey->selection;
  uint64_t sum = 0;
  size_t count = 0;
  for (size_t i = 0; i < selection->fleet.count; ++i) {
    const uint64_t bytes = gkg_survey_amount(survey, survey->quantity, i).value;
    if (selection->matches[i] == GKG_FITS &&
        !selection->fleet.items[i].partitioned &&
        bytes <= (uint64_t)INT64_MAX - sum) {
      sum += bytes;
      ++count;
    }
  }
  return gkg_inquiry_text(
      survey->inquiry, "%s, on %zu GPU%s.%s",
      gkg_criterion_amount(survey->inquiry, survey->quantity, sum), count,
      plural(count),
      count > 1 ? " One job can add them up only if it is sharded." : "");
}

/// What the answer calls the device at `at`: its host, its value or its place.
static const char *name_of(GkgSurvey *survey, size_t at) {
  const GkgDevice *device = &survey->selection.fleet.items[at];
  return survey->by_host ? device->host
         : survey->quantity && !survey->extreme
             ? value_text(survey, survey->quantity, at)
             : gkg_inquiry_place(survey->inquiry, device);
}

/// Appends the different names of the matches, and says how many there are.
static size_t add_names(GkgSurvey *survey, GkgBuffer *text) {
  const char *named[MOST_NAMED];
  const char *last = "";
  size_t count = 0;
  for (size_t i = 0; i < survey->selection.fleet.count; ++i) {
    if (survey->selection.matches[i] != GKG_FITS) {
      continue;
    }
    const char *name = name_of(survey, i);
    bool is_new = strcmp(name, last) != 0;
    for (size_t n = 0; n < count && n < MOST_NAMED; ++n) {
      is_new &= strcmp(name, named[n]) != 0;
    }
    if (is_new && count < MOST_NAMED) {
      gkg_buffer_printf(text, "%s %s", count ? "," : ":", name);
      named[count] = name;
    }
    count += is_new;
    last = name;
  }
  gkg_buffer_add_text(text, count > MOST_NAMED ? " and others" : "");
  return count;
}

static const char *count_and_names(GkgSurvey *survey) {
  GkgInquiry *inquiry = survey->inquiry;
  const GkgSelection *selection = &survey->selection;
  const size_t found = survey->counts[GKG_FITS];
  const size_t all = selection->fleet.count;
  GkgBuffer names = {0};
  const size_t hosts = add_names(survey, &names);
  size_t slices = 0;
  for (size_t i = 0; i < all; ++i) {
    slices += selection->matches[i] == GKG_FITS &&
              gkg_device_is(&selection->fleet.items[i], "mig");
  }
  GkgBuffer text = {0};
  gkg_buffer_add_text(&text, yes_or_no(survey));
  if (survey->by_host) {
    gkg_buffer_printf(&text, "%zu host%s", hosts, plural(hosts));
  } else if (found == all) {
    gkg_buffer_printf(&text, "%zu GPU%s", all, plural(all));
  } else {
    gkg_buffer_printf(&text, "%zu of %zu GPU%s", found, all, plural(all));
  }
  if (slices && !survey->by_host) {
    gkg_buffer_printf(&text, ", counting %zu MIG slice%s", slices,
                      plural(slices));
  }
  gkg_buffer_printf(&text, "%s.", gkg_lookup_keep(&inquiry->lookup, &names));
  return gkg_lookup_keep(&inquiry->lookup, &text);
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
  const char *answer = survey->sums && survey->counts[GKG_FITS]
                           ? total(survey)
                           : count_and_names(survey);
  inquiry->response->answer =
      open ? gkg_inquiry_text(inquiry, "%s For %zu GPU%s a fact is missing.",
                              answer, open, plural(open))
           : answer;
  cite_devices(survey, GKG_FITS);
  cite_devices(survey, GKG_FITS_PERHAPS);
  if (inquiry->fleet.asks_whether && !inquiry->fleet.asks_for_any) {
    cite_devices(survey, GKG_FITS_NOT);
  }
}
