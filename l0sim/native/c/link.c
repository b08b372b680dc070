/* The link to the l0sim process. Each thread has a socket of its own, so that one may block. */
#include "shim.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <unistd.h>

#include "mailbox.h"
#include "places.h"

struct request {
  uint64_t function, thread, mailbox, count;
  uint64_t slots[MOST_SLOTS + PLACE_BYTES / 8]; /* The place follows the last. */
};
_Static_assert(sizeof(struct request) <= sizeof((struct mailbox *)0)->request, "it must fit");

struct room {
  uint64_t host_bytes, device_bytes, first_address, step, tries;
};

static struct sockaddr_un address = {.sun_family = AF_UNIX};
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_key_t closer;
static int control = -1; /* The process's own socket, on which host functions arrive. */
static int has_worker;
static __thread int own = -1;
static __thread int own_id;
static struct mailbox *mailboxes;
static int mailboxes_taken;
static __thread int own_mailbox; /* 0 is none. */
__thread int is_worker;

static void close_own(void *unused) {
  (void)unused;
  syscall(SYS_close, own);
  own = -1;
}

/* As with a real driver, a forked child cannot use its parent's handles. It starts afresh. */
static void forget_parent(void) {
  if (own >= 0) close(own);
  if (control >= 0) close(control);
  own = control = -1;
  if (mailboxes) munmap(mailboxes, MAILBOXES * sizeof *mailboxes);
  mailboxes = NULL;
  has_worker = mailboxes_taken = own_mailbox = 0;
  pthread_mutex_init(&lock, NULL);
}

/* It was registered first, and so runs after every destructor. A process that ends in any other
   way has had no chance to release what it holds. */
static void say_goodbye(int status, void *unused) {
  (void)unused;
  if (control >= 0) forward(GOODBYE, &(uint64_t){status}, 1);
}

__attribute__((constructor)) static void prepare(void) {
  const char *path = getenv(SOCKET_VARIABLE);
  if (path) strncpy(address.sun_path, path, sizeof address.sun_path - 1);
  pthread_key_create(&closer, close_own);
  pthread_atfork(NULL, NULL, forget_parent);
  on_exit(say_goodbye, NULL);
}

/* These go straight to the kernel. ThreadSanitizer would take the C library's functions for an
   order between the threads that call them. */
static int dial(void) {
  int link = syscall(SYS_socket, AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);
  if (link < 0 || !TEMP_FAILURE_RETRY(syscall(SYS_connect, link, &address, sizeof address)))
    return link;
  syscall(SYS_close, link);
  return -1;
}

static int put(int link, const void *data, size_t size) {
  return TEMP_FAILURE_RETRY(syscall(SYS_sendto, link, data, size, MSG_NOSIGNAL, NULL, 0)) ==
         (ssize_t)size;
}

static ssize_t receive(int link, void *data, size_t room) {
  return TEMP_FAILURE_RETRY(syscall(SYS_recvfrom, link, data, room, 0, NULL, NULL));
}

static int get(int link, void *data, size_t size) {
  return receive(link, data, size) == (ssize_t)size;
}

void tell(uint64_t what, uint64_t number, const void *data, size_t size) {
  struct {
    uint64_t what, thread, number;
    char data[TOLD_BYTES];
  } news = {what, syscall(SYS_gettid), number, ""};
  int saved = errno, link = address.sun_path[0] ? dial() : -1;
  if (size > TOLD_BYTES) size = TOLD_BYTES;
  memcpy(news.data, data, size);
  if (link >= 0 && put(link, &news, sizeof news - TOLD_BYTES + size)) receive(link, &what, 8);
  if (link >= 0) syscall(SYS_close, link);
  errno = saved;
}

static char *reserve_addresses(const struct room *room) {
  size_t size = room->host_bytes + room->device_bytes;
  for (uintptr_t tries = 1, wanted = room->first_address;; tries++, wanted += room->step) {
    int unbacked = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;
    char *start = mmap((void *)wanted, size, PROT_NONE, unbacked, -1, 0);
    if (start == (char *)wanted || start == MAP_FAILED || tries == room->tries) return start;
    munmap(start, size);
  }
}

