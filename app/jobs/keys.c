// Jobs in YAML and JSON.
#include "base/caseless.h"
#include "common/document.h"
#include "jobs/read.h"

#include <string.h>

static GkgStatus refuse(const GkgJob *job, uint32_t line, const char *message,
                        GkgError *error) {
  gkg_error_set(error, GKG_BAD_INPUT, "%s", message);
  gkg_error_at(error, job->file.name, line);
  gkg_error_help(error, "give the job's needs as flags, or in a file with "
                        "lines such as `memory: 24GiB` and `gpus: 2`");
  return GKG_BAD_INPUT;
}

static GkgStatus read_value(GkgJob *job, GkgJobOptionId option,
                            const GkgItem *item, GkgError *error) {
  const GkgJobOption *row = &gkg_job_option_table[option];
  if (item->kind == GKG_ITEM_SCALAR) {
    const GkgSetting origin = {.option = option, .line = item->line};
    return gkg_job_parse(job, &job->file.settings, origin, row->name,
                         item->text, error);
  }
  gkg_error_set(error, GKG_BAD_INPUT,
                item->kind == GKG_ITEM_NULL   ? "%s has no value"
                : item->kind == GKG_ITEM_LIST ? "%s cannot be a list"
                                              : "%s cannot have keys under it",
                row->name);
  gkg_error_at(error, job->file.name, item->line);
  gkg_error_help(error, "write `%s: %s`. %s", row->name,
                 row->value ? row->value : "true", row->help);
  return GKG_BAD_INPUT;
}

static GkgStatus read_member(GkgJob *job, const GkgItem *map,
                             const GkgItem *member, GkgError *error) {
  GkgJobOptionId option = GKG_JOB_MEMORY;
  const GkgItem *first = gkg_item_find(map, member->key);
  GkgStatus status = gkg_job_option_find(member->key, &option, error);
  if (status == GKG_OK && first != member) {
    status =
        GKG_FAIL(error, GKG_BAD_INPUT, "%s is given twice, first on line %u",
                 member->key, (unsigned)first->line);
    gkg_error_help(error, "remove one of them");
  }
  if (status != GKG_OK) {
    gkg_error_at(error, job->file.name, member->line);
    return status;
  }
  if (member->kind != GKG_ITEM_LIST || !gkg_job_option_is_list(option)) {
    return read_value(job, option, member, error);
  }
  for (const GkgItem *item = member->first; item; item = item->next) {
    GKG_TRY(read_value(job, option, item, error));
  }
  return GKG_OK;
}

static GkgStatus read_root(GkgJob *job, const GkgItem *root, GkgError *error) {
  if (!root) {
    return refuse(job, 0, "there is no job in it", error);
  }
  if (root->kind != GKG_ITEM_MAP) {
    return refuse(job, root->line,
                  "this is not a job: it is not Turtle, and has no keys with "
                  "values as YAML or JSON",
                  error);
  }
  if (root->next) {
    return refuse(job, root->next->line,
                  "a second document starts here, and a file holds one job",
                  error);
  }
  for (const GkgItem *member = root->first; member; member = member->next) {
    GKG_TRY(read_member(job, root, member, error));
  }
  return GKG_OK;
}

/// A file in braces is YAML too, so it takes its name or a quoted first key to
/// hold it to JSON's rules.
static bool is_json(const char *name, const char *text) {
  static const char spaces[] = " \t\r\n";
  const char *dot = strrchr(name, '.');
  const char *extension = dot ? dot : "";
  text += strspn(text, spaces);
  if (!*text || gkg_caseless_compare(extension, ".yaml") == 0 ||
      gkg_caseless_compare(extension, ".yml") == 0) {
    return false;
  }
  return gkg_caseless_compare(extension, ".json") == 0 ||
         (*text == '{' && text[1 + strspn(text + 1, spaces)] == '"');
}

GkgStatus gkg_job_read_keys(GkgJob *job, const char *text, size_t length,
                            GkgError *error) {
  GkgArena tree = {0};
  const GkgDocumentInput input = {text, length, job->file.name, &tree};
  const GkgItem *root = NULL;
  GkgStatus status = is_json(input.name, text)
                         ? gkg_json_read(&input, &root, error)
                         : gkg_yaml_read(&input, &root, error);
  if (status == GKG_OK) {
    status = read_root(job, root, error);
  }
  gkg_arena_free(&tree);
  return status;
}
