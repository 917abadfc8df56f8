// RDF/XML made safe for Raptor.
#ifndef GKG_IO_XML_CLEAN_H
#define GKG_IO_XML_CLEAN_H

#include "base/buffer.h"
#include "base/vector.h"
#include "io/reader.h"

/// Raptor drops the language of a property attribute. So the value of one is
/// given this private-use character, the language and a space in front.
#define GKG_XML_LANGUAGE_MARK "\xf4\x8f\xbf\xbd"

/// Raptor resolves some IRIs wrongly, and rewrites absolute ones. Each is given
/// to it resolved and after this, where it counts as a query and is left alone.
#define GKG_XML_IRI_MARK "urn:gpukg:verbatim?"

typedef struct {
  size_t offset;
  uint32_t line;
} GkgXmlPlace;

/// Starts as {0}.
typedef struct {
  /// No DOCTYPE is left, entities are expanded, and each tag ends on a new
  /// line.
  GkgBuffer text;
  /// For each line of `text`, the start tag in the input that gives the object
  /// of the statements that Raptor finds there.
  GKG_VECTOR(GkgXmlPlace) places;
} GkgCleanXml;

/// Checks the input as XML, sends its prefixes to the sink and fills `clean`.
GKG_NODISCARD GkgStatus gkg_xml_clean(GkgRdfReader *reader, GkgCleanXml *clean);

#endif
