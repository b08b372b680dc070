/* Level Zero programs, chosen by the first argument. A second argument makes the story correct. */
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

typedef void *handle;
typedef uint32_t u32;
struct desc {
  u32 type;
  void *next;
  u32 fields[6];
};
#define DESC(type, ...) (&(struct desc){type, NULL, {__VA_ARGS__}})

int zeInit(u32), zeDriverGet(u32 *, handle *), zeDeviceGet(handle, u32 *, handle *),
    zeContextCreate(handle, struct desc *, handle *), zeContextDestroy(handle),
    zeCommandListCreateImmediate(handle, handle, struct desc *, handle *),
    zeCommandListDestroy(handle), zeEventPoolCreate(handle, struct desc *, u32, handle *, handle *),
    zeEventPoolDestroy(handle), zeEventCreate(handle, struct desc *, handle *),
    zeEventDestroy(handle), zeEventHostSignal(handle), zeEventHostReset(handle),
    zeEventQueryStatus(handle), zeEventHostSynchronize(handle, uint64_t),
    zeMemAllocDevice(handle, struct desc *, size_t, size_t, handle, void **),
    zeMemAllocHost(handle, struct desc *, size_t, size_t, void **), zeMemFree(handle, void *),
    zeCommandListAppendMemoryFill(handle, void *, void *, size_t, size_t, handle, u32, handle *),
    zeCommandListAppendMemoryCopy(handle, void *, void *, size_t, handle, u32, handle *),
    zeCommandListAppendBarrier(handle, handle, u32, handle *),
    zeCommandListAppendHostFunction(handle, void (*)(void *), void *, void *, handle, u32,
                                    handle *),
    zeSamplerDestroy(handle);

#define OK(call) ((call) ? (fprintf(stderr, "failed: %s\n", #call), exit(3)) : (void)0)
enum { SIZE = 4096, THREADS = 4, ROUNDS = 50 };

static handle context, devices[8], pool, events[THREADS];
static u32 device_count = 8;
static int right;

static handle new_list(handle device) {
  handle list;
  OK(zeCommandListCreateImmediate(context, device, DESC(0xe, 0), &list));
  return list;
}

/* The list is out of order, so only the barriers keep the bytes right. */
static void *copy_and_check(void *argument) {
  long number = (long)argument;
  handle device = devices[number % device_count], list = new_list(device), done = events[number];
  void *on_device, *on_host;
  unsigned char own[SIZE], result[SIZE];
  OK(zeMemAllocDevice(context, DESC(0x15, 0), SIZE, 64, device, &on_device));
  OK(zeMemAllocHost(context, DESC(0x16, 0), SIZE, 64, &on_host));
  for (int round = 0; round < ROUNDS; round++) {
    unsigned char byte = number * ROUNDS + round;
    memset(own, ~byte, SIZE);
    OK(zeCommandListAppendMemoryCopy(list, on_device, own, SIZE, NULL, 0, NULL));
    OK(zeCommandListAppendBarrier(list, NULL, 0, NULL));
    OK(zeCommandListAppendMemoryFill(list, on_device, &byte, 1, SIZE / 2, NULL, 0, NULL));
    OK(zeCommandListAppendBarrier(list, NULL, 0, NULL));
    OK(zeCommandListAppendMemoryCopy(list, on_host, on_device, SIZE, NULL, 0, NULL));
    OK(zeCommandListAppendMemoryCopy(list, result, on_device, SIZE, NULL, 0, NULL));
    OK(zeCommandListAppendBarrier(list, done, 0, NULL));
    OK(zeEventHostSynchronize(done, UINT64_MAX));
    OK(zeEventHostReset(done));
    memset(own, byte, SIZE / 2);
    OK(memcmp(own, on_host, SIZE) || memcmp(own, result, SIZE));
  }
  OK(zeMemFree(context, on_device) || zeMemFree(context, on_host) || zeCommandListDestroy(list));
  return NULL;
}

static void threads(void) {
  pthread_t workers[THREADS];
  for (long n = 0; n < THREADS; n++) pthread_create(&workers[n], NULL, copy_and_check, (void *)n);
  for (int n = 0; n < THREADS; n++) pthread_join(workers[n], NULL);
  printf("%d threads on %u devices got the right bytes\n", THREADS, device_count);
}

static void *signal_late(void *how) {
  if (strstr(how, "compute"))
    for (time_t end = time(NULL) + 4; time(NULL) < end;) continue;
  else
    usleep(!right ? 60000000 : strstr(how, "nap") ? 700000 : 200000);
  OK(zeEventHostSignal(events[0]));
  return NULL;
}

