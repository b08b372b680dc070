/* Guards the pages that l0sim names, and records the program's accesses to them. */
#include "watch.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <poll.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "places.h"

#define KNOWN_STACKS 16384
#define MAX_ARENAS 8
#define SWEEPS_FOR_A_FAULT 32 /* About as many changes of a page's protection cost what one does. */

struct board *board;
volatile int is_watching;
static uintptr_t arena, arenas[MAX_ARENAS]; /* A forked child keeps those of its parents. */
static size_t arena_bytes, arena_count;
static int line = -1, obstacle;
static pid_t watched; /* A child of vfork has this memory too. */
static _Atomic int lock;
static __thread int is_in_host_function, holds_lock;
static struct {
  uint64_t hash;
  uint32_t number;
} stacks[KNOWN_STACKS];

uintptr_t alias_of(uintptr_t address) {
  for (size_t i = 0; i < arena_count; i++)
    if (address - arenas[i] < arena_bytes) return address + ALIAS_DISTANCE;
  return address;
}

int is_guarded(const void *start, size_t size, uint32_t kind) {
  uintptr_t offset = (uintptr_t)start - arena;
  if (offset >= arena_bytes || !is_watching || !size || size > arena_bytes - offset) return 0;
  if (board->guards_everything) return 1;
  for (size_t page = offset / PAGE; page <= (offset + size - 1) / PAGE; page++)
    if (board->levels[page] >= (kind & WRITES ? READ_ONLY : CLOSED)) return 1;
  return 0;
}

/* The program's stack may be a small one, for signals or for a coroutine. */
void call_on_stack(void *argument, void (*job)(void *), void *top);
__asm__(".pushsection .text; .type call_on_stack, @function; call_on_stack: .cfi_startproc\n"
        "push %rbp; .cfi_def_cfa_offset 16; .cfi_offset %rbp, -16\n"
        "mov %rsp, %rbp; .cfi_def_cfa_register %rbp\n"
        "mov %rdx, %rsp; call *%rsi; leave; .cfi_def_cfa %rsp, 8\n"
        "ret; .cfi_endproc; .popsection");

void exclusively(void (*job)(void *), void *argument) {
  static _Alignas(16) char stack[1 << 17];
  enum { FREE, HELD, WANTED };
  int expected = FREE, saved = errno;
  if (!atomic_compare_exchange_strong(&lock, &expected, HELD))
    while (atomic_exchange(&lock, WANTED)) DIRECT(futex, &lock, FUTEX_WAIT_PRIVATE, WANTED);
  holds_lock = 1;
  call_on_stack(argument, job, stack + sizeof stack);
  holds_lock = 0;
  if (atomic_exchange(&lock, FREE) == WANTED) DIRECT(futex, &lock, FUTEX_WAKE_PRIVATE, 1);
  errno = saved;
}

static void undisturbed(void (*job)(void *), void *argument) {
  uint64_t all = ~0ull, before;
  DIRECT(rt_sigprocmask, SIG_SETMASK, &all, &before, sizeof all);
  exclusively(job, argument);
  DIRECT(rt_sigprocmask, SIG_SETMASK, &before, NULL, sizeof all);
}

void stop(uint64_t reason) {
  if (!is_watching) return;
  is_watching = 0;
  board->stopped_for = reason;
  DIRECT(mprotect, arena, arena_bytes, PROT_READ | PROT_WRITE);
}

static void stop_for(void *reason) { stop((uintptr_t)reason); }

void stop_watching(uint64_t reason) {
  obstacle = reason;
  if (is_watching) undisturbed(stop_for, (void *)reason);
}

static void obey(void *unused) {
  static unsigned sweeps;
  (void)unused;
  for (; is_watching && board->obeyed != board->ordered; board->obeyed++) {
    const struct order *order = &board->orders[board->obeyed % ORDERS];
    /* Guarding costs for each page that is mapped in. Most of those may have been touched long ago,
       and the file keeps their bytes. */
    if (order->size == arena_bytes && ++sweeps % SWEEPS_FOR_A_FAULT == 0)
      DIRECT(madvise, arena, arena_bytes, MADV_DONTNEED);
    if (DIRECT(mprotect, order->address, order->size, order->protection)) stop(REFUSED);
  }
}

void obey_orders(void) {
  forget_scans();
  if (is_watching && board->obeyed != board->ordered) undisturbed(obey, NULL);
}

/* l0sim may be running a kernel that waits for this very thread, so patience has an end. */
uint64_t ask(uint64_t question, uint64_t number, const void *data, size_t size) {
  uint64_t head[] = {question, number}, answer = 0;
  struct iovec parts[] = {{head, sizeof head}, {(void *)data, size}};
  struct msghdr message = {.msg_iov = parts, .msg_iovlen = 2};
  struct pollfd ready = {.fd = line, .events = POLLIN};
  if (!is_watching) return 0;
  if (DIRECT(sendmsg, line, &message, MSG_NOSIGNAL) < 0 ||
      DIRECT(poll, &ready, 1, PATIENCE_MS) < 1 ||
      DIRECT(recvfrom, line, &answer, sizeof answer) != sizeof answer)
    stop(UNANSWERED);
  obey(NULL);
  return answer;
}

