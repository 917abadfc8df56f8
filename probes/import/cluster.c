#include "import/cluster.h"

#include "base/caseless.h"
#include "base/print.h"

#include <string.h>

enum { MOST_HOSTS = 100000, MOST_DEVICES = 250000 };

static const char digits[] = "0123456789";

void gkg_cluster_refuse(GkgCluster *cluster, uint32_t line, const char *format,
                        ...) {
  va_list arguments;
  va_start(arguments, format);
  gkg_reading_vrefuse(cluster->out, line, cluster->help, format, arguments);
  va_end(arguments);
}

GkgStatus gkg_cluster_finish(GkgCluster *cluster) {
  gkg_arena_free(&cluster->arena);
  return cluster->out->status;
}

void *gkg_cluster_array(GkgCluster *cluster, size_t count, size_t size) {
  if (!gkg_cluster_ok(cluster)) {
    return NULL;
  }
  return gkg_reading_allocated(
      cluster->out, gkg_arena_array(&cluster->arena, count ? count : 1, size));
}

char *gkg_cluster_copy(GkgCluster *cluster, const char *text, size_t length) {
  char *copy = gkg_cluster_array(cluster, length + 1, 1);
  return copy ? memcpy(copy, text, length) : cluster->empty;
}

char *gkg_cluster_print(GkgCluster *cluster, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  char *text = gkg_cluster_ok(cluster)
                   ? gkg_arena_vprintf(&cluster->arena, format, arguments)
                   : NULL;
  va_end(arguments);
  return gkg_reading_allocated(cluster->out, text) ? text : cluster->empty;
}

const char *gkg_cluster_name(GkgCluster *cluster, const char *kind,
                             const char *host, const char *key) {
  return gkg_reading_name(cluster->out, &cluster->arena, kind, host, key);
}

/// Room for the pieces between the `separators` of `text`.
static GkgWords reserve_words(GkgCluster *cluster, const char *text,
                              const char *separators) {
  size_t most = 1;
  for (; (text = strpbrk(text, separators)); ++text) {
    ++most;
  }
  return (GkgWords){gkg_cluster_array(cluster, most, sizeof(char *))};
}

GkgWords gkg_cluster_lines(GkgCluster *cluster) {
  const GkgReportInput *input = cluster->input;
  if (memchr(input->text, '\0', input->length)) {
    gkg_cluster_refuse(cluster, 0, "the file is damaged: it holds NUL bytes");
  }
  char *rest = gkg_cluster_copy(cluster, input->text, input->length);
  // A web page or a chat pads with no-break spaces.
  for (char *at = rest; (at = strchr(at, '\xc2')); ++at) {
    if (at[1] == '\xa0') {
      at[0] = at[1] = ' ';
    }
  }
  const char *end = strchr(rest, '\n') ? "\n" : "\r";
  GkgWords lines = reserve_words(cluster, rest, end);
  while (lines.items && rest) {
    lines.items[lines.count++] = gkg_reading_trim(strsep(&rest, end));
  }
  return lines;
}

static char *find_separator(char *text, const char *separators) {
  size_t depth = 0;
  bool quoted = false;
  for (; *text && (depth || quoted || !strchr(separators, *text)); ++text) {
    quoted ^= *text == '"';
    depth += *text == '(' || *text == '[';
    depth -= depth && (*text == ')' || *text == ']');
  }
  return text;
}

static char *unquote(char *text) {
  const size_t length = strlen(text);
  if (length < 2 || text[0] != '"' || text[length - 1] != '"') {
    return text;
  }
  text[length - 1] = '\0';
  return gkg_reading_trim(text + 1);
}

GkgWords gkg_cluster_split(GkgCluster *cluster, const char *text,
                           const char *separators) {
  if (!text) {
    return (GkgWords){0};
  }
  char *rest = gkg_cluster_copy(cluster, text, strlen(text));
  GkgWords words = reserve_words(cluster, rest, separators);
  for (bool more = words.items != NULL; more;) {
    char *end = find_separator(rest, separators);
    more = *end != '\0';
    *end = '\0';
    char *word = unquote(gkg_reading_trim(rest));
    if (*word || !strchr(separators, ' ')) {
      words.items[words.count++] = word;
    }
    rest = end + more;
  }
  return words;
}

static void emit_moment(GkgEmitter *out, const char *subject,
                        const GkgReportHead *head) {
  if (head->timed) {
    gkg_emit_time(out, subject, GKG_NS_GKG "observedAt", head->time);
  }
}

/// A few bytes of host lists and counts can stand for any number of things.
static void count_one(GkgCluster *cluster, size_t *count, size_t most,
                      const char *things) {
  if (++*count > most) {
    cluster->help =
        "check its host lists and counts, or give it in several files";
    gkg_cluster_refuse(cluster, cluster->out->line,
                       "the file describes more than %zu %s", most, things);
  }
}

const char *gkg_cluster_emit_host(GkgCluster *cluster,
                                  const GkgReportHead *head,
                                  const char *scheduler) {
  GkgEmitter *out = cluster->out;
  const char *host = gkg_cluster_name(cluster, "host", head->host, NULL);
  count_one(cluster, &cluster->hosts, MOST_HOSTS, "nodes");
  gkg_emit_report(out, head);
  gkg_emit_type(out, host, GPU("Host"));
  gkg_emit_text(out, host, GPU("hostName"), head->host);
  gkg_emit_text(out, host, GPU("scheduler"), scheduler);
  emit_moment(out, host, head);
  return host;
}

const char *gkg_cluster_emit_device(GkgCluster *cluster,
                                    const GkgReportHead *head, const char *key,
                                    const char *profile) {
  GkgEmitter *out = cluster->out;
  const char *device = gkg_cluster_name(cluster, "device", head->host, key);
  count_one(cluster, &cluster->devices, MOST_DEVICES, "GPUs");
  gkg_emit_type(out, device, profile ? GPU("MIGDevice") : GPU("GPUDevice"));
  gkg_emit_iri(out, device, GPU("host"),
               gkg_cluster_name(cluster, "host", head->host, NULL));
  gkg_cluster_emit_text(cluster, device, GPU("migProfile"), profile);
  emit_moment(out, device, head);
  return device;
}

void gkg_cluster_emit_text(GkgCluster *cluster, const char *subject,
                           const char *predicate, const char *text) {
  if (text && *text) {
    gkg_emit_text(cluster->out, subject, predicate, text);
  }
}

const char *gkg_cluster_mig_profile(GkgCluster *cluster, const char *label) {
  for (const char *at = label; at && *at; ++at) {
    if (*at < '1' || *at > '8' || (at[1] != 'g' && at[1] != 'G') ||
        (at > label && strchr(digits, at[-1]))) {
      continue;
    }
    const char *size = at + 2 + (at[2] && strchr("._-", at[2]));
    const int length = (int)strspn(size, digits);
    if (length >= 1 && length <= 3 &&
        gkg_caseless_compare_n(size + length, "gb", 2) == 0) {
      return gkg_cluster_print(cluster, "%cg.%.*sgb", *at, length, size);
    }
  }
  return NULL;
}

bool gkg_cluster_count(const char *text, uint64_t *count) {
  if (!text || !gkg_reading_is_digits(text, 15)) {
    return false;
  }
  *count = strtoull(text, NULL, 10);
  return true;
}

bool gkg_cluster_is(const char *text, const char *word) {
  return text && gkg_caseless_compare(text, word) == 0;
}
