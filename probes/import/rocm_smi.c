// The output of `rocm-smi --json`.
#include "import/tool.h"

#include "base/caseless.h"
#include "common/document.h"
#include "common/quantity.h"
#include "import/cluster.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { MOST_CARDS = 1024 };

typedef struct {
  const GkgItem *item;
  uint32_t index;
  char uuid[GKG_UUID_SIZE];
  char address[GKG_PCI_SIZE];
  bool shares_uuid, shares_address;
} Card;

typedef GKG_VECTOR(Card) Cards;

typedef struct {
  const char *property;
  const char *unit;
  bool decimal;
  double most;
  const char *names[4]; // Best first.
} Reading;

static const Reading readings[] = {
    {GPU("utilisation"), "%", false, 100, {"GPU use", "Current GPU use"}},
    {GPU("memoryUtilisation"),
     "%",
     false,
     100,
     {"GPU Memory Read/Write Activity", "GPU memory use"}},
    {GPU("temperature"),
     "C",
     false,
     1000,
     {"Temperature (Sensor edge)", "Temperature (Sensor junction)",
      "Temperature (Sensor #1)", "Temperature"}},
    {GPU("powerDraw"),
     "W",
     true,
     60000,
     {"Average Graphics Package Power",
      "Current Socket Graphics Package Power"}},
    {GPU("powerLimit"), "W", true, 60000, {"Max Graphics Package Power"}},
    {GPU("numaNode"), "", false, 65535, {"(Topology) Numa Node"}},
};

// The brace that opens the report, whose first key is a card or "system".
static const char *find_opening(const char *text, size_t length) {
  const char *end = text + length;
  for (const char *at = text; (at = memchr(at, '{', (size_t)(end - at)));
       ++at) {
    const char *key = at + 1;
    while (key < end && *key && strchr(" \t\r\n\xc2\xa0", *key)) {
      ++key;
    }
    if (end - key > 8 &&
        ((memcmp(key, "\"card", 5) == 0 && key[5] >= '0' && key[5] <= '9') ||
         (memcmp(key, "\"system\"", 8) == 0 &&
          memmem(key, (size_t)(end - key), "\"Driver version\"", 16)))) {
      return at;
    }
    if (key < end && *key == '"') {
      return NULL; // It is some other JSON.
    }
  }
  return NULL;
}

bool gkg_rocm_recognise(const char *text, size_t length) {
  static const char title[] = "= ROCm System Management Interface =";
  return find_opening(text, length) ||
         memmem(text, length, title, sizeof title - 1);
}

// rocm-smi prints its warnings around the JSON. They are blanked, not cut, so
// that errors keep their lines.
static const GkgItem *parse(GkgTool *tool, GkgBuffer *text) {
  gkg_tool_take_lines(tool, text);
  if (tool->out->status != GKG_OK) {
    return NULL;
  }
  const char *opening = find_opening(gkg_buffer_text(text), text->length);
  tool->out->line = 0;
  if (!opening) {
    gkg_tool_refuse(tool, "this is rocm-smi's text; gpukg reads its JSON");
    return NULL;
  }
  char *at = text->data;
  for (; at < opening; ++at) {
    *at = *at == '\n' ? '\n' : ' ';
  }
  at += gkg_json_end(at, text->data + text->length) - at;
  if (find_opening(at, strlen(at))) {
    gkg_tool_refuse(tool, "this holds several rocm-smi reports, which name "
                          "neither host nor time; give each its own file");
    return NULL;
  }
  gkg_buffer_truncate(text, (size_t)(at - text->data));
  const GkgDocumentInput input = {text->data, text->length, tool->input->name,
                                  &tool->arena};
  const GkgItem *root = NULL;
  if (!gkg_reading_check(tool->out,
                         gkg_json_read(&input, &root, tool->out->error))) {
    gkg_error_help(tool->out->error, "save it again: %s", tool->command);
    return NULL;
  }
  return root;
}

// Releases differ in a key's case, and in whether its unit or a colon follows.
static bool is_key(const char *key, const char *name, const char *unit) {
  if (gkg_caseless_compare_n(key, name, strlen(name)) != 0) {
    return false;
  }
  char bracketed[8];
  const size_t length =
      (size_t)snprintf(bracketed, sizeof bracketed, " (%s)", unit);
  key += strlen(name);
  key += gkg_caseless_compare_n(key, bracketed, length) == 0 ? length : 0;
  return key[strspn(key, ": ")] == '\0';
}

