#include "cli/sources.h"

#include "actions/reports.h"
#include "actions/shell_word.h"
#include "answers/question.h"
#include "cli/commands.h"
#include "cli/store.h"
#include "cli/values.h"
#include "common/system.h"
#include "report/blocks.h"

#include <sys/resource.h>
#include <unistd.h>

enum { MOST_DERIVED = 40000000 };

const GkgOptionGroup gkg_source_options = {
    "Where facts come from (by default, this machine and the default store)",
    (const GkgOption[]){
        {"data", "FILE",
         "RDF, or a report such as `nvidia-smi -q -x` writes; repeatable; - "
         "is standard input",
         true},
        {"host", "NAME", "Whose reports follow (default: each file's name)",
         true},
        {"named", "IRI=FILE", "Load RDF into that graph; repeatable", true},
        {"rules", "FILE", "More rules, in RDF; repeatable", true},
        {"store", "PATH", "The store that `import` fills (or set GPUKG_STORE)"},
        {"live", NULL, "Also probe this machine"},
        {"as-of", "TIME",
         "Age readings against this time: now, a date, or "
         "2026-03-01T09:30:00Z (default: now, but --data files count as "
         "current)"},
        GKG_PROBE_TIMEOUT_OPTION,
        {NULL}}};

const GkgOptionGroup gkg_limit_options = {
    "Limits on each query and each run of the rules",
    (const GkgOption[]){
        {"timeout", "TIME", "Such as 30, 500ms or 5m (default: none)"},
        {"max-memory", "SIZE",
         "Such as 2GiB (default: half of this machine's memory)"},
        {"max-derived", "N", "Facts from the rules (default: 40000000)"},
        {NULL}}};

const GkgOptionGroup gkg_bare_options = {
    "As a plain RDF reasoner",
    (const GkgOption[]){
        {"bare", NULL,
         "Use only the given files: nothing built in, and no probe"},
        {NULL}}};

typedef GKG_VECTOR(GkgFile) Files;

void gkg_note_write(void *unused, const char *text) {
  (void)unused;
  gkg_output_note(gkg_output_for(stderr), text);
}

bool gkg_call_probes_machine(const GkgCall *call) {
  return gkg_call_has(call, "live") ||
         !(gkg_call_has(call, "data") || gkg_call_has(call, "named") ||
           gkg_call_has(call, "bare") || gkg_call_store_path(call));
}

GkgStatus gkg_call_probe_options(const GkgCall *call, GkgProbeOptions *options,
                                 GkgError *error) {
  *options = (GkgProbeOptions){.now = call->now};
  return gkg_call_seconds(call, "probe-timeout", &options->seconds, error);
}

GkgStatus gkg_call_refuse_host(const char *host, const char *form,
                               GkgError *error) {
  gkg_error_set(error, GKG_BAD_INPUT,
                "--host names the reports after it, and none follows \"%s\"",
                host);
  gkg_shell_help(error, "write --host", host, form);
  return GKG_BAD_INPUT;
}

size_t gkg_call_default_memory(void) {
  const size_t half = gkg_system_total_memory("/proc", "/sys") / 2;
  // A table that doubles reserves more addresses than it has filled.
  struct rlimit space = {RLIM_INFINITY};
  getrlimit(RLIMIT_AS, &space);
  return space.rlim_cur / 4 < half ? space.rlim_cur / 4 : half;
}

static GkgStatus read_graph_options(const GkgCall *call,
                                    GkgGraphOptions *options, GkgError *error) {
  *options = (GkgGraphOptions){.bare = gkg_call_has(call, "bare"),
                               .note = gkg_note_write};
  GkgLimits *limits = &options->limits;
  limits->memory_bytes = gkg_call_default_memory();
  GKG_TRY(gkg_call_bytes(call, "max-memory", &limits->memory_bytes, error));
  return gkg_call_seconds(call, "timeout", &limits->seconds, error);
}

static GkgStatus limit_derived(const GkgCall *call, GkgError *error) {
  size_t most = MOST_DERIVED;
  GKG_TRY(gkg_call_count(call, "max-derived", UINT32_MAX, &most, error));
  gkg_graph_limit_derived(call->graph, most);
  return GKG_OK;
}

