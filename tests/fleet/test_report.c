#include "host.h"

#define HEAD(host)                                                             \
  " u:report:" host ":x :reportFormat 'x' ; :evidenceKind :Declared "

static void splits_by_host(void **state) {
  (void)state;
  GkgReports reports = {0};
  read_turtle(
      &reports, "f",
      "u:device:a%20b:1 :model 'M' ." HEAD("a%20b") ALL AT("09") "." HEAD(
          "") ". u:partition::p a :Partition . [] :model 'other' .");
  assert_int_equal(reports.count, 3);
  assert_string_equal(reports.items[0].iri, "urn:gpukg:report::x");
  assert_int_equal(reports.items[0].claims.count, 3);
  const GkgHostReport *host = &reports.items[1];
  assert_string_equal(host->host, "a b");
  assert_true(host->lists_all && host->timed);
  assert_int_equal(host->claims.items[0].time, 1772355600);
  assert_null(reports.items[2].evidence);
  assert_string_equal(reports.items[2].format, "rdf");
  gkg_reports_free(&reports);
}

static void leaves_merged_input_plain(void **state) {
  (void)state;
  GkgReports reports = {0};
  read_turtle(&reports, "f",
              HEAD("a") ". u:report:a:y :reportFormat 'y' ;"
                        " :evidenceKind :Measured .");
  assert_int_equal(reports.count, 1);
  assert_null(reports.items[0].evidence);
  assert_int_equal(reports.items[0].claims.count, 4);
  gkg_reports_free(&reports);
}

static GkgHostReport sample(void) {
  GkgHostReport report =
      report_of(PROBE(ALL AT("09")),
                NVIDIA("a", "01", "0") ";\n :model 'Zo\\u00eb\\u0000x'@de .");
  report.claims.items[1].call = "nvmlInit";
  report.claims.items[2].file = "older.xml";
  report.claims.items[2].time = -5;
  return report;
}

static void bytes_keep_everything(void **state) {
  (void)state;
  GkgError error;
  GkgBuffer bytes = {0};
  GkgHostReport report = sample();
  GkgHostReport copy = {0};
  assert_ok(gkg_report_encode(&report, &bytes, &error), error);
  assert_ok(gkg_report_decode(&copy, bytes.data, bytes.length, &error), error);
  assert_string_equal(copy.iri, report.iri);
  assert_string_equal(copy.evidence, report.evidence);
  assert_true(copy.lists_all && copy.timed && copy.time == report.time);
  assert_int_equal(copy.claims.count, report.claims.count);
  for (size_t i = 0; i < copy.claims.count; ++i) {
    const GkgClaim *one = &copy.claims.items[i];
    const GkgClaim *other = &report.claims.items[i];
    assert_string_equal(one->subject, other->subject);
    assert_string_equal(one->predicate, other->predicate);
    assert_string_equal(one->file, other->file);
    assert_int_equal(one->object.length, other->object.length);
    assert_memory_equal(one->object.text, other->object.text,
                        one->object.length);
    assert_true(one->line == other->line && one->time == other->time &&
                !one->call == !other->call &&
                !one->object.datatype == !other->object.datatype &&
                !one->object.language == !other->object.language);
  }
  gkg_host_report_free(&copy);
  gkg_host_report_free(&report);
  gkg_buffer_free(&bytes);
}

static void refuses_damaged_and_later_bytes(void **state) {
  (void)state;
  GkgError error;
  GkgBuffer bytes = {0};
  GkgHostReport report = sample();
  assert_ok(gkg_report_encode(&report, &bytes, &error), error);
  gkg_host_report_free(&report);
  uint64_t seed = 1;
  for (size_t size = 0; size < bytes.length; ++size) {
    assert_int_equal(gkg_report_decode(&report, bytes.data, size, &error),
                     GKG_BAD_INPUT);
    const char held = bytes.data[size];
    bytes.data[size] = (char)random_below(&seed, 256);
    const GkgStatus status =
        gkg_report_decode(&report, bytes.data, bytes.length, &error);
    assert_true(status == GKG_OK || (status == GKG_BAD_INPUT && !report.host));
    gkg_host_report_free(&report);
    bytes.data[size] = held;
  }
  bytes.data[0] = 2;
  assert_int_equal(gkg_report_decode(&report, bytes.data, bytes.length, &error),
                   GKG_BAD_INPUT);
  assert_contains(error.message, "later gpukg");
  gkg_buffer_free(&bytes);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(splits_by_host),
      cmocka_unit_test(leaves_merged_input_plain),
      cmocka_unit_test(bytes_keep_everything),
      cmocka_unit_test(refuses_damaged_and_later_bytes),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
