#include "join/regex.h"

#include "base/hash.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

enum {
  SLOT_COUNT = 4096,
  LONGEST_PATTERN = 1 << 16,
  MOST_BYTES_HELD = 16 << 20,
  // The budget is checked between windows of so many starting points, and at
  // the callouts that gkg_regex_translate adds.
  WINDOW_BYTES = 4096,
  MATCH_LIMIT = 20000000,
  // PCRE2 counts neither the text that a repetition passes over, nor across
  // starting points. Work does, in bytes, with a callout as so many.
  CALLOUT_WORK = 16,
  MOST_WORK = 1 << 30,
  MOST_WORK_FOR_A_BYTE = 64,
  STACK_BYTES = 64 << 20,
};

struct GkgRegex {
  pcre2_code *code; ///< NULL for an invalid pattern.
  pcre2_match_data *match;
  bool native; ///< Compiled to machine code.
  unsigned flags;
  size_t length;
  char pattern[];
};

/// An open hash table that is emptied when it fills.
typedef struct GkgRegexes {
  GkgRegex *slots[SLOT_COUNT];
  size_t count, bytes;
  pcre2_match_context *context;
  pcre2_jit_stack *stack;
} Regexes;

static void free_regex(GkgRegex *regex) {
  if (regex) {
    pcre2_match_data_free(regex->match);
    pcre2_code_free(regex->code);
    free(regex);
  }
}

static void empty(Regexes *regexes) {
  for (size_t i = 0; i < SLOT_COUNT; ++i) {
    free_regex(regexes->slots[i]);
    regexes->slots[i] = NULL;
  }
  regexes->count = regexes->bytes = 0;
}

void gkg_regexes_free(Regexes *regexes) {
  if (regexes) {
    empty(regexes);
    pcre2_match_context_free(regexes->context);
    pcre2_jit_stack_free(regexes->stack);
    free(regexes);
  }
}

static Regexes *new_regexes(void) {
  Regexes *regexes = calloc(1, sizeof *regexes);
  if (!regexes) {
    return NULL;
  }
  regexes->context = pcre2_match_context_create(NULL);
  if (!regexes->context) {
    free(regexes);
    return NULL;
  }
  pcre2_set_heap_limit(regexes->context, STACK_BYTES >> 10);
  pcre2_set_match_limit(regexes->context, MATCH_LIMIT);
  return regexes;
}

static GkgStatus too_costly(const GkgRegex *regex, const char *why,
                            GkgError *error) {
  enum { LONGEST_SHOWN = 80 };
  gkg_error_set(
      error, GKG_OVER_LIMIT, "the regular expression \"%.*s\" %s",
      (int)(regex->length < LONGEST_SHOWN ? regex->length : LONGEST_SHOWN),
      regex->pattern, why);
  gkg_error_help(error, "simplify it; above all, avoid a repetition inside "
                        "another, as in (a+)+");
  return GKG_OVER_LIMIT;
}

static uint32_t options_for(unsigned flags) {
  const uint32_t common = PCRE2_UTF | PCRE2_USE_OFFSET_LIMIT |
                          (flags & GKG_REGEX_ANY_CASE ? PCRE2_CASELESS : 0);
  if (flags & GKG_REGEX_QUOTED) {
    return common | PCRE2_LITERAL;
  }
  return common | PCRE2_DOLLAR_ENDONLY | PCRE2_MATCH_UNSET_BACKREF |
         PCRE2_NEVER_BACKSLASH_C | PCRE2_UCP |
         (flags & GKG_REGEX_DOT_ALL ? PCRE2_DOTALL : 0) |
         (flags & GKG_REGEX_MULTI_LINE ? PCRE2_MULTILINE : 0);
}

static GkgStatus compile(const GkgExprScope *scope, GkgRegex *regex) {
  if (regex->length > LONGEST_PATTERN) {
    return too_costly(regex, "is too large", scope->error);
  }
  GkgBuffer *text = gkg_evaluator_start_text(scope->evaluator);
  if (!gkg_regex_translate(text, regex->pattern, regex->length, regex->flags)) {
    return GKG_OK;
  }
  GKG_TRY(gkg_buffer_status(text, scope->error));
  int cause = 0;
  size_t offset = 0;
  regex->code = pcre2_compile((PCRE2_SPTR)gkg_buffer_text(text), text->length,
                              options_for(regex->flags), &cause, &offset, NULL);
  if (cause == PCRE2_ERROR_PATTERN_TOO_LARGE ||
      cause == PCRE2_ERROR_PATTERN_TOO_COMPLICATED ||
      cause == PCRE2_ERROR_QUANTIFIER_TOO_BIG ||
      cause == PCRE2_ERROR_PARENTHESES_NEST_TOO_DEEP) {
    return too_costly(regex, "is too large", scope->error);
  }
  if (!regex->code) {
    return cause == PCRE2_ERROR_HEAP_FAILED ? GKG_OUT_OF_MEMORY(scope->error)
                                            : GKG_OK;
  }
  regex->native = pcre2_jit_compile(regex->code, PCRE2_JIT_COMPLETE) == 0;
  regex->match = pcre2_match_data_create_from_pattern(regex->code, NULL);
  return regex->match ? gkg_budget_check(scope->budget, scope->error)
                      : GKG_OUT_OF_MEMORY(scope->error);
}

