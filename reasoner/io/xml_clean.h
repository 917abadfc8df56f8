// RDF/XML made safe for Raptor.
#ifndef GKG_IO_XML_CLEAN_H
#define GKG_IO_XML_CLEAN_H

#include "base/buffer.h"
#include "io/reader.h"

/// Raptor drops the language of a property attribute. So the value of one is
/// given this private-use character, the language and a space in front.
#define GKG_XML_LANGUAGE_MARK "\xf4\x8f\xbf\xbd"

/// Checks the input as XML, sends its prefixes to the sink, and writes it to
/// `clean` with no DOCTYPE, its entities expanded and its IRIs resolved. Each
/// start tag ends on the line where it began in the input.
GKG_NODISCARD GkgStatus gkg_xml_clean(GkgRdfReader *reader, GkgBuffer *clean);

#endif
