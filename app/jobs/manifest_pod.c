// What a pod asks of its node.
#include "base/ascii.h"
#include "jobs/manifest.h"

static const struct {
  const char *prefix;
  const char *other_vendors; ///< A pattern, in small letters.
  const char *driver;        ///< That offers such devices under DRA.
} gpu_resources[] = {
    {"nvidia.com/gpu", "amd|advanced micro|intel", "gpu.nvidia.com"},
    {"nvidia.com/mig-", NULL, "gpu.nvidia.com"},
    {"amd.com/gpu", "nvidia|intel", "gpu.amd.com"},
    {"gpu.intel.com/i915", "nvidia|amd|advanced micro", "gpu.intel.com"},
    {"gpu.intel.com/xe", "nvidia|amd|advanced micro", "gpu.intel.com"}};

/// A row of gpu_resources, or -1. The device plugin of NVIDIA can be told to
/// give its resource any name in its domain.
static int find_gpu_resource(const char *name) {
  for (size_t i = 0; i < GKG_COUNT(gpu_resources); ++i) {
    if (gkg_text_starts(name, gpu_resources[i].prefix)) {
      const char next = name[strlen(gpu_resources[i].prefix)];
      return !next || next == '.' || !gpu_resources[i].other_vendors ? (int)i
                                                                     : -1;
    }
  }
  return -1;
}

/// The entry for a resource in the map at `path`, or NULL.
static const GkgItem *find_amount(const GkgItem *holder, const char *path,
                                  const char *name) {
  const GkgItem *map = gkg_item_at(holder, path);
  const GkgItem *item =
      map && map->kind == GKG_ITEM_MAP ? gkg_item_find(map, name) : NULL;
  return item && item->kind != GKG_ITEM_NULL ? item : NULL;
}

static bool is_gpu_resource(const char *name) {
  return find_gpu_resource(name) >= 0 || gkg_pod_resource_class(name);
}

/// In thousandths for CPUs. `item` may be NULL.
static uint64_t read_amount(GkgManifest *manifest, const GkgItem *item) {
  if (!item) {
    return 0;
  }
  if (!is_gpu_resource(item->key)) {
    return strcmp(item->key, "cpu") == 0
               ? gkg_kube_thousandths(manifest->kube, item)
               : gkg_kube_quantity(manifest->kube, item);
  }
  uint64_t thousandths = 0;
  if (!gkg_kube_parse_quantity(item->text ? item->text : "", 1000,
                               &thousandths) ||
      thousandths % 1000 || thousandths / 1000 > GKG_REQUEST_MAX_COUNT) {
    gkg_cluster_refuse(manifest->request->cluster, item->line,
                       "%.80s must be a whole number, up to %d", item->key,
                       GKG_REQUEST_MAX_COUNT);
    return 0;
  }
  return thousandths / 1000;
}

/// A limit stands in for a missing request.
static uint64_t container_amount(GkgManifest *manifest,
                                 const GkgItem *container, const char *name) {
  const GkgItem *request = find_amount(container, "resources/requests", name);
  const GkgItem *limit = find_amount(container, "resources/limits", name);
  const uint64_t most = read_amount(manifest, limit);
  if (!request) {
    return most;
  }
  const uint64_t amount = read_amount(manifest, request);
  // Kubernetes counts a resource that is named after a class among its own.
  if (find_gpu_resource(name) >= 0 && (!limit || amount != most)) {
    GKG_POD_REJECT(manifest, request->line,
                   "it requests %.80s without an equal limit; give that count "
                   "under limits",
                   name);
  } else if (limit && amount > most) {
    GKG_POD_REJECT(manifest, request->line,
                   "it requests %.80s above its limit; raise the limit or "
                   "lower the request",
                   name);
  }
  return amount;
}

/// Containers and sidecars run together, and each other init container
/// beside the sidecars that come before it. A runtime's overhead comes on top.
static uint64_t pod_amount(GkgManifest *manifest, const GkgItem *pod,
                           const char *name) {
  uint64_t together = 0;
  uint64_t alone = 0;
  for (int init = 1; init >= 0; --init) {
    for (const GkgItem *container =
             gkg_item_first_at(pod, init ? "initContainers" : "containers");
         container; container = container->next) {
      const uint64_t amount = container_amount(manifest, container, name);
      if (!init || gkg_cluster_is(gkg_item_text_at(container, "restartPolicy"),
                                  "Always")) {
        together = gkg_request_times(together + amount, 1);
      } else if (together + amount > alone) {
        alone = gkg_request_times(together + amount, 1);
      }
    }
  }
  return gkg_request_times(
      (together > alone ? together : alone) +
          read_amount(manifest, find_amount(pod, "overhead", name)),
      1);
}

