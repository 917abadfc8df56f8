#include "jobs/kernel.h"

#include "base/ascii.h"
#include "jobs/read.h"

#include <inttypes.h>

GkgStatus gkg_extents_parse(const char *text, uint64_t most, GkgJobValue *value,
                            GkgError *error) {
  const char *at = text;
  value->number = 1;
  for (size_t axis = 0; axis < GKG_AXES; ++axis) {
    const size_t digits = strspn(at, "0123456789");
    const uint64_t size = digits ? strtoull(at, NULL, 10) : 0;
    if (!size || size > most / value->number) {
      break;
    }
    value->extents[axis] = size;
    value->number *= size;
    at += digits + strspn(at + digits, " ");
    if (!*at) {
      return GKG_OK;
    }
    if (*at != 'x' && *at != 'X') {
      break;
    }
    at += 1 + strspn(at + 1, " ");
  }
  gkg_error_set(error, GKG_BAD_INPUT,
                "\"%.80s\" is not a number of work-items from 1 to %" PRIu64,
                text, most);
  gkg_error_help(error, "give up to three whole numbers, such as 256 or 16x16");
  return GKG_BAD_INPUT;
}

GkgStatus gkg_job_validate_kernel(const GkgJob *job, GkgError *error) {
  if (gkg_job_find(job, GKG_JOB_KERNEL)) {
    return GKG_OK;
  }
  for (int option = GKG_JOB_KERNEL_NAME; option <= GKG_JOB_GLOBAL_SIZE;
       ++option) {
    GKG_TRY(gkg_job_refuse(
        job, option, "applies to a kernel, and no --kernel is given", error));
  }
  return GKG_OK;
}

GkgStatus gkg_job_keep_build(void *job, const GkgStatement *statement,
                             GkgError *error) {
  GkgJob *owner = job;
  GkgStatement copy;
  GKG_TRY(gkg_job_copy_statement(owner, statement, &copy, error));
  const char *call = statement->call ? statement->call : "";
  copy.call = gkg_arena_copy(&owner->arena, call, strlen(call));
  return copy.call ? GKG_PUSH(owner->kernel.builds, error, copy)
                   : GKG_OUT_OF_MEMORY(error);
}

static void emit_extents(const GkgSetting *setting, const char *iri,
                         const char *const properties[GKG_AXES],
                         GkgEmitter *out) {
  out->line = setting->line;
  out->call = setting->flag;
  for (size_t axis = 0; axis < GKG_AXES; ++axis) {
    const uint64_t size = setting->value.extents[axis];
    gkg_emit_integer(out, iri, properties[axis], size ? size : 1);
  }
}

static GkgNode rebase(GkgNode node, const char *iri, GkgBuffer *room) {
  if (node.kind != GKG_IRI || !gkg_text_starts(node.text, GKG_BUILD_SUBJECT)) {
    return node;
  }
  gkg_buffer_truncate(room, 0);
  gkg_buffer_printf(room, "%s%s", iri, node.text + strlen(GKG_BUILD_SUBJECT));
  return gkg_node_iri(gkg_buffer_text(room));
}

static void emit_builds(const GkgJob *job, const char *iri, GkgEmitter *out) {
  GkgBuffer subject = {0};
  GkgBuffer object = {0};
  out->line = 0;
  for (size_t i = 0; i < job->kernel.builds.count; ++i) {
    const GkgStatement *fact = &job->kernel.builds.items[i];
    out->call = fact->call;
    gkg_emit(out, rebase(fact->subject, iri, &subject).text,
             fact->predicate.text, rebase(fact->object, iri, &object));
  }
  if (subject.failed || object.failed) {
    out->status = GKG_OUT_OF_MEMORY(out->error);
  }
  gkg_buffer_free(&subject);
  gkg_buffer_free(&object);
}

void gkg_job_emit_kernel(const GkgJob *job, const char *iri, GkgEmitter *out) {
  static const char *const range[] = {GPU("rangeX"), GPU("rangeY"),
                                      GPU("rangeZ")};
  static const char *const stated[] = {GPU("statedGroupX"), GPU("statedGroupY"),
                                       GPU("statedGroupZ")};
  const GkgSetting *kernel = gkg_job_find(job, GKG_JOB_KERNEL);
  const GkgSetting *global = gkg_job_find(job, GKG_JOB_GLOBAL_SIZE);
  const GkgSetting *group = gkg_job_find(job, GKG_JOB_WORK_GROUP);
  if (!kernel) {
    return;
  }
  if (job->kernel.digest) {
    out->line = kernel->line;
    out->call = kernel->flag;
    gkg_emit_text(out, iri, GPU("kernelDigest"), job->kernel.digest);
  }
  if (global) {
    emit_extents(global, iri, range, out);
  }
  if (group && group->value.extents[1]) {
    emit_extents(group, iri, stated, out);
  }
  emit_builds(job, iri, out);
}
