#include "host.h"

#include "fleet/things.h"
#include "io/read.h"

GkgPolicy *policy;

int read_policy(void **state) {
  (void)state;
  GkgError error;
  return gkg_policy_read_builtin(&policy, &error) != GKG_OK;
}

int free_policy(void **state) {
  (void)state;
  gkg_policy_free(policy);
  return 0;
}

static GkgStatus read_rdf(void *input, const GkgSink *sink, GkgError *error) {
  return gkg_rdf_read(input, sink, error);
}

void read_turtle(GkgReports *reports, const char *file, const char *turtle) {
  GkgBuffer text = {0};
  gkg_buffer_printf(&text,
                    "@prefix : <%s> . @prefix gkg: <%s> . @prefix xsd: <%s> . "
                    "@prefix d: <urn:gpukg:device:h:> . "
                    "@prefix h: <urn:gpukg:host:h> . "
                    "@prefix u: <urn:gpukg:> . %s",
                    GPU(""), GKG_NS_GKG, GKG_NS_XSD, turtle);
  GkgRdfInput input = {text.data, text.length, file, "urn:test",
                       GKG_SYNTAX_TURTLE};
  const GkgSplit split = {file, 0, "rdf"};
  GkgError error;
  assert_ok(gkg_reports_read(reports, &split, read_rdf, &input, &error), error);
  gkg_buffer_free(&text);
}

GkgHostReport report_of(const char *format, const char *evidence,
                        const char *head, const char *statements) {
  char file[64];
  GkgBuffer text = {0};
  GkgReports reports = {0};
  snprintf(file, sizeof file, "%s.txt", format);
  gkg_buffer_printf(&text,
                    "u:report:h:%s :reportFormat '%s' ; :evidenceKind :%s %s ."
                    " h: a :Host ; :hostName 'h' . %s",
                    format, format, evidence, head, statements);
  read_turtle(&reports, file, text.data);
  assert_int_equal(reports.count, 1);
  const GkgHostReport report = reports.items[0];
  free(reports.items);
  gkg_buffer_free(&text);
  return report;
}

static const char *brief(const char *text) {
  static const char *const spaces[] = {
      "urn:gpukg:device:h:", "urn:gpukg:", (GPU("")), GKG_NS_RDF, GKG_NS_GKG};
  for (size_t i = 0; text && i < GKG_COUNT(spaces); ++i) {
    if (strncmp(text, spaces[i], strlen(spaces[i])) == 0) {
      return text + strlen(spaces[i]);
    }
  }
  return text ? text : "-";
}

static GkgStatus spell_change(void *text, const GkgChange *change,
                              GkgError *error) {
  assert_int_equal(change->time, change->source->time);
  gkg_buffer_printf(text, "%s %s %s %s > %s (%s)\n", brief(change->kind),
                    brief(change->subject), brief(change->property),
                    brief(change->before), brief(change->after),
                    change->source->file);
  return gkg_buffer_status(text, error);
}

// Stores it as bytes, and reads it back.
static void keep(GkgHostReport *report, GkgHostReport *slot) {
  GkgError error;
  GkgBuffer bytes = {0};
  assert_ok(gkg_report_encode(report, &bytes, &error), error);
  gkg_host_report_free(report);
  gkg_host_report_free(slot);
  assert_ok(gkg_report_decode(slot, bytes.data, bytes.length, &error), error);
  gkg_buffer_free(&bytes);
}

GkgUpdate import(Host *host, const char *format, const char *evidence,
                 const char *head, const char *statements) {
  GkgError error;
  GkgHostReport fresh = report_of(format, evidence, head, statements);
  size_t at = 0;
  while (at < host->kept.count &&
         strcmp(host->kept.items[at].format, format) != 0) {
    ++at;
  }
  const bool known = at < host->kept.count;
  GkgHostReport next = {0};
  GkgUpdate update = GKG_UPDATE_OLDER;
  assert_ok(gkg_report_update(known ? &host->kept.items[at] : NULL, &fresh,
                              &update, &next, &error),
            error);
  if (!known) {
    assert_ok(GKG_PUSH(host->kept, &error, (GkgHostReport){0}), error);
  }
  if (update == GKG_UPDATE_NEWER) {
    keep(&next, &host->kept.items[at]);
  }
  GkgReports before = host->resolved;
  host->resolved = (GkgReports){0};
  assert_ok(gkg_host_resolve(policy, host->kept.items, host->kept.count,
                             &host->resolved, &error),
            error);
  gkg_buffer_truncate(&host->changes, 0);
  gkg_buffer_add_text(&host->changes, "");
  assert_ok(gkg_host_compare(policy, &before, &host->resolved, &fresh,
                             spell_change, &host->changes, &error),
            error);
  gkg_reports_free(&before);
  gkg_host_report_free(&fresh);
  return update;
}

void spell_reports(const GkgReports *reports, GkgBuffer *text) {
  for (size_t r = 0; r < reports->count; ++r) {
    for (size_t i = 0; i < reports->items[r].claims.count; ++i) {
      const GkgClaim *claim = &reports->items[r].claims.items[i];
      gkg_buffer_printf(text, "%s %s %s\n", brief(claim->subject),
                        brief(claim->predicate), brief(claim->object.text));
    }
  }
}

const char *facts_of(Host *host) {
  gkg_buffer_truncate(&host->text, 0);
  spell_reports(&host->resolved, &host->text);
  return gkg_buffer_text(&host->text);
}

const char *devices_of(Host *host) {
  GkgError error;
  GkgArena arena = {0};
  GkgThings things = {0};
  assert_ok(gkg_things_read(&things, host->resolved.items, host->resolved.count,
                            &arena, &error),
            error);
  gkg_buffer_truncate(&host->text, 0);
  for (size_t i = 0; i < things.count; ++i) {
    if (things.items[i].kind) {
      gkg_buffer_printf(&host->text, "%s ", brief(things.items[i].iri));
    }
  }
  gkg_arena_free(&arena);
  return gkg_buffer_text(&host->text);
}

void host_free(Host *host) {
  gkg_reports_free(&host->kept);
  gkg_reports_free(&host->resolved);
  gkg_buffer_free(&host->changes);
  gkg_buffer_free(&host->text);
  *host = (Host){0};
}
