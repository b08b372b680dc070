/* UR's adapters do not ask the driver for the host's time. They read the clock that a real driver
   would, and SYCL derives submit times from that. So they, and only they, get the simulated one. */
#include "shim.h"

#include <time.h>

#define ADAPTER "libur_adapter_level_zero"

EXPORT int clock_gettime(clockid_t clock, struct timespec *time) {
  NEXT(clock_gettime);
  if (clock == CLOCK_MONOTONIC_RAW && is_called_by(__builtin_return_address(0), ADAPTER) &&
      !forward(CLOCK, &(uint64_t){(uintptr_t)time}, 1))
    return 0;
  return next(clock, time);
}
