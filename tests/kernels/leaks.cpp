// usage: leaks CASE [right]. With `right`, each case gives back all that it takes.
// A comment names each line that a test looks for.
#include <cstdlib>
#include <string>
#include <sycl/sycl.hpp>
#include <sycl/ext/oneapi/experimental/async_alloc/async_alloc.hpp>
#include <vector>

static bool right;

template <class T> static void drop(T *object) {
  if (right) delete object;
}

static void refused_with_a_stream(sycl::queue &q) {
  try {
    q.submit([&](sycl::handler &h) {  // stream
      sycl::stream out(256, 32, h);
      h.parallel_for(sycl::nd_range<1>{right ? 8u : 3u, 8}, [=](sycl::nd_item<1>) { out << ""; });
    }).wait();
  } catch (sycl::exception &) {
  }
}

static void write_to(sycl::queue &q, sycl::buffer<int> &buffer, size_t items = 8) {
  q.submit([&](sycl::handler &h) {  // buffer
    sycl::accessor a(buffer, h);
    h.parallel_for(sycl::nd_range<1>{items, 8}, [=](sycl::nd_item<1> i) { a[i.get_local_id()] = 1; });
  }).wait();
}

static void keep_an_event(sycl::queue &q) {
  auto *event = new sycl::event(q.single_task([] {}));  // event
  event->wait();
  drop(event);
}

static void keep_memory(sycl::queue &q) {
  int *small = sycl::malloc_device<int>(16, q);        // small
  int *large = sycl::malloc_device<int>(1 << 22, q);   // large
  q.memset(small, 0, 64).wait();
  if (right) sycl::free(small, q), sycl::free(large, q);
}

static void pile_up(sycl::queue &q) {
  std::vector<int *> blocks;
  std::vector<sycl::event> events;
  auto let_go = [&] {
    for (int *block : blocks) sycl::free(block, q);
    blocks.clear(), events.clear();
  };
  for (int round = 0; round < 150; ++round) {
    blocks.push_back(sycl::malloc_device<int>(256, q));  // pile of blocks
    q.memset(blocks.back(), 0, 1024).wait();
    events.push_back(q.memset(blocks.back(), 1, 1024));  // pile of events
    events.back().wait();
    if (right) let_go();
  }
  let_go();
}

int main(int argc, char **argv) {
  std::string name = argv[1];
  right = argc > 2;
  sycl::queue q;
  if (name == "stream" || name == "several") refused_with_a_stream(q);
  if (name == "event" || name == "several") keep_an_event(q);
  if (name == "memory" || name == "several") keep_memory(q);
  if (name == "pile") pile_up(q);
  if (name == "buffer") {
    auto *buffer = new sycl::buffer<int>(8);
    write_to(q, *buffer), write_to(q, *buffer);
    drop(buffer);
  }
  if (name == "several") {
    sycl::buffer<int> buffer(8);
    try {
      write_to(q, buffer, right ? 8 : 3);
    } catch (sycl::exception &) {
    }
  }
  if (name == "queue") {
    auto *other = new sycl::queue(q.get_device(), sycl::property::queue::in_order());  // queue
    other->single_task([] {}).wait();
    drop(other);
  }
  if (name == "graph") {
    sycl::ext::oneapi::experimental::command_graph graph(q.get_context(), q.get_device());
    graph.add([](sycl::handler &h) { h.single_task([] {}); });
    auto *executable = new auto(graph.finalize());  // graph
    q.ext_oneapi_graph(*executable).wait();
    drop(executable);
  }
  if (name == "async") {
    namespace ex = sycl::ext::oneapi::experimental;
    sycl::queue ordered(sycl::property::queue::in_order{});
    void *memory = ex::async_malloc(ordered, sycl::usm::alloc::device, 256);  // async
    ex::async_free(ordered, memory);
    ordered.wait();
  }
  if (name == "exit") {
    sycl::buffer<int> buffer(8);
    write_to(q, buffer), keep_memory(q);
    std::exit(0);
  }
}
