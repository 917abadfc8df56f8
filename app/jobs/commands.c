// The arguments of `vllm serve` and `torchrun`.
#include "jobs/request.h"

#include "base/ascii.h"

typedef struct {
  const GkgShellWord *items;
  size_t count;
} Arguments;

/// The value of the last `--name`, whose dashes may be underscores, or
/// `-brief`. Its text is NULL if there is none.
static GkgShellWord find_value(Arguments arguments, const char *name,
                               const char *brief) {
  GkgShellWord found = {0};
  for (size_t i = 0; i < arguments.count; ++i) {
    const char *word = arguments.items[i].text;
    const size_t length = strcspn(word, "=");
    size_t same = 0;
    while (same < length &&
           (word[same] == '_' ? '-' : word[same]) == name[same]) {
      ++same;
    }
    if ((same == length && !name[same]) ||
        (brief && strlen(brief) == length && !strncmp(word, brief, length))) {
      found.line = arguments.items[i].line;
      found.text = word[length]              ? word + length + 1
                   : i + 1 < arguments.count ? arguments.items[i + 1].text
                                             : "";
    }
  }
  return found;
}

/// vLLM reads 32k as 32,000 and 32K as 32,768.
static const char *spell_out(GkgCluster *cluster, const char *text) {
  const size_t digits = strspn(text, "0123456789");
  if (!digits || digits > 6 || !gkg_cluster_is(text + digits, "k")) {
    return text;
  }
  return gkg_cluster_print(cluster, "%lu",
                           strtoul(text, NULL, 10) *
                               (text[digits] == 'k' ? 1000 : 1024));
}

static bool is_plain(const char *text) {
  return !strpbrk(text, "$`{<");
}

/// False if an option's value cannot be known, which leaves the memory unknown.
static bool read_server_options(GkgRequest *request, Arguments arguments) {
  static const struct {
    const char *name, *brief;
    GkgJobOptionId option;
  } options[] = {{"--tensor-parallel-size", "-tp", GKG_JOB_TP},
                 {"--pipeline-parallel-size", "-pp", GKG_JOB_PP},
                 {"--max-model-len", NULL, GKG_JOB_CONTEXT},
                 {"--gpu-memory-utilization", NULL, GKG_JOB_MEMORY_FRACTION},
                 {"--dtype", NULL, GKG_JOB_DTYPE},
                 {"--quantization", "-q", GKG_JOB_QUANTISATION},
                 {"--kv-cache-dtype", NULL, GKG_JOB_KV_DTYPE},
                 {"--max-num-seqs", NULL, GKG_JOB_MAX_NUM_SEQS}};
  bool known = true;
  for (size_t i = 0; i < GKG_COUNT(options); ++i) {
    const GkgShellWord value =
        find_value(arguments, options[i].name, options[i].brief);
    if (value.text &&
        !gkg_request_imply(request, options[i].option,
                           spell_out(request->cluster, value.text),
                           value.line)) {
      GKG_NOT_CHECKED(request, value.line, "vLLM's %s %.80s; give gpukg --%s",
                      options[i].name, value.text,
                      gkg_job_option_table[options[i].option].name);
      known &=
          options[i].option == GKG_JOB_QUANTISATION && is_plain(value.text);
    }
  }
  return known;
}

/// False if the command has an option that changes the memory beyond what the
/// estimate covers.
static bool list_other_options(GkgRequest *request, Arguments arguments) {
  static const struct {
    const char *name;
    bool decisive;
  } options[] = {{"--config", true},
                 {"--cpu-offload-gb", true},
                 {"--enable-expert-parallel", true},
                 {"--speculative-config", false},
                 {"--enable-lora", false},
                 {"--kv-cache-memory-bytes", false},
                 {"--hf-overrides", false},
                 {"--rope-scaling", false}};
  const GkgShellWord copies =
      find_value(arguments, "--data-parallel-size", "-dp");
  if (copies.text) {
    GKG_NOT_CHECKED(request, copies.line,
                    "that there are GPUs for all %.20s of vLLM's data-parallel "
                    "copies; one copy was judged",
                    copies.text);
  }
  bool known = true;
  for (size_t i = 0; i < GKG_COUNT(options); ++i) {
    const GkgShellWord value = find_value(arguments, options[i].name, NULL);
    if (value.text) {
      GKG_NOT_CHECKED(request, value.line, "what vLLM's %s does to its memory",
                      options[i].name);
      known &= !options[i].decisive;
    }
  }
  return known;
}

