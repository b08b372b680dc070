// A diamond of kernels on buffers, over and over. The runtime works out the order.
#include <sycl/sycl.hpp>

#include <cstdio>

using Buffer = sycl::buffer<int>;

static void combine(sycl::queue &queue, Buffer &into, Buffer &left, Buffer &right) {
  queue.submit([&](sycl::handler &group) {
    sycl::accessor a{left, group, sycl::read_only}, b{right, group, sycl::read_only};
    sycl::accessor out{into, group, sycl::write_only, sycl::no_init};
    group.parallel_for(into.get_range(), [=](sycl::id<1> i) { out[i] = (a[i] + 3 * b[i]) % 101; });
  });
}

int main() {
  sycl::queue queue{sycl::gpu_selector_v};
  Buffer top{64}, left{64}, right{64}, bottom{64};
  queue.submit([&](sycl::handler &group) {
    group.fill(sycl::accessor{top, group, sycl::write_only, sycl::no_init}, 1);
  });
  for (int round = 1; round <= 24; round++) {
    combine(queue, left, top, top);
    combine(queue, right, top, top);
    combine(queue, bottom, left, right);
    combine(queue, top, bottom, left);
    if (round % 4 == 0) std::printf("%d\n", sycl::host_accessor{top, sycl::read_only}[0]);
  }
}
