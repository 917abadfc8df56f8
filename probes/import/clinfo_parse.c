// Two unrelated programs are called clinfo. AMD's writes "Label: value". The
// one in Linux distributions writes two columns, with OpenCL's own names under
// --raw, or JSON that is not always valid and so is scanned, not parsed.
#include "base/caseless.h"
#include "import/clinfo.h"

#include <string.h>

enum { MOST_DEVICES = 1024 };

static const char *const spellings[GKG_CLINFO_FIELDS][3] = {
    {"CL_DEVICE_NAME", "Device Name", "Name"},
    {"CL_DEVICE_BOARD_NAME_AMD", "Device Board Name (AMD)", "Board name"},
    {"CL_DEVICE_TYPE", "Device Type"},
    {"CL_DEVICE_VENDOR", "Device Vendor", "Vendor"},
    {"CL_DEVICE_VENDOR_ID", "Device Vendor ID", "Vendor ID"},
    {"CL_DRIVER_VERSION", "Driver Version"},
    {"CL_DEVICE_UUID_KHR", "Device UUID"},
    {"CL_DEVICE_PCI_BUS_INFO_KHR", "Device PCI bus info (KHR)"},
    {"Device Topology (NV)"},
    {"CL_DEVICE_TOPOLOGY_AMD", "Device Topology (AMD)", "Device Topology"},
    {"CL_DEVICE_PCI_DOMAIN_ID_NV"},
    {"CL_DEVICE_PCI_BUS_ID_NV"},
    {"CL_DEVICE_PCI_SLOT_ID_NV"},
    {"Compute Capability (NV)", "NVIDIA Compute Capability"},
    {"CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV"},
    {"CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV"},
    {"CL_DEVICE_MAX_COMPUTE_UNITS", "Max compute units"},
    {"CL_DEVICE_MAX_CLOCK_FREQUENCY", "Max clock frequency"},
    {"CL_DEVICE_GLOBAL_MEM_SIZE", "Global memory size"},
    {"CL_DEVICE_GLOBAL_FREE_MEMORY_AMD", "Global free memory (AMD)"},
    {"CL_DEVICE_MAX_MEM_ALLOC_SIZE", "Max memory allocation"},
    {"CL_DEVICE_LOCAL_MEM_SIZE", "Local memory size"},
    {"CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE", "Max constant buffer size",
     "Constant buffer size"},
    {"CL_DEVICE_MAX_WORK_GROUP_SIZE", "Max work group size"},
    {"CL_DEVICE_AVAILABLE", "Device Available", "Available"},
    {"CL_DEVICE_EXTENSIONS", "Device Extensions", "Extensions"},
};

typedef struct {
  GkgTool *tool;
  GkgClinfo *listing;
  size_t platforms;          // Those whose devices have begun.
  size_t found;              // The devices of the last of them.
  size_t promised_platforms; // As the text says.
  size_t promised_devices;
  bool headed;
  bool skipping; // Offline devices, or the loader's own tests.
} Parser;

static const char *find_json(const char *text, size_t length) {
  static const char key[] = "\"CL_PLATFORM_NAME\"";
  const char *start = memmem(text, length, "\"platforms\"", 11);
  return start && (memmem(text, length, key, sizeof key - 1) ||
                   memmem(text, length, "\"icd_loader\"", 12))
             ? start
             : NULL;
}

bool gkg_clinfo_recognise(const char *text, size_t length) {
  return gkg_tool_has_line(text, length, "Number of platforms") ||
         gkg_tool_has_line(text, length, "#PLATFORMS") ||
         gkg_tool_has_line(text, length, "Platform #0: ") ||
         gkg_tool_has_line(text, length, "Platform Name") ||
         find_json(text, length);
}

static bool is_either(const char *key, const char *raw, const char *label) {
  return strcmp(key, raw) == 0 || gkg_caseless_compare(key, label) == 0;
}

static GkgClinfoField find_field(const char *key) {
  for (GkgClinfoField field = 0; field < GKG_CLINFO_FIELDS; ++field) {
    for (size_t i = 0; i < 3 && spellings[field][i]; ++i) {
      if (gkg_caseless_compare(key, spellings[field][i]) == 0) {
        return field;
      }
    }
  }
  return GKG_CLINFO_FIELDS;
}

