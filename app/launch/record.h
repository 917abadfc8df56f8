// The record of a run, and its place in the store.
#ifndef GKG_LAUNCH_RECORD_H
#define GKG_LAUNCH_RECORD_H

#include "actions/stored_edit.h"
#include "jobs/identity.h"
#include "launch/figures.h"
#include "launch/keeper.h"
#include "launch/samples.h"

/// The allocation's id, a colon and the attempt follow it in a run's IRI.
#define GKG_RUN_IRI "urn:gpukg:run::"

enum {
  GKG_MOST_RUNS = 200,     ///< In a store,
  GKG_MOST_LIKE_RUNS = 10, ///< and of one problem on as many devices.
};

typedef enum {
  GKG_RUN_SUCCEEDED,
  GKG_RUN_FAILED,
  GKG_RUN_CANCELLED,
  GKG_RUN_INTERRUPTED,
  GKG_RUN_EVICTED,
} GkgRunOutcome;

typedef struct {
  const char *lease;
  size_t attempt; ///< From 1.
  const GkgJobKeys *keys;
  const char *const *command;
  bool shared;
  GkgHolding holding;
  int64_t started_ms;
  GkgSamples samples;
  GkgEnding ending;
  GkgRunOutcome outcome;
  GkgFigures figures;
} GkgRun;

/// Appends each word, after a space, as a shell reads them.
void gkg_command_spell(GkgBuffer *text, const char *const *command);

/// The same for commands that differ only in a launcher's count of `devices`.
GKG_NODISCARD GkgStatus gkg_command_key(const char *const *command,
                                        size_t devices, GkgDigest *key,
                                        GkgError *error);

GkgAmount gkg_run_peak_bytes(const GkgRun *run);

/// Why the time of a run that succeeded is no benchmark, or NULL if it is one.
const char *gkg_run_doubt(const GkgRun *run);

/// Adds `run`, a GkgRun, to the store's runs and history, and drops the oldest
/// beyond the limits. It fits GkgRelease.also.
GKG_NODISCARD GkgStatus gkg_run_store(void *run, GkgEdit *edit,
                                      GkgError *error);

#endif
