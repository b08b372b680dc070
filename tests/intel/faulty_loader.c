/* Someone's own build: Intel's loader, with a urQueueFlush that fails as $FAULT says. */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static volatile int forever = 1;

static int is(const char *fault) { return getenv("FAULT") && !strcmp(getenv("FAULT"), fault); }

static int recurse(int depth) { return forever ? recurse(depth + 1) + forever : depth; }

int urQueueFlush(void *queue) {
  (void)queue;
  if (is("abort")) abort();
  if (is("overflow")) recurse(0);
  if (is("exit")) _Exit(7);
  while (is("spin") && forever) continue;
  if (is("lock")) pthread_mutex_lock(&mutex);
  return 0;
}
