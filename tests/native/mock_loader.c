/* Passes for a Level Zero loader of any release, as far as a driver can ask. */
#include <stddef.h>
#include <string.h>

int release[3];

int zelLoaderGetVersionsInternal(size_t *count, char *components) {
  if (components && *count) memcpy(components + 68, release, sizeof release);
  return 0;
}
