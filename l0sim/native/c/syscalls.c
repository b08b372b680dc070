/* The kernel raises no fault for a guarded page: its call fails, or does less. So a call that is
   given USM is trapped, and made again with the alias. */
#include "watch.h"

#include <aio.h>
#include <limits.h>
#include <link.h>
#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/socket.h>

#define OUR_TRAP 0x10
#define MOVES_NOTHING (-1)

/* Each has the arguments that are pointers, and what it does to the buffer in its second. Only
   those may be looked at: an unused register holds anything. */
#define AT(argument) (1 << (argument))
#define CALL(name, pointers) {SYS_##name, pointers, MOVES_NOTHING}
static const struct call {
  int number, pointers, kind;
} calls[] = {
    {SYS_read, AT(1), WRITES}, {SYS_pread64, AT(1), WRITES},
    {SYS_recvfrom, AT(1) | AT(4) | AT(5), WRITES},
    {SYS_write, AT(1), READS}, {SYS_pwrite64, AT(1), READS}, {SYS_sendto, AT(1) | AT(4), READS},
    CALL(futex, AT(0)), CALL(mprotect, AT(0)), CALL(mlock, AT(0)), CALL(mlock2, AT(0)),
    CALL(munlock, AT(0)), CALL(getrandom, AT(0)), CALL(getcwd, AT(0)), CALL(uname, AT(0)),
    CALL(open, AT(0)), CALL(openat, AT(1)), CALL(access, AT(0)), CALL(unlink, AT(0)),
    CALL(mkdir, AT(0)), CALL(rename, AT(0) | AT(1)), CALL(readlink, AT(0) | AT(1)),
    CALL(stat, AT(0) | AT(1)), CALL(lstat, AT(0) | AT(1)), CALL(fstat, AT(1)),
    CALL(newfstatat, AT(1) | AT(2)), CALL(statx, AT(1) | AT(4)), CALL(getdents64, AT(1)),
    CALL(pipe, AT(0)), CALL(pipe2, AT(0)), CALL(socketpair, AT(3)), CALL(ioctl, AT(2)),
    CALL(bind, AT(1)), CALL(connect, AT(1)), CALL(accept, AT(1) | AT(2)),
    CALL(accept4, AT(1) | AT(2)), CALL(getsockname, AT(1) | AT(2)),
    CALL(getpeername, AT(1) | AT(2)), CALL(getsockopt, AT(3) | AT(4)), CALL(setsockopt, AT(3)),
    CALL(poll, AT(0)), CALL(ppoll, AT(0)), CALL(pselect6, AT(1) | AT(2) | AT(3)),
    CALL(epoll_wait, AT(1)), CALL(epoll_ctl, AT(3)), CALL(nanosleep, AT(0) | AT(1)),
    CALL(clock_nanosleep, AT(2) | AT(3)), CALL(clock_gettime, AT(1)), CALL(getrusage, AT(1)),
    CALL(wait4, AT(1) | AT(3)), CALL(msgsnd, AT(1)), CALL(msgrcv, AT(1)),
    CALL(mq_timedsend, AT(1)), CALL(mq_timedreceive, AT(1) | AT(3)), CALL(sendfile, AT(2)),
};
#define CALLS (sizeof calls / sizeof *calls)

void on_system_call(int number, siginfo_t *details, void *context) {
  const int from_seccomp = 1;
  if (details->si_code != from_seccomp || details->si_errno != OUR_TRAP)
    return pass_on_signal(number, details, context);
  greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
  const int places[] = {REG_RDI, REG_RSI, REG_RDX, REG_R10, REG_R8, REG_R9};
  const struct call *call = calls;
  while (call->number != details->si_syscall) call++;
  /* What a futex makes of these depends on its operation, but a count is in no arena. */
  int pointers = call->number == SYS_futex ? AT(0) | AT(3) | AT(4) : call->pointers;
  if (call->number == SYS_mprotect) stop_watching(PROTECTED), pointers = 0;
  long given[6];
  for (int i = 0; i < 6; i++)
    given[i] = pointers & AT(i) ? (greg_t)alias_of(registers[places[i]]) : registers[places[i]];
  /* Whoever receives the bytes may go on at once, so reading them must be on record by then. */
  void *buffer = (void *)registers[REG_RSI];
  if (call->kind == READS) note_at(context, buffer, given[2], READS);
  long result = direct(call->number, given[0], given[1], given[2], given[3], given[4], given[5]);
  if (call->kind == WRITES && result > 0)
    note_at(context, buffer, result < given[2] ? result : given[2], WRITES);
  registers[REG_RAX] = result;
}

struct filter {
  unsigned short length;
  struct sock_filter steps[BPF_MAXINSNS / 4];
};
#define STEP(filter, code, value, yes, no) \
  (filter->steps[filter->length++] = (struct sock_filter)BPF_JUMP(code, value, yes, no))
#define LOAD(filter, field, half) \
  STEP(filter, BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, field) + 4 * (half), 0, 0)
