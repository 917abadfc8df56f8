#include "import/nvidia_smi_text.h"

#include "common/paste.h"
#include "import/tool.h"

// The length of the terminal escape at `at`, or 0. A paste can lose the escape
// character of the underlining in topo -m, or spell it ^[.
static size_t escape_length(const char *at, const char *end) {
  static const char *const remains[] = {"^[[4m", "^[[0m", "[4m", "[0m",
                                        "\xef\xbb\xbf"};
  const size_t left = (size_t)(end - at);
  for (size_t i = 0; i < GKG_COUNT(remains); ++i) {
    if (*at == *remains[i] && left >= strlen(remains[i]) &&
        memcmp(at, remains[i], strlen(remains[i])) == 0) {
      return strlen(remains[i]);
    }
  }
  return gkg_paste_control_length(at, end);
}

// `line` has room for the bytes and a NUL.
static void clean_line(const char *at, const char *end, char *line) {
  char *to = line;
  while (at < end) {
    const size_t skipped = escape_length(at, end);
    const size_t space = gkg_paste_no_break_length(at, end);
    if (skipped) {
      at += skipped;
    } else if (space) {
      *to++ = ' ';
      at += space;
    } else {
      *to++ = (char)(*at ? *at : ' ');
      ++at;
    }
  }
  while (to > line && gkg_is_blank(to[-1])) {
    --to;
  }
  *to = '\0';
}

// Moves past one line, and gives where its text ends.
static const char *take_line(GkgXmlCursor *rest) {
  ++rest->line;
  return gkg_reading_take_line(&rest->at, rest->end);
}

// Marks are near the start of a line, so this much of it is searched.
enum { HEAD_SIZE = 1024 };

static const char *take_head(GkgXmlCursor *rest, char head[HEAD_SIZE],
                             GkgSmiMark mark) {
  const char *start = rest->at;
  const char *end = take_line(rest);
  clean_line(start, end - start < HEAD_SIZE ? end : start + HEAD_SIZE - 1,
             head);
  return mark(head);
}

bool gkg_smi_has_mark(const char *text, size_t length, const char *hint,
                      size_t line_limit, GkgSmiMark mark) {
  if (!memmem(text, length, hint, strlen(hint))) {
    return false;
  }
  char head[HEAD_SIZE];
  for (GkgXmlCursor rest = {text, text + length, 0};
       rest.at < rest.end && rest.line < line_limit;) {
    const char *found = take_head(&rest, head, mark);
    if (found && !memchr(head, '"', (size_t)(found - head))) {
      return true;
    }
  }
  return false;
}

// Ends `head` after its first word, if that is a label, and else empties it.
static const char *cut_label(char *head) {
  head += strspn(head, " ");
  const size_t length = strcspn(head, ": \t,;");
  const bool labelled =
      length && head[length] == ':' && gkg_is_blank(head[length + 1]);
  head[labelled ? length + 1 : 0] = '\0';
  return head;
}

static void find_label(GkgSmiText *text, GkgSmiMark mark) {
  char head[HEAD_SIZE];
  for (GkgXmlCursor rest = text->rest; rest.at < rest.end;) {
    const char *found = take_head(&rest, head, mark);
    if (!found) {
      continue;
    }
    const char *label = cut_label(head);
    if (!text->label) {
      const char *start = *label ? strchr(label, '\0') + 1 : head;
      text->label = gkg_smi_text_copy(text, label, strlen(label));
      text->margin = found > start ? (size_t)(found - start) : 0;
    } else if (!gkg_text_same(label, text->label)) {
      text->number = rest.line;
      gkg_smi_text_fail(
          text,
          "keep one host in each file; dshbak -d DIR splits pdsh's output",
          "this is the output of several hosts or tasks (\"%.60s\" and "
          "\"%.60s\")",
          text->label, label);
      return;
    }
  }
}

// A job log can hold the output of several commands, and one reader gets it.
static void note_other_forms(GkgSmiText *text, const char *format) {
  static const struct {
    const char *format, *name;
    bool (*recognise)(const char *text, size_t length);
  } forms[] = {{"nvidia-smi-table", "the table", gkg_smi_recognise_table},
               {"nvidia-smi-csv", "the CSV", gkg_smi_recognise_csv},
               {"nvidia-smi-list", "the output of -L", gkg_smi_recognise_list},
               {"nvidia-smi-topo", "the topology", gkg_smi_recognise_topology},
               {"", "the lines of a kernel log", gkg_kernel_log_recognise}};
  const GkgReportInput *input = text->log->input;
  for (size_t i = 0; i < GKG_COUNT(forms); ++i) {
    if (!gkg_text_same(format, forms[i].format) &&
        forms[i].recognise(input->text, input->length)) {
      gkg_emit_note(text->log->out,
                    "%s: skipped %s; give that in a file of its own",
                    input->name, forms[i].name);
    }
  }
}

GkgSmiText gkg_smi_text_open(GkgSmiLog *log, const char *format,
                             GkgSmiMark mark) {
  const GkgReportInput *input = log->input;
  GkgSmiText text = {.log = log,
                     .rest = {input->text, input->text + input->length, 0}};
  snprintf(log->format, sizeof log->format, "%s", format);
  find_label(&text, mark);
  note_other_forms(&text, format);
  return text;
}

bool gkg_smi_text_next(GkgSmiText *text) {
  if (gkg_smi_text_status(text) != GKG_OK || text->rest.at == text->rest.end) {
    return false;
  }
  const char *start = text->rest.at;
  const char *end = take_line(&text->rest);
  text->number = text->rest.line;
  text->unterminated = end == text->rest.end;
  text->line = gkg_smi_text_copy(text, start, (size_t)(end - start));
  if (!text->line) {
    return false;
  }
  clean_line(start, end, text->line);
  char *first = text->line + strspn(text->line, " ");
  if (text->label && *text->label && gkg_text_starts(first, text->label)) {
    text->line = first + strlen(text->label);
    text->line += *text->line == ' ';
  }
  return true;
}

