/* An instruction has met a guarded page: records its bytes, and has it go through the alias. */
#include "watch.h"

#include <asm/prctl.h>
#include <cpuid.h>

#define SITES 4096
#define STEPS_OF_A_LOOP 16
#define DIRECTION_FLAG 0x400
#define REACH_OF_A_SCAN 256

/* The parts of an XSAVE area. */
enum { XMM = 1, YMM_HIGH, OPMASKS = 5, ZMM_HIGH, ZMM_LATER, PARTS };
enum { XMM_OFFSET = 160, PARTS_IN_USE = 512 };
static uint32_t offsets[PARTS];

static struct site {
  const struct board *board;
  const struct plan *plan;
  greg_t instruction, stack_pointer;
  uint64_t address, stride, steps;
  uint32_t stack;
} sites[SITES];

struct fault {
  ucontext_t *context;
  void *address;
  const struct plan *plan; /* Null if the instruction is to be tried again. */
};

void find_registers(void) {
  uint32_t unused;
  for (int part = YMM_HIGH; part < PARTS; part++)
    __get_cpuid_count(0xd, part, &unused, &offsets[part], &unused, &unused);
  offsets[XMM] = XMM_OFFSET;
}

/* A part that is not in use holds zeros, whatever the area has. */
static void load(const ucontext_t *context, int part, size_t number, void *value, size_t size) {
  const uint8_t *area = (const uint8_t *)context->uc_mcontext.fpregs;
  if (area[PARTS_IN_USE] >> part & 1) memcpy(value, area + offsets[part] + number * size, size);
}

static void load_vector(const ucontext_t *context, size_t number, uint8_t bytes[64]) {
  memset(bytes, 0, 64);
  if (number >= 16) return load(context, ZMM_LATER, number - 16, bytes, 64);
  load(context, XMM, number, bytes, 16);
  load(context, YMM_HIGH, number, bytes + 16, 16);
  load(context, ZMM_HIGH, number, bytes + 32, 32);
}

static uint64_t lanes_in_use(const ucontext_t *context, const struct plan *plan) {
  uint64_t lanes = 0;
  uint8_t signs[64];
  if (plan->mask == NO_REGISTER) return ~0ull;
  if (plan->mask >= FIRST_OPMASK) {
    load(context, OPMASKS, plan->mask - FIRST_OPMASK, &lanes, sizeof lanes);
  } else {
    load_vector(context, plan->mask, signs);
    for (int lane = 0; lane < plan->lanes; lane++)
      lanes |= (uint64_t)(signs[(lane + 1) * plan->lane_bytes - 1] >> 7) << lane;
  }
  if (plan->lanes < 64) lanes &= (1ull << plan->lanes) - 1;
  return plan->form == PACKED && ~lanes ? (1ull << __builtin_popcountll(lanes)) - 1 : lanes;
}

static uint64_t address_of(const ucontext_t *context, const struct plan *plan, int lane) {
  const greg_t *registers = context->uc_mcontext.gregs;
  uint64_t base = plan->displacement + (plan->base == NO_REGISTER ? 0 : registers[plan->base]);
  if (plan->form != GATHERED) {
    uint64_t index = plan->index == NO_REGISTER ? 0 : registers[plan->index];
    return base + index * plan->scale + lane * plan->lane_bytes;
  }
  union {
    uint8_t bytes[64];
    int32_t narrow[16];
    int64_t wide[8];
  } indices;
  load_vector(context, plan->index, indices.bytes);
  return base + (plan->index_bytes == 4 ? indices.narrow[lane] : indices.wide[lane]) * plan->scale;
}

/* Code comes and goes, so its bytes are compared. One by one, as its page may end. */
static int is_for(const struct site *site, greg_t instruction) {
  if (site->instruction != instruction || site->board != board) return 0;
  for (int i = 0; i < site->plan->length; i++)
    if (site->plan->original[i] != ((const volatile uint8_t *)instruction)[i]) return 0;
  return 1;
}

/* A backtrace costs more than the fault, so a loop that keeps its stride keeps its stack. */
static uint32_t stack_of(struct site *site, ucontext_t *context, uint64_t address) {
  greg_t stack_pointer = context->uc_mcontext.gregs[REG_RSP];
  int goes_on = site->stack_pointer == stack_pointer && address - site->address == site->stride;
  site->steps = goes_on ? site->steps + 1 : 0;
  site->stride = address - site->address, site->address = address;
  site->stack_pointer = stack_pointer;
  if (site->steps < STEPS_OF_A_LOOP) site->stack = number_of_stack(context);
  return site->stack;
}

/* The C library's scans read whole vectors past the end, so only the first of each counts.
   A comparison has two under way. */
static __thread uint64_t scans[2];

