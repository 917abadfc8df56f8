// The output of `nvidia-smi -L`: names and UUIDs of cards and MIG slices.
#include "import/nvidia_smi_text.h"

#define UUID_START " (UUID: "

static const char *find_card(const char *line) {
  for (const char *at = line; (at = strstr(at, "GPU ")); ++at) {
    const size_t digits = strspn(at + 4, "0123456789");
    if (digits && digits < 5 && gkg_text_starts(at + 4 + digits, ": ")) {
      return at;
    }
  }
  return NULL;
}

static const char *find_mark(const char *line) {
  const char *card = find_card(line);
  return card && strstr(card, UUID_START) ? card : NULL;
}

bool gkg_smi_recognise_list(const char *text, size_t length) {
  return gkg_smi_has_mark(text, length, "(UUID:", SIZE_MAX, find_mark);
}

// Cuts "(UUID: ...)" off `entry`. NULL when it is not there whole.
static char *cut_uuid(char *entry) {
  char *start = strstr(entry, UUID_START);
  char *end = start ? strchr(start, ')') : NULL;
  if (!end) {
    return NULL;
  }
  *start = *end = '\0';
  return start + strlen(UUID_START);
}

// `entry` is "0: NAME".
static GkgXml *read_card(GkgSmiText *text, char *entry, const char *uuid) {
  const char *index = strsep(&entry, ":");
  GKG_XML_EACH(card, text->root) {
    const GkgXml *known = gkg_xml_find(card, "index");
    if (known && gkg_text_same(known->text, index)) {
      gkg_smi_text_finish(text);
      break;
    }
  }
  GkgXml *card = gkg_smi_add(text, gkg_smi_text_root(text), "gpu", "");
  gkg_smi_put(text, card, "index", index);
  gkg_smi_put(text, card, "product_name", gkg_reading_trim(entry));
  gkg_smi_put(text, card, "uuid", uuid);
  return card;
}

// `entry` is "1g.10gb Device 0:".
static void read_slice(GkgSmiText *text, GkgXml *card, char *entry,
                       const char *uuid) {
  entry[strcspn(entry, ":")] = '\0';
  GkgXml *slice = gkg_smi_add(
      text, gkg_smi_put(text, card, "mig_devices", NULL), "mig_device", "");
  gkg_smi_put(text, slice, "profile", gkg_smi_word(&entry));
  gkg_smi_word(&entry);
  gkg_smi_put(text, slice, "index", gkg_smi_word(&entry));
  gkg_smi_put(text, slice, "uuid", uuid);
}

static GkgStatus parse(GkgSmiLog *log) {
  GkgSmiText text = gkg_smi_text_open(log, "nvidia-smi-list", find_mark);
  GkgXml *card = NULL;
  while (gkg_smi_text_next(&text)) {
    if (gkg_smi_text_take_complaint(&text)) {
      continue;
    }
    const char *found = find_card(text.line);
    char *entry =
        found ? text.line + (found - text.line) : strstr(text.line, "MIG ");
    const char *uuid = entry ? cut_uuid(entry) : NULL;
    if (uuid && found) {
      card = read_card(&text, entry + 4, uuid);
    } else if (uuid) {
      read_slice(&text, card, entry + 4, uuid);
    } else if (entry && (text.unterminated || strstr(entry, "(UUID"))) {
      gkg_smi_text_cut_short(&text);
      card = NULL;
    }
  }
  gkg_smi_text_finish(&text);
  if (gkg_smi_text_status(&text) == GKG_OK) {
    gkg_emit_note(
        log->out,
        "%s: nvidia-smi -L gives no memory or health; nvidia-smi -q -x does",
        log->input->name);
  }
  return gkg_smi_text_status(&text);
}

GkgStatus gkg_smi_read_list(const GkgReportInput *input, GkgEmitter *out) {
  return gkg_smi_read_with(input, out, parse);
}
