/* Takes the place of a thread. It runs at every call, so nothing here looks up a name. */
#include "shim.h"

#include <unwind.h>

#include "places.h"

#define MAX_FRAMES (PLACE_BYTES / 4 / sizeof(uintptr_t))
#define PAGE_FAULT 14

struct walk {
  char *place;
  size_t depth;
  uintptr_t interrupted; /* The instruction whose frame is yet to come, under a handler's. */
};

static void add_word(struct walk *walk, uintptr_t word) {
  __builtin_memcpy(walk->place + walk->depth++ * sizeof word, &word, sizeof word);
}

static _Unwind_Reason_Code add_frame(struct _Unwind_Context *frame, void *state) {
  struct walk *walk = state;
  int is_exact;
  uintptr_t address = _Unwind_GetIPInfo(frame, &is_exact);
  if (walk->interrupted && address != walk->interrupted) return _URC_NO_REASON;
  if (!address) return _URC_END_OF_STACK;
  walk->interrupted = 0;
  /* Every other frame has a return address, which lies past its instruction. */
  add_word(walk, address + is_exact);
  int is_last = walk->depth == MAX_FRAMES || is_the_interpreter(_Unwind_GetRegionStart(frame));
  return is_last ? _URC_END_OF_STACK : _URC_NO_REASON;
}

static void walk_from_signal(struct walk *walk, greg_t *registers) {
  const greg_t at = registers[REG_RIP], top = registers[REG_RSP];
  /* After a call through a wild pointer the unwinder would crash too, so it starts at the call. */
  if (registers[REG_TRAPNO] == PAGE_FAULT && registers[REG_CR2] == at) {
    registers[REG_RIP] = *(greg_t *)top - 1;
    registers[REG_RSP] += sizeof top;
  }
  walk->interrupted = registers[REG_RIP];
  if (walk->interrupted + 1 > 1) _Unwind_Backtrace(add_frame, walk);
  if (!walk->depth) add_word(walk, at + 1);
  registers[REG_RIP] = at, registers[REG_RSP] = top;
}

size_t take_place(ucontext_t *context, char place[PLACE_BYTES]) {
  struct walk walk = {.place = place};
  if (context) walk_from_signal(&walk, context->uc_mcontext.gregs);
  else _Unwind_Backtrace(add_frame, &walk);
  add_word(&walk, UINTPTR_MAX);
  struct writer out = {place + walk.depth * sizeof(uintptr_t), place + PLACE_BYTES};
  /* A fault during a submission may be at any line of its command group. */
  if (!context) write_sycl_line(&out);
  write_python_lines(&out);
  return (out.next < out.end ? out.next : out.end) - place;
}

static _Unwind_Reason_Code stop(struct _Unwind_Context *frame, void *unused) {
  (void)frame, (void)unused;
  return _URC_END_OF_STACK;
}

/* The unwinder sets itself up on first use, which a signal handler must not be. */
__attribute__((constructor)) static void prepare(void) { _Unwind_Backtrace(stop, NULL); }