static int continues_a_scan(uint64_t address) {
  for (int i = 0; i < 2; i++)
    if (address - scans[i] + REACH_OF_A_SCAN <= 2 * REACH_OF_A_SCAN) return scans[i] = address, 1;
  scans[1] = scans[0], scans[0] = address;
  return 0;
}

void forget_scans(void) { scans[0] = scans[1] = 0; }

static int is_in_an_arena(uint64_t address) { return alias_of(address) != address; }

static int record_operand(struct site *site, ucontext_t *context) {
  const struct plan *plan = site->plan;
  uint64_t address = address_of(context, plan, 0), lanes = lanes_in_use(context, plan);
  for (int lane = 0; lane < plan->lanes; lane++)
    if (lanes >> lane & 1 && !is_in_an_arena(address_of(context, plan, lane))) return 0;
  if (plan->kind & SCANS && continues_a_scan(address)) return 1;
  uint32_t stack = stack_of(site, context, address), kind = plan->kind & ~SCANS;
  for (int lane = 0, run; lane < plan->lanes; lane += run ? run : 1) {
    for (run = 0; lane + run < plan->lanes && lanes >> (lane + run) & 1;)
      if (run++, plan->form == GATHERED) break;
    uint64_t size = plan->lanes == 1 ? plan->size : run * plan->lane_bytes;
    if (run) record(address_of(context, plan, lane), size, stack, kind);
  }
  return 1;
}

static int is_a_string(const struct plan *plan) {
  return plan->form == MOVES || plan->form == STORES;
}

static uint64_t string_bytes(const greg_t *registers, const struct plan *plan) {
  return plan->size * (plan->kind & REPEATS ? registers[REG_RCX] : 1);
}

static int record_string(struct site *site, ucontext_t *context) {
  const greg_t *registers = context->uc_mcontext.gregs;
  if (registers[REG_EFL] & DIRECTION_FLAG) return 0;
  uint64_t size = string_bytes(registers, site->plan);
  uint32_t stack = stack_of(site, context, registers[REG_RDI]);
  if (site->plan->form == MOVES) record(registers[REG_RSI], size, stack, READS);
  record(registers[REG_RDI], size, stack, WRITES);
  return 1;
}

static void examine(void *given) {
  struct fault *fault = given;
  greg_t instruction = fault->context->uc_mcontext.gregs[REG_RIP];
  struct site *site = &sites[(uint64_t)instruction % SITES];
  if (!is_for(site, instruction)) {
    const struct plan *plan = &board->plans[ask(NEW_INSTRUCTION, instruction, NULL, 0)];
    *site = (struct site){.board = board, .plan = plan, .instruction = instruction};
  }
  if (!is_watching) return;
  const struct plan *plan = site->plan;
  if (plan->form != OPAQUE &&
      (is_a_string(plan) ? record_string : record_operand)(site, fault->context))
    fault->plan = plan;
  else
    ask(OPEN, (uintptr_t)fault->address, NULL, 0);
}

/* The destination of these takes no segment, so they are done here. */
static void do_string(greg_t *registers, const struct plan *plan) {
  uint64_t size = string_bytes(registers, plan);
  char *to = ALIASED(registers[REG_RDI]), *from = ALIASED(registers[REG_RSI]);
  if (plan->form == MOVES) registers[REG_RSI] += size;
  registers[REG_RDI] += size;
  registers[REG_RIP] += plan->length;
  if (plan->kind & REPEATS) registers[REG_RCX] = 0;
  if (plan->form == STORES) {
    memcpy(to, &registers[REG_RAX], plan->size);
    from = to, to += plan->size, size -= plan->size;
  }
  __asm__ volatile("rep movsb" : "+D"(to), "+S"(from), "+c"(size) : : "memory");
}

void on_fault(int number, siginfo_t *details, void *context) {
  static __thread int has_segment, was_retried;
  struct fault fault = {context, details->si_addr, NULL};
  greg_t *registers = fault.context->uc_mcontext.gregs;
  const int fetches = 0x10; /* In the processor's error code. */
  if (details->si_code != SEGV_ACCERR || registers[REG_ERR] & fetches ||
      !is_in_an_arena((uintptr_t)fault.address))
    return pass_on_signal(number, details, context);
  /* Once the watch has stopped, only a fault that was already on its way can be ours. */
  if (!is_watching && was_retried++) return pass_on_signal(number, details, context);
  exclusively(examine, &fault);
  if (!fault.plan) return;
  if (is_a_string(fault.plan)) return do_string(registers, fault.plan);
  if (!has_segment) has_segment = !DIRECT(arch_prctl, ARCH_SET_GS, ALIAS_DISTANCE);
  registers[REG_RIP] = (greg_t)fault.plan->code;
}
