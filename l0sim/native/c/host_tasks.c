/* Lets l0sim decide when a SYCL host task starts. The task reaches the runtime as a
   `std::function`, which is swapped for one that asks first. This needs the shim to be preloaded. */
#include "shim.h"

#include <stdlib.h>

/* A function that only the SYCL runtime defines: `sycl::handler::finalize`. */
#define OF_THE_RUNTIME "_ZN4sycl3_V17handler8finalizeEv"

/* A `std::function` as the ABI of libstdc++ has it. It may be moved by copying its bytes. */
enum operation { GET_TYPE, GET_TARGET, CLONE, DESTROY };
struct function {
  struct function *inner; /* In ours. Another's keeps what it likes in these two words. */
  void *spare;
  char (*manage)(struct function *to, const struct function *from, enum operation);
  void (*invoke)(const struct function *, void *interop_handle);
};
typedef void setter(void *handler, struct function *task);

static struct function *copy_of(const struct function *function) {
  struct function *copy = malloc(sizeof *copy);
  if (!copy) abort();
  return memcpy(copy, function, sizeof *copy);
}

static char manage(struct function *to, const struct function *from, enum operation operation) {
  struct function *inner = from->inner;
  if (operation == CLONE) to = to->inner = copy_of(inner);
  inner->manage(operation == DESTROY ? inner : to, inner, operation);
  if (operation == DESTROY) free(inner);
  return 0;
}

static void invoke(const struct function *ours, void *interop_handle) {
  if (!is_worker) tell(THREAD_NEWS, HOST_TASK_STARTS, "", 0);
  ours->inner->invoke(ours->inner, interop_handle);
}

/* A task that was held back must have its turn before the runtime is taken down. */
static void ask_to_exit(void) {
  if (!is_worker) tell(THREAD_NEWS, EXIT_STARTS, "", 0);
}

/* These have a host task after most kernels, only to keep its memory alive. */
static int only_cleans_up(const char *library) {
  return strstr(library, ONEMKL) ||
         (strstr(library, ".cpython-") && (strstr(library, "/dpctl/") || strstr(library, "/dpnp/")));
}

static void *in_scope_of(const char *library, const char *symbol) {
  void *handle = dlopen(*library ? library : NULL, RTLD_LAZY | RTLD_NOLOAD);
  return handle ? dlsym(handle, symbol) : NULL;
}

static void set_task(setter **next, const char *symbol, const char *caller, void *handler,
                     struct function *task) {
  static int has_told;
  /* Python loads the runtime where only its users can see it. */
  if (!*next) *next = dlsym(RTLD_NEXT, symbol);
  if (!*next) *next = in_scope_of(library_at(in_scope_of(caller, OF_THE_RUNTIME)), symbol);
  has_host_tasks = look_up(GATES_VARIABLE) != NULL;
  if (task->manage && wants_gate(TASK_GATE) && !only_cleans_up(caller)) {
    if (!has_told) tell(THREAD_NEWS, HAS_OWN_HOST_TASKS, "", 0), atexit(ask_to_exit);
    has_told = 1;
    *task = (struct function){copy_of(task), NULL, manage, invoke};
  }
  (*next)(handler, task);
}

/* An argument by value arrives as a pointer too. */
#define SETTER(name, method)                                                                  \
  EXPORT setter name __asm__("_ZN4sycl3_V17handler" method);                                  \
  void name(void *handler, struct function *task) {                                           \
    static setter *next;                                                                      \
    set_task(&next, "_ZN4sycl3_V17handler" method, library_at(__builtin_return_address(0)),   \
             handler, task);                                                                  \
  }

SETTER(set_moved, "11SetHostTaskEOSt8functionIFvvEE")
SETTER(set_moved_interop, "11SetHostTaskEOSt8functionIFvNS0_14interop_handleEEE")
SETTER(set_copied, "11SetHostTaskESt8functionIFvvEE")
SETTER(set_copied_interop, "11SetHostTaskESt8functionIFvNS0_14interop_handleEEE")
SETTER(set_by_free_function, "34SetHostTaskFromExtEnqueueFunctionsESt8functionIFvvEE")
