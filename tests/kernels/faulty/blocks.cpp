// Uses of blocks of USM that only look wrong, and misuses that could draw more than one finding.
#include <sycl/ext/oneapi/experimental/async_alloc/async_alloc.hpp>
#include <sycl/sycl.hpp>

#include <string>
#include <vector>

namespace experimental = sycl::ext::oneapi::experimental;

constexpr size_t SLOT = 256;  // Blocks of this many elements lie side by side in their slab.

struct Padded {
  char tag;
  double value;
  short count;
};

static int *zeros(sycl::queue &q, size_t count) {
  int *data = sycl::malloc_device<int>(count, q);
  q.memset(data, 0, count * sizeof(int)).wait();
  return data;
}

static void offset_pointers(sycl::queue &q) {
  int *x = zeros(q, SLOT), *y = zeros(q, SLOT), *from_one = y - 1, *end = x + SLOT;
  if (end != y) std::abort();
  q.parallel_for(SLOT, [=](size_t i) { from_one[i + 1] = i; }).wait();
  q.parallel_for(SLOT, [=](size_t i) { y[i] = end[-1 - long(i)] + x[0]; }).wait();
  for (int *each : {x, y}) sycl::free(each, q);
}

static void a_buffer_where_a_block_was(sycl::queue &q) {
  int *kept = zeros(q, 16);
  for (int *each : {zeros(q, 16), sycl::malloc_host<int>(16, q)}) sycl::free(each, q);
  sycl::buffer<int> buffer(16);
  q.submit([&](sycl::handler &h) {
    sycl::accessor out(buffer, h, sycl::write_only, sycl::no_init);
    h.parallel_for(16, [=](size_t i) { out[i] = kept[i]; });
  });
  sycl::host_accessor(buffer)[3]++;
  q.wait();
  sycl::free(kept, q);
}

static void padding(sycl::queue &q) {
  Padded *from = sycl::malloc_device<Padded>(100, q), *to = sycl::malloc_device<Padded>(100, q);
  q.parallel_for(100, [=](size_t i) { from[i].tag = 1, from[i].value = i, from[i].count = 2; });
  q.wait();
  q.parallel_for(100, [=](size_t i) { to[i] = from[i]; }).wait();
  for (Padded *each : {from, to}) sycl::free(each, q);
}

static void freed_by_a_host_task(sycl::queue &q) {
  int *x = zeros(q, 16);
  auto used = q.parallel_for(16, [=](size_t i) { x[i] = 1; });
  q.submit([&](sycl::handler &h) {
    h.depends_on(used);
    h.host_task([x, context = q.get_context()] { sycl::free(x, context); });
  });
  q.wait();
}

static void freed_in_order(sycl::queue &q) {
  sycl::queue ordered(q.get_context(), q.get_device(), sycl::property::queue::in_order());
  for (int round = 0; round < 3; round++) {
    auto x = static_cast<int *>(experimental::async_malloc(ordered, sycl::usm::alloc::device, 64));
    ordered.parallel_for(16, [=](size_t i) { x[i] = i; });
    experimental::async_free(ordered, x);
  }
  ordered.wait();
}

int main(int, char **argv) {
  std::string story = argv[1];
  sycl::queue q, other(q.get_context(), q.get_device());
  int *out = zeros(q, 16), *x = sycl::malloc_device<int>(story == "large" ? 1 << 24 : 16, q);
  if (story == "valid") {
    offset_pointers(q), a_buffer_where_a_block_was(q), padding(q), freed_by_a_host_task(q);
  } else if (story == "ordered") {
    freed_in_order(q);
  } else if (story == "reused") {
    q.parallel_for(16, [=](size_t i) { x[i] = 1; });
    sycl::free(x, q);  // reused
    x = sycl::malloc_device<int>(16, q);
    other.parallel_for(16, [=](size_t i) { x[i] = 2; }).wait();
  } else if (story == "large") {
    sycl::free(x, q);
    q.single_task([=] { x[1 << 20] = 1; });  // large
    x = nullptr;
  } else if (story == "twice") {
    sycl::free(x, q);
    sycl::free(x, q);  // twice
    x = nullptr;
  } else if (story == "inner") {
    sycl::free(x + 4, q);  // inner
  } else if (story == "pageable") {
    sycl::free(std::vector<int>(16).data(), q);  // pageable
  } else if (story == "rows") {
    q.ext_oneapi_memcpy2d(x, 32, out, 16, 16, 3);  // rows
  } else if (story == "neighbour") {
    int *first = zeros(q, SLOT), *second = zeros(q, SLOT);
    q.single_task([=] { first[SLOT] = 1; }).wait();  // neighbour
    for (int *each : {first, second}) sycl::free(each, q);
  } else if (story == "host") {
    volatile int *staging = sycl::malloc_host<int>(10, q);
    for (int i = 0; i <= 10; i++) staging[i] = i;  // host
    sycl::free(const_cast<int *>(staging), q);
  } else if (story == "unwritten") {
    q.memset(x, 0, 16).wait();
    q.parallel_for(16, [=](size_t i) { out[i] = x[i]; });  // unwritten
  }
  q.wait();
  for (int *each : {out, x}) sycl::free(each, q);
}
