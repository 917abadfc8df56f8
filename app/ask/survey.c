#include "ask/survey.h"

/// Keeps the devices with the highest or lowest value.
static void keep_extremes(GkgSurvey *survey) {
  GkgMatch *matches = survey->selection.matches;
  const int wanted = survey->extreme->kind == GKG_TOKEN_HIGHEST ? 1 : -1;
  GkgAmount best = {0};
  for (int pass = 0; pass < 2; ++pass) {
    for (size_t i = 0; i < survey->selection.fleet.count; ++i) {
      const GkgAmount amount = gkg_survey_amount(survey, survey->quantity, i);
      if (matches[i] != GKG_FITS) {
        continue;
      }
      if (!amount.known) {
        matches[i] = GKG_FITS_PERHAPS;
      } else if (!best.known ||
                 gkg_compare_numbers(amount.value, best.value) == wanted) {
        best = amount;
      } else if (pass && amount.value != best.value) {
        matches[i] = GKG_FITS_NOT;
      }
    }
  }
}

/// The end of the run of one host's devices that starts at `at`.
static size_t host_end(const GkgFleet *fleet, size_t at) {
  size_t end = at + 1;
  while (end < fleet->count &&
         !gkg_compare_names(fleet->items[end].host, fleet->items[at].host)) {
    ++end;
  }
  return end;
}

/// "Which hosts are healthy?" asks it of all their devices.
static bool covers_host(GkgSurvey *survey) {
  const GkgSelection *selection = &survey->selection;
  bool covers = false;
  for (size_t c = 0; c < selection->criterion_count; ++c) {
    covers |= gkg_lookup_holds(&survey->inquiry->lookup,
                               selection->criteria[c].condition,
                               GPU("coversHost"), GKG_TRUE);
  }
  return covers && !gkg_survey_has(survey, GKG_TOKEN_DEVICES) &&
         !gkg_survey_has(survey, GKG_TOKEN_MODEL);
}

/// Drops the devices of hosts that have too few.
static void keep_hosts(GkgSurvey *survey) {
  GkgSelection *selection = &survey->selection;
  GkgMatch *matches = selection->matches;
  const bool whole = covers_host(survey);
  for (size_t at = 0, end = 0; at < selection->fleet.count; at = end) {
    size_t counts[GKG_FITS + 1] = {0};
    end = host_end(&selection->fleet, at);
    for (size_t i = at; i < end; ++i) {
      ++counts[matches[i]];
    }
    const size_t least = selection->devices.known ? selection->devices.value
                         : whole                  ? end - at
                                                  : 1;
    const GkgMatch match =
        selection->fleet.items[at].host && counts[GKG_FITS] >= least ? GKG_FITS
        : counts[GKG_FITS] + counts[GKG_FITS_PERHAPS] >= least
            ? GKG_FITS_PERHAPS
            : GKG_FITS_NOT;
    for (size_t i = at; i < end; ++i) {
      matches[i] = match < matches[i] ? match : matches[i];
    }
  }
}

static void count_matches(GkgSurvey *survey) {
  const GkgSelection *selection = &survey->selection;
  for (size_t i = 0; i < selection->fleet.count; ++i) {
    ++survey->counts[selection->matches[i]];
    if (selection->matches[i] == GKG_FITS) {
      gkg_inquiry_add(survey->inquiry, &survey->inquiry->response->devices,
                      selection->fleet.items[i].id);
    }
  }
}

