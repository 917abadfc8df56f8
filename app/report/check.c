#include "report/check.h"

#include "common/size.h"
#include "report/check_groups.h"
#include "report/check_kernel.h"
#include "report/check_model.h"
#include "report/check_performance.h"
#include "report/check_runs.h"

#include <gkg/proof.h>

#include <inttypes.h>

enum { MOST_GROUPS = 6, MOST_HOSTS = 3, INDENT = 2 };

/// A line is built in `line`, and then written.
typedef struct {
  GkgOutput out;
  GkgBuffer line;
} Page;

static void write_heading(Page *page, const char *heading) {
  gkg_output_newline(page->out);
  gkg_output_line(page->out, GKG_STYLE_STRONG, "%s", heading);
}

/// Writes `lead` and then the line, wrapped to stay clear of it.
static void write_line(Page *page, int indent, GkgStyle style,
                       const char *lead) {
  gkg_output_text(page->out, GKG_STYLE_PLAIN, "%*s", indent, "");
  gkg_output_text(page->out, style, "%s", lead);
  gkg_output_wrapped(page->out, (size_t)indent + gkg_output_width(lead),
                     gkg_buffer_text(&page->line));
  gkg_buffer_truncate(&page->line, 0);
}

static void write_texts(Page *page, int indent, const char *lead,
                        GkgTexts texts) {
  for (size_t i = 0; i < texts.count; ++i) {
    gkg_buffer_add_text(&page->line, texts.items[i]);
    write_line(page, indent, GKG_STYLE_WARNING, lead);
  }
}

static void write_section(Page *page, const char *heading, GkgTexts texts) {
  if (texts.count) {
    write_heading(page, heading);
    write_texts(page, INDENT, texts.count > 1 ? "- " : "", texts);
  }
}

static void write_with_verdict(Page *page, int indent, GkgVerdict verdict) {
  char lead[16];
  snprintf(lead, sizeof lead, "%s: ", gkg_verdict_name(verdict));
  write_line(page, indent,
             verdict == GKG_FEASIBLE     ? GKG_STYLE_GOOD
             : verdict == GKG_INFEASIBLE ? GKG_STYLE_BAD
                                         : GKG_STYLE_WARNING,
             lead);
}

static void add_size(GkgBuffer *line, const char *format, GkgAmount bytes) {
  if (bytes.known) {
    gkg_buffer_printf(line, format, gkg_size_text(bytes.value).text);
  }
}

static void write_verdict(Page *page, const GkgReport *report) {
  const GkgWorkload *job = &report->workload;
  const bool several = job->shape.devices > 1;
  GkgBuffer *line = &page->line;
  if (!job->shape.devices) {
    gkg_buffer_add_text(line, "the job asks for no GPU");
    write_with_verdict(page, 0, report->verdict);
    return;
  }
  gkg_buffer_printf(line, "%zu %s%s", job->shape.devices,
                    job->allows_cpu ? "device" : "GPU", several ? "s" : "");
  if (job->model.high_bytes.known && !job->stated_memory_bytes.known) {
    gkg_buffer_add_text(line, " with ");
    gkg_model_use_add_range(line, &job->model);
    gkg_buffer_add_text(line, several ? " each" : "");
  } else if (!job->model.present || job->stated_memory_bytes.known) {
    add_size(line, several ? " with %s each" : " with %s", job->memory_bytes);
  }
  if (job->most_hosts > job->shape.hosts) {
    gkg_buffer_printf(line, " on %zu to %zu hosts", job->shape.hosts,
                      job->most_hosts);
  } else if (several) {
    gkg_buffer_printf(line, " on %zu host%s", job->shape.hosts,
                      job->shape.hosts > 1 ? "s" : "");
  }
  for (size_t i = 0; i < job->needs.count; ++i) {
    gkg_buffer_printf(line, ", %s", job->needs.items[i]);
  }
  if (job->cuda) {
    gkg_buffer_printf(line, ", CUDA %s", job->cuda);
  }
  for (size_t i = 0; i < job->archs.count; ++i) {
    gkg_buffer_printf(line, "%s %s", i ? "" : ", built for",
                      job->archs.items[i]);
  }
  for (size_t i = 0; i < job->libraries.count; ++i) {
    gkg_buffer_printf(line, ", %s", job->libraries.items[i]);
  }
  add_size(line, ", a buffer of %s", job->buffer_bytes);
  if (job->work_group.known) {
    gkg_buffer_printf(line, ", work-groups of %" PRIu64, job->work_group.value);
  }
  add_size(line, ", %s of local memory", job->local_memory_bytes);
  write_with_verdict(page, 0, report->verdict);
}

