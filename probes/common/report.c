#include "common/report.h"

static void emit_head(GkgEmitter *out, const char *report, const char *host,
                      const GkgReportHead *head) {
  static const char *const kinds[] = {[GKG_DECLARED] = GPU("Declared"),
                                      [GKG_REPORTED] = GPU("Reported"),
                                      [GKG_MEASURED] = GPU("Measured")};
  gkg_emit_type(out, report, GPU("Report"));
  if (*head->host) {
    gkg_emit_iri(out, report, GPU("host"), host);
  }
  gkg_emit_text(out, report, GPU("reportFormat"), head->format);
  gkg_emit_iri(out, report, GPU("evidenceKind"), kinds[head->evidence]);
  if (head->lists_all) {
    gkg_emit_boolean(out, report, GPU("listsAllDevices"), true);
  }
  if (head->timed) {
    gkg_emit_time(out, report, GKG_NS_GKG "observedAt", head->time);
  }
}

void gkg_emit_report(GkgEmitter *out, const GkgReportHead *head) {
  GkgBuffer report = {0};
  GkgBuffer host = {0};
  gkg_name_resource(&report, "report", head->host, head->format);
  gkg_name_resource(&host, "host", head->host, NULL);
  if (out->status == GKG_OK) {
    out->status = gkg_buffer_status(&report, out->error);
  }
  if (out->status == GKG_OK) {
    out->status = gkg_buffer_status(&host, out->error);
  }
  emit_head(out, gkg_buffer_text(&report), gkg_buffer_text(&host), head);
  gkg_buffer_free(&report);
  gkg_buffer_free(&host);
}
