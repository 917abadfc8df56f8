#include "base/caseless.h"
#include "common/nearest.h"
#include "jobs/sbatch.h"
#include "jobs/wire.h"

#include <string.h>

/// Options of one use, as "name" or "name/letter". After each, = stands for a
/// value and ? for a value that may be left out.
static const struct {
  GkgSbatchOption use;
  const char *options;
} groups[] = {
    {GKG_SBATCH_GRES, "gres="},
    {GKG_SBATCH_GPUS, "gpus/G="},
    {GKG_SBATCH_GPUS_PER_NODE, "gpus-per-node="},
    {GKG_SBATCH_GPUS_PER_SOCKET, "gpus-per-socket="},
    {GKG_SBATCH_GPUS_PER_TASK, "gpus-per-task="},
    {GKG_SBATCH_TRES_PER_TASK, "tres-per-task="},
    {GKG_SBATCH_TASKS_PER_GPU, "ntasks-per-gpu= ntasks-per-tres="},
    {GKG_SBATCH_TASKS, "ntasks/n="},
    {GKG_SBATCH_TASKS_PER_NODE, "ntasks-per-node= tasks-per-node="},
    {GKG_SBATCH_NODES, "nodes/N="},
    {GKG_SBATCH_SOCKETS, "sockets-per-node="},
    {GKG_SBATCH_CPUS_PER_TASK, "cpus-per-task/c="},
    {GKG_SBATCH_CPUS_PER_GPU, "cpus-per-gpu="},
    {GKG_SBATCH_MIN_CPUS, "mincpus="},
    {GKG_SBATCH_MEMORY, "mem="},
    {GKG_SBATCH_MEMORY_PER_CPU, "mem-per-cpu="},
    {GKG_SBATCH_MEMORY_PER_GPU, "mem-per-gpu="},
    {GKG_SBATCH_PARTITION, "partition/p="},
    {GKG_SBATCH_CONSTRAINT, "constraint/C="},
    {GKG_SBATCH_NODE_LIST, "nodelist/w="},
    {GKG_SBATCH_EXCLUDE, "exclude/x="},
    {GKG_SBATCH_TIME, "time/t="},
    {GKG_SBATCH_TIME_MIN, "time-min="},
    {GKG_SBATCH_EXCLUSIVE, "exclusive?"},
    {GKG_SBATCH_OVERCOMMIT, "overcommit/O"},
    {GKG_SBATCH_IGNORE_PBS, "ignore-pbs"},
    {GKG_SBATCH_UNCHECKED,
     "account/A= array/a= batch= bb= bbf= begin/b= cluster= clusters/M= "
     "cluster-constraint= contiguous core-spec/S= cores-per-socket= deadline= "
     "dependency/d= extra= extra-node-info/B= gres-flags= hint= hold/H "
     "licenses/L= mcs-label= network= nodefile/F= ntasks-per-core= "
     "ntasks-per-socket= oversubscribe/s qos/q= reservation= resources= "
     "resv-ports? segment= "
     "spread-job switches= thread-spec= threads-per-core= tmp= "
     "consolidate-segments spread-segments"},
    {GKG_SBATCH_HARMLESS,
     "acctg-freq= chdir/D= comment= container= container-id= context= "
     "container-type= mem-update= cpu-freq= delay-boot= distribution/m= "
     "error/e= export= export-file= "
     "get-user-env? gid= gpu-bind= gpu-freq= help/h input/i= job-name/J= "
     "kill-on-invalid-dep= mail-type= mail-user= mem-bind= nice? no-kill/k? "
     "no-requeue oom-kill-step? open-mode= output/o= parsable power= prefer= "
     "priority= profile= propagate? quiet/Q reboot requeue signal= stepmgr "
     "test-only tres-bind= uid= usage use-min-nodes verbose/v version/V wait/W "
     "wait-all-nodes= wckey= wrap="},
    // Pyxis, a plug-in that many GPU clusters have.
    {GKG_SBATCH_HARMLESS,
     "container-image= container-mounts= container-workdir= container-name= "
     "container-env= container-save= container-writable container-readonly "
     "container-mount-home no-container-mount-home container-remap-root "
     "no-container-remap-root container-entrypoint no-container-entrypoint"}};

