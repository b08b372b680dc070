/* The program's own accesses to USM. Each story is a function, named by the first argument. With
   a second argument it is correct, and else it races on each line that says so. */
#define _GNU_SOURCE
#include <aio.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <immintrin.h>
#include <linux/futex.h>
#include <pthread.h>
#include <semaphore.h>
#include <setjmp.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

typedef void *handle;
typedef uint32_t u32;
struct desc {
  u32 type;
  void *next;
  u32 fields[6];
};
#define DESC(type, ...) (&(struct desc){type, NULL, {__VA_ARGS__}})
#define CHECK(holds) ((holds) ? (void)0 : (fprintf(stderr, "failed: %s\n", #holds), exit(3)))
#define OK(call) CHECK(!(call))

int zeInit(u32), zeDriverGet(u32 *, handle *), zeDeviceGet(handle, u32 *, handle *),
    zeContextCreate(handle, struct desc *, handle *), zeContextDestroy(handle),
    zeCommandListCreateImmediate(handle, handle, struct desc *, handle *),
    zeCommandListDestroy(handle), zeCommandListHostSynchronize(handle, uint64_t),
    zeEventPoolCreate(handle, struct desc *, u32, handle *, handle *), zeEventPoolDestroy(handle),
    zeEventCreate(handle, struct desc *, handle *), zeEventDestroy(handle),
    zeEventHostSignal(handle), zeEventQueryStatus(handle),
    zeMemAllocHost(handle, struct desc *, size_t, size_t, void *), zeMemFree(handle, void *),
    zeCommandListAppendMemoryFill(handle, void *, void *, size_t, size_t, handle, u32, handle *),
    zeCommandListAppendMemoryCopy(handle, void *, void *, size_t, handle, u32, handle *),
    zeCommandListAppendBarrier(handle, handle, u32, handle *),
    zeCommandListAppendHostFunction(handle, void (*)(void *), void *, void *, handle, u32,
                                    handle *);

enum { PAGE = 4096, HALF = 16 << 20, BUSY = 256, BUSY_BYTES = 64 };
static handle context, device, pool, lists[2], events[2];
static char *usm, *busy;
static int right;
static volatile long sink;
static volatile size_t eight = 8; /* So that the compiler really calls the C library. */

static void finish(int list) { OK(zeCommandListHostSynchronize(lists[list], UINT64_MAX)); }

static void fill(int list, void *start, size_t size, handle signal) {
  OK(zeCommandListAppendMemoryFill(lists[list], start, "d", 1, size, signal, 0, NULL));
}

static void copy(int list, void *to, void *from, size_t size) {
  OK(zeCommandListAppendMemoryCopy(lists[list], to, from, size, NULL, 0, NULL));
}

/* The first page is guarded from here on, and only the bytes at `busy` are the device's. */
static void occupy(void) { fill(0, busy, BUSY_BYTES, NULL); }

/* Where a story touches: the device's bytes, or in its twin their neighbours. */
static char *target(void) { return right ? busy + BUSY_BYTES : busy; }

void read_before_the_wait(void) {
  occupy();
  sink = usm[0] + busy[-1] + busy[BUSY_BYTES];
  if (right) finish(0);
  sink = busy[BUSY_BYTES - 1]; // races
}

void read_after_a_lucky_end(void) {
  occupy();
  fill(1, usm + HALF, HALF, NULL), finish(1);
  if (right) finish(0);
  sink = *busy; // races
}

void poll_the_wrong_event(void) {
  fill(0, busy, BUSY_BYTES, events[0]), fill(1, usm + PAGE, PAGE, events[1]);
  while (zeEventQueryStatus(events[right ? 0 : 1])) continue;
  sink = *busy; // races
}

void refill_a_source(void) {
  copy(0, usm + HALF, usm, PAGE);
  sink = usm[7];
  if (right) finish(0);
  usm[7] = 1; // races
}

void write_before_a_signal(void) {
  OK(zeCommandListAppendMemoryCopy(lists[0], usm + HALF, usm, PAGE, NULL, 1, events));
  if (!right) OK(zeEventHostSignal(events[0]));
  usm[7] = 1; // races
  if (right) OK(zeEventHostSignal(events[0]));
}