static int map_mailboxes(int file) {
  const size_t size = MAILBOXES * sizeof *mailboxes;
  void *start = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  if (start == MAP_FAILED) return 0;
  if (mailboxes) munmap(mailboxes, size); /* Of an introduction that failed. */
  mailboxes = start;
  return !ftruncate(file, size);
}

/* Lets l0sim into this process's memory, and into the arena that holds host and shared USM. The
   range of device memory has no access, so a host that touches it crashes, as it would for real. */
static int introduce(void) {
  int files[] = {open("/proc/self/mem", O_RDWR | O_CLOEXEC), memfd_create("usm", MFD_CLOEXEC),
                 memfd_create("mailboxes", MFD_CLOEXEC)};
  const struct room wide = WIDE_ROOM, narrow = NARROW_ROOM;
  const int is_narrow = dlsym(RTLD_DEFAULT, THREAD_SANITIZER) != NULL;
  const struct room *room = is_narrow ? &narrow : &wide;
  char *arena = MAP_FAILED;
  int link = -1, shared = MAP_SHARED | MAP_FIXED | MAP_NORESERVE;
  if (files[0] >= 0 && files[1] >= 0 && files[2] >= 0 && !ftruncate(files[1], room->host_bytes) &&
      map_mailboxes(files[2]))
    arena = reserve_addresses(room);
  int ready = arena != MAP_FAILED &&
              mmap(arena, room->host_bytes, PROT_READ | PROT_WRITE, shared, files[1], 0) == arena;
  uint64_t hello[] = {HELLO, ready ? 0 : errno, (uintptr_t)arena, (uintptr_t)l0sim_entries,
                      is_narrow, files[1]};
  if (ready) madvise(arena, room->host_bytes, MADV_DONTDUMP);

  union {
    struct cmsghdr header;
    char bytes[CMSG_SPACE(sizeof files)];
  } rights = {{.cmsg_len = CMSG_LEN(sizeof files), .cmsg_level = SOL_SOCKET,
               .cmsg_type = SCM_RIGHTS}};
  memcpy(CMSG_DATA(&rights.header), files, sizeof files);
  struct iovec text = {hello, sizeof hello};
  struct msghdr message = {.msg_iov = &text, .msg_iovlen = 1};
  if (ready) message.msg_control = &rights, message.msg_controllen = sizeof rights;
  uint64_t welcome;
  link = dial();
  if (link < 0 || TEMP_FAILURE_RETRY(syscall(SYS_sendmsg, link, &message, MSG_NOSIGNAL)) < 0 ||
      !get(link, &welcome, sizeof welcome)) {
    if (link >= 0) syscall(SYS_close, link);
    link = -1;
    if (arena != MAP_FAILED) munmap(arena, room->host_bytes + room->device_bytes);
  }
  close(files[0]), close(files[2]);
  if (link < 0) close(files[1]); /* Else it stays, as the descriptor that an IPC handle has. */
  return link;
}

static void *run_host_functions(void *unused) {
  sigset_t all;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, NULL);
  is_worker = 1;
  struct {
    void (*function)(void *);
    void *data;
  } task;
  while (get(control, &task, sizeof task)) {
    run_host_function(task.function, task.data);
    put(control, &task, sizeof task);
  }
  return unused;
}

static void join(uint64_t function) {
  own_id = syscall(SYS_gettid);
  pthread_mutex_lock(&lock);
  int is_first = control < 0;
  if (is_first) control = introduce();
  if (control >= 0 && own < 0 && (own = dial()) >= 0) {
    pthread_setspecific(closer, &closer);
    own_mailbox = mailboxes_taken + 1 < MAILBOXES ? ++mailboxes_taken : 0;
  }
  if (control >= 0 && function == HOST_FUNCTION && !has_worker)
    has_worker = start_own_thread(run_host_functions, WORKER_NAME);
  pthread_mutex_unlock(&lock);
  if (is_first && control >= 0) watch_signals();
  /* This gives the shim that name in this process alone, for when SYCL opens it. */
  if (is_first) dlopen("libocloc.so", RTLD_LAZY);
}