/// A token whose meaning the answer would miss, or NULL.
static const GkgToken *find_stray(GkgSurvey *survey) {
  const GkgTokens *tokens = &survey->inquiry->fleet;
  const GkgSelection *selection = &survey->selection;
  const char *form = survey->quantity ? gkg_criterion_quantity(survey->inquiry,
                                                               survey->quantity)
                                      : "text";
  // A host's highest figure could be that of its best device, or their sum.
  if (survey->extreme &&
      (strcmp(form, "text") == 0 || gkg_survey_has(survey, GKG_TOKEN_HOSTS) ||
       (gkg_survey_has(survey, GKG_TOKEN_HIGHEST) &&
        gkg_survey_has(survey, GKG_TOKEN_LOWEST)))) {
    return survey->extreme;
  }
  if (selection->hosts.known ||
      (selection->devices.known && !tokens->asks_whether && !survey->by_host)) {
    const GkgToken *number = gkg_tokens_find(tokens, GKG_TOKEN_NUMBER);
    return number ? number : gkg_tokens_find(tokens, GKG_TOKEN_TIMES);
  }
  // "Hosts with no free GPU" are not "hosts with a GPU that is not free".
  if ((survey->by_host || tokens->asks_whether) &&
      gkg_survey_has(survey, GKG_TOKEN_NOT)) {
    return gkg_tokens_find(tokens, GKG_TOKEN_NOT);
  }
  return survey->by_host && selection->criterion_count
             ? gkg_tokens_find(tokens, GKG_TOKEN_ALL)
             : NULL;
}

static bool read_survey(GkgSurvey *survey) {
  static const GkgTokenKind allowed[] = {
      GKG_TOKEN_COUNT,   GKG_TOKEN_ALL,    GKG_TOKEN_DEFINE, GKG_TOKEN_TOTAL,
      GKG_TOKEN_HIGHEST, GKG_TOKEN_LOWEST, GKG_TOKEN_UNKNOWN};
  GkgInquiry *inquiry = survey->inquiry;
  GkgSelection *selection = &survey->selection;
  if (!gkg_selection_read(inquiry, allowed, selection)) {
    return false;
  }
  for (size_t c = selection->criterion_count; c--;) {
    if (!gkg_criterion_picks(inquiry, &selection->criteria[c])) {
      survey->quantity = &selection->criteria[c];
    }
  }
  survey->extreme =
      gkg_tokens_find(&inquiry->fleet, gkg_survey_has(survey, GKG_TOKEN_HIGHEST)
                                           ? GKG_TOKEN_HIGHEST
                                           : GKG_TOKEN_LOWEST);
  survey->by_host = gkg_survey_has(survey, GKG_TOKEN_HOSTS) &&
                    !gkg_survey_has(survey, GKG_TOKEN_HOST) &&
                    !survey->quantity;
  if (survey->quantity) {
    survey->sums =
        !survey->extreme &&
        strcmp(gkg_criterion_quantity(inquiry, survey->quantity), "bytes") == 0;
    survey->quantity->required = survey->extreme || survey->sums;
  }
  inquiry->stray = find_stray(survey);
  return !inquiry->stray && (selection->criterion_count ||
                             gkg_survey_has(survey, GKG_TOKEN_DEVICES) ||
                             gkg_survey_has(survey, GKG_TOKEN_HOSTS) ||
                             gkg_survey_has(survey, GKG_TOKEN_HOST) ||
                             gkg_survey_has(survey, GKG_TOKEN_MODEL) ||
                             gkg_survey_has(survey, GKG_TOKEN_FLEET));
}

bool gkg_respond_to_devices(GkgInquiry *inquiry) {
  GkgSurvey survey = {inquiry};
  GkgResponse *response = inquiry->response;
  if (!read_survey(&survey)) {
    return false;
  }
  const bool is_narrowed = gkg_selection_find(inquiry, &survey.selection);
  gkg_survey_resolve(&survey);
  if (!survey.selection.fleet.count) {
    response->answer =
        gkg_inquiry_text(inquiry, "No GPU%s is known.",
                         gkg_selection_scope(inquiry, &survey.selection));
    response->advice.count = 0;
    gkg_inquiry_add(inquiry, &response->advice,
                    is_narrowed ? "`gpukg devices` lists those that are."
                                : gkg_fleet_hint(&inquiry->lookup));
    return true;
  }
  gkg_selection_judge(inquiry, &survey.selection);
  if (inquiry->lookup.status != GKG_OK) {
    return true;
  }
  if (survey.extreme) {
    keep_extremes(&survey);
  }
  if (survey.by_host) {
    keep_hosts(&survey);
  }
  count_matches(&survey);
  gkg_survey_tell(&survey);
  return true;
}
