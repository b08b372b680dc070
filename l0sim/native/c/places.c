/* Takes the place of a thread. It runs at every call, so nothing here looks up a name. */
#include "shim.h"

#include "places.h"

#define MAX_FRAMES (PLACE_BYTES / 4 / sizeof(uintptr_t))
#define PAGE_FAULT 14

struct walk {
  struct writer out;
  size_t depth;
  uintptr_t first; /* The address of the first frame that counts, until that has come. */
  struct frame latest; /* It has no address unless it is worth learning. */
  int is_in_a_handler, is_whole, learns;
};

static void add_word(struct walk *walk, uintptr_t word) {
  __builtin_memcpy(walk->out.next, &word, sizeof word);
  walk->out.next += sizeof word, walk->depth++;
}

static _Unwind_Reason_Code add_frame(struct _Unwind_Context *frame, void *state) {
  struct walk *walk = state;
  int is_exact;
  uintptr_t address = _Unwind_GetIPInfo(frame, &is_exact);
  if (walk->first && address != walk->first) return _URC_NO_REASON;
  if (!address) return _URC_END_OF_STACK;
  walk->first = 0;
  /* Every other frame has a return address, which lies past its instruction. */
  add_word(walk, address + is_exact);
  const struct frame found = {address, _Unwind_GetCFA(frame)};
  if (walk->latest.address && !is_exact) learn_frame(walk->latest, found);
  const uintptr_t function = _Unwind_GetRegionStart(frame);
  /* The frames beyond may be of whatever let the command go, and not of its submission. */
  const int enqueues = !walk->is_in_a_handler && enqueues_a_command(function);
  if (enqueues) walk->is_whole = write_submission(&walk->out, frame);
  const int is_usual = walk->learns && !is_exact && !enqueues && walk->depth < MAX_FRAMES;
  walk->latest = is_usual ? found : (struct frame){0};
  int is_last = walk->is_whole || walk->depth == MAX_FRAMES || is_the_interpreter(function);
  return is_last ? _URC_END_OF_STACK : _URC_NO_REASON;
}

static void walk_from_signal(struct walk *walk, greg_t *registers) {
  const greg_t at = registers[REG_RIP], top = registers[REG_RSP];
  /* After a call through a wild pointer the unwinder would crash too, so it starts at the call. */
  if (registers[REG_TRAPNO] == PAGE_FAULT && registers[REG_CR2] == at) {
    registers[REG_RIP] = *(greg_t *)top - 1;
    registers[REG_RSP] += sizeof top;
  }
  walk->first = registers[REG_RIP];
  if (walk->first > 0 && walk->first < END_OF_ADDRESSES) _Unwind_Backtrace(add_frame, walk);
  if (!walk->depth) add_word(walk, at + 1);
  registers[REG_RIP] = at, registers[REG_RSP] = top;
}

static size_t finish(struct walk *walk, char *place) {
  if (!walk->is_whole) {
    add_word(walk, END_OF_ADDRESSES);
    /* A fault during a submission may be at any line of its command group. */
    if (!walk->is_in_a_handler) write_sycl_line(&walk->out);
    write_python_lines(&walk->out);
  }
  return (walk->out.next < walk->out.end ? walk->out.next : walk->out.end) - place;
}

size_t take_place(ucontext_t *context, char place[PLACE_BYTES]) {
  struct walk walk = {.out = {place, place + PLACE_BYTES}, .is_in_a_handler = context != NULL};
  if (context) walk_from_signal(&walk, context->uc_mcontext.gregs);
  else follow_submissions(), _Unwind_Backtrace(add_frame, &walk);
  return finish(&walk, place);
}

size_t take_usual_place(char place[PLACE_BYTES]) {
  const struct frame caller = {(uintptr_t)__builtin_return_address(0),
                               (uintptr_t)__builtin_dwarf_cfa()};
  struct walk walk = {.out = {place, place + PLACE_BYTES}, .first = caller.address, .learns = 1};
  follow_submissions();
  const size_t depth = recall_frames(caller, place, MAX_FRAMES);
  walk.out.next += depth * sizeof caller.address;
  if (!depth) _Unwind_Backtrace(add_frame, &walk);
  if (walk.latest.address) learn_frame(walk.latest, (struct frame){0});
  return finish(&walk, place);
}

static _Unwind_Reason_Code stop(struct _Unwind_Context *frame, void *unused) {
  (void)frame, (void)unused;
  return _URC_END_OF_STACK;
}

/* The unwinder sets itself up on first use, which a signal handler must not be. */
__attribute__((constructor)) static void prepare(void) { _Unwind_Backtrace(stop, NULL); }