void cross_into_a_page(void) {
  fill(0, usm + PAGE + 4 * right, 8, NULL);
  sink = *(volatile long *)(usm + PAGE - 4); // races
}

void use_each_kind_of_instruction(void) {
  char *at = target(), own[BUSY_BYTES], *to = own, *from = at;
  size_t count = BUSY_BYTES;
  occupy();
  CHECK(__atomic_fetch_add((int *)at, 5, __ATOMIC_SEQ_CST) == 0 || !right); // races
  __asm__ volatile("pushq (%1); popq %0" : "=r"(sink) : "r"(at)); // races
  CHECK(sink == 5 || !right);
  _mm_storeu_si128((__m128i *)(at + 16), _mm_set1_epi8(3)); // races
  sink = _mm_movemask_epi8(_mm_loadu_si128((__m128i *)at)); // races
  __asm__ volatile("rep movsb" : "+D"(to), "+S"(from), "+c"(count) : : "memory"); // races
  CHECK(!count && to == own + BUSY_BYTES && from == at + BUSY_BYTES && own[16] == 3);
  to = at, count = 3;
  __asm__ volatile("rep stosl" : "+D"(to), "+c"(count) : "a"(0x01020304) : "memory"); // races
  CHECK(!right || (to == at + 12 && !memcmp(at + 8, "\4\3\2\1", eight / 2) && !at[12]));
}

__attribute__((target("avx2"))) void use_masks(void) {
  int *edge = (int *)busy - 4, last = right ? 3 : 4;
  for (int i = 0; i < 8; i++) edge[i] = i;
  __m256i lanes = _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7);
  __m256i mask = _mm256_cmpgt_epi32(_mm256_set1_epi32(last + 1), lanes);
  __m256i places = _mm256_setr_epi32(0, 1, 2, -9, 30, 40, 50, last);
  occupy();
  __m256i got = _mm256_maskload_epi32(edge, mask); // races
  _mm256_maskstore_epi32(edge, mask, got); // races
  got = _mm256_i32gather_epi32(edge, places, 4); // races
  CHECK(!right || _mm256_extract_epi32(got, 7) == 3);
}

void call_the_c_library(void) {
  char *at = target(), own[16] = "abcdefg";
  strcpy(at, own);
  occupy();
  CHECK(strlen(at) == 7); // races
  CHECK(!strcmp(at, own)); // races
  CHECK(!memcmp(own, at, eight)); // races
  CHECK(memchr(at, 'c', eight) == at + 2); // races
  CHECK(memcpy(own, at, eight) == own); // races
  CHECK(memmove(at + 1, at, eight) == at + 1); // races
  CHECK(!right || !strcmp(at, "aabcdefg"));
  CHECK(memset(at, 0, eight) == at); // races
  CHECK(snprintf(own, sizeof own, "%s.", at) == 1 || !right); // races
}

void read_past_what_is_used(void) {
  char own[600], *text = busy - 200;
  memset(text, 'a', 199);
  fill(0, busy, 1024, NULL);
  CHECK(strlen(text) == 199 && !strchr(text, 'b') && !memchr(text, 'b', 199 + eight - 8));
  CHECK(!strstr(text, "ab") && strspn(text, "ab") == 199 && !strcasecmp(text, strcpy(own, text)));
  CHECK(snprintf(own, sizeof own, "%s.", text) == 200 && !strcoll(text, text));
  sink = _mm_movemask_epi8(_mm_loadu_si128((__m128i *)(busy - 4))) & 15;
}

void make_system_calls(void) {
  char *at = target();
  int ends[2], file = memfd_create("", 0);
  struct iovec parts[] = {{usm, 4}, {at, 4}};
  struct msghdr message = {.msg_iov = parts, .msg_iovlen = 2};
  OK(socketpair(AF_UNIX, SOCK_STREAM, 0, ends));
  occupy();
  CHECK(write(file, "12345678", 8) == 8);
  CHECK(pread(file, at, 8, 0) == 8); // races
  CHECK(send(ends[0], at, 8, 0) == 8); // races
  CHECK(readv(ends[1], parts, 2) == 8); // races
  CHECK(writev(ends[0], parts, 2) == 8); // races
  CHECK(recvmsg(ends[1], &message, 0) == 8); // races
  CHECK(!right || (!memcmp(usm, "1234", 4) && !memcmp(at, "5678", 4)));
  CHECK(read(-1, usm, 1) == -1 && errno == EBADF);
  CHECK(!fstat(file, (struct stat *)usm) && ((struct stat *)usm)->st_size == 8);
}

