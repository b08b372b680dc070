/* Lets l0sim know the threads that run SYCL's host tasks, and decide when a new thread starts. */
#include "shim.h"

#include <execinfo.h>
#include <link.h>
#include <linux/futex.h>
#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

/* A sanitizer's frames may come before those of the C++ library and its caller. */
#define FRAMES_TO_THE_MAKER 6

struct birth {
  void *(*body)(void *);
  void *argument;
  int is_sycls, is_gated, was_read;
};

struct search {
  uintptr_t address;
  const char *path;
};

int has_host_tasks;
static __thread int is_making_ours;

static int holds_address(struct dl_phdr_info *library, size_t unused, void *data) {
  (void)unused;
  struct search *search = data;
  for (const ElfW(Phdr) *part = library->dlpi_phdr; part < library->dlpi_phdr + library->dlpi_phnum;
       part++)
    if (part->p_type == PT_LOAD &&
        search->address - library->dlpi_addr - part->p_vaddr < part->p_memsz)
      return search->path = library->dlpi_name, 1;
  return 0;
}

const char *library_at(const void *address) {
  struct search search = {(uintptr_t)address, ""};
  dl_iterate_phdr(holds_address, &search);
  return search.path;
}

int wants_gate(const char *which) {
  const char *wanted = look_up(GATES_VARIABLE);
  return wanted && strstr(wanted, which) && !is_worker;
}

/* SYCL makes no `std::thread` but those of its pool for host tasks. */
static int is_made_by_sycl(void) {
  void *frames[FRAMES_TO_THE_MAKER];
  int depth = has_host_tasks ? backtrace(frames, FRAMES_TO_THE_MAKER) : 0;
  for (int level = 1; level < depth; level++)
    if (strstr(library_at(frames[level - 1]), "/libstdc++"))
      return strstr(library_at(frames[level]), "/libsycl") != NULL;
  return 0;
}

/* A sanitizer may have yet to set this thread up, so nothing here allocates or takes a lock. */
static void *begin(void *data) {
  struct birth *shared = data, birth = *shared;
  if (birth.is_sycls) tell(THREAD_NEWS, RUNS_HOST_TASKS, "", 0);
  __atomic_store_n(&shared->was_read, 1, __ATOMIC_RELEASE);
  syscall(SYS_futex, &shared->was_read, FUTEX_WAKE_PRIVATE, 1);
  if (birth.is_gated) tell(THREAD_NEWS, THREAD_STARTS, "", 0);
  return birth.body(birth.argument);
}

EXPORT int pthread_create(pthread_t *thread, const pthread_attr_t *options, void *(*body)(void *),
                          void *argument) {
  NEXT(pthread_create);
  struct birth birth = {body, argument, is_made_by_sycl(), wants_gate(THREAD_GATE), 0};
  if (is_making_ours || !(birth.is_sycls || birth.is_gated))
    return next(thread, options, body, argument);
  int error = next(thread, options, begin, &birth);
  while (!error && !__atomic_load_n(&birth.was_read, __ATOMIC_ACQUIRE))
    syscall(SYS_futex, &birth.was_read, FUTEX_WAIT_PRIVATE, 0, NULL);
  return error;
}

int start_own_thread(void *(*body)(void *), const char *name) {
  /* A plain call would be bound to the function above, and pass a sanitizer's by. */
  __typeof__(pthread_create) *create = dlsym(dlopen(NULL, RTLD_LAZY), "pthread_create");
  pthread_t thread;
  is_making_ours = 1;
  int has_started = !create(&thread, NULL, body, NULL);
  is_making_ours = 0;
  if (has_started) pthread_setname_np(thread, name);
  return has_started;
}
