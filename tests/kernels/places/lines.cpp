// Each copy is as long as the number of the line that should be given as its place.
#include <algorithm>
#include <cstring>
#include <functional>
#include <future>
#include <sycl/sycl.hpp>
#include <thread>

#include "helpers.hpp"

char *from, *to;

template <int depth> __attribute__((noinline)) void far_below(const std::function<void()> &work) {
  if constexpr (depth) far_below<depth - 1>(work);
  else work();
  asm volatile("");
}

__attribute__((noinline)) sycl::event as_its_last_act(sycl::queue &q) {
  return q.memcpy(to, from, __LINE__);
}

__attribute__((noinline)) void either(sycl::queue &q, bool first) {
  if (first)
    q.memcpy(to, from, __LINE__).wait();
  else
    q.memcpy(to, from, __LINE__).wait();
}

void at_once(sycl::queue &q) {
  q.memcpy(to, from, __LINE__).wait();
  q.copy(from, to, __LINE__).wait();
  q.submit([&, line = __LINE__](sycl::handler &h) {
     h.memcpy(to, from, line);
   }).wait();
  inlined_from_a_header(q);
  as_its_last_act(q).wait();
  either(q, true), either(q, false);
  far_below<150>([&] { q.memcpy(to, from, __LINE__).wait(); });
  std::thread([&] { q.memcpy(to, from, __LINE__).wait(); }).join();
}

void behind_a_host_task(sycl::queue &q) {
  std::promise<void> go;
  auto task = q.submit([&](sycl::handler &h) { h.host_task([&] { go.get_future().wait(); }); });
  auto first = q.memcpy(to, from, __LINE__, task);
  q.submit([&, line = __LINE__](sycl::handler &h) {
    h.depends_on(first);
    h.memcpy(to, from, line);
  });
  go.set_value();
  q.wait();
}

void behind_a_host_accessor(sycl::queue &q) {
  sycl::buffer<char> buffer{1};
  {
    sycl::host_accessor held{buffer};
    q.submit([&, line = __LINE__](sycl::handler &h) {
      sycl::accessor needed{buffer, h, sycl::write_only, sycl::no_init};
      h.memcpy(to, from, line);
    });
  }
  q.wait();
}

void in_a_graph(sycl::queue &q) {
  sycl::ext::oneapi::experimental::command_graph graph{q};
  graph.begin_recording(q);
  q.memcpy(to, from, __LINE__ + 2);
  graph.end_recording();
  q.ext_oneapi_graph(graph.finalize()).wait();
}

void crash(sycl::queue &q, std::string how, size_t size) {
  std::vector<char> host(size);
  if (how == "memcpy") std::memcpy(host.data(), from, size);
  if (how == "std::copy") std::copy(from, from + size, host.begin());
  if (how == "throw") (void)host.at(size);
  q.memcpy(to, host.data(), size).wait();
}

int main(int count, char **words) {
  sycl::queue q;
  from = sycl::malloc_device<char>(256, q), to = sycl::malloc_device<char>(256, q);
  if (count > 1) crash(q, words[1], 100 * count);
  at_once(q);
  behind_a_host_task(q);
  behind_a_host_accessor(q);
  in_a_graph(q);
  sycl::free(from, q), sycl::free(to, q);
}