typedef struct {
  char name[32];
  char letter, takes;
  GkgSbatchOption use;
} Option;

typedef struct {
  size_t group, offset;
} Cursor;

static bool next_option(Cursor *cursor, Option *option) {
  if (cursor->group == GKG_COUNT(groups)) {
    return false;
  }
  const char *text = groups[cursor->group].options + cursor->offset;
  const size_t length = strcspn(text, " ");
  const size_t name = strcspn(text, "/=? ");
  *option = (Option){.use = groups[cursor->group].use};
  memcpy(option->name, text, name);
  option->letter = (char)(text[name] == '/' ? text[name + 1] : 0);
  option->takes = (char)(strchr("=?", text[length - 1]) ? text[length - 1] : 0);
  *cursor = text[length] ? (Cursor){cursor->group, cursor->offset + length + 1}
                         : (Cursor){cursor->group + 1};
  return true;
}

/// Finds an option by its name, or by the start of only one.
static bool find_long(GkgCluster *cluster, const char *name, uint32_t line,
                      Option *found) {
  GkgNearest nearest = {name};
  size_t matches = 0;
  Option first = {0};
  Option option;
  for (Cursor cursor = {0}; next_option(&cursor, &option);) {
    gkg_nearest_offer(&nearest, option.name);
    if (strncmp(option.name, name, strlen(name)) == 0) {
      *found = option;
      if (!option.name[strlen(name)]) {
        return true;
      }
      first = matches++ ? first : option;
    }
  }
  if (matches > 1) {
    gkg_cluster_refuse(cluster, line,
                       "--%s is ambiguous: it could be --%s or --%s", name,
                       first.name, found->name);
  } else if (!matches) {
    gkg_cluster_refuse(cluster, line, "sbatch has no option --%.60s%s%s", name,
                       *nearest.word ? "; the nearest is --" : "",
                       nearest.word);
  }
  return matches == 1;
}

static bool find_short(GkgCluster *cluster, char letter, uint32_t line,
                       Option *found) {
  for (Cursor cursor = {0}; next_option(&cursor, found);) {
    if (found->letter == letter) {
      return true;
    }
  }
  gkg_cluster_refuse(cluster, line, "sbatch has no option -%c", letter);
  return false;
}

typedef struct {
  GkgSbatch *sbatch;
  char *at; ///< Words are unquoted in place.
  uint32_t line;
} Directive;

/// The next word, or NULL at the end of the line or at a comment.
static char *next_word(Directive *directive) {
  char *word = directive->at + strspn(directive->at, " \t\v\f");
  char *at = word;
  char *end = word;
  char quote = 0;
  for (; *at && (quote || !strchr(" \t\v\f#", *at)); ++at) {
    if (*at == '\\' && at[1]) {
      *end++ = *++at;
    } else if (quote ? *at == quote : *at == '"' || *at == '\'') {
      quote = (char)(quote ? 0 : *at);
    } else {
      *end++ = *at;
    }
  }
  if (quote) {
    gkg_cluster_refuse(directive->sbatch->request->cluster, directive->line,
                       "a quotation mark is not closed");
  }
  directive->at = *at && *at != '#' ? at + 1 : at + strlen(at);
  *end = '\0';
  return at == word ? NULL : word;
}

/// Whether an unchecked option can bring other nodes within reach.
static bool widens(const char *name) {
  return !strncmp(name, "cluster", strlen("cluster")) ||
         !strcmp(name, "reservation") || !strcmp(name, "nodefile");
}

/// Whether sbatch works out a number of tasks from an option.
static bool counts_tasks(const char *name) {
  return !strcmp(name, "hint") || !strcmp(name, "extra-node-info") ||
         !strcmp(name, "sockets-per-node") ||
         !strcmp(name, "cores-per-socket") || !strcmp(name, "threads-per-core");
}

static void set_option(GkgSbatch *sbatch, const Option *option,
                       const char *value, uint32_t line) {
  GkgRequest *request = sbatch->request;
  sbatch->implies_tasks |= counts_tasks(option->name);
  if (option->use == GKG_SBATCH_UNCHECKED) {
    GKG_NOT_CHECKED(request, line, "--%s%s%.120s", option->name,
                    value ? "=" : "", value ? value : "");
    if (widens(option->name)) {
      gkg_request_loose_end(
          request, gkg_cluster_print(request->cluster, "--%s", option->name));
    }
  } else if (option->use < GKG_SBATCH_EVALUATED) {
    sbatch->values[option->use] = (GkgSbatchValue){
        value ? value : "",
        gkg_cluster_print(request->cluster, "%s", option->name), line};
  }
}

