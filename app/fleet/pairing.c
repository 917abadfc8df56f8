// Pairs the devices that no key matches, such as a scheduler's "four a100",
// with those already known. One report's devices are settled at a time, the
// best described first. Nothing that may be known already is counted again.
#include "fleet/cards.h"

#include <math.h>

typedef struct {
  GkgCard **items;
  size_t count;
} List;

typedef struct {
  GkgCards *cards;
  List open;  ///< All that are to be settled, in order.
  List batch; ///< The part of `open` that is being settled.
  List group, candidates;
} Pairing;

static double number_of(const GkgCard *card, const char *predicate) {
  const char *text = gkg_card_value(card, predicate);
  double number = 0;
  return text && gkg_number_read(text, &number) ? number : -1;
}

// The 3 or the 20 of the profile 3g.20gb, or -1.
static double profile_part(const GkgCard *slice, const char *unit) {
  const char *profile = gkg_card_value(slice, GPU("migProfile"));
  const char *end = profile ? strstr(profile, unit) : NULL;
  const char *start = end;
  while (start && start > profile && start[-1] >= '0' && start[-1] <= '9') {
    --start;
  }
  return start != end ? (double)strtol(start, NULL, 10) : -1;
}

static double slice_bytes(const GkgCard *slice) {
  const double bytes = number_of(slice, GPU("memoryCapacity"));
  return bytes > 0 ? bytes : profile_part(slice, "gb") * (1 << 30);
}

bool gkg_cards_fit_in_size(const GkgCards *cards, const GkgCard *left,
                           const GkgCard *right) {
  const double one = slice_bytes(left);
  const double other = slice_bytes(right);
  return left->kind != GKG_SLICE || one <= 0 || other <= 0 ||
         fabs(one - other) <=
             gkg_policy_of(cards->policy, GPU("migProfile"))->tolerance *
                 fmax(one, other);
}

static const char *label_of(const GkgCard *card) {
  static const char *const labels[] = {GPU("model"), GPU("modelPrefix"),
                                       GPU("productLabel"), GPU("gresType")};
  const char *label = NULL;
  for (size_t i = 0; !label && i < GKG_COUNT(labels); ++i) {
    label = gkg_card_value(card, labels[i]);
  }
  return label;
}

static bool is_named_like(const GkgCards *cards, const GkgCard *card,
                          const GkgCard *known) {
  const char *part = label_of(card);
  const char *whole = label_of(known);
  return part && whole &&
         gkg_name_holds(gkg_policy_of(cards->policy, GPU("model")), whole,
                        part);
}

static bool are_alike(const GkgCards *cards, const GkgCard *left,
                      const GkgCard *right) {
  if (left->kind == GKG_SLICE) {
    return gkg_card_parent(left) == gkg_card_parent(right) &&
           gkg_cards_fit_in_size(cards, left, right);
  }
  return left->kind == right->kind && left->family == right->family &&
         gkg_order_text(label_of(left), label_of(right)) == 0 &&
         gkg_card_is_sliced(left) == gkg_card_is_sliced(right);
}

static bool fit_in_family(const GkgCard *card, const GkgCard *known) {
  return card->family ? !known->family || card->family == known->family
                      : !(known->family && known->family->paired_by_name);
}

static bool is_candidate(const GkgCards *cards, const GkgCard *card,
                         const GkgCard *known, bool by_name) {
  return known->settled && gkg_cards_may_be_one(card, known) &&
         gkg_cards_fit_in_size(cards, card, known) &&
         (by_name ? is_named_like(cards, card, known)
                  : card->kind == GKG_CPU || fit_in_family(card, known));
}

static long index_of(const GkgCard *card) {
  return card->index >= 0 ? card->index
                          : (long)number_of(card, GPU("gresIndex"));
}

static double width_of(const GkgCard *slice) {
  const double share = profile_part(slice, "g.");
  return share > 0 ? share : number_of(slice, GPU("computeUnits"));
}

static int order_by_report(const GkgCard *one, const GkgCard *other) {
  return one->view == other->view
             ? GKG_ORDER(one->thing->first, other->thing->first)
             : GKG_ORDER(one->view, other->view);
}

static int order_by_slot(const GkgCard *one, const GkgCard *other) {
  int order =
      GKG_ORDER((unsigned long)index_of(one), (unsigned long)index_of(other));
  order = order ? order : gkg_order_text(one->address, other->address);
  return order ? order : order_by_report(one, other);
}

