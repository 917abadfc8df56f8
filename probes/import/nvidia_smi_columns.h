// The columns of `nvidia-smi --query-gpu`, and the values in them.
#ifndef GKG_IMPORT_NVIDIA_SMI_COLUMNS_H
#define GKG_IMPORT_NVIDIA_SMI_COLUMNS_H

#include "import/nvidia_smi_text.h"

typedef struct GkgSmiColumn GkgSmiColumn;
struct GkgSmiColumn {
  const char *name;
  const char *path; ///< Under the card, or after a slash under the report.
  /// Respells a cell as the XML has it, and puts it in. NULL takes it as it is.
  void (*put)(GkgSmiText *text, GkgXml *parent, const GkgSmiColumn *column,
              char *cell);
  const char *unit;
};

/// The column with this name, in any case; NULL for one that gives no fact.
const GkgSmiColumn *gkg_smi_column_find(const char *name);

void gkg_smi_column_put(GkgSmiText *text, GkgXml *card,
                        const GkgSmiColumn *column, char *cell);

#endif
