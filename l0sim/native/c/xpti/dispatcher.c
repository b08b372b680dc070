/* An XPTI dispatcher, which UR's tracing layer tells of each call as it begins and as it returns.
   It is no part of the shim: preloaded, its functions would take the place of a real dispatcher's.
   If the user has chosen one, that gets every call too. */
#include "shim.h"
#include "xpti.h"

#include <errno.h>
#include <stdlib.h>

#define WITH_ARGUMENTS_BEGIN 28
#define WITH_ARGUMENTS_END 29
#define FAILED 0x80004001
#define OUR_STREAM 250 /* Far from those that a real dispatcher counts up. */

struct traced_call {
  uint32_t id;
  const char *name;
  void **arguments;
  const uint32_t *result;
};

uint64_t l0sim_forward(uint64_t function, const uint64_t *slots, size_t count);

/* Prints a function's arguments as the loader that holds `name` would log them, all being null. */
void print_form(uint32_t id, const char *name, char *text, size_t room);

static enum { OTHER, CALLS, CALLS_WITH_PLACES } streams[256];

static void *theirs(const char *function) {
  static void *library;
  for (char **entry = environ; !library && entry && *entry; entry++)
    if (starts_with(*entry, strlen(*entry), DISPATCHER_VARIABLE "=") && strchr(*entry, '=')[1])
      library = dlopen(strchr(*entry, '=') + 1, RTLD_LAZY);
  return library ? dlsym(library, function) : NULL;
}

#define THEIRS(name)             \
  static __typeof__(name) *next; \
  static int looked;             \
  if (!looked) next = (__typeof__(name) *)theirs(#name), looked = 1

/* For each function's number, the address of its name and above that how many arguments to send. */
static _Atomic uint64_t forms[1024];
#define COUNT_SHIFT 56

static _Atomic uint64_t *form_of(const struct traced_call *call) {
  return &forms[call->id % (sizeof forms / sizeof *forms)];
}

/* This is not inlined, to keep its buffer off the stack of each call. */
static __attribute__((noinline)) void describe(const struct traced_call *call) {
  char form[FORM_BYTES] = "";
  int saved = errno;
  print_form(call->id, call->name, form, sizeof form - 1);
  errno = saved;
  const uint64_t slots[] = {call->id, (uintptr_t)call->name, (uintptr_t)form};
  const uint64_t count = l0sim_forward(UR_FORM, slots, 3);
  if (count <= MOST_SLOTS - FIRST_VALUE) *form_of(call) = count << COUNT_SHIFT | slots[1];
}

/* Inlined, so that it adds no frame to a backtrace. */
static inline __attribute__((always_inline))
uint64_t notify(const struct traced_call *call, int returns, int lost_some) {
  uint64_t slots[MOST_SLOTS] = {call->id, (uintptr_t)call->name, (uintptr_t)call->arguments,
                                (uintptr_t)__builtin_frame_address(0), returns,
                                returns ? *call->result : 0, lost_some};
  const uint64_t form = *form_of(call) ^ slots[1];
  const size_t count = returns || form << (64 - COUNT_SHIFT) ? 0 : form >> COUNT_SHIFT;
  for (size_t i = 0; i < count; i++) __builtin_memcpy(&slots[FIRST_VALUE + i], call->arguments[i], 8);
  return l0sim_forward(UR_CALL, slots, FIRST_VALUE + count);
}

EXPORT uint8_t xptiRegisterStream(const char *name) {
  THEIRS(xptiRegisterStream);
  int has_calls = name && !strcmp(name, "ur.call");
  uint8_t stream = next ? next(name) : OUR_STREAM + !has_calls;
  if (has_calls) streams[stream] = CALLS;
  /* While this one has a subscriber, the calls go there instead. */
  if (next && name && !strcmp(name, "ur.call.debug")) streams[stream] = CALLS_WITH_PLACES;
  return stream;
}

EXPORT _Bool xptiCheckTraceEnabled(uint8_t stream, uint16_t type) {
  THEIRS(xptiCheckTraceEnabled);
  return streams[stream] == CALLS || (next && next(stream, type));
}

EXPORT uint32_t xptiNotifySubscribers(uint8_t stream, uint16_t type, void *parent, void *event,
                                      uint64_t instance, const struct traced_call *call) {
  THEIRS(xptiNotifySubscribers);
  static _Atomic int lost_some;
  int returns = type == WITH_ARGUMENTS_END;
  if (streams[stream] && (returns || type == WITH_ARGUMENTS_BEGIN)) {
    uint64_t answer = notify(call, returns, lost_some);
    if (answer == DESCRIBE) describe(call), notify(call, returns, lost_some);
    if (answer == UNSUPPORTED_FEATURE) lost_some = 1;
  }
  return next ? next(stream, type, parent, event, instance, call) : 0;
}

static uint64_t nothing(void) { return 0; }
static uint64_t failure(void) { return FAILED; }

/* XPTI's proxy takes a dispatcher only if it finds all of its functions there. */
typedef void any_function(void);
#define PASSED_ON(name, otherwise)                               \
  static __attribute__((used)) any_function *find_##name(void) { \
    return (any_function *)(theirs(#name) ?: (void *)otherwise); \
  }                                                              \
  EXPORT void name(void) __attribute__((ifunc("find_" #name)));

#include "passed_on.h"
