// From tokens to criteria, and from criteria back to words.
#include "ask/selection.h"
#include "base/ascii.h"
#include "common/size.h"

#include <inttypes.h>

typedef struct {
  GkgInquiry *inquiry;
  GkgSelection *selection;
  const GkgToken *negation, *relation; ///< Not yet used.
} Reader;

static const char *quantity_of(GkgInquiry *inquiry, GkgTerm condition) {
  return gkg_lookup_text(&inquiry->lookup, condition, GPU("quantityForm"));
}

static bool takes(GkgInquiry *inquiry, GkgTerm condition,
                  const GkgToken *bound) {
  const char *form = quantity_of(inquiry, condition);
  const bool is_version = form && strcmp(form, "version") == 0;
  if (bound->kind == GKG_TOKEN_DECIMAL ||
      (bound->kind == GKG_TOKEN_NUMBER && is_version)) {
    return bound->count == 1 && is_version &&
           gkg_is_digit(inquiry->fleet.words.items[bound->first].text[0]);
  }
  return form &&
         strcmp(form, bound->kind == GKG_TOKEN_SIZE      ? "bytes"
                      : bound->kind == GKG_TOKEN_PERCENT ? "percent"
                                                         : "number") == 0;
}

static GkgCriterion *add_criterion(Reader *reader, GkgTerm condition) {
  GkgSelection *selection = reader->selection;
  GkgCriterion *criterion = &selection->criteria[selection->criterion_count++];
  *criterion = (GkgCriterion){condition, .negated = reader->negation != NULL};
  reader->negation = NULL;
  return criterion;
}

/// The condition that `next` names, if `bound` can be its amount. So "free"
/// after a size is free memory.
static GkgTerm condition_after(GkgInquiry *inquiry, const GkgToken *bound,
                               const GkgToken *next) {
  if (!next || next->kind != GKG_TOKEN_CONDITION) {
    return GKG_ANY;
  }
  const GkgTerm sized =
      gkg_lookup_first(&inquiry->lookup, next->term, GPU("afterSize"));
  const GkgTerm condition = sized ? sized : next->term;
  return takes(inquiry, condition, bound) ? condition : GKG_ANY;
}

/// Gives how many tokens the quantity takes up, or 0 if it has no place.
static size_t read_bound(Reader *reader, const GkgToken *bound,
                         const GkgToken *next) {
  GkgInquiry *inquiry = reader->inquiry;
  GkgSelection *selection = reader->selection;
  GkgCriterion *last =
      selection->criterion_count
          ? &selection->criteria[selection->criterion_count - 1]
          : NULL;
  const GkgTerm after = condition_after(inquiry, bound, next);
  GkgCriterion *criterion = NULL;
  if (last && !last->bound && takes(inquiry, last->condition, bound) &&
      (!after || after == last->condition)) {
    criterion = last;
  } else if (after || bound->kind == GKG_TOKEN_SIZE) {
    criterion = add_criterion(
        reader,
        after ? after : gkg_lookup_term(&inquiry->lookup, GKG_CUE("capacity")));
  } else {
    return 0;
  }
  criterion->bound = bound;
  criterion->relation = reader->relation ? reader->relation->kind : 0;
  reader->relation = NULL;
  return after ? 2 : 1;
}

