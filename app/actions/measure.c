#include "actions/measure.h"

#include "base/embedded.h"
#include "common/emit.h"
#include "io/read.h"

GKG_EMBEDDED(gkg_shipped_files);

static GkgStatus take_limit(void *context, const GkgStatement *statement,
                            GkgError *error) {
  GkgMeasurePlan *plan = context;
  const GkgNode *predicate = &statement->predicate;
  char name[128];
  char value[32];
  snprintf(name, sizeof name, "%.*s", (int)predicate->length, predicate->text);
  snprintf(value, sizeof value, "%.*s", (int)statement->object.length,
           statement->object.text);
  bool usable = true;
  if (strcmp(name, GPU("freeMemoryShare")) == 0) {
    usable = gkg_number_read(value, &plan->memory_share);
  } else if (strcmp(name, GPU("busyFrom")) == 0) {
    const size_t stem = sizeof GPU("") - 1;
    GkgBusySign *sign = &plan->busy[plan->busy_count];
    usable = plan->busy_count < GKG_MOST_BUSY_SIGNS &&
             statement->subject.length > stem &&
             gkg_number_read(value, &sign->from);
    if (usable) {
      snprintf(sign->reading, sizeof sign->reading, "%.*s",
               (int)(statement->subject.length - stem),
               statement->subject.text + stem);
      ++plan->busy_count;
    }
  }
  return usable ? GKG_OK
                : GKG_FAIL(error, GKG_BAD_INPUT, "cannot use the %s of %s",
                           name, value);
}

GkgStatus gkg_measure_plan_limits(GkgMeasurePlan *plan, GkgError *error) {
  const GkgSink sink = {take_limit, NULL, NULL, plan};
  for (const GkgEmbedded *file = gkg_shipped_files; file->path; ++file) {
    if (strcmp(file->path, "ontology/measurements.ttl") == 0) {
      const GkgRdfInput input = {file->text, file->length, file->path,
                                 "urn:gpukg:shipped", GKG_SYNTAX_TURTLE};
      GKG_TRY(gkg_rdf_read(&input, &sink, error));
    }
  }
  return GKG_OK;
}
