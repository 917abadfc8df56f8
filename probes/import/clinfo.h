// What clinfo lists, in any of its forms.
#ifndef GKG_IMPORT_CLINFO_H
#define GKG_IMPORT_CLINFO_H

#include "import/tool.h"

typedef enum {
  GKG_CLINFO_NAME,
  GKG_CLINFO_BOARD,
  GKG_CLINFO_TYPE,
  GKG_CLINFO_VENDOR,
  GKG_CLINFO_VENDOR_ID,
  GKG_CLINFO_DRIVER,
  GKG_CLINFO_UUID,
  GKG_CLINFO_PCI,
  GKG_CLINFO_NV_TOPOLOGY,
  GKG_CLINFO_AMD_TOPOLOGY,
  GKG_CLINFO_NV_DOMAIN,
  GKG_CLINFO_NV_BUS,
  GKG_CLINFO_NV_SLOT,
  GKG_CLINFO_CAPABILITY,
  GKG_CLINFO_MAJOR,
  GKG_CLINFO_MINOR,
  GKG_CLINFO_UNITS,
  GKG_CLINFO_CLOCK,
  GKG_CLINFO_MEMORY,
  GKG_CLINFO_FREE,
  GKG_CLINFO_BUFFER,
  GKG_CLINFO_LOCAL,
  GKG_CLINFO_CONSTANT,
  GKG_CLINFO_GROUP,
  GKG_CLINFO_AVAILABLE,
  GKG_CLINFO_EXTENSIONS,
  GKG_CLINFO_FIELDS,
} GkgClinfoField;

typedef struct {
  const char *text; ///< NULL when it is absent, or the driver refused.
  uint32_t line;
} GkgClinfoValue;

/// One device, as one platform sees it.
typedef struct {
  size_t platform, index;
  uint32_t line;
  bool reached_extensions; ///< They come last.
  GkgClinfoValue values[GKG_CLINFO_FIELDS];
} GkgClinfoDevice;

typedef GKG_VECTOR(GkgClinfoValue) GkgClinfoValues;

typedef struct {
  GkgClinfoValues names, versions; ///< Of the platforms, by number.
  GKG_VECTOR(GkgClinfoDevice) devices;
} GkgClinfo;

/// Fills `listing`, whose vectors the caller frees. Refuses one that is cut
/// short or has no device.
void gkg_clinfo_parse(GkgTool *tool, GkgClinfo *listing);

#endif