/// A number that counts devices or hosts, or is a device's index.
static bool read_count(Reader *reader, size_t at) {
  const GkgTokens *tokens = &reader->inquiry->fleet;
  GkgSelection *selection = reader->selection;
  const GkgToken *token = &tokens->items[at];
  GkgAmount *amount = NULL;
  for (size_t i = at + 1; i < tokens->count && !amount; ++i) {
    const GkgTokenKind kind = tokens->items[i].kind;
    if (kind == GKG_TOKEN_DEVICES || kind == GKG_TOKEN_MODEL ||
        tokens->items[i].term ==
            gkg_lookup_term(&reader->inquiry->lookup, GKG_CUE("slice")) ||
        (kind == GKG_TOKEN_SIZE && token->kind == GKG_TOKEN_TIMES)) {
      amount = &selection->devices;
    } else if (kind == GKG_TOKEN_HOSTS) {
      amount = &selection->hosts;
    } else if (kind != GKG_TOKEN_CONDITION && kind != GKG_TOKEN_CAPABILITY &&
               kind != GKG_TOKEN_SIZE) {
      break;
    }
  }
  if (!amount && at && token->kind == GKG_TOKEN_NUMBER &&
      token[-1].first + token[-1].count == token->first &&
      (token[-1].kind == GKG_TOKEN_DEVICES ||
       token[-1].kind == GKG_TOKEN_HOST)) {
    amount = &selection->index;
  }
  const bool is_above = amount == &selection->devices && reader->relation &&
                        reader->relation->kind == GKG_TOKEN_ABOVE;
  if (!amount || amount->known || (reader->relation && !is_above) ||
      (!token->number && amount != &selection->index)) {
    return false;
  }
  *amount = (GkgAmount){true, token->number + is_above};
  reader->relation = NULL;
  return true;
}

/// In "how much memory do we have free", the last word says which memory.
static void read_condition(Reader *reader, size_t at) {
  GkgLookup *lookup = &reader->inquiry->lookup;
  GkgSelection *selection = reader->selection;
  const GkgToken *token = &reader->inquiry->fleet.items[at];
  const GkgTerm sized = gkg_lookup_first(lookup, token->term, GPU("afterSize"));
  const GkgTerm capacity = gkg_lookup_term(lookup, GKG_CUE("capacity"));
  if (sized && selection->criterion_count && !reader->negation) {
    GkgCriterion *last = &selection->criteria[selection->criterion_count - 1];
    if (last->condition == capacity &&
        (token[-1].term == capacity || !last->bound)) {
      last->condition = sized;
      return;
    }
  }
  add_criterion(reader, token->term);
}

/// Gives how many tokens were used, or 0 if the first has no place.
static size_t read_token(Reader *reader, size_t at,
                         const GkgTokenKind *allowed) {
  GkgInquiry *inquiry = reader->inquiry;
  const GkgToken *token = &inquiry->fleet.items[at];
  const GkgToken *next = at + 1 < inquiry->fleet.count ? token + 1 : NULL;
  const bool has_room = reader->selection->criterion_count <
                        GKG_COUNT(reader->selection->criteria);
  switch (has_room ? token->kind : GKG_TOKEN_UNKNOWN) {
  case GKG_TOKEN_NOT:
    return !reader->negation && (reader->negation = token);
  case GKG_TOKEN_ABOVE:
  case GKG_TOKEN_BELOW:
  case GKG_TOKEN_AT_MOST:
    return !reader->relation && (reader->relation = token);
  case GKG_TOKEN_CONDITION:
    read_condition(reader, at);
    return 1;
  case GKG_TOKEN_CAPABILITY:
    add_criterion(reader,
                  gkg_lookup_term(&inquiry->lookup, GKG_CUE("supports")))
        ->argument = token->term;
    return 1;
  case GKG_TOKEN_DECIMAL:
  case GKG_TOKEN_SIZE:
  case GKG_TOKEN_PERCENT:
    return read_bound(reader, token, next);
  case GKG_TOKEN_NUMBER: {
    const size_t used = read_bound(reader, token, next);
    return used ? used : !reader->negation && read_count(reader, at);
  }
  case GKG_TOKEN_TIMES:
    return !reader->negation && read_count(reader, at);
  case GKG_TOKEN_AND:
  case GKG_TOKEN_DEVICES:
  case GKG_TOKEN_FLEET:
  case GKG_TOKEN_HOST:
  case GKG_TOKEN_HOSTS:
  case GKG_TOKEN_LIST:
  case GKG_TOKEN_MODEL:
    return !reader->negation;
  default:
    while (*allowed && *allowed != token->kind) {
      ++allowed;
    }
    return *allowed && !reader->negation;
  }
}

