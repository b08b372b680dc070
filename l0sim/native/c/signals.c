/* The stack of a thread that crashes, or that l0sim suspects of a deadlock. */
#include "watch.h"

#include <errno.h>
#include <execinfo.h>

#include "places.h"

size_t stack_at(const ucontext_t *context, void *frames[FRAMES]) {
  int depth = backtrace(frames, FRAMES);
  /* Every other frame is a return address, which lies past its instruction. */
  for (int level = 0; level < depth; level++)
    if (frames[level] == (void *)context->uc_mcontext.gregs[REG_RIP])
      frames[level] = (char *)frames[level] + 1;
  return depth * sizeof *frames;
}

static const int numbers[] = {STOPPING_SIGNALS};
static int are_watched;

static void tell_stack(int number, siginfo_t *details, void *context) {
  int saved = errno;
  char place[PLACE_BYTES];
  uint64_t address = details->si_code > 0 ? (uintptr_t)details->si_addr : 0;
  if (number != INTERRUPT) settle_touches();
  tell(STACK, number | address << 8, place, take_place(context, place));
  if (number != INTERRUPT) die_of(number);
  errno = saved;
}

static const struct sigaction ours = {.sa_sigaction = tell_stack,
                                      .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART};

void die_of(int number) {
  const uint64_t default_action[4] = {0};
  DIRECT(rt_sigaction, number, default_action, NULL, sizeof(uint64_t));
  raise(number);
}

const struct sigaction *in_place_of_default(int number) {
  for (size_t i = 0; are_watched && i < sizeof numbers / sizeof *numbers; i++)
    if (numbers[i] == number) return &ours;
  return NULL;
}

void watch_signals(void) {
  struct sigaction old;
  are_watched = 1;
  for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++)
    if (!sigaction(numbers[i], NULL, &old) && old.sa_handler == SIG_DFL)
      sigaction(numbers[i], &ours, NULL);
}
