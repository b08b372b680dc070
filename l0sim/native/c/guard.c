/* Calls into a library in such a way that a crash or a hang there returns to the caller. */
#include "shim.h"

#include <setjmp.h>
#include <signal.h>
#include <stdlib.h>

#define SIGNAL_STACK_BYTES 65536
#define SIX uint64_t, uint64_t, uint64_t, uint64_t, uint64_t, uint64_t
#define SIX_OF(a) (a)[0], (a)[1], (a)[2], (a)[3], (a)[4], (a)[5]
_Static_assert(GUARDED_SLOTS == 18, "the call below passes three times six");

__thread void *escape;

static void on_signal(int number) {
  if (escape) siglongjmp(*(sigjmp_buf *)escape, number);
  if (number == INTERRUPT) return;
  signal(number, SIG_DFL);
  raise(number);
}

static void prepare_thread(void) {
  static __thread int prepared;
  if (prepared++) return;
  /* A stack of its own lets the handler run after an overflow. */
  stack_t stack = {.ss_sp = malloc(SIGNAL_STACK_BYTES), .ss_size = SIGNAL_STACK_BYTES};
  sigaltstack(&stack, NULL);
  struct sigaction action = {.sa_handler = on_signal,
                             .sa_flags = SA_ONSTACK | SA_NODEFER | SA_RESTART};
  const int numbers[] = {SIGSEGV, SIGBUS, SIGABRT, SIGILL, SIGFPE, SIGTRAP, INTERRUPT};
  for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++)
    sigaction(numbers[i], &action, NULL);
}

/* Returns the function's 32-bit result, or else the negated signal that ended it. */
EXPORT int64_t l0sim_guarded_call(uint32_t (*function)(SIX, SIX, SIX), const uint64_t *slots) {
  prepare_thread();
  sigjmp_buf here;
  int number = sigsetjmp(here, 0);
  if (number) {
    escape = NULL;
    return -number;
  }
  escape = &here;
  uint32_t result = function(SIX_OF(slots), SIX_OF(slots + 6), SIX_OF(slots + 12));
  escape = NULL;
  return result;
}
