// Matches devices by their keys, and names them.
#include "fleet/cards.h"

#include "base/ascii.h"
#include "fleet/measurements.h"

const char *gkg_card_value(const GkgCard *card, const char *predicate) {
  const char *value = NULL;
  for (; card && !value; card = card->next) {
    value = gkg_thing_value(card->thing, predicate);
  }
  return value;
}

bool gkg_card_is_sliced(const GkgCard *card) {
  return gkg_same_text(gkg_card_value(card, GPU("migEnabled")), "true");
}

GkgCard *gkg_card_parent(const GkgCard *slice) {
  return slice->parent ? slice->parent->leader : NULL;
}

bool gkg_card_is_in(const GkgCard *card, const GkgReportView *view) {
  while (card && card->view != view) {
    card = card->next;
  }
  return card != NULL;
}

// A log can name one card in two ways, but a listing describes it once.
static bool are_listed_apart(const GkgCard *left, const GkgCard *right) {
  for (; left; left = left->next) {
    if (!left->thing->mentioned && gkg_card_is_in(right, left->view)) {
      return true;
    }
  }
  return false;
}

static bool is_keyless(const GkgCard *card) {
  return !card->uuid && !card->address;
}

static bool differ_in(const GkgCard *left, const GkgCard *right,
                      const char *predicate) {
  return gkg_other_text(gkg_card_value(left, predicate),
                        gkg_card_value(right, predicate));
}

static bool are_other_slices(const GkgCard *left, const GkgCard *right) {
  return (left->parent && right->parent &&
          gkg_card_parent(left) != gkg_card_parent(right)) ||
         differ_in(left, right, GPU("gpuInstance")) ||
         differ_in(left, right, GPU("computeInstance"));
}

bool gkg_cards_may_be_one(const GkgCard *left, const GkgCard *right) {
  const bool other_index =
      left->index >= 0 && right->index >= 0 && left->index != right->index;
  return left != right && left->kind == right->kind && !left->aside &&
         !right->aside && !gkg_other_text(left->uuid, right->uuid) &&
         !gkg_other_text(left->address, right->address) &&
         !(other_index && (is_keyless(left) || is_keyless(right))) &&
         !(left->family && right->family && left->family != right->family) &&
         !are_listed_apart(left, right) &&
         !(left->kind == GKG_SLICE && are_other_slices(left, right));
}

void gkg_cards_join(GkgCard *left, GkgCard *right) {
  GkgCard *leader = left < right ? left : right;
  GkgCard *other = left < right ? right : left;
  leader->kind = other->kind > leader->kind ? other->kind : leader->kind;
  leader->uuid = leader->uuid ? leader->uuid : other->uuid;
  leader->address = leader->address ? leader->address : other->address;
  leader->index = leader->index >= 0 ? leader->index : other->index;
  leader->family = leader->family ? leader->family : other->family;
  leader->parent = leader->parent ? leader->parent : other->parent;
  leader->settled |= other->settled;
  GkgCard *last = leader;
  while (last->next) {
    last = last->next;
  }
  for (last->next = other; other; other = other->next) {
    other->leader = leader;
  }
}

// OpenCL gives bare bytes, so it cannot tell GPU- from MIG-.
static bool share_uuid(const GkgCard *left, const GkgCard *right) {
  return left->uuid && right->uuid &&
         strcmp(strchrnul(left->uuid, '-'), strchrnul(right->uuid, '-')) == 0 &&
         !are_listed_apart(left, right);
}

static bool share_address(const GkgCard *left, const GkgCard *right) {
  return gkg_same_text(left->address, right->address) &&
         gkg_cards_may_be_one(left, right);
}

static bool share_index(const GkgCard *left, const GkgCard *right) {
  return left->index >= 0 && left->index == right->index &&
         gkg_cards_may_be_one(left, right);
}

