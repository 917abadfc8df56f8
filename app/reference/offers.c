// What a shell can offer for each option, from the lists that the parsers use.
#include "reference/reference.h"

#include "cli/job.h"
#include "jobs/choices.h"
#include "opencl/bench.h"

#include <gkg/gpukg.h>

#include <string.h>

bool gkg_option_walk_next(GkgOptionWalk *walk) {
  const GkgOptionGroup *const *groups = walk->command->groups;
  while (walk->group < GKG_MAX_OPTION_GROUPS && groups[walk->group]) {
    walk->option = gkg_option_at(groups[walk->group], walk->passed++);
    if (walk->option.name) {
      return true;
    }
    walk->group += 1;
    walk->passed = 0;
  }
  return false;
}

static void list_words(const GkgOptionWalk *walk, GkgBuffer *words) {
  const char *name = walk->option.name;
  const char *value = walk->option.value;
  const GkgChoice *choice = strcmp(value, "SYNTAX") == 0   ? gkg_syntax_choices
                            : strcmp(name, "results") == 0 ? gkg_results_choices
                                                           : NULL;
  GkgSavedQuery saved;
  if (walk->command->groups[walk->group] == &gkg_job_options) {
    gkg_job_choices(gkg_job_option_table[walk->passed - 1].type, words);
  } else if (strchr(value, '|')) {
    gkg_choices_add(words, value);
  } else if (strcmp(name, "saved") == 0) {
    for (size_t i = 0; gkg_saved_query_at(i, &saved); ++i) {
      gkg_choices_add(words, saved.name);
    }
  } else if (strcmp(name, "only") == 0) {
    for (size_t i = 0; gkg_bench_test_name(i); ++i) {
      gkg_choices_add(words, gkg_bench_test_name(i));
    }
  }
  for (; choice && choice->word; ++choice) {
    gkg_choices_add(words, choice->word);
  }
}

GkgOffer gkg_offer_for_value(const GkgOptionWalk *walk) {
  const char *value = walk->option.value;
  if (strstr(value, "FILE") || strstr(value, "PATH") || strstr(value, "DIR")) {
    return strchr(value, '=') ? GKG_OFFER_NAMED_FILE : GKG_OFFER_FILE;
  }
  GkgBuffer words = {0};
  list_words(walk, &words);
  // gkg_offer_add_words reports a list that failed.
  const bool has_words = words.length || words.failed;
  gkg_buffer_free(&words);
  return !has_words                   ? GKG_OFFER_NOTHING
         : strcmp(value, "LIST") == 0 ? GKG_OFFER_WORDS
                                      : GKG_OFFER_WORD;
}

void gkg_offer_add_words(const GkgOptionWalk *walk, GkgBuffer *out) {
  GkgBuffer words = {0};
  list_words(walk, &words);
  for (const char *at = gkg_buffer_text(&words); *at; ++at) {
    if (*at != ',') {
      gkg_buffer_add(out, *at == '|' ? " " : at, 1);
    }
  }
  out->failed |= words.failed;
  gkg_buffer_free(&words);
}

bool gkg_command_takes_files(const GkgCommand *command) {
  return command->operands && (strstr(command->operands, "JOB") ||
                               strstr(command->operands, "FILE"));
}
