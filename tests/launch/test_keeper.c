#include "check.h"
#include "launch/keeper.h"

#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

static const int64_t hour_ms = 3600000;

static GkgKeeper start(const char *script, GkgOrder order) {
  GkgKeeper keeper;
  GkgError error = {0};
  const char *const command[] = {"sh", "-c", script, NULL};
  assert_ok(gkg_keeper_start(&keeper, command, environ, &order, 1, &error),
            error);
  return keeper;
}

static void a_command_waits_while_its_lease_is_in_doubt(void **state) {
  (void)state;
  GkgKeeper keeper = start("sleep 0.5; exit 3", (GkgOrder){GKG_ORDER_VOUCH, 0});
  assert_false(gkg_keeper_is_done(&keeper, 1500));
  gkg_keeper_order(keeper.channel,
                   (GkgOrder){GKG_ORDER_VOUCH, gkg_keeper_now() + hour_ms});
  const GkgEnding ending = gkg_keeper_finish(&keeper);
  assert_int_equal(ending.wait_status, W_EXITCODE(3, 0));
  assert_false(ending.stopped);
}

static void a_command_is_killed_once_its_time_is_up(void **state) {
  (void)state;
  GkgKeeper keeper = start("sleep 600", (GkgOrder){GKG_ORDER_END_BY, 0});
  const GkgEnding ending = gkg_keeper_finish(&keeper);
  assert_int_equal(ending.wait_status, W_EXITCODE(0, SIGKILL));
  assert_true(ending.stopped);
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_command_waits_while_its_lease_is_in_doubt),
      cmocka_unit_test(a_command_is_killed_once_its_time_is_up)};
  return gkg_keeper_serve(argc, argv)
             ? 0
             : cmocka_run_group_tests(tests, NULL, NULL);
}
