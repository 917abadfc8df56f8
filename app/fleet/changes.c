#include "fleet/changes.h"

#include "fleet/things.h"

#include <math.h>

/// After the first failure `status` stays set and nothing more is sent.
typedef struct {
  const GkgPolicy *policy;
  const GkgHostReport *cause;
  GkgChangeSink sink;
  void *context;
  GkgError *error;
  GkgStatus status;
  GkgThings before, after;
} Comparison;

static void send(Comparison *comparison, GkgChange change) {
  change.time = comparison->cause->time;
  change.source = comparison->cause;
  if (comparison->status == GKG_OK) {
    comparison->status =
        comparison->sink(comparison->context, &change, comparison->error);
  }
}

/// One subject's values for one property. Sources that agree repeat them.
typedef struct {
  const GkgClaim *const *claims;
  size_t count;
} Values;

static Values values_of(const GkgThing *thing, const char *predicate) {
  Values values = {0};
  if (thing) {
    values.claims =
        thing->claims + gkg_thing_range(thing, predicate, &values.count);
  }
  return values;
}

static const char *text_at(Values values, size_t position) {
  return position < values.count ? values.claims[position]->object.text : NULL;
}

static bool holds(Values values, const char *text) {
  size_t i = 0;
  while (i < values.count && strcmp(text_at(values, i), text) != 0) {
    ++i;
  }
  return i < values.count;
}

static bool is_noticeable(const GkgTermPolicy *property, const GkgNode *old,
                          const GkgNode *new) {
  double one = 0;
  double other = 0;
  return !gkg_values_agree(property, old, new) &&
         !(gkg_number_read(old->text, &one) &&
           gkg_number_read(new->text, &other) &&
           fabs(one - other) < property->least_change);
}

// The end of a failure is a change of the device, not another failure.
static const char *kind_of(const GkgTermPolicy *property, const char *after) {
  const bool recovered = strcmp(property->signals, GPU("Failure")) == 0 &&
                         (!after || gkg_same_text(after, property->usual));
  return recovered ? GPU("DeviceChange") : property->signals;
}

// Learning or forgetting a value is no change, unless its absence has a
// meaning.
static void compare_single(Comparison *comparison,
                           const GkgTermPolicy *property, const char *subject,
                           Values old, Values new) {
  const char *before = text_at(old, 0);
  const char *after = text_at(new, 0);
  const bool changed =
      old.count && new.count
          ? is_noticeable(property, &old.claims[0]->object,
                          &new.claims[0]->object)
          : gkg_other_text(property->usual, before ? before : after);
  if (changed) {
    send(comparison, (GkgChange){kind_of(property, after), subject,
                                 property->iri, before, after});
  }
}

// The value NAME=... of `values` that `others` lacks, for the NAME of `text`.
static const char *find_namesake(Values values, Values others,
                                 const char *text) {
  const char *equals = strchr(text, '=');
  for (size_t i = 0; equals && i < values.count; ++i) {
    const char *value = text_at(values, i);
    if (strncmp(value, text, (size_t)(equals - text) + 1) == 0 &&
        !holds(others, value)) {
      return value;
    }
  }
  return NULL;
}

static bool is_extra(Values values, size_t position, Values others) {
  const char *text = text_at(values, position);
  return !(position && strcmp(text, text_at(values, position - 1)) == 0) &&
         !holds(others, text);
}

static bool matters(const GkgTermPolicy *property, const char *value) {
  return !property->failing || gkg_words_hold(property->failing, value);
}

static void compare_sets(Comparison *comparison, const GkgTermPolicy *property,
                         const char *subject, Values old, Values new) {
  for (size_t i = 0; i < old.count; ++i) {
    const char *before = text_at(old, i);
    if (is_extra(old, i, new) && !find_namesake(new, old, before) &&
        matters(property, before)) {
      send(comparison, (GkgChange){kind_of(property, NULL), subject,
                                   property->iri, before, NULL});
    }
  }
  for (size_t i = 0; i < new.count; ++i) {
    const char *after = text_at(new, i);
    if (is_extra(new, i, old) && matters(property, after)) {
      send(comparison,
           (GkgChange){kind_of(property, after), subject, property->iri,
                       find_namesake(old, new, after), after});
    }
  }
}

// Values that name another subject change with its name, not with the device.
static bool names_a_part(const char *predicate) {
  return strcmp(predicate, GPU("partitionOf")) == 0 ||
         strcmp(predicate, GPU("kernel")) == 0;
}

