// Orders a group's elements by a beam search over the sets placed so far. The
// beam holds every set of a small group, which makes the search exhaustive, and
// narrows to a greedy choice for a very large one.
#include "join/element.h"

enum { REMEMBERED = 8 };

/// An element, with what the search has learnt about it.
typedef struct {
  const GkgElement *element;
  GkgVariables after; ///< The positions of the elements that must come first.
  struct {
    uint64_t key;
    GkgCost cost;
  } costs[REMEMBERED];
  size_t costs_made;
} Entry;

/// The cheapest known order of one set of elements.
typedef struct Order {
  const struct Order *before; ///< Without the last element.
  uint64_t set;               ///< A hash.
  uint32_t last;
  double last_rows, rows, work;
  bool *placed;
  GkgState *state;
} Order;

typedef struct {
  const GkgCursor *cursor;
  Entry *entries;
  size_t count, beam;
  GkgState *visible; ///< Working room.
  Order *level;      ///< The orders that are being gathered.
  size_t level_count;
} Search;

static size_t beam_for(size_t count) {
  static const size_t exhaustive[] = {1, 1, 2, 3, 6, 10, 20, 35, 70};
  if (count < GKG_COUNT(exhaustive)) {
    return exhaustive[count];
  }
  return count <= 32 ? 32 : 1 + 512 / count;
}

/// Both lists are in order.
static bool intersect(GkgVariables a, GkgVariables b) {
  for (size_t i = 0, j = 0; i < a.count && j < b.count;) {
    if (a.items[i] == b.items[j]) {
      return true;
    }
    ++*(a.items[i] < b.items[j] ? &i : &j);
  }
  return false;
}

static bool keep_their_order(const GkgElement *a, const GkgElement *b) {
  return a->barrier || b->barrier || intersect(a->fragile, b->possible) ||
         intersect(b->fragile, a->possible);
}

static GkgStatus list_entries(Search *search, const GkgElement *elements) {
  const GkgCursor *cursor = search->cursor;
  uint32_t *earlier = GKG_SCRATCH(cursor, uint32_t, search->count);
  GKG_NEED(cursor, earlier);
  for (size_t i = 0; i < search->count; ++i) {
    size_t count = 0;
    for (uint32_t j = 0; j < i; ++j) {
      if (keep_their_order(&elements[j], &elements[i])) {
        earlier[count++] = j;
      }
    }
    const uint32_t *after = gkg_arena_copy(&cursor->planner->scratch, earlier,
                                           count * sizeof *earlier);
    GKG_NEED(cursor, after);
    search->entries[i].element = &elements[i];
    search->entries[i].after = (GkgVariables){after, count};
  }
  return GKG_OK;
}

static bool is_ready(const Search *search, const Order *order, size_t at) {
  const Entry *entry = &search->entries[at];
  const GkgVariables needs = entry->element->needs;
  bool ready = !order->placed[at];
  for (size_t i = 0; ready && i < needs.count; ++i) {
    ready = order->state[needs.items[i]] >= GKG_BOUND;
  }
  for (size_t i = entry->after.count; ready && i--;) {
    ready = order->placed[entry->after.items[i]];
  }
  return ready;
}

static GkgCost cost_of(Search *search, Entry *entry, const GkgState *state) {
  const GkgElement *element = entry->element;
  if (gkg_element_is_settled(element, state)) {
    return (GkgCost){.rows = 1};
  }
  uint64_t key = 0;
  for (size_t i = 0; i < element->mentions.count; ++i) {
    const GkgVariable variable = element->mentions.items[i];
    search->visible[variable] = state[variable];
    key = gkg_hash_number(key + (state[variable] != GKG_UNBOUND));
  }
  for (size_t i = 0; i < REMEMBERED && i < entry->costs_made; ++i) {
    if (entry->costs[i].key == key) {
      return entry->costs[i].cost;
    }
  }
  for (size_t i = 0; i < element->hidden.count; ++i) {
    search->visible[element->hidden.items[i]] = GKG_UNBOUND;
  }
  const size_t slot = entry->costs_made++ % REMEMBERED;
  entry->costs[slot].key = key;
  entry->costs[slot].cost =
      gkg_cost_of(search->cursor, element->pattern, search->visible);
  return entry->costs[slot].cost;
}

/// Each row that an order passes on will cost more work later.
static double rank_of(const Order *order) {
  return order->work + 2 * order->rows;
}

