// A pod's claims under dynamic resource allocation (DRA).
#include "jobs/manifest.h"

#include <inttypes.h>

typedef struct {
  GkgManifest *manifest;
  GkgLayout *layout;
  const GkgItem *requests[GKG_MAX_PARTS]; ///< The first of each part.
} Claims;

static const GkgItem *find_object(const GkgManifest *manifest, const char *kind,
                                  const char *name) {
  for (size_t i = 0; name && i < manifest->objects.count; ++i) {
    const GkgItem *object = manifest->objects.items[i];
    if (gkg_cluster_is(gkg_item_text_at(object, "kind"), kind) &&
        gkg_cluster_is(gkg_item_text_at(object, "metadata/name"), name)) {
      return object;
    }
  }
  return NULL;
}

static GkgFormula read_selector(GkgRequest *request, const GkgItem *selector) {
  const char *text = gkg_item_text_at(selector, "cel/expression");
  return gkg_cel_read(request, text ? text : "");
}

static void read_selectors(GkgRequest *request, const char *part,
                           const GkgItem *holder) {
  for (const GkgItem *selector = gkg_item_first_at(holder, "selectors");
       selector; selector = selector->next) {
    gkg_request_condition(request, part, read_selector(request, selector),
                          "the CEL selector", selector->line);
  }
}

const char *gkg_pod_resource_class(const char *resource) {
  static const char prefix[] = "deviceclass.resource.kubernetes.io/";
  return gkg_text_starts(resource, prefix) ? resource + strlen(prefix) : NULL;
}

const char *gkg_pod_add_class(GkgManifest *manifest, GkgLayout *layout,
                              const char *name, uint64_t count, uint32_t line) {
  GkgRequest *request = manifest->request;
  const char *part = gkg_layout_add_part(request, layout, count, line);
  const GkgItem *defined = find_object(manifest, "DeviceClass", name);
  const bool slices = !strcmp(name, "mig.nvidia.com");
  GkgFormula formula = gkg_formula_of(request, (GkgTest){"driver", "exists"});
  if (defined) {
    read_selectors(request, part, gkg_item_at(defined, "spec"));
  } else if (slices || !strcmp(name, "gpu.nvidia.com")) {
    formula = gkg_formula_and(
        request, gkg_formula_is(request, "driver", NULL, "gpu.nvidia.com"),
        gkg_formula_is(request, "attribute", "type", slices ? "mig" : "gpu"));
  } else {
    GKG_NOT_CHECKED(request, line,
                    "which devices the DeviceClass %.120s selects, as it is "
                    "not in the file",
                    name);
  }
  gkg_request_condition(
      request, part, formula,
      gkg_cluster_print(request->cluster, "the device class %s", name), line);
  return part;
}

static int compare_at(const GkgItem *left, const GkgItem *right,
                      const char *path) {
  const char *texts[] = {gkg_item_text_at(left, path),
                         gkg_item_text_at(right, path)};
  return strcmp(texts[0] ? texts[0] : "", texts[1] ? texts[1] : "");
}

/// Of the file's classes that are offered as `resource`, Kubernetes takes the
/// newest, and then the first by name.
static const GkgItem *find_offered_class(const GkgManifest *manifest,
                                         const char *resource) {
  const GkgItem *chosen = NULL;
  for (size_t i = 0; i < manifest->objects.count; ++i) {
    const GkgItem *object = manifest->objects.items[i];
    if (gkg_cluster_is(gkg_item_text_at(object, "kind"), "DeviceClass") &&
        gkg_cluster_is(gkg_item_text_at(object, "spec/extendedResourceName"),
                       resource)) {
      int order = compare_at(chosen, object, "metadata/creationTimestamp");
      order = order ? order : compare_at(object, chosen, "metadata/name");
      chosen = !chosen || order < 0 ? object : chosen;
    }
  }
  return chosen;
}

static GkgFormula class_formula(GkgRequest *request, const GkgItem *offered) {
  GkgFormula formula = gkg_formula_of(request, (GkgTest){"driver", "exists"});
  for (const GkgItem *selector = gkg_item_first_at(offered, "spec/selectors");
       selector; selector = selector->next) {
    formula =
        gkg_formula_and(request, formula, read_selector(request, selector));
  }
  return formula;
}

/// The devices that a class would plausibly offer as `resource`.
static GkgFormula guess_class(GkgRequest *request, const char *resource,
                              const char *driver) {
  const char *profile = gkg_cluster_mig_profile(request->cluster, resource);
  return gkg_formula_and(
      request, gkg_formula_is(request, "driver", NULL, driver),
      gkg_formula_of(request, (GkgTest){"attribute",
                                        "in",
                                        {profile ? "profile" : "type"},
                                        gkg_request_word(
                                            request, profile ? profile : "mig"),
                                        .negated = !profile}));
}

void gkg_pod_offer_by_class(GkgManifest *manifest, const char *condition,
                            const GkgItem *resource, const char *driver) {
  GkgRequest *request = manifest->request;
  const GkgItem *offered = find_offered_class(manifest, resource->key);
  // A file with the driver's own class is taken to have all the cluster's.
  if (!condition ||
      (!offered && find_object(manifest, "DeviceClass", driver))) {
    return;
  }
  GkgFormula formula = class_formula(request, offered);
  const char *doubt =
      !offered ? "the file has no DeviceClass to say so"
      : formula.unreadable
          ? "gpukg cannot evaluate the selectors of its DeviceClass"
          : NULL;
  if (doubt) {
    formula = guess_class(request, resource->key, driver);
    gkg_emit_text(request->cluster->out, condition, GPU("classDoubt"), doubt);
  }
  gkg_emit_text(request->cluster->out, condition, GPU("extendedResource"),
                resource->key);
  gkg_formula_emit(request, formula, condition, GPU("metByClass"),
                   resource->line);
}

