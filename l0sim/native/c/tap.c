/* Has UR tell us of its calls, and for --log turns what it logs to one chosen path into calls.
   Unlike lines in a file, those have a process and a thread. This needs the shim to be preloaded.
   UR is told to log there whatever its variable says, and the log is copied to where that says. */
#include "shim.h"
#include "xpti.h"

#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define TRACING_VARIABLE "UR_LOG_TRACING"

static FILE *log_file, *copy;
static int log_descriptor = -2, had_log;
static char our_options[PATH_MAX + 64];

char *look_up(const char *name) {
  size_t size = strlen(name);
  for (char **entry = environ; entry && *entry; entry++)
    if (!strncmp(*entry, name, size) && (*entry)[size] == '=') return *entry + size + 1;
  return NULL;
}

/* For the XPTI dispatcher, which is a library of its own. */
EXPORT uint64_t l0sim_forward(uint64_t function, const uint64_t *slots, size_t count) {
  return forward(function, slots, count);
}

/* Under SYCL_UR_TRACE the runtime sets the log's variable itself, and a tracing tool may set the
   dispatcher's, so we cannot set those from outside. */
EXPORT char *getenv(const char *name) {
  /* Without the shim, GoogleTest would look for this host in earnest. */
  if (!strcmp(name, "GTEST_STREAM_RESULT_TO") && !look_up(name) && look_up(SOCKET_VARIABLE))
    return GTEST_HOST ":0";
  if (!strcmp(name, DISPATCHER_VARIABLE) && look_up(XPTI_VARIABLE)) return look_up(XPTI_VARIABLE);
  const char *chosen = strcmp(name, TRACING_VARIABLE) ? NULL : look_up(LOG_VARIABLE);
  if (!chosen) return look_up(name);
  snprintf(our_options, sizeof our_options, "level:info;flush:info;output:file,%s", chosen);
  return our_options;
}

static FILE *open_copy(__typeof__(fopen) *next) {
  const char *options = look_up(TRACING_VARIABLE), *key = "output:file,";
  if (!options || !(strstr(options, "level:info") || strstr(options, "level:debug"))) return NULL;
  const char *file = strstr(options, key);
  if (!file) return strstr(options, "output:stdout") ? stdout : stderr;
  file += strlen(key);
  char path[PATH_MAX];
  snprintf(path, sizeof path, "%.*s", (int)strcspn(file, ";"), file);
  return next(path, "we");
}

static size_t pass_on(const void *text, size_t size) {
  NEXT(fwrite);
  if (copy && next(text, 1, size, copy)) fflush(copy);
  const uint64_t slots[] = {(uintptr_t)text, size};
  if (size) forward(LOG_TEXT, slots, 2);
  return size;
}

static FILE *open_file(__typeof__(fopen) *next, const char *path, const char *mode) {
  const char *chosen = look_up(LOG_VARIABLE);
  FILE *file = next(path, mode);
  if (file && chosen && !strcmp(path, chosen)) {
    log_file = file;
    if (!had_log) copy = open_copy(next);
    had_log = 1;
    log_descriptor = fileno(file);
  }
  return file;
}

EXPORT FILE *fopen(const char *path, const char *mode) {
  NEXT(fopen);
  return open_file(next, path, mode);
}

EXPORT FILE *fopen64(const char *path, const char *mode) {
  NEXT(fopen64);
  return open_file(next, path, mode);
}

EXPORT int fclose(FILE *file) {
  NEXT(fclose);
  if (file == log_file) {
    log_file = NULL;
    log_descriptor = -2;
  }
  return next(file);
}

EXPORT ssize_t write(int descriptor, const void *data, size_t size) {
  NEXT(write);
  if (descriptor == log_descriptor) return pass_on(data, size);
  return takes_test_event(descriptor, data, size) ? (ssize_t)size : next(descriptor, data, size);
}

EXPORT ssize_t writev(int descriptor, const struct iovec *parts, int count) {
  NEXT(writev);
  if (descriptor != log_descriptor) return write_parts(next, descriptor, parts, count);
  size_t size = 0;
  for (int part = 0; part < count; part++)
    size += pass_on(parts[part].iov_base, parts[part].iov_len);
  return size;
}

/* Once its logger is destroyed at exit, UR prints the rest of the log to the console instead. */
static int continues_log(const char *text, size_t size) {
  static __thread int mid_line;
  int continues = starts_with(text, size, "   ---> ur") || starts_with(text, size, "   <--- ur") ||
                  starts_with(text, size, "---> ur") ||
                  (mid_line && (starts_with(text, size, "(") || starts_with(text, size, "\n")));
  mid_line = continues && text[size - 1] != '\n';
  return continues;
}

EXPORT size_t fwrite(const void *data, size_t size, size_t count, FILE *file) {
  NEXT(fwrite);
  if (!had_log || (file != stdout && file != stderr) || !continues_log(data, size * count))
    return next(data, size, count, file);
  pass_on(data, size * count);
  return count;
}

/* A forked child may close the log behind our back, and give its number to another file. */
static void forget_log(void) { log_descriptor = -2; }

__attribute__((constructor)) static void prepare(void) {
  pthread_atfork(NULL, NULL, forget_log);
  /* A signal handler may be the first to write, and must not have to look the function up. */
  (void)!write(-1, NULL, 0);
  errno = 0;
}