/// Keeps `order` if it beats the same set's, or the worst in a full beam.
static void offer(Search *search, Order order) {
  Order *rival = NULL;
  for (size_t i = 0; i < search->level_count; ++i) {
    Order *held = &search->level[i];
    if (held->set == order.set) {
      rival = held;
      break;
    }
    if (search->level_count == search->beam &&
        (!rival || rank_of(held) >= rank_of(rival))) {
      rival = held;
    }
  }
  if (!rival) {
    search->level[search->level_count++] = order;
  } else if (rank_of(&order) < rank_of(rival) * (1 - 1e-9)) {
    *rival = order;
  }
}

static void extend(Search *search, const Order *order, uint32_t at) {
  const GkgCost cost = cost_of(search, &search->entries[at], order->state);
  offer(search,
        (Order){.before = order,
                .set = order->set ^ gkg_hash_number(at),
                .last = at,
                .last_rows = cost.rows,
                .rows = gkg_cost_clamp(order->rows * cost.rows),
                .work = order->work + gkg_cost_work(cost, order->rows)});
}

/// Whether nothing could be gained by putting the element off.
static bool is_urgent(const GkgElement *element, const GkgState *state) {
  return gkg_element_is_settled(element, state) ||
         (element->pattern->kind == GKG_PATTERN_FILTER &&
          gkg_cost_is_trivial(element->pattern->expr));
}

static void expand(Search *search, const Order *order) {
  for (uint32_t at = 0; at < search->count; ++at) {
    if (!order->placed[at] &&
        is_urgent(search->entries[at].element, order->state) &&
        is_ready(search, order, at)) {
      extend(search, order, at);
      return;
    }
  }
  for (uint32_t at = 0; at < search->count; ++at) {
    if (is_ready(search, order, at)) {
      extend(search, order, at);
    }
  }
}

/// Works out what is placed and bound after the order's last element.
static void settle(const Search *search, Order *order, bool *placed,
                   GkgState *state) {
  const GkgElement *last = search->entries[order->last].element;
  order->placed = memcpy(placed, order->before->placed, search->count);
  order->state =
      memcpy(state, order->before->state, search->cursor->planner->width);
  placed[order->last] = true;
  gkg_state_raise_all(state, last->possible, GKG_MAYBE);
  gkg_state_raise_all(state, last->certain, GKG_BOUND);
}

/// Gives the best order of all the elements, built on `start`.
static GkgStatus search_from(Search *search, const Order *start,
                             const Order **best) {
  const GkgCursor *cursor = search->cursor;
  const size_t width = cursor->planner->width;
  // Only two levels need their flags at a time.
  bool *placed = GKG_SCRATCH(cursor, bool, 2 * search->beam * search->count);
  GkgState *states = GKG_SCRATCH(cursor, GkgState, 2 * search->beam * width);
  Order *orders = GKG_SCRATCH(cursor, Order, search->beam * search->count);
  GKG_NEED(cursor, placed && states && orders);
  size_t best_count = 1;
  *best = start;
  for (size_t length = 0; length < search->count; ++length) {
    search->level = &orders[length * search->beam];
    search->level_count = 0;
    for (size_t i = 0; i < best_count; ++i) {
      expand(search, &(*best)[i]);
    }
    for (size_t i = 0; i < search->level_count; ++i) {
      const size_t room = length % 2 * search->beam + i;
      settle(search, &search->level[i], &placed[room * search->count],
             &states[room * width]);
    }
    *best = search->level;
    best_count = search->level_count;
  }
  return GKG_OK;
}

GkgStatus gkg_elements_schedule(const GkgCursor *cursor,
                                const GkgElements *elements, GkgTurn *turns) {
  const size_t count = elements->list.count;
  Search search = {.cursor = cursor,
                   .entries = GKG_SCRATCH(cursor, Entry, count),
                   .count = count,
                   .beam = beam_for(count),
                   .visible =
                       GKG_SCRATCH(cursor, GkgState, cursor->planner->width)};
  const Order start = {.rows = cursor->rows,
                       .placed = GKG_SCRATCH(cursor, bool, count),
                       .state = cursor->state};
  GKG_NEED(cursor, search.entries && search.visible && start.placed);
  const Order *order = &start;
  GKG_TRY(list_entries(&search, elements->list.items));
  GKG_TRY(search_from(&search, &start, &order));
  for (size_t i = count; order->before; order = order->before) {
    turns[--i] =
        (GkgTurn){search.entries[order->last].element, order->last_rows};
  }
  return GKG_OK;
}
