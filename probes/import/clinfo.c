// Turns clinfo's listing into the facts that a live OpenCL probe would give.
#include "import/clinfo.h"

#include "base/caseless.h"
#include "common/opencl.h"

// One card can be seen through several platforms.
typedef struct View {
  const GkgClinfoDevice *device;
  GkgClTraits traits;
  bool gpu;
  char uuid[GKG_UUID_SIZE];
  char address[GKG_PCI_SIZE];
  bool guesses_domain;
  struct View *first; // The best view of its card, or NULL if it is left out.
  struct View *next;  // The next best.
} View;

typedef struct {
  GkgTool tool;
  GkgClinfo listing;
  View *views;
  const char *host;
} Clinfo;

static const struct {
  GkgClinfoField field;
  const char *property;
  uint64_t scale;
} amounts[] = {
    {GKG_CLINFO_UNITS, GPU("computeUnits"), 1},
    {GKG_CLINFO_CLOCK, GPU("clockMHz"), 1},
    {GKG_CLINFO_MEMORY, GPU("memoryCapacity"), 1},
    {GKG_CLINFO_FREE, GPU("freeMemory"), 1024},
    {GKG_CLINFO_BUFFER, GPU("largestAllocation"), 1},
    {GKG_CLINFO_LOCAL, GPU("localMemorySize"), 1},
    {GKG_CLINFO_CONSTANT, GPU("constantMemorySize"), 1},
    {GKG_CLINFO_GROUP, GPU("maxWorkGroupSize"), 1},
};

static const char *text_of(const View *view, GkgClinfoField field) {
  const char *text = view->device->values[field].text;
  return text ? text : "";
}

static const char *platform_text(const GkgClinfoValues *list, size_t platform) {
  return platform < list->count && list->items[platform].text
             ? list->items[platform].text
             : "";
}

// 0x10de, 10deh, or decimal in JSON.
static uint32_t read_vendor(const char *text) {
  return (uint32_t)strtoul(text, NULL, strchr(text, 'h') ? 16 : 0);
}

static void read_uuid(View *view) {
  uint8_t bytes[GKG_UUID_BYTES];
  const char *at = text_of(view, GKG_CLINFO_UUID);
  for (size_t i = 0; i < sizeof bytes; ++i, at += 2) {
    at += *at == '-';
    if (strspn(at, "0123456789abcdefABCDEF") < 2) {
      return;
    }
    bytes[i] = (uint8_t)strtoul((const char[]){at[0], at[1], '\0'}, NULL, 16);
  }
  if (!gkg_cl_uuid(bytes, view->traits.vendor, view->uuid)) {
    *view->uuid = '\0';
  }
}

// "PCI-E, [DOMAIN:]3b:00.0" or "PCI[ B#59, D#0, F#0 ]". Both programs print
// AMD's bus as a signed byte: ffffffc8, or -56.
static bool read_topology(View *view, GkgClinfoField field) {
  const char *at = text_of(view, field);
  const bool decimal = gkg_text_starts(at, "PCI[");
  if (!decimal && !gkg_text_starts(at, "PCI-E")) {
    return false;
  }
  uint32_t parts[5] = {0};
  size_t count = 1;
  while (count < GKG_COUNT(parts) &&
         (at = strpbrk(at, decimal ? "#" : " :."))) {
    char *end = NULL;
    parts[count++] = (uint32_t)strtoll(at + 1, &end, decimal ? 10 : 16);
    at = end;
  }
  view->guesses_domain = count == 4 || field == GKG_CLINFO_AMD_TOPOLOGY;
  return count >= 4 &&
         gkg_pci_format(parts[count - 4], parts[count - 3] & 0xff,
                        parts[count - 2], parts[count - 1], view->address);
}

static bool read_nvidia_slot(View *view) {
  const char *domain = text_of(view, GKG_CLINFO_NV_DOMAIN);
  const char *bus = text_of(view, GKG_CLINFO_NV_BUS);
  const char *text = text_of(view, GKG_CLINFO_NV_SLOT);
  const uint32_t slot = (uint32_t)strtoul(text, NULL, 10);
  view->guesses_domain = !*domain;
  return *bus && *text &&
         gkg_pci_format((uint32_t)strtoul(domain, NULL, 10),
                        (uint32_t)strtoul(bus, NULL, 10), slot >> 3, slot & 7,
                        view->address);
}

