#include "fleet/measurements.h"

#include "fleet/things.h"

static const char format[] = "bench";

bool gkg_report_holds_measurements(const GkgHostReport *report) {
  return strcmp(report->format, format) == 0;
}

static bool has_predicate(const GkgClaim *claim,
                          const char *const *predicates) {
  while (*predicates && strcmp(*predicates, claim->predicate) != 0) {
    ++predicates;
  }
  return *predicates != NULL;
}

// Gives `subject` the claims of `thing` that have one of `predicates`, and then
// one more.
static GkgStatus copy_some(GkgHostReport *to, const GkgThing *thing,
                           const char *const *predicates, const GkgClaim *extra,
                           GkgError *error) {
  for (size_t i = 0; i < thing->count; ++i) {
    GkgClaim claim = *thing->claims[i];
    claim.subject = extra->subject;
    if (has_predicate(&claim, predicates)) {
      GKG_TRY(gkg_report_add(to, &claim, error));
    }
  }
  GkgClaim claim = *thing->first;
  claim.subject = extra->subject;
  claim.predicate = extra->predicate;
  claim.object = extra->object;
  return gkg_report_add(to, &claim, error);
}

static bool is_measured(const GkgThings *things, const GkgThing *device) {
  bool measured = false;
  for (size_t i = 0; device->kind && i < things->count; ++i) {
    measured |= gkg_same_text(
        gkg_thing_value(&things->items[i], GPU("measuredOn")), device->iri);
  }
  return measured;
}

static GkgStatus add_context(GkgHostReport *to, const GkgHostReport *probe,
                             const GkgThings *things, GkgError *error) {
  static const char *const of_report[] = {GKG_TYPE, GKG_TIME, GPU("host"),
                                          GPU("evidenceKind"), NULL};
  static const char *const of_device[] = {GKG_TYPE, GPU("host"), GPU("uuid"),
                                          GPU("busAddress"), NULL};
  for (size_t i = 0; i < things->count; ++i) {
    const GkgThing *thing = &things->items[i];
    if (strcmp(thing->iri, probe->iri) == 0) {
      const GkgClaim named = {to->iri, GPU("reportFormat"),
                              gkg_node_literal(format, NULL)};
      GKG_TRY(copy_some(to, thing, of_report, &named, error));
    } else if (is_measured(things, thing)) {
      const GkgClaim mention = {thing->iri, GPU("mentionedOnly"),
                                gkg_node_literal("true", GKG_NS_XSD "boolean")};
      GKG_TRY(copy_some(to, thing, of_device, &mention, error));
    }
  }
  return GKG_OK;
}

// `parts` are what stays in the probe's report, and the measurements.
static GkgStatus part(const GkgHostReport *probe, GkgHostReport parts[2],
                      GkgArena *arena, GkgError *error) {
  GkgThings things;
  GkgHostReport head = *probe;
  head.format = format;
  head.lists_all = false;
  GKG_TRY(gkg_things_read(&things, probe, 1, arena, error));
  GKG_TRY(gkg_report_start(&parts[0], probe, error));
  GKG_TRY(gkg_report_start(&parts[1], &head, error));
  GKG_TRY(add_context(&parts[1], probe, &things, error));
  for (size_t i = 0; i < probe->claims.count; ++i) {
    const GkgClaim *claim = &probe->claims.items[i];
    const bool moves = gkg_thing_value(gkg_things_find(&things, claim->subject),
                                       GPU("measuredOn"));
    GKG_TRY(gkg_report_add(&parts[moves], claim, error));
  }
  return GKG_OK;
}

static bool is_measuring_probe(const GkgHostReport *report) {
  const size_t count =
      strcmp(report->format, "probe") ? 0 : report->claims.count;
  size_t i = 0;
  while (i < count &&
         strcmp(report->claims.items[i].predicate, GPU("measuredOn")) != 0) {
    ++i;
  }
  return i < count;
}

GkgStatus gkg_reports_part_measurements(GkgReports *reports, size_t position,
                                        GkgError *error) {
  if (!is_measuring_probe(&reports->items[position])) {
    return GKG_OK;
  }
  GkgHostReport parts[2] = {0};
  GkgArena arena = {0};
  GkgStatus status = part(&reports->items[position], parts, &arena, error);
  gkg_arena_free(&arena);
  if (status == GKG_OK) {
    status = GKG_PUSH(*reports, error, parts[1]);
  }
  if (status == GKG_OK) {
    gkg_host_report_free(&reports->items[position]);
    reports->items[position] = parts[0];
  } else {
    gkg_host_report_free(&parts[0]);
    gkg_host_report_free(&parts[1]);
  }
  return status;
}
