// REGEX and REPLACE.
#include "base/text.h"
#include "join/function.h"
#include "join/regex.h"

static bool read_flags(const GkgValue *value, unsigned *flags) {
  static const char letters[] = {'s', 'm', 'i', 'x', 'q'}; // By their bits.
  if (value->kind != GKG_VALUE_STRING) {
    return false;
  }
  for (size_t i = 0; i < value->length; ++i) {
    const char *letter = memchr(letters, value->text[i], sizeof letters);
    if (!letter) {
      return false;
    }
    *flags |= 1U << (letter - letters);
  }
  return true;
}

/// Checks the subject, pattern and flags. Gives NULL if one is not valid.
static GkgStatus prepare(const GkgCall *call, size_t flags_position,
                         unsigned *flags, GkgRegex **regex) {
  const GkgValue *subject = &call->arguments[0];
  const GkgValue *pattern = &call->arguments[1];
  *regex = NULL;
  if (!gkg_value_is_text(subject) || pattern->kind != GKG_VALUE_STRING ||
      gkg_utf8_valid_length(subject->text, subject->length) < subject->length ||
      (call->expr->count > flags_position &&
       !read_flags(&call->arguments[flags_position], flags))) {
    return GKG_OK;
  }
  return gkg_regex_get(call->scope, pattern, *flags, regex);
}

GkgStatus gkg_function_regex(const GkgCall *call, GkgValue *result) {
  unsigned flags = 0;
  GkgRegex *regex = NULL;
  GKG_TRY(prepare(call, 2, &flags, &regex));
  if (!regex) {
    return gkg_value_set_error(result);
  }
  const size_t *offsets = NULL;
  GKG_TRY(
      gkg_regex_find(call->scope, regex, call->arguments, 0, true, &offsets));
  return gkg_value_set_truth(result, offsets != NULL);
}

static bool has_digit_at(const GkgValue *value, size_t at) {
  return at < value->length && value->text[at] >= '0' && value->text[at] <= '9';
}

/// A dollar sign comes before a digit, and a backslash before one of the two.
static bool is_valid_replacement(const GkgValue *replacement) {
  const char *text = replacement->text;
  for (size_t i = 0; i < replacement->length; ++i) {
    if (text[i] == '$' && !has_digit_at(replacement, i + 1)) {
      return false;
    }
    if (text[i] == '\\' &&
        (++i == replacement->length || (text[i] != '\\' && text[i] != '$'))) {
      return false;
    }
  }
  return true;
}

/// Reads the number after the dollar sign at `*at`, and stops on its last
/// digit.
static size_t read_group(const GkgValue *replacement, size_t groups,
                         size_t *at) {
  size_t group = 0;
  while (has_digit_at(replacement, *at + 1)) {
    const size_t longer =
        group * 10 + (size_t)(replacement->text[*at + 1] - '0');
    if (longer > 9 && longer > groups) {
      break;
    }
    group = longer;
    ++*at;
  }
  return group;
}

static void expand(GkgBuffer *out, const GkgValue *replacement,
                   const char *subject, const size_t *offsets, size_t groups) {
  for (size_t i = 0;
       i < replacement->length && out->length <= GKG_LONGEST_STRING; ++i) {
    if (replacement->text[i] != '$') {
      i += replacement->text[i] == '\\';
      gkg_buffer_add_char(out, replacement->text[i]);
      continue;
    }
    const size_t group = read_group(replacement, groups, &i);
    if (group <= groups && offsets[group * 2] != SIZE_MAX) {
      gkg_buffer_add(out, subject + offsets[group * 2],
                     offsets[group * 2 + 1] - offsets[group * 2]);
    }
  }
}

static GkgStatus replace_all(const GkgCall *call, GkgRegex *regex, bool quoted,
                             GkgValue *result) {
  const GkgExprScope *scope = call->scope;
  const GkgValue *subject = &call->arguments[0];
  const GkgValue *replacement = &call->arguments[2];
  GkgBuffer *out = gkg_evaluator_start_text(scope->evaluator);
  size_t done = 0;
  while (done < subject->length) {
    const size_t *offsets = NULL;
    GKG_TRY(gkg_regex_find(scope, regex, subject, done, false, &offsets));
    if (!offsets) {
      break;
    }
    gkg_buffer_add(out, subject->text + done, offsets[0] - done);
    if (quoted) {
      gkg_buffer_add(out, replacement->text, replacement->length);
    } else {
      expand(out, replacement, subject->text, offsets,
             gkg_regex_group_count(regex));
    }
    GKG_TRY(gkg_string_check_length(out->length, scope->error));
    GKG_TRY(
        gkg_evaluator_spend(scope, offsets[1] - done + replacement->length));
    done = offsets[1];
  }
  gkg_buffer_add(out, subject->text + done, subject->length - done);
  return gkg_evaluator_finish_text(scope, subject->language, result);
}

GkgStatus gkg_function_replace(const GkgCall *call, GkgValue *result) {
  const GkgValue *replacement = &call->arguments[2];
  unsigned flags = 0;
  GkgRegex *regex = NULL;
  GKG_TRY(prepare(call, 3, &flags, &regex));
  const bool quoted = flags & GKG_REGEX_QUOTED;
  if (!regex || replacement->kind != GKG_VALUE_STRING ||
      (!quoted && !is_valid_replacement(replacement))) {
    return gkg_value_set_error(result);
  }
  const GkgValue nothing = {.text = ""};
  const size_t *matches_nothing = NULL;
  GKG_TRY(
      gkg_regex_find(call->scope, regex, &nothing, 0, true, &matches_nothing));
  return matches_nothing ? gkg_value_set_error(result)
                         : replace_all(call, regex, quoted, result);
}
