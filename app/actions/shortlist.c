#include "actions/shortlist.h"

#include "actions/devices.h"
#include "base/tuples.h"

#include <inttypes.h>

/// Devices are of one kind if they agree in all before HOST.
enum { MODEL, CAPACITY, DRIVER, HOST, AVAILABLE, COLUMNS };

static const char *const properties[COLUMNS] = {
    GPU("model"), GPU("leastCapacity"), GPU("driverVersion"), GPU("placedOn"),
    GPU("availableMemory")};

typedef struct {
  GkgTerm values[COLUMNS];
  uint32_t group : 30;
  bool warned : 1, taken : 1;
} Row;

/// The devices of one kind on one host.
typedef struct {
  uint32_t first; ///< The position of one of them.
  uint32_t kind;
  uint32_t roomy;    ///< Those that have the memory available.
  uint32_t concerns; ///< Those of them with a warning.
  bool linked, listed;
  const char *name; ///< Of the host, once a tie has needed it.
} Group;

typedef struct {
  GkgLookup *lookup;
  GkgTermList fleet;
  Row *rows;          ///< As `fleet`.
  uint32_t *position; ///< In `fleet`, plus 1, by term up to `last`.
  GkgTerm last;
  size_t column;
  GKG_VECTOR(Group) groups;
  GkgTuples group_keys, kinds;
  size_t each; ///< The devices that a host must give.
  Row stray;   ///< Takes what is said of anything but a device.
} Survey;

static Row *row_of(Survey *survey, GkgTerm device) {
  return device <= survey->last && survey->position[device]
             ? &survey->rows[survey->position[device] - 1]
             : &survey->stray;
}

static GkgStatus note_value(void *survey, GkgTriple triple) {
  row_of(survey, triple.subject)->values[((Survey *)survey)->column] =
      triple.object;
  return GKG_OK;
}

static GkgStatus note_warning(void *survey, GkgTriple triple) {
  row_of(survey, triple.subject)->warned = true;
  return GKG_OK;
}

static GkgStatus note_taken(void *survey, GkgTriple triple) {
  row_of(survey, triple.subject)->taken = true;
  return GKG_OK;
}

static GkgStatus scan(Survey *survey, const char *property,
                      GkgTripleSink sink) {
  GkgLookup *lookup = survey->lookup;
  const GkgTriple pattern = {GKG_ANY, gkg_lookup_term(lookup, property),
                             GKG_ANY};
  GKG_TRY(lookup->status);
  return gkg_graph_match(lookup->graph, pattern, GKG_FACTS_ALL, sink, survey,
                         lookup->error);
}

/// One scan for each property is far cheaper than a lookup for each device.
static GkgStatus read_rows(Survey *survey) {
  const GkgTermList fleet = survey->fleet;
  survey->rows = calloc(fleet.count, sizeof(Row));
  for (size_t i = 0; i < fleet.count; ++i) {
    survey->last =
        fleet.items[i] > survey->last ? fleet.items[i] : survey->last;
  }
  survey->position = calloc((size_t)survey->last + 1, sizeof(uint32_t));
  if (!survey->rows || !survey->position) {
    return GKG_OUT_OF_MEMORY(survey->lookup->error);
  }
  for (size_t i = 0; i < fleet.count; ++i) {
    survey->position[fleet.items[i]] = (uint32_t)i + 1;
  }
  for (; survey->column < COLUMNS; ++survey->column) {
    GKG_TRY(scan(survey, properties[survey->column], note_value));
  }
  GKG_TRY(scan(survey, GPU("warning"), note_warning));
  return scan(survey, GPU("looksTaken"), note_taken);
}

static GkgStatus find_group(Survey *survey, size_t index) {
  GkgLookup *lookup = survey->lookup;
  Row *row = &survey->rows[index];
  if (index &&
      memcmp(row->values, row[-1].values, (HOST + 1) * sizeof(GkgTerm)) == 0) {
    row->group = row[-1].group;
    return GKG_OK;
  }
  uint32_t at = 0;
  GKG_TRY(gkg_tuples_add(&survey->group_keys, row->values, &at, lookup->error));
  row->group = at;
  if (at < survey->groups.count) {
    return GKG_OK;
  }
  Group group = {(uint32_t)index};
  group.linked =
      survey->each > 1 && gkg_lookup_first(lookup, survey->fleet.items[index],
                                           GPU("link")) != GKG_ANY;
  GKG_TRY(
      gkg_tuples_add(&survey->kinds, row->values, &group.kind, lookup->error));
  return GKG_PUSH(survey->groups, lookup->error, group);
}

