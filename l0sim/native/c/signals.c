/* The stack of a thread that crashes, or that l0sim suspects of a deadlock. */
#include "shim.h"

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

static void tell_stack(int number, siginfo_t *unused, void *context) {
  (void)unused;
  int saved = errno;
  char place[PLACE_BYTES];
  if (number != INTERRUPT) settle_touches();
  tell(STACK, number, place, take_place(context, place));
  if (number != INTERRUPT) signal(number, SIG_DFL), raise(number);
  errno = saved;
}

void watch_signals(void) {
  const int numbers[] = {STOPPING_SIGNALS};
  struct sigaction old, ours = {.sa_sigaction = tell_stack,
                                .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART};
  for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++)
    if (!sigaction(numbers[i], NULL, &old) && old.sa_handler == SIG_DFL)
      sigaction(numbers[i], &ours, NULL);
}
