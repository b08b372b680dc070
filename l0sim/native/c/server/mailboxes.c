/* l0sim's end of a mailbox. Python has no atomics. */
#include "mailbox.h"

#include <poll.h>

#define EXPORT __attribute__((visibility("default")))

/* Returns whether the thread has the result, which must else go through its socket. */
EXPORT int answer(struct mailbox *box, uint64_t result, int invites) {
  if (state_of(box) == ASKED) box->result = result, box->posted_at = ticks();
  invites = invites && !box->others_wait && ticks() >= box->shunned_until;
  box->others_wait = 0;
  return __atomic_exchange_n(&box->state, invites ? INVITING : SHUT, __ATOMIC_ACQ_REL) == ASKED;
}

/* Ends an invitation, and returns the size of the request that it has brought, if any. It waits a
   moment for one, unless `others` is negative or can be read. */
EXPORT int collect(struct mailbox *box, int others) {
  struct pollfd news = {.fd = others, .events = POLLIN};
  const uint64_t until = ticks() + MOMENT;
  const int waits = others >= 0 && state_of(box) != SHUT;
  int others_wait = 0;
  while (waits && !(others_wait = poll(&news, 1, 0)) && state_of(box) == INVITING && ticks() < until)
    yield();
  if (change_state(box, INVITING, SHUT) || state_of(box) == SHUT) return 0;
  /* A thread in a tight loop always has its next call there, and would keep all others out. */
  box->others_wait = others_wait;
  if (waits) note_delay(box);
  return box->size;
}
