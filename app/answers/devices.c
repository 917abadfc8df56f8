#include "report/devices.h"
#include "answers/question.h"
#include "base/caseless.h"

typedef struct {
  const char *host, *kind, *health, *search;
  size_t offset, limit;
  bool given;
} Filter;

static GkgStatus read_filter(const GkgQuestion *question, Filter *filter,
                             GkgError *error) {
  static const GkgChoice kinds[] = {
      {"gpu", 1}, {"mig", 2}, {"cpu", 3}, {"accelerator", 4}, {NULL}};
  static const GkgChoice healths[] = {
      {"ok", 1}, {"degraded", 2}, {"failed", 3}, {"unknown", 4}, {NULL}};
  int kind = 0;
  int health = 0;
  GKG_TRY(gkg_question_choice(question, "kind", kinds, &kind, error));
  GKG_TRY(gkg_question_choice(question, "health", healths, &health, error));
  *filter = (Filter){gkg_question_value(question, "host"),
                     kind ? kinds[kind - 1].word : NULL,
                     health ? healths[health - 1].word : NULL,
                     gkg_question_value(question, "search"), .limit = SIZE_MAX};
  for (const char *const *name = question->answer->values; *name; ++name) {
    filter->given |= gkg_question_has(question, *name);
  }
  GKG_TRY(gkg_value_count("offset", gkg_question_value(question, "offset"), 0,
                          INT32_MAX, &filter->offset, error));
  return gkg_value_count("limit", gkg_question_value(question, "limit"), 0,
                         INT32_MAX, &filter->limit, error);
}

static bool is(const char *text, const char *wanted) {
  return !wanted || (text && strcmp(text, wanted) == 0);
}

static bool holds(const char *text, const char *part) {
  return !part || (text && gkg_caseless_find(text, part));
}

/// Leaves the page in `fleet`, and counts the matches on all pages.
static size_t apply(const Filter *filter, GkgFleet *fleet) {
  size_t total = 0;
  size_t kept = 0;
  for (size_t i = 0; i < fleet->count; ++i) {
    const GkgDevice *device = &fleet->items[i];
    const bool matches = is(device->host, filter->host) &&
                         is(device->kind, filter->kind) &&
                         is(device->health, filter->health) &&
                         (holds(device->host, filter->search) ||
                          holds(device->name, filter->search) ||
                          holds(device->id, filter->search));
    if (matches && total++ >= filter->offset && kept < filter->limit) {
      fleet->items[kept++] = *device;
    }
  }
  fleet->count = kept;
  return total;
}

static GkgStatus show(const GkgQuestion *question, const Filter *filter,
                      GkgFleet fleet, GkgError *error) {
  const size_t total = apply(filter, &fleet);
  if (!gkg_question_has(question, "json")) {
    return gkg_fleet_write_text(fleet, question->out, error);
  }
  json_t *list = gkg_fleet_json(fleet);
  if (filter->given) {
    list = gkg_json_set(list, "total", json_integer((json_int_t)total));
  }
  return gkg_json_write(list, question->out.stream, error);
}

static GkgStatus run(GkgQuestion *question, GkgError *error) {
  Filter filter;
  GKG_TRY(read_filter(question, &filter, error));
  GKG_TRY(gkg_question_open(question, GKG_OPEN_FACTS, error));
  GKG_TRY(gkg_question_review(question, error));
  GkgArena arena = {0};
  GkgLookup lookup = {question->graph, &arena, error};
  const GkgFleet fleet = gkg_fleet_read(&lookup, GKG_WITH_STATE);
  const char *hint = fleet.count ? NULL : gkg_fleet_hint(&lookup);
  const GkgTermList expired =
      gkg_lookup_subjects(&lookup, GKG_NS_GKG "expired", GKG_ANY);
  size_t stale = 0;
  for (size_t i = 0; i < expired.count && !stale; ++i) {
    // A report's own claim to be whole is no reading.
    stale += !gkg_lookup_first(&lookup, expired.items[i], GPU("reportFormat"));
  }
  if (!hint && stale) {
    hint = "some readings are too old to count, so free memory, load or health "
           "may be unknown; `gpukg doctor` gives their times";
  }
  GkgStatus status = gkg_lookup_finish(&lookup);
  if (status == GKG_OK) {
    status = show(question, &filter, fleet, error);
  }
  if (status == GKG_OK && hint) {
    fflush(question->out.stream);
    gkg_output_note(question->afterword, hint);
  }
  gkg_arena_free(&arena);
  return status;
}

const GkgAnswer gkg_answer_devices = {
    .name = "devices",
    .values = (const char *const[]){"host", "kind", "health", "search",
                                    "offset", "limit", NULL},
    .switches = (const char *const[]){"json", NULL},
    .run = run,
};
