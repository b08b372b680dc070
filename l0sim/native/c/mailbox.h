/* A page through which one thread calls l0sim while that is looking, in place of its socket.

   To wake a process costs more than most calls do. So after an answer l0sim keeps the thread's
   mailbox open for a moment, and each side waits by yielding. Whatever takes longer goes through
   the socket, where a thread is blocked as `/proc` must show it. */
#pragma once
#include <stdint.h>
#include <sys/syscall.h>

#include "constants.h"

enum { SHUT, INVITING, ASKED, ASKED_AND_ASLEEP };

/* In ticks of the processor's counter, of which there are some thousand to a microsecond. */
#define MOMENT 1000000
#define LONGEST_DELAY (30 * MOMENT)
#define SHUNNED_FOR_A_DELAY 20

struct mailbox {
  uint64_t state, result, size, posted_at, shunned_until, others_wait;
  char request[MAILBOX_BYTES - MAILBOX_HEAD_BYTES];
};
_Static_assert(sizeof(struct mailbox) == MAILBOX_BYTES, "Python finds the request by its offset");

static inline uint64_t ticks(void) { return __builtin_ia32_rdtsc(); }

static inline uint64_t state_of(const struct mailbox *box) {
  return __atomic_load_n(&box->state, __ATOMIC_ACQUIRE);
}

static inline int change_state(struct mailbox *box, uint64_t from, uint64_t to) {
  return __atomic_compare_exchange_n(&box->state, &from, to, 0, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE);
}

/* This calls nothing, so no time is left on the stack, where it would pass for a loop's count. */
static inline void yield(void) {
  long number = SYS_sched_yield;
  __asm__ volatile("syscall" : "+a"(number) : : "rcx", "r11", "memory");
}

/* On a crowded machine a yield may cost a whole time slice, and then sockets are quicker. */
static inline void note_delay(struct mailbox *box) {
  const uint64_t now = ticks();
  const int64_t delay = now - box->posted_at;
  if (delay > MOMENT)
    box->shunned_until = now + SHUNNED_FOR_A_DELAY * (delay < LONGEST_DELAY ? delay : LONGEST_DELAY);
}
