#include "probes/fakes/script.h"

#include <ctype.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

// The variable is named after the library's file, so that copies can differ.
static const char *script(void) {
  static char name[64];
  Dl_info library;
  if (!*name && dladdr(name, &library)) {
    const char *file = basename(library.dli_fname);
    for (size_t i = 0; i < strcspn(file, ".") && i + 1 < sizeof name; ++i) {
      name[i] = (char)(file[i] == '-' ? '_' : toupper(file[i]));
    }
  }
  const char *text = getenv(name);
  // A file lets a test change the devices under a program that is running.
  static char content[4096];
  FILE *file = text && *text == '@' && !*content ? fopen(text + 1, "r") : NULL;
  if (file) {
    content[fread(content, 1, sizeof content - 1, file)] = '\0';
    fclose(file);
  }
  text = text && *text == '@' ? content : text;
  return text ? text : "";
}

// Where the device's settings start, or NULL.
static const char *section(int device) {
  const char *text = script();
  for (int i = DRIVER; text && i < device; ++i) {
    text = strchr(text, '|');
    text = text ? text + 1 : NULL;
  }
  return text;
}

int script_devices(void) {
  int count = 0;
  while (count < MOST_DEVICES && section(count)) {
    ++count;
  }
  return count;
}

const char *script_text(int device, const char *key, const char *fallback) {
  static char value[8192];
  const size_t length = strlen(key);
  const int sections[] = {device, DRIVER};
  for (size_t i = 0; i < 2; ++i) {
    for (const char *at = section(sections[i]); at && *at && *at != '|';) {
      const size_t size = strcspn(at, ",|");
      if (strcspn(at, "=,|") == length && strncmp(at, key, length) == 0) {
        const size_t skipped = length + (size > length);
        snprintf(value, sizeof value, "%.*s", (int)(size - skipped),
                 at + skipped);
        return value;
      }
      at += size + (at[size] == ',');
    }
  }
  return fallback;
}

uint64_t script_number(int device, const char *key, uint64_t fallback) {
  const char *text = script_text(device, key, NULL);
  return text ? strtoull(text, NULL, 0) : fallback;
}

bool script_has(int device, const char *key) {
  return script_text(device, key, NULL) != NULL;
}

// Returns what follows `call` in the fault's list of calls, or NULL.
static const char *find_call(int device, const char *fault, const char *call) {
  const char *at = script_text(device, fault, "");
  while (*(at += strspn(at, " "))) {
    const size_t length = strcspn(at, ": ");
    if (*at == '*' ||
        (length == strlen(call) && strncmp(at, call, length) == 0)) {
      return at + length;
    }
    at += strcspn(at, " ");
  }
  return NULL;
}

// While the lock is held, a test knows that some process here still lives.
static void take_lock(void) {
  const char *path = script_text(DRIVER, "lock", NULL);
  const int file = path ? open(path, O_RDONLY | O_CREAT, 0600) : -1;
  if (file >= 0) {
    flock(file, LOCK_SH);
  }
}

static void hang(void) {
  for (;;) {
    pause();
  }
}

int script_enter(int device, const char *call, int refusal) {
  if (find_call(device, "print", call)) {
    // More than a pipe holds, and with what looks like the end of a report.
    for (int i = 0; i < 4000; ++i) {
      printf("\033[31mfake driver says hello\n.%c%c", 0, 0);
    }
    fflush(stdout);
  }
  if (find_call(device, "fork", call)) {
    take_lock();
    if (fork() == 0) {
      hang();
    }
  }
  if (find_call(device, "hang", call)) {
    take_lock();
    hang();
  }
  if (find_call(device, "signals", call)) {
    kill(getpid(), SIGHUP);
    kill(getpid(), SIGINT);
    kill(getpid(), SIGTERM);
  }
  if (find_call(device, "exit", call)) {
    _exit(0);
  }
  if (find_call(device, "crash", call)) {
    // A real fault, since a raised signal can be caught and survived.
    static volatile int *volatile nowhere;
    *nowhere = 1; // NOLINT(clang-analyzer-core.NullDereference)
  }
  const char *status = find_call(device, "fail", call);
  return !status          ? 0
         : *status == ':' ? (int)strtol(status + 1, NULL, 10)
                          : refusal;
}