enum { MAX_RESOURCES = 32 };

typedef struct {
  const GkgItem *items[MAX_RESOURCES];
  size_t count;
} Resources;

static void add_resources(GkgManifest *manifest, Resources *resources,
                          const GkgItem *first) {
  for (const GkgItem *item = first; item && item->key; item = item->next) {
    size_t i = 0;
    while (i < resources->count &&
           strcmp(resources->items[i]->key, item->key) != 0) {
      ++i;
    }
    if (i == MAX_RESOURCES) {
      gkg_cluster_refuse(manifest->request->cluster, item->line,
                         "the pod names more than %d resources", MAX_RESOURCES);
    } else if (i == resources->count) {
      resources->items[resources->count++] = item;
    }
  }
}

/// The first mention of each resource.
static Resources list_resources(GkgManifest *manifest, const GkgItem *pod) {
  Resources resources = {0};
  for (int init = 0; init < 2; ++init) {
    for (const GkgItem *container =
             gkg_item_first_at(pod, init ? "initContainers" : "containers");
         container; container = container->next) {
      const GkgItem *block = gkg_item_at(container, "resources");
      gkg_manifest_require_filled(manifest, block);
      for (const GkgItem *map = gkg_item_first_at(block, ""); map;
           map = map->next) {
        const bool amounts = gkg_cluster_is(map->key, "limits") ||
                             gkg_cluster_is(map->key, "requests");
        if (amounts &&
            (map->kind == GKG_ITEM_MAP || map->kind == GKG_ITEM_NULL)) {
          add_resources(manifest, &resources, map->first);
        } else if (!gkg_cluster_is(map->key, "claims")) {
          gkg_cluster_refuse(
              manifest->request->cluster, map->line,
              "a container's resources take only limits and requests, each "
              "with keys under it, and claims");
        }
      }
    }
  }
  return resources;
}

uint64_t gkg_pod_gpus(GkgManifest *manifest, const GkgItem *pod) {
  const Resources resources = list_resources(manifest, pod);
  uint64_t gpus = 0;
  for (size_t i = 0; i < resources.count; ++i) {
    const char *name = resources.items[i]->key;
    gpus += is_gpu_resource(name) ? pod_amount(manifest, pod, name) : 0;
  }
  return gpus;
}

/// The profile as the driver spells it. The device plugin offers 1g.10gb+me as
/// mig-1g.10gb.me, and may add .shared.
static const char *driver_profile(GkgCluster *cluster, const char *resource) {
  static const char shared[] = ".shared";
  const char *profile = gkg_cluster_mig_profile(cluster, resource);
  const char *found = profile ? strstr(resource, profile) : NULL;
  if (!found) {
    return profile ? profile : resource;
  }
  const char *rest = found + strlen(profile);
  const size_t length =
      strlen(rest) - (gkg_text_ends(rest, shared) ? strlen(shared) : 0);
  return length ? gkg_cluster_print(cluster, "%s%c%.*s", profile,
                                    *rest == '.' ? '+' : *rest, (int)length - 1,
                                    rest + 1)
                : profile;
}

static void add_gpus(GkgManifest *manifest, GkgLayout *layout,
                     const GkgItem *resource, uint64_t count) {
  GkgRequest *request = manifest->request;
  const char *name = resource->key;
  const int row = find_gpu_resource(name);
  const char *part =
      gkg_layout_add_part(request, layout, count, resource->line);
  const char *text =
      gkg_cluster_print(request->cluster, "the resource %s", name);
  const char *condition = gkg_request_condition(
      request, part, gkg_formula_is(request, "resource", NULL, name), text,
      resource->line);
  gkg_pod_offer_by_class(manifest, condition, resource,
                         gpu_resources[row].driver);
  // What the name says of the hardware, for a fleet without Kubernetes'
  // records.
  const char *others = gpu_resources[row].other_vendors;
  gkg_request_condition(
      request, part,
      others
          ? gkg_formula_of(
                request,
                (GkgTest){"vendor", "matches", .negated = true, .lowered = true,
                          .values = gkg_request_word(request, others)})
          : gkg_formula_is(request, "profile", NULL,
                           driver_profile(request->cluster, name)),
      text, resource->line);
}

