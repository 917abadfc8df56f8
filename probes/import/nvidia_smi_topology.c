// The matrix of `nvidia-smi topo -m`: links between GPUs, and to NICs and CPUs.
#include "import/nvidia_smi_text.h"

#include "common/report.h"

#define HOW_TO_SAVE                                                            \
  "on the GPU host, run: nvidia-smi topo -m > \"$(hostname -s).topo\""

enum { END_LIMIT = 128 };

/// A GPU or a network adapter.
typedef struct {
  const char *heading;
  const char *adapter_name; ///< From the legend, or NULL.
  const char **links;       ///< A GPU's row; NULL until it is read.
  const char *cpus, *numa;
  uint32_t line;
  GkgBuffer iri;
} End;

typedef struct {
  GkgSmiText text;
  End ends[END_LIMIT];
  size_t count;
  uint32_t line; ///< Of the header.
  bool has_numa;
} Matrix;

static bool is_gpu(const char *heading) {
  return gkg_text_starts(heading, "GPU") && gkg_smi_is_count(heading + 3);
}

// The header starts with GPU0, and goes on to an affinity or the next GPU.
static const char *find_header(const char *line) {
  const char *first = strstr(line, "GPU0");
  if (!first || (first[4] != ' ' && first[4] != '\t')) {
    return NULL;
  }
  const char *next = first + 4 + strspn(first + 4, " \t");
  return strstr(next, "CPU Affinity") || gkg_text_starts(next, "GPU1\t") ||
                 gkg_text_starts(next, "GPU1  ") || gkg_text_same(next, "GPU1")
             ? first
             : NULL;
}

bool gkg_smi_recognise_topology(const char *text, size_t length) {
  return gkg_smi_has_mark(text, length, "GPU0", SIZE_MAX, find_header);
}

static void read_header(Matrix *matrix, char *rest) {
  if (matrix->count) {
    gkg_smi_text_fail(&matrix->text, "keep one host's matrix in each file",
                      "a second matrix starts here");
    return;
  }
  matrix->line = matrix->text.number;
  matrix->has_numa = strstr(rest, "NUMA Affinity") != NULL;
  for (const char *word;
       *(word = gkg_smi_word(&rest)) && !gkg_text_same(word, "CPU");) {
    if (matrix->count == END_LIMIT) {
      gkg_smi_text_fail(&matrix->text, HOW_TO_SAVE,
                        "the matrix has more than %d devices", END_LIMIT);
      return;
    }
    // Early drivers have no legend, and head a column with the adapter's name.
    const bool named = !is_gpu(word) && !gkg_text_starts(word, "NIC");
    matrix->ends[matrix->count++] = (End){.heading = word,
                                          .adapter_name = named ? word : NULL,
                                          .line = matrix->line};
  }
}

static bool is_nvlink(const char *kind) {
  return gkg_text_starts(kind, "NV") && gkg_smi_is_count(kind + 2);
}

// The kind as present drivers spell it, or NULL.
static const char *link_kind(const char *cell) {
  static const char *const kinds[] = {"PIX",  "PXB", "PHB",
                                      "NODE", "SYS", "C2C"};
  for (size_t i = 0; i < GKG_COUNT(kinds); ++i) {
    if (gkg_text_same(cell, kinds[i])) {
      return cell;
    }
  }
  return is_nvlink(cell) ? cell : gkg_text_same(cell, "SOC") ? "SYS" : NULL;
}

static void read_row(Matrix *matrix, size_t position, char *rest) {
  GkgSmiText *text = &matrix->text;
  End *end = &matrix->ends[position];
  end->line = text->number;
  end->links = gkg_reading_allocated(
      text->log->out, GKG_NEW(&text->log->arena, const char *, matrix->count));
  if (!end->links) {
    return;
  }
  for (size_t i = 0; i < matrix->count; ++i) {
    const End *other = &matrix->ends[i];
    const char *cell = gkg_smi_word(&rest);
    const char *kind = i == position ? (gkg_text_same(cell, "X") ? cell : NULL)
                                     : link_kind(cell);
    end->links[i] = kind;
    if (!*cell) {
      gkg_smi_text_fail(text, HOW_TO_SAVE,
                        "the row of %s is cut short or wrapped", end->heading);
    } else if (!kind) {
      gkg_smi_text_fail(text, HOW_TO_SAVE,
                        "\"%.20s\" is no kind of link from %s to %.20s", cell,
                        end->heading, other->heading);
    } else if (other->links && other->links[position] &&
               !gkg_text_same(kind, other->links[position])) {
      gkg_smi_text_fail(text, HOW_TO_SAVE,
                        "%s and %s disagree about their link", end->heading,
                        other->heading);
    }
  }
  end->cpus = gkg_smi_word(&rest);
  end->numa = matrix->has_numa ? gkg_smi_word(&rest) : "";
  if (!*rest) {
    gkg_smi_text_note_open_end(text);
  }
}

