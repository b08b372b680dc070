/* What the parts of the shim share. All behaviour is in Python: the shim only passes calls on. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <signal.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>
#include <sys/uio.h>

#include "constants.h"

#define EXPORT __attribute__((visibility("default")))

#define STOPPING_SIGNALS SIGSEGV, SIGBUS, SIGABRT, SIGILL, SIGFPE, SIGTRAP, INTERRUPT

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

static inline int starts_with(const char *text, size_t size, const char *prefix) {
  return size >= strlen(prefix) && !memcmp(text, prefix, strlen(prefix));
}

extern void *const l0sim_entries[];

#define RELEASE(major, minor, patch) ((int64_t)(major) << 40 | (int64_t)(minor) << 20 | (patch))

/* That of the loader which asks for tables of that API version. */
int64_t loader_release(uint32_t api_version);

/* Where a signal takes this thread, while it runs a guarded library and no Python above that. */
extern __thread void *escape;

/* Stores the stack of the code that a signal interrupted, and returns its size in bytes. */
size_t stack_at(const ucontext_t *context, void *frames[FRAMES]);

/* The stack of this thread's latest call or signal, when it is served in this process. */
extern __thread struct stack {
  size_t size;
  void *frames[FRAMES];
} latest;

char *look_up(const char *variable);

/* Has l0sim told of a fatal signal, and lets it ask for a thread's stack. */
void watch_signals(void);

/* Whether text that is being written is an event of GoogleTest's, which is then passed on. */
int takes_test_event(int descriptor, const void *text, size_t size);

/* Whether this thread runs host functions, during which l0sim answers nobody. */
extern __thread int is_worker;
/* Whether the process has given SYCL a host task, and l0sim wants to hear of threads. */
extern int has_host_tasks;

/* Returns whether it has started. l0sim is not told of it. */
int start_own_thread(void *(*body)(void *), const char *name);

/* Whether l0sim wants to be asked at THREAD_GATE or at TASK_GATE, and can answer. */
int wants_gate(const char *which);

/* The path is empty for the program itself. Unlike `dladdr`, this searches no table of symbols. */
const char *library_at(const void *address);

int is_a_timed_wait(uint64_t function);
uint64_t real_ns(void);

/* After each call: if it was a wait that expired, lets the rest of its timeout pass for real. */
void sit_out(uint64_t result, uint64_t began_ns, uint64_t timeout_ns);

/* Gives l0sim something that is no call, and waits until it has that. A signal handler may. */
void tell(uint64_t what, uint64_t number, const void *data, size_t size);

/* The watch on the program's own accesses. A notice starts it, and it guards pages as calls end. */
void start_watching(const char *notice);
void obey_orders(void);
void run_host_function(void (*function)(void *), void *data);
ssize_t write_parts(__typeof__(writev) *next, int file, const struct iovec *parts, int count);

/* Before the process ends: has the work run under which it has touched memory. */
void settle_touches(void);

/* Sends a call to the l0sim process, and waits for its result. */
uint64_t forward(uint64_t function, const uint64_t *slots, size_t count);
