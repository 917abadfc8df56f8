#include "ask/selection.h"

#include "base/tuples.h"

#include <inttypes.h>

/// Whether the question has no token of `kind`, or one that names `device`.
static bool is_named(GkgInquiry *inquiry, GkgTokenKind kind,
                     const GkgDevice *device) {
  const GkgTokens *tokens = &inquiry->fleet;
  for (size_t i = 0; i < tokens->count; ++i) {
    const GkgToken *token = &tokens->items[i];
    if (token->kind == kind &&
        (kind == GKG_TOKEN_HOST
             ? gkg_lookup_holds(&inquiry->lookup, device->term, GPU("placedOn"),
                                token->term)
             : device->name &&
                   gkg_token_names_model(tokens, token, device->name))) {
      return true;
    }
  }
  return !gkg_tokens_find(tokens, kind);
}

bool gkg_selection_find(GkgInquiry *inquiry, GkgSelection *selection) {
  const GkgFleet all = gkg_fleet_read(&inquiry->lookup, GKG_WITH_STATE);
  const GkgAmount index = selection->index;
  selection->fleet = (GkgFleet){all.items};
  for (size_t i = 0; i < all.count; ++i) {
    const GkgDevice *device = &all.items[i];
    if ((gkg_device_is(device, "gpu") || gkg_device_is(device, "mig")) &&
        (!index.known ||
         (device->index.known && device->index.value == index.value)) &&
        is_named(inquiry, GKG_TOKEN_HOST, device) &&
        is_named(inquiry, GKG_TOKEN_MODEL, device)) {
      all.items[selection->fleet.count++] = *device;
    }
  }
  return *gkg_selection_scope(inquiry, selection) != '\0';
}

const char *gkg_selection_scope(GkgInquiry *inquiry,
                                const GkgSelection *selection) {
  static const struct {
    GkgTokenKind kind;
    const char *lead;
  } parts[] = {{GKG_TOKEN_MODEL, " named "}, {GKG_TOKEN_HOST, " on "}};
  const GkgTokens *tokens = &inquiry->fleet;
  GkgBuffer text = {0};
  if (selection->index.known) {
    gkg_buffer_printf(&text, " with index %" PRIu64, selection->index.value);
  }
  for (size_t p = 0; p < GKG_COUNT(parts); ++p) {
    const char *lead = parts[p].lead;
    for (size_t i = 0; i < tokens->count; ++i) {
      const GkgToken *token = &tokens->items[i];
      if (token->kind == parts[p].kind) {
        const char *name = gkg_token_text(&inquiry->lookup, tokens, token);
        gkg_buffer_add_text(&text, lead);
        gkg_buffer_add(&text, name, strlen(name) - (*name && token->number));
        lead = " or ";
      }
    }
  }
  return gkg_lookup_keep(&inquiry->lookup, &text);
}

static const char *condition_text(GkgInquiry *inquiry, GkgTerm condition,
                                  const char *property, const char *absent) {
  const char *text = gkg_lookup_text(&inquiry->lookup, condition, property);
  return text ? text : absent;
}

/// A version is compared as a thousand times its first part, plus its second.
static const char *write_bound(GkgInquiry *inquiry,
                               const GkgCriterion *criterion) {
  const GkgTokenKind relation = criterion->relation;
  const char *sign = relation == GKG_TOKEN_ABOVE     ? ">"
                     : relation == GKG_TOKEN_BELOW   ? "<"
                     : relation == GKG_TOKEN_AT_MOST ? "<="
                                                     : ">=";
  if (!gkg_criterion_has_form(inquiry, criterion, "version")) {
    return gkg_inquiry_text(inquiry, "?value %s %" PRIu64, sign,
                            criterion->bound->number);
  }
  const char *text = inquiry->fleet.words.items[criterion->bound->first].text;
  const char *dot = strchr(text, '.');
  const uint64_t version =
      1000 * strtoull(text, NULL, 10) + (dot ? strtoull(dot + 1, NULL, 10) : 0);
  return gkg_inquiry_text(
      inquiry,
      "1000 * xsd:integer(STRBEFORE(CONCAT(STR(?value), '.'), '.')) + "
      "COALESCE(xsd:integer(STRBEFORE(CONCAT(STRAFTER(STR(?value), '.'), '.'), "
      "'.')), 0) %s %" PRIu64,
      sign, version);
}