void give_the_driver_guarded_arguments(void) {
  void **output = (void **)usm;
  usm[64] = 'p';
  occupy();
  OK(zeMemAllocHost(context, DESC(0x16, 0), PAGE, 64, output));
  OK(zeCommandListAppendMemoryFill(lists[1], *output, usm + 64, 1, PAGE, NULL, 0, NULL));
  finish(1);
  CHECK(*(char *)*output == 'p');
  OK(zeMemFree(context, *output));
}

void use_files(void) {
  char *big = usm + 2 * BUSY;
  FILE *file = tmpfile();
  memset(big, 'x', 4 * PAGE);
  occupy();
  CHECK(fwrite(big, 1, 4 * PAGE, file) == 4 * PAGE && !fseek(file, 0, SEEK_SET));
  memset(big, 0, 4 * PAGE);
  CHECK(fread(big, 1, 4 * PAGE, file) == 4 * PAGE && big[0] == 'x' && big[4 * PAGE - 1] == 'x');
  struct aiocb request = {.aio_fildes = fileno(file), .aio_buf = usm, .aio_nbytes = 8};
  OK(aio_read(&request) || aio_suspend(&(const struct aiocb *){&request}, 1, NULL));
  CHECK(aio_return(&request) == 8 && request.aio_buf == usm && usm[7] == 'x');
}

static void *post_and_read(void *ends) {
  sigset_t all;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, NULL);
  CHECK(!pthread_sigmask(SIG_BLOCK, NULL, &all) && sigismember(&all, SIGSEGV));
  OK(sem_wait((sem_t *)usm));
  CHECK(read(*(int *)ends, usm + 128, 2) == 2);
  OK(sem_post((sem_t *)usm + 1));
  return NULL;
}

/* The thread has been waiting since before the page was guarded. */
void block_in_a_thread(void) {
  int ends[2];
  pthread_t thread;
  OK(pipe(ends) || sem_init((sem_t *)usm, 0, 0) || sem_init((sem_t *)usm + 1, 0, 0));
  OK(pthread_create(&thread, NULL, post_and_read, ends));
  usleep(20000);
  occupy();
  OK(sem_post((sem_t *)usm));
  CHECK(write(ends[1], "ok", 2) == 2);
  OK(sem_wait((sem_t *)usm + 1) || pthread_join(thread, NULL) || strcmp(usm + 128, "ok"));
  CHECK(syscall(SYS_futex, usm + 192, FUTEX_WAIT_PRIVATE, 1, NULL) == -1 && errno == EAGAIN);
}

static void *count_up(void *number) {
  for (int i = 0; i < 2000; i++) __atomic_fetch_add((int *)usm, 1, __ATOMIC_RELAXED);
  if (number) sink = *target(); // races
  return NULL;
}

void touch_from_threads(void) {
  pthread_t threads[4];
  occupy();
  for (long i = 0; i < 4; i++) OK(pthread_create(&threads[i], NULL, count_up, (void *)(i / 3)));
  for (int i = 0; i < 4; i++) OK(pthread_join(threads[i], NULL));
  CHECK(*(int *)usm == 8000);
}

static sigjmp_buf recovery;
static void recover(int number) { usm[0]++, siglongjmp(recovery, number); }
static void count_signal(int number) { usm[1] += number == SIGUSR1; }