// The order in which tools and schedulers list devices, with missing ones last.
static int compare_places(const void *left, const void *right) {
  const GkgCard *one = *(GkgCard *const *)left;
  const GkgCard *other = *(GkgCard *const *)right;
  int order = GKG_ORDER(gkg_card_value(one, GPU("missingFrom")) != NULL,
                        gkg_card_value(other, GPU("missingFrom")) != NULL);
  if (one->kind == GKG_SLICE) {
    const GkgCard *cards[] = {gkg_card_parent(one), gkg_card_parent(other)};
    order = order ? order : GKG_ORDER(width_of(one), width_of(other));
    order = order ? order : GKG_ORDER(cards[0] != NULL, cards[1] != NULL);
    order = order || !cards[0] ? order : order_by_slot(cards[0], cards[1]);
    return order ? order : order_by_report(one, other);
  }
  return order ? order : order_by_slot(one, other);
}

// Narrows the candidates to the one sort of which there are `wanted`, or to the
// only sort. False if that leaves a choice.
static bool narrow(const GkgCards *cards, List *candidates, size_t wanted) {
  const GkgCard *chosen = NULL;
  for (size_t i = 0; i < candidates->count; ++i) {
    const GkgCard *card = candidates->items[i];
    size_t alike = 0;
    for (size_t j = 0; j < candidates->count; ++j) {
      alike += are_alike(cards, card, candidates->items[j]);
    }
    if (alike == wanted || alike == candidates->count) {
      if (chosen && !are_alike(cards, chosen, card)) {
        return false;
      }
      chosen = card;
    }
  }
  size_t kept = 0;
  for (size_t i = 0; chosen && i < candidates->count; ++i) {
    if (are_alike(cards, chosen, candidates->items[i])) {
      candidates->items[kept++] = candidates->items[i];
    }
  }
  candidates->count = kept;
  return chosen != NULL;
}

// A tool's readings belong to one card, so its list must match a whole list. A
// scheduler's devices of one sort are interchangeable.
static bool is_unambiguous(Pairing *pairing) {
  const GkgCard *first = pairing->group.items[0];
  const size_t wanted = pairing->group.count;
  List *candidates = &pairing->candidates;
  if (wanted == candidates->count) {
    return true;
  }
  return first->view->declared &&
         (first->kind == GKG_SLICE || wanted > candidates->count ||
          narrow(pairing->cards, candidates, wanted));
}

static bool is_open(const GkgCard *card) {
  return card->leader == card && !card->settled && !card->aside;
}

static void join_lists(const List *group, const List *candidates,
                       bool same_index) {
  for (size_t c = 0; c < candidates->count; ++c) {
    for (size_t g = 0; g < group->count; ++g) {
      GkgCard *known = candidates->items[c]->leader;
      GkgCard *card = group->items[g];
      if (is_open(card) && gkg_cards_may_be_one(card, known) &&
          (!same_index || index_of(card) == index_of(known))) {
        gkg_cards_join(card, known);
      }
    }
  }
}

static void pair_group(Pairing *pairing, const GkgCard *first, bool by_name) {
  GkgCards *cards = pairing->cards;
  List *group = &pairing->group;
  List *candidates = &pairing->candidates;
  group->count = candidates->count = 0;
  GKG_EACH_LEADER(known, cards) {
    if (is_candidate(cards, first, known, by_name)) {
      candidates->items[candidates->count++] = known;
    }
  }
  for (size_t i = 0; candidates->count && i < pairing->batch.count; ++i) {
    GkgCard *card = pairing->batch.items[i];
    if (is_open(card) && are_alike(cards, first, card)) {
      group->items[group->count++] = card;
    }
  }
  if (!group->count || !is_unambiguous(pairing)) {
    return;
  }
  qsort(group->items, group->count, sizeof(GkgCard *), compare_places);
  qsort(candidates->items, candidates->count, sizeof(GkgCard *),
        compare_places);
  // A tool that shows only some cards still gives each its own index.
  if (group->count > candidates->count && first->kind == GKG_CARD) {
    join_lists(group, candidates, true);
  }
  join_lists(group, candidates, false);
}

static bool is_in_complete_listing(const GkgCard *card) {
  while (card && (card->view->declared || !card->view->report->lists_all)) {
    card = card->next;
  }
  return card != NULL;
}

static bool has_slices(GkgCards *cards, const GkgCard *card) {
  GKG_EACH_LEADER(slice, cards) {
    if (slice->settled && gkg_card_parent(slice) == card) {
      return true;
    }
  }
  return false;
}

// Whether a tool that would have listed this scheduler's device did not.
static bool is_unconfirmed(GkgCards *cards, const GkgCard *card) {
  bool covered = false;
  GKG_EACH_LEADER(known, cards) {
    if (known->settled && known->kind == GKG_CARD && !known->aside &&
        fit_in_family(card, known)) {
      if (card->kind == GKG_SLICE && gkg_card_is_sliced(known) &&
          !has_slices(cards, known)) {
        return false;
      }
      // Slices of unknown cards would count beside the cards themselves.
      covered |=
          is_in_complete_listing(known) ||
          (card->kind == GKG_SLICE && !card->parent &&
           !gkg_card_is_in(known, card->view) && !gkg_card_is_sliced(known));
    }
  }
  return covered;
}

