// Counts each device under the first condition that removes it.
#include "actions/check.h"

/// From what a device is, through what it runs, to what it holds.
static size_t code_order(const char *code) {
  static const char *const codes[] = {
      "duplicate",  "not-a-gpu",    "mig-parent", "failed",
      "scheduler",  "architecture", "driver",     "library",
      "capability", "kernel-build", "parallelism"};
  size_t i = 0;
  while (i < GKG_COUNT(codes) && strcmp(codes[i], code) != 0) {
    ++i;
  }
  // A job must fit before its speed matters.
  return i + (strcmp(code, "deadline") == 0);
}

static int compare_conditions(const GkgReason *left, const GkgReason *right) {
  int order = gkg_verdict_rank(right->effect) - gkg_verdict_rank(left->effect);
  order = order ? order
                : gkg_compare_numbers(code_order(left->code),
                                      code_order(right->code));
  return order ? order : strcmp(left->code, right->code);
}

static int compare_steps(const void *first, const void *second) {
  const GkgFunnelStep *left = first;
  const GkgFunnelStep *right = second;
  const int order = compare_conditions(left->reason, right->reason);
  return order ? order : strcmp(left->text, right->text);
}

static const GkgReason *first_condition(GkgReasons reasons) {
  const GkgReason *first = NULL;
  for (size_t i = 0; i < reasons.count; ++i) {
    if (!first || compare_conditions(&reasons.items[i], first) < 0) {
      first = &reasons.items[i];
    }
  }
  return first;
}

static GkgStatus count_under(GkgLookup *lookup, GkgReport *report,
                             const GkgReason *reason) {
  for (size_t i = 0; i < report->funnel.count; ++i) {
    if (report->funnel.items[i].reason->kind == reason->kind) {
      ++report->funnel.items[i].removed;
      return GKG_OK;
    }
  }
  const char *label =
      gkg_lookup_text(lookup, reason->kind, GKG_NS_RDFS "label");
  const GkgFunnelStep step = {reason, label ? label : reason->text, 1};
  return GKG_PUSH(report->funnel, lookup->error, step);
}

GkgStatus gkg_report_make_funnel(GkgLookup *lookup, GkgReport *report) {
  for (size_t i = 0; i < report->count; ++i) {
    const GkgReason *reason = first_condition(report->assessments[i].reasons);
    if (reason) {
      GKG_TRY(count_under(lookup, report, reason));
    }
  }
  if (report->funnel.count) {
    qsort(report->funnel.items, report->funnel.count, sizeof(GkgFunnelStep),
          compare_steps);
  }
  size_t left = report->count;
  for (size_t i = 0; i < report->funnel.count; ++i) {
    left -= report->funnel.items[i].removed;
    report->funnel.items[i].left = left;
  }
  return GKG_OK;
}
