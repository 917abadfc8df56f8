// What a new report does to its source.
#ifndef GKG_FLEET_UPDATE_H
#define GKG_FLEET_UPDATE_H

#include "fleet/report.h"

typedef enum {
  GKG_UPDATE_IDENTICAL, ///< It says nothing new.
  GKG_UPDATE_OLDER,     ///< It is ignored.
  GKG_UPDATE_NEWER,
} GkgUpdate;

/// Judges `fresh` against `previous`, the state of the same source, which may
/// be NULL. If it is newer, the empty `next` becomes the state to keep: `fresh`
/// and what is carried over. A partial view keeps the devices that it does not
/// mention. A complete listing keeps them as gpu:missingFrom, which fails
/// them. A log keeps the Xids that it does not repeat.
GKG_NODISCARD GkgStatus gkg_report_update(const GkgHostReport *previous,
                                          const GkgHostReport *fresh,
                                          GkgUpdate *update,
                                          GkgHostReport *next, GkgError *error);

/// Appends the message for a `fresh` report that is older.
void gkg_update_explain_older(const GkgHostReport *previous,
                              const GkgHostReport *fresh, GkgBuffer *text);

/// Makes the readings of `reports` count as current at `present`. Their order
/// in time stays.
void gkg_reports_make_current(GkgReports *reports, int64_t present);

#endif
