/* Where each command of SYCL's scheduler was submitted.

   A command behind a host task or a host accessor reaches UR later, from another thread or under
   another of the user's lines. SYCL keeps its line only while XPTI traces, which would change what
   the runtime does. So this notes the place at which the scheduler allocates each command, and
   knows the command again by `this`, which `Command::enqueue` holds in a saved register.
   It needs the symbol table of libsycl, which Intel's builds of 2025.3 and 2026 have. */
#include "shim.h"

#include <elf.h>
#include <fcntl.h>
#include <link.h>
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "places.h"

#define MAKERS "_ZN4sycl3_V16detail9Scheduler12GraphBuilder"
#define ENQUEUE "_ZN4sycl3_V16detail7Command7enqueueE"
enum { MAX_MAKERS = 128, BUCKETS = 1 << 14, PAGE = 4096 };
enum { SMALLEST_COMMAND = 256, PIECE_OF_A_DEQUE = 512 };

static struct {
  uintptr_t start, size;
} makers[MAX_MAKERS];
static size_t maker_count;
static uintptr_t enqueue;

static struct submission {
  struct submission *next;
  uintptr_t command;
  size_t size;
  char place[];
} *buckets[BUCKETS];

/* ThreadSanitizer would take a mutex for an order between the program's threads. */
static char is_locked;
static __thread int holds_the_lock;

static void lock(void) {
  holds_the_lock = 1;
  while (__atomic_test_and_set(&is_locked, __ATOMIC_ACQUIRE)) sched_yield();
}

static void unlock(void) {
  __atomic_clear(&is_locked, __ATOMIC_RELEASE);
  holds_the_lock = 0;
}

static struct submission **bucket_of(uintptr_t command) { return &buckets[command / 16 % BUCKETS]; }

static struct submission **link_to(uintptr_t command) {
  struct submission **link = bucket_of(command);
  while (*link && (*link)->command != command) link = &(*link)->next;
  return link;
}

static __attribute__((noinline)) void remember(void *command, uintptr_t maker) {
  uintptr_t place[PLACE_BYTES / sizeof(uintptr_t)], *first = place;
  char *end = (char *)place + take_usual_place((char *)place);
  while (*first != maker && *first != END_OF_ADDRESSES) first++;
  struct submission *made = malloc(sizeof *made + (end - (char *)first));
  if (!made) return;
  made->command = (uintptr_t)command, made->size = end - (char *)first;
  memcpy(made->place, first, made->size);
  lock();
  made->next = *bucket_of(made->command);
  *bucket_of(made->command) = made;
  unlock();
}

static void forget(void *block) {
  if (!__atomic_load_n(bucket_of((uintptr_t)block), __ATOMIC_RELAXED)) return;
  lock();
  struct submission **link = link_to((uintptr_t)block), *found = *link;
  if (found) *link = found->next;
  unlock();
  free(found);
}

static void *(*next_new)(size_t);
static void (*next_delete)(void *), (*next_sized_delete)(void *, size_t);

static void *on_new(size_t size) {
  void *block = next_new(size);
  const uintptr_t caller = (uintptr_t)__builtin_return_address(0);
  if (size < SMALLEST_COMMAND || size == PIECE_OF_A_DEQUE) return block;
  for (size_t i = 0; i < maker_count; i++)
    if (caller - makers[i].start < makers[i].size) return remember(block, caller), block;
  return block;
}

static void on_delete(void *block) { forget(block), next_delete(block); }

static void on_sized_delete(void *block, size_t size) {
  forget(block), next_sized_delete(block, size);
}

int enqueues_a_command(uintptr_t function) { return function && function == enqueue; }

int write_submission(struct writer *out, struct _Unwind_Context *frame) {
  static const int saved_registers[] = {3, 6, 12, 13, 14, 15}; /* As DWARF numbers them. */
  if (holds_the_lock) return 0; /* Then this is in a signal handler of the program's. */
  const struct submission *found = NULL;
  int is_in_doubt = 0;
  lock();
  for (size_t i = 0; i < sizeof saved_registers / sizeof *saved_registers; i++) {
    const struct submission *held = *link_to(_Unwind_GetGR(frame, saved_registers[i]));
    is_in_doubt |= held && found && held != found;
    found = held ? held : found;
  }
  for (size_t i = 0; found && !is_in_doubt && i < found->size; i++) write_byte(out, found->place[i]);
  unlock();
  return found != NULL;
}

/* The rest finds those functions in the runtime's file, and stands in for its imports alone. */

struct runtime {
  const char *path;
  uintptr_t base, sealed_start, sealed_end; /* The loader makes that range read-only. */
};

