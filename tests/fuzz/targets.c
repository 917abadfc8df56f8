#include "fuzz/fuzz.h"

#define SMI "tests/fixtures/nvidia-smi/"
#define SCHEDULERS "tests/fixtures/schedulers/"
#define RDF_WORDS "reasoner/io/*.c"
#define QUERY_WORDS "reasoner/sparql/*.c reasoner/join/function*.c"
#define JOB_WORDS "app/jobs/*options.c app/models/formats.c"
#define POD_WORDS "app/jobs/manifest*.c app/jobs/commands.c " JOB_WORDS
#define WIRE_WORDS "app/jobs/wire.c app/models/digest.c " JOB_WORDS

/// A reader in probes/import, by its files there and its format's name.
#define REPORT(name, files, seeds, format)                                     \
  { name, fuzz_report, UTF8_ONLY, "probes/import/" files ".c", seeds, format }

const Target targets[] = {
    {"text", fuzz_text, ANY_BYTES, "reasoner/base/text.c"},
    {"paste", fuzz_paste, UTF8_ONLY, "probes/common/paste.c"},
    {"json", fuzz_json, ANY_BYTES, "probes/common/json_lexer.c",
     "examples/*.json"},
    {"n-quads", fuzz_lines, ANY_BYTES, RDF_WORDS},
    {"turtle", fuzz_rdf, ANY_BYTES, RDF_WORDS, "examples/s*.ttl", "in.trig"},
    {"rdf-xml", fuzz_rdf, ANY_BYTES, RDF_WORDS, NULL, "in.rdf"},
    {"sparql", fuzz_sparql, ANY_BYTES, QUERY_WORDS, "tests/bench/queries/*.rq"},
    {"regex", fuzz_regex, UTF8_ONLY, "reasoner/join/regex*.c"},
    {"rules", fuzz_rules, UTF8_ONLY, "reasoner/store/vocabulary.h " QUERY_WORDS,
     "examples/site-policy.ttl tests/cases/*/rules.ttl"},

    REPORT("smi-xml", "nvidia_smi*", SMI "mixed.xml", "nvidia-smi XML"),
    REPORT("smi-query", "nvidia_smi*", SMI "query.txt", "nvidia-smi -q"),
    REPORT("smi-table", "nvidia_smi_t*", SMI "table.txt", "nvidia-smi table"),
    REPORT("smi-csv", "nvidia_smi_c*", SMI "samples.csv", "nvidia-smi CSV"),
    REPORT("smi-list", "nvidia_smi_list", SMI "list.txt", "nvidia-smi -L"),
    REPORT("smi-topology", "nvidia_smi_topology", SMI "topology.txt",
           "nvidia-smi topo -m"),
    REPORT("rocm-smi", "rocm_smi", NULL, "rocm-smi JSON"),
    REPORT("clinfo", "clinfo*", NULL, "clinfo"),
    REPORT("dcgm", "dcgm*", NULL, "DCGM metrics"),
    REPORT("kernel-log", "*log*", NULL, "kernel log"),
    REPORT("scontrol", "slurm*", SCHEDULERS "cluster.txt", "scontrol text"),
    REPORT("sinfo", "slurm*", SCHEDULERS "sinfo.txt", "sinfo text"),
    REPORT("slurm-json", "slurm*", NULL, "Slurm JSON"),
    REPORT("kubernetes", "kubernetes*",
           SCHEDULERS "nodes.json " SCHEDULERS "slices.yaml",
           "Kubernetes objects"),
    REPORT("any-report", "*", SMI "* " SCHEDULERS "*", NULL),

    {"options", fuzz_options, UTF8_ONLY, JOB_WORDS},
    {"job-keys", fuzz_job_file, UTF8_ONLY, JOB_WORDS,
     "examples/job.yaml examples/training.json", "job"},
    {"job-turtle", fuzz_job_file, UTF8_ONLY, JOB_WORDS, "examples/solver.ttl",
     "job.ttl"},
    {"sbatch", fuzz_job_file, UTF8_ONLY,
     "app/jobs/s[bh]*.c app/jobs/co*.c " JOB_WORDS, NULL, "job"},
    {"manifest", fuzz_job_file, UTF8_ONLY, POD_WORDS, NULL, "job"},
    {"cel", fuzz_selector, UTF8_ONLY, "app/jobs/cel.c"},
    {"job-wire", fuzz_wire, UTF8_ONLY, WIRE_WORDS, "examples/training.json"},
    {"check", fuzz_check, UTF8_ONLY, WIRE_WORDS, "tests/fuzz/seeds/job-wire/*"},
    {"admission", fuzz_admission, ANY_BYTES,
     "app/report/admission.c " POD_WORDS},
    {"kernel", fuzz_kernel, UTF8_ONLY, "app/jobs/kernel_source.c"},
    {"run-report", fuzz_figures, UTF8_ONLY, "app/launch/figures.c"},

    {"model-config", fuzz_model, ANY_BYTES, "app/models/*.c"},
    {"gguf", fuzz_model, ANY_BYTES, "app/models/gguf.c app/models/tensors.c"},
    {"safetensors", fuzz_model, ANY_BYTES,
     "app/models/safetensors.c app/models/tensors.c", NULL, "sized"},

    {"question", fuzz_question, UTF8_ONLY, "ontology/questions.ttl"},
    {"backup", fuzz_backup, UTF8_ONLY, "app/actions/stored_backup.c",
     "tests/fixtures/store/format-1.nq"},
    {"codec", fuzz_codec, ANY_BYTES, "app/fleet/*.c"},
    {"http", fuzz_http, ANY_BYTES, "app/server/*.c"},
    {"cache", fuzz_cache, ANY_BYTES, "reasoner/base/image.c"},
    {"channel", fuzz_channel, ANY_BYTES,
     "probes/common/channel.h probes/live/merge.c"},
    {"sysfs", fuzz_sysfs, ANY_BYTES, "probes/sysfs/*.c probes/common/system.c"},
    {"reply", fuzz_reply, ANY_BYTES,
     "app/client/failure.c app/answers/transcript.c app/answers/news.c "
     "app/answers/bundle.c"},
    {"bundle", fuzz_bundle, ANY_BYTES, "app/fleet/codec.c"},
    {NULL}};