// Finds a value that is known, and cites its line.
static const char *find(GkgTool *tool, const GkgItem *map, const char *name,
                        const char *unit) {
  for (const GkgItem *item = map ? map->first : NULL; item; item = item->next) {
    if (item->kind == GKG_ITEM_SCALAR && item->key && *item->text &&
        is_key(item->key, name, unit) && !gkg_text_starts(item->text, "N/A") &&
        gkg_caseless_compare(item->text, "unknown") != 0) {
      tool->out->line = item->line;
      return item->text;
    }
  }
  return NULL;
}

static bool find_number(GkgTool *tool, const Card *card, const char *name,
                        const char *unit, double *number) {
  const char *text = find(tool, card->item, name, unit);
  if (!text || !strpbrk(text, "0123456789")) {
    return false;
  }
  const char *rest = gkg_quantity_read_signed(text, number);
  if (rest &&
      (!*rest || gkg_caseless_compare(rest + strspn(rest, " "), unit) == 0)) {
    return *number >= 0 && *number < 0x1p53;
  }
  gkg_tool_refuse(tool, "%s holds \"%.60s\", which is not a number", name,
                  text);
  return false;
}

static void emit_reading(GkgTool *tool, const Card *card, const char *device,
                         const Reading *reading) {
  for (size_t i = 0; i < GKG_COUNT(reading->names) && reading->names[i]; ++i) {
    double value = 0;
    if (!find_number(tool, card, reading->names[i], reading->unit, &value) ||
        value > reading->most) {
      continue;
    }
    if (reading->decimal) {
      gkg_emit_decimal(tool->out, device, reading->property,
                       llround(value * 1000));
    } else {
      gkg_emit_integer(tool->out, device, reading->property,
                       (uint64_t)llround(value));
    }
    return;
  }
}

// Some releases print the last part in decimal: gfx9010 for gfx90a, and
// gfx11000 for gfx1100.
static const char *find_target(GkgTool *tool, const Card *card) {
  const char *text = find(tool, card->item, "GFX Version", "");
  if (!text || !gkg_text_starts(text, "gfx")) {
    return NULL;
  }
  const size_t digits = strspn(text + 3, "0123456789abcdef");
  const size_t usual = text[3] == '1' ? 4 : 3;
  if (digits == usual) {
    return gkg_tool_copy(tool, text, 3 + digits);
  }
  if (digits != usual + 1 || strspn(text + 3, "0123456789") != digits) {
    return NULL;
  }
  const unsigned long step = strtoul(text + 2 + usual, NULL, 10);
  return step < 16
             ? gkg_tool_format(tool, "%.*s%lx", (int)usual + 2, text, step)
             : NULL;
}

static void emit_memory(GkgTool *tool, const Card *card, const char *device) {
  GkgEmitter *out = tool->out;
  const char *mode = find(tool, card->item, "Compute Partition", "");
  double total = 0;
  double used = 0;
  double borrowed = 0;
  if (mode && strlen(mode) == 3 && strchr("DTQC", *mode)) {
    gkg_emit_note(out,
                  "%s:%u: %s is partitioned (%s), and the report does not say "
                  "what one partition may use, so its memory is unknown",
                  tool->input->name, out->line, card->item->key, mode);
    return;
  }
  if (!find_number(tool, card, "VRAM Total Memory", "B", &total) || total < 1) {
    gkg_emit_note(out, "%s:%u: no memory size for %s; add --showmeminfo vram",
                  tool->input->name, card->item->line, card->item->key);
    return;
  }
  gkg_emit_integer(out, device, GPU("memoryCapacity"), (uint64_t)total);
  if (find_number(tool, card, "VRAM Total Used Memory", "B", &used) &&
      used <= total) {
    gkg_emit_integer(out, device, GPU("usedMemory"), (uint64_t)used);
    gkg_emit_integer(out, device, GPU("freeMemory"), (uint64_t)(total - used));
  }
  if (total <= 0x1p32 &&
      find_number(tool, card, "GTT Total Memory", "B", &borrowed) &&
      borrowed > total) {
    gkg_emit_note(out,
                  "%s:%u: only the VRAM of %s counts; if it is an APU, `gpukg "
                  "probe` also finds what it borrows from the host",
                  tool->input->name, out->line, card->item->key);
  }
}

