#include "io/world.h"
#include "redland/cursor.h"

#include <rdf_storage_module.h>

#include <limits.h>
#include <stdlib.h>

static const char module_name[] = "gpukg";

static const GkgBackend *backend_of(librdf_storage *storage) {
  return librdf_storage_get_instance(storage);
}

/// Absent parts, and a NULL `statement`, give GKG_ANY.
static GkgStatus triple_of(const GkgBackend *backend,
                           const librdf_statement *statement, GkgTriple *triple,
                           GkgError *error) {
  *triple = (GkgTriple){0};
  if (!statement) {
    return GKG_OK;
  }
  const librdf_node *nodes[] = {statement->subject, statement->predicate,
                                statement->object};
  GkgTerm *terms[] = {&triple->subject, &triple->predicate, &triple->object};
  for (size_t i = 0; i < GKG_COUNT(nodes); ++i) {
    if (nodes[i]) {
      GKG_TRY(backend->calls->term(backend->graph, gkg_raptor_node(nodes[i]),
                                   terms[i], error));
    }
  }
  return GKG_OK;
}

/// Gives the IRI of the source that `context` names, or NULL for no context.
static GkgStatus source_of(const librdf_node *context, const char **iri,
                           GkgError *error) {
  const GkgNode node = gkg_raptor_node(context);
  *iri = node.text;
  return !context || node.kind == GKG_IRI
             ? GKG_OK
             : GKG_FAIL(error, GKG_BAD_INPUT, "a context must be a URI");
}

/// Reads the arguments of a change.
static GkgStatus assertion_of(const GkgBackend *backend,
                              const librdf_node *context,
                              librdf_statement *statement, const char **source,
                              GkgTriple *triple, GkgError *error) {
  if (!statement || !librdf_statement_is_complete(statement)) {
    return GKG_FAIL(error, GKG_BAD_INPUT,
                    "a statement needs a URI or blank subject, a URI predicate "
                    "and an object");
  }
  GKG_TRY(source_of(context, source, error));
  return triple_of(backend, statement, triple, error);
}

static int add_in(librdf_storage *storage, librdf_node *context,
                  librdf_statement *statement) {
  const GkgBackend *backend = backend_of(storage);
  GkgError error;
  const char *source = NULL;
  GkgTriple triple;
  GkgStatus status =
      assertion_of(backend, context, statement, &source, &triple, &error);
  if (status == GKG_OK) {
    status = backend->calls->add(
        backend->graph, source ? source : GKG_MODEL_SOURCE, triple, &error);
  }
  return gkg_backend_result(backend, status, &error);
}

static int add(librdf_storage *storage, librdf_statement *statement) {
  return add_in(storage, NULL, statement);
}

static GkgStatus count_assertion(void *count, GkgTriple triple,
                                 GkgTerm source) {
  (void)triple, (void)source;
  ++*(size_t *)count;
  return GKG_OK;
}

static GkgStatus withdraw(const GkgBackend *backend, const librdf_node *context,
                          librdf_statement *statement, bool *removed,
                          GkgError *error) {
  const GkgGraphCalls *calls = backend->calls;
  const char *source = NULL;
  GkgTriple triple;
  size_t before = 0;
  size_t after = 0;
  GKG_TRY(assertion_of(backend, context, statement, &source, &triple, error));
  GKG_TRY(calls->match_sources(backend->graph, triple, source, count_assertion,
                               &before, error));
  GKG_TRY(calls->remove(backend->graph, source, triple, error));
  GKG_TRY(calls->match_sources(backend->graph, triple, source, count_assertion,
                               &after, error));
  *removed = after < before;
  return GKG_OK;
}

/// As in librdf's own storages, finding nothing to remove is a quiet failure.
static int remove_in(librdf_storage *storage, librdf_node *context,
                     librdf_statement *statement) {
  const GkgBackend *backend = backend_of(storage);
  GkgError error;
  bool removed = false;
  const GkgStatus status =
      withdraw(backend, context, statement, &removed, &error);
  return gkg_backend_result(backend, status, &error) || !removed;
}

static int remove_everywhere(librdf_storage *storage,
                             librdf_statement *statement) {
  return remove_in(storage, NULL, statement);
}

static int remove_context(librdf_storage *storage, librdf_node *context) {
  const GkgBackend *backend = backend_of(storage);
  GkgError error;
  const char *source = NULL;
  GkgStatus status = source_of(context, &source, &error);
  if (status == GKG_OK) {
    status = backend->calls->drop(backend->graph,
                                  source ? source : GKG_MODEL_SOURCE, &error);
  }
  return gkg_backend_result(backend, status, &error);
}

