/* Has UR's loader name the parameters of a function, so that no release or build is assumed. */
#include "shim.h"

#include <fcntl.h>
#include <link.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define PRINTER "urPrintFunctionParams"
/* What that calls, and all that is left of it where SYCL links the loader statically. */
#define STREAM_PRINTER "_ZN2ur6extras19printFunctionParamsERSo13ur_function_tPKv"
#define OPEN_STREAM "_ZNSt10ostrstreamC1EPciSt13_Ios_Openmode"
#define CLOSE_STREAM "_ZNSt10ostrstreamD1Ev"
#define FOR_OUTPUT 16
#define MAX_PARAMETERS 64

static void *exported(const char *path, const char *name) {
  void *library = dlopen(path[0] ? path : NULL, RTLD_LAZY | RTLD_NOLOAD);
  void *function = library ? dlsym(library, name) : NULL;
  if (library) dlclose(library);
  return function;
}

static uint64_t value_in(const char *image, size_t size, const char *name) {
  const Elf64_Ehdr *header = (const void *)image;
  if (header->e_shoff + header->e_shnum * sizeof(Elf64_Shdr) > size) return 0;
  const Elf64_Shdr *sections = (const void *)(image + header->e_shoff);
  for (const Elf64_Shdr *table = sections; table < sections + header->e_shnum; table++) {
    if (table->sh_type != SHT_SYMTAB) continue;
    const Elf64_Sym *symbols = (const void *)(image + table->sh_offset);
    const char *names = image + sections[table->sh_link].sh_offset;
    for (size_t index = 0; index < table->sh_size / sizeof *symbols; index++)
      if (!strcmp(names + symbols[index].st_name, name)) return symbols[index].st_value;
  }
  return 0;
}

static void *unexported(const struct link_map *module, const char *name) {
  int file = open(module->l_name[0] ? module->l_name : "/proc/self/exe", O_RDONLY | O_CLOEXEC);
  struct stat status;
  if (file < 0) return NULL;
  size_t size = fstat(file, &status) ? 0 : status.st_size;
  char *image = mmap(NULL, size, PROT_READ, MAP_PRIVATE, file, 0);
  close(file);
  if (image == MAP_FAILED) return NULL;
  uint64_t value = value_in(image, size, name);
  munmap(image, size);
  return value ? (void *)(module->l_addr + value) : NULL;
}

void print_form(uint32_t id, const char *name, char *text, size_t room) {
  static const uint64_t null[MAX_PARAMETERS];
  const void *arguments[MAX_PARAMETERS];
  for (int index = 0; index < MAX_PARAMETERS; index++) arguments[index] = null;

  Dl_info unused;
  struct link_map *module;
  if (!dladdr1(name, &unused, (void **)&module, RTLD_DL_LINKMAP)) return;
  void (*print)(uint32_t, const void *, char *, size_t, size_t *) =
      exported(module->l_name, PRINTER);
  if (print) {
    print(id, arguments, text, room, NULL);
    return;
  }
  void (*print_to)(void *, uint32_t, const void *) = unexported(module, STREAM_PRINTER);
  void (*open_stream)(void *, char *, int, int) = exported(module->l_name, OPEN_STREAM);
  void (*close_stream)(void *) = exported(module->l_name, CLOSE_STREAM);
  if (!(print_to && open_stream && close_stream)) return;
  max_align_t stream[64];
  open_stream(stream, text, room, FOR_OUTPUT);
  print_to(stream, id, arguments);
  close_stream(stream);
}
