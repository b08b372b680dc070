/* What the parts of the shim share. All behaviour is in Python: the shim only passes calls on. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include "constants.h"

#define EXPORT __attribute__((visibility("default")))

/* Behind the real loader, the loader's own functions must keep their names. */
#ifdef STAND_IN
#define LOADER_EXPORT EXPORT
#else
#define LOADER_EXPORT __attribute__((visibility("hidden")))
#endif

/* In a function that stands in front of the C library's, declares that one as `next`. */
#define NEXT(name)                                                 \
  static __typeof__(name) *next;                                   \
  if (!next) next = (__typeof__(name) *)dlsym(RTLD_NEXT, #name)

static inline int is_called_by(void *return_address, const char *library) {
  Dl_info caller;
  return dladdr(return_address, &caller) && caller.dli_fname && strstr(caller.dli_fname, library);
}

extern void *const l0sim_entries[];

/* Where a signal takes this thread, while it runs a guarded library and no Python above that. */
extern __thread void *escape;

/* Sends a call to the l0sim process, and waits for its result. */
uint64_t forward(uint64_t function, const uint64_t *slots);
