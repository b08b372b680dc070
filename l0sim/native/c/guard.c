/* Calls into a library in such a way that a crash or a hang there returns to the caller. */
#include "shim.h"

#include <execinfo.h>
#include <pthread.h>
#include <semaphore.h>
#include <setjmp.h>
#include <stdlib.h>
#include <time.h>

#define SIGNAL_STACK_BYTES 65536
#define SIX uint64_t, uint64_t, uint64_t, uint64_t, uint64_t, uint64_t
#define SIX_OF(a) (a)[0], (a)[1], (a)[2], (a)[3], (a)[4], (a)[5]
_Static_assert(GUARDED_SLOTS == 24, "the call below passes four times six");

__thread void *escape;

static void on_signal(int number, siginfo_t *unused, void *context) {
  (void)unused;
  if (escape) {
    latest.size = stack_at(context, latest.frames);
    siglongjmp(*(sigjmp_buf *)escape, number);
  }
  if (number == INTERRUPT) return;
  signal(number, SIG_DFL);
  raise(number);
}

static void prepare_thread(void) {
  static __thread int prepared;
  if (prepared++) return;
  backtrace(latest.frames, 1); /* Its first use loads a library, which a handler must not. */
  /* A stack of its own lets the handler run after an overflow. AddressSanitizer has given the
   * thread one already, and unmaps whichever it finds when the thread ends. */
  stack_t stack;
  sigaltstack(NULL, &stack);
  if (stack.ss_flags & SS_DISABLE) {
    stack = (stack_t){.ss_sp = malloc(SIGNAL_STACK_BYTES), .ss_size = SIGNAL_STACK_BYTES};
    sigaltstack(&stack, NULL);
  }
  struct sigaction action = {.sa_sigaction = on_signal,
                             .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER | SA_RESTART};
  const int numbers[] = {STOPPING_SIGNALS};
  for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++)
    sigaction(numbers[i], &action, NULL);
}

/* Returns the function's 32-bit result, or else the negated signal that ended it. */
EXPORT int64_t l0sim_guarded_call(uint32_t (*function)(SIX, SIX, SIX, SIX), const uint64_t *slots) {
  prepare_thread();
  sigjmp_buf here;
  int number = sigsetjmp(here, 0);
  if (number) {
    escape = NULL;
    return -number;
  }
  escape = &here;
  uint32_t result =
      function(SIX_OF(slots), SIX_OF(slots + 6), SIX_OF(slots + 12), SIX_OF(slots + 18));
  escape = NULL;
  return result;
}

static struct stack asked;
static sem_t answered;

static void answer(int number, siginfo_t *unused, void *context) {
  (void)number, (void)unused;
  asked.size = stack_at(context, asked.frames);
  sem_post(&answered);
}

/* Returns the stack of a thread that is stuck in the library. It is empty if none comes. */
EXPORT struct stack *l0sim_stack_of(pthread_t thread) {
  struct sigaction action = {.sa_sigaction = answer, .sa_flags = SA_SIGINFO | SA_RESTART};
  struct timespec deadline = {.tv_sec = time(NULL) + 2};
  asked.size = 0;
  sem_init(&answered, 0, 0);
  sigaction(INTERRUPT + 1, &action, NULL);
  if (!pthread_kill(thread, INTERRUPT + 1)) sem_timedwait(&answered, &deadline);
  return &asked;
}
