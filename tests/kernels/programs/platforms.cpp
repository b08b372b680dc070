// Every GPU of every platform works on one buffer in turn, and on USM of its own.
#include <sycl/sycl.hpp>

int main() {
  std::vector<int> data(64);
  {
    sycl::buffer shared{data};
    for (auto device : sycl::device::get_devices(sycl::info::device_type::gpu)) {
      sycl::queue q{device, sycl::property::queue::enable_profiling{}};
      int *own = sycl::malloc_device<int>(1, q), seen = 0;
      auto done = q.submit([&](sycl::handler &h) {
        sycl::accessor items{shared, h};
        h.parallel_for(64, [=](sycl::id<1> i) {
          items[i] += i;
          if (i == 63) *own = items[i];
        });
      });
      q.copy(own, &seen, 1, done).wait();
      sycl::free(own, q);
      printf("%zu in its platform, %s: %d\n", device.get_platform().get_devices().size(),
             device.get_info<sycl::info::device::host_unified_memory>() ? "integrated" : "discrete",
             seen);
    }
  }
  printf("%d\n", data[63]);
}
