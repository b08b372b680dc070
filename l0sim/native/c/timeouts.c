/* A wait expires in simulated time, but a program measures it with the real clock. */
#include "shim.h"

#include <time.h>

#define NS_PER_S 1000000000ull
/* With no limit on waits in a row, a loop that can never end would take days to find. */
#define MOST_IN_A_ROW_NS (5 * NS_PER_S)
/* A sleep may end this late, so the rest is spent awake. */
#define LATENESS_NS 300000

int is_a_timed_wait(uint64_t function) {
  const uint64_t waits[] = {TIMED_WAITS};
  for (size_t i = 0; i < sizeof waits / sizeof *waits; i++)
    if (function == waits[i]) return 1;
  return 0;
}

uint64_t real_ns(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * NS_PER_S + now.tv_nsec;
}

void sit_out(uint64_t result, uint64_t began_ns, uint64_t timeout_ns) {
  static __thread uint64_t spent_ns;
  if (result != NOT_READY) {
    if (began_ns) spent_ns = 0;
    return;
  }
  if (timeout_ns > MOST_IN_A_ROW_NS - spent_ns) timeout_ns = MOST_IN_A_ROW_NS - spent_ns;
  if (!timeout_ns) return;
  spent_ns += timeout_ns;
  for (uint64_t now_ns, end_ns = began_ns + timeout_ns; (now_ns = real_ns()) < end_ns;)
    if (end_ns - now_ns > LATENESS_NS) {
      uint64_t nap_ns = end_ns - now_ns - LATENESS_NS;
      nanosleep(&(struct timespec){nap_ns / NS_PER_S, nap_ns % NS_PER_S}, NULL);
    }
}
