#include "import/tool.h"

#include "base/hash.h"
#include "base/print.h"
#include "common/paste.h"
#include "common/report.h"

GkgStatus gkg_tool_finish(GkgTool *tool) {
  gkg_buffer_free(&tool->line);
  gkg_arena_free(&tool->arena);
  return tool->out->status;
}

void gkg_tool_refuse(GkgTool *tool, const char *format, ...) {
  char help[sizeof tool->out->error->help];
  snprintf(help, sizeof help, "on the GPU host, run: %s", tool->command);
  va_list arguments;
  va_start(arguments, format);
  gkg_reading_vrefuse(tool->out, tool->out->line, help, format, arguments);
  va_end(arguments);
}

static void add_plainly(GkgBuffer *line, const char *at, const char *end) {
  while (at < end) {
    const size_t control = gkg_paste_control_length(at, end);
    const size_t space = gkg_paste_no_break_length(at, end);
    if (space) {
      gkg_buffer_add_char(line, ' ');
    } else if (!control && *at) { // A crash leaves runs of NUL in a log.
      gkg_buffer_add_char(line, *at);
    }
    at += control || space ? control + space : 1;
  }
}

char *gkg_tool_next_line(GkgTool *tool) {
  const char *start = tool->input->text + tool->offset;
  const char *limit = tool->input->text + tool->input->length;
  if (start == limit || tool->out->status != GKG_OK) {
    return NULL;
  }
  const char *next = start;
  const char *end = gkg_reading_take_line(&next, limit);
  GkgBuffer *line = &tool->line;
  gkg_buffer_truncate(line, 0);
  gkg_buffer_add_char(line, ' ');
  add_plainly(line, start, end);
  if (!gkg_reading_check(tool->out,
                         gkg_buffer_status(line, tool->out->error))) {
    return NULL;
  }
  while (line->length && strchr(" \t", line->data[line->length - 1])) {
    gkg_buffer_truncate(line, line->length - 1);
  }
  tool->line_ended = end < limit;
  tool->out->line = tool->offset ? tool->out->line + 1 : 1;
  tool->offset = (size_t)(next - tool->input->text);
  return line->data + strspn(line->data, " \t");
}

void gkg_tool_take_lines(GkgTool *tool, GkgBuffer *text) {
  while (gkg_tool_next_line(tool)) {
    gkg_buffer_printf(text, "%s\n", tool->line.data + (tool->line.length > 0));
  }
  gkg_reading_check(tool->out, gkg_buffer_status(text, tool->out->error));
}

bool gkg_tool_has_line(const char *text, size_t length, const char *start) {
  const char *end = text + length;
  for (const char *at = text;
       (at = memmem(at, (size_t)(end - at), start, strlen(start))); ++at) {
    const char *before = at;
    while (before > text && strchr(" \t\xc2\xa0", before[-1])) {
      --before;
    }
    if (before == text || before[-1] == '\n' || before[-1] == '\r') {
      return true;
    }
  }
  return false;
}

const char *gkg_tool_copy(GkgTool *tool, const char *text, size_t length) {
  const char *copy = gkg_reading_allocated(
      tool->out, gkg_arena_copy(&tool->arena, text, length));
  return copy ? copy : "";
}

const char *gkg_tool_format(GkgTool *tool, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  char *text = gkg_arena_vprintf(&tool->arena, format, arguments);
  va_end(arguments);
  return gkg_reading_allocated(tool->out, text) ? text : "";
}

const char *gkg_tool_name(GkgTool *tool, const char *kind, const char *host,
                          const char *key) {
  return gkg_reading_name(tool->out, &tool->arena, kind, host, key);
}

uint32_t gkg_tool_number_pair(GkgTool *tool, GkgTuples *seen, const char *first,
                              const char *second) {
  const uint64_t one = gkg_hash_bytes(first, strlen(first), 0);
  const uint64_t other = gkg_hash_bytes(second, strlen(second), one);
  const uint32_t tuple[GKG_TOOL_PAIR] = {(uint32_t)one, (uint32_t)(one >> 32),
                                         (uint32_t)other,
                                         (uint32_t)(other >> 32)};
  uint32_t position = GKG_NOT_FOUND;
  return gkg_reading_check(tool->out, gkg_tuples_add(seen, tuple, &position,
                                                     tool->out->error))
             ? position
             : GKG_NOT_FOUND;
}

const char *gkg_tool_host(GkgTool *tool, const char *named) {
  const char *host = *named ? named : tool->input->host;
  if (host && *host) {
    return host;
  }
  gkg_reading_refuse(tool->out, 0, "put --host NAME before the report",
                     "this report names no host");
  return "";
}

void gkg_tool_emit_host(GkgTool *tool, const char *host, const int64_t *time) {
  const char *iri = gkg_tool_name(tool, "host", host, NULL);
  gkg_emit_type(tool->out, iri, GPU("Host"));
  gkg_emit_text(tool->out, iri, GPU("hostName"), host);
  // None of these tools says how many devices an option or a job hides.
  gkg_emit_report(tool->out, &(GkgReportHead){host, tool->format, GKG_REPORTED,
                                              false, time, time ? *time : 0});
}

const char *gkg_tool_emit_device(GkgTool *tool, const char *type,
                                 const char *host, const char *uuid,
                                 const char *address, const char *key) {
  GkgEmitter *out = tool->out;
  const char *identifier = *uuid ? uuid : address;
  const char *device =
      gkg_tool_name(tool, "device", host, *identifier ? identifier : key);
  gkg_emit_type(out, device, type);
  gkg_emit_iri(out, device, GPU("host"),
               gkg_tool_name(tool, "host", host, NULL));
  if (*uuid) {
    gkg_emit_text(out, device, GPU("uuid"), uuid);
  }
  if (*address) {
    gkg_emit_text(out, device, GPU("busAddress"), address);
  }
  return device;
}

const char *gkg_tool_emit_xid(GkgTool *tool, const char *host,
                              const char *device, const char *source,
                              uint32_t code) {
  const char *event = gkg_tool_name(
      tool, "xid", host,
      gkg_tool_format(tool, "%s:%s:%u", tool->format, source, code));
  gkg_emit_integer(tool->out, device, GPU("xid"), code);
  gkg_emit_iri(tool->out, device, GPU("xidEvent"), event);
  gkg_emit_type(tool->out, event, GPU("XidEvent"));
  gkg_emit_integer(tool->out, event, GPU("xidCode"), code);
  return event;
}