#define IF(filter, test, value, yes, no) STEP(filter, BPF_JMP | BPF_##test | BPF_K, value, yes, no)
#define RETURN(filter, verdict) STEP(filter, BPF_RET | BPF_K, verdict, 0, 0)

/* A filter outlives `exec`, and the handler does not. So it holds only for calls from where the C
   library is in this process. Each match jumps over the later tests, once their number is known. */
static int match_c_library(struct dl_phdr_info *library, size_t size, void *given) {
  struct filter *filter = given;
  (void)size;
  if (!strstr(library->dlpi_name, "/libc.so") && !strstr(library->dlpi_name, "/libpthread.so"))
    return 0;
  for (const ElfW(Phdr) *part = library->dlpi_phdr; part < library->dlpi_phdr + library->dlpi_phnum;
       part++) {
    if (part->p_type != PT_LOAD || !(part->p_flags & PF_X)) continue;
    uint64_t start = library->dlpi_addr + part->p_vaddr, last = start + part->p_memsz;
    for (uint64_t high = start >> 32; high <= last >> 32; high++) {
      LOAD(filter, instruction_pointer, 1), IF(filter, JEQ, high, 0, 4);
      LOAD(filter, instruction_pointer, 0);
      IF(filter, JGE, high == start >> 32 ? (uint32_t)start : 0, 0, 2);
      IF(filter, JGT, high == last >> 32 ? (uint32_t)last : UINT_MAX, 1, 0);
      IF(filter, JA, 0, 0, 0);
    }
  }
  return 0;
}

int trap_system_calls(uintptr_t arena, size_t size) {
  static struct filter storage;
  struct filter *filter = &storage;
  filter->length = 0;
  LOAD(filter, arch, 0), IF(filter, JEQ, AUDIT_ARCH_X86_64, 1, 0);
  RETURN(filter, SECCOMP_RET_ALLOW);
  dl_iterate_phdr(match_c_library, filter);
  for (int i = 0; i < filter->length; i++)
    if (filter->steps[i].code == (BPF_JMP | BPF_JA)) filter->steps[i].k = filter->length - i;
  RETURN(filter, SECCOMP_RET_ALLOW);
  LOAD(filter, nr, 0);
  for (const struct call *call = calls; call < calls + CALLS; call++) {
    IF(filter, JEQ, call->number, 0, 4 * __builtin_popcount(call->pointers) + 1);
    for (int i = 0; i < 6; i++) {
      if (!(call->pointers & AT(i))) continue;
      LOAD(filter, args, 2 * i + 1);
      IF(filter, JGE, arena >> 32, 0, 2), IF(filter, JGE, (arena + size) >> 32, 1, 0);
      RETURN(filter, SECCOMP_RET_TRAP | OUR_TRAP);
    }
    RETURN(filter, SECCOMP_RET_ALLOW);
  }
  RETURN(filter, SECCOMP_RET_ALLOW);
  struct sock_fprog program = {filter->length, filter->steps};
  const int flags = SECCOMP_FILTER_FLAG_TSYNC | SECCOMP_FILTER_FLAG_SPEC_ALLOW;
  return !DIRECT(seccomp, SECCOMP_SET_MODE_FILTER, flags, &program) ||
         (!DIRECT(prctl, PR_SET_NO_NEW_PRIVS, 1) &&
          !DIRECT(seccomp, SECCOMP_SET_MODE_FILTER, flags, &program));
}

/* A filter cannot follow a pointer, so the calls that take lists of buffers are wrapped. */

static size_t room_for(const struct iovec *parts, size_t count) {
  for (size_t i = 0; board && parts && count <= IOV_MAX && i < count; i++)
    if (ALIASED(parts) != parts || ALIASED(parts[i].iov_base) != parts[i].iov_base) return count;
  return 0;
}

static struct iovec *aliased_parts(const struct iovec *parts, struct iovec *copy, size_t room) {
  for (size_t i = 0; i < room; i++)
    copy[i] = (struct iovec){ALIASED(parts[i].iov_base), parts[i].iov_len};
  return room ? copy : (struct iovec *)parts;
}

static void note_parts(const struct iovec *parts, size_t count, size_t bytes, uint32_t kind) {
  for (size_t i = 0, size; i < count; i++, bytes -= size)
    note(parts[i].iov_base, size = bytes < parts[i].iov_len ? bytes : parts[i].iov_len, kind);
}

#define WITH_ALIASES(parts, count, kind, call)                 \
  size_t room = room_for(parts, count);                        \
  struct iovec copy[room + 1];                                 \
  struct iovec *aliased = aliased_parts(parts, copy, room);    \
  if (kind == READS) note_parts(parts, room, SIZE_MAX, READS); \
  ssize_t result = call;                                       \
  if (kind == WRITES && result > 0) note_parts(parts, room, result, WRITES)

