#include "actions/shortlist.h"

#include "actions/devices.h"
#include "base/tuples.h"

/// Devices are of one kind if they agree in all before HOST.
enum { POOL, MODEL, CAPACITY, DRIVER, HOST, AVAILABLE, WARNING, HELD, COLUMNS };

static const char *const properties[COLUMNS] = {
    GPU("pool"),          GPU("model"),     GPU("leastCapacity"),
    GPU("driverVersion"), GPU("placedOn"),  GPU("availableMemory"),
    GPU("warning"),       GPU("looksTaken")};

typedef struct {
  GkgTerm values[COLUMNS];
  uint32_t group;
} Row;

/// The devices of one kind on one host.
typedef struct {
  uint32_t kind;
  GkgTerm host;
  const char *name;
  size_t roomy;    ///< Those that have the memory available.
  size_t concerns; ///< Those of them with a warning.
  bool linked, listed;
} Group;

typedef struct {
  GkgLookup *lookup;
  GkgTermList fleet;
  Row *rows;          ///< As `fleet`.
  uint32_t *position; ///< In `fleet`, plus 1, by term up to `last`.
  GkgTerm last;
  size_t column;
  Group *groups;
  GkgTuples group_keys, kinds;
  size_t each; ///< The devices that a host must give.
} Survey;

static GkgStatus note_value(void *context, GkgTriple triple) {
  Survey *survey = context;
  if (triple.subject <= survey->last && survey->position[triple.subject]) {
    survey->rows[survey->position[triple.subject] - 1].values[survey->column] =
        triple.object;
  }
  return GKG_OK;
}

/// One scan for each property is far cheaper than a lookup for each device.
static GkgStatus read_rows(Survey *survey) {
  GkgLookup *lookup = survey->lookup;
  const GkgTermList fleet = survey->fleet;
  for (size_t i = 0; i < fleet.count; ++i) {
    survey->last =
        fleet.items[i] > survey->last ? fleet.items[i] : survey->last;
  }
  survey->rows = calloc(fleet.count, sizeof(Row));
  survey->groups = calloc(fleet.count, sizeof(Group));
  survey->position = calloc((size_t)survey->last + 1, sizeof(uint32_t));
  if (!survey->rows || !survey->groups || !survey->position) {
    return GKG_OUT_OF_MEMORY(lookup->error);
  }
  for (size_t i = 0; i < fleet.count; ++i) {
    survey->position[fleet.items[i]] = (uint32_t)i + 1;
  }
  for (; survey->column < COLUMNS; ++survey->column) {
    const GkgTriple pattern = {
        GKG_ANY, gkg_lookup_term(lookup, properties[survey->column]), GKG_ANY};
    GKG_TRY(lookup->status);
    GKG_TRY(gkg_graph_match(lookup->graph, pattern, GKG_FACTS_ALL, note_value,
                            survey, lookup->error));
  }
  return GKG_OK;
}

static GkgStatus start_group(Survey *survey, size_t index, Group *group) {
  GkgLookup *lookup = survey->lookup;
  const Row *row = &survey->rows[index];
  group->host = row->values[HOST];
  group->name = gkg_lookup_text(lookup, group->host, GPU("hostName"));
  group->linked =
      survey->each > 1 && gkg_lookup_first(lookup, survey->fleet.items[index],
                                           GPU("link")) != GKG_ANY;
  return gkg_tuples_add(&survey->kinds, row->values, &group->kind,
                        lookup->error);
}

static bool is_roomy(const Survey *survey, const Row *row, GkgAmount bytes) {
  const GkgTerm available = row->values[AVAILABLE];
  if (!available || row->values[HELD]) {
    return false;
  }
  const GkgNode node = gkg_graph_node(survey->lookup->graph, available);
  return !bytes.known || strtoull(node.text, NULL, 10) >= bytes.value;
}

static GkgStatus make_groups(Survey *survey, GkgAmount bytes) {
  for (size_t i = 0; i < survey->fleet.count; ++i) {
    Row *row = &survey->rows[i];
    const uint32_t known = survey->group_keys.count;
    GKG_TRY(gkg_tuples_add(&survey->group_keys, row->values, &row->group,
                           survey->lookup->error));
    Group *group = &survey->groups[row->group];
    if (row->group == known) {
      GKG_TRY(start_group(survey, i, group));
    }
    if (is_roomy(survey, row, bytes)) {
      ++group->roomy;
      group->concerns += row->values[WARNING] != GKG_ANY;
    }
  }
  return GKG_OK;
}

/// How many devices with a warning the job would have to take.
static size_t concerns_taken(const Group *group, size_t each) {
  const size_t clear = group->roomy - group->concerns;
  return clear < each ? each - clear : 0;
}

/// By kind, and then as placement.c prefers hosts.
static int compare_groups(const void *first, const void *second, void *each) {
  const Group *left = *(Group *const *)first;
  const Group *right = *(Group *const *)second;
  int order = gkg_compare_numbers(left->kind, right->kind);
  order = order ? order
                : gkg_compare_numbers(concerns_taken(left, *(size_t *)each),
                                      concerns_taken(right, *(size_t *)each));
  order = order ? order : right->linked - left->linked;
  order = order ? order : gkg_compare_numbers(left->roomy, right->roomy);
  order = order ? order : gkg_compare_names(left->name, right->name);
  return order ? order : gkg_compare_numbers(left->host, right->host);
}

static void list_best_groups(Survey *survey, size_t hosts) {
  Group **ranked = gkg_lookup_array(survey->lookup, survey->group_keys.count,
                                    sizeof(Group *));
  if (!ranked) {
    return;
  }
  size_t count = 0;
  for (size_t i = 0; i < survey->group_keys.count; ++i) {
    if (survey->groups[i].roomy >= survey->each) {
      ranked[count++] = &survey->groups[i];
    }
  }
  qsort_r(ranked, count, sizeof(Group *), compare_groups, &survey->each);
  for (size_t i = 0; i < count; ++i) {
    ranked[i]->listed = i < hosts || ranked[i - hosts]->kind != ranked[i]->kind;
  }
}

static GkgStatus make_list(Survey *survey, size_t hosts, GkgAmount bytes,
                           GkgTermList *list) {
  GKG_TRY(read_rows(survey));
  GKG_TRY(make_groups(survey, bytes));
  list_best_groups(survey, hosts);
  list->items =
      gkg_lookup_array(survey->lookup, survey->fleet.count, sizeof(GkgTerm));
  for (size_t i = 0; list->items && i < survey->fleet.count; ++i) {
    if (survey->groups[survey->rows[i].group].listed) {
      list->items[list->count++] = survey->fleet.items[i];
    }
  }
  return survey->lookup->status;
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
  free(survey.groups);
  free(survey.position);
  gkg_tuples_free(&survey.group_keys);
  gkg_tuples_free(&survey.kinds);
  return lookup->status == GKG_OK ? list : (GkgTermList){0};
}
