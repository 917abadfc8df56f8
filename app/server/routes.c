#include "server/request.h"

extern const GkgRoute gkg_health_route;
extern const GkgRoute gkg_import_route;
extern const GkgRoute gkg_metrics_route;
extern const GkgRoute gkg_openapi_route;
extern const GkgRoute gkg_sparql_get_route;
extern const GkgRoute gkg_sparql_post_route;

// clang-format off
const GkgRoute *const gkg_routes[] = {
    &gkg_sparql_get_route,
    &gkg_sparql_post_route,
    &gkg_import_route,
    &gkg_metrics_route,
    &gkg_health_route,
    &gkg_openapi_route,
    NULL,
};
// clang-format on