// Of something new, which has no `old`, only failures are news.
static void compare_property(Comparison *comparison, const char *subject,
                             const GkgThing *old, const GkgThing *new,
                             const char *predicate) {
  const GkgTermPolicy *property = gkg_policy_of(comparison->policy, predicate);
  if (!property->signals || names_a_part(predicate) ||
      (!old && strcmp(property->signals, GPU("Failure")) != 0)) {
    return;
  }
  const bool single =
      property->single || property->from_one_source || property->usual;
  (single ? compare_single : compare_sets)(comparison, property, subject,
                                           values_of(old, predicate),
                                           values_of(new, predicate));
}

static bool starts_property(const GkgThing *thing, size_t position) {
  return !position || strcmp(thing->claims[position]->predicate,
                             thing->claims[position - 1]->predicate) != 0;
}

static void compare_things(Comparison *comparison, const char *subject,
                           const GkgThing *old, const GkgThing *new) {
  for (size_t i = 0; i < new->count; ++i) {
    if (starts_property(new, i)) {
      compare_property(comparison, subject, old, new,
                       new->claims[i]->predicate);
    }
  }
  for (size_t i = 0; old && i < old->count; ++i) {
    const char *predicate = old->claims[i]->predicate;
    if (starts_property(old, i) && !gkg_thing_value(new, predicate)) {
      compare_property(comparison, subject, old, new, predicate);
    }
  }
}

// When `device` last logged `code`, or NULL. Times in UTC sort as text.
static const char *last_logged(const GkgThings *things, const GkgThing *device,
                               const char *code) {
  const Values events = values_of(device, GPU("xidEvent"));
  const char *last = NULL;
  for (size_t i = 0; i < events.count; ++i) {
    const GkgThing *event = gkg_things_find(things, text_at(events, i));
    if (event && gkg_same_text(gkg_thing_value(event, GPU("xidCode")), code)) {
      const char *time = gkg_thing_value(event, GKG_TIME);
      last = gkg_order_text(time, last) > 0 ? time : last;
    }
  }
  return last;
}

// A card keeps its codes after a repair, so only the date shows a relapse.
static void compare_relapses(Comparison *comparison, const GkgThing *device) {
  const GkgTermPolicy *xid = gkg_policy_of(comparison->policy, GPU("xid"));
  const Values codes = values_of(device->partner, GPU("xid"));
  for (size_t i = 0; xid->signals && i < codes.count; ++i) {
    const char *code = text_at(codes, i);
    if (is_extra(codes, i, (Values){0}) && matters(xid, code) &&
        gkg_order_text(
            last_logged(&comparison->after, device, code),
            last_logged(&comparison->before, device->partner, code)) > 0) {
      send(comparison,
           (GkgChange){xid->signals, device->iri, xid->iri, code, code});
    }
  }
}

static const char *kernel_of(const GkgThings *things, const GkgThing *launch) {
  const char *iri = launch ? gkg_thing_value(launch, GPU("kernel")) : NULL;
  const GkgThing *kernel = gkg_things_find(things, iri);
  const char *name = kernel ? gkg_thing_value(kernel, GPU("kernelName")) : NULL;
  return name ? name : iri;
}

// Each launch has a name of its own. It follows the one on the same device and
// runtime.
static const GkgThing *earlier_launch(const Comparison *comparison,
                                      const GkgThing *launch,
                                      const GkgThing *device) {
  const char *runtime = gkg_thing_value(launch, GPU("launchedWith"));
  for (size_t i = 0; device && device->partner && i < comparison->before.count;
       ++i) {
    const GkgThing *old = &comparison->before.items[i];
    if (gkg_same_text(gkg_thing_value(old, GPU("launchedOn")),
                      device->partner->iri) &&
        !gkg_other_text(gkg_thing_value(old, GPU("launchedWith")), runtime)) {
      return old;
    }
  }
  return NULL;
}

static void compare_launch(Comparison *comparison, const GkgThing *launch,
                           const char *subject) {
  static const char *const outcomes[] = {GPU("verified"), GPU("kernelTime"),
                                         GPU("transferTime")};
  const GkgThing *old =
      launch->partner
          ? launch->partner
          : earlier_launch(comparison, launch,
                           gkg_things_find(&comparison->after, subject));
  const char *before = kernel_of(&comparison->before, old);
  const char *after = kernel_of(&comparison->after, launch);
  const char *kind = gkg_policy_of(comparison->policy, GPU("kernel"))->signals;
  if (kind && gkg_order_text(before, after) != 0) {
    send(comparison, (GkgChange){kind, subject, GPU("kernel"), before, after});
  }
  for (size_t i = 0; old && i < GKG_COUNT(outcomes); ++i) {
    compare_property(comparison, subject, old, launch, outcomes[i]);
  }
}

