/* The line of the SYCL call that this thread is in. The compiler passes it as a default argument,
   and the runtime keeps it for the thread, so it needs no debug information. */
#include "shim.h"

#include "places.h"

struct code_location {
  const char *file, *function; /* NDEBUG leaves the file out. */
  uint32_t line;
};

/* The default constructor and `query` of `sycl::detail::tls_code_loc_t`, which change nothing. */
WEAK void open_slot(void *self) __asm__("_ZN4sycl3_V16detail14tls_code_loc_tC1Ev");
WEAK const struct code_location *query_slot(void *self) __asm__(
    "_ZN4sycl3_V16detail14tls_code_loc_t5queryEv");

void write_sycl_line(struct writer *out) {
  void *self[8];
  if (!open_slot || !query_slot) return;
  open_slot(self);
  const struct code_location *slot = query_slot(self);
  if (!slot->file || !slot->function || !slot->line) return;
  begin_line(out, 'S', slot->line);
  write_text(out, slot->function);
  write_text(out, slot->file);
}
