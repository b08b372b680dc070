/* An XPTI subscriber that prints the UR calls of the stream that STREAM names. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define WITH_ARGUMENTS_BEGIN 28

struct call {
  uint32_t id;
  const char *name;
};
typedef void callback(uint16_t, void *, void *, uint64_t, const struct call *);
uint8_t xptiRegisterStream(const char *name);
int xptiRegisterCallback(uint8_t stream, uint16_t type, callback *function);

static void hear(uint16_t type, void *parent, void *event, uint64_t id, const struct call *call) {
  fprintf(stderr, "heard %s\n", call->name);
}

void xptiTraceInit(unsigned major, unsigned minor, const char *version, const char *stream) {
  if (!strcmp(stream, getenv("STREAM")))
    xptiRegisterCallback(xptiRegisterStream(stream), WITH_ARGUMENTS_BEGIN, hear);
}

void xptiTraceFinish(const char *stream) {}