static void emit_card(GkgTool *tool, const Card *card, const char *host,
                      const GkgItem *system) {
  static const char *const names[] = {"Card Series", "Device Name"};
  GkgEmitter *out = tool->out;
  out->line = card->item->line;
  const char *device = gkg_tool_emit_device(
      tool, GPU("GPUDevice"), host, card->shares_uuid ? "" : card->uuid,
      card->shares_address ? "" : card->address,
      gkg_tool_format(tool, "index:%u", card->index));
  gkg_emit_text(out, device, GPU("vendor"), "AMD");
  gkg_emit_integer(out, device, GPU("deviceIndex"), card->index);
  const char *text = NULL;
  for (size_t i = 0; i < GKG_COUNT(names); ++i) {
    // A card that the PCI database lacks has its id here.
    text = find(tool, card->item, names[i], "");
    if (text && !gkg_text_starts(text, "0x")) {
      gkg_emit_text(out, device, GPU("model"), text);
      break;
    }
  }
  if ((text = find_target(tool, card))) {
    gkg_emit_text(out, device, GPU("gfxTarget"), text);
  }
  if ((text = find(tool, system, "Driver version", ""))) {
    gkg_emit_text(out, device, GPU("driverVersion"), text);
  }
  emit_memory(tool, card, device);
  for (size_t i = 0; i < GKG_COUNT(readings); ++i) {
    emit_reading(tool, card, device, &readings[i]);
  }
}

static void identify(GkgTool *tool, Card *card, Cards *earlier) {
  const char *text = find(tool, card->item, "Unique ID", "");
  char *end = NULL;
  const uint64_t serial = text ? strtoull(text, &end, 16) : 0;
  if (serial != 0 && serial != UINT64_MAX && !*end) {
    snprintf(card->uuid, sizeof card->uuid, "GPU-%016" PRIx64, serial);
  }
  text = find(tool, card->item, "PCI Bus", "");
  if (!text || !gkg_pci_parse(text, card->address)) {
    *card->address = '\0';
  }
  for (size_t i = 0; i < earlier->count; ++i) {
    Card *other = &earlier->items[i];
    if (strcmp(other->uuid, card->uuid) == 0) {
      other->shares_uuid = card->shares_uuid = true;
    }
    if (strcmp(other->address, card->address) == 0) {
      other->shares_address = card->shares_address = true;
    }
  }
}

static void find_cards(GkgTool *tool, const GkgItem *root, Cards *cards) {
  for (const GkgItem *item = root->first; item; item = item->next) {
    if (item->kind != GKG_ITEM_MAP || !gkg_text_starts(item->key, "card")) {
      continue;
    }
    Card card = {item, (uint32_t)strtoul(item->key + 4, NULL, 10)};
    if (cards->count == MOST_CARDS) {
      gkg_tool_refuse(tool, "more than %d cards are listed", MOST_CARDS);
      return;
    }
    identify(tool, &card, cards);
    gkg_reading_check(tool->out, GKG_PUSH(*cards, tool->out->error, card));
  }
  if (cards->count == 0) {
    gkg_tool_refuse(tool, "this rocm-smi report describes no card");
  }
}

GkgStatus gkg_rocm_read(const GkgReportInput *input, GkgEmitter *out) {
  GkgTool tool = {input, out, "rocm-smi",
                  "rocm-smi -a --showmeminfo all --json > \"$(hostname -s)"
                  ".json\""};
  GkgBuffer text = {0};
  Cards cards = {0};
  const GkgItem *root = parse(&tool, &text);
  if (root) {
    find_cards(&tool, root, &cards);
    const char *host = gkg_tool_host(&tool, "");
    out->line = root->line;
    gkg_tool_emit_host(&tool, host, NULL);
    if (cards.count > 1 && strstr(text.data, "Link type between")) {
      gkg_emit_note(out, "%s: the links between cards are skipped",
                    input->name);
    }
    for (size_t i = 0; i < cards.count; ++i) {
      emit_card(&tool, &cards.items[i], host, gkg_item_find(root, "system"));
    }
  }
  free(cards.items);
  gkg_buffer_free(&text);
  return gkg_tool_finish(&tool);
}
