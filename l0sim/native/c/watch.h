/* What the parts of the watch on the program's accesses share. watch/__init__.py has the idea. */
#include "shim.h"

#include <stdatomic.h>
#include <sys/syscall.h>

#include "board.h"

#define READS 0

struct touch {
  uint64_t address, size;
  uint32_t stack, kind;
};

struct order {
  uint64_t address, size, protection;
};

/* What an instruction touches, and a copy of it that goes through the alias. */
struct plan {
  uint8_t original[16], code[32];
  int64_t displacement;
  uint8_t length, form, kind, base, index, scale, lane_bytes, mask;
  uint16_t size, lanes, index_bytes, unused;
};

/* The memory that l0sim and the process share. Each counter has one writer. */
extern struct board {
  _Atomic uint64_t touched, judged, ordered, obeyed, guards_everything, stopped_for;
  _Alignas(PAGE) struct touch touches[TOUCHES];
  struct order orders[ORDERS];
  struct plan plans[PLANS];
  uint8_t levels[];
} *board;

/* Whether pages may be guarded. After a fork or a stop, the alias is still there. */
extern volatile int is_watching;

/* Whether l0sim may start a watch here, so that no thread may block its signals. */
int may_watch(void);

/* Where the same bytes are never guarded. That is `address` itself, unless it is in an arena. */
uintptr_t alias_of(uintptr_t address);
#define ALIASED(pointer) ((void *)alias_of((uintptr_t)(pointer)))

/* Whether that access would fault, as far as l0sim has said. */
int is_guarded(const void *start, size_t size, uint32_t kind);

/* Records an access that the calling code makes through the alias, if its pages are guarded. */
void note_at(ucontext_t *interrupted, const void *start, size_t size, uint32_t kind);
#define note(...) note_at(NULL, __VA_ARGS__)

/* Runs `job` alone, and on a stack with room. The thread must have blocked all signals. */
void exclusively(void (*job)(void *), void *argument);

/* These four are for such a job. */
uint64_t ask(uint64_t question, uint64_t number, const void *data, size_t size);
uint32_t number_of_stack(ucontext_t *context);
void record(uint64_t address, uint64_t size, uint32_t stack, uint32_t kind);
void stop(uint64_t reason);

/* Opens all pages for good, or keeps a watch from starting. The report gives the reason. */
void stop_watching(uint64_t reason);

void on_fault(int number, siginfo_t *details, void *context);
void on_system_call(int number, siginfo_t *details, void *context);

/* Puts those two in front of the program's handlers, to which `pass_on_signal` leads. */
void take_signals(void);
void pass_on_signal(int number, siginfo_t *details, void *context);

/* A handler that puts the default back and raises its signal again must still tell l0sim. */
const struct sigaction *in_place_of_default(int number);
void die_of(int number);

int trap_system_calls(uintptr_t arena, size_t size);
void find_registers(void);
void forget_scans(void);

/* A system call that is not trapped, leaves errno alone, and returns a negated error. */
static inline long direct(long number, long a, long b, long c, long d, long e, long f) {
  register long r10 __asm__("r10") = d, r8 __asm__("r8") = e, r9 __asm__("r9") = f;
  __asm__ volatile("syscall"
                   : "+a"(number)
                   : "D"(a), "S"(b), "d"(c), "r"(r10), "r"(r8), "r"(r9)
                   : "rcx", "r11", "memory");
  return number;
}
#define DIRECT(name, ...) DIRECT_WITH(SYS_##name, __VA_ARGS__, 0, 0, 0, 0, 0, 0)
#define DIRECT_WITH(number, a, b, c, d, e, f, ...) \
  direct(number, (long)(a), (long)(b), (long)(c), (long)(d), (long)(e), (long)(f))

/* Defines a function that stands in front of the C library's, whatever its headers make of that
   name, and has that one as `next`. */
#define IN_FRONT_OF(name, type, parameters, ...)    \
  EXPORT type our_##name parameters __asm__(#name); \
  type our_##name parameters {                      \
    static __typeof__(our_##name) *next;            \
    if (!next) next = dlsym(RTLD_NEXT, #name);      \
    __VA_ARGS__                                     \
  }