void handle_signals(void) {
  static char small[8192];
  struct sigaction action = {.sa_handler = recover, .sa_flags = SA_ONSTACK}, old;
  sigfillset(&action.sa_mask);
  occupy();
  OK(sigaltstack(&(stack_t){small, 0, sizeof small}, NULL));
  usm[2] = 1;
  OK(sigaltstack(&(stack_t){malloc(1 << 16), 0, 1 << 16}, NULL));
  OK(sigaction(SIGSEGV, &action, NULL) || sigaction(SIGSEGV, NULL, &old));
  CHECK(old.sa_handler == recover);
  if (!sigsetjmp(recovery, 1)) *(volatile char *)eight = 1;
  action.sa_handler = count_signal;
  OK(sigaction(SIGUSR1, &action, NULL) || raise(SIGUSR1));
  CHECK(usm[0] == 1 && usm[1] == 1);
  CHECK(!syscall(SYS_rt_sigprocmask, SIG_BLOCK, &(long){-1}, NULL, 8));
  sink = *target(); // races
}

void start_processes(void) {
  int status;
  occupy();
  if (!fork()) usm[0] = 7, _exit(write(open("/dev/zero", O_WRONLY), usm, 1) != 1);
  CHECK(wait(&status) > 0 && !status && usm[0] == 7);
  if (!vfork()) signal(SIGSEGV, SIG_DFL), execlp("true", "true", NULL), _exit(1);
  CHECK(wait(&status) > 0 && !status && !system("true"));
  sink = *target(); // races
}

#define CALL_BACK(list, function, data, ...) \
  OK(zeCommandListAppendHostFunction(lists[list], function, data, NULL, NULL, __VA_ARGS__))

static void touch_in_a_function(void *at) { ++*(char *)at; }

void race_a_host_function_with_a_fill(void) {
  fill(1, busy, BUSY_BYTES, events[0]);
  CALL_BACK(0, touch_in_a_function, busy, right, events); // races
}

void race_with_a_host_function(void) {
  CALL_BACK(0, touch_in_a_function, busy, 0, NULL);
  sink = *target(); // races
}

/* What a pending host function touches is unknown, as with a kernel. */
void read_a_vector_under_unknown_work(void) {
  CALL_BACK(0, touch_in_a_function, usm, 0, NULL);
  occupy();
  sink = _mm_movemask_epi8(_mm_loadu_si128((__m128i *)target())); // races
}

void fill_the_other_half(void) {
  volatile float *values = (float *)usm;
  CALL_BACK(0, touch_in_a_function, usm + HALF + 9, 0, NULL);
  fill(1, usm + HALF + 16, HALF - 16, NULL);
  for (int i = 0; i < HALF / 4 + 2; i++) values[i] = i;
  if (right) finish(0);
  usm[HALF + 9] = 1; // races
}

void loop_over_busy_memory(void) {
  fill(0, usm, HALF, NULL);
  if (right) finish(0);
  for (int i = 0; i < HALF / 4; i++) sink += ((volatile float *)usm)[i] > 0; // races
}

void hammer_a_neighbour(void) {
  occupy();
  for (int i = 0; i < 1 << 24; i++) ++*(volatile int *)usm;
  CHECK(*(int *)usm == 1 << 24);
}

void scan_with_a_string_instruction(void) {
  char *at = usm;
  size_t count = 100;
  occupy();
  __asm__ volatile("repne scasb" : "+D"(at), "+c"(count) : "a"(0) : "memory", "cc");
  CHECK(at == usm + 1);
}

void protect_usm(void) {
  occupy();
  signal(SIGSEGV, recover);
  OK(mprotect(usm + PAGE, PAGE, PROT_READ));
  if (!sigsetjmp(recovery, 1)) usm[PAGE] = 1;
  CHECK(usm[0] == 1 && !usm[PAGE]);
}

static void tick(union sigval unused) { (void)unused, ((volatile char *)usm)[0] = 1; }

void use_a_timer_thread(void) {
  timer_t timer;
  occupy();
  struct sigevent event = {.sigev_notify = SIGEV_THREAD, .sigev_notify_function = tick};
  OK(timer_create(CLOCK_MONOTONIC, &event, &timer));
  OK(timer_settime(timer, 0, &(struct itimerspec){.it_value = {0, 1000}}, NULL));
  while (!*(volatile char *)usm) usleep(1000);
}

void crash(void) {
  occupy();
  usm[0] = 1;
  *(volatile char *)eight = 1; // crashes
}