// The change is the device's, in the property that the figure gives.
static void compare_measurement(Comparison *comparison, const GkgThing *new,
                                const char *device) {
  const char *figure = gkg_thing_value(new, GPU("figureFor"));
  GkgTermPolicy median = *gkg_policy_of(comparison->policy, GPU("medianValue"));
  if (!new->partner) {
    return;
  }
  compare_property(comparison, device, new->partner, new, GPU("verified"));
  if (figure && median.signals) {
    median.iri = figure;
    compare_single(comparison, &median, device,
                   values_of(new->partner, GPU("medianValue")),
                   values_of(new, GPU("medianValue")));
  }
}

static void send_presence(Comparison *comparison, const GkgThing *device,
                          bool arrived) {
  static const char *const names[] = {GPU("migProfile"), GPU("model"),
                                      GPU("productLabel"), GPU("gresType"),
                                      GKG_TYPE};
  const char *name = NULL;
  for (size_t i = 0; !name && i < GKG_COUNT(names); ++i) {
    name = gkg_thing_value(device, names[i]);
  }
  send(comparison, (GkgChange){GPU("DeviceChange"), device->iri, GPU("present"),
                               arrived ? NULL : name, arrived ? name : NULL});
}

// The GPUs and slices that are there to take work, whatever their health.
static size_t count_targets(const GkgThings *things) {
  size_t count = 0;
  for (size_t i = 0; i < things->count; ++i) {
    const GkgThing *thing = &things->items[i];
    count += (thing->kind == GKG_CARD || thing->kind == GKG_SLICE) &&
             !gkg_thing_value(thing, GPU("missingFrom")) &&
             !gkg_same_text(gkg_thing_value(thing, GPU("migEnabled")), "true");
  }
  return count;
}

static void compare_size(Comparison *comparison) {
  const size_t counts[] = {count_targets(&comparison->before),
                           count_targets(&comparison->after)};
  const char *kind =
      gkg_policy_of(comparison->policy, GPU("deviceCount"))->signals;
  if (!kind || counts[0] == counts[1] || comparison->status != GKG_OK) {
    return;
  }
  char texts[2][24];
  snprintf(texts[0], sizeof texts[0], "%zu", counts[0]);
  snprintf(texts[1], sizeof texts[1], "%zu", counts[1]);
  const GkgHostReport *cause = comparison->cause;
  GkgBuffer host = {0};
  gkg_name_resource(&host, "host", cause->host, NULL);
  comparison->status = gkg_buffer_status(&host, comparison->error);
  send(comparison, (GkgChange){kind, *cause->host ? host.data : cause->iri,
                               GPU("deviceCount"), texts[0], texts[1]});
  gkg_buffer_free(&host);
}

static void compare_states(Comparison *comparison) {
  for (size_t i = 0; i < comparison->before.count; ++i) {
    const GkgThing *old = &comparison->before.items[i];
    if (old->kind && !old->partner) {
      send_presence(comparison, old, false);
    }
  }
  for (size_t i = 0; i < comparison->after.count; ++i) {
    const GkgThing *new = &comparison->after.items[i];
    const char *launched_on = gkg_thing_value(new, GPU("launchedOn"));
    const char *measured_on = gkg_thing_value(new, GPU("measuredOn"));
    if (new->kind && !new->partner) {
      send_presence(comparison, new, true);
    }
    if (launched_on) {
      compare_launch(comparison, new, launched_on);
    } else if (measured_on) {
      compare_measurement(comparison, new, measured_on);
    } else {
      compare_things(comparison, new->iri, new->partner, new);
      compare_relapses(comparison, new);
    }
  }
  compare_size(comparison);
}

GkgStatus gkg_host_compare(const GkgPolicy *policy, const GkgReports *before,
                           const GkgReports *after, const GkgHostReport *cause,
                           GkgChangeSink sink, void *context, GkgError *error) {
  Comparison comparison = {policy, cause, sink, context, error};
  GkgArena arena = {0};
  comparison.status = gkg_things_read(&comparison.before, before->items,
                                      before->count, &arena, error);
  if (comparison.status == GKG_OK) {
    comparison.status = gkg_things_read(&comparison.after, after->items,
                                        after->count, &arena, error);
  }
  if (comparison.status == GKG_OK) {
    // Plain RDF can hold a whole fleet, where a place identifies nothing.
    if (*cause->host) {
      gkg_things_follow(&comparison.before, &comparison.after, true);
    } else {
      gkg_things_match_names(&comparison.before, &comparison.after);
    }
    compare_states(&comparison);
  }
  gkg_arena_free(&arena);
  return comparison.status;
}
