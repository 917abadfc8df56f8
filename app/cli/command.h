// A command of the gpukg program. Its description drives parsing and help.
#ifndef GKG_CLI_COMMAND_H
#define GKG_CLI_COMMAND_H

#include "answers/values.h"
#include "base/vector.h"

#include <gkg/graph.h>

enum { GKG_EXIT_ERROR = 2, GKG_MAX_OPTION_GROUPS = 8 };

typedef struct {
  const char *name;  ///< Without the dashes. NULL ends a list.
  const char *value; ///< As help shows it, such as "FILE". NULL for a switch.
  const char *help;
  bool repeatable; ///< Otherwise it is refused when given with two values.
} GkgOption;

typedef struct {
  const char *title;
  const GkgOption *options;
  /// Stands in for `options` where the list is kept elsewhere.
  GkgOption (*at)(size_t index);
} GkgOptionGroup;

typedef struct GkgCall GkgCall;

typedef struct {
  const char *name;
  const char *operands; ///< As help shows them, such as "[JOB]".
  size_t min_operands, max_operands;
  bool takes_program;   ///< What follows -- is a program, and no operands.
  const char *summary;  ///< One line, for the list of commands.
  const char *details;  ///< Wrapped by help. May be NULL.
  const char *examples; ///< Whole command lines, each ending in a newline.
  const GkgOptionGroup *groups[GKG_MAX_OPTION_GROUPS];
  /// Writes results to standard output, and may set `call->exit_code`. The
  /// caller prints a failure, and exits with GKG_EXIT_ERROR.
  GkgStatus (*run)(GkgCall *call, GkgError *error);
} GkgCommand;

typedef struct {
  const GkgOptionGroup *group;
  const char *name;
  const char *value; ///< NULL for a switch.
  size_t operands_before;
} GkgArgument;

/// One run of a command.
struct GkgCall {
  const GkgCommand *command;
  GKG_VECTOR(GkgArgument) arguments; ///< The options, in the order given.
  GKG_VECTOR(const char *) operands;
  char **program;     ///< With its arguments and a NULL; NULL without a --.
  const char *server; ///< The URL of the one to ask, or NULL.
  int64_t now;        ///< Seconds since 1970.
  GkgGraph *graph;    ///< Once a function of "cli/sources.h" has opened it.
  /// Set once blocked statements have been shown, or by a command that shows
  /// them itself.
  bool blocks_reported;
  int exit_code;
};

/// The commands in the order that help lists them, ending with NULL.
extern const GkgCommand *const gkg_commands[];

/// The option at `index`; past the last, one whose name is NULL.
GkgOption gkg_option_at(const GkgOptionGroup *group, size_t index);

/// Reads the words after the command's name into `call`.
GKG_NODISCARD GkgStatus gkg_call_parse(GkgCall *call, int count, char **words,
                                       GkgError *error);

static inline const char *gkg_call_operand(const GkgCall *call, size_t index) {
  return index < call->operands.count ? call->operands.items[index] : NULL;
}

bool gkg_call_has(const GkgCall *call, const char *option);

/// The last value given for `option`, or NULL.
const char *gkg_call_value(const GkgCall *call, const char *option);

/// The name of the first option given from `group`, or NULL.
const char *gkg_call_first_of(const GkgCall *call, const GkgOptionGroup *group);

/// Refuses `option`, if it was given, as "--OPTION does not apply `when`".
GKG_NODISCARD GkgStatus gkg_call_refuse(const GkgCall *call, const char *option,
                                        const char *when, GkgError *error);

/// Sets `*meaning` by the last value of `option`, and leaves it if none is
/// given.
GKG_NODISCARD GkgStatus gkg_call_choice(const GkgCall *call, const char *option,
                                        const GkgChoice *choices, int *meaning,
                                        GkgError *error);

#endif