static View make_view(const GkgClinfo *listing, const GkgClinfoDevice *device) {
  View view = {device};
  const char *type = text_of(&view, GKG_CLINFO_TYPE);
  // A simulator claims every type, so CPU decides first.
  const bool cpu = strstr(type, "CPU");
  view.gpu = !cpu && strstr(type, "GPU");
  view.traits = (GkgClTraits){
      text_of(&view, GKG_CLINFO_EXTENSIONS),
      cpu ? 0 : read_vendor(text_of(&view, GKG_CLINFO_VENDOR_ID)), cpu,
      !cpu &&
          gkg_cl_is_layer(platform_text(&listing->names, device->platform))};
  read_uuid(&view);
  if (!read_topology(&view, GKG_CLINFO_PCI) &&
      !read_topology(&view, GKG_CLINFO_NV_TOPOLOGY) &&
      !read_nvidia_slot(&view) &&
      !read_topology(&view, GKG_CLINFO_AMD_TOPOLOGY)) {
    *view.address = '\0';
  }
  return view;
}

static bool share_platform(const View *left, const View *right) {
  return left->device->platform == right->device->platform;
}

// What one platform gives to two devices identifies neither.
static void forget_shared(View *views, size_t count) {
  for (size_t i = 0; i < count; ++i) {
    const View was = views[i];
    for (size_t j = i + 1; j < count && share_platform(&was, &views[j]); ++j) {
      if (strcmp(was.uuid, views[j].uuid) == 0) {
        *views[i].uuid = *views[j].uuid = '\0';
      }
      if (strcmp(was.address, views[j].address) == 0) {
        *views[i].address = *views[j].address = '\0';
      }
    }
  }
}

static bool are_one(const View *left, const View *right) {
  const bool guess = left->guesses_domain || right->guesses_domain;
  return (*left->uuid && strcmp(left->uuid, right->uuid) == 0) ||
         (*left->address && *right->address &&
          strcmp(guess ? strchr(left->address, ':') : left->address,
                 guess ? strchr(right->address, ':') : right->address) == 0);
}

// Counting a card twice would promise hardware that is not there.
static bool may_be_one(const View *left, const View *right) {
  return left->gpu && right->gpu &&
         left->traits.vendor == right->traits.vendor &&
         !(*left->address && *right->address) &&
         !(*left->uuid && *right->uuid && !right->traits.layered);
}

static void place(Clinfo *clinfo, View *view) {
  const View *rival = NULL;
  for (size_t i = 0; i < clinfo->listing.devices.count; ++i) {
    View *card = &clinfo->views[i];
    if (card->first != card || share_platform(card, view) ||
        card->traits.cpu != view->traits.cpu) {
      continue;
    }
    if (are_one(card, view)) {
      view->first = card;
      while (card->next) {
        card = card->next;
      }
      card->next = view;
      return;
    }
    rival = may_be_one(card, view) ? card : rival;
  }
  view->first = rival ? NULL : view;
  if (rival) {
    gkg_emit_note(clinfo->tool.out,
                  "%s:%u: no UUID or PCI address tells %s from the GPU on line "
                  "%u; it is left out, so that no card counts twice",
                  clinfo->tool.input->name, view->device->line,
                  text_of(view, GKG_CLINFO_NAME), rival->device->line);
  }
}

// The best view's text for `field`, whose line it cites; NULL if none has one.
static const char *find(GkgEmitter *out, const View *card,
                        GkgClinfoField field) {
  for (const View *view = card; view; view = view->next) {
    const GkgClinfoValue *value = &view->device->values[field];
    if (value->text) {
      out->line = value->line;
      return value->text;
    }
  }
  return NULL;
}

