#include "answers/question.h"

#include "actions/check_job.h"
#include "base/ascii.h"

static const char note_start[] = "note: ";

static bool is_listed(const char *const *names, const char *name) {
  while (names && *names && strcmp(*names, name) != 0) {
    ++names;
  }
  return names && *names;
}

bool gkg_answer_takes(const GkgAnswer *answer, const char *name) {
  return is_listed(answer->values, name) || is_listed(answer->switches, name);
}

static void forget(GkgGivens *parameters, const char *name) {
  size_t kept = 0;
  for (size_t i = 0; i < parameters->count; ++i) {
    if (strcmp(parameters->items[i].name, name) != 0) {
      parameters->items[kept++] = parameters->items[i];
    }
  }
  parameters->count = kept;
}

GkgStatus gkg_question_add(GkgQuestion *question, const char *name,
                           const char *value, GkgError *error) {
  GkgGiven parameter = {name, value};
  if (is_listed(question->answer->switches, name)) {
    bool on = true;
    GKG_TRY(gkg_value_switch(name, value, &on, error));
    forget(&question->parameters, name);
    if (!on) {
      return GKG_OK;
    }
    parameter.value = NULL;
  } else if (!value) {
    return GKG_FAIL(error, GKG_BAD_INPUT, "%s needs a value", name);
  }
  return GKG_PUSH(question->parameters, error, parameter);
}

static const GkgGiven *find_last(const GkgQuestion *question,
                                 const char *name) {
  for (size_t i = question->parameters.count; i--;) {
    if (strcmp(question->parameters.items[i].name, name) == 0) {
      return &question->parameters.items[i];
    }
  }
  return NULL;
}

bool gkg_question_has(const GkgQuestion *question, const char *name) {
  return find_last(question, name) != NULL;
}

const char *gkg_question_value(const GkgQuestion *question, const char *name) {
  const GkgGiven *parameter = find_last(question, name);
  return parameter ? parameter->value : NULL;
}

GkgStatus gkg_question_choice(const GkgQuestion *question, const char *name,
                              const GkgChoice *choices, int *meaning,
                              GkgError *error) {
  for (size_t i = 0; i < question->parameters.count; ++i) {
    const GkgGiven *parameter = &question->parameters.items[i];
    if (strcmp(parameter->name, name) == 0) {
      GKG_TRY(
          gkg_value_choice(name, parameter->value, choices, meaning, error));
    }
  }
  return GKG_OK;
}

GkgStatus gkg_question_syntax(const GkgQuestion *question, GkgSyntax *syntax,
                              GkgError *error) {
  int chosen = (int)*syntax;
  GKG_TRY(gkg_question_choice(question, "format", gkg_syntax_choices, &chosen,
                              error));
  *syntax = (GkgSyntax)chosen;
  return GKG_OK;
}

GkgStatus gkg_question_refuse(const GkgQuestion *question, const char *name,
                              const char *when, GkgError *error) {
  if (!gkg_question_has(question, name)) {
    return GKG_OK;
  }
  gkg_error_set(error, GKG_BAD_INPUT, "--%s does not apply %s", name, when);
  gkg_error_help(error, "`gpukg %s --help` shows how to use it",
                 question->answer->name);
  return GKG_BAD_INPUT;
}

GkgStatus gkg_question_open(GkgQuestion *question, GkgOpening what,
                            GkgError *error) {
  return question->open ? question->open(question, what, error) : GKG_OK;
}

GkgStatus gkg_question_open_with_job(GkgQuestion *question, GkgError *error) {
  GkgTerm workload = GKG_ANY;
  GKG_TRY(gkg_question_open(question, GKG_OPEN_FACTS, error));
  return question->job
             ? gkg_job_assert(question->graph, question->job, &workload, error)
             : GKG_OK;
}

GkgStatus gkg_question_review(GkgQuestion *question, GkgError *error) {
  return question->review ? question->review(question, error) : GKG_OK;
}

void gkg_output_note(GkgOutput out, const char *text) {
  gkg_output_line(out, GKG_STYLE_PLAIN, "%s%s", note_start, text);
}

void gkg_notes_pass(const char *lines,
                    void (*note)(void *context, const char *text),
                    void *context) {
  while (*lines) {
    char text[4096];
    lines += gkg_text_starts(lines, note_start) ? strlen(note_start) : 0;
    const size_t length = strcspn(lines, "\n");
    snprintf(text, sizeof text, "%.*s", (int)length, lines);
    note(context, text);
    lines += length + (lines[length] == '\n');
  }
}
