/* Tells l0sim which test is running, in step with the calls. This needs the shim to be preloaded.
   GoogleTest is told to stream its events to a host that only this file knows. pytest keeps the
   name in a variable. */
#include "shim.h"

#include <limits.h>
#include <netdb.h>
#include <stdio.h>
#include <stdlib.h>

#define PYTEST_VARIABLE "PYTEST_CURRENT_TEST"

static int events = -1, goes_nowhere;

EXPORT int getaddrinfo(const char *host, const char *port, const struct addrinfo *hints,
                       struct addrinfo **found) {
  NEXT(getaddrinfo);
  if (!host || strcmp(host, GTEST_HOST)) return next(host, port, hints, found);
  /* A datagram socket can be connected to no address at all. */
  if (!(*found = calloc(1, sizeof **found + sizeof(struct sockaddr)))) return EAI_MEMORY;
  **found = (struct addrinfo){.ai_family = AF_UNIX, .ai_socktype = SOCK_DGRAM | SOCK_CLOEXEC,
                              .ai_addr = (void *)(*found + 1),
                              .ai_addrlen = sizeof(struct sockaddr)};
  goes_nowhere = 1;
  return 0;
}

int takes_test_event(int descriptor, const void *text, size_t size) {
  if (!goes_nowhere) return 0;
  if (starts_with(text, size, "gtest_streaming_protocol_version=")) events = descriptor;
  else if (descriptor != events || !starts_with(text, size, "event=")) return 0;
  tell(GTEST_EVENT, 0, text, size);
  return 1;
}

EXPORT int setenv(const char *name, const char *value, int overwrite) {
  NEXT(setenv);
  int result = next(name, value, overwrite);
  if (!result && !strcmp(name, PYTEST_VARIABLE)) tell(PYTEST_PHASE, 0, value, strlen(value));
  return result;
}

EXPORT int unsetenv(const char *name) {
  NEXT(unsetenv);
  int result = next(name);
  if (!result && !strcmp(name, PYTEST_VARIABLE)) tell(PYTEST_PHASE, 0, "", 0);
  return result;
}

/* lit gives its tests few variables beyond LD_PRELOAD. So that names the shim by way of l0sim's
   own folder, which has the rest. Each is NAME=VALUE and a null byte. */
__attribute__((constructor(101))) static void restore_variables(void) {
  Dl_info shim;
  char path[PATH_MAX], *entry = NULL, *end;
  if (look_up(SOCKET_VARIABLE) || !dladdr((void *)restore_variables, &shim)) return;
  if (!(end = strstr(shim.dli_fname, "/" SHIM_LINK "/"))) return;
  snprintf(path, sizeof path, "%.*s/" VARIABLES_FILE, (int)(end - shim.dli_fname), shim.dli_fname);
  FILE *file = fopen(path, "re");
  for (size_t room = 0; file && getdelim(&entry, &room, 0, file) > 0;) {
    char *value = entry, *name = strsep(&value, "=");
    if (value) setenv(name, value, 0);
  }
  free(entry);
  if (file) fclose(file);
}