static GkgClinfoDevice *current_device(const Parser *parser) {
  GkgClinfo *listing = parser->listing;
  return parser->found ? &listing->devices.items[listing->devices.count - 1]
                       : NULL;
}

static void start_device(Parser *parser) {
  GkgTool *tool = parser->tool;
  const GkgClinfoDevice device = {parser->platforms - 1, parser->found,
                                  tool->out->line};
  if (parser->listing->devices.count == MOST_DEVICES) {
    gkg_tool_refuse(tool, "more than %d devices are listed", MOST_DEVICES);
  } else if (gkg_reading_check(tool->out, GKG_PUSH(parser->listing->devices,
                                                   tool->out->error, device))) {
    ++parser->found;
  }
}

// A query that failed leaves <where: error N>.
static void keep(Parser *parser, const char *key, const char *text) {
  GkgTool *tool = parser->tool;
  GkgClinfo *listing = parser->listing;
  GkgClinfoDevice *device = current_device(parser);
  const GkgClinfoField field = find_field(key);
  GkgClinfoValues *list =
      is_either(key, "CL_PLATFORM_NAME", "Platform Name") ? &listing->names
      : is_either(key, "CL_PLATFORM_VERSION", "Platform Version")
          ? &listing->versions
          : NULL;
  if (!list && (!device || field == GKG_CLINFO_FIELDS)) {
    return;
  }
  const GkgClinfoValue value = {
      *text && *text != '<' ? gkg_tool_copy(tool, text, strlen(text)) : NULL,
      tool->out->line};
  if (list) {
    gkg_reading_check(tool->out, GKG_PUSH(*list, tool->out->error, value));
  } else if (!device->values[field].line) {
    device->values[field] = value;
    device->reached_extensions |= field == GKG_CLINFO_EXTENSIONS;
  }
}

static void check_platform(Parser *parser) {
  const GkgClinfoDevice *device = current_device(parser);
  if (parser->found != parser->promised_devices) {
    gkg_tool_refuse(parser->tool,
                    "a platform has %zu devices, but %zu are described; the "
                    "output is cut short or edited",
                    parser->promised_devices, parser->found);
  } else if (device && !device->reached_extensions) {
    gkg_tool_refuse(parser->tool,
                    "the device on line %u is cut short before its extensions",
                    device->line);
  }
}

static void read_pair(Parser *parser, const char *key, const char *value,
                      bool amd) {
  if (is_either(key, "#PLATFORMS", "Number of platforms")) {
    if (parser->headed) {
      gkg_tool_refuse(parser->tool, "a second clinfo output starts here; give "
                                    "each host its own file");
    }
    parser->headed = true;
    parser->promised_platforms = strtoul(value, NULL, 10);
  } else if (is_either(key, "#DEVICES", "Number of devices")) {
    check_platform(parser);
    ++parser->platforms;
    parser->promised_devices = strtoul(value, NULL, 10);
    parser->found = 0;
    parser->skipping = false;
  } else if (is_either(key, "#OFFDEVICES", "Number of offline devices (AMD)") ||
             strcmp(key, "NULL platform behavior") == 0) {
    parser->skipping = true;
  } else if (!parser->skipping) {
    if (parser->platforms &&
        find_field(key) == (amd ? GKG_CLINFO_TYPE : GKG_CLINFO_NAME)) {
      start_device(parser);
    }
    keep(parser, key, value);
  }
}

// A list of extensions that may not be whole would make a device lack things.
static void doubt_extensions(Parser *parser, GkgClinfoValue *extensions) {
  gkg_emit_note(parser->tool->out,
                "%s:%u: the extensions may be wrapped or cut short, so they "
                "are skipped",
                parser->tool->input->name, extensions->line);
  extensions->text = NULL;
}

static void read_line(Parser *parser, char *line) {
  GkgTool *tool = parser->tool;
  if (*line == '[' && strchr(line, ']')) { // --raw: [PLATFORM/DEVICE]
    line = strchr(line, ']') + 1;
    line += strspn(line, " \t");
  }
  char *end = line;
  while (*end && *end != ':' && *end != '\t' && !gkg_text_starts(end, "  ")) {
    ++end;
  }
  const bool amd = *end == ':';
  const char *value = end + amd + strspn(end + amd, " \t");
  *end = '\0';
  read_pair(parser, line, value, amd);
  GkgClinfoDevice *device = current_device(parser);
  GkgClinfoValue *list = device ? &device->values[GKG_CLINFO_EXTENSIONS] : NULL;
  if (list && list->text &&
      ((list->line == tool->out->line && !tool->line_ended) ||
       (list->line + 1 == tool->out->line && !*value && strstr(line, "cl_")))) {
    doubt_extensions(parser, list);
  }
}

