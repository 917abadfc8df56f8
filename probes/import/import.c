#include "import/kubernetes.h"
#include "import/nvidia_smi.h"
#include "import/slurm.h"
#include "import/tool.h"

#include <gkg/import.h>

enum { LONGEST_LINE_MIB = 4 };

typedef struct {
  const char *name;
  bool (*recognise)(const char *text, size_t length);
  GkgStatus (*read)(const GkgReportInput *input, GkgEmitter *out);
  bool is_tree; ///< XML, JSON or YAML, which may all be on one line.
} ReportFormat;

// The first format that recognises a text reads it.
static const ReportFormat formats[] = {
    {"nvidia-smi XML", gkg_smi_recognise, gkg_smi_read, true},
    // A scheduler's reasons can quote the other tools, so these come first.
    {"Kubernetes objects", gkg_kubernetes_recognise, gkg_kubernetes_read, true},
    {"Slurm JSON", gkg_slurm_json_recognise, gkg_slurm_json_read, true},
    {"scontrol text", gkg_scontrol_recognise, gkg_scontrol_read},
    {"sinfo text", gkg_sinfo_recognise, gkg_sinfo_read},
    {"kubectl text", gkg_kubectl_recognise_text, gkg_kubectl_refuse_text},
    {"nvidia-smi -q", gkg_smi_recognise_query, gkg_smi_read_query},
    {"nvidia-smi table", gkg_smi_recognise_table, gkg_smi_read_table},
    {"nvidia-smi CSV", gkg_smi_recognise_csv, gkg_smi_read_csv},
    {"nvidia-smi -L", gkg_smi_recognise_list, gkg_smi_read_list},
    {"nvidia-smi topo -m", gkg_smi_recognise_topology, gkg_smi_read_topology},
    {"rocm-smi JSON", gkg_rocm_recognise, gkg_rocm_read, true},
    {"clinfo", gkg_clinfo_recognise, gkg_clinfo_read},
    {"DCGM metrics", gkg_dcgm_recognise, gkg_dcgm_read},
    // People paste its lines beside any of the above.
    {"kernel log", gkg_kernel_log_recognise, gkg_kernel_log_read},
    // These two go by weaker signs, so they stay last.
    {"nvidia-smi error", gkg_smi_recognise_complaint, gkg_smi_refuse_complaint},
    {"nvidia-smi CSV", gkg_smi_recognise_rows, gkg_smi_refuse_rows},
};

static const ReportFormat *find_format(const char *text, size_t length) {
  for (size_t i = 0; length > 0 && i < GKG_COUNT(formats); ++i) {
    if (formats[i].recognise(text, length)) {
      return &formats[i];
    }
  }
  return NULL;
}

const char *gkg_import_recognise(const char *text, size_t length) {
  const ReportFormat *format = find_format(text, length);
  return format ? format->name : NULL;
}

static GkgStatus check_lines(const GkgReportInput *input, GkgError *error) {
  const size_t longest = (size_t)LONGEST_LINE_MIB << 20;
  // Steps to the last line end within reach, so it reads little of the text.
  for (size_t start = 0; input->length - start > longest;) {
    const char *line = input->text + start;
    const char *end = memrchr(line, '\n', longest + 1);
    end = end ? end : memrchr(line, '\r', longest + 1);
    if (!end) {
      gkg_error_set(error, GKG_BAD_INPUT, "this line is longer than %d MiB",
                    LONGEST_LINE_MIB);
      gkg_error_point(error, input->text, input->length, start);
      gkg_error_help(error, "save the tool's output again, with its line ends");
      return GKG_BAD_INPUT;
    }
    start = (size_t)(end - input->text) + 1;
  }
  return GKG_OK;
}

GkgStatus gkg_import(const GkgReportInput *input, const GkgSink *sink,
                     GkgError *error) {
  const ReportFormat *format = find_format(input->text, input->length);
  GkgEmitter out = {.sink = sink, .error = error};
  GkgStatus status = GKG_BAD_INPUT;
  if (format) {
    status = format->is_tree ? GKG_OK : check_lines(input, error);
    status = status == GKG_OK ? format->read(input, &out) : status;
    if (status == GKG_OK && format->read != gkg_kernel_log_read &&
        memmem(input->text, input->length, "NVRM: Xid (", 11)) {
      gkg_emit_note(&out,
                    "%s is read as %s, so its Xid lines are skipped; give the "
                    "kernel log in a file of its own",
                    input->name, format->name);
    }
  } else {
    gkg_error_set(error, status, "not a report that gpukg can read");
    gkg_error_help(error, GKG_SMI_HOW_TO_SAVE);
  }
  if (status != GKG_OK) {
    gkg_error_at(error, input->name, 0);
  }
  return status;
}