static GkgStatus check_host_order(const GkgCall *call, GkgError *error) {
  const char *unused = NULL;
  for (size_t i = 0; i < call->arguments.count; ++i) {
    const GkgArgument *argument = &call->arguments.items[i];
    if (strcmp(argument->name, "data") == 0) {
      unused = NULL;
    } else if (strcmp(argument->name, "host") == 0 && !unused) {
      unused = argument->value;
    } else if (strcmp(argument->name, "host") == 0) {
      break;
    }
  }
  return unused ? gkg_call_refuse_host(unused, " --data FILE, in that order",
                                       error)
                : GKG_OK;
}

static GkgStatus check_options(const GkgCall *call, GkgError *error) {
  if (gkg_call_has(call, "bare")) {
    GKG_TRY(gkg_call_refuse(call, "live", "with --bare", error));
    GKG_TRY(gkg_call_refuse(call, "as-of", "with --bare", error));
  }
  // A command without --data has a probe of its own, which these are for.
  GkgOption data;
  if (!gkg_command_option(call->command, "data", &data)) {
    return GKG_OK;
  }
  if (!gkg_call_probes_machine(call)) {
    GKG_TRY(gkg_call_refuse(call, "probe-timeout",
                            "unless this machine is probed", error));
  }
  return check_host_order(call, error);
}

GkgStatus gkg_call_open_ontology(GkgCall *call, GkgError *error) {
  if (call->graph) {
    return GKG_OK;
  }
  GkgGraphOptions options;
  int64_t as_of = 0;
  GKG_TRY(check_options(call, error));
  GKG_TRY(read_graph_options(call, &options, error));
  GKG_TRY(gkg_call_time(call, "as-of", &as_of, error));
  call->graph = gkg_graph_new(&options);
  if (!call->graph) {
    return GKG_OUT_OF_MEMORY(error);
  }
  GKG_TRY(limit_derived(call, error));
  if (gkg_call_has(call, "as-of")) {
    gkg_graph_set_time(call->graph, as_of);
  }
  call->blocks_reported |= options.bare;
  return options.bare ? GKG_OK : gkg_graph_load_builtin(call->graph, error);
}

/// Either side of IRI=FILE may hold "=". The file is the longest that exists.
static const char *find_separator(const char *value) {
  const char *equals = strchr(value, '=');
  while (equals && access(equals + 1, F_OK) != 0 && strchr(equals + 1, '=')) {
    equals = strchr(equals + 1, '=');
  }
  return equals;
}

/// Fills the last of `files`, which then owns its `iri`.
static GkgStatus read_named(Files *files, const char *value, GkgError *error) {
  const char *equals = find_separator(value);
  if (!equals || !equals[1]) {
    gkg_error_set(error, GKG_BAD_INPUT, "--named cannot be \"%s\"", value);
    gkg_error_help(error, "give IRI=FILE, such as urn:site:racks=racks.ttl");
    return GKG_BAD_INPUT;
  }
  GkgFile *file = &files->items[files->count - 1];
  file->path = equals + 1;
  file->iri = strndup(value, (size_t)(equals - value));
  if (!file->iri) {
    return GKG_OUT_OF_MEMORY(error);
  }
  for (const GkgFile *other = files->items; other < file; ++other) {
    if (other->iri && strcmp(other->iri, file->iri) == 0 &&
        strcmp(other->path, file->path) != 0) {
      gkg_error_set(error, GKG_BAD_INPUT, "%s and %s are both named %s",
                    other->path, file->path, file->iri);
      gkg_error_help(error, "give each file its own IRI");
      return GKG_BAD_INPUT;
    }
  }
  return gkg_option_check_iri("named", file->iri, error);
}

static GkgStatus list_files(const GkgCall *call, Files *files,
                            GkgError *error) {
  static const GkgChoice roles[] = {{"data", GKG_ROLE_DATA},
                                    {"named", GKG_ROLE_NAMED},
                                    {"rules", GKG_ROLE_RULES}};
  const char *host = NULL;
  for (size_t i = 0; i < call->arguments.count; ++i) {
    const GkgArgument *argument = &call->arguments.items[i];
    if (strcmp(argument->name, "host") == 0) {
      host = argument->value;
    }
    for (size_t r = 0; r < GKG_COUNT(roles); ++r) {
      if (strcmp(argument->name, roles[r].word) != 0) {
        continue;
      }
      const GkgFile file = {argument->value, host, NULL,
                            (GkgRole)roles[r].meaning};
      GKG_TRY(GKG_PUSH(*files, error, file));
      if (file.role == GKG_ROLE_NAMED) {
        GKG_TRY(read_named(files, argument->value, error));
      }
    }
  }
  return GKG_OK;
}