static void redirect(const struct runtime *sycl, void **slot, const char *name, void *next,
                     void *ours) {
  void *target = *slot, *page = (void *)((uintptr_t)slot & -PAGE);
  const int is_sealed = (uintptr_t)page >= sycl->sealed_start && (uintptr_t)page < sycl->sealed_end;
  /* An import that is bound on its first use would then put itself back. */
  if (!is_sealed && !(target = dlsym(RTLD_DEFAULT, name)))
    target = dlsym(dlopen(sycl->path, RTLD_LAZY | RTLD_NOLOAD), name);
  if (!target || (is_sealed && mprotect(page, PAGE, PROT_READ | PROT_WRITE))) return;
  memcpy(next, &target, sizeof target);
  __atomic_store_n(slot, ours, __ATOMIC_RELEASE);
  if (is_sealed) mprotect(page, PAGE, PROT_READ);
}

static void read_runtime(const struct runtime *sycl, const char *image) {
  const Elf64_Ehdr *header = (const void *)image;
  const Elf64_Shdr *sections = (const void *)(image + header->e_shoff);
  void **new = NULL, **delete = NULL, **sized_delete = NULL;
  uintptr_t enqueuer = 0;
  for (const Elf64_Shdr *section = sections; section < sections + header->e_shnum; section++) {
    const int is_imports = section->sh_type == SHT_RELA;
    if (!is_imports && section->sh_type != SHT_SYMTAB) continue;
    const Elf64_Shdr *table = is_imports ? &sections[section->sh_link] : section;
    const Elf64_Sym *symbols = (const void *)(image + table->sh_offset);
    const Elf64_Rela *imports = (const void *)(image + section->sh_offset);
    for (size_t i = 0; i < section->sh_size / section->sh_entsize; i++) {
      if (is_imports && ELF64_R_TYPE(imports[i].r_info) != R_X86_64_JUMP_SLOT) continue;
      const Elf64_Sym *symbol = &symbols[is_imports ? ELF64_R_SYM(imports[i].r_info) : i];
      const char *name = image + sections[table->sh_link].sh_offset + symbol->st_name;
      if (is_imports) {
        void **slot = (void **)(sycl->base + imports[i].r_offset);
        if (!strcmp(name, "_Znwm")) new = slot;
        if (!strcmp(name, "_ZdlPv")) delete = slot;
        if (!strcmp(name, "_ZdlPvm")) sized_delete = slot;
      } else if (!strncmp(name, ENQUEUE, strlen(ENQUEUE)) && !strchr(name, '.')) {
        enqueuer = sycl->base + symbol->st_value;
      } else if (!strncmp(name, MAKERS, strlen(MAKERS)) && maker_count < MAX_MAKERS) {
        makers[maker_count].start = sycl->base + symbol->st_value;
        makers[maker_count++].size = symbol->st_size;
      }
    }
  }
  if (!enqueuer || !new) return;
  if (delete) redirect(sycl, delete, "_ZdlPv", &next_delete, on_delete);
  if (sized_delete) redirect(sycl, sized_delete, "_ZdlPvm", &next_sized_delete, on_sized_delete);
  if (!delete != !next_delete || !sized_delete != !next_sized_delete) return;
  redirect(sycl, new, "_Znwm", &next_new, on_new);
  enqueue = enqueuer;
}

static int find_runtime(struct dl_phdr_info *library, size_t size, void *state) {
  struct runtime *sycl = state;
  (void)size;
  const char *path = library->dlpi_name;
  if (!strstr(path, "/libsycl.so") && !strstr(path, "/libsycl-preview.so")) return 0;
  sycl->path = path, sycl->base = library->dlpi_addr;
  for (const Elf64_Phdr *part = library->dlpi_phdr, *end = part + library->dlpi_phnum; part < end;
       part++)
    if (part->p_type == PT_GNU_RELRO) {
      sycl->sealed_start = (sycl->base + part->p_vaddr) & -PAGE;
      sycl->sealed_end = (sycl->base + part->p_vaddr + part->p_memsz) & -PAGE;
    }
  return 1;
}

static int count_loads(struct dl_phdr_info *library, size_t size, void *loads) {
  (void)size;
  *(unsigned long long *)loads = library->dlpi_adds;
  return 1;
}

void follow_submissions(void) {
  static unsigned long long loads_seen;
  static char is_found;
  if (__atomic_load_n(&is_found, __ATOMIC_RELAXED)) return;
  unsigned long long loads = 0;
  dl_iterate_phdr(count_loads, &loads);
  if (__atomic_exchange_n(&loads_seen, loads, __ATOMIC_RELAXED) == loads) return;
  struct runtime sycl = {0};
  dl_iterate_phdr(find_runtime, &sycl);
  if (!sycl.path || __atomic_test_and_set(&is_found, __ATOMIC_RELAXED)) return;
  pthread_atfork(lock, unlock, unlock);
  struct stat status;
  int file = open(sycl.path, O_RDONLY | O_CLOEXEC);
  if (file < 0) return;
  char *image = fstat(file, &status) ? MAP_FAILED
                                     : mmap(NULL, status.st_size, PROT_READ, MAP_PRIVATE, file, 0);
  close(file);
  if (image == MAP_FAILED) return;
  read_runtime(&sycl, image);
  munmap(image, status.st_size);
}
