/* The watch needs SIGSEGV and SIGSYS in every thread at all times. The program still sets its own
   handlers and masks for them, and reads back what it set. */
#include "watch.h"

#include <pthread.h>
#include <time.h>
#include <unistd.h>

#define BIT(number) (1ul << ((number) - 1))
#define OURS (BIT(SIGSEGV) | BIT(SIGSYS))

static struct sigaction theirs[2];
static pid_t owner; /* A child of vfork has this memory, but handlers of its own. */
static int is_wanted;
static __thread unsigned long seem_blocked;
static int (*set_action)(int, const struct sigaction *, struct sigaction *);

int may_watch(void) {
  if (!is_wanted && environ) is_wanted = look_up(WATCH_VARIABLE) ? 1 : -1;
  return is_wanted > 0;
}

static unsigned long *bits_of(sigset_t *set) { return (unsigned long *)set; }

static const sigset_t *without_ours(const sigset_t *set, sigset_t *copy) {
  if (!set || !may_watch()) return set;
  *copy = *set;
  *bits_of(copy) &= ~OURS;
  return copy;
}

static struct sigaction *kept_for(int number) {
  int is_taken = (number == SIGSEGV || number == SIGSYS) && owner && owner == DIRECT(getpid, 0);
  return is_taken ? &theirs[number == SIGSYS] : NULL;
}

static void adopt_child(void) { owner = DIRECT(getpid, 0); }

void take_signals(void) {
  if (owner) return;
  const int flags = SA_SIGINFO | SA_RESTART | SA_NODEFER;
  struct sigaction fault = {.sa_sigaction = on_fault, .sa_flags = flags | SA_ONSTACK};
  /* A call that blocks in this one must be interrupted as it would have been. */
  struct sigaction call = {.sa_sigaction = on_system_call, .sa_flags = flags};
  memset(&fault.sa_mask, 0xff, sizeof fault.sa_mask);
  set_action(SIGSEGV, &fault, &theirs[0]);
  set_action(SIGSYS, &call, &theirs[1]);
  adopt_child();
  pthread_atfork(NULL, NULL, adopt_child);
}

void pass_on_signal(int number, siginfo_t *details, void *context) {
  struct sigaction *kept = &theirs[number == SIGSYS], action = *kept;
  if (action.sa_handler == SIG_IGN && details->si_code <= 0) return;
  if (action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN) {
    if (!in_place_of_default(number)) return die_of(number);
    action = *in_place_of_default(number);
  }
  if (action.sa_flags & SA_RESETHAND) kept->sa_handler = SIG_DFL;
  uint64_t mask = (*bits_of(&((ucontext_t *)context)->uc_sigmask) | *bits_of(&action.sa_mask));
  mask &= ~OURS;
  DIRECT(rt_sigprocmask, SIG_SETMASK, &mask, NULL, sizeof mask);
  action.sa_sigaction(number, details, context);
}

IN_FRONT_OF(sigaction, int, (int number, const struct sigaction *action, struct sigaction *old), {
  struct sigaction *kept = kept_for(number), given;
  set_action = next;
  if (action && action->sa_handler == SIG_DFL && in_place_of_default(number))
    action = in_place_of_default(number);
  if (action) given = *action;
  if (!kept) {
    if (action) without_ours(&action->sa_mask, &given.sa_mask);
    return next(number, action ? &given : NULL, old);
  }
  if (old) *old = *kept;
  if (action) *kept = given;
  return 0;
})

#define SETS_A_HANDLER(name, flags)                                       \
  IN_FRONT_OF(name, sighandler_t, (int number, sighandler_t handler), {   \
    struct sigaction *kept = kept_for(number);                            \
    if (!kept && handler == SIG_DFL && in_place_of_default(number)) {     \
      struct sigaction old;                                               \
      sigaction(number, in_place_of_default(number), &old);               \
      return old.sa_handler;                                              \
    }                                                                     \
    if (!kept) return next(number, handler);                              \
    sighandler_t old = kept->sa_handler;                                  \
    *kept = (struct sigaction){.sa_handler = handler, .sa_flags = flags}; \
    return old;                                                           \
  })