uint32_t number_of_stack(ucontext_t *context) {
  uint64_t place[PLACE_BYTES / 8 + 1];
  uint64_t size = take_place(context, (char *)place), hash = size;
  memset((char *)place + size, 0, 8);
  for (size_t i = 0; 8 * i < size; i++) hash = (hash ^ hash >> 29 ^ place[i]) * 0x9e3779b97f4a7c15;
  __typeof__(*stacks) *known = &stacks[(hash >> 32) % KNOWN_STACKS];
  if (known->hash != hash) *known = (__typeof__(*stacks)){hash, ask(NEW_STACK, 0, place, size)};
  return known->number;
}

void record(uint64_t address, uint64_t size, uint32_t stack, uint32_t kind) {
  if (is_watching && board->touched - board->judged >= TOUCHES) ask(CROWDED, 0, NULL, 0);
  if (!is_watching || address - arena >= arena_bytes) return;
  if (is_in_host_function) kind |= IN_HOST_FUNCTION;
  board->touches[board->touched % TOUCHES] = (struct touch){address, size, stack, kind};
  board->touched++;
}

struct noted {
  ucontext_t *interrupted;
  struct touch touch;
};

static void record_noted(void *given) {
  const struct noted *noted = given;
  const struct touch *touch = &noted->touch;
  record(touch->address, touch->size, number_of_stack(noted->interrupted), touch->kind);
}

void note_at(ucontext_t *interrupted, const void *start, size_t size, uint32_t kind) {
  if (is_guarded(start, size, kind))
    undisturbed(record_noted, &(struct noted){interrupted, {(uintptr_t)start, size, 0, kind}});
}

void run_host_function(void (*function)(void *), void *data) {
  obey_orders();
  is_in_host_function = 1;
  function(data);
  is_in_host_function = 0;
}

static void ask_to_settle(void *is_early) { *(int *)is_early = ask(ENDING, 0, NULL, 0); }

void settle_touches(void) {
  /* A crash in a job would wait for itself. */
  if (!is_watching || !board->touched || getpid() != watched || holds_lock) return;
  /* No thread is held while a host function runs. */
  for (int tries = 0, is_early = !is_in_host_function; is_early && tries < 1000; tries++) {
    if (tries) DIRECT(poll, NULL, 0, 1);
    undisturbed(ask_to_settle, &is_early);
  }
}

/* The runtime may never wait for the work that a process leaves behind. */
__attribute__((destructor)) static void settle_at_exit(void) { settle_touches(); }

static void forget_parent(void) {
  if (is_watching) DIRECT(mprotect, arena, arena_bytes, PROT_READ | PROT_WRITE);
  if (line >= 0) close(line);
  is_watching = lock = 0;
  line = -1;
  memset(stacks, 0, sizeof stacks);
}

static uint64_t prepare(int usm, const char *board_path) {
  const char *sanitizers[] = {"__asan_init", "__msan_init", THREAD_SANITIZER};
  for (size_t i = 0; i < sizeof sanitizers / sizeof *sanitizers; i++)
    if (dlsym(RTLD_DEFAULT, sanitizers[i])) return SANITIZED;
  if (!may_watch() || !is_called_by(dlsym(dlopen(NULL, RTLD_LAZY), "sigsuspend"), "libze_"))
    return NOT_PRELOADED;
  if (obstacle) return obstacle;
  const int both = PROT_READ | PROT_WRITE, shared = MAP_SHARED | MAP_NORESERVE;
  int file = open(board_path, O_RDWR | O_CLOEXEC);
  size_t size = sizeof *board + arena_bytes / PAGE;
  struct board *fresh = mmap(NULL, size, both, shared, file, 0);
  close(file);
  void *alias = (void *)(arena + ALIAS_DISTANCE);
  if (fresh == MAP_FAILED || mprotect(fresh->plans, sizeof fresh->plans, PROT_READ | PROT_EXEC) ||
      arena_count == MAX_ARENAS || mmap(alias, arena_bytes, both, shared, usm, 0) != alias)
    return REFUSED;
  madvise(alias, arena_bytes, MADV_DONTDUMP);
  madvise(fresh, size, MADV_DONTDUMP);
  board = fresh;
  arenas[arena_count++] = arena;
  find_registers();
  take_signals();
  return trap_system_calls(arena, arena_bytes) ? 0 : NO_SECCOMP;
}

void start_watching(const char *notice) {
  uint64_t numbers[3];
  memcpy(numbers, notice, sizeof numbers);
  const char *board_path = notice + sizeof numbers;
  struct sockaddr_un address = {.sun_family = AF_UNIX};
  strncpy(address.sun_path, board_path + strlen(board_path) + 1, sizeof address.sun_path - 1);
  line = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);
  if (TEMP_FAILURE_RETRY(connect(line, (struct sockaddr *)&address, sizeof address))) return;
  arena = numbers[0], arena_bytes = numbers[1];
  uint64_t greeting[] = {STARTED, prepare(numbers[2], board_path), (uintptr_t)memmove}, answer;
  watched = getpid();
  is_watching = !greeting[1];
  send(line, greeting, sizeof greeting, MSG_NOSIGNAL);
  (void)!TEMP_FAILURE_RETRY(recv(line, &answer, sizeof answer, 0));
}

__attribute__((constructor)) static void follow_forks(void) {
  pthread_atfork(NULL, NULL, forget_parent);
}
