// From the store to a graph: restores the cache, and reloads the hosts that
// differ from it.
#include "actions/stored_cache.h"
#include "actions/stored_edit.h"

#include <time.h>
#include <unistd.h>

/// A list of sources is, for each, its host and its IRI, each with its NUL, and
/// then its digest. They come in order of host.
static GkgStatus list_source(void *list, const GkgStoredSource *source,
                             GkgError *error) {
  gkg_buffer_add(list, source->unit, strlen(source->unit) + 1);
  gkg_buffer_add(list, source->name, strlen(source->name) + 1);
  gkg_buffer_add(list, &source->digest, sizeof source->digest);
  return gkg_buffer_status(list, error);
}

static const char *iri_of(const char *entry) {
  return entry + strlen(entry) + 1;
}

static const char *after(const char *entry) {
  return iri_of(iri_of(entry)) + sizeof(int64_t);
}

typedef struct {
  const char *start, *end;
} Entries;

static Entries entries_of(const GkgBuffer *list) {
  return list->data ? (Entries){list->data, list->data + list->length}
                    : (Entries){0};
}

/// Takes those of `host` off the front of `rest`.
static Entries take_host(Entries *rest, const char *host) {
  const char *start = rest->start;
  while (start && rest->start < rest->end && strcmp(rest->start, host) == 0) {
    rest->start = after(rest->start);
  }
  return (Entries){start, rest->start};
}

/// NULL when both are used up.
static const char *first_host(Entries left, Entries right) {
  const char *one = left.start < left.end ? left.start : NULL;
  const char *other = right.start < right.end ? right.start : NULL;
  return !other || (one && strcmp(one, other) < 0) ? one : other;
}

static bool has_source(Entries entries, const char *iri) {
  while (entries.start < entries.end &&
         strcmp(iri_of(entries.start), iri) != 0) {
    entries.start = after(entries.start);
  }
  return entries.start < entries.end;
}

/// A source that has yet to be decoded.
typedef struct {
  void *bytes;
  size_t size;
  bool ends_host;
} Pending;

typedef struct {
  const GkgStored *store;
  GkgGraph *graph;
  GkgBuffer cached, current; ///< Lists of sources.
  GKG_VECTOR(Pending) pending;
  bool restored;
  uint64_t first_terms; ///< As the cache gave it.
} Loading;

static GkgStatus hold_source(void *context, const GkgStoredSource *source,
                             GkgError *error) {
  Loading *loading = context;
  void *bytes = GKG_RESERVE(loading->pending, 1) ? malloc(source->size) : NULL;
  if (!bytes) {
    return GKG_OUT_OF_MEMORY(error);
  }
  memcpy(bytes, source->content, source->size);
  loading->pending.items[loading->pending.count++] =
      (Pending){bytes, source->size};
  return GKG_OK;
}

static GkgStatus fetch_host(Loading *loading, GkgDatabase *database,
                            const char *host, Entries old, Entries now,
                            GkgError *error) {
  const size_t size = (size_t)(old.end - old.start);
  if (size == (size_t)(now.end - now.start) &&
      (!size || memcmp(old.start, now.start, size) == 0)) {
    return GKG_OK;
  }
  for (; old.start < old.end; old.start = after(old.start)) {
    if (!has_source(now, iri_of(old.start))) {
      GKG_TRY(gkg_graph_drop(loading->graph, iri_of(old.start), error));
    }
  }
  GKG_TRY(gkg_database_read(database, host, hold_source, loading, error));
  if (loading->pending.count) {
    loading->pending.items[loading->pending.count - 1].ends_host = true;
  }
  return GKG_OK;
}

/// Only copies, so that writers wait for no reasoning.
static GkgStatus fetch(Loading *loading, GkgDatabase *database,
                       GkgError *error) {
  GKG_TRY(gkg_database_list(database, list_source, &loading->current, error));
  Entries old = entries_of(&loading->cached);
  Entries now = entries_of(&loading->current);
  for (const char *host; (host = first_host(old, now));) {
    GKG_TRY(fetch_host(loading, database, host, take_host(&old, host),
                       take_host(&now, host), error));
  }
  return GKG_OK;
}

static GkgStatus load_pending(Loading *loading, GkgError *error) {
  const size_t count = loading->pending.count;
  const GkgPolicy *kept = loading->store->policy;
  GkgPolicy *policy = NULL;
  GkgReports reports = {0};
  GkgStatus status =
      count && !kept ? gkg_policy_read_builtin(&policy, error) : GKG_OK;
  for (size_t i = 0; i < count && status == GKG_OK; ++i) {
    Pending *pending = &loading->pending.items[i];
    const GkgStoredSource source = {.content = pending->bytes,
                                    .size = pending->size};
    status = gkg_stored_decode(&source, &reports, error);
    free(pending->bytes);
    pending->bytes = NULL;
    if (status == GKG_OK && pending->ends_host) {
      status = gkg_host_load(loading->graph, kept ? kept : policy,
                             reports.items, reports.count, error);
      gkg_reports_free(&reports);
    }
  }
  gkg_reports_free(&reports);
  gkg_policy_free(policy);
  return status;
}

