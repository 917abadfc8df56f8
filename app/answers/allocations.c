#include "answers/question.h"
#include "report/leases.h"

static GkgStatus show(const GkgQuestion *question, GkgLookup *lookup) {
  GkgLeases leases = gkg_leases_read(lookup);
  GKG_TRY(lookup->status);
  size_t kept = 0;
  for (size_t i = 0; i < leases.count; ++i) {
    if (leases.items[i].live || gkg_question_has(question, "all")) {
      leases.items[kept++] = leases.items[i];
    }
  }
  leases.count = kept;
  if (!gkg_question_has(question, "json")) {
    return gkg_leases_write_text(lookup, leases, question->out);
  }
  json_t *list = json_array();
  for (size_t i = 0; i < leases.count; ++i) {
    list = gkg_json_append(list, gkg_lease_json(&leases.items[i]));
  }
  return gkg_json_write(gkg_json_set(json_object(), "allocations", list),
                        question->out.stream, lookup->error);
}

static GkgStatus run(GkgQuestion *question, GkgError *error) {
  GKG_TRY(gkg_question_open(question, GKG_OPEN_FACTS, error));
  GkgArena arena = {0};
  GkgLookup lookup = {question->graph, &arena, error};
  lookup.status = show(question, &lookup);
  const GkgStatus status = gkg_lookup_finish(&lookup);
  gkg_arena_free(&arena);
  return status;
}

const GkgAnswer gkg_answer_allocations = {
    .name = "allocations",
    .switches = (const char *const[]){"all", "json", NULL},
    .run = run,
};