static void show(const char *window) {
  uint64_t numbers[4];
  memcpy(numbers, window, sizeof numbers);
  int file = open(window + sizeof numbers, O_RDWR | O_CLOEXEC);
  mmap((void *)numbers[0], numbers[1], numbers[3], MAP_SHARED | MAP_FIXED, file, numbers[2]);
  close(file);
}

static void lend(const char *notice) {
  int *destination;
  memcpy(&destination, notice, sizeof destination);
  *destination = open(notice + sizeof destination, O_RDONLY | O_CLOEXEC);
}

/* A driver prints what kernels have printed through the process's own streams, and aborts it
   after a failed assertion. This is not inlined, to keep its buffer off the stack of each call. */
static __attribute__((noinline)) int take_notice(void) {
  char notice[NOTICE_BYTES];
  ssize_t size = receive(own, notice, sizeof notice);
  if (size < 1) return 0;
  if (notice[0] == ABORT) abort();
  if (notice[0] == WINDOW) return show(notice + 1), 1;
  if (notice[0] == WATCH) return start_watching(notice + 1), 1;
  if (notice[0] == DESCRIPTOR) return lend(notice + 1), 1;
  FILE *stream = notice[0] == STDOUT_FILENO ? stdout : stderr;
  fwrite(notice + 1, 1, size - 1, stream);
  fflush(stream);
  return 1;
}

/* Returns whether the result is there. Else l0sim will send it. */
static __attribute__((noinline)) int await_answer(struct mailbox *box) {
  for (const uint64_t until = ticks() + MOMENT; state_of(box) == ASKED; yield())
    if (ticks() > until && change_state(box, ASKED, ASKED_AND_ASLEEP)) return 0;
  note_delay(box);
  return 1;
}

static int post(struct mailbox *box, const struct request *request, size_t size) {
  if (state_of(box) != INVITING) return 0;
  memcpy(box->request, request, box->size = size);
  box->posted_at = ticks();
  return change_state(box, INVITING, ASKED);
}

static int exchange(const struct request *request, size_t size, uint64_t *result) {
  struct mailbox *box = &mailboxes[request->mailbox];
  const int is_posted = request->mailbox && post(box, request, size);
  if (!is_posted && !put(own, request, size)) return 0;
  if (is_posted && await_answer(box)) *result = box->result;
  else if (!get(own, result, sizeof *result)) return 0;
  while (*result == NOTICE)
    if (!take_notice() || !get(own, result, sizeof *result)) return 0;
  return 1;
}

uint64_t forward(uint64_t function, const uint64_t *slots, size_t count) {
  if (!address.sun_path[0]) return UNINITIALIZED;
  /* l0sim is waiting for the host function to return, and Level Zero forbids calls from one. */
  if (is_worker) return UNSUPPORTED_FEATURE;
  int saved = errno;
  if (own < 0 || function == HOST_FUNCTION) join(function);
  /* This puts the caller's registers on the stack, where l0sim can see a loop's count change. */
  __builtin_unwind_init();
  struct request request;
  request.function = function, request.thread = own_id, request.count = count;
  memcpy(request.slots, slots, count * sizeof *slots);
  char *place = (char *)(request.slots + count);
  size_t size = place + take_usual_place(place) - (char *)&request;
  uint64_t result, began_ns = is_a_timed_wait(function) ? real_ns() : 0;
  /* A call from a signal handler must not find it. */
  request.mailbox = own_mailbox, own_mailbox = 0;
  if (own < 0) result = UNINITIALIZED;
  else if (!exchange(&request, size, &result)) result = DEVICE_LOST;
  own_mailbox = request.mailbox;
  obey_orders();
  sit_out(result, began_ns, began_ns ? slots[1] : 0);
  errno = saved;
  return result;
}