static void keep_option(Directive *directive, const Option *option,
                        const char *value) {
  value = !value && option->takes == '=' ? next_word(directive) : value;
  if (option->takes == '=' ? !value : !option->takes && value) {
    gkg_cluster_refuse(directive->sbatch->request->cluster, directive->line,
                       "--%s %s", option->name,
                       value ? "takes no value" : "needs a value");
  } else {
    set_option(directive->sbatch, option, value, directive->line);
  }
}

static void read_option(Directive *directive, char *word) {
  GkgCluster *cluster = directive->sbatch->request->cluster;
  Option option = {0};
  if (word[0] != '-' || !word[1]) {
    gkg_cluster_refuse(
        cluster, directive->line,
        "\"%.60s\" is no option; write --name=value without spaces", word);
  } else if (word[1] == '-') {
    const char *name = strsep(&word, "=") + 2;
    if (find_long(cluster, name, directive->line, &option)) {
      keep_option(directive, &option, word);
    }
  } else {
    while (!option.takes && *++word &&
           find_short(cluster, *word, directive->line, &option)) {
      keep_option(directive, &option,
                  option.takes && word[1] ? word + 1 : NULL);
    }
  }
}

/// False if another component of a heterogeneous job starts here.
static bool read_options(Directive directive) {
  GkgRequest *request = directive.sbatch->request;
  for (char *word;
       gkg_cluster_ok(request->cluster) && (word = next_word(&directive));) {
    if (gkg_cluster_is(word, "hetjob") || gkg_cluster_is(word, "packjob")) {
      GKG_NOT_CHECKED(
          request, directive.line,
          "the components of this heterogeneous job after the first");
      gkg_request_loose_end(request, "the parts of a heterogeneous job");
      return false;
    }
    read_option(&directive, word);
  }
  return true;
}

static void read_own_options(Directive directive) {
  GkgRequest *request = directive.sbatch->request;
  for (char *word = next_word(&directive); word;) {
    if (strncmp(word, "--", 2) != 0) {
      gkg_cluster_refuse(
          request->cluster, directive.line,
          "#GPUKG takes flags such as --memory 24GiB, not \"%.60s\"", word);
      return;
    }
    char *value = word;
    const char *name = strsep(&value, "=") + 2;
    word = next_word(&directive);
    if (!value && word && strncmp(word, "--", 2) != 0) {
      value = word;
      word = next_word(&directive);
    }
    gkg_request_set(request, name, value, directive.line);
  }
}

/// The variables that bear on placement, each with its option.
static const char *const variables[][2] = {
    {"SBATCH_ACCOUNT", "account"},
    {"SBATCH_ARRAY_INX", "array"},
    {"SBATCH_BATCH", "batch"},
    {"SBATCH_BURST_BUFFER", "bb"},
    {"SBATCH_CLUSTER_CONSTRAINT", "cluster-constraint"},
    {"SBATCH_CLUSTERS", "clusters"},
    {"SLURM_CLUSTERS", "clusters"},
    {"SBATCH_CONSTRAINT", "constraint"},
    {"SBATCH_CORE_SPEC", "core-spec"},
    {"SBATCH_CPUS_PER_GPU", "cpus-per-gpu"},
    {"SBATCH_EXCLUSIVE", "exclusive"},
    {"SBATCH_GRES", "gres"},
    {"SBATCH_GRES_FLAGS", "gres-flags"},
    {"SBATCH_GPUS", "gpus"},
    {"SBATCH_GPUS_PER_NODE", "gpus-per-node"},
    {"SBATCH_GPUS_PER_SOCKET", "gpus-per-socket"},
    {"SBATCH_GPUS_PER_TASK", "gpus-per-task"},
    {"SBATCH_HINT", "hint"},
    {"SLURM_HINT", "hint"},
    {"SBATCH_MEM_PER_CPU", "mem-per-cpu"},
    {"SBATCH_MEM_PER_GPU", "mem-per-gpu"},
    {"SBATCH_MEM_PER_NODE", "mem"},
    {"SBATCH_NETWORK", "network"},
    {"SBATCH_OVERCOMMIT", "overcommit"},
    {"SBATCH_PARTITION", "partition"},
    {"SBATCH_QOS", "qos"},
    {"SBATCH_REQ_SWITCH", "switches"},
    {"SBATCH_RESERVATION", "reservation"},
    {"SBATCH_SPREAD_JOB", "spread-job"},
    {"SBATCH_THREAD_SPEC", "thread-spec"},
    {"SBATCH_THREADS_PER_CORE", "threads-per-core"},
    {"SBATCH_TIMELIMIT", "time"},
    {"SBATCH_TRES_PER_TASK", "tres-per-task"}};