ssize_t write_parts(__typeof__(writev) *next, int file, const struct iovec *parts, int count) {
  WITH_ALIASES(parts, count, READS, next(file, aliased, count));
  return result;
}

/* A function with fewer arguments ignores the rest. */
#define TAKES_PARTS(name, kind)                                                                  \
  IN_FRONT_OF(name, ssize_t, (int file, const struct iovec *parts, int count, long a, long b), { \
    WITH_ALIASES(parts, count, kind, next(file, aliased, count, a, b));                          \
    return result;                                                                               \
  })
TAKES_PARTS(readv, WRITES)
TAKES_PARTS(preadv, WRITES)
TAKES_PARTS(preadv2, WRITES)
TAKES_PARTS(preadv64, WRITES)
TAKES_PARTS(preadv64v2, WRITES)
TAKES_PARTS(pwritev, READS)
TAKES_PARTS(pwritev2, READS)
TAKES_PARTS(pwritev64, READS)
TAKES_PARTS(pwritev64v2, READS)

#define TAKES_A_MESSAGE(name, kind)                                                   \
  IN_FRONT_OF(name, ssize_t, (int file, struct msghdr *given, int flags), {           \
    if (!board || !given) return next(file, given, flags);                            \
    struct msghdr message = *given;                                                   \
    message.msg_name = ALIASED(message.msg_name);                                     \
    message.msg_control = ALIASED(message.msg_control);                               \
    WITH_ALIASES(given->msg_iov, given->msg_iovlen, kind,                             \
                 (message.msg_iov = aliased, next(file, &message, flags)));           \
    if (kind == WRITES && result >= 0) {                                              \
      given->msg_namelen = message.msg_namelen, given->msg_flags = message.msg_flags; \
      given->msg_controllen = message.msg_controllen;                                 \
    }                                                                                 \
    return result;                                                                    \
  })
TAKES_A_MESSAGE(sendmsg, READS)
TAKES_A_MESSAGE(recvmsg, WRITES)

/* These are rare, and have lists of lists or memory that the kernel keeps. */
#define STOPS_IF(name, has_usm, parameters, ...)                  \
  IN_FRONT_OF(name, long, parameters, {                           \
    if (is_watching && (has_usm)) stop_watching(UNFOLLOWED_CALL); \
    return next(__VA_ARGS__);                                     \
  })

static int any_has_usm(const struct mmsghdr *messages, unsigned count) {
  for (unsigned i = 0; messages && i < count; i++)
    if (room_for(messages[i].msg_hdr.msg_iov, messages[i].msg_hdr.msg_iovlen)) return 1;
  return ALIASED(messages) != messages;
}

STOPS_IF(sendmmsg, any_has_usm(b, c), (int a, void *b, unsigned c, int d), a, b, c, d)
STOPS_IF(recvmmsg, any_has_usm(b, c), (int a, void *b, unsigned c, int d, void *e), a, b, c, d, e)
STOPS_IF(vmsplice, room_for(b, c), (int a, void *b, size_t c, unsigned d), a, b, c, d)
#define CROSSES_PROCESSES(name)                    \
  STOPS_IF(name, room_for(b, c) || room_for(d, e), \
           (int a, void *b, long c, void *d, long e, long f), a, b, c, d, e, f)
CROSSES_PROCESSES(process_vm_readv)
CROSSES_PROCESSES(process_vm_writev)

/* The C library does these on threads with all signals blocked, which a trap would kill. A request
   has the alias from its start until its result is taken. */
static void lend_alias(struct aiocb *request, int operation) {
  void *buffer = (void *)request->aio_buf;
  if (ALIASED(request) != request) stop_watching(UNFOLLOWED_CALL);
  if (operation == LIO_NOP || ALIASED(buffer) == buffer) return;
  note(buffer, request->aio_nbytes, operation == LIO_READ ? WRITES : READS);
  request->aio_buf = ALIASED(buffer);
}

#define ASYNCHRONOUS(bits)                                                                        \
  IN_FRONT_OF(aio_read##bits, int, (struct aiocb *a), return lend_alias(a, LIO_READ), next(a);)   \
  IN_FRONT_OF(aio_write##bits, int, (struct aiocb *a), return lend_alias(a, LIO_WRITE), next(a);) \
  IN_FRONT_OF(lio_listio##bits, int, (int mode, struct aiocb **list, int count, void *event), {   \
    for (int i = 0; i < count; i++)                                                               \
      if (list[i]) lend_alias(list[i], list[i]->aio_lio_opcode);                                  \
    return next(mode, list, count, event);                                                        \
  })                                                                                              \
  IN_FRONT_OF(aio_return##bits, ssize_t, (struct aiocb *request), {                               \
    uintptr_t original = (uintptr_t)request->aio_buf - ALIAS_DISTANCE;                            \
    if (alias_of(original) != original) request->aio_buf = (void *)original;                      \
    return next(request);                                                                         \
  })
ASYNCHRONOUS()
ASYNCHRONOUS(64)