/// Only numbers and the ontology's own text go into the query.
static const char *write_query(GkgInquiry *inquiry,
                               const GkgCriterion *criterion) {
  const char *property = condition_text(inquiry, criterion->condition,
                                        GPU("conditionProperty"), "");
  const GkgTokenKind relation = criterion->relation;
  const char *bounded =
      criterion->bound ? write_bound(inquiry, criterion) : "true";
  const bool is_upper =
      relation == GKG_TOKEN_BELOW || relation == GKG_TOKEN_AT_MOST;
  return gkg_inquiry_text(
      inquiry,
      "SELECT ?device ?value ?open WHERE { ?device gpu:deviceKind ?kind . "
      "BIND (<%s> AS ?argument) BIND (%" PRIu64 " AS ?least) "
      "OPTIONAL { ?device <%s> ?value FILTER ((%s) && %s) } "
      "BIND (%s AS ?open) } ORDER BY ?value",
      criterion->argument
          ? gkg_lookup_name(&inquiry->lookup, criterion->argument)
          : property,
      criterion->bound && !is_upper ? criterion->bound->number : 0, property,
      condition_text(inquiry, criterion->condition, GPU("holdsIf"), "true"),
      bounded,
      condition_text(inquiry, criterion->condition, GPU("unknownIf"),
                     gkg_inquiry_text(inquiry,
                                      "NOT EXISTS { ?device <%s> ?any }",
                                      property)));
}

typedef struct {
  GkgSelection *selection;
  GkgTuples positions; ///< The terms of the selection's fleet.
  GkgCriterion *criterion;
  bool picks;
} Judge;

static GkgStatus take_row(void *context, const GkgTerm *row, size_t count) {
  enum { DEVICE, VALUE, OPEN, COLUMNS };
  const Judge *judge = context;
  const uint32_t at = count == COLUMNS
                          ? gkg_tuples_find(&judge->positions, &row[DEVICE])
                          : GKG_NOT_FOUND;
  if (at == GKG_NOT_FOUND || judge->criterion->values[at]) {
    return GKG_OK;
  }
  judge->criterion->values[at] = row[VALUE];
  const bool holds = row[VALUE] != GKG_ANY;
  const GkgMatch match = !holds && row[OPEN] == GKG_TRUE      ? GKG_FITS_PERHAPS
                         : holds != judge->criterion->negated ? GKG_FITS
                                                              : GKG_FITS_NOT;
  if (judge->picks && match < judge->selection->matches[at]) {
    judge->selection->matches[at] = match;
  }
  return GKG_OK;
}

static GkgStatus judge_all(GkgInquiry *inquiry, Judge *judge) {
  GkgLookup *lookup = &inquiry->lookup;
  GkgSelection *selection = judge->selection;
  const size_t count = selection->fleet.count;
  selection->matches = gkg_lookup_array(lookup, count, sizeof(GkgMatch));
  GKG_TRY(lookup->status);
  for (size_t i = 0; i < count; ++i) {
    selection->matches[i] = GKG_FITS;
    GKG_TRY(gkg_tuples_add(&judge->positions, &selection->fleet.items[i].term,
                           NULL, lookup->error));
  }
  for (size_t c = 0; c < selection->criterion_count; ++c) {
    judge->criterion = &selection->criteria[c];
    judge->criterion->values = gkg_lookup_array(lookup, count, sizeof(GkgTerm));
    judge->picks = judge->criterion->required ||
                   gkg_criterion_picks(inquiry, judge->criterion);
    const char *query = write_query(inquiry, judge->criterion);
    GKG_TRY(lookup->status);
    GKG_TRY(
        gkg_graph_select(lookup->graph, query, take_row, judge, lookup->error));
  }
  return GKG_OK;
}

void gkg_selection_judge(GkgInquiry *inquiry, GkgSelection *selection) {
  Judge judge = {selection, {.width = 1}};
  inquiry->lookup.status = judge_all(inquiry, &judge);
  gkg_tuples_free(&judge.positions);
}
