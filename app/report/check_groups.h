// Devices that a report can speak of together.
#ifndef GKG_REPORT_CHECK_GROUPS_H
#define GKG_REPORT_CHECK_GROUPS_H

#include "actions/check.h"

/// Like devices with the same verdict, kinds of reason and assumptions. Their
/// numbers and warnings may differ.
typedef struct {
  const GkgAssessment *const *members; ///< In the fleet's order.
  size_t count;
} GkgDeviceGroup;

typedef struct {
  GKG_VECTOR(const GkgAssessment *) members;
  GKG_VECTOR(GkgDeviceGroup) groups;
} GkgGrouping;

/// Groups `grouping->members`, the best verdict first and then the largest
/// group.
GKG_NODISCARD GkgStatus gkg_grouping_make(GkgGrouping *grouping,
                                          GkgError *error);

void gkg_grouping_free(GkgGrouping *grouping);

/// Appends "8 x MODEL on HOST #0-7", naming at most `most_hosts` hosts.
void gkg_group_add_title(GkgBuffer *text, GkgDeviceGroup group,
                         size_t most_hosts);

/// The group's reason at `index`, from the device that comes closest.
/// `*varies` tells whether others have other numbers.
const GkgReason *gkg_group_reason(GkgDeviceGroup group, size_t index,
                                  bool *varies);

typedef struct {
  const char *text;
  size_t count;
} GkgWarningCount;

/// The group's first warning in text order after `after`, which may be NULL,
/// and how many devices have it. Past the last, the count is 0.
GkgWarningCount gkg_group_warning(GkgDeviceGroup group, const char *after);

#endif
