/* Someone's own build: Intel's, with a urQueueFlush that fails as $FAULT says. */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

int urQueueFinish(void *queue);

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static volatile int forever = 1, flushes;

static int is(const char *fault) { return getenv("FAULT") && !strcmp(getenv("FAULT"), fault); }

static int recurse(int depth) { return forever ? recurse(depth + 1) + forever : depth; }

static int use_a_block(void) {
  volatile int *volatile block = calloc(1, sizeof *block);
  if (is("freed")) free((void *)block);
  int value = *block; /* freed */
  free((void *)block);
  return value;
}

int flush(void *queue) {
  if (is("abort")) abort(); /* abort */
  if (is("overflow")) recurse(0);
  if (is("exit")) _Exit(7);
  while (is("spin") && forever) continue;
  if (is("lock")) pthread_mutex_lock(&mutex); /* lock */
  if (is("nap")) sleep(1);
  if (is("compute"))
    for (clock_t end = clock() + CLOCKS_PER_SEC; clock() < end;) continue;
  if (is("race")) flushes++, urQueueFinish(queue), flushes++; /* race */
  return use_a_block();
}
