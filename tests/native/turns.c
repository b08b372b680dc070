/* Threads whose order matters, chosen by the first argument. A second makes the story correct. */
#include <pthread.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef void *handle;
typedef void *body(void *);
#define DESC(type, ...) (&(uint32_t[10]){type, 0, 0, 0, __VA_ARGS__})
#define OK(call) ((call) ? (fprintf(stderr, "failed: %s\n", #call), exit(3)) : (void)0)
enum { SIZE = 64, EVENTS = 2, CROWD = 600 };

int zeInit(int), zeDriverGet(int *, handle *), zeDeviceGet(handle, int *, handle *),
    zeContextCreate(handle, void *, handle *), zeEventHostSignal(handle),
    zeCommandListCreateImmediate(handle, handle, void *, handle *),
    zeEventPoolCreate(handle, void *, int, handle *, handle *),
    zeEventCreate(handle, void *, handle *), zeEventQueryStatus(handle),
    zeEventHostSynchronize(handle, uint64_t),
    zeMemAllocDevice(handle, void *, size_t, size_t, handle, void **),
    zeCommandListAppendMemoryFill(handle, void *, void *, size_t, size_t, handle, int, handle *);

static handle lists[EVENTS], events[EVENTS], memory;
static atomic_int right, has_begun, is_over;
static _Atomic handle latest;

static void together(body *first, body *second, char *name) {
  pthread_t threads[2];
  OK(pthread_create(&threads[0], NULL, first, name));
  OK(pthread_create(&threads[1], NULL, second, name + 1));
  OK(pthread_join(threads[0], NULL) || pthread_join(threads[1], NULL));
}

static void fill(int number, handle after) {
  OK(zeCommandListAppendMemoryFill(lists[number], memory, "x", 1, SIZE, events[number], !!after,
                                   after ? &after : NULL));
}

/* For the length of one call, it has begun and does not say what must be waited for. */
static void *produce(void *unused) {
  if (right) latest = events[0];
  has_begun = 1;
  fill(0, NULL);
  latest = events[0];
  OK(zeEventHostSynchronize(events[0], UINT64_MAX));
  return unused;
}

/* In real time, the producer is long done. */
static void *consume(void *unused) {
  usleep(20000);
  if (!has_begun) return unused;
  fill(1, latest);
  OK(zeEventHostSynchronize(events[1], UINT64_MAX));
  return unused;
}

static void *go_first(void *name) {
  if (*(char *)name == 'z') usleep(50000);
  OK(zeInit(0));
  has_begun = 1;
  return NULL;
}

static void *count_on_being_second(void *unused) {
  OK(zeInit(0) || !has_begun);
  return unused;
}

static void *speak(void *name) {
  for (int round = 0; round < 8; round++) OK(zeInit(0) || write(1, name, 1) != 1);
  return NULL;
}

static void *have_children(void *names) {
  together(speak, speak, *(char *)names == 'a' ? "ab" : "cd");
  return NULL;
}

static void crowd(void) {
  pthread_t threads[CROWD];
  for (int n = 0; n < CROWD; n++) OK(pthread_create(&threads[n], NULL, go_first, "a"));
  for (int n = 0; n < CROWD; n++) OK(pthread_join(threads[n], NULL));
}

static void *spin(void *unused) {
  while (!is_over) continue;
  return unused;
}

static void *doze(void *unused) {
  while (!is_over) usleep(1000);
  return unused;
}

static void *poll_the_event(void *unused) {
  while (zeEventQueryStatus(events[0])) continue;
  return unused;
}

static void *call_until_over(void *unused) {
  while (!is_over) OK(zeInit(0));
  return unused;
}

static void *wait_a_minute(void *unused) {
  OK(zeEventHostSynchronize(events[0], 60000000000));
  return unused;
}

static void *end_it(void *unused) {
  fill(1, NULL);
  OK(zeEventHostSynchronize(events[1], UINT64_MAX) || zeEventHostSignal(events[0]));
  is_over = 1;
  return unused;
}

int main(int count, char **words) {
  const char *story = words[1];
  right = count > 2;
  int one = 1;
  handle driver, device, context, pool;
  OK(zeInit(0) || zeDriverGet(&one, &driver) || zeDeviceGet(driver, &one, &device));
  OK(zeContextCreate(driver, DESC(0xd, 0), &context));
  OK(zeEventPoolCreate(context, DESC(0x10, 1, EVENTS), 0, NULL, &pool));
  OK(zeMemAllocDevice(context, DESC(0x15, 0), SIZE, 64, device, &memory));
  for (int n = 0; n < EVENTS; n++) {
    OK(zeEventCreate(pool, DESC(0x11, n), &events[n]));
    OK(zeCommandListCreateImmediate(context, device, DESC(0xe, 0), &lists[n]));
  }

  if (!strcmp(story, "publish")) together(produce, consume, "ab");
  if (!strcmp(story, "overtake")) together(go_first, count_on_being_second, "ab");
  if (!strcmp(story, "overtake-a-sleeper")) together(go_first, count_on_being_second, "zb");
  if (!strcmp(story, "family")) together(have_children, have_children, "ab");
  if (!strcmp(story, "crowd")) crowd();
  if (!strcmp(story, "spin")) together(spin, end_it, "ab");
  if (!strcmp(story, "doze")) together(doze, end_it, "ab");
  if (!strcmp(story, "poll")) together(poll_the_event, end_it, "ab");
  if (!strcmp(story, "call")) together(call_until_over, end_it, "ab");
  if (!strcmp(story, "timeout")) together(wait_a_minute, end_it, "ab");
  _exit(0); /* Leaks are then not judged. */
}