static GkgStatus read_files(const GkgCall *call, GkgIntake *intake,
                            GkgError *error) {
  Files files = {0};
  GkgStatus status = list_files(call, &files, error);
  if (status == GKG_OK) {
    status = gkg_intake_files(intake, files.items, files.count, error);
  }
  for (size_t i = 0; i < files.count; ++i) {
    free((char *)files.items[i].iri);
  }
  free(files.items);
  return status;
}

/// Whether the command reads a store, which then fills `store`.
static bool find_store(const GkgCall *call, GkgCallStore *store) {
  const bool names_facts = gkg_call_has(call, "data") ||
                           gkg_call_has(call, "named") ||
                           gkg_call_has(call, "bare");
  GkgError ignored;
  return gkg_call_store(call, store, &ignored) == GKG_OK &&
         (store->given || (!names_facts && gkg_call_store_exists(store)));
}

static GkgStatus open_store(GkgCall *call, const GkgCallStore *store,
                            GkgError *error) {
  GkgStored stored = store->stored;
  int64_t as_of = call->now;
  size_t count = 0;
  GKG_TRY(check_options(call, error));
  GKG_TRY(read_graph_options(call, &stored.graph, error));
  GKG_TRY(gkg_call_time(call, "as-of", &as_of, error));
  gkg_graph_free(call->graph);
  GKG_TRY(gkg_stored_load(&stored, as_of, &call->graph, &count, error));
  call->blocks_reported |= stored.graph.bare;
  if (!count && store->given) {
    gkg_call_store_hint(store);
  }
  return limit_derived(call, error);
}

/// `store` is NULL unless the graph holds one.
static GkgStatus add_facts(const GkgCall *call, const GkgStored *store,
                           const GkgProbing *probing, GkgIntake *intake,
                           GkgError *error) {
  GkgProbeOptions probe;
  GKG_TRY(gkg_call_probe_options(call, &probe, error));
  if (store && !gkg_call_has(call, "as-of") && !gkg_call_has(call, "bare")) {
    intake->present = call->now;
  }
  GKG_TRY(read_files(call, intake, error));
  const size_t read = intake->reports.count;
  if (gkg_call_probes_machine(call) && !probing->stored_already) {
    GKG_TRY(gkg_intake_probe(intake, &probe, error));
  }
  if (probing->seen) {
    GKG_TRY(gkg_reports_copy(&intake->reports, read, probing->seen, error));
  }
  if (store) {
    GKG_TRY(gkg_stored_recall(store, &intake->reports, error));
  }
  return gkg_intake_load(intake, error);
}

GkgStatus gkg_call_open_graph(GkgCall *call, GkgError *error) {
  return gkg_call_open_probing(call, &(GkgProbing){0}, error);
}

GkgStatus gkg_call_open_probing(GkgCall *call, const GkgProbing *probing,
                                GkgError *error) {
  GkgCallStore store;
  const bool has_store = find_store(call, &store) ||
                         (probing->stored_already &&
                          gkg_call_store(call, &store, error) == GKG_OK);
  store.given &= !probing->makes_store;
  GKG_TRY(has_store ? open_store(call, &store, error)
                    : gkg_call_open_ontology(call, error));
  GkgIntake intake = gkg_intake_for(call->graph);
  const GkgStatus status = add_facts(call, has_store ? &store.stored : NULL,
                                     probing, &intake, error);
  gkg_reports_free(&intake.reports);
  return status;
}

GkgStatus gkg_call_open_sources(GkgCall *call, GkgCallSources *sources,
                                GkgError *error) {
  GKG_TRY(gkg_call_open_ontology(call, error));
  GKG_TRY(gkg_call_probe_options(call, &sources->probe, error));
  sources->probes = gkg_call_probes_machine(call);
  sources->has_store =
      gkg_call_store_path(call) ||
      !(gkg_call_has(call, "data") || gkg_call_has(call, "named"));
  GkgIntake intake = gkg_intake_for(call->graph);
  if (sources->has_store) {
    GKG_TRY(gkg_call_store(call, &sources->store, error));
    intake.present = gkg_call_has(call, "as-of") ? 0 : call->now;
  }
  const GkgStatus status = read_files(call, &intake, error);
  sources->reports = intake.reports;
  return status;
}

GkgStatus gkg_call_report_blocks(GkgCall *call, GkgError *error) {
  if (!call->graph || call->blocks_reported) {
    return GKG_OK;
  }
  call->blocks_reported = true;
  return gkg_blocks_write(call->graph, gkg_output_for(stderr), error);
}
