// The links of a report's devices, ranked as ontology/topology.ttl has them.
#include "actions/check.h"
#include "actions/placement_links.h"

enum { MOST_KINDS = 32 };

/// The kinds of link met so far. The id of each is the term of its name.
typedef struct {
  GkgLink items[MOST_KINDS];
  size_t count;
} Kinds;

static uint32_t read_distance(GkgLookup *lookup, const char *name) {
  const GkgTermList ranks =
      gkg_lookup_subjects(lookup, GPU("linkPrefix"), GKG_ANY);
  for (size_t i = 0; name && i < ranks.count; ++i) {
    const char *prefix =
        gkg_lookup_text(lookup, ranks.items[i], GPU("linkPrefix"));
    const GkgAmount distance =
        gkg_lookup_amount(lookup, ranks.items[i], GPU("linkDistance"), 0);
    if (prefix && distance.known && distance.value < GKG_UNLINKED &&
        strncmp(name, prefix, strlen(prefix)) == 0) {
      const uint64_t bonded = strtoull(name + strlen(prefix), NULL, 10);
      return bonded < distance.value ? (uint32_t)(distance.value - bonded) : 0;
    }
  }
  return GKG_UNLINKED;
}

static GkgLink read_link(GkgLookup *lookup, Kinds *kinds, GkgTerm term) {
  const GkgTerm kind = gkg_lookup_first(lookup, term, GPU("linkKind"));
  for (size_t i = 0; i < kinds->count; ++i) {
    if (kinds->items[i].id == kind) {
      return (GkgLink){term, kinds->items[i].distance, kinds->items[i].kind};
    }
  }
  const char *name = gkg_lookup_name(lookup, kind);
  const uint32_t distance = read_distance(lookup, name);
  if (kinds->count < MOST_KINDS) {
    kinds->items[kinds->count++] = (GkgLink){kind, distance, name};
  }
  return (GkgLink){term, distance, name};
}

static int compare_links(const void *left, const void *right) {
  return gkg_compare_numbers(((const GkgLink *)left)->id,
                             ((const GkgLink *)right)->id);
}

void gkg_report_read_links(GkgLookup *lookup, GkgReport *report) {
  Kinds kinds = {0};
  for (size_t i = 0; report->workload.shape.devices > 1 && i < report->count;
       ++i) {
    GkgAssessment *assessment = &report->assessments[i];
    const GkgTermList terms =
        assessment->verdict == GKG_FEASIBLE
            ? gkg_lookup_all(lookup, assessment->device->term, GPU("link"))
            : (GkgTermList){0};
    GkgLink *links = terms.count
                         ? gkg_lookup_array(lookup, terms.count, sizeof *links)
                         : NULL;
    if (links) {
      for (size_t l = 0; l < terms.count; ++l) {
        links[l] = read_link(lookup, &kinds, terms.items[l]);
      }
      qsort(links, terms.count, sizeof *links, compare_links);
      assessment->links = (GkgLinks){links, terms.count};
    }
  }
}

const char *gkg_report_weakest_link(const GkgReport *report) {
  const GkgLink *weakest = NULL;
  for (size_t i = 0; i < report->placement.devices.count; ++i) {
    const GkgAssessment *one = gkg_report_placed(report, i);
    // The fleet's order keeps a host's devices together.
    for (size_t j = i; j && gkg_report_placed(report, j - 1)->host == one->host;
         --j) {
      const GkgLink *link =
          gkg_links_shared(one->links, gkg_report_placed(report, j - 1)->links);
      if (!link) {
        return NULL;
      }
      weakest = weakest && weakest->distance >= link->distance ? weakest : link;
    }
  }
  return weakest ? weakest->kind : NULL;
}