static void write_reason(Page *page, int indent, const GkgReason *reason,
                         bool varies) {
  char lead[48];
  snprintf(lead, sizeof lead, "%s: ", reason->code);
  gkg_buffer_printf(&page->line, "%s%s", reason->text,
                    varies ? " (on the closest of them)" : "");
  write_line(page, indent, GKG_STYLE_STRONG, lead);
}

static void write_job_reasons(Page *page, GkgReasons reasons,
                              bool with_tallies) {
  for (size_t i = 0; i < reasons.count; ++i) {
    if (with_tallies || !reasons.items[i].is_tally) {
      write_reason(page, INDENT, &reasons.items[i], false);
    }
  }
}

static GkgStatus write_placement(Page *page, const GkgReport *report,
                                 GkgError *error) {
  GkgGrouping placed = {0};
  GkgStatus status = GKG_OK;
  for (size_t i = 0; status == GKG_OK && i < report->placement.devices.count;
       ++i) {
    status = GKG_PUSH(placed.members, error, gkg_report_placed(report, i));
  }
  if (status == GKG_OK) {
    status = gkg_grouping_make(&placed, error);
  }
  write_heading(page, "Placement");
  for (size_t i = 0; status == GKG_OK && i < placed.groups.count; ++i) {
    const GkgDeviceGroup group = placed.groups.items[i];
    gkg_group_add_title(&page->line, group, SIZE_MAX);
    write_line(page, INDENT, GKG_STYLE_PLAIN, "");
    for (size_t m = 0; m < group.count; ++m) {
      const GkgDevice *device = group.members[m]->device;
      if (device->card || !device->index.known) {
        gkg_output_line(page->out, GKG_STYLE_FAINT, "%*s%s", 2 * INDENT, "",
                        device->id);
      }
    }
  }
  gkg_grouping_free(&placed);
  const char *link = gkg_report_weakest_link(report);
  if (link) {
    gkg_buffer_printf(&page->line, "weakest link within a host: %s", link);
    write_line(page, INDENT, GKG_STYLE_PLAIN, "");
  }
  return status;
}

static void write_group(Page *page, GkgDeviceGroup group) {
  const GkgAssessment *first = group.members[0];
  gkg_group_add_title(&page->line, group, MOST_HOSTS);
  write_with_verdict(page, INDENT, first->verdict);
  for (size_t i = 0; i < first->reasons.count; ++i) {
    bool varies = false;
    const GkgReason *reason = gkg_group_reason(group, i, &varies);
    write_reason(page, 2 * INDENT, reason, varies);
  }
  if (first->verdict == GKG_INFEASIBLE) {
    return;
  }
  write_texts(page, 2 * INDENT, "assumed: ", first->assumptions);
  for (GkgWarningCount warning = gkg_group_warning(group, NULL); warning.count;
       warning = gkg_group_warning(group, warning.text)) {
    gkg_buffer_add_text(&page->line, warning.text);
    if (warning.count < group.count) {
      gkg_buffer_printf(&page->line, " (on %zu of them)", warning.count);
    }
    write_line(page, 2 * INDENT, GKG_STYLE_WARNING, "warning: ");
  }
}

/// Shows the largest groups of each verdict.
static void write_groups(Page *page, const GkgGrouping *fleet) {
  const GkgDeviceGroup *group = fleet->groups.items;
  const GkgDeviceGroup *end = group + fleet->groups.count;
  write_heading(page, "Devices");
  while (group < end) {
    const GkgVerdict verdict = group->members[0]->verdict;
    size_t unshown = 0;
    for (size_t i = 0; group < end && group->members[0]->verdict == verdict;
         ++i, ++group) {
      if (i < MOST_GROUPS) {
        write_group(page, *group);
      } else {
        unshown += group->count;
      }
    }
    if (unshown) {
      gkg_buffer_printf(&page->line, "%zu more; --json lists every device",
                        unshown);
      write_with_verdict(page, INDENT, verdict);
    }
  }
}