static GkgStatus start_graph(Loading *loading, GkgError *error) {
  const GkgGraphOptions *options = &loading->store->graph;
  const int cache = options->bare
                        ? -1
                        : gkg_cache_open(loading->store->path, &loading->cached,
                                         &loading->first_terms);
  if (cache >= 0) {
    GkgError ignored;
    loading->graph = gkg_graph_new(options);
    loading->restored =
        loading->graph &&
        gkg_graph_restore(loading->graph, cache, &ignored) == GKG_OK;
    close(cache);
  }
  if (loading->restored) {
    return GKG_OK;
  }
  loading->first_terms = 0;
  gkg_buffer_free(&loading->cached);
  gkg_graph_free(loading->graph);
  loading->graph = gkg_graph_new(options);
  if (!loading->graph) {
    return GKG_OUT_OF_MEMORY(error);
  }
  return options->bare ? GKG_OK : gkg_graph_load_builtin(loading->graph, error);
}

static GkgStatus load(Loading *loading, int64_t as_of, GkgError *error) {
  const GkgStored *store = loading->store;
  const clock_t start = clock();
  GKG_TRY(start_graph(loading, error));
  const clock_t started = clock();
  GkgDatabase *database = NULL;
  GKG_TRY(gkg_database_open(&database, store->path, GKG_DATABASE_READ, error));
  const GkgStatus status = fetch(loading, database, error);
  gkg_database_close(database);
  GKG_TRY(status);
  const clock_t fetched = clock();
  GKG_TRY(load_pending(loading, error));
  if (store->graph.bare) {
    return GKG_OK;
  }
  gkg_graph_set_time(loading->graph, as_of);
  if (!loading->current.length) {
    return GKG_OK;
  }
  GKG_TRY(gkg_graph_reason(loading->graph, error));
  // Writing the cache costs about as much as reading it. So it pays once
  // catching up, with imports or with time, has cost more than that.
  if (!loading->restored ||
      (as_of == store->now && clock() - fetched > started - start)) {
    gkg_cache_write(store->path, &loading->current, loading->graph,
                    loading->first_terms);
  }
  return gkg_leases_observe(loading->graph, as_of, error);
}

GkgStatus gkg_stored_load(const GkgStored *store, int64_t as_of,
                          GkgGraph **graph, size_t *count, GkgError *error) {
  Loading loading = {store};
  const GkgStatus status = load(&loading, as_of, error);
  *count = 0;
  for (Entries all = entries_of(&loading.current);
       status == GKG_OK && all.start < all.end; all.start = after(all.start)) {
    ++*count;
  }
  for (size_t i = 0; i < loading.pending.count; ++i) {
    free(loading.pending.items[i].bytes);
  }
  free(loading.pending.items);
  gkg_buffer_free(&loading.cached);
  gkg_buffer_free(&loading.current);
  if (status != GKG_OK) {
    gkg_graph_free(loading.graph);
  }
  *graph = status == GKG_OK ? loading.graph : NULL;
  return status;
}

static GkgStatus recall(GkgDatabase *database, const GkgReports *fresh,
                        GkgReports *all, GkgError *error) {
  for (size_t i = 0; i < fresh->count; ++i) {
    const char *host = fresh->items[i].host;
    size_t first = 0;
    while (strcmp(fresh->items[first].host, host) != 0) {
      ++first;
    }
    if (first == i) {
      GKG_TRY(gkg_stored_read_host(database, host, all, error));
    }
  }
  return GKG_RESERVE(*all, fresh->count) ? GKG_OK : GKG_OUT_OF_MEMORY(error);
}

GkgStatus gkg_stored_recall(const GkgStored *store, GkgReports *reports,
                            GkgError *error) {
  if (!reports->count) {
    return GKG_OK;
  }
  GkgDatabase *database = NULL;
  GkgReports all = {0};
  GKG_TRY(gkg_database_open(&database, store->path, GKG_DATABASE_READ, error));
  const GkgStatus status = recall(database, reports, &all, error);
  gkg_database_close(database);
  if (status != GKG_OK) {
    gkg_reports_free(&all);
    return status;
  }
  for (size_t i = 0; i < reports->count; ++i) {
    all.items[all.count++] = reports->items[i];
  }
  free(reports->items);
  *reports = all;
  return GKG_OK;
}