static const char *platform_key(Clinfo *clinfo, size_t platform) {
  const GkgClinfoValues *names = &clinfo->listing.names;
  char key[GKG_CL_KEY_SIZE];
  gkg_cl_platform_key(platform_text(names, platform), key);
  size_t namesakes = 0;
  for (size_t i = 0; i < platform; ++i) {
    namesakes +=
        strcmp(platform_text(names, i), platform_text(names, platform)) == 0;
  }
  return namesakes ? gkg_tool_format(&clinfo->tool, "opencl:%s.%zu", key,
                                     namesakes + 1)
                   : gkg_tool_format(&clinfo->tool, "opencl:%s", key);
}

static void emit_runtime(Clinfo *clinfo, const char *device, const View *view) {
  GkgTool *tool = &clinfo->tool;
  GkgEmitter *out = tool->out;
  const size_t platform = view->device->platform;
  const char *name = platform_text(&clinfo->listing.names, platform);
  const char *version = platform_text(&clinfo->listing.versions, platform);
  const char *runtime = gkg_tool_name(tool, "runtime", clinfo->host,
                                      platform_key(clinfo, platform));
  out->line = view->device->line;
  gkg_emit_iri(out, device, GPU("runtime"), runtime);
  gkg_emit_type(out, runtime, GPU("GPURuntime"));
  gkg_emit_text(out, runtime, GPU("runtimeName"), "OpenCL");
  if (*name) {
    out->line = clinfo->listing.names.items[platform].line;
    gkg_emit_text(out, runtime, GPU("platformName"), name);
  }
  if (*version) {
    const size_t length = gkg_cl_trim_version(&version);
    out->line = clinfo->listing.versions.items[platform].line;
    gkg_emit_text(out, runtime, GPU("runtimeVersion"),
                  gkg_tool_copy(tool, version, length));
  }
}

static bool any_supports(const View *card, size_t capability) {
  for (const View *view = card; view; view = view->next) {
    const char *relation = NULL;
    gkg_cl_capability(&view->traits, capability, &relation);
    if (relation && strcmp(relation, "supports") == 0) {
      return true;
    }
  }
  return false;
}

static void emit_extensions(GkgTool *tool, const char *device,
                            const View *view) {
  GkgEmitter *out = tool->out;
  if (!*view->traits.extensions) {
    return;
  }
  out->line = view->device->values[GKG_CLINFO_EXTENSIONS].line;
  gkg_emit_boolean(out, device, GPU("listsExtensions"), true);
  size_t length = 0;
  for (const char *word = view->traits.extensions;
       (word = gkg_cl_next_word(word, &length)); word += length) {
    gkg_emit_text(out, device, GPU("openclExtension"),
                  gkg_tool_copy(tool, word, length));
  }
  const char *name = NULL;
  const char *relation = NULL;
  for (size_t i = 0; (name = gkg_cl_capability(&view->traits, i, &relation));
       ++i) {
    if (relation &&
        (strcmp(relation, "lacks") != 0 || !any_supports(view->first, i))) {
      gkg_emit_iri(out, device, gkg_tool_format(tool, GPU("%s"), relation),
                   gkg_tool_format(tool, GPU("%s"), name));
    }
  }
}

// Zero is a driver's way to not know, except for free memory.
static void emit_amounts(GkgTool *tool, const char *device, const View *card) {
  for (size_t i = 0; i < GKG_COUNT(amounts); ++i) {
    const char *text = find(tool->out, card, amounts[i].field);
    if (!text || !strpbrk(text, "0123456789")) {
      continue;
    }
    char *end = NULL;
    const uint64_t amount = strtoull(text, &end, 10);
    if (end == text ||
        !(strchr(" \t", *end) || gkg_caseless_compare(end, "MHz") == 0)) {
      gkg_tool_refuse(tool, "\"%.60s\" is not a whole number", text);
    } else if (amount <= INT64_MAX / amounts[i].scale &&
               (amount || amounts[i].field == GKG_CLINFO_FREE)) {
      gkg_emit_integer(tool->out, device, amounts[i].property,
                       amount * amounts[i].scale);
    }
  }
}

