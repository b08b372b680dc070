/* The place of a thread, as the bytes that `Backtraces.of` reads: return addresses, innermost
   first, and then any lines that Python or SYCL knows of, after a word with every bit set. */
#pragma once
#include <stddef.h>
#include <stdint.h>
#include <ucontext.h>
#include <unwind.h>

#include "constants.h"

#define PLACE_BYTES TOLD_BYTES

/* Stores this thread's place and returns its size. A signal handler passes its context, and gets
   the place of the interrupted instruction; then no lock is awaited and nothing is allocated. */
size_t take_place(ucontext_t *context, char place[PLACE_BYTES]);

/* The same for a thread that is on its own stack, and likely to come by that way again. */
size_t take_usual_place(char place[PLACE_BYTES]);

/* The rest is for the files that make up a place. */

#define END_OF_ADDRESSES UINTPTR_MAX

/* Declares something that only some programs have. In the others its address is null. */
#define WEAK __attribute__((weak, visibility("default")))

struct writer {
  char *next, *end; /* `next` is past `end` once something did not fit. */
};

static inline void write_byte(struct writer *out, char byte) {
  if (out->next < out->end) *out->next = byte;
  out->next++;
}

/* A line is its kind and number, and then its function and its file, each with a null byte. */
static inline void begin_line(struct writer *out, char kind, uint32_t number) {
  write_byte(out, kind);
  for (int shift = 0; shift < 32; shift += 8) write_byte(out, number >> shift);
}

static inline void write_text(struct writer *out, const char *text) {
  do write_byte(out, *text);
  while (*text++);
}

/* A function that has made a call: where that returns to, and where the stack then stands. */
struct frame {
  uintptr_t address, top;
};

/* With no address, `caller` says that a place ends at `frame`. */
void learn_frame(struct frame frame, struct frame caller);
/* Stores the addresses from `frame` on, and returns how many, or 0 unless all have been learnt. */
size_t recall_frames(struct frame frame, char *addresses, size_t most);

/* Whether that is the start of the function in which Python runs its frames. */
int is_the_interpreter(uintptr_t function);
void write_python_lines(struct writer *out);

void write_sycl_line(struct writer *out);

/* Starts to note where SYCL's commands are submitted, once its runtime is loaded. */
void follow_submissions(void);
int enqueues_a_command(uintptr_t function);
/* For a frame of that function: whether its command has a place, which then ends this one. */
int write_submission(struct writer *out, struct _Unwind_Context *frame);