GkgStatus gkg_smi_text_status(const GkgSmiText *text) {
  return text->log->out->status;
}

void gkg_smi_text_fail(GkgSmiText *text, const char *help, const char *format,
                       ...) {
  va_list arguments;
  va_start(arguments, format);
  gkg_reading_vrefuse(text->log->out, text->number, help, format, arguments);
  va_end(arguments);
}

void gkg_smi_text_note(GkgSmiText *text, const char *message) {
  if (gkg_smi_text_status(text) == GKG_OK) {
    gkg_emit_note(text->log->out, "%s:%u: %s", text->log->input->name,
                  text->number, message);
  }
}

void gkg_smi_text_note_open_end(GkgSmiText *text) {
  if (text->unterminated) {
    gkg_smi_text_note(
        text,
        "the last line has no line end, so its last value may be cut short");
  }
}

void gkg_smi_text_note_mig_unknown(GkgSmiText *text, const char *remedy) {
  const GkgSmiLog *log = text->log;
  const GkgXml *card =
      log->latest.cards.count ? log->latest.cards.items[0].element : NULL;
  if (gkg_smi_text_status(text) == GKG_OK &&
      gkg_xml_find(card, "fb_memory_usage") &&
      !gkg_xml_find(card, "mig_mode") && !gkg_xml_find(card, "mig_devices")) {
    gkg_emit_note(
        log->out,
        "%s: MIG mode is not given, so each GPU is taken as undivided; %s",
        log->input->name, remedy);
  }
}

void gkg_smi_text_cut_short(GkgSmiText *text) {
  text->root = NULL;
  if (text->log->count > 0) {
    gkg_smi_text_note(text, "the last report is cut short; skipped");
  } else {
    gkg_smi_text_fail(text, "save the whole report again; " GKG_SMI_HOW_TO_SAVE,
                      "the report is cut short");
  }
}

char *gkg_smi_text_copy(GkgSmiText *text, const char *from, size_t length) {
  return gkg_reading_allocated(text->log->out,
                               gkg_arena_copy(&text->log->arena, from, length));
}

static GkgXml *new_element(GkgSmiText *text, const char *name,
                           const char *value) {
  GkgXml *element = gkg_reading_allocated(
      text->log->out, GKG_NEW(&text->log->arena, GkgXml, 1));
  if (element) {
    *element = (GkgXml){.name = name, .text = value, .line = text->number};
  }
  return element;
}

GkgXml *gkg_smi_text_root(GkgSmiText *text) {
  if (!text->root) {
    text->root = new_element(text, "nvidia_smi_log", "");
  }
  return text->root;
}

bool gkg_smi_text_take_complaint(GkgSmiText *text) {
  if (!strstr(text->line, GKG_SMI_NO_HANDLE)) {
    return false;
  }
  gkg_smi_add(text, gkg_smi_text_root(text), "complaint", text->line);
  return true;
}

void gkg_smi_text_finish(GkgSmiText *text) {
  if (text->root && gkg_smi_text_status(text) == GKG_OK) {
    text->log->out->status = gkg_smi_log_add(text->log, text->root);
  }
  text->root = NULL;
}

void gkg_smi_text_name_view(GkgSmiText *text, uint32_t names) {
  char *format = text->log->format;
  const size_t length = strlen(format);
  snprintf(format + length, sizeof text->log->format - length, "-%08x", names);
}

// FNV-1a. Stores keep the result, so it must not change.
uint32_t gkg_smi_name_code(const char *name) {
  uint32_t code = 2166136261U;
  for (; *name; ++name) {
    code = (code ^ (unsigned char)*name) * 16777619U;
  }
  return code;
}

// No section of a real report is near this, and it keeps appending cheap.
enum { CHILD_LIMIT = 8192 };

GkgXml *gkg_smi_add(GkgSmiText *text, GkgXml *parent, const char *name,
                    const char *value) {
  GkgXml *child =
      parent && name && value ? new_element(text, name, value) : NULL;
  if (!child) {
    return NULL;
  }
  size_t count = 0;
  GkgXml **end = &parent->first_child;
  for (; *end; end = &(*end)->next) {
    ++count;
  }
  if (count == CHILD_LIMIT) {
    gkg_smi_text_fail(text, GKG_SMI_HOW_TO_SAVE,
                      "more than %d entries in one section", CHILD_LIMIT);
    return NULL;
  }
  child->parent = parent;
  *end = child;
  return child;
}

GkgXml *gkg_smi_put(GkgSmiText *text, GkgXml *parent, const char *path,
                    const char *value) {
  while (parent && *path) {
    const size_t length = strcspn(path, "/");
    GkgXml *child = parent->first_child;
    while (child &&
           (strncmp(child->name, path, length) != 0 || child->name[length])) {
      child = child->next;
    }
    parent = child ? child
                   : gkg_smi_add(text, parent,
                                 gkg_smi_text_copy(text, path, length), "");
    path += length + (path[length] == '/');
  }
  if (parent && value) {
    parent->text = value;
    parent->line = text->number;
  }
  return parent;
}

char *gkg_smi_word(char **rest) {
  char *word = *rest + strspn(*rest, " \t");
  *rest = word + strcspn(word, " \t");
  if (**rest) {
    *(*rest)++ = '\0';
  }
  return word;
}

bool gkg_smi_is_count(const char *text) {
  return gkg_reading_is_digits(text, 9);
}