void gkg_pod_read_resources(GkgManifest *manifest, const GkgItem *pod,
                            GkgLayout *layout) {
  const Resources resources = list_resources(manifest, pod);
  for (size_t i = 0; i < resources.count; ++i) {
    const GkgItem *resource = resources.items[i];
    const uint64_t amount = pod_amount(manifest, pod, resource->key);
    if (!strcmp(resource->key, "cpu")) {
      layout->millicpus = amount;
    } else if (!strcmp(resource->key, "memory")) {
      layout->memory = amount;
    } else if (amount && find_gpu_resource(resource->key) >= 0) {
      add_gpus(manifest, layout, resource, amount);
    } else if (amount && gkg_pod_resource_class(resource->key)) {
      gkg_pod_add_class(manifest, layout, gkg_pod_resource_class(resource->key),
                        amount, resource->line);
    } else if (amount) {
      GKG_NOT_CHECKED(manifest->request, resource->line, "the resource %.120s",
                      resource->key);
    }
  }
}

static GkgWords read_values(GkgCluster *cluster, const GkgItem *expression) {
  size_t count = 0;
  const GkgItem *first = gkg_item_first_at(expression, "values");
  for (const GkgItem *item = first; item; item = item->next) {
    ++count;
  }
  GkgWords values = {gkg_cluster_array(cluster, count + 1, sizeof(char *))};
  for (const GkgItem *item = first; item && values.items; item = item->next) {
    const char *text = gkg_item_text_at(item, "");
    values.items[values.count++] =
        gkg_cluster_print(cluster, "%s", text ? text : "");
  }
  return values;
}

static GkgFormula read_expression(GkgRequest *request,
                                  const GkgItem *expression, bool on_name) {
  static const struct {
    const char *name, *relation;
    bool negated;
  } operators[] = {{"In", "in"},         {"NotIn", "in", true},
                   {"Exists", "exists"}, {"DoesNotExist", "exists", true},
                   {"Gt", ">"},          {"Lt", "<"}};
  const char *key = gkg_item_text_at(expression, "key");
  const char *name = gkg_item_text_at(expression, "operator");
  for (size_t i = 0; key && name && i < GKG_COUNT(operators); ++i) {
    if (!strcmp(name, operators[i].name)) {
      return gkg_formula_of(request,
                            (GkgTest){on_name ? "node" : "label",
                                      operators[i].relation,
                                      {on_name ? NULL : key},
                                      read_values(request->cluster, expression),
                                      operators[i].negated});
    }
  }
  gkg_cluster_refuse(request->cluster, expression->line,
                     "this needs a key, and In, NotIn, Exists, DoesNotExist, "
                     "Gt or Lt as its operator");
  return (GkgFormula){0};
}

static void read_affinity(GkgRequest *request, const GkgItem *required) {
  GkgFormula any = {0};
  for (const GkgItem *term = gkg_item_first_at(required, "nodeSelectorTerms");
       term; term = term->next) {
    GkgFormula all = {0};
    for (int on_name = 0; on_name < 2; ++on_name) {
      for (const GkgItem *item = gkg_item_first_at(
               term, on_name ? "matchFields" : "matchExpressions");
           item; item = item->next) {
        const GkgFormula one = read_expression(request, item, on_name);
        all = all.count || all.unreadable ? gkg_formula_and(request, all, one)
                                          : one;
      }
    }
    any = gkg_formula_or(request, any, all);
  }
  any.unreadable |= !any.count;
  gkg_request_condition(request, request->iri, any,
                        "the required node affinity", required->line);
}

void gkg_pod_read_tolerations(GkgManifest *manifest, const GkgItem *list,
                              const char *property) {
  GkgRequest *request = manifest->request;
  for (const GkgItem *item = gkg_item_first_at(list, ""); item;
       item = item->next) {
    const char *iri =
        gkg_request_add(request, request->iri, property, item->line);
    const char *value = gkg_item_text_at(item, "value");
    gkg_cluster_emit_text(request->cluster, iri, GPU("toleratedKey"),
                          gkg_item_text_at(item, "key"));
    gkg_cluster_emit_text(request->cluster, iri, GPU("toleratedEffect"),
                          gkg_item_text_at(item, "effect"));
    const char *relation = gkg_item_text_at(item, "operator");
    if (!relation || !*relation || !strcmp(relation, "Equal")) {
      gkg_emit_text(request->cluster->out, iri, GPU("toleratedValue"),
                    value ? value : "");
    } else if (!strcmp(relation, "Gt") || !strcmp(relation, "Lt")) {
      GKG_NOT_CHECKED(
          request, item->line,
          "the bound of a toleration with %s; any value was tolerated",
          relation);
    } else if (strcmp(relation, "Exists") != 0) {
      GKG_POD_REJECT(manifest, item->line,
                     "a toleration's operator is Equal, Exists, Gt or Lt");
    }
  }
}

