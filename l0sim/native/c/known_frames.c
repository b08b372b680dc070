/* The sizes of the frames that the unwinder has been through, which takes it a microsecond each.

   A frame is known by its return address and its stack pointer. What lies above it is read from
   the stack each time, and must be known in turn, so a size that no longer holds ends in a miss. */
#include "shim.h"

#include "places.h"

#define SIZE_MASK ((1u << 20) - 1)

/* Each has a size under the rest of a hash. One word needs no lock, even in a signal handler. */
static uint64_t known[1 << 15];

static uint64_t hash_of(struct frame frame) {
  const unsigned __int128 product =
      (unsigned __int128)(frame.address ^ 0x9e3779b97f4a7c15) * (frame.top ^ 0xd1b54a32d192ed03);
  return product ^ product >> 64;
}

static uint64_t *slot_of(uint64_t hash) { return &known[hash % (sizeof known / sizeof *known)]; }

static uintptr_t address_under(uintptr_t top) { return ((const uintptr_t *)top)[-1]; }

void learn_frame(struct frame frame, struct frame caller) {
  const uintptr_t size = caller.address ? caller.top - frame.top : 0;
  if (caller.address && (!size || size > SIZE_MASK || address_under(caller.top) != caller.address))
    return;
  const uint64_t hash = hash_of(frame);
  __atomic_store_n(slot_of(hash), (hash & ~(uint64_t)SIZE_MASK) | size, __ATOMIC_RELAXED);
}

size_t recall_frames(struct frame frame, char *addresses, size_t most) {
  for (size_t depth = 1;; depth++, addresses += sizeof frame.address) {
    __builtin_memcpy(addresses, &frame.address, sizeof frame.address);
    if (depth == most) return depth;
    const uint64_t hash = hash_of(frame), found = __atomic_load_n(slot_of(hash), __ATOMIC_RELAXED);
    if ((found ^ hash) > SIZE_MASK) return 0;
    if (!(found & SIZE_MASK)) return depth;
    frame.top += found & SIZE_MASK;
    frame.address = address_under(frame.top);
  }
}
