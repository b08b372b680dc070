/* The C library's functions on memory read more than they use, and would fault once for each
   vector. On guarded pages they get the alias, and their exact ranges are recorded. */
#include "watch.h"

#define UNLIMITED SIZE_MAX

static void *noted(const void *start, size_t size, uint32_t kind) {
  if (!is_watching || !is_guarded(start, size, kind)) return (void *)start;
  note(start, size, kind);
  return ALIASED(start);
}

/* Both get the alias or neither, or an overlap could not be told. The last argument of a checked
   function is the room at its destination, and the plain one ignores it. */
#define COPIES(name)                                                                      \
  IN_FRONT_OF(name, char *, (char *to, const char *from, size_t size, size_t room), {     \
    if (!is_watching || !(is_guarded(from, size, READS) || is_guarded(to, size, WRITES))) \
      return next(to, from, size, room);                                                  \
    note(from, size, READS), note(to, size, WRITES);                                      \
    return to + (next(ALIASED(to), ALIASED(from), size, room) - (char *)ALIASED(to));     \
  })
COPIES(memcpy)
COPIES(memmove)
COPIES(mempcpy)
COPIES(__memcpy_chk)
COPIES(__memmove_chk)

#define FILLS(name)                                                            \
  IN_FRONT_OF(name, void *, (void *to, int value, size_t size, size_t room), { \
    return next(noted(to, size, WRITES), value, size, room), to;               \
  })
FILLS(memset)
FILLS(__memset_chk)

#define COMPARES(name)                                                  \
  IN_FRONT_OF(name, int, (const void *a, const void *b, size_t size), { \
    return next(noted(a, size, READS), noted(b, size, READS), size);    \
  })
COMPARES(memcmp)
COMPARES(bcmp)

/* Records the bytes up to the first `wanted`, or in a string the first null, and that one. */
static void note_scan(const char *start, int wanted, int is_a_string, size_t limit) {
  const volatile char *bytes = ALIASED(start);
  size_t size = 0;
  while (size < limit) {
    char byte = bytes[size++];
    if (byte == (char)wanted || (is_a_string && !byte)) break;
  }
  note(start, size, READS);
}

/* A scan of open pages is left alone. If it runs into a guard, it faults like any other code. */
#define IS_WATCHED(start) (is_watching && is_guarded(start, 1, READS))

#define MEASURES(name, most)                                        \
  IN_FRONT_OF(name, size_t, (const char *text, size_t limit), {     \
    if (!IS_WATCHED(text)) return next(text, limit);                \
    return note_scan(text, 0, 1, most), next(ALIASED(text), limit); \
  })
MEASURES(strlen, UNLIMITED)
MEASURES(strnlen, limit)

#define FINDS(name, last, is_a_string, most)                           \
  IN_FRONT_OF(name, char *, (char *start, int wanted, size_t limit), { \
    if (!IS_WATCHED(start)) return next(start, wanted, limit);         \
    note_scan(start, last, is_a_string, most);                         \
    char *found = next(ALIASED(start), wanted, limit);                 \
    return found ? found - ALIAS_DISTANCE : NULL;                      \
  })
FINDS(memchr, wanted, 0, limit)
FINDS(strchr, wanted, 1, UNLIMITED)
FINDS(strrchr, 0, 1, UNLIMITED)

static void note_comparison(const char *first, const char *second, size_t limit) {
  const volatile char *a = ALIASED(first), *b = ALIASED(second);
  size_t size = 0;
  while (size < limit && (size++, a[size - 1] && a[size - 1] == b[size - 1])) continue;
  note(first, size, READS), note(second, size, READS);
}

#define COMPARES_TEXT(name, most)                                            \
  IN_FRONT_OF(name, int, (const char *a, const char *b, size_t limit), {     \
    if (!IS_WATCHED(a) && !IS_WATCHED(b)) return next(a, b, limit);          \
    return note_comparison(a, b, most), next(ALIASED(a), ALIASED(b), limit); \
  })
COMPARES_TEXT(strcmp, UNLIMITED)
COMPARES_TEXT(strncmp, limit)
