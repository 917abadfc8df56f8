// Stops a transaction at each of its writes in turn, through SQLite's own hook
// for system calls.
#include "check.h"
#include "persist/history.h"

#include <errno.h>
#include <signal.h>
#include <sqlite3.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { UNITS = 4, SOURCE_BYTES = 6000 };

static char folder[] = "/tmp/gpukg-persist-XXXXXX";
static char path[64];
static int writes_left;
static bool kills;

static ssize_t failing_write(int file, const void *bytes, size_t size,
                             off_t offset) {
  if (writes_left-- > 0) {
    return pwrite(file, bytes, size, offset);
  }
  if (kills) {
    raise(SIGKILL);
  }
  errno = ENOSPC;
  return -1;
}

/// Fills every source with `edition`, and adds an event.
static GkgStatus change(GkgDatabase *database, char edition, GkgError *error) {
  char content[SOURCE_BYTES];
  memset(content, edition, sizeof content);
  for (int i = 0; i < UNITS; ++i) {
    const char unit[] = {(char)('a' + i), '\0'};
    const GkgStoredSource source = {unit, "name", 0, content, sizeof content};
    GKG_TRY(gkg_database_put(database, &source, error));
  }
  return gkg_history_add(database, &(GkgEvent){edition}, error);
}

static GkgStatus write_edition(char edition) {
  GkgError error;
  GkgDatabase *database = NULL;
  GKG_TRY(gkg_database_open(&database, path, GKG_DATABASE_CREATE, &error));
  GkgStatus status = change(database, edition, &error);
  if (status == GKG_OK) {
    status = gkg_database_commit(database, &error);
  }
  gkg_database_close(database);
  return status;
}

static GkgStatus note_source(void *text, const GkgStoredSource *source,
                             GkgError *error) {
  (void)error;
  strncat(text, source->content, 1);
  return GKG_OK;
}

static GkgStatus note_event(void *text, const GkgEvent *event,
                            GkgError *error) {
  (void)error;
  strncat(text, &(char){(char)event->time}, 1);
  return GKG_OK;
}

/// `expected` is the edition of each source, and then of each event.
static void assert_state(const char *expected) {
  GkgError error;
  GkgDatabase *database = NULL;
  char state[16] = "";
  assert_ok(gkg_database_open(&database, path, GKG_DATABASE_READ, &error),
            error);
  assert_ok(gkg_database_read(database, NULL, note_source, state, &error),
            error);
  assert_ok(gkg_history_read(database, 0, note_event, state, &error), error);
  gkg_database_close(database);
  assert_string_equal(state, expected);
}

/// Whether edition 2 gets written with only so many writes.
static bool completes_within(int writes) {
  const pid_t child = fork();
  assert_true(child >= 0);
  if (!child) {
    sqlite3_vfs *files = sqlite3_vfs_find(NULL);
    writes_left = writes;
    files->xSetSystemCall(files, "pwrite", (sqlite3_syscall_ptr)failing_write);
    files->xSetSystemCall(files, "pwrite64",
                          (sqlite3_syscall_ptr)failing_write);
    _exit((int)write_edition('2'));
  }
  int status = 0;
  assert_int_equal(waitpid(child, &status, 0), child);
  if (status && kills) {
    assert_true(WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL);
  } else if (status) {
    assert_int_equal(WEXITSTATUS(status), GKG_IO_FAILED);
  }
  return !status;
}

static void stop_at_each_write(const char *before, const char *after) {
  int writes = 0;
  for (; !completes_within(writes); ++writes) {
    assert_state(before);
  }
  assert_true(writes > UNITS);
  assert_state(after);
}

static void stop_creating_and_changing(void) {
  unlink(path);
  stop_at_each_write("", "22222");
  unlink(path);
  assert_int_equal(write_edition('1'), GKG_OK);
  stop_at_each_write("11111", "222212");
}

static void a_kill_at_any_write_changes_nothing(void **state) {
  (void)state;
  kills = true;
  stop_creating_and_changing();
}

static void a_full_disk_at_any_write_changes_nothing(void **state) {
  (void)state;
  kills = false;
  stop_creating_and_changing();
}

static void a_reader_neither_sees_nor_waits_for_an_open_change(void **state) {
  (void)state;
  GkgError error;
  GkgDatabase *writer = NULL;
  unlink(path);
  assert_int_equal(write_edition('1'), GKG_OK);
  assert_ok(gkg_database_open(&writer, path, GKG_DATABASE_CHANGE, &error),
            error);
  assert_ok(change(writer, '2', &error), error);
  assert_state("11111");
  gkg_database_close(writer);
  assert_state("11111");
}

static void a_follower_sees_what_comes_after_a_pruning(void **state) {
  (void)state;
  GkgError error;
  GkgDatabase *database = NULL;
  char followed[16] = "";
  int64_t seen = 0;
  uint64_t removed = 0;
  unlink(path);
  assert_ok(gkg_database_open(&database, path, GKG_DATABASE_CREATE, &error),
            error);
  // The last to be added is the earliest, and so the one that goes.
  assert_ok(gkg_history_add(database, &(GkgEvent){'2'}, &error), error);
  assert_ok(gkg_history_add(database, &(GkgEvent){'1'}, &error), error);
  assert_ok(gkg_history_follow(database, &seen, NULL, NULL, &error), error);
  assert_ok(gkg_history_prune(database, '2', &removed, &error), error);
  assert_ok(gkg_history_add(database, &(GkgEvent){'3'}, &error), error);
  assert_ok(gkg_history_follow(database, &seen, note_event, followed, &error),
            error);
  assert_string_equal(followed, "3");
  gkg_database_close(database);
}

