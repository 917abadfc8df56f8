// Writes a plan for a person to read.
#include "join/phrase.h"
#include "join/step.h"

static void write_note(const GkgPhraser *writer, const GkgNote *note) {
  if (note->rows < 1) {
    gkg_buffer_printf(writer->out, "%12s", "<1");
  } else if (note->rows < 1e12) {
    gkg_buffer_printf(writer->out, "%12.0f", note->rows);
  } else {
    gkg_buffer_printf(writer->out, "%12.0e", note->rows);
  }
  gkg_buffer_printf(writer->out, "  %*s%s", (int)note->indent * 2, "",
                    note->verb);
  if (note->pattern) {
    gkg_buffer_add_text(writer->out, " ");
    if (note->pattern->kind == GKG_PATTERN_GRAPH) {
      gkg_phrase_slot(writer, note->pattern->slot);
    } else {
      gkg_phrase(writer, note->pattern);
    }
  }
  if (note->expr) {
    gkg_buffer_add_text(writer->out, " ");
    gkg_phrase_expr(writer, note->expr);
    gkg_buffer_add_text(writer->out, note->variables.count ? " as" : "");
  }
  for (size_t i = 0; i < note->variables.count; ++i) {
    gkg_buffer_add_text(writer->out, " ");
    gkg_phrase_slot(writer, (GkgSlot){GKG_ANY, note->variables.items[i]});
  }
  gkg_buffer_add_text(writer->out, "\n");
}

void gkg_plan_describe(const GkgPlan *plan, const char *const *variable_names,
                       GkgPrefixes prefixes, GkgBuffer *out) {
  const GkgPhraser writer = {plan->store->terms, variable_names, prefixes, NULL,
                             out};
  gkg_buffer_printf(out, "%12s  %s\n", "est. rows", "step");
  for (size_t i = 0; i < plan->notes.count; ++i) {
    write_note(&writer, &plan->notes.items[i]);
  }
}