SETS_A_HANDLER(signal, SA_RESTART)
SETS_A_HANDLER(bsd_signal, SA_RESTART)
SETS_A_HANDLER(sysv_signal, SA_RESETHAND | SA_NODEFER)
SETS_A_HANDLER(__sysv_signal, SA_RESETHAND | SA_NODEFER)

static int set_mask(__typeof__(sigprocmask) *next, int how, const sigset_t *set, sigset_t *old) {
  sigset_t copy, before = {0};
  unsigned long named = set && may_watch() ? *(const unsigned long *)set & OURS : 0;
  int error = next(how, without_ours(set, &copy), &before);
  if (error) return error;
  if (old) *bits_of(old) = *bits_of(&before) | seem_blocked;
  if (set && how == SIG_SETMASK) seem_blocked = 0;
  seem_blocked = how == SIG_UNBLOCK ? seem_blocked & ~named : seem_blocked | named;
  return 0;
}

#define SETS_THE_MASK(name)                                                   \
  IN_FRONT_OF(name, int, (int how, const sigset_t *set, sigset_t *old), {     \
    return may_watch() ? set_mask(next, how, set, old) : next(how, set, old); \
  })
SETS_THE_MASK(sigprocmask)
SETS_THE_MASK(pthread_sigmask)

/* These have a mask for a new thread, or for the handlers that run while they wait. */
#define TAKES_A_MASK(name, parameters, ...) \
  IN_FRONT_OF(name, int, parameters, {      \
    sigset_t copy;                          \
    mask = without_ours(mask, &copy);       \
    return next(__VA_ARGS__);               \
  })
TAKES_A_MASK(sigsuspend, (const sigset_t *mask), mask)
TAKES_A_MASK(pthread_attr_setsigmask_np, (void *a, const sigset_t *mask), a, mask)
TAKES_A_MASK(ppoll, (void *a, long b, void *c, const sigset_t *mask), a, b, c, mask)
TAKES_A_MASK(epoll_pwait, (int a, void *b, int c, int d, const sigset_t *mask), a, b, c, d, mask)
TAKES_A_MASK(pselect, (int a, void *b, void *c, void *d, void *e, const sigset_t *mask), a, b, c, d,
             e, mask)

IN_FRONT_OF(timer_create, int, (clockid_t clock, struct sigevent *event, timer_t *timer), {
  if (event && event->sigev_notify == SIGEV_THREAD) stop_watching(MASKED_THREADS);
  return next(clock, event, timer);
})

/* Some runtimes go past the functions above, and some calls have no other function. */
IN_FRONT_OF(syscall, long, (long number, long a, long b, long c, long d, long e, long f), {
  unsigned long mask;
  if (number == SYS_rt_sigprocmask && b && may_watch())
    mask = *(unsigned long *)b & ~OURS, b = (long)&mask;
  if ((number == SYS_rt_sigaction && a == SIGSEGV && b) || number == SYS_io_setup ||
      number == SYS_io_uring_setup)
    stop_watching(UNFOLLOWED_CALL);
  return next(number, a, b, c, d, e, f);
})

/* A signal handler may be the first to call these, and must not have to look them up. */
__attribute__((constructor)) static void prepare(void) {
  const uint64_t ours = OURS;
  uint64_t inherited = 0;
  sigaction(SIGSEGV, NULL, NULL);
  syscall(SYS_getpid);
  sigprocmask(SIG_BLOCK, NULL, NULL);
  pthread_sigmask(SIG_BLOCK, NULL, NULL);
  if (may_watch()) DIRECT(rt_sigprocmask, SIG_UNBLOCK, &ours, &inherited, sizeof ours);
  seem_blocked |= inherited & OURS;
}
