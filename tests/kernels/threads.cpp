// Threads and host tasks, chosen by the first argument. A second makes the story correct.
#include <atomic>
#include <sycl/sycl.hpp>
#include <thread>

using namespace std::chrono_literals;
using Events = std::vector<sycl::event>;

static bool right;
static volatile int sink;

static Events if_right(sycl::event event) { return right ? Events{event} : Events{}; }

static sycl::event task(sycl::queue &q, Events after, std::function<void()> body) {
  return q.submit([&](sycl::handler &h) { h.depends_on(after), h.host_task(body); });
}

static sycl::event store(sycl::queue &q, int *x, Events after = {}) {
  return q.single_task(after, [=] { *x = 1; });
}

static void dawdle() {
  std::this_thread::sleep_for(50ms);
  for (auto end = std::chrono::steady_clock::now() + 30ms; std::chrono::steady_clock::now() < end;)
    continue;
}

// The program is valid: each thread has memory of its own, and waits before it reads.
static void share_a_queue(sycl::queue &q) {
  auto work = [&] {
    int *own = sycl::malloc_host<int>(1024, q);
    for (int round = 0; round < 3; round++) {
      q.memset(own, round, 4096);
      q.wait();
      sink = own[0];
    }
    sycl::free(own, q);
  };
  std::jthread first(work), second(work);
}

int main(int count, char **words) {
  std::string story = words[1];
  right = count > 2;
  sycl::queue q, other;
  int *x = sycl::malloc_shared<int>(2, q), *y = x + 1;
  auto read = [=] { sink = *x; };
  std::atomic<bool> flag = false;

  if (story == "share-a-queue") share_a_queue(q);
  if (story == "slow-task") {
    task(other, if_right(store(q, x)), [=] { dawdle(), read(); });
    q.wait();
  }
  if (story == "polled") {
    auto stored = store(q, x);
    task(other, if_right(stored), [=] { dawdle(), read(); });
    using namespace sycl::info;
    while (stored.get_info<event::command_execution_status>() != event_command_status::complete)
      continue;
  }
  if (story == "wrong-event") {
    auto first = store(other, y), second = store(q, x);
    task(other, {right ? second : first}, read);
    second.wait();
  }
  if (story == "task-first") {
    task(other, {}, [] {}).wait();
    auto reading = task(other, {}, read);
    dawdle();
    store(q, x, if_right(reading));
  }
  if (story == "hidden-by-a-task") {
    auto stored = store(q, x);
    task(q, {stored}, [] {});
    dawdle();
    store(other, x, if_right(stored));
  }
  if (story == "beside-a-task") {
    auto stored = store(q, x);
    task(q, {stored}, [] {});
    task(other, if_right(stored), [=] { dawdle(), read(); }).wait();
  }
  if (story == "each-spins-for-the-other") {
    for (int round = 0; round < 8; round++) {
      auto stored = store(q, x);
      task(other, {}, [&] {
        for (flag = true; flag;) std::this_thread::sleep_for(1ms);
      });
      while (!flag) std::this_thread::yield();
      stored.wait();
      flag = false;
      other.wait();
    }
  }
  if (story == "kinds-of-task") {
    auto kept = std::make_shared<int>(1);
    sycl::queue catching([](sycl::exception_list all) { printf("%zu thrown\n", all.size()); });
    task(catching, {}, [kept] { throw *kept; });
    catching.wait_and_throw();
    q.submit([&](sycl::handler &h) {
       h.host_task([kept](sycl::interop_handle handle) {
         printf("%d native\n", handle.get_backend() == sycl::backend::ext_oneapi_level_zero);
       });
     }).wait();
    namespace graphs = sycl::ext::oneapi::experimental;
    graphs::command_graph graph(q.get_context(), q.get_device());
    graph.add([&](sycl::handler &h) { h.host_task([kept] { ++*kept; }); });
    for (int copy = 0; copy < 2; copy++) q.ext_oneapi_graph(graph.finalize()).wait();
    printf("%d counted\n", *kept);
    task(other, {}, [] { puts("not waited for"); });
    sycl::free(x, q);
    return 0;
  }
  q.wait(), other.wait();
  sycl::free(x, q);
}