static void add_score(GkgBuffer *line, const char *name, GkgAmount score) {
  const uint64_t hundredths = score.value / (GKG_CERTAIN / 100);
  gkg_buffer_printf(line, "%s%s", line->length ? ", " : "", name);
  if (score.known) {
    gkg_buffer_printf(line, " %" PRIu64 ".%02" PRIu64, hundredths / 100,
                      hundredths % 100);
  }
}

/// Writes the scores that are known, or else the names of those that are not.
static void write_scores(Page *page, const GkgReport *report,
                         const GkgAssessment *assessment, bool known) {
  if (report->confidence.known == known) {
    add_score(&page->line, "overall", report->confidence);
  }
  for (size_t d = 0; d < GKG_DIMENSION_COUNT; ++d) {
    if (assessment->scores[d].known == known) {
      add_score(&page->line, gkg_dimensions[d].name, assessment->scores[d]);
    }
  }
  if (page->line.length) {
    write_line(page, INDENT, GKG_STYLE_PLAIN, known ? "" : "unknown: ");
  }
}

/// Whether `left` is less sure than `right`, an unknown score being the least.
static bool is_less_sure(const GkgAssessment *left,
                         const GkgAssessment *right) {
  for (size_t d = 0; d < GKG_DIMENSION_COUNT; ++d) {
    if (left->scores[d].value != right->scores[d].value) {
      return left->scores[d].value < right->scores[d].value;
    }
  }
  return left->penalties.count > right->penalties.count;
}

static void write_confidence(Page *page, const GkgReport *report) {
  const GkgAssessment *weakest = gkg_report_placed(report, 0);
  for (size_t i = 1; i < report->placement.devices.count; ++i) {
    const GkgAssessment *other = gkg_report_placed(report, i);
    weakest = is_less_sure(other, weakest) ? other : weakest;
  }
  write_heading(page, "Confidence (scores from 0 to 1, not probabilities)");
  write_scores(page, report, weakest, true);
  write_scores(page, report, weakest, false);
  write_texts(page, INDENT, "against it: ", weakest->penalties);
}

static bool has_text(GkgTexts texts, const char *text) {
  size_t i = 0;
  while (i < texts.count && strcmp(texts.items[i], text) != 0) {
    ++i;
  }
  return i < texts.count;
}

static void write_established(Page *page, const GkgReport *report) {
  const size_t devices = report->placement.devices.count;
  bool suffices = true;
  for (size_t i = 0; i < devices; ++i) {
    suffices &= gkg_report_placed(report, i)->meets_target;
  }
  const bool scales = devices > 1 && report->workload.speed.point_count > 1 &&
                      !has_text(report->not_established, "ProportionalSpeedup");
  if (suffices || scales) {
    write_heading(page, "Established by benchmarks of this job");
  }
  if (suffices) {
    gkg_buffer_add_text(&page->line,
                        "that it meets its deadline (PerformanceSufficiency)");
    write_line(page, INDENT, GKG_STYLE_PLAIN, "");
  }
  if (scales) {
    gkg_buffer_printf(
        &page->line,
        "that %zu GPUs speed it up in proportion (ProportionalSpeedup)",
        devices);
    write_line(page, INDENT, GKG_STYLE_PLAIN, "");
  }
}

static void write_not_established(Page *page, const GkgReport *report) {
  static const char *const meanings[][2] = {
      {"PerformanceSufficiency", "that it runs fast enough"},
      {"ProportionalSpeedup", "that more GPUs speed it up in proportion"},
      {"OptimalPerformance", "that a highly utilised device is used well"}};
  const GkgTexts claims = report->not_established;
  bool benchmarked = false;
  for (size_t i = 0; i < report->runs.count; ++i) {
    benchmarked |= report->runs.items[i].relied_on;
  }
  if (claims.count) {
    write_heading(
        page, benchmarked ? "Not established by the recorded runs"
                          : "Not established without a benchmark of this job");
  }
  for (size_t i = 0; i < claims.count; ++i) {
    for (size_t m = 0; m < GKG_COUNT(meanings); ++m) {
      if (strcmp(claims.items[i], meanings[m][0]) == 0) {
        gkg_buffer_printf(&page->line, "%s (%s)", meanings[m][1],
                          meanings[m][0]);
        write_line(page, INDENT, GKG_STYLE_PLAIN, "");
      }
    }
  }
}

