// A command as text, and as the key by which runs are compared.
#include "launch/record.h"

#include "actions/shell_word.h"

void gkg_command_spell(GkgBuffer *text, const char *const *command) {
  for (const char *const *word = command; *word; ++word) {
    gkg_shell_add_word(text, *word);
    gkg_buffer_add_text(text, **word ? "" : "''");
  }
}

/// Whether the first `length` bytes of `word` are a flag by which a launcher
/// takes its number of devices. -n is too often the size of the problem.
static bool counts_devices(const char *word, size_t length) {
  static const char *const flags[] = {"--nproc-per-node",
                                      "--nproc_per_node",
                                      "--num_processes",
                                      "--num-processes",
                                      "--num_gpus",
                                      "--num-gpus",
                                      "--gpus",
                                      "--ngpus",
                                      "--devices",
                                      "--ntasks",
                                      "-np",
                                      "-tp",
                                      "--tp",
                                      "--tensor-parallel-size"};
  for (size_t i = 0; i < GKG_COUNT(flags); ++i) {
    if (strlen(flags[i]) == length && strncmp(flags[i], word, length) == 0) {
      return true;
    }
  }
  return false;
}

GkgStatus gkg_command_key(const char *const *command, size_t devices,
                          GkgDigest *key, GkgError *error) {
  char count[24];
  snprintf(count, sizeof count, "%zu", devices);
  GkgBuffer text = {0};
  for (; *command; ++command) {
    const size_t length = strcspn(*command, "=");
    const bool joined = (*command)[length] == '=';
    const char *value = joined ? *command + length + 1 : command[1];
    if (counts_devices(*command, length) && value &&
        strcmp(value, count) == 0) {
      gkg_buffer_add(&text, *command, length);
      gkg_buffer_add(&text, "\0\xff", 3);
      command += !joined;
    } else {
      gkg_buffer_add(&text, *command, strlen(*command) + 1);
    }
  }
  *key = gkg_digest(text.data, text.length);
  const GkgStatus status = gkg_buffer_status(&text, error);
  gkg_buffer_free(&text);
  return status;
}