/// "AMD and NVIDIA GPUs" are not those that are both.
static bool has_rivals(GkgInquiry *inquiry, const GkgSelection *selection) {
  const GkgCriterion *end = selection->criteria + selection->criterion_count;
  for (const GkgCriterion *one = selection->criteria; one < end; ++one) {
    const GkgTerm choice =
        gkg_lookup_first(&inquiry->lookup, one->condition, GPU("choiceOf"));
    for (const GkgCriterion *other = one + 1; choice && other < end; ++other) {
      if (!one->negated && !other->negated &&
          one->condition != other->condition &&
          gkg_lookup_holds(&inquiry->lookup, other->condition, GPU("choiceOf"),
                           choice)) {
        return true;
      }
    }
  }
  return false;
}

bool gkg_selection_read(GkgInquiry *inquiry, const GkgTokenKind *allowed,
                        GkgSelection *selection) {
  Reader reader = {inquiry, selection};
  for (size_t at = 0; at < inquiry->fleet.count;) {
    const size_t used = read_token(&reader, at, allowed);
    if (!used) {
      inquiry->stray =
          reader.negation ? reader.negation : &inquiry->fleet.items[at];
      return false;
    }
    at += used;
  }
  inquiry->stray = reader.negation ? reader.negation : reader.relation;
  for (size_t i = 0; i < selection->criterion_count; ++i) {
    const GkgCriterion *criterion = &selection->criteria[i];
    if (criterion->negated && !gkg_criterion_picks(inquiry, criterion)) {
      inquiry->stray = gkg_tokens_find(&inquiry->fleet, GKG_TOKEN_NOT);
    }
  }
  if (!inquiry->stray && has_rivals(inquiry, selection)) {
    inquiry->stray = gkg_tokens_find(&inquiry->fleet, GKG_TOKEN_AND);
  }
  return !inquiry->stray;
}

const char *gkg_criterion_quantity(GkgInquiry *inquiry,
                                   const GkgCriterion *criterion) {
  return quantity_of(inquiry, criterion->condition);
}

bool gkg_criterion_picks(GkgInquiry *inquiry, const GkgCriterion *criterion) {
  return criterion->bound || !gkg_criterion_quantity(inquiry, criterion);
}

bool gkg_criterion_has_form(GkgInquiry *inquiry, const GkgCriterion *criterion,
                            const char *form) {
  const char *own = gkg_criterion_quantity(inquiry, criterion);
  return own && strcmp(own, form) == 0;
}

const char *gkg_criterion_amount(GkgInquiry *inquiry,
                                 const GkgCriterion *criterion,
                                 uint64_t amount) {
  const char *form = gkg_criterion_quantity(inquiry, criterion);
  const char *unit =
      gkg_lookup_text(&inquiry->lookup, criterion->condition, GPU("unitSign"));
  return gkg_inquiry_text(
      inquiry, "%s%s",
      form && (strcmp(form, "bytes") == 0 || strcmp(form, "rate") == 0)
          ? gkg_size_text(amount).text
          : gkg_inquiry_text(inquiry, "%" PRIu64, amount),
      unit ? unit : "");
}

const char *gkg_criterion_wording(GkgInquiry *inquiry,
                                  const GkgCriterion *criterion) {
  const char *label = gkg_inquiry_label(inquiry, criterion->condition);
  if (criterion->argument) {
    label = gkg_inquiry_text(inquiry, "%s %s", label,
                             gkg_inquiry_label(inquiry, criterion->argument));
  } else if (criterion->bound) {
    label = gkg_inquiry_text(
        inquiry, "%s %s %s", label,
        criterion->relation == GKG_TOKEN_ABOVE     ? "above"
        : criterion->relation == GKG_TOKEN_BELOW   ? "below"
        : criterion->relation == GKG_TOKEN_AT_MOST ? "at most"
                                                   : "at least",
        gkg_criterion_has_form(inquiry, criterion, "version")
            ? inquiry->fleet.words.items[criterion->bound->first].text
            : gkg_criterion_amount(inquiry, criterion,
                                   criterion->bound->number));
  }
  return criterion->negated ? gkg_inquiry_text(inquiry, "not %s", label)
                            : label;
}
