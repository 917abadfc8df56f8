// Terms and facts as short Turtle.
#ifndef GKG_REPORT_SPELLING_H
#define GKG_REPORT_SPELLING_H

#include "base/buffer.h"

#include <gkg/graph.h>

/// GKG_ANY is spelled "[]".
void gkg_spelling_add_term(GkgBuffer *out, const GkgGraph *graph, GkgTerm term);

void gkg_spelling_add_triple(GkgBuffer *out, const GkgGraph *graph,
                             GkgTriple triple);

#endif
