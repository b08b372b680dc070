/* The entry points, and the getters of the loader's tables. */
#include "shim.h"

typedef uint64_t dispatcher(uint64_t function, const uint64_t *slots);
static dispatcher *dispatch = forward;

/* Sends calls to a dispatcher in this process, or with NULL away from it again. */
EXPORT void l0sim_attach(dispatcher *callback) {
  /* The memory library of 2025.2 opens the loader by this name, which only our run path has. */
  dlopen("libze_loader.so", RTLD_LAZY);
  dispatch = callback ? callback : forward;
}

/* Inlined, so that it adds no frame to a backtrace. */
static inline __attribute__((always_inline))
uint64_t serve(uint64_t function, const uint64_t *slots) {
  void *outer = escape;
  escape = NULL;
  uint64_t result = dispatch(function, slots);
  escape = outer;
  return result;
}

/* No argument is a float, so each one arrives as an integer slot, and a small structure as two.
   A function with fewer slots gets leftovers in the rest, which the dispatcher ignores. */
#define ENTRY(number, name)                                                               \
  LOADER_EXPORT uint64_t name(uint64_t a, uint64_t b, uint64_t c, uint64_t d, uint64_t e, \
                              uint64_t f, uint64_t g, uint64_t h, uint64_t i, uint64_t j, \
                              uint64_t k, uint64_t l) {                                   \
    const uint64_t slots[SLOTS] = {a, b, c, d, e, f, g, h, i, j, k, l};                   \
    return serve(number, slots);                                                          \
  }

#define TABLE(getter, slots)                               \
  EXPORT uint32_t getter(uint32_t version, void **table) { \
    (void)version;                                         \
    if (!table) return INVALID_NULL_POINTER;               \
    slots return 0;                                        \
  }

#define SLOT(index, name, since_minor) \
  if ((int)(version & 0xffff) >= since_minor) table[index] = (void *)name;

#include "entries.h"