/// The script's option that excludes `use`, or NULL. A variable yields to it.
static const GkgSbatchValue *find_rival(const GkgSbatch *sbatch,
                                        GkgSbatchOption use) {
  static const GkgSbatchOption pairs[][2] = {
      {GKG_SBATCH_MEMORY, GKG_SBATCH_MEMORY_PER_CPU},
      {GKG_SBATCH_MEMORY, GKG_SBATCH_MEMORY_PER_GPU},
      {GKG_SBATCH_MEMORY_PER_CPU, GKG_SBATCH_MEMORY_PER_GPU},
      {GKG_SBATCH_CPUS_PER_TASK, GKG_SBATCH_CPUS_PER_GPU}};
  for (size_t i = 0; i < GKG_COUNT(pairs); ++i) {
    const GkgSbatchValue *other = &sbatch->values[pairs[i][pairs[i][0] == use]];
    if ((pairs[i][0] == use || pairs[i][1] == use) && other->line) {
      return other;
    }
  }
  return NULL;
}

/// A switch is on when its variable is empty, "yes" or a number other than 0.
static bool turns_on(const char *text) {
  uint64_t number = 0;
  return !*text || gkg_cluster_is(text, "yes") ||
         (gkg_cluster_count(text, &number) && number);
}

static void apply_variable(GkgSbatch *sbatch, const char *variable,
                           const Option *option, const char *text) {
  const GkgSbatchValue *rival = find_rival(sbatch, option->use);
  if (rival) {
    gkg_request_say(sbatch->request, GPU("fileWarning"), rival->line,
                    "%s=%.80s is set, and yields to the script's --%s",
                    variable, text, rival->name);
    return;
  }
  if (option->takes || turns_on(text)) {
    set_option(sbatch, option, option->takes ? text : NULL, 0);
  } else if (option->use < GKG_SBATCH_EVALUATED) {
    sbatch->values[option->use] = (GkgSbatchValue){0};
  }
  if (option->use < GKG_SBATCH_EVALUATED) {
    gkg_request_say(
        sbatch->request, GPU("fileWarning"), 0,
        "%s=%.80s is set, and overrides the script as it does for sbatch",
        variable, text);
  }
}

static void read_environment(GkgSbatch *sbatch) {
  GkgCluster *cluster = sbatch->request->cluster;
  for (size_t i = 0; i < GKG_COUNT(variables); ++i) {
    const char *text = NULL;
    Option option;
    gkg_reading_check(cluster->out,
                      gkg_job_variable(sbatch->request->job, variables[i][0],
                                       &text, cluster->out->error));
    if (text && find_long(cluster, variables[i][1], 0, &option) &&
        (*text || option.takes != '=')) {
      apply_variable(sbatch, variables[i][0], &option, text);
    }
  }
}

/// A variable's --tres-per-task yields to the script's own option.
static void set_from_tres(GkgSbatch *sbatch, GkgSbatchOption use,
                          const char *text) {
  const GkgSbatchValue *tres = &sbatch->values[GKG_SBATCH_TRES_PER_TASK];
  if (tres->line || !sbatch->values[use].line) {
    sbatch->values[use] = (GkgSbatchValue){text, tres->name, tres->line};
  }
}