static void write_funnel(Page *page, const GkgReport *report) {
  const int width = snprintf(NULL, 0, "%zu", report->count);
  write_heading(page, "Devices left after each condition");
  gkg_output_line(page->out, GKG_STYLE_PLAIN, "%*s%zu  known", INDENT, "",
                  report->count);
  for (size_t i = 0; i < report->funnel.count; ++i) {
    const GkgFunnelStep *step = &report->funnel.items[i];
    char lead[32];
    snprintf(lead, sizeof lead, "%*zu  ", width, step->left);
    gkg_buffer_printf(&page->line, "%s: %s (%zu removed)", step->reason->code,
                      step->text, step->removed);
    write_line(page, INDENT, GKG_STYLE_PLAIN, lead);
  }
}

static void write_maximum(Page *page, GkgMaximum maximum) {
  if (!maximum.value.known) {
    gkg_buffer_printf(&page->line,
                      "No %s is feasible. This report is for --%s 1.",
                      maximum.option, maximum.option);
  } else {
    gkg_buffer_printf(&page->line, "The largest feasible %s is %" PRIu64 "%s.",
                      maximum.option, maximum.value.value,
                      strcmp(maximum.bound, "model") == 0
                          ? ", the model's limit"
                      : strcmp(maximum.bound, "search") == 0 ? " or more"
                                                             : "");
  }
  write_line(page, INDENT, GKG_STYLE_PLAIN, "");
}

static GkgStatus write_page(Page *page, const GkgReport *report,
                            GkgGrouping *fleet, GkgError *error) {
  const bool placed = report->placement.devices.count > 0;
  GKG_TRY(gkg_grouping_make(fleet, error));
  write_verdict(page, report);
  if (report->maximum.option) {
    write_maximum(page, report->maximum);
  }
  write_job_reasons(page, report->reasons, fleet->groups.count != 1);
  GKG_TRY(gkg_model_use_write(&report->workload.model, page->out, error));
  if (placed) {
    GKG_TRY(write_placement(page, report, error));
  }
  if (report->funnel.count && report->count > 1) {
    write_funnel(page, report);
  }
  if (fleet->groups.count) {
    write_groups(page, fleet);
  }
  GKG_TRY(gkg_kernel_use_write(&report->kernel, page->out, error));
  GKG_TRY(gkg_speed_write(report, page->out, error));
  GKG_TRY(gkg_runs_write(report->runs, page->out, error));
  write_section(page, "Assumed", report->assumptions);
  write_section(page, "Not checked", report->not_checked);
  write_section(page, "Warnings", report->warnings);
  write_section(
      page, "Suggestions",
      (GkgTexts){report->suggestions.items, report->suggestions.count});
  if (placed) {
    write_confidence(page, report);
    write_established(page, report);
  }
  if (placed || report->verdict == GKG_BUSY) {
    write_not_established(page, report);
  }
  return gkg_buffer_status(&page->line, error);
}

GkgStatus gkg_report_write_text(const GkgReport *report, bool summary,
                                GkgOutput out, GkgError *error) {
  Page page = {out};
  GkgGrouping fleet = {0};
  GkgStatus status = GKG_OK;
  for (size_t i = 0; status == GKG_OK && !summary && i < report->count; ++i) {
    status = GKG_PUSH(fleet.members, error, &report->assessments[i]);
  }
  if (status == GKG_OK) {
    status = write_page(&page, report, &fleet, error);
  }
  gkg_grouping_free(&fleet);
  gkg_buffer_free(&page.line);
  return status;
}

/// A device whose own verdict tells the job's story, if there is one.
static const GkgAssessment *key_assessment(const GkgReport *report) {
  if (report->placement.devices.count) {
    return gkg_report_placed(report, 0);
  }
  if (report->reasons.count && !report->reasons.items[0].is_tally) {
    return NULL;
  }
  const GkgAssessment *closest = NULL;
  for (size_t i = 0; i < report->count; ++i) {
    const GkgAssessment *assessment = &report->assessments[i];
    if (assessment->id && assessment->verdict == report->verdict &&
        (!closest || assessment->reasons.count < closest->reasons.count)) {
      closest = assessment;
    }
  }
  return closest;
}

bool gkg_report_add_key_fact(GkgBuffer *text, const GkgReport *report) {
  const GkgAssessment *key = key_assessment(report);
  gkg_buffer_printf(
      text, "<%s> gpu:%s gpu:%s", key ? key->id : report->workload.id,
      key ? "verdict" : "jobVerdict", gkg_verdict_term(report->verdict));
  return !key;
}
