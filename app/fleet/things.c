#include "fleet/things.h"

static int compare_claims(const void *left, const void *right) {
  const GkgClaim *one = *(const GkgClaim *const *)left;
  const GkgClaim *other = *(const GkgClaim *const *)right;
  int order = gkg_order_text(one->subject, other->subject);
  order = order ? order : gkg_order_text(one->predicate, other->predicate);
  order = order ? order : strcmp(one->object.text, other->object.text);
  return order ? order : GKG_ORDER(one->line, other->line);
}

size_t gkg_thing_range(const GkgThing *thing, const char *predicate,
                       size_t *count) {
  size_t low = 0;
  for (size_t high = thing->count; low < high;) {
    const size_t middle = (low + high) / 2;
    if (strcmp(thing->claims[middle]->predicate, predicate) < 0) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  for (*count = 0;
       low + *count < thing->count &&
       strcmp(thing->claims[low + *count]->predicate, predicate) == 0;) {
    ++*count;
  }
  return low;
}

const char *gkg_thing_value(const GkgThing *thing, const char *predicate) {
  size_t count = 0;
  const size_t at = gkg_thing_range(thing, predicate, &count);
  return count ? thing->claims[at]->object.text : NULL;
}

/// The value of `predicate` as a whole number, or -1.
static long number_of(const GkgThing *thing, const char *predicate) {
  const char *text = gkg_thing_value(thing, predicate);
  return text && *text >= '0' && *text <= '9' ? strtol(text, NULL, 10) : -1;
}

static GkgDeviceKind kind_of(const GkgThing *thing) {
  static const struct {
    const char *type;
    GkgDeviceKind kind;
  } types[] = {{GPU("GPUDevice"), GKG_CARD},
               {GPU("AcceleratorDevice"), GKG_CARD},
               {GPU("Device"), GKG_CARD},
               {GPU("MIGDevice"), GKG_SLICE},
               {GPU("CPUDevice"), GKG_CPU}};
  GkgDeviceKind kind = GKG_NO_DEVICE;
  size_t count = 0;
  const size_t first = gkg_thing_range(thing, GKG_TYPE, &count);
  for (size_t i = first; i < first + count; ++i) {
    for (size_t t = 0; t < GKG_COUNT(types); ++t) {
      if (types[t].kind > kind &&
          strcmp(thing->claims[i]->object.text, types[t].type) == 0) {
        kind = types[t].kind;
      }
    }
  }
  return kind;
}

static void describe(GkgThing *thing) {
  thing->kind = kind_of(thing);
  thing->index = -1;
  if (thing->kind == GKG_NO_DEVICE) {
    return;
  }
  thing->uuid = gkg_thing_value(thing, GPU("uuid"));
  thing->mentioned = gkg_thing_value(thing, GPU("mentionedOnly")) != NULL;
  // A slice's bus address would be its card's, and its index is within the
  // card.
  if (thing->kind == GKG_CARD) {
    thing->address = gkg_thing_value(thing, GPU("busAddress"));
    thing->index = number_of(thing, GPU("deviceIndex"));
  }
}

GkgStatus gkg_things_read(GkgThings *things, const GkgHostReport *reports,
                          size_t count, GkgArena *arena, GkgError *error) {
  size_t total = 0;
  for (size_t i = 0; i < count; ++i) {
    total += reports[i].claims.count;
  }
  const GkgClaim **claims = GKG_NEW(arena, const GkgClaim *, total + 1);
  if (!claims) {
    return GKG_OUT_OF_MEMORY(error);
  }
  for (size_t i = 0, at = 0; i < count; ++i) {
    for (size_t c = 0; c < reports[i].claims.count; ++c) {
      claims[at++] = &reports[i].claims.items[c];
    }
  }
  qsort(claims, total, sizeof(const GkgClaim *), compare_claims);
  size_t subjects = 1;
  for (size_t i = 1; i < total; ++i) {
    subjects += gkg_order_text(claims[i - 1]->subject, claims[i]->subject) != 0;
  }
  *things = (GkgThings){GKG_NEW(arena, GkgThing, subjects)};
  if (!things->items) {
    return GKG_OUT_OF_MEMORY(error);
  }
  for (size_t i = 0; i < total;) {
    GkgThing *thing = &things->items[things->count++];
    *thing = (GkgThing){claims[i]->subject, claims + i, .first = claims[i]};
    for (; i < total && !gkg_order_text(claims[i]->subject, thing->iri); ++i) {
      ++thing->count;
      if ((uintptr_t)claims[i] < (uintptr_t)thing->first && count == 1) {
        thing->first = claims[i];
      }
    }
    describe(thing);
  }
  return GKG_OK;
}

static int compare_iri(const void *iri, const void *thing) {
  return strcmp(iri, ((const GkgThing *)thing)->iri);
}

GkgThing *gkg_things_find(const GkgThings *things, const char *iri) {
  return iri ? bsearch(iri, things->items, things->count, sizeof(GkgThing),
                       compare_iri)
             : NULL;
}

static bool share_uuid(const GkgThing *old, const GkgThing *new) {
  return gkg_same_text(old->uuid, new->uuid);
}

static bool share_address(const GkgThing *old, const GkgThing *new) {
  return gkg_same_text(old->address, new->address);
}

static bool is_keyless(const GkgThing *thing) {
  return !thing->uuid && !thing->address;
}

static bool share_index(const GkgThing *old, const GkgThing *new) {
  return old->index >= 0 && old->index == new->index &&
         (is_keyless(old) || is_keyless(new));
}

// What gains a better name when another tool's report of it arrives.
static bool share_local_name(const GkgThing *old, const GkgThing *new) {
  static const char *const names[] = {GPU("gresIndex"), GPU("draName")};
  bool shared = false;
  for (size_t i = 0; i < GKG_COUNT(names); ++i) {
    shared |= gkg_same_text(gkg_thing_value(old, names[i]),
                            gkg_thing_value(new, names[i]));
  }
  return shared && old->kind == new->kind;
}

static bool may_succeed(const GkgThing *old, const GkgThing *new) {
  if (old->kind != new->kind) {
    return false;
  }
  return old->kind == GKG_SLICE
             ? !gkg_other_text(old->uuid, new->uuid) &&
                   !gkg_other_text(gkg_thing_value(old, GPU("migProfile")),
                                   gkg_thing_value(new, GPU("migProfile"))) &&
                   !gkg_other_text(gkg_thing_value(old, GPU("gpuInstance")),
                                   gkg_thing_value(new, GPU("gpuInstance")))
             : !old->address || !new->address;
}

static void pair_devices(GkgThings *before, GkgThings *after,
                         bool (*match)(const GkgThing *, const GkgThing *)) {
  for (size_t i = 0; i < before->count; ++i) {
    GkgThing *old = &before->items[i];
    for (size_t j = 0; old->kind && !old->partner && j < after->count; ++j) {
      GkgThing *new = &after->items[j];
      if (new->kind && !new->partner && match(old, new)) {
        old->partner = new;
        new->partner = old;
      }
    }
  }
}

void gkg_things_match_names(GkgThings *before, GkgThings *after) {
  for (size_t i = 0; i < before->count; ++i) {
    GkgThing *old = &before->items[i];
    GkgThing *new = gkg_things_find(after, old->iri);
    if (new && !new->kind == !old->kind) {
      old->partner = new;
      new->partner = old;
    }
  }
}

void gkg_things_follow(GkgThings *before, GkgThings *after, bool by_count) {
  gkg_things_match_names(before, after);
  pair_devices(before, after, share_uuid);
  pair_devices(before, after, share_address);
  pair_devices(before, after, share_index);
  if (by_count) {
    pair_devices(before, after, share_local_name);
    pair_devices(before, after, may_succeed);
  }
}
