/* Virtual memory, IPC and free memory. A second argument makes the story correct. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

typedef void *handle;
typedef uint32_t u32;
struct desc {
  u32 type;
  void *next;
  uint64_t fields[6];
};
struct ipc {
  char bytes[64];
};
#define DESC(type, ...) (&(struct desc){type, NULL, {__VA_ARGS__}})
#define OK(call) ((call) ? (fprintf(stderr, "failed: %s\n", #call), exit(3)) : (void)0)

int zeInit(u32), zeDriverGet(u32 *, handle *), zeDeviceGet(handle, u32 *, handle *),
    zeContextCreate(handle, struct desc *, handle *), zeContextDestroy(handle),
    zeCommandListCreateImmediate(handle, handle, struct desc *, handle *),
    zeCommandListDestroy(handle), zeCommandListHostSynchronize(handle, uint64_t),
    zeCommandListAppendMemoryFill(handle, void *, void *, size_t, size_t, handle, u32, handle *),
    zeCommandListAppendMemoryCopy(handle, void *, void *, size_t, handle, u32, handle *),
    zeMemAllocDevice(handle, struct desc *, size_t, size_t, handle, void **),
    zeMemFree(handle, void *), zeVirtualMemReserve(handle, void *, size_t, void **),
    zeVirtualMemFree(handle, void *, size_t), zeVirtualMemUnmap(handle, void *, size_t),
    zeVirtualMemMap(handle, void *, size_t, handle, size_t, u32),
    zePhysicalMemCreate(handle, handle, struct desc *, handle *),
    zePhysicalMemDestroy(handle, handle), zePhysicalMemGetProperties(handle, handle, struct desc *),
    zeMemGetIpcHandle(handle, void *, struct ipc *), zeMemCloseIpcHandle(handle, void *),
    zeMemOpenIpcHandle(handle, handle, struct ipc, u32, void **),
    zesDeviceEnumMemoryModules(handle, u32 *, handle *), zesMemoryGetState(handle, struct desc *);

enum { PAGE = 65536, READ_WRITE = 1, READ_ONLY = 2 };
static handle context, device, list;
static int right;

static void start(void) {
  u32 one = 1;
  handle driver;
  OK(zeInit(0) || zeDriverGet(&one, &driver) || zeDeviceGet(driver, &one, &device));
  OK(zeContextCreate(driver, DESC(0xd, 0), &context));
  OK(zeCommandListCreateImmediate(context, device, DESC(0xe, 0), &list));
}

static void finish(void) { OK(zeCommandListHostSynchronize(list, UINT64_MAX)); }

static void fill(void *memory, char byte) {
  zeCommandListAppendMemoryFill(list, memory, &byte, 1, PAGE, NULL, 0, NULL);
}

static void show(void *memory) {
  char byte = '?';
  finish();
  OK(zeCommandListAppendMemoryCopy(list, &byte, memory, 1, NULL, 0, NULL));
  finish();
  OK(write(1, &byte, 1) != 1);
}

/* One page of physical memory, seen at two addresses: the second time through a descriptor. */
static void map_twice(const char *story) {
  char *range;
  handle physical, imported;
  OK(zeVirtualMemReserve(context, NULL, 3 * PAGE, (void **)&range));
  OK(zePhysicalMemCreate(context, device, DESC(0x20, 0, PAGE), &physical));
  struct desc *file = DESC(0x1a, 1);
  OK(zePhysicalMemGetProperties(context, physical, &(struct desc){0x20040, file, {0}}));
  file->type = 0x19;
  OK(zePhysicalMemCreate(context, device, &(struct desc){0x20, file, {0, PAGE}}, &imported));
  OK(zeVirtualMemMap(context, range, PAGE, physical, 0, READ_WRITE));
  OK(zeVirtualMemMap(context, range + PAGE, PAGE, imported, 0, READ_ONLY));
  if (!right && !strcmp(story, "overlap")) zeVirtualMemMap(context, range, PAGE, physical, 0, 1);
  if (!right && !strcmp(story, "read-only")) fill(range + PAGE, 'x');
  if (!right && !strcmp(story, "unmapped")) fill(range + 2 * PAGE, 'x');
  if (!right && !strcmp(story, "outside")) zeVirtualMemUnmap(context, range + 2 * PAGE, 2 * PAGE);
  fill(range, 'v');
  if (right || strcmp(story, "in-use")) show(range + PAGE);
  OK(zeVirtualMemUnmap(context, range, 2 * PAGE));
  finish();
  OK(zePhysicalMemDestroy(context, imported) || zePhysicalMemDestroy(context, physical));
  OK(zeVirtualMemFree(context, range, 3 * PAGE));
}

/* The child reads what the parent wrote, and the parent what the child wrote. */
static void share(pid_t child, int ends[2]) {
  struct ipc shared;
  void *memory;
  if (!child) {
    OK(read(ends[0], &shared, sizeof shared) != sizeof shared);
    if (zeMemOpenIpcHandle(context, device, shared, 0, &memory)) return;
    show(memory), fill(memory, 'c'), finish();
    OK(zeMemCloseIpcHandle(context, memory));
    return;
  }
  OK(zeMemAllocDevice(context, DESC(0x15, 0), PAGE, 64, device, &memory));
  fill(memory, 'p'), finish();
  OK(zeMemGetIpcHandle(context, memory, &shared));
  if (!right) OK(zeMemFree(context, memory));
  OK(write(ends[1], &shared, sizeof shared) != sizeof shared || wait(NULL) != child);
  if (right) show(memory), OK(zeMemFree(context, memory));
}

static uint64_t free_bytes(void) {
  u32 one = 1;
  handle module;
  struct desc *state = DESC(0x1e, 0);
  OK(zesDeviceEnumMemoryModules(device, &one, &module) || zesMemoryGetState(module, state));
  return state->fields[1];
}

int main(int count, char **words) {
  int ends[2];
  right = count > 2;
  pid_t child = strcmp(words[1], "ipc") || pipe(ends) ? -1 : fork();
  start();
  if (child >= 0) share(child, ends);
  else if (!strcmp(words[1], "free-memory")) {
    uint64_t before = free_bytes();
    void *memory;
    OK(zeMemAllocDevice(context, DESC(0x15, 0), 16 * PAGE, 64, device, &memory));
    printf("%d pages", (int)((before - free_bytes()) / PAGE));
    OK(zeMemFree(context, memory));
  } else map_twice(words[1]);
  OK(zeCommandListDestroy(list) || zeContextDestroy(context));
  return 0;
}
