// Chunks go to the device, through a kernel and back, three at a time. Each kernel is timed.
#include <sycl/sycl.hpp>

#include <algorithm>
#include <cstdio>

int main() {
  constexpr int slots = 3, chunks = 32, size = 1024;
  sycl::queue queue{sycl::gpu_selector_v, sycl::property::queue::enable_profiling{}};
  int *staged = sycl::malloc_host<int>(slots * size, queue);
  int *on_device = sycl::malloc_device<int>(slots * size, queue);
  sycl::event computed[slots], returned[slots];
  long sum = 0, busy_ns = 0;
  for (int chunk = 0; chunk < chunks + slots; chunk++) {
    int slot = chunk % slots, *host = staged + slot * size, *device = on_device + slot * size;
    if (chunk >= slots) {
      using namespace sycl::info::event_profiling;
      returned[slot].wait();
      busy_ns += computed[slot].get_profiling_info<command_end>() -
                 computed[slot].get_profiling_info<command_start>();
      sum += host[0];
    }
    if (chunk >= chunks) continue;
    std::fill_n(host, size, chunk);
    sycl::event sent = queue.copy(host, device, size);
    computed[slot] = queue.parallel_for(size, sent, [=](size_t i) { device[i] *= device[i]; });
    returned[slot] = queue.copy(device, host, size, computed[slot]);
  }
  std::printf("the sum is %ld, after %ld ns of kernels\n", sum, busy_ns);
  sycl::free(staged, queue);
  sycl::free(on_device, queue);
}
