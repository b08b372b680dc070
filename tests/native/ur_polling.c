/* Polls a discard queue of UR 2026 until it is empty. With an argument, its fill has an event. */
#include <dlfcn.h>
#include <stddef.h>

typedef int function(void *, ...);
#define UR(name, first, ...) \
  ((function *)dlsym(loader, "ur" #name))((void *)(first), ##__VA_ARGS__)

enum { GPU = 3, QUEUE_PROPERTIES = 14, DISCARD_EVENTS = 16, IMMEDIATE = 256, EMPTY = 6 };

int main(int count, char **words) {
  (void)words;
  void *loader = dlopen("libur_loader.so.0", RTLD_LAZY);
  void *adapter, *platform, *device, *context, *queue, *memory, *event = NULL;
  struct {
    int type;
    void *next;
    int flags;
  } properties = {QUEUE_PROPERTIES, NULL, DISCARD_EVENTS | IMMEDIATE};
  const size_t one = 1, size = 64;
  UR(LoaderInit, 0, NULL);
  UR(AdapterGet, 1, &adapter, NULL);
  UR(PlatformGet, adapter, 1, &platform, NULL);
  UR(DeviceGet, platform, GPU, 1, &device, NULL);
  UR(ContextCreate, 1, &device, NULL, &context);
  UR(QueueCreate, context, device, &properties, &queue);
  UR(USMDeviceAlloc, context, device, NULL, NULL, size, &memory);
  UR(EnqueueUSMFill, queue, memory, one, "7", size, 0, NULL, count > 1 ? &event : NULL);
  function *ask = (function *)dlsym(loader, "urQueueGetInfo");
  for (char is_empty = 0; !is_empty;) ask(queue, EMPTY, one, &is_empty, NULL);
  UR(QueueFinish, queue);
  if (event) UR(EventRelease, event);
  UR(QueueRelease, queue);
  UR(USMFree, context, memory);
  return UR(ContextRelease, context);
}