/// What ties a pod to ports of its node, or NULL.
static const GkgItem *find_host_port(const GkgItem *pod) {
  const GkgItem *network = gkg_item_at(pod, "hostNetwork");
  if (network && gkg_cluster_is(network->text, "true")) {
    return network;
  }
  for (const GkgItem *container = gkg_item_first_at(pod, "containers");
       container; container = container->next) {
    for (const GkgItem *port = gkg_item_first_at(container, "ports"); port;
         port = port->next) {
      if (gkg_item_at(port, "hostPort")) {
        return port;
      }
    }
  }
  return NULL;
}

static void list_unchecked(GkgRequest *request, const GkgItem *pod) {
  static const char *const paths[][2] = {
      {"affinity/podAffinity/requiredDuringSchedulingIgnoredDuringExecution",
       "the required pod affinity"},
      {"affinity/podAntiAffinity/"
       "requiredDuringSchedulingIgnoredDuringExecution",
       "the required pod anti-affinity"},
      {"topologySpreadConstraints", "the topology spread constraints"},
      {"schedulerName", "the rules of the scheduler that the pod names"},
      {"schedulingGates", "the scheduling gates"},
      {"priorityClassName",
       "whether the pod's priority lets it displace others"},
      {"runtimeClassName",
       "the node selector and overhead of the runtime class"},
      {"resources", "the resources of the pod as a whole"}};
  for (size_t i = 0; i < GKG_COUNT(paths); ++i) {
    const GkgItem *item = gkg_item_at(pod, paths[i][0]);
    if (item && (item->first || item->kind == GKG_ITEM_SCALAR)) {
      GKG_NOT_CHECKED(request, item->line, "%s", paths[i][1]);
    }
  }
  const GkgItem *port = find_host_port(pod);
  if (port) {
    GKG_NOT_CHECKED(request, port->line, "whether the host's ports are free");
  }
  for (const GkgItem *volume = gkg_item_first_at(pod, "volumes"); volume;
       volume = volume->next) {
    if (gkg_item_at(volume, "persistentVolumeClaim") ||
        gkg_item_at(volume, "ephemeral")) {
      GKG_NOT_CHECKED(request, volume->line,
                      "which nodes can mount a claimed volume");
    }
  }
}

static void list_loose_ends(GkgRequest *request, const GkgItem *pod) {
  const char *scheduler = gkg_item_text_at(pod, "schedulerName");
  if (scheduler && strcmp(scheduler, "default-scheduler") != 0) {
    gkg_request_loose_end(request, "how its own scheduler shares out GPUs");
  }
  if (gkg_item_first_at(pod, "schedulingGates")) {
    gkg_request_loose_end(request, "what its scheduling gates wait for");
  }
}

const char *const gkg_pod_conditions[] = {"nodeName",       "nodeSelector",
                                          "affinity",       "tolerations",
                                          "resourceClaims", NULL};

void gkg_pod_read_conditions(GkgManifest *manifest, const GkgItem *pod) {
  GkgRequest *request = manifest->request;
  GkgCluster *cluster = request->cluster;
  for (size_t i = 0; gkg_pod_conditions[i]; ++i) {
    gkg_manifest_require_filled(manifest,
                                gkg_item_at(pod, gkg_pod_conditions[i]));
  }
  const GkgItem *node = gkg_item_at(pod, "nodeName");
  if (node && node->kind == GKG_ITEM_SCALAR && *node->text) {
    gkg_request_condition(request, request->iri,
                          gkg_formula_is(request, "node", NULL, node->text),
                          gkg_cluster_print(cluster, "nodeName %s", node->text),
                          node->line);
    // Such a pod passes the scheduler by.
    gkg_emit_text(
        cluster->out,
        gkg_request_add(request, request->iri, GPU("toleration"), node->line),
        GPU("toleratedEffect"), "NoSchedule");
  }
  for (const GkgItem *label = gkg_item_first_at(pod, "nodeSelector"); label;
       label = label->next) {
    if (!label->key || label->first) {
      gkg_cluster_refuse(cluster, label->line,
                         "nodeSelector takes lines of the form key: value");
      return;
    }
    const char *value = label->kind == GKG_ITEM_SCALAR ? label->text : "";
    gkg_request_condition(request, request->iri,
                          gkg_formula_is(request, "label", label->key, value),
                          gkg_cluster_print(cluster, "the node selector %s=%s",
                                            label->key, value),
                          label->line);
  }
  const GkgItem *required = gkg_item_at(
      pod,
      "affinity/nodeAffinity/requiredDuringSchedulingIgnoredDuringExecution");
  if (required) {
    read_affinity(request, required);
  }
  gkg_pod_read_tolerations(manifest, gkg_item_at(pod, "tolerations"),
                           GPU("toleration"));
  list_unchecked(request, pod);
  list_loose_ends(request, pod);
}