/// Since Slurm 23.02, --tres-per-task=cpu=4,gres/gpu=1 stands for
/// --cpus-per-task and --gpus-per-task.
static void spell_out_tres(GkgSbatch *sbatch) {
  GkgCluster *cluster = sbatch->request->cluster;
  const GkgSbatchValue tres = sbatch->values[GKG_SBATCH_TRES_PER_TASK];
  const GkgWords items = gkg_cluster_split(cluster, tres.text, ",");
  const char *gpus = NULL;
  for (size_t i = 0; i < items.count; ++i) {
    const char *item = items.items[i];
    const char *rest = item + strnlen(item, strlen("gres/gpu"));
    if ((gkg_text_starts(item, "gres/gpu") ||
         gkg_text_starts(item, "gres:gpu")) &&
        strchr(":=", *rest)) {
      gpus = gkg_cluster_print(cluster, "%s%s%s", gpus ? gpus : "",
                               gpus ? "," : "", *rest ? rest + 1 : "1");
      set_from_tres(sbatch, GKG_SBATCH_GPUS_PER_TASK, gpus);
    } else if (gkg_text_starts(item, "cpu:") || gkg_text_starts(item, "cpu=")) {
      set_from_tres(sbatch, GKG_SBATCH_CPUS_PER_TASK, item + strlen("cpu:"));
    } else {
      GKG_NOT_CHECKED(sbatch->request, tres.line, "%.80s for each task", item);
    }
  }
}

static size_t prefix_length(const char *text, const char *prefix) {
  return strncmp(text, prefix, strlen(prefix)) == 0 ? strlen(prefix) : 0;
}

void gkg_sbatch_read_directives(GkgSbatch *sbatch) {
  GkgRequest *request = sbatch->request;
  GkgCluster *cluster = request->cluster;
  char *rest =
      gkg_cluster_copy(cluster, cluster->input->text, cluster->input->length);
  const bool at_gate = request->job->gate.waiting;
  bool in_header = true;
  bool first_component = true;
  uint32_t foreign = 0;
  for (uint32_t line = 1; rest && gkg_cluster_ok(cluster); ++line) {
    char *text = strsep(&rest, "\n");
    char *start = text + strspn(text, " \t\v\f");
    const size_t slurm =
        prefix_length(text, "#SBATCH") + prefix_length(text, "#SLURM");
    in_header &= !*start || *start == '#';
    if (prefix_length(start, "#GPUKG") && at_gate && !in_header) {
      // It may belong to another script, which this one writes.
      gkg_request_say(request, GPU("unheeded"), line,
                      "a #GPUKG line after the first command");
    } else if (prefix_length(start, "#GPUKG")) {
      read_own_options((Directive){sbatch, start + strlen("#GPUKG"), line});
    } else if (slurm && in_header) {
      first_component = first_component &&
                        read_options((Directive){sbatch, text + slurm, line});
    } else if (gkg_caseless_compare_n(start, "#SBATCH", strlen("#SBATCH")) ==
               0) {
      gkg_request_say(request, GPU("fileWarning"), line,
                      "sbatch ignores a directive that %s",
                      in_header ? "is indented or not in capitals"
                                : "follows the first command");
    } else if (gkg_caseless_compare_n(start, "#GPUKG", strlen("#GPUKG")) == 0) {
      gkg_request_say(request, at_gate ? GPU("unheeded") : GPU("notChecked"),
                      line, "a #GPUKG line that is not in capitals");
    } else if (!foreign &&
               (prefix_length(text, "#PBS") || prefix_length(text, "#BSUB"))) {
      foreign = line;
    }
  }
  if (foreign && !sbatch->values[GKG_SBATCH_IGNORE_PBS].text) {
    GKG_NOT_CHECKED(request, foreign,
                    "#PBS and #BSUB lines, which sbatch also obeys");
    gkg_request_loose_end(request, "#PBS and #BSUB lines");
  }
  if (!at_gate) {
    read_environment(sbatch);
  }
  spell_out_tres(sbatch);
}

void gkg_sbatch_refuse(GkgSbatch *sbatch, GkgSbatchOption option,
                       const char *expected) {
  const GkgSbatchValue *value = &sbatch->values[option];
  gkg_cluster_refuse(sbatch->request->cluster, value->line,
                     "--%s is \"%.60s\", and must be %s%s", value->name,
                     value->text, expected,
                     strpbrk(value->text, "${<")
                         ? "; sbatch fills in no variables in its directives"
                         : "");
}