// Two commands of one scheduler name its devices alike, as do a probe and its
// measurements.
static bool share_name(const GkgCard *left, const GkgCard *right) {
  return ((left->view->declared && right->view->declared) ||
          gkg_report_holds_measurements(left->view->report) ||
          gkg_report_holds_measurements(right->view->report)) &&
         strcmp(left->thing->iri, right->thing->iri) == 0 &&
         gkg_cards_may_be_one(left, right);
}

static bool share_instance(const GkgCard *left, const GkgCard *right) {
  return left->parent && right->parent &&
         gkg_card_value(left, GPU("gpuInstance")) &&
         gkg_card_value(right, GPU("gpuInstance")) &&
         gkg_cards_may_be_one(left, right);
}

// Slices are numbered anew when a card is sliced again, so sizes must agree.
static void join_numbered_slices(GkgCards *cards) {
  GKG_EACH_LEADER(slice, cards) {
    GKG_EACH_LEADER(other, cards) {
      if (slice < other && slice->parent && other->parent &&
          gkg_same_text(gkg_card_value(slice, GPU("migIndex")),
                        gkg_card_value(other, GPU("migIndex"))) &&
          gkg_cards_may_be_one(slice, other) &&
          gkg_cards_fit_in_size(cards, slice, other)) {
        gkg_cards_join(slice, other);
      }
    }
  }
}

typedef bool (*Match)(const GkgCard *left, const GkgCard *right);

// Whether `card` also matches a device that cannot be `chosen`.
static bool is_ambiguous(GkgCards *cards, Match match, const GkgCard *card,
                         const GkgCard *chosen) {
  GKG_EACH_LEADER(other, cards) {
    if (other != card && other != chosen && match(card, other) &&
        !match(chosen, other)) {
      return true;
    }
  }
  return false;
}

static void join_where(GkgCards *cards, Match match) {
  GKG_EACH_LEADER(card, cards) {
    for (GkgCard *other = card + 1; other < cards->items + cards->count;
         ++other) {
      if (other->leader == other && match(card, other) &&
          !is_ambiguous(cards, match, card, other) &&
          !is_ambiguous(cards, match, other, card)) {
        gkg_cards_join(card, other);
      }
    }
  }
}

// When a tool last described it; -1 if only a scheduler or a log knows it.
static int64_t last_seen(const GkgCard *card, bool in_complete_listing) {
  int64_t latest = -1;
  for (; card; card = card->next) {
    const int64_t time = card->thing->first->time;
    if (!card->thing->mentioned && !card->view->declared && time > latest &&
        (!in_complete_listing || card->view->report->lists_all)) {
      latest = time;
    }
  }
  return latest;
}

// Whether `new` has taken the place of `old`, which has another UUID.
static bool replaces(const GkgCard *new, const GkgCard *old) {
  if (!gkg_same_text(new->address, old->address)) {
    return !(new->address && old->address) && new->index >= 0 &&
           new->index == old->index &&new->family ==
               old->family &&last_seen(new, true) > last_seen(old, false);
  }
  // OpenCL shows a card in MIG mode under the UUID of one of its slices.
  const bool old_is_sliced = gkg_card_is_sliced(old);
  const bool new_is_sliced = gkg_card_is_sliced(new);
  if (old_is_sliced != new_is_sliced &&
      (old_is_sliced ? new : old)->index < 0) {
    return new_is_sliced;
  }
  const int order = GKG_ORDER(last_seen(new, false), last_seen(old, false));
  return order ? order > 0 : new < old;
}

static void set_replaced_aside(GkgCards *cards) {
  GKG_EACH_LEADER(old, cards) {
    GKG_EACH_LEADER(new, cards) {
      if (old->kind == GKG_CARD && new->kind == GKG_CARD && !new->aside &&
          gkg_other_text(old->uuid, new->uuid) && !new->thing->mentioned &&
          !are_listed_apart(old, new) && replaces(new, old)) {
        old->aside = GPU("Superseded");
      }
    }
  }
}

