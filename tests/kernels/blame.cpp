// Stories for test_blame.py, chosen by the first argument. A second one asks for the twin.
#include <sycl/sycl.hpp>

#include <cassert>
#include <string>

static bool twin;

// Correct: a queue's wait covers the fill too, whichever event was waited for before.
static void finish(bool with_a_kernel) {
  sycl::queue q, other;
  constexpr size_t size = 1 << 24;
  char *large = sycl::malloc_device<char>(size, q), *small = sycl::malloc_device<char>(2, q);
  sycl::event slow = with_a_kernel ? q.parallel_for(size, [=](size_t i) { large[i] = 1; })
                                   : q.memset(large, 1, size);
  sycl::event quick = q.memset(small, 7, 1);
  if (!twin) quick.wait();
  q.wait();  // waits
  other.memcpy(small + 1, large + size - 1, 1).wait();  // reads
  slow.wait();
  sycl::free(large, q);
  sycl::free(small, q);
}

static void read_accessor() {
  sycl::queue q;
  sycl::buffer<int> data{64}, sums{64};
  q.submit([&](sycl::handler &h) { h.fill(sycl::accessor{data, h, sycl::write_only}, 1); });
  auto scribble = [&](auto mode) {
    q.submit([&](sycl::handler &h) {  // scribbles
      sycl::accessor a{data, h, mode};
      h.single_task([=] { const_cast<volatile int &>(a[3]) = 2; });
    });
  };
  twin ? scribble(sycl::read_write) : scribble(sycl::read_only);
  q.submit([&](sycl::handler &h) {
    sycl::accessor a{data, h, sycl::read_only};
    sycl::accessor out{sums, h, sycl::write_only};
    h.parallel_for(64, [=](sycl::id<1> i) { out[i] = a[i]; });
  });
  q.wait();
}

static void graph() {
  namespace exp = sycl::ext::oneapi::experimental;
  sycl::queue q;
  int *data = sycl::malloc_device<int>(2, q);
  exp::command_graph nodes{q.get_context(), q.get_device()};
  auto first = nodes.add([&](sycl::handler &h) { h.single_task([=] { data[0] = 1; }); });
  auto second = nodes.add([&](sycl::handler &h) { h.single_task([=] { data[1] = data[0]; }); });
  if (twin) nodes.make_edge(first, second);
  q.ext_oneapi_graph(nodes.finalize()).wait();
  sycl::free(data, q);
}

// Each of these is correct with no order between its commands, whatever they share in the runtime.
static void side_by_side() {
  sycl::queue a, b;
  constexpr size_t count = 1 << 14, rounds = 3;
  int *sums = sycl::malloc_shared<int>(rounds, a);
  float *peaks = sycl::malloc_shared<float>(rounds, a);
  auto fresh = sycl::property::reduction::initialize_to_identity{};
  for (int again = 0; again < 2; again++) {
    for (size_t i = 0; i < rounds; i++) {
      sycl::queue &q = i % 3 ? a : b;
      q.parallel_for(sycl::range{count}, sycl::reduction(sums + i, sycl::plus<>{}, fresh),
                     [=](sycl::id<1>, auto &sum) { sum += 1; });
      auto larger = [](float x, float y) { return x > y ? x : y; };
      q.parallel_for(sycl::nd_range<1>{count, 64}, sycl::reduction(peaks + i, 0.f, larger, fresh),
                     [=](sycl::nd_item<1> it, auto &peak) { peak.combine(it.get_global_id(0)); });
      q.submit([&](sycl::handler &h) {
        sycl::stream out{256, 64, h};
        h.parallel_for(2, [=](sycl::id<1> n) { if (n > 2) out << n << sycl::endl; });
      });
      q.single_task([=] { assert(sums != nullptr); });
    }
    a.wait();
    b.wait();
  }
  sycl::free(sums, a);
  sycl::free(peaks, a);
}

sycl::ext::oneapi::experimental::device_global<int[4]> counters;

static void globals() {
  sycl::queue a, b;
  for (int i = 0; i < 4; i++) (i % 2 ? a : b).single_task([=] { counters[i] += 1; });
  a.wait();
  b.wait();
}

sycl::ext::oneapi::experimental::device_global<
    int[4], decltype(sycl::ext::oneapi::experimental::properties{
                sycl::ext::oneapi::experimental::device_image_scope})>
    table;

static void variable() {
  sycl::queue a, b;
  sycl::event written = a.single_task([=] { table[2] = 1; });
  if (twin) written.wait();
  b.single_task([=] { table[3] = table[2]; }).wait();
  a.wait();
}

static void host_task() {
  sycl::queue q;
  int *data = sycl::malloc_shared<int>(1, q);
  sycl::event written = q.single_task([=] { *data = 1; });
  q.submit([&](sycl::handler &h) {
    if (twin) h.depends_on(written);
    h.host_task([=] { *data = 2; });
  });
  q.wait();
  sycl::free(data, q);
}

int main(int argc, char **argv) {
  std::string story = argv[1];
  twin = argc > 2;
  if (story.starts_with("finish")) finish(story == "finish_kernel");
  if (story == "read_accessor") read_accessor();
  if (story == "variable") variable();
  if (story == "host_task") host_task();
  if (story == "graph") graph();
  if (story == "side_by_side") side_by_side(), globals();
}