static void wait_for_helper(const char *how) {
  pthread_t helper;
  pthread_create(&helper, NULL, signal_late, (void *)how);
  if (strstr(how, "poll"))
    while (zeEventQueryStatus(events[0])) continue;
  else
    OK(zeEventHostSynchronize(events[0], strcmp(how, "timeout") ? UINT64_MAX : 2000000000));
  pthread_join(helper, NULL);
}

static void free_early(void) {
  handle list = new_list(devices[0]);
  void *memory;
  OK(zeMemAllocHost(context, DESC(0x16, 0), SIZE, 64, &memory));
  OK(zeCommandListAppendMemoryFill(list, memory, "x", 1, SIZE, events[0], 0, NULL));
  if (right) OK(zeEventHostSynchronize(events[0], UINT64_MAX));
  OK(zeMemFree(context, memory)); /* at fault */
  OK(zeCommandListDestroy(list));
}

static void touch_memory(void) {
  void *memory;
  if (right) OK(zeMemAllocHost(context, DESC(0x16, 0), SIZE, 64, &memory));
  else OK(zeMemAllocDevice(context, DESC(0x15, 0), SIZE, 64, devices[0], &memory));
  *(volatile char *)memory = 1;
  OK(zeMemFree(context, memory));
}

static void raise_flag(void *flag) {
  if (!right) pause();
  *(volatile int *)flag = 1;
}

static void spin_on_host_function(void) {
  static volatile int flag;
  handle list = new_list(devices[0]);
  OK(zeCommandListAppendHostFunction(list, raise_flag, (void *)&flag, NULL, NULL, 0, NULL));
  while (!flag) usleep(1000);
  OK(zeCommandListDestroy(list));
}

static pthread_barrier_t all_started;
static int arrived[2], released[2];

/* It holds memory until all the others do too. */
static void *join_the_crowd(void *is_thread) {
  u32 one = 1;
  handle driver, own;
  void *memory;
  char byte;
  OK(zeInit(0) || zeDriverGet(&one, &driver) || zeContextCreate(driver, DESC(0xd, 0), &own));
  OK(zeMemAllocHost(own, DESC(0x16, 0), SIZE, 64, &memory));
  *(char *)memory = 1;
  if (is_thread) pthread_barrier_wait(&all_started);
  else OK(close(released[1]) || write(arrived[1], "x", 1) != 1 || read(released[0], &byte, 1));
  OK(zeMemFree(own, memory) || zeContextDestroy(own));
  return NULL;
}

static void crowd(int of_threads) {
  enum { CROWD = 2000 };
  static pthread_t threads[CROWD];
  char byte;
  OK(pipe(arrived) || pipe(released) || pthread_barrier_init(&all_started, NULL, CROWD));
  for (int n = 0; n < CROWD; n++) {
    if (of_threads) OK(pthread_create(&threads[n], NULL, join_the_crowd, threads));
    else if (!fork()) exit(!!join_the_crowd(NULL));
  }
  for (int n = 0; n < CROWD; n++)
    OK(of_threads ? pthread_join(threads[n], NULL) : read(arrived[0], &byte, 1) != 1);
  close(released[1]);
  while (wait(NULL) > 0) continue;
}

int main(int count, char **words) {
  const char *story = words[1];
  right = count > 2;
  u32 one = 1;
  handle driver;
  OK(zeInit(0) || zeDriverGet(&one, &driver) || zeDeviceGet(driver, &device_count, devices));
  OK(zeContextCreate(driver, DESC(0xd, 0), &context));
  OK(zeEventPoolCreate(context, DESC(0x10, 1, THREADS), 0, NULL, &pool));
  for (u32 n = 0; n < THREADS; n++) OK(zeEventCreate(pool, DESC(0x11, n), &events[n]));

  if (!strcmp(story, "threads")) threads();
  else if (!strcmp(story, "free")) free_early();
  else if (!strcmp(story, "touch")) touch_memory();
  else if (!strcmp(story, "host-function")) spin_on_host_function();
  else if (!strcmp(story, "sampler")) printf("%x\n", zeSamplerDestroy(pool));
  else if (strstr(story, "crowd")) crowd(!!strstr(story, "threads"));
  else if (!strcmp(story, "abort")) abort();
  else if (!strcmp(story, "fail")) exit(3);
  else if (!strcmp(story, "count")) {
    for (int n = 0; (!right || n < 200000) && zeEventQueryStatus(events[0]); n += right) continue;
  } else if (!strcmp(story, "leak")) {
    if (!right) return 0;
  } else if (!strcmp(story, "alone")) {
    if (right) OK(zeEventHostSignal(events[0]));
    OK(zeEventHostSynchronize(events[0], UINT64_MAX));
  } else wait_for_helper(story);

  for (int n = 0; n < THREADS; n++) OK(zeEventDestroy(events[n]));
  OK(zeEventPoolDestroy(pool) || zeContextDestroy(context));
  return 0;
}