static void parse_text(Parser *parser) {
  for (char *line = NULL; (line = gkg_tool_next_line(parser->tool));) {
    read_line(parser, line);
  }
  check_platform(parser);
  if (parser->platforms < parser->promised_platforms) {
    gkg_tool_refuse(parser->tool,
                    "there are %zu platforms, but devices are listed for %zu; "
                    "the output is cut short or edited",
                    parser->promised_platforms, parser->platforms);
  }
}

// Moves past the string whose opening quote is at `at`.
static char *skip_string(char *at) {
  for (++at; *at && *at != '"' && *at != '\n'; ++at) {
    at += *at == '\\' && at[1];
  }
  return at + (*at == '"');
}

// A list stands for its first item, and an object for its own text.
static void read_member(Parser *parser, const char *key, char *value) {
  GkgTool *tool = parser->tool;
  if (strcmp(key, "online") == 0 || strcmp(key, "offline") == 0) {
    parser->skipping = key[1] == 'f';
    parser->platforms += !parser->skipping;
    parser->found = 0;
  } else if (strcmp(key, "platforms") == 0) {
    if (parser->headed) {
      read_pair(parser, "#PLATFORMS", "", false);
    }
    parser->headed = true;
  } else if (gkg_text_starts(key, "CL_")) {
    value += *value == '[' ? strspn(value, "[ \n") : 0;
    const char *end = *value == '"'   ? skip_string(value) - 1
                      : *value == '{' ? value + 1 + strcspn(value + 1, "{}")
                                      : value + strcspn(value, "\" ,]}\n");
    value += *value == '"';
    keep(parser, key,
         gkg_tool_copy(tool, value, end > value ? (size_t)(end - value) : 0));
  }
}

static void scan_json(Parser *parser, char *at) {
  GkgEmitter *out = parser->tool->out;
  long depth = 0;
  bool in_list = false; // The last token was [ or a comma,
  bool fresh = false;   // or the brace after one.
  for (out->line = 1; *at && out->status == GKG_OK; ++at) {
    out->line += *at == '\n';
    if (*at == '"') {
      char *end = skip_string(at);
      char *colon = end + strspn(end, " \t");
      char key[64];
      snprintf(key, sizeof key, "%.*s",
               end - at > 2 && end - at < 64 ? (int)(end - at - 2) : 0, at + 1);
      if (fresh && !parser->skipping && parser->platforms &&
          gkg_text_starts(key, "CL_") && !gkg_text_starts(key, "CL_PLATFORM")) {
        start_device(parser);
      }
      if (*colon == ':') {
        read_member(parser, key, colon + 1 + strspn(colon + 1, " \t"));
      }
      at = end - 1;
    }
    if (!strchr(" \t\n", *at)) {
      depth += (*at == '{') - (*at == '}');
      fresh = in_list && *at == '{';
      in_list = *at == '[' || *at == ',' || *at == '}';
    }
  }
  if (depth > 0) {
    --out->line;
    gkg_tool_refuse(parser->tool, "clinfo's JSON is cut short");
  }
}

static void parse_json(Parser *parser) {
  GkgTool *tool = parser->tool;
  GkgBuffer text = {0};
  gkg_tool_take_lines(tool, &text);
  if (text.data && tool->out->status == GKG_OK) {
    scan_json(parser, text.data);
  }
  gkg_buffer_free(&text);
}

void gkg_clinfo_parse(GkgTool *tool, GkgClinfo *listing) {
  Parser parser = {tool, listing};
  if (find_json(tool->input->text, tool->input->length)) {
    parse_json(&parser);
  } else {
    parse_text(&parser);
  }
  if (listing->devices.count == 0) {
    tool->out->line = 0;
    gkg_tool_refuse(tool, parser.headed
                              ? "clinfo found no device; check that the GPU's "
                                "OpenCL driver is installed"
                              : "this part of clinfo's output describes no "
                                "device");
  }
}