static void read_capacity(GkgManifest *manifest, const GkgItem *wanted,
                          bool alone) {
  GkgRequest *request = manifest->request;
  for (const GkgItem *item = gkg_item_first_at(wanted, "capacity/requests");
       item && item->key; item = item->next) {
    const char *slash = strrchr(item->key, '/');
    const bool is_memory =
        alone && !strcmp(slash ? slash + 1 : item->key, "memory");
    if (is_memory) {
      gkg_request_imply(
          request, GKG_JOB_MEMORY,
          gkg_cluster_print(request->cluster, "%" PRIu64 "B",
                            gkg_kube_quantity(manifest->kube, item)),
          item->line);
    }
    GKG_NOT_CHECKED(request, item->line, "%s %.120s",
                    is_memory ? "whether several claims could share a device's"
                              : "the claimed capacity",
                    item->key);
  }
}

static bool are_alike(const GkgItem *left, const GkgItem *right) {
  return left &&
         gkg_manifest_same(gkg_item_at(left, "deviceClassName"),
                           gkg_item_at(right, "deviceClassName")) &&
         gkg_manifest_same(gkg_item_at(left, "selectors"),
                           gkg_item_at(right, "selectors"));
}

static void read_mode(GkgManifest *manifest, const GkgItem *wanted,
                      uint32_t line) {
  const char *mode = gkg_item_text_at(wanted, "allocationMode");
  if (!mode || !*mode || !strcmp(mode, "ExactCount")) {
    return;
  }
  if (strcmp(mode, "All") != 0) {
    GKG_POD_REJECT(manifest, line,
                   "allocationMode is ExactCount or All, not \"%.60s\"", mode);
  } else if (gkg_item_text_at(wanted, "count")) {
    GKG_POD_REJECT(manifest, line,
                   "allocationMode All takes no count; remove one of the two");
  } else {
    GKG_NOT_CHECKED(
        manifest->request, line,
        "that all of a node's matching devices are free; one was sought");
  }
}

static void read_request(Claims *claims, const GkgItem *item, bool alone) {
  GkgManifest *manifest = claims->manifest;
  GkgRequest *request = manifest->request;
  GkgLayout *layout = claims->layout;
  const GkgItem *choice = gkg_item_first_at(item, "firstAvailable");
  const GkgItem *wanted = choice ? choice : gkg_item_at(item, "exactly");
  wanted = wanted ? wanted : item;
  const char *name = gkg_item_text_at(wanted, "deviceClassName");
  const uint64_t count = gkg_manifest_count(manifest, wanted, "count", 1);
  if (!name || !count) {
    gkg_cluster_refuse(
        request->cluster, item->line,
        "a device request needs a deviceClassName, and a count from 1");
    return;
  }
  if (choice && choice->next) {
    GKG_NOT_CHECKED(request, item->line,
                    "the choices of firstAvailable; any device was accepted");
    gkg_layout_add_part(request, layout, 1, item->line);
    return;
  }
  read_mode(manifest, wanted, item->line);
  read_capacity(manifest, wanted, alone);
  gkg_pod_read_tolerations(manifest, gkg_item_at(wanted, "tolerations"),
                           GPU("deviceToleration"));
  for (size_t i = 0; i < layout->part_count; ++i) {
    if (are_alike(claims->requests[i], wanted)) {
      layout->parts[i].size += count;
      return;
    }
  }
  const char *part =
      gkg_pod_add_class(manifest, layout, name, count, item->line);
  claims->requests[layout->part_count - 1] = wanted;
  read_selectors(request, part, wanted);
}

void gkg_pod_read_claims(GkgManifest *manifest, const GkgItem *pod,
                         GkgLayout *layout) {
  GkgRequest *request = manifest->request;
  Claims claims = {manifest, layout};
  const GkgItem *first = gkg_item_first_at(pod, "resourceClaims");
  for (const GkgItem *claim = first; claim; claim = claim->next) {
    const GkgItem *shared =
        find_object(manifest, "ResourceClaim",
                    gkg_item_text_at(claim, "resourceClaimName"));
    const GkgItem *template =
        find_object(manifest, "ResourceClaimTemplate",
                    gkg_item_text_at(claim, "resourceClaimTemplateName"));
    const GkgItem *devices = shared
                                 ? gkg_item_at(shared, "spec/devices")
                                 : gkg_item_at(template, "spec/spec/devices");
    if (!devices) {
      gkg_request_say(request, GPU("unreadClaim"), claim->line,
                      "the file does not define a claim that the pod uses");
    }
    if (shared) {
      // Pods that share a claim share its devices, and so its node.
      layout->units = layout->units ? 1 : 0;
    }
    gkg_manifest_require_filled(manifest, gkg_item_at(devices, "requests"));
    const GkgItem *requests = gkg_item_first_at(devices, "requests");
    for (const GkgItem *item = requests; item; item = item->next) {
      read_request(&claims, item, !first->next && !requests->next);
    }
    for (const GkgItem *item = gkg_item_first_at(devices, "constraints"); item;
         item = item->next) {
      const char *attribute = gkg_item_text_at(item, "matchAttribute");
      GKG_NOT_CHECKED(request, item->line,
                      "the constraint that a claim's devices %s %.120s",
                      attribute ? "share" : "differ in",
                      attribute ? attribute : "an attribute");
    }
  }
}
