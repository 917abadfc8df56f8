// What the readers of sbatch scripts and Kubernetes manifests share: they turn
// a request to a scheduler into facts, which rules/scheduling.ttl judges.
#ifndef GKG_JOBS_REQUEST_H
#define GKG_JOBS_REQUEST_H

#include "import/cluster.h"
#include "jobs/job.h"

/// A larger count of GPUs, nodes, tasks or pods is taken for a mistake.
enum { GKG_REQUEST_MAX_COUNT = 10000000 };

/// One file being read. Failures stick in `cluster`, which also holds all text.
typedef struct {
  GkgJob *job;
  GkgCluster *cluster;
  const char *iri;
  unsigned named; ///< How many resources have been given an IRI.
  unsigned conditions;
} GkgRequest;

typedef GKG_VECTOR(const char *) GkgNames;

/// Starts the job's facts. `scheduler` is "slurm" or "kubernetes".
GkgRequest gkg_request_start(GkgJob *job, GkgCluster *cluster,
                             const char *scheduler);

/// Releases the memory, and gives the status. An error names the file.
GKG_NODISCARD GkgStatus gkg_request_close(GkgCluster *cluster);

/// Sends a new resource as the `property` of `subject`, and gives its IRI. The
/// next facts cite `line`.
const char *gkg_request_add(GkgRequest *request, const char *subject,
                            const char *property, uint32_t line);

/// Sends a number about the job, unless it is 0.
void gkg_request_number(GkgRequest *request, const char *property,
                        uint64_t number, uint32_t line);

/// Sends a text about the job, which ends by naming `line` unless that is 0.
GKG_PRINTF(4)
void gkg_request_say(GkgRequest *request, const char *property, uint32_t line,
                     const char *format, ...);

/// Lists something that bears on placement as not checked.
#define GKG_NOT_CHECKED(request, line, ...)                                    \
  gkg_request_say((request), GPU("notChecked"), (line), __VA_ARGS__)

/// Tells a gate of something unchecked that could let the job run where gpukg
/// finds no room for it.
void gkg_request_loose_end(GkgRequest *request, const char *what);

/// Sets an option that the file gives to gpukg, as `--name` or `gpukg/name`.
/// `text` may be NULL for a switch.
void gkg_request_set(GkgRequest *request, const char *name, const char *text,
                     uint32_t line);

/// Sets an option from what the file tells another program, unless the file
/// gives it to gpukg too. False if `text` is no value of that option.
bool gkg_request_imply(GkgRequest *request, GkgJobOptionId option,
                       const char *text, uint32_t line);

/// The product, or a number above every limit if it would overflow.
uint64_t gkg_request_times(uint64_t left, uint64_t right);

// Conditions on hosts and devices.

/// Holds when some value of `field` passes `relation` with one of `values`.
/// ontology/scheduling.ttl lists the fields and relations.
typedef struct {
  const char *field, *relation;
  const char *keys[2]; ///< Of a field of key=value pairs, in each spelling.
  GkgWords values;
  bool negated, lowered;
} GkgTest;

typedef struct {
  GkgTest *items;
  size_t count;
} GkgAllOf;

/// Holds when all the tests of one item do. Too large a one is `unreadable`.
typedef struct {
  GkgAllOf *items;
  size_t count;
  bool unreadable;
} GkgFormula;

/// A list of one word.
GkgWords gkg_request_word(GkgRequest *request, const char *word);

GkgFormula gkg_formula_of(GkgRequest *request, GkgTest test);
GkgFormula gkg_formula_is(GkgRequest *request, const char *field,
                          const char *key, const char *value);
GkgFormula gkg_formula_and(GkgRequest *request, GkgFormula left,
                           GkgFormula right);
GkgFormula gkg_formula_or(GkgRequest *request, GkgFormula left,
                          GkgFormula right);

/// Makes `formula` a condition of the job or of a part, or lists it as not
/// checked if it is unreadable. `text` is how the file puts it.
void gkg_request_condition(GkgRequest *request, const char *subject,
                           GkgFormula formula, const char *text, uint32_t line);

/// What the square brackets of a Slurm constraint hold. Starts as {0}.
typedef struct {
  bool choose;       ///< A choice that all the nodes must make alike.
  bool other_choice; ///< There is a choice elsewhere too.
  bool lack_counts;  ///< Features joined by &, of which one has no count.
} GkgBrackets;

/// Reads a Slurm constraint such as "(a100|h100)&ib". Malformed text is
/// refused.
GkgFormula gkg_constraint_read(GkgRequest *request, const char *text,
                               uint32_t line, GkgBrackets *brackets);

/// Reads a DRA selector. CEL that is not a plain comparison is unreadable.
GkgFormula gkg_cel_read(GkgRequest *request, const char *text);

// How the devices are laid out.

/// The devices of one kind in each unit.
typedef struct {
  const char *iri;
  uint64_t size;
  uint32_t line;
} GkgPart;

enum { GKG_MAX_PARTS = 16 };

/// A job is `units` groups of devices. Each group sits on one host.
typedef struct {
  uint64_t units, least_hosts, most_hosts;
  GkgPart parts[GKG_MAX_PARTS];
  size_t part_count;
  bool one_per_host;
  const char *unit_name;      ///< "node", "task" or "pod"; NULL for one GPU.
  uint64_t millicpus, memory; ///< What each unit takes of its host.
  uint64_t cpus_in_all;       ///< Where the scheduler adds hosts for them.
  uint32_t line, hosts_line;
} GkgLayout;

uint64_t gkg_layout_unit_size(const GkgLayout *layout);

/// Adds a part, and gives its IRI for its conditions.
const char *gkg_layout_add_part(GkgRequest *request, GkgLayout *layout,
                                uint64_t size, uint32_t line);

/// Sends the layout. It comes last, as --gpus and --nodes replace it.
void gkg_request_finish(GkgRequest *request, const GkgLayout *layout);

// Commands that the job runs.

typedef struct {
  const char *text;
  uint32_t line;
} GkgShellWord;

typedef struct {
  const char *name;
  const char *value; ///< NULL if it has several.
} GkgVariable;

/// Starts as {request}. Its vectors are released by gkg_shell_free.
typedef struct {
  GkgRequest *request;
  GKG_VECTOR(GkgVariable) variables;
  bool found_server, found_launcher;
  /// What a variable that hides GPUs leaves to later commands, and the most
  /// that one leaves to any.
  GkgReach exported, widest;
  bool visible_unknown; ///< One such variable has no plain value.
} GkgShell;

void gkg_shell_define(GkgShell *shell, const char *name, const char *value);

/// Fills in the $(NAME) references of a container's argument.
const char *gkg_shell_fill(GkgShell *shell, const char *text);

/// Looks through a script, which starts at `line`, without running any of it.
void gkg_shell_read(GkgShell *shell, const char *text, uint32_t line);

/// Looks through one command, and the scripts among its words.
void gkg_shell_read_words(GkgShell *shell, const GkgShellWord *words,
                          size_t count);

void gkg_shell_free(GkgShell *shell);

/// Notes a variable for all later commands, if it is one that hides GPUs.
void gkg_command_export(GkgShell *shell, const char *name, const char *value,
                        uint32_t line);

/// Settles which GPUs are hidden from a program that was not recognised.
void gkg_commands_finish(GkgShell *shell);

/// Reads the arguments of `vllm serve` or `torchrun`, if the command has them.
void gkg_command_recognise(GkgShell *shell, const GkgShellWord *words,
                           size_t count);

#endif
