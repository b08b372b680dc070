/* The driver's compiler for OpenCL C, as far as SYCL uses it. */
#include "shim.h"

#include <link.h>
#include <stdbool.h>
#include <stdlib.h>

#define OUT_OF_MEMORY (-6)

struct outputs {
  char *data[2], *names[2];
  uint64_t sizes[2];
};

/* Both give way to a real library that the program is linked with, as the `ocloc` command is. */
EXPORT int oclocInvoke(uint32_t count, char **words, uint32_t sources, char **texts,
                       uint64_t *lengths, void *a, uint32_t b, void *c, void *d, void *e,
                       uint32_t *outputs, char ***data, uint64_t **sizes, char ***names) {
  NEXT(oclocInvoke);
  if (next)
    return next(count, words, sources, texts, lengths, a, b, c, d, e, outputs, data, sizes, names);
  if (!outputs) return forward(OCLOC, (uint64_t[SLOTS]){count, (uintptr_t)words}, SLOTS);
  struct outputs *made = calloc(1, sizeof *made);
  *outputs = 0;
  if (!made) return OUT_OF_MEMORY;
  const uint64_t command[SLOTS] = {count, (uintptr_t)words, sources ? (uintptr_t)*texts : 0,
                                   sources ? *lengths : 0, (uintptr_t)made->sizes};
  int status = forward(OCLOC, command, SLOTS);
  made->names[0] = "main.spv", made->names[1] = "stdout.log";
  for (int i = 0; i < 2; i++) made->data[i] = calloc(made->sizes[i] + 1, 1);
  *data = made->data, *sizes = made->sizes, *names = made->names;
  const uint64_t rooms[SLOTS] = {command[4], (uintptr_t)made->data[0], (uintptr_t)made->data[1]};
  forward(OCLOC_OUTPUTS, rooms, SLOTS);
  if (!made->data[0] || !made->data[1]) return OUT_OF_MEMORY;
  *outputs = 2;
  return status;
}

EXPORT int oclocFreeOutput(uint32_t *outputs, char ***data, uint64_t **sizes, char ***names) {
  NEXT(oclocFreeOutput);
  if (next) return next(outputs, data, sizes, names);
  if (*data) free((*data)[0]), free((*data)[1]), free(*data);
  return 0;
}

static int find_sycl(struct dl_phdr_info *library, size_t size, void *path) {
  (void)size;
  *(const char **)path = library->dlpi_name;
  return strstr(library->dlpi_name, "/libsycl") != NULL;
}

/* oneMKL asks `device::ext_oneapi_can_compile` about OpenCL C, and SYCL says no even where it can.
   oneMKL then wants an OpenCL GPU to build its FFT on. So it, and only it, is told yes. */
#define CAN_COMPILE \
  "_ZN4sycl3_V16device22ext_oneapi_can_compileENS0_3ext6oneapi12experimental15source_languageE"
#define OPENCL_C 0

EXPORT bool can_compile(void *device, int language) __asm__(CAN_COMPILE);
bool can_compile(void *device, int language) {
  if (language == OPENCL_C && is_called_by(__builtin_return_address(0), ONEMKL)) return true;
  /* Python loads SYCL privately, where RTLD_NEXT does not look. */
  const char *path;
  void *sycl = dl_iterate_phdr(find_sycl, &path) ? dlopen(path, RTLD_LAZY | RTLD_NOLOAD) : NULL;
  __typeof__(can_compile) *next = dlsym(sycl ? sycl : RTLD_NEXT, CAN_COMPILE);
  return next && next(device, language);
}