static void emit_texts(GkgTool *tool, const char *device, const View *card) {
  GkgEmitter *out = tool->out;
  const char *text = find(out, card, GKG_CLINFO_BOARD);
  if (text || (text = find(out, card, GKG_CLINFO_NAME))) {
    gkg_emit_text(out, device, GPU("model"), text);
  }
  const char *vendor = gkg_cl_vendor_name(card->traits.vendor);
  if ((text = find(out, card, GKG_CLINFO_VENDOR)) || vendor) {
    gkg_emit_text(out, device, GPU("vendor"), vendor ? vendor : text);
  }
  if ((text = find(out, card, GKG_CLINFO_DRIVER))) {
    gkg_emit_text(out, device, GPU("driverVersion"), text);
  }
  if ((text = find(out, card, GKG_CLINFO_NAME)) && gkg_cl_target_length(text)) {
    gkg_emit_text(out, device, GPU("gfxTarget"),
                  gkg_tool_copy(tool, text, gkg_cl_target_length(text)));
  }
  const char *minor = find(out, card, GKG_CLINFO_MINOR);
  text = find(out, card, GKG_CLINFO_MAJOR);
  text = text && minor ? gkg_tool_format(tool, "%s.%s", text, minor)
                       : find(out, card, GKG_CLINFO_CAPABILITY);
  if (text && *text >= '1' && *text <= '9') {
    gkg_emit_text(out, device, GPU("computeCapability"), text);
  }
  text = find(out, card, GKG_CLINFO_AVAILABLE);
  if (text && (gkg_caseless_find(text, "false") ||
               gkg_caseless_compare(text, "No") == 0)) {
    gkg_emit_boolean(out, device, GPU("available"), false);
  }
}

static void emit_card(Clinfo *clinfo, const View *card) {
  GkgTool *tool = &clinfo->tool;
  const char *uuid = "";
  const char *address = "";
  for (const View *view = card; view; view = view->next) {
    uuid = *uuid ? uuid : view->uuid;
    address = *address ? address : view->address;
  }
  tool->out->line = card->device->line;
  const char *device = gkg_tool_emit_device(
      tool,
      card->traits.cpu ? GPU("CPUDevice")
      : card->gpu      ? GPU("GPUDevice")
                       : GPU("AcceleratorDevice"),
      clinfo->host, uuid, address,
      gkg_tool_format(tool, "%s:%zu",
                      platform_key(clinfo, card->device->platform),
                      card->device->index));
  emit_texts(tool, device, card);
  emit_amounts(tool, device, card);
  for (const View *view = card; view; view = view->next) {
    emit_runtime(clinfo, device, view);
    emit_extensions(tool, device, view);
  }
}

static void emit_listing(Clinfo *clinfo) {
  GkgTool *tool = &clinfo->tool;
  const size_t count = clinfo->listing.devices.count;
  View *views = clinfo->views = GKG_NEW(&tool->arena, View, count);
  if (!views) {
    gkg_reading_check(tool->out, GKG_OUT_OF_MEMORY(tool->out->error));
    return;
  }
  for (size_t i = 0; i < count; ++i) {
    views[i] = make_view(&clinfo->listing, &clinfo->listing.devices.items[i]);
  }
  forget_shared(views, count);
  for (int layered = 0; layered <= 1; ++layered) {
    for (size_t i = 0; i < count; ++i) {
      if (views[i].traits.layered == layered) {
        place(clinfo, &views[i]);
      }
    }
  }
  tool->out->line = 1;
  gkg_tool_emit_host(tool, clinfo->host, NULL);
  for (size_t i = 0; i < count; ++i) {
    if (views[i].first == &views[i]) {
      emit_card(clinfo, &views[i]);
    }
  }
}

GkgStatus gkg_clinfo_read(const GkgReportInput *input, GkgEmitter *out) {
  Clinfo clinfo = {{input, out, "clinfo", "clinfo > \"$(hostname -s).txt\""}};
  gkg_clinfo_parse(&clinfo.tool, &clinfo.listing);
  clinfo.host = gkg_tool_host(&clinfo.tool, "");
  if (out->status == GKG_OK) {
    emit_listing(&clinfo);
  }
  free(clinfo.listing.names.items);
  free(clinfo.listing.versions.items);
  free(clinfo.listing.devices.items);
  return gkg_tool_finish(&clinfo.tool);
}
