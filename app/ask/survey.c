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

size_t gkg_survey_host_end(const GkgSurvey *survey, size_t at) {
  const GkgFleet *fleet = &survey->selection.fleet;
  size_t end = at + 1;
  while (end < fleet->count &&
         !gkg_compare_names(fleet->items[end].host, fleet->items[at].host)) {
    ++end;
  }
  return end;
}

uint64_t gkg_survey_total(GkgSurvey *survey, size_t at, size_t end,
                          GkgMatch match) {
  uint64_t sum = 0;
  for (; at < end; ++at) {
    const GkgDevice *device = &survey->selection.fleet.items[at];
    // A card's memory is left out where its slices count it.
    const uint64_t part =
        !survey->sums ? survey->wants_slices || !gkg_device_is(device, "mig")
        : device->partitioned
            ? 0
            : gkg_survey_amount(survey, survey->quantity, at).value;
    if (survey->selection.matches[at] == match &&
        part <= (uint64_t)INT64_MAX - sum) {
      sum += part;
    }
  }
  return sum;
}

/// Keeps the hosts with the highest measure.
static void keep_extreme_hosts(GkgSurvey *survey) {
  GkgSelection *selection = &survey->selection;
  uint64_t best = 0;
  for (int pass = 0; pass < 2; ++pass) {
    for (size_t at = 0, end = 0; at < selection->fleet.count; at = end) {
      end = gkg_survey_host_end(survey, at);
      const uint64_t measure = gkg_survey_total(survey, at, end, GKG_FITS);
      best = measure > best ? measure : best;
      for (size_t i = at; pass && measure < best && i < end; ++i) {
        if (selection->matches[i] == GKG_FITS) {
          selection->matches[i] = GKG_FITS_NOT;
        }
      }
    }
  }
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

/// Whether a "not" denies something of a host, as in "hosts with no free GPU",
/// and not of a device, as in "hosts with a GPU that is not free".
static bool denies_of_host(const GkgSurvey *survey) {
  const GkgTokens *tokens = &survey->inquiry->fleet;
  const GkgToken *denial = gkg_tokens_find(tokens, GKG_TOKEN_NOT);
  const GkgToken *devices = gkg_tokens_find(tokens, GKG_TOKEN_DEVICES);
  return denial && (!devices || denial < devices);
}

/// Drops the devices of hosts that have too few.
static void keep_hosts(GkgSurvey *survey) {
  GkgSelection *selection = &survey->selection;
  GkgMatch *matches = selection->matches;
  // "Not all are" is "one is not", and "none is" is "all are not".
  const bool whole = covers_host(survey) != denies_of_host(survey);
  for (size_t at = 0, end = 0; at < selection->fleet.count; at = end) {
    size_t counts[GKG_FITS + 1] = {0};
    end = gkg_survey_host_end(survey, at);
    for (size_t i = at; i < end; ++i) {
      counts[matches[i]] += !selection->devices.known || survey->wants_slices ||
                            !gkg_device_is(&selection->fleet.items[i], "mig");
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

/// Whether the quantity has an order, and so a highest value and a mean.
static bool has_amounts(GkgSurvey *survey) {
  return survey->quantity &&
         !gkg_criterion_has_form(survey->inquiry, survey->quantity, "text") &&
         !gkg_criterion_has_form(survey->inquiry, survey->quantity, "version");
}

static bool can_rank(GkgSurvey *survey) {
  const bool lowest = gkg_survey_has(survey, GKG_TOKEN_LOWEST);
  // A host with none at all has no device to stand for it.
  return survey->measures_hosts
             ? !lowest
             : has_amounts(survey) &&
                   !(lowest && gkg_survey_has(survey, GKG_TOKEN_HIGHEST));
}

/// A token whose meaning the answer would miss, or NULL.
static const GkgToken *find_stray(GkgSurvey *survey) {
  const GkgTokens *tokens = &survey->inquiry->fleet;
  const GkgSelection *selection = &survey->selection;
  const GkgToken *average = gkg_tokens_find(tokens, GKG_TOKEN_AVERAGE);
  const GkgToken *total = gkg_tokens_find(tokens, GKG_TOKEN_TOTAL);
  const GkgToken *denial = gkg_tokens_find(tokens, GKG_TOKEN_NOT);
  if (survey->extreme && !can_rank(survey)) {
    return survey->extreme;
  }
  if (average && (!has_amounts(survey) || survey->extreme ||
                  gkg_survey_has(survey, GKG_TOKEN_HOSTS))) {
    return average;
  }
  // "The GPUs of failed nodes" are not the failed GPUs.
  const GkgToken *hosts = gkg_tokens_find(tokens, GKG_TOKEN_HOSTS);
  const GkgToken *devices = gkg_tokens_find(tokens, GKG_TOKEN_DEVICES);
  if (devices && hosts && devices < hosts &&
      hosts[-1].kind == GKG_TOKEN_CONDITION &&
      hosts[-1].first + hosts[-1].count == hosts->first) {
    return hosts;
  }
  // A bound is one on each GPU.
  if (total && !survey->sums && gkg_survey_has(survey, GKG_TOKEN_SIZE)) {
    return total;
  }
  if (selection->hosts.known ||
      (selection->devices.known && !tokens->asks_whether && !survey->by_host)) {
    const GkgToken *number = gkg_tokens_find(tokens, GKG_TOKEN_NUMBER);
    return number ? number : gkg_tokens_find(tokens, GKG_TOKEN_TIMES);
  }
  if (denial && (tokens->asks_whether ||
                 (survey->by_host &&
                  (selection->criterion_count > 1 || selection->devices.known ||
                   survey->measures_hosts)))) {
    return denial;
  }
  return survey->by_host && selection->criterion_count &&
                 !survey->measures_hosts
             ? gkg_tokens_find(tokens, GKG_TOKEN_ALL)
             : NULL;
}

/// Decides whether the answer is of devices or of hosts, and what it adds up.
static void choose_shape(GkgSurvey *survey) {
  GkgInquiry *inquiry = survey->inquiry;
  const GkgTokens *tokens = &inquiry->fleet;
  const bool of_hosts = gkg_survey_has(survey, GKG_TOKEN_HOSTS) &&
                        !gkg_survey_has(survey, GKG_TOKEN_HOST);
  const bool is_size =
      survey->quantity &&
      gkg_criterion_has_form(inquiry, survey->quantity, "bytes");
  const bool counts =
      !survey->quantity && gkg_survey_has(survey, GKG_TOKEN_DEVICES) &&
      (survey->extreme || gkg_survey_has(survey, GKG_TOKEN_COUNT));
  survey->measures_hosts = of_hosts && !tokens->asks_whether &&
                           (counts || is_size) &&
                           (survey->extreme || tokens->asks_for_each);
  // "Are all nodes healthy?" asks it of all GPUs.
  const bool of_all = tokens->asks_whether &&
                      gkg_survey_has(survey, GKG_TOKEN_ALL) &&
                      covers_host(survey) && !survey->selection.devices.known;
  // "How many GPUs are on the nodes?" counts GPUs.
  const bool of_gpus = counts &&
                       gkg_tokens_find(tokens, GKG_TOKEN_DEVICES) <
                           gkg_tokens_find(tokens, GKG_TOKEN_HOSTS) &&
                       !survey->selection.devices.known;
  survey->by_host = survey->measures_hosts ||
                    (of_hosts && !survey->quantity && !of_all && !of_gpus);
  // "How much memory has an A100?" asks it of one.
  const bool is_of_one =
      (tokens->asks_for_each || gkg_survey_has(survey, GKG_TOKEN_MODEL)) &&
      !gkg_survey_has(survey, GKG_TOKEN_TOTAL);
  survey->sums = is_size && (survey->measures_hosts ||
                             (!survey->extreme && !is_of_one &&
                              !gkg_survey_has(survey, GKG_TOKEN_AVERAGE)));
  if (survey->quantity) {
    survey->quantity->required =
        survey->extreme || is_size || gkg_survey_has(survey, GKG_TOKEN_AVERAGE);
  }
  for (size_t c = 0; c < survey->selection.criterion_count; ++c) {
    survey->wants_slices |= survey->selection.criteria[c].condition ==
                            gkg_lookup_term(&inquiry->lookup, GKG_CUE("slice"));
  }
}

static bool read_survey(GkgSurvey *survey) {
  static const GkgTokenKind allowed[] = {GKG_TOKEN_COUNT,   GKG_TOKEN_ALL,
                                         GKG_TOKEN_DEFINE,  GKG_TOKEN_TOTAL,
                                         GKG_TOKEN_HIGHEST, GKG_TOKEN_LOWEST,
                                         GKG_TOKEN_AVERAGE, GKG_TOKEN_UNKNOWN};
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
  choose_shape(survey);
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
    (survey.measures_hosts ? keep_extreme_hosts : keep_extremes)(&survey);
  }
  if (survey.by_host && !survey.measures_hosts) {
    keep_hosts(&survey);
  }
  count_matches(&survey);
  gkg_survey_tell(&survey);
  return true;
}
