/* One helper is called over and over from two lines, and misuses its event only at the very end.
   The first argument says from which line, and a second gives the helper a frame of varying size. */
#include <stdint.h>
#include <stdlib.h>

typedef void *handle;
#define DESC(type, ...) (&(uint32_t[10]){type, 0, 0, 0, __VA_ARGS__})

int zeInit(int), zeDriverGet(int *, handle *), zeContextCreate(handle, void *, handle *),
    zeEventPoolCreate(handle, void *, int, handle *, handle *),
    zeEventCreate(handle, void *, handle *), zeEventHostSignal(handle), zeEventDestroy(handle),
    zeEventPoolDestroy(handle), zeContextDestroy(handle);

static volatile int sink;

static __attribute__((noinline)) void helper(handle event, int bytes) {
  volatile char room[bytes];
  room[0] = zeEventHostSignal(event);
  sink = room[0];
}

static __attribute__((noinline)) void by_one_way(handle event, int bytes) {
  helper(event, bytes); /* one */
  sink = 1;
}

static __attribute__((noinline)) void by_another(handle event, int bytes) {
  helper(event, bytes); /* another */
  sink = 2;
}

int main(int count, char **words) {
  handle driver, context, pool, event;
  zeInit(0), zeDriverGet(&(int){1}, &driver), zeContextCreate(driver, DESC(0xd, 0), &context);
  zeEventPoolCreate(context, DESC(0x10, 1, 1), 0, NULL, &pool);
  zeEventCreate(pool, DESC(0x11, 0), &event);
  for (int turn = 0, last = 200 + atoi(words[1]); turn <= last; turn++)
    (turn % 2 ? by_another : by_one_way)(turn < last ? event : NULL, count > 2 ? 1 + turn % 7 * 16 : 1);
  return zeEventDestroy(event) || zeEventPoolDestroy(pool) || zeContextDestroy(context);
}
