// Finds the GPU libraries of this machine by the names of their files.
#include "live/survey.h"

#include "base/ascii.h"
#include "base/text.h"
#include "common/system.h"

typedef struct {
  GkgSurvey *survey;
  const char *host;
  const char *root; // Goes before every path.
  GKG_VECTOR(const char *) sent;
} Search;

static const struct {
  const char *name;
  const char *file; // Its version follows.
} libraries[] = {{"cuda", "libcudart.so."},
                 {"cudnn", "libcudnn.so."},
                 {"nccl", "libnccl.so."}};

// HIP's own version is not that of ROCm, which has a file for it.
#define HIP "libamdhip64.so."

static void send(Search *search, const char *name, const char *version,
                 size_t length, const char *path) {
  GkgSurvey *survey = search->survey;
  const char *value =
      gkg_survey_format(survey, "%s=%.*s", name, (int)length, version);
  for (size_t i = 0; i < search->sent.count; ++i) {
    if (strcmp(search->sent.items[i], value) == 0) {
      return;
    }
  }
  if (survey->out.status == GKG_OK) {
    survey->out.status = GKG_PUSH(search->sent, survey->out.error, value);
  }
  survey->out.call = gkg_survey_format(survey, "%s", path);
  gkg_emit_text(&survey->out, search->host, GPU("libraryVersion"), value);
}

// The length of the dotted numbers that `text` starts with.
static size_t version_length(const char *text) {
  size_t length = *text == '.' ? 0 : strspn(text, "0123456789.");
  while (length && text[length - 1] == '.') {
    --length;
  }
  return length < 32 ? length : 0;
}

static void look_at_rocm(Search *search, const char *prefix) {
  GkgSystemFile file;
  if (gkg_system_read(&file, prefix, ".info/version") &&
      version_length(file.text)) {
    send(search, "rocm", file.text, version_length(file.text), file.path);
  }
}

static void look_at_file(Search *search, const char *path) {
  char real[PATH_MAX];
  if (!realpath(path, real)) {
    return;
  }
  char *name = strrchr(real, '/') + 1;
  for (size_t i = 0; i < GKG_COUNT(libraries); ++i) {
    const size_t start = strlen(libraries[i].file);
    if (strncmp(name, libraries[i].file, start) != 0) {
      continue;
    }
    const char *version = name + start;
    const size_t length = version_length(version);
    // Every CUDA 11 calls its runtime libcudart.so.11.0.
    const bool soname = strcmp(name, "libcudart.so.11.0") == 0;
    if (length && !version[length]) {
      send(search, libraries[i].name, version, soname ? 2 : length, real);
    }
  }
  if (gkg_text_starts(name, HIP)) {
    name[-1] = '\0';
    if ((name = strrchr(real, '/'))) {
      *name = '\0';
      look_at_rocm(search, real);
    }
  }
}

static bool is_wanted(const char *name) {
  for (size_t i = 0; i < GKG_COUNT(libraries); ++i) {
    if (gkg_text_starts(name, libraries[i].file)) {
      return true;
    }
  }
  return gkg_text_starts(name, HIP);
}

static void look_at_each(Search *search, const char *directory,
                         const char *pattern,
                         void (*look)(Search *, const char *)) {
  glob_t found;
  gkg_system_list(directory, pattern, &found);
  for (size_t i = 0; i < found.gl_pathc; ++i) {
    look(search, found.gl_pathv[i]);
  }
  globfree(&found);
}

static void look_at_entry(Search *search, const char *path) {
  if (is_wanted(strrchr(path, '/') + 1)) {
    look_at_file(search, path);
  }
}

static void look_in_directory(Search *search, const char *directory) {
  look_at_each(search, directory, "lib[acn][cmu][cd]*.so.*", look_at_entry);
}

static void look_in_prefix(Search *search, const char *prefix) {
  static const char *const directories[] = {"lib64", "lib", "targets/*/lib"};
  for (size_t i = 0; i < GKG_COUNT(directories); ++i) {
    look_at_each(search, prefix, directories[i], look_in_directory);
  }
  look_at_rocm(search, prefix);
}

static void look_in_environment(Search *search) {
  static const char *const prefixes[] = {"CUDA_HOME",  "CUDA_PATH",
                                         "CUDNN_HOME", "NCCL_HOME",
                                         "ROCM_PATH",  "CONDA_PREFIX"};
  for (const char *at = gkg_system_setting("LD_LIBRARY_PATH", ""); *at;) {
    const size_t length = strcspn(at, ":;");
    if (length) {
      look_in_directory(search,
                        gkg_survey_format(search->survey, "%s%.*s",
                                          search->root, (int)length, at));
    }
    at += length + (at[length] != '\0');
  }
  for (size_t i = 0; i < GKG_COUNT(prefixes); ++i) {
    const char *prefix = gkg_system_setting(prefixes[i], NULL);
    if (prefix) {
      look_in_prefix(search, gkg_survey_format(search->survey, "%s%s",
                                               search->root, prefix));
    }
  }
}

// Each of the cache's formats ends in a table of paths that end in NUL.
static void look_in_cache(Search *search) {
  GkgSurvey *survey = search->survey;
  GkgBuffer cache = {0};
  GkgError ignored;
  if (gkg_file_read(
          gkg_survey_format(survey, "%s/etc/ld.so.cache", search->root), &cache,
          &ignored) == GKG_OK) {
    for (size_t at = 0; at < cache.length; at += strlen(cache.data + at) + 1) {
      const char *path = cache.data + at;
      if (*path == '/' && is_wanted(strrchr(path, '/') + 1)) {
        look_at_file(search,
                     gkg_survey_format(survey, "%s%s", search->root, path));
      }
    }
  }
  gkg_buffer_free(&cache);
}

void gkg_survey_libraries(GkgSurvey *survey) {
  static const char *const directories[] = {"lib64", "lib", "lib/*-linux-gnu",
                                            "local/lib"};
  Search search = {survey, gkg_survey_name(survey, "host", NULL),
                   gkg_system_setting("GPUKG_LIBRARY_ROOT", "")};
  const char *usr = gkg_survey_format(survey, "%s/usr", search.root);
  const char *opt = gkg_survey_format(survey, "%s/opt", search.root);
  look_in_environment(&search);
  look_in_cache(&search);
  for (size_t i = 0; i < GKG_COUNT(directories); ++i) {
    look_at_each(&search, usr, directories[i], look_in_directory);
  }
  look_at_each(&search, usr, "local/cuda*", look_in_prefix);
  look_at_each(&search, opt, "cuda*", look_in_prefix);
  look_at_each(&search, opt, "rocm*", look_at_rocm);
  free(search.sent.items);
}