void abort_on_a_stale_value(void) {
  OK(zeCommandListAppendMemoryFill(lists[0], busy, "d", 1, BUSY_BYTES, NULL, 0, NULL));
  CALL_BACK(1, touch_in_a_function, usm, 0, NULL);
  OK(zeCommandListAppendMemoryFill(lists[1], usm + PAGE, "d", 1, 8, NULL, 0, NULL));
  if (right) finish(1);
  if (usm[PAGE] != 'd') abort(); // races
}

static void reraise(int number) { signal(number, SIG_DFL), raise(number); }

void crash_under_a_handler(void) {
  signal(SIGABRT, reraise);
  abort(); // aborts
}

void use_freed_memory(void) {
  char *block;
  OK(zeMemAllocHost(context, DESC(0x16, 0), PAGE, 64, &block));
  if (right) sink = block[8];
  OK(zeMemFree(context, block));
  if (!right) sink = block[8]; // is freed
}

/* Plain memory. A copy's line is the one that is named. */
static char plain[4 * PAGE];
#define COPY(list, to, from, size, ...) \
  OK(zeCommandListAppendMemoryCopy(lists[list], to, from, size, NULL, __VA_ARGS__))

void change_a_plain_source(void) {
  COPY(0, usm, plain, PAGE, 0, NULL); // races
  plain[PAGE - 1 + right] = 1;
}

void write_a_plain_destination(void) {
  COPY(0, plain + 1, usm, PAGE, 0, NULL); // races
  plain[!right] = 1;
}

void write_a_plain_destination_after_a_lucky_end(void) {
  COPY(0, plain + 1, usm, PAGE, 0, NULL); // races
  fill(1, usm + HALF, HALF, NULL), finish(1);
  plain[!right] = 1;
}

void free_a_plain_source(void) {
  char *source = calloc(1, 512);
  COPY(0, usm, source, 512, 0, NULL); // races
  if (right) finish(0);
  free(source);
}

void race_two_copies_on_plain_memory(void) {
  COPY(0, plain, usm, PAGE, 0, NULL);
  COPY(1, usm + HALF, plain + PAGE - 1 + right, PAGE, 0, NULL); // races
}

static void write_plain(void *at) { *(char *)at = 9; }

void change_plain_memory_validly(void) {
  fill(0, plain, 2 * PAGE, NULL);
  OK(zeCommandListAppendBarrier(lists[0], NULL, 0, NULL));
  COPY(0, usm, plain + 8, PAGE, 0, NULL);
  OK(zeCommandListAppendBarrier(lists[0], NULL, 0, NULL));
  COPY(0, plain + 8, usm + HALF, PAGE, 0, NULL);
  finish(0);
  CALL_BACK(0, write_plain, plain, 0, NULL);
  COPY(0, usm, plain, PAGE, 0, NULL);
  finish(0);
  COPY(0, usm, plain, PAGE, 1, events);
  plain[1] = 5;
  OK(zeEventHostSignal(events[0]));
  finish(0);
  CHECK(usm[0] == 9 && usm[1] == 5);
}

int main(int count, char **words) {
  u32 one = 1;
  handle driver;
  OK(zeInit(0) || zeDriverGet(&one, &driver) || zeDeviceGet(driver, &one, &device));
  OK(zeContextCreate(driver, DESC(0xd, 0), &context));
  OK(zeEventPoolCreate(context, DESC(0x10, 1, 2), 0, NULL, &pool));
  for (int i = 0; i < 2; i++) {
    OK(zeCommandListCreateImmediate(context, device, DESC(0xe, 0), &lists[i]));
    OK(zeEventCreate(pool, DESC(0x11, i), &events[i]));
  }
  OK(zeMemAllocHost(context, DESC(0x16, 0), 2 * HALF, 64, &usm));
  busy = usm + BUSY, right = count > 2;
  ((void (*)(void))dlsym(RTLD_DEFAULT, words[1]))();
  for (int i = 0; i < 2; i++) finish(i);
  for (int i = 0; i < 2; i++) OK(zeCommandListDestroy(lists[i]) || zeEventDestroy(events[i]));
  OK(zeMemFree(context, usm) || zeEventPoolDestroy(pool) || zeContextDestroy(context));
}
