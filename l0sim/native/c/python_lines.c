/* The lines that this thread is at, if the program is CPython.

   Python's own functions for that need its lock, which a caller may have released and another
   thread may hold while it waits for this one. But a thread's frames change only as it runs them,
   and keep their code alive, so they are read in place, as `faulthandler` does. */
#include "shim.h"

#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "places.h"

#define AT(type, object, offset) (*(type *)((const char *)(object) + (offset)))

WEAK const char *Py_GetVersion(void);
WEAK void *PyGILState_GetThisThreadState(void);
WEAK int PyCode_Addr2Line(const void *code, int offset);
WEAK int Py_IsFinalizing(void);
WEAK int _Py_IsFinalizing(void);
WEAK void _PyEval_EvalFrameDefault(void);
WEAK void _Py_DecRefShared(void); /* Only a build without the lock has it, and other layouts. */
extern WEAK char PyCode_Type[];

/* Offsets, which stay as they are within a minor version. */
struct layout {
  int minor;
  int frame, frame_in_that;        /* From a thread to its innermost frame, in one step or two. */
  int caller, code, instruction;   /* In a frame. */
  int file, name, instructions;    /* In code. With no instructions there, a frame has an index. */
  int ascii_text, other_text;      /* In a string. */
};

static const struct layout layouts[] = {
    {9, 24, -1, 24, 32, 104, 104, 112, 0, 48, 72},  {10, 24, -1, 24, 32, 96, 104, 112, 0, 48, 72},
    {11, 56, 8, 48, 32, 56, 112, 120, 184, 48, 72}, {12, 56, 0, 8, 0, 56, 112, 120, 192, 40, 56},
    {13, 72, -1, 8, 0, 56, 112, 120, 200, 40, 56},  {14, 72, -1, 8, 0, 56, 112, 120, 208, 40, 56},
};
enum { TYPE = 8, LENGTH = 16, STRING_STATE = 32, IS_COMPACT = 1 << 5, IS_ASCII = 1 << 6 };
enum { TAG_BITS = 3, WHOLE_FRAMES = 12, MAX_DEPTH = 1000 };

static const struct layout *python;

__attribute__((constructor)) static void prepare(void) {
  int minor;
  if (!Py_GetVersion || !PyCode_Addr2Line || _Py_DecRefShared) return;
  if (sscanf(Py_GetVersion(), "3.%d", &minor) != 1) return;
  for (size_t i = 0; i < sizeof layouts / sizeof *layouts; i++)
    if (layouts[i].minor == minor) python = &layouts[i];
}

int is_the_interpreter(uintptr_t function) {
  return python && function == (uintptr_t)_PyEval_EvalFrameDefault;
}

/* As UTF-8. A surrogate stands for a byte of a file's name that was not that. */
static void write_character(struct writer *out, uint32_t point) {
  if (point < 0x80 || point >> 7 == 0xdc80 >> 7) return write_byte(out, point);
  int more = 1 + (point >= 0x800) + (point >= 0x10000);
  write_byte(out, 0xff80 >> more | point >> 6 * more);
  while (more--) write_byte(out, 0x80 | (point >> 6 * more & 0x3f));
}

static void write_string(struct writer *out, const char *string) {
  const int state = AT(uint8_t, string, STRING_STATE), width = state >> 2 & 7;
  const char *text = string + (state & IS_ASCII ? python->ascii_text : python->other_text);
  for (int64_t left = state & IS_COMPACT ? AT(int64_t, string, LENGTH) : 0; left--; text += width)
    write_character(out, width == 1   ? AT(uint8_t, text, 0)
                         : width == 2 ? AT(uint16_t, text, 0)
                                      : AT(uint32_t, text, 0));
  write_byte(out, 0);
}

static int line_of(const char *frame, const char *code) {
  if (python->instructions)
    return PyCode_Addr2Line(code, AT(char *, frame, python->instruction) - code -
                                      python->instructions);
  return PyCode_Addr2Line(code, AT(int, frame, python->instruction) * (python->minor < 10 ? 1 : 2));
}

/* At exit, the main thread frees the frames of daemon threads while those still run. */
static int has_lost_its_frames(void) {
  int is_ending = Py_IsFinalizing ? Py_IsFinalizing() : _Py_IsFinalizing();
  return is_ending && syscall(SYS_gettid) != getpid();
}

void write_python_lines(struct writer *out) {
  const char *thread = python && !has_lost_its_frames() ? PyGILState_GetThisThreadState() : NULL;
  const char *frame = thread ? AT(char *, thread, python->frame) : NULL, *previous_file = NULL;
  if (frame && python->frame_in_that >= 0) frame = AT(char *, frame, python->frame_in_that);
  for (int depth = 0; frame && depth < MAX_DEPTH && out->next < out->end; depth++) {
    if (has_lost_its_frames()) return;
    const char *code = (char *)(AT(uintptr_t, frame, python->code) & ~(uintptr_t)TAG_BITS);
    /* Where C calls Python there is a frame with no code. */
    if (code && AT(char *, code, TYPE) == PyCode_Type) {
      const char *file = AT(char *, code, python->file);
      /* Further out, one frame of each file will do: the user's may be far behind a library's. */
      int line = depth < WHOLE_FRAMES || file != previous_file ? line_of(frame, code) : 0;
      if (line > 0) {
        begin_line(out, 'P', line);
        write_string(out, AT(char *, code, python->name));
        if (file == previous_file) write_byte(out, 0);
        else write_string(out, previous_file = file);
      }
    }
    frame = AT(char *, frame, python->caller);
  }
}