// A row starts with its heading, as does the legend's "NIC0: mlx5_0".
static void read_line(Matrix *matrix) {
  char *rest = matrix->text.line;
  for (char *word; *(word = gkg_smi_word(&rest));) {
    for (size_t i = 0; i < matrix->count; ++i) {
      End *end = &matrix->ends[i];
      const char *after = gkg_text_starts(word, end->heading)
                              ? word + strlen(end->heading)
                              : "?";
      if (!*after && is_gpu(word) && !end->links) {
        read_row(matrix, i, rest);
        return;
      }
      if (gkg_text_same(after, ":") && !is_gpu(end->heading) && *rest) {
        end->adapter_name = gkg_smi_word(&rest);
        gkg_smi_text_note_open_end(&matrix->text);
        return;
      }
    }
  }
}

static void name(GkgEmitter *out, GkgBuffer *iri, const char *kind,
                 const char *host, const char *key) {
  gkg_name_resource(iri, kind, host, key);
  gkg_reading_check(out, gkg_buffer_status(iri, out->error));
}

static void emit_end(const GkgSmiLog *log, End *end, const char *host) {
  GkgEmitter *out = log->out;
  char key[32];
  const bool gpu = is_gpu(end->heading);
  snprintf(key, sizeof key, "index:%.9s", gpu ? end->heading + 3 : "");
  name(out, &end->iri, gpu ? "device" : "adapter", log->input->host,
       gpu ? key : end->heading);
  const char *iri = gkg_buffer_text(&end->iri);
  out->line = end->line;
  gkg_emit_type(out, iri, gpu ? GPU("GPUDevice") : GPU("NetworkAdapter"));
  gkg_emit_iri(out, iri, GPU("host"), host);
  if (!gpu) {
    if (end->adapter_name) {
      gkg_emit_text(out, iri, GPU("adapterName"), end->adapter_name);
    }
    return;
  }
  gkg_emit_integer(out, iri, GPU("deviceIndex"),
                   strtoul(end->heading + 3, NULL, 10));
  gkg_emit_boolean(out, iri, GPU("mentionedOnly"), true);
  if (*end->cpus && !end->cpus[strspn(end->cpus, "0123456789,-")]) {
    gkg_emit_text(out, iri, GPU("cpuAffinity"), end->cpus);
  }
  if (gkg_smi_is_count(end->numa)) {
    gkg_emit_integer(out, iri, GPU("numaNode"), strtoul(end->numa, NULL, 10));
  }
}

static void emit_link(const GkgSmiLog *log, const End *from, const End *to,
                      const char *kind) {
  GkgEmitter *out = log->out;
  char key[128];
  GkgBuffer iri = {0};
  snprintf(key, sizeof key, "%s:%s", from->heading, to->heading);
  name(out, &iri, "link", log->input->host, key);
  const char *link = gkg_buffer_text(&iri);
  out->line = from->line;
  gkg_emit_type(out, link, GPU("DeviceLink"));
  gkg_emit_text(out, link, GPU("linkKind"), kind);
  if (is_nvlink(kind)) {
    gkg_emit_integer(out, link, GPU("nvlinkCount"),
                     strtoul(kind + 2, NULL, 10));
  }
  gkg_emit_iri(out, gkg_buffer_text(&from->iri), GPU("link"), link);
  gkg_emit_iri(out, gkg_buffer_text(&to->iri), GPU("link"), link);
  gkg_buffer_free(&iri);
}

static void emit_matrix(Matrix *matrix) {
  const GkgSmiLog *log = matrix->text.log;
  GkgEmitter *out = log->out;
  GkgBuffer iri = {0};
  name(out, &iri, "host", log->input->host, NULL);
  const char *host = gkg_buffer_text(&iri);
  out->line = matrix->line;
  gkg_emit_type(out, host, GPU("Host"));
  gkg_emit_text(out, host, GPU("hostName"), log->input->host);
  gkg_emit_report(
      out, &(GkgReportHead){log->input->host, log->format, GKG_REPORTED});
  for (size_t i = 0; i < matrix->count; ++i) {
    emit_end(log, &matrix->ends[i], host);
  }
  for (size_t i = 0; i < matrix->count; ++i) {
    const End *from = &matrix->ends[i];
    for (size_t j = i + 1; from->links && j < matrix->count; ++j) {
      emit_link(log, from, &matrix->ends[j], from->links[j]);
    }
    gkg_buffer_free(&matrix->ends[i].iri);
  }
  gkg_buffer_free(&iri);
}

GkgStatus gkg_smi_read_topology(const GkgReportInput *input, GkgEmitter *out) {
  GKG_TRY(gkg_smi_require_host(input, out->error));
  GkgSmiLog log = {.input = input, .out = out};
  Matrix matrix = {.text =
                       gkg_smi_text_open(&log, "nvidia-smi-topo", find_header)};
  GkgSmiText *text = &matrix.text;
  while (gkg_smi_text_next(text)) {
    const char *header = find_header(text->line);
    if (header) {
      read_header(&matrix, text->line + (header - text->line));
    } else {
      read_line(&matrix);
    }
  }
  for (const End *end = matrix.ends; end < matrix.ends + matrix.count; ++end) {
    if (is_gpu(end->heading) && !end->links) {
      gkg_smi_text_fail(text, HOW_TO_SAVE,
                        "the matrix is cut short: %s has no row", end->heading);
    }
  }
  if (out->status == GKG_OK) {
    emit_matrix(&matrix);
  }
  gkg_smi_log_free(&log);
  return out->status;
}