static GkgStatus add(const GkgExprScope *scope, const GkgValue *pattern,
                     unsigned flags, GkgRegex **slot) {
  GkgRegex *regex = calloc(1, sizeof *regex + pattern->length + 1);
  if (!regex) {
    return GKG_OUT_OF_MEMORY(scope->error);
  }
  regex->flags = flags;
  regex->length = pattern->length;
  memcpy(regex->pattern, pattern->text, pattern->length);
  const GkgStatus status = compile(scope, regex);
  if (status != GKG_OK) {
    free_regex(regex);
    return status;
  }
  size_t native_bytes = 0;
  if (regex->native) {
    pcre2_pattern_info(regex->code, PCRE2_INFO_JITSIZE, &native_bytes);
  }
  scope->evaluator->regexes->bytes += regex->length + native_bytes;
  ++scope->evaluator->regexes->count;
  *slot = regex;
  return GKG_OK;
}

static GkgRegex **locate(Regexes *regexes, const GkgValue *pattern,
                         unsigned flags) {
  for (size_t at = gkg_hash_bytes(pattern->text, pattern->length, flags);;
       ++at) {
    GkgRegex **slot = &regexes->slots[at % SLOT_COUNT];
    if (!*slot ||
        ((*slot)->flags == flags && (*slot)->length == pattern->length &&
         memcmp((*slot)->pattern, pattern->text, pattern->length) == 0)) {
      return slot;
    }
  }
}

GkgStatus gkg_regex_get(const GkgExprScope *scope, const GkgValue *pattern,
                        unsigned flags, GkgRegex **regex) {
  if (!scope->evaluator->regexes) {
    scope->evaluator->regexes = new_regexes();
  }
  Regexes *regexes = scope->evaluator->regexes;
  if (!regexes) {
    return GKG_OUT_OF_MEMORY(scope->error);
  }
  GkgRegex **slot = locate(regexes, pattern, flags);
  if (!*slot) {
    if (regexes->count >= SLOT_COUNT / 2 || regexes->bytes > MOST_BYTES_HELD) {
      empty(regexes);
      slot = locate(regexes, pattern, flags);
    }
    GKG_TRY(add(scope, pattern, flags, slot));
  }
  *regex = (*slot)->code ? *slot : NULL;
  return GKG_OK;
}

uint32_t gkg_regex_group_count(const GkgRegex *regex) {
  return pcre2_get_ovector_count(regex->match) - 1;
}

typedef struct {
  const GkgExprScope *scope;
  size_t start, position, work;
  GkgStatus status;
} Effort;

static int count_work(pcre2_callout_block *block, void *context) {
  Effort *effort = context;
  const size_t now = block->current_position;
  const size_t start = block->start_match;
  const size_t before = start == effort->start ? effort->position : start;
  effort->work += CALLOUT_WORK + (now > before ? now - before : 0);
  effort->start = start;
  effort->position = now;
  if (effort->work > MOST_WORK + MOST_WORK_FOR_A_BYTE * block->subject_length) {
    return PCRE2_ERROR_MATCHLIMIT;
  }
  // Another branch may have passed over all of the match so far, unseen.
  effort->status = gkg_evaluator_spend(
      effort->scope, CALLOUT_WORK + (now > start ? now - start : 0));
  return effort->status == GKG_OK ? 0 : PCRE2_ERROR_CALLOUT;
}

static int run(Regexes *regexes, GkgRegex *regex, const GkgValue *subject,
               size_t from, uint32_t options) {
  return (regex->native ? pcre2_jit_match : pcre2_match)(
      regex->code, (PCRE2_SPTR)subject->text, subject->length, from,
      options | PCRE2_NO_UTF_CHECK, regex->match, regexes->context);
}

/// Looks for a match that starts in the window set in the match context.
static GkgStatus search(Effort *effort, GkgRegex *regex,
                        const GkgValue *subject, size_t from, uint32_t options,
                        bool *found) {
  const GkgExprScope *scope = effort->scope;
  Regexes *regexes = scope->evaluator->regexes;
  pcre2_set_callout(regexes->context, count_work, effort);
  int outcome = run(regexes, regex, subject, from, options);
  if (outcome == PCRE2_ERROR_JIT_STACKLIMIT && !regexes->stack) {
    regexes->stack = pcre2_jit_stack_create(1 << 15, STACK_BYTES, NULL);
    pcre2_jit_stack_assign(regexes->context, NULL, regexes->stack);
    outcome = regexes->stack ? run(regexes, regex, subject, from, options)
                             : PCRE2_ERROR_NOMEMORY;
  }
  pcre2_set_callout(regexes->context, NULL, NULL);
  GKG_TRY(effort->status);
  *found = outcome >= 0;
  if (outcome == PCRE2_ERROR_NOMEMORY) {
    return GKG_OUT_OF_MEMORY(scope->error);
  }
  return outcome < PCRE2_ERROR_NOMATCH
             ? too_costly(regex, "backtracks too much", scope->error)
             : GKG_OK;
}

GkgStatus gkg_regex_find(const GkgExprScope *scope, GkgRegex *regex,
                         const GkgValue *subject, size_t from,
                         bool may_be_empty, const size_t **offsets) {
  Effort effort = {scope, from, from};
  for (;;) {
    size_t last = from + WINDOW_BYTES;
    while (last < subject->length && (subject->text[last] & 0xc0) == 0x80) {
      ++last;
    }
    const bool final = last >= subject->length;
    pcre2_set_offset_limit(scope->evaluator->regexes->context,
                           final ? PCRE2_UNSET : last);
    bool found = false;
    GKG_TRY(search(&effort, regex, subject, from,
                   may_be_empty ? 0 : PCRE2_NOTEMPTY, &found));
    if (found || final) {
      *offsets = found ? pcre2_get_ovector_pointer(regex->match) : NULL;
      return GKG_OK;
    }
    GKG_TRY(gkg_budget_check(scope->budget, scope->error));
    from = last;
  }
}
