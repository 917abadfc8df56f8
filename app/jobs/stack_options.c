#include "jobs/stack_options.h"

#include <regex.h>

typedef struct {
  const char *pattern, *expected, *help;
} Spelling;

static const Spelling toolkit = {
    "^([1-9][0-9]?\\.[0-9]{1,2}(\\.[0-9]{1,5}){0,2}|"
    "([0-9][0-9a-z.]{0,30}\\+)?cu[1-9][0-9]{1,2})$",
    "a CUDA release or a PyTorch build",
    "write the major and minor number, such as 12.8, or a build such as cu128 "
    "or 2.7.0+cu128"};

static const Spelling target = {
    "^((sm_|compute_)[1-9][0-9]{1,2}[af]?|[1-9][0-9]?\\.[0-9][af]?(\\+ptx)?|"
    "gfx[0-9]{2,3}[0-9a-f]|gfx[0-9]{1,2}(-[0-9])?-generic)$",
    "a target",
    "write sm_80 or 8.0 for a cubin, compute_80 for PTX, 8.0+PTX for both, or "
    "gfx90a without its features; a PyTorch build such as cu128 goes after "
    "--cuda"};

static const Spelling library = {
    "^[a-z][a-z0-9_.+-]{0,63}=[0-9]{1,4}(\\.[0-9]{1,5}){0,3}$",
    "a library and its version",
    "write NAME=VERSION with up to four numbers, such as cudnn=9.1, which "
    "means that version or later"};

GkgStatus gkg_stack_value_parse(GkgJobOptionType type, const char *text,
                                GkgJobValue *value, GkgError *error) {
  const Spelling *spelling = type == GKG_TAKES_TOOLKIT   ? &toolkit
                             : type == GKG_TAKES_TARGETS ? &target
                                                         : &library;
  // Folded by hand, as REG_ICASE and ranges follow the locale beyond ASCII.
  char folded[128] = "";
  for (size_t i = 0; text[i] && i + 1 < sizeof folded; ++i) {
    const unsigned char byte = (unsigned char)text[i];
    folded[i] = (char)(byte >= 'A' && byte <= 'Z' ? byte - 'A' + 'a'
                       : byte > '~'               ? '?'
                                                  : byte);
  }
  regex_t pattern;
  if (regcomp(&pattern, spelling->pattern, REG_EXTENDED | REG_NOSUB) != 0) {
    return GKG_OUT_OF_MEMORY(error);
  }
  const bool matches = regexec(&pattern, folded, 0, NULL, 0) == 0;
  regfree(&pattern);
  if (!matches) {
    gkg_error_set(error, GKG_BAD_INPUT, "\"%.80s\" is not %s", text,
                  spelling->expected);
    gkg_error_help(error, "%s", spelling->help);
    return GKG_BAD_INPUT;
  }
  value->word = text;
  return GKG_OK;
}