static void add_cards(GkgCards *cards, const GkgReportView *view,
                      bool mentioned) {
  const size_t start = cards->count;
  for (size_t i = 0; i < view->things.count; ++i) {
    const GkgThing *thing = &view->things.items[i];
    if (thing->kind && thing->mentioned == mentioned) {
      const char *vendor = gkg_thing_value(thing, GPU("vendor"));
      GkgCard *card = &cards->items[cards->count++];
      *card = (GkgCard){
          thing,       view,           card,        .kind = thing->kind,
          thing->uuid, thing->address, thing->index};
      card->family = gkg_policy_family(
          cards->policy,
          vendor ? vendor : gkg_thing_value(thing, GPU("model")));
    }
  }
  for (size_t i = start; i < cards->count; ++i) {
    GkgCard *slice = &cards->items[i];
    const char *parent = gkg_thing_value(slice->thing, GPU("partitionOf"));
    for (size_t j = start; parent && j < cards->count; ++j) {
      if (cards->items[j].kind == GKG_CARD &&
          strcmp(cards->items[j].thing->iri, parent) == 0) {
        slice->parent = &cards->items[j];
      }
    }
  }
}

// How well the name that one report gives will last; less is better.
static int weakness(const GkgCard *member) {
  const GkgThing *thing = member->thing;
  const int key = thing->uuid                                  ? 0
                  : thing->address                             ? 1
                  : gkg_thing_value(thing, GPU("gpuInstance")) ? 2
                                                               : 3;
  return 2 * key + (thing->kind != member->leader->kind);
}

static bool is_taken(GkgCards *cards, const char *name) {
  GKG_EACH_LEADER(card, cards) {
    if (gkg_same_text(card->name, name)) {
      return true;
    }
  }
  return false;
}

static GkgStatus choose_name(GkgCards *cards, GkgCard *card, GkgError *error) {
  const GkgCard *best = card;
  for (const GkgCard *member = card; member; member = member->next) {
    best = weakness(member) < weakness(best) ? member : best;
  }
  // A slice whose name extends its card's follows the card's new name.
  const char *own = best->thing->iri;
  const char *stem = gkg_thing_value(best->thing, GPU("partitionOf"));
  const GkgCard *parent = gkg_card_parent(card);
  GkgBuffer name = {0};
  if (stem && parent && parent->name && gkg_text_starts(own, stem)) {
    gkg_buffer_add_text(&name, parent->name);
    own += strlen(stem);
  }
  gkg_buffer_add_text(&name, own);
  // Two tools can each call a different card index:0.
  const size_t length = name.length;
  for (size_t n = 2; !name.failed && is_taken(cards, name.data); ++n) {
    gkg_buffer_truncate(&name, length);
    gkg_buffer_printf(&name, ".%zu", n);
  }
  card->name =
      name.failed ? NULL : gkg_arena_copy(cards->arena, name.data, name.length);
  gkg_buffer_free(&name);
  return card->name ? GKG_OK : GKG_OUT_OF_MEMORY(error);
}

static GkgStatus settle(GkgCards *cards, bool slices, GkgError *error) {
  GKG_TRY(gkg_cards_pair(cards, slices, error));
  GKG_EACH_LEADER(card, cards) {
    if ((card->kind == GKG_SLICE) == slices) {
      GKG_TRY(choose_name(cards, card, error));
    }
  }
  return GKG_OK;
}

GkgStatus gkg_cards_identify(GkgCards *cards, GkgError *error) {
  size_t most = 1;
  for (size_t i = 0; i < cards->view_count; ++i) {
    most += cards->views[i].things.count;
  }
  cards->items = GKG_NEW(cards->arena, GkgCard, most);
  if (!cards->items) {
    return GKG_OUT_OF_MEMORY(error);
  }
  for (size_t i = 0; i < 2 * cards->view_count; ++i) {
    add_cards(cards, &cards->views[i % cards->view_count],
              i >= cards->view_count);
  }
  join_where(cards, share_uuid);
  set_replaced_aside(cards);
  join_where(cards, share_address);
  join_where(cards, share_index);
  join_where(cards, share_name);
  GKG_TRY(settle(cards, false, error));
  join_where(cards, share_instance);
  join_numbered_slices(cards);
  return settle(cards, true, error);
}
