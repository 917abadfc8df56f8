#include "server/request.h"

extern const GkgRoute gkg_admission_route;
extern const GkgRoute gkg_asset_route;
extern const GkgRoute gkg_gate_route;
extern const GkgRoute gkg_health_route;
extern const GkgRoute gkg_import_route;
extern const GkgRoute gkg_metrics_route;
extern const GkgRoute gkg_openapi_route;
extern const GkgRoute gkg_page_route;
extern const GkgRoute gkg_sparql_get_route;
extern const GkgRoute gkg_sparql_post_route;
extern const GkgRoute gkg_ask_get_route, gkg_ask_post_route;
extern const GkgRoute gkg_watch_route;
extern const GkgRoute gkg_allocations_get_route, gkg_allocations_post_route;
extern const GkgRoute gkg_changes_get_route, gkg_changes_post_route;
extern const GkgRoute gkg_devices_get_route, gkg_devices_post_route;
extern const GkgRoute gkg_doctor_get_route, gkg_doctor_post_route;
extern const GkgRoute gkg_explain_get_route, gkg_explain_post_route;
extern const GkgRoute gkg_export_get_route, gkg_export_post_route;
extern const GkgRoute gkg_query_get_route, gkg_query_post_route;
extern const GkgRoute gkg_reason_get_route, gkg_reason_post_route;
extern const GkgRoute gkg_check_route, gkg_options_route, gkg_queries_route;

// clang-format off
const GkgRoute *const gkg_routes[] = {
    &gkg_page_route,
    &gkg_asset_route,
    &gkg_sparql_get_route,
    &gkg_sparql_post_route,
    &gkg_check_route,
    &gkg_devices_get_route,
    &gkg_devices_post_route,
    &gkg_allocations_get_route,
    &gkg_allocations_post_route,
    &gkg_changes_get_route,
    &gkg_changes_post_route,
    &gkg_doctor_get_route,
    &gkg_doctor_post_route,
    &gkg_ask_get_route,
    &gkg_ask_post_route,
    &gkg_explain_get_route,
    &gkg_explain_post_route,
    &gkg_export_get_route,
    &gkg_export_post_route,
    &gkg_reason_get_route,
    &gkg_reason_post_route,
    &gkg_query_get_route,
    &gkg_query_post_route,
    &gkg_queries_route,
    &gkg_options_route,
    &gkg_import_route,
    &gkg_gate_route,
    &gkg_admission_route,
    &gkg_watch_route,
    &gkg_metrics_route,
    &gkg_health_route,
    &gkg_openapi_route,
    NULL,
};
// clang-format on
