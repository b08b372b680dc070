/* The entry points, and the getters of the loader's tables. */
#include "shim.h"

#include <execinfo.h>

typedef __typeof__(forward) dispatcher;
static dispatcher *dispatch = forward;

static int takes_stacks;
__thread struct stack latest;

EXPORT struct stack *l0sim_latest_stack(void) { return &latest; }

/* Sends calls to a dispatcher in this process, or with NULL away from it again. */
EXPORT void l0sim_attach(dispatcher *callback, int with_stacks) {
  takes_stacks = with_stacks;
  /* The memory library of 2025.2 opens the loader by this name, which only our run path has. */
  dlopen("libze_loader.so", RTLD_LAZY);
  dispatch = callback ? callback : forward;
}

/* ThreadSanitizer would take Python's lock for an order between the library's threads, and the
   driver's copies for the thread's own. */
typedef void annotation(const char *file, int line);
extern annotation AnnotateIgnoreSyncBegin, AnnotateIgnoreSyncEnd, AnnotateIgnoreWritesBegin,
    AnnotateIgnoreWritesEnd;
#pragma weak AnnotateIgnoreSyncBegin
#pragma weak AnnotateIgnoreSyncEnd
#pragma weak AnnotateIgnoreWritesBegin
#pragma weak AnnotateIgnoreWritesEnd

static void ignore_races(int in_python) {
  if (in_python && AnnotateIgnoreSyncBegin)
    AnnotateIgnoreSyncBegin("", 0), AnnotateIgnoreWritesBegin("", 0);
}

static void heed_races(int in_python) {
  if (in_python && AnnotateIgnoreSyncEnd)
    AnnotateIgnoreWritesEnd("", 0), AnnotateIgnoreSyncEnd("", 0);
}

/* Inlined, so that it adds no frame to a backtrace. */
static inline __attribute__((always_inline))
uint64_t serve(uint64_t function, const uint64_t *slots) {
  void *outer = escape;
  escape = NULL;
  if (takes_stacks) latest.size = backtrace(latest.frames, FRAMES) * sizeof *latest.frames;
  int in_python = dispatch != forward;
  ignore_races(in_python);
  uint64_t result = dispatch(function, slots, SLOTS);
  heed_races(in_python);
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

/* A real loader has getters of the same names, and calls its own. Preloaded, ours would take
   their place, so a library that only the loader opens has those names. */
#ifdef STAND_IN
#define GETTER(name) name
#else
#define GETTER(name) l0sim_##name
#endif

#define TABLE(getter, slots)                                       \
  EXPORT uint32_t GETTER(getter)(uint32_t version, void **table) { \
    (void)version;                                                 \
    if (!table) return INVALID_NULL_POINTER;                       \
    slots return 0;                                                \
  }

#define SLOT(index, name, since_minor) \
  if ((int)(version & 0xffff) >= since_minor) table[index] = (void *)name;

#define OTHER_LAYOUT(first, last, slots)                                       \
  if (loader_release(version) >= first && loader_release(version) <= last) { \
    slots return 0;                                                            \
  }

#include "entries.h"