// Slices are remade often, so a tool's latest complete listing counts most.
static int compare_layouts(const GkgReportView *one,
                           const GkgReportView *other) {
  int order = GKG_ORDER(one->declared, other->declared);
  order = order ? order
                : GKG_ORDER(other->report->lists_all, one->report->lists_all);
  order = order ? order : GKG_ORDER(other->report->time, one->report->time);
  return order ? order : GKG_ORDER(one, other);
}

// Whether the best report of its card's slices has no room for this one.
static bool is_resliced(GkgCards *cards, const GkgCard *slice) {
  const GkgCard *parent = gkg_card_parent(slice);
  const GkgReportView *best = slice->view;
  for (size_t i = 0; parent && i < cards->count; ++i) {
    const GkgCard *other = &cards->items[i];
    if (gkg_card_parent(other) == parent &&
        compare_layouts(other->view, best) < 0) {
      best = other->view;
    }
  }
  if (gkg_card_is_in(slice, best)) {
    return false;
  }
  GKG_EACH_LEADER(other, cards) {
    if (gkg_card_parent(other) == parent && gkg_card_is_in(other, best) &&
        (best->report->lists_all || !gkg_card_is_in(other, slice->view))) {
      return true;
    }
  }
  return false;
}

static const char *reason_to_set_aside(GkgCards *cards, const GkgCard *card) {
  const GkgCard *parent = gkg_card_parent(card);
  if (card->thing->mentioned) {
    return GPU("OnlyMentioned");
  }
  if (parent && parent->aside) {
    return parent->aside;
  }
  GKG_EACH_LEADER(known, cards) {
    if (known->shadow != card->view &&
        is_candidate(cards, card, known, false)) {
      known->shadow = card->view;
      return GPU("PossibleDuplicate");
    }
  }
  if (card->view->declared && is_unconfirmed(cards, card)) {
    return GPU("Unconfirmed");
  }
  return is_resliced(cards, card) ? GPU("Superseded") : NULL;
}

static void settle_batch(Pairing *pairing) {
  const List *batch = &pairing->batch;
  for (int by_name = 1; by_name >= 0; --by_name) {
    for (size_t i = 0; i < batch->count; ++i) {
      const GkgCard *card = batch->items[i];
      if (is_open(card) && !card->thing->mentioned) {
        pair_group(pairing, card, by_name);
      }
    }
  }
  for (size_t i = 0; i < batch->count; ++i) {
    GkgCard *card = batch->items[i];
    if (is_open(card)) {
      card->aside = reason_to_set_aside(pairing->cards, card);
    }
  }
  for (size_t i = 0; i < batch->count; ++i) {
    batch->items[i]->settled = true;
  }
}

// Tools come before schedulers, and among cards the best keys first.
static int compare_turns(const GkgCard *one, const GkgCard *other) {
  int order = GKG_ORDER(one->thing->mentioned, other->thing->mentioned);
  if (one->kind == GKG_SLICE) {
    return order ? order : compare_layouts(one->view, other->view);
  }
  order = order ? order : GKG_ORDER(one->view->declared, other->view->declared);
  order = order ? order : GKG_ORDER(!one->uuid, !other->uuid);
  order = order ? order : GKG_ORDER(!one->address, !other->address);
  return order ? order : GKG_ORDER(one->view, other->view);
}

static int compare_open(const void *left, const void *right) {
  const GkgCard *one = *(GkgCard *const *)left;
  const GkgCard *other = *(GkgCard *const *)right;
  const int order = compare_turns(one, other);
  return order ? order : order_by_report(one, other);
}

GkgStatus gkg_cards_pair(GkgCards *cards, bool slices, GkgError *error) {
  const size_t room = cards->count + 1;
  GkgCard **lists = GKG_NEW(cards->arena, GkgCard *, 3 * room);
  if (!lists) {
    return GKG_OUT_OF_MEMORY(error);
  }
  Pairing pairing = {
      cards, {lists}, {lists}, {lists + room}, {lists + 2 * room}};
  List *open = &pairing.open;
  GKG_EACH_LEADER(card, cards) {
    if ((card->kind == GKG_SLICE) == slices) {
      open->items[open->count++] = card;
    }
  }
  qsort(open->items, open->count, sizeof(GkgCard *), compare_open);
  for (size_t start = 0, end = 0; start < open->count; start = end) {
    while (end < open->count &&
           compare_turns(open->items[start], open->items[end]) == 0) {
      ++end;
    }
    pairing.batch = (List){open->items + start, end - start};
    settle_batch(&pairing);
  }
  return GKG_OK;
}