static GkgStatus note_size(void *size, const GkgStoredSource *source,
                           GkgError *error) {
  (void)error;
  *(size_t *)size = source->size;
  return GKG_OK;
}

static void an_empty_source_is_no_damage(void **state) {
  (void)state;
  GkgError error;
  GkgDatabase *database = NULL;
  size_t size = 1;
  unlink(path);
  assert_ok(gkg_database_open(&database, path, GKG_DATABASE_CREATE, &error),
            error);
  assert_ok(gkg_database_put(database, &(GkgStoredSource){"a", "b"}, &error),
            error);
  assert_ok(gkg_database_read(database, "a", note_size, &size, &error), error);
  assert_int_equal(size, 0);
  gkg_database_close(database);
}

static int calls;

static void count_call(sqlite3_context *context, int count,
                       sqlite3_value **values) {
  (void)count;
  (void)values;
  ++calls;
  sqlite3_result_int(context, 1);
}

/// As a program that embeds gpukg might, for every connection of its process.
static int add_function(sqlite3 *connection, char **message,
                        const sqlite3_api_routines *api) {
  (void)message;
  (void)api;
  return sqlite3_create_function(connection, "of_the_host", 1,
                                 SQLITE_UTF8 | SQLITE_DETERMINISTIC, NULL,
                                 count_call, NULL, NULL);
}

static void a_stores_schema_cannot_call_the_programs_functions(void **state) {
  (void)state;
  sqlite3 *other = NULL;
  unlink(path);
  assert_int_equal(write_edition('1'), GKG_OK);
  sqlite3_auto_extension((void (*)(void))add_function);
  assert_int_equal(sqlite3_open(path, &other), SQLITE_OK);
  assert_int_equal(sqlite3_exec(other,
                                "PRAGMA trusted_schema = ON; CREATE INDEX "
                                "added ON history (of_the_host(time))",
                                NULL, NULL, NULL),
                   SQLITE_OK);
  sqlite3_close(other);
  assert_int_equal(calls, 1);
  const GkgStatus status = write_edition('2');
  sqlite3_reset_auto_extension();
  assert_int_equal(calls, 1);
  assert_int_equal(status, GKG_BAD_INPUT);
}

static sqlite3_mem_methods heap;
static int allocations_left = -1;

static void *failing_allocate(int size) {
  return allocations_left-- == 0 ? NULL : heap.xMalloc(size);
}

static void *failing_resize(void *memory, int size) {
  return allocations_left-- == 0 ? NULL : heap.xRealloc(memory, size);
}

static GkgStatus note_unit(void *text, const GkgEvent *event, GkgError *error) {
  (void)error;
  strncat(text, &(char){event->fields[0] ? *event->fields[0] : '?'}, 1);
  return GKG_OK;
}

static GkgStatus read_all(char *text) {
  GkgError error;
  GkgDatabase *database = NULL;
  GKG_TRY(gkg_database_open(&database, path, GKG_DATABASE_READ, &error));
  GkgStatus status =
      gkg_database_read(database, NULL, note_source, text, &error);
  if (status == GKG_OK) {
    status = gkg_history_read(database, 0, note_unit, text, &error);
  }
  gkg_database_close(database);
  return status;
}

static void want_of_memory_in_sqlite_is_neither_damage_nor_null(void **state) {
  (void)state;
  GkgError error;
  GkgDatabase *database = NULL;
  // Longer than a text that SQLite finds room for among its own.
  char unit[2000] = "";
  memset(unit, 'u', sizeof unit - 1);
  unlink(path);
  assert_ok(gkg_database_open(&database, path, GKG_DATABASE_CREATE, &error),
            error);
  assert_ok(gkg_database_put(database, &(GkgStoredSource){unit, "b", 0, "1", 1},
                             &error),
            error);
  assert_ok(gkg_history_add(database, &(GkgEvent){1, {unit}}, &error), error);
  assert_ok(gkg_database_commit(database, &error), error);
  gkg_database_close(database);
  for (int allowed = 0, reached = true; reached; ++allowed) {
    char text[16] = "";
    allocations_left = allowed;
    const GkgStatus status = read_all(text);
    reached = allocations_left < 0;
    allocations_left = -1;
    assert_true(reached || (status == GKG_OK && allowed > 0));
    if (status != GKG_NO_MEMORY) {
      assert_int_equal(status, GKG_OK);
      assert_string_equal(text, "1u");
    }
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_kill_at_any_write_changes_nothing),
      cmocka_unit_test(a_full_disk_at_any_write_changes_nothing),
      cmocka_unit_test(a_reader_neither_sees_nor_waits_for_an_open_change),
      cmocka_unit_test(a_follower_sees_what_comes_after_a_pruning),
      cmocka_unit_test(an_empty_source_is_no_damage),
      cmocka_unit_test(a_stores_schema_cannot_call_the_programs_functions),
      cmocka_unit_test(want_of_memory_in_sqlite_is_neither_damage_nor_null),
  };
  sqlite3_config(SQLITE_CONFIG_GETMALLOC, &heap);
  sqlite3_mem_methods failing = heap;
  failing.xMalloc = failing_allocate;
  failing.xRealloc = failing_resize;
  sqlite3_config(SQLITE_CONFIG_MALLOC, &failing);
  if (!mkdtemp(folder)) {
    return 1;
  }
  snprintf(path, sizeof path, "%s/store.db", folder);
  const int failures = cmocka_run_group_tests(tests, NULL, NULL);
  unlink(path);
  rmdir(folder);
  return failures;
}