static void read_server(GkgRequest *request, Arguments arguments,
                        uint32_t line) {
  GkgShellWord model = find_value(arguments, "--model", NULL);
  if (!model.text && arguments.count && *arguments.items[0].text != '-') {
    model = arguments.items[0];
  }
  bool known = read_server_options(request, arguments);
  known &= list_other_options(request, arguments);
  gkg_request_imply(request, GKG_JOB_ENGINE, "vllm", line);
  if (known) {
    gkg_request_imply(request, GKG_JOB_TP, "1", line);
    gkg_request_imply(request, GKG_JOB_DTYPE, "auto", line);
  }
  if (!known || !model.text || !is_plain(model.text) ||
      !gkg_request_imply(request, GKG_JOB_MODEL, model.text, model.line)) {
    gkg_request_say(request, GPU("unreadCommand"), line,
                    "the memory that vLLM needs for %.120s",
                    model.text ? model.text : "its model");
  }
}

static void read_count(GkgRequest *request, Arguments arguments,
                       const char *name, const char *property) {
  const GkgShellWord value = find_value(arguments, name, NULL);
  uint64_t count = 0;
  if (!value.text || gkg_cluster_is(value.text, "gpu") ||
      gkg_cluster_is(value.text, "auto")) {
    return;
  }
  // Of an elastic range such as 2:4, the least counts.
  if (gkg_cluster_count(gkg_cluster_copy(request->cluster, value.text,
                                         strcspn(value.text, ":")),
                        &count)) {
    gkg_request_number(request, property, count, value.line);
  } else if (!strstr(value.text, "SLURM_")) {
    GKG_NOT_CHECKED(request, value.line, "torchrun's %s %.80s", name,
                    value.text);
  }
}

static void read_launcher(GkgRequest *request, Arguments arguments,
                          uint32_t line) {
  read_count(request, arguments, "--nproc-per-node", GPU("launchedPerHost"));
  read_count(request, arguments, "--nnodes", GPU("launchedHosts"));
  gkg_request_say(request, GPU("unreadCommand"), line,
                  "the memory of the program that torchrun starts");
}

void gkg_command_recognise(GkgShell *shell, const GkgShellWord *words,
                           size_t count) {
  // A command may never run, so a gate concludes nothing from it.
  if (shell->request->job->gate.waiting) {
    return;
  }
  for (size_t i = 0; i < count; ++i) {
    const char *slash = strrchr(words[i].text, '/');
    const char *name = slash ? slash + 1 : words[i].text;
    if (gkg_text_starts(words[i].text, "CUDA_VISIBLE_DEVICES=")) {
      GKG_NOT_CHECKED(shell->request, words[i].line,
                      "the GPUs that %.60s hides", words[i].text);
    }
    const bool serve = !strcmp(name, "vllm") && i + 1 < count &&
                       !strcmp(words[i + 1].text, "serve");
    const bool server = serve || !strcmp(name, "vllm.entrypoints.api_server") ||
                        !strcmp(name, "vllm.entrypoints.openai.api_server");
    if (!server && strcmp(name, "torchrun") != 0 &&
        strcmp(name, "torch.distributed.run") != 0 &&
        strcmp(name, "torch.distributed.launch") != 0) {
      continue;
    }
    bool *found = server ? &shell->found_server : &shell->found_launcher;
    const Arguments arguments = {words + i + 1 + serve, count - i - 1 - serve};
    if (*found) {
      GKG_NOT_CHECKED(shell->request, words[i].line, "a further %s command",
                      server ? "vLLM" : "torchrun");
    } else {
      (server ? read_server : read_launcher)(shell->request, arguments,
                                             words[i].line);
    }
    *found = true;
    return;
  }
}