static int size(librdf_storage *storage) {
  const GkgBackend *backend = backend_of(storage);
  GkgError error;
  uint64_t count = 0;
  const GkgStatus status =
      backend->calls->count(backend->graph, GKG_FACTS_ALL, &count, &error);
  return gkg_backend_result(backend, status, &error) || count > INT_MAX
             ? -1
             : (int)count;
}

static librdf_stream *find_in(librdf_storage *storage,
                              librdf_statement *statement,
                              librdf_node *context) {
  const GkgBackend *backend = backend_of(storage);
  if (context && !librdf_node_is_resource(context)) {
    return librdf_new_empty_stream(backend->world);
  }
  GkgError error;
  GkgTriple pattern;
  GkgTerm source = GKG_ANY;
  GkgStatus status = triple_of(backend, statement, &pattern, &error);
  if (status == GKG_OK && context) {
    status = backend->calls->term(backend->graph, gkg_raptor_node(context),
                                  &source, &error);
  }
  return gkg_backend_result(backend, status, &error)
             ? NULL
             : gkg_cursor_statements(backend, pattern, source);
}

static librdf_stream *find(librdf_storage *storage,
                           librdf_statement *statement) {
  return find_in(storage, statement, NULL);
}

static librdf_stream *list_in(librdf_storage *storage, librdf_node *context) {
  return find_in(storage, NULL, context);
}

static librdf_stream *list(librdf_storage *storage) {
  return find_in(storage, NULL, NULL);
}

static int contains(librdf_storage *storage, librdf_statement *statement) {
  librdf_stream *matches = find(storage, statement);
  const int found = matches && !librdf_stream_end(matches);
  librdf_free_stream(matches);
  return found;
}

static librdf_iterator *list_contexts(librdf_storage *storage) {
  return gkg_cursor_sources(backend_of(storage));
}

static librdf_node *get_feature(librdf_storage *storage, librdf_uri *feature) {
  if (!feature || strcmp((const char *)librdf_uri_as_string(feature),
                         LIBRDF_MODEL_FEATURE_CONTEXTS) != 0) {
    return NULL;
  }
  return librdf_new_node_from_literal(backend_of(storage)->world,
                                      (const unsigned char *)"1", NULL, 0);
}

/// A storage that a program asks for by name would have no graph, so only the
/// address of `module_name` is accepted.
static int init(librdf_storage *storage, const char *name,
                librdf_hash *options) {
  if (options) {
    librdf_free_hash(options);
  }
  GkgBackend *backend = name == module_name ? malloc(sizeof *backend) : NULL;
  librdf_storage_set_instance(storage, backend);
  return !backend;
}

static void terminate(librdf_storage *storage) {
  free(librdf_storage_get_instance(storage));
}

static int open_storage(librdf_storage *storage, librdf_model *model) {
  (void)storage, (void)model;
  return 0;
}

static int close_storage(librdf_storage *storage) {
  (void)storage;
  return 0;
}

static void describe(librdf_storage_factory *factory) {
  factory->version = LIBRDF_STORAGE_INTERFACE_VERSION;
  factory->init = init;
  factory->terminate = terminate;
  factory->open = open_storage;
  factory->close = close_storage;
  factory->size = size;
  factory->add_statement = add;
  factory->remove_statement = remove_everywhere;
  factory->contains_statement = contains;
  factory->serialise = list;
  factory->find_statements = find;
  factory->context_add_statement = add_in;
  factory->context_remove_statement = remove_in;
  factory->context_remove_statements = remove_context;
  factory->context_serialise = list_in;
  factory->find_statements_in_context = find_in;
  factory->get_contexts = list_contexts;
  factory->get_feature = get_feature;
}

static bool register_module(librdf_world *world) {
  librdf_world_open(world);
  const char *name = NULL;
  for (unsigned i = 0; !librdf_storage_enumerate(world, i, &name, NULL); ++i) {
    if (strcmp(name, module_name) == 0) {
      return true;
    }
  }
  return !librdf_storage_register_factory(
      world, module_name, "Asserted and derived facts of gpukg", describe);
}

GkgStatus gkg_storage_model(GkgBackend backend, librdf_model **model,
                            GkgError *error) {
  *model = NULL;
  librdf_storage *storage =
      register_module(backend.world)
          ? librdf_new_storage(backend.world, module_name, module_name, NULL)
          : NULL;
  if (storage) {
    *(GkgBackend *)librdf_storage_get_instance(storage) = backend;
    *model = librdf_new_model(backend.world, storage, NULL);
    librdf_free_storage(storage); // The model holds a reference of its own.
  }
  return *model ? GKG_OK : GKG_OUT_OF_MEMORY(error);
}