/// Compares the digits of a whole number with `least`, without reading it.
static bool reaches(GkgNode number, const char *least, size_t length) {
  return number.length != length ? number.length > length
                                 : memcmp(number.text, least, length) >= 0;
}

static GkgStatus make_groups(Survey *survey, GkgAmount bytes) {
  char least[24];
  const size_t length =
      (size_t)snprintf(least, sizeof least, "%" PRIu64, bytes.value);
  GkgTerm available = GKG_ANY;
  bool enough = false;
  for (size_t i = 0; i < survey->fleet.count; ++i) {
    GKG_TRY(find_group(survey, i));
    const Row *row = &survey->rows[i];
    Group *group = &survey->groups.items[row->group];
    if (row->values[AVAILABLE] != available) {
      available = row->values[AVAILABLE];
      enough =
          available && reaches(gkg_graph_node(survey->lookup->graph, available),
                               least, length);
    }
    if (enough && !row->taken) {
      ++group->roomy;
      group->concerns += row->warned;
    }
  }
  return GKG_OK;
}

/// How many devices with a warning the job would have to take.
static size_t concerns_taken(const Survey *survey, const Group *group) {
  const size_t clear = group->roomy - group->concerns;
  return clear < survey->each ? survey->each - clear : 0;
}

static const char *name_of(Survey *survey, Group *group) {
  if (!group->name) {
    group->name =
        gkg_lookup_text(survey->lookup, survey->rows[group->first].values[HOST],
                        GPU("hostName"));
  }
  return group->name;
}

/// As placement.c prefers hosts.
static bool is_better(Survey *survey, Group *one, Group *other) {
  int order = gkg_compare_numbers(concerns_taken(survey, one),
                                  concerns_taken(survey, other));
  order = order ? order : other->linked - one->linked;
  order = order ? order : gkg_compare_numbers(one->roomy, other->roomy);
  order = order
              ? order
              : gkg_compare_names(name_of(survey, one), name_of(survey, other));
  return order < 0;
}

/// Lists the best group of each kind that is not listed yet, and says whether
/// there was any. `best` has room for each kind, and is all NULL.
static bool list_best_groups(Survey *survey, Group **best) {
  for (size_t i = 0; i < survey->groups.count; ++i) {
    Group *group = &survey->groups.items[i];
    Group **held = &best[group->kind];
    if (!group->listed && group->roomy >= survey->each &&
        (!*held || is_better(survey, group, *held))) {
      *held = group;
    }
  }
  bool found = false;
  for (size_t kind = 0; kind < survey->kinds.count; ++kind) {
    if (best[kind]) {
      found = best[kind]->listed = true;
      best[kind] = NULL;
    }
  }
  return found;
}

static GkgStatus make_list(Survey *survey, size_t hosts, GkgAmount bytes,
                           GkgTermList *list) {
  GkgLookup *lookup = survey->lookup;
  GKG_TRY(read_rows(survey));
  GKG_TRY(make_groups(survey, bytes));
  Group **best = gkg_lookup_array(lookup, survey->kinds.count, sizeof(Group *));
  list->items = gkg_lookup_array(lookup, survey->fleet.count, sizeof(GkgTerm));
  GKG_TRY(lookup->status);
  while (hosts && list_best_groups(survey, best)) {
    --hosts;
  }
  for (size_t i = 0; i < survey->fleet.count; ++i) {
    if (survey->groups.items[survey->rows[i].group].listed) {
      list->items[list->count++] = survey->fleet.items[i];
    }
  }
  return lookup->status;
}

GkgTermList gkg_shortlist_make(GkgLookup *lookup, GkgTermList fleet,
                               GkgShape shape, GkgAmount bytes) {
  GkgTermList list = {0};
  if (lookup->status != GKG_OK || !fleet.count || !shape.hosts) {
    return list;
  }
  Survey survey = {.lookup = lookup,
                   .fleet = fleet,
                   .group_keys = {.width = HOST + 1},
                   .kinds = {.width = HOST},
                   .each = (shape.devices + shape.hosts - 1) / shape.hosts};
  lookup->status = make_list(&survey, shape.hosts, bytes, &list);
  free(survey.rows);
  free(survey.groups.items);
  free(survey.position);
  gkg_tuples_free(&survey.group_keys);
  gkg_tuples_free(&survey.kinds);
  return lookup->status == GKG_OK ? list : (GkgTermList){0};
}
