// Heat in a rod, on USM and an in-order queue. Every fifth step tests how much still changes.
#include <sycl/sycl.hpp>

#include <cstdio>
#include <utility>

int main() {
  constexpr size_t cells = 256;
  sycl::queue queue{sycl::gpu_selector_v, sycl::property::queue::in_order{}};
  float *now = sycl::malloc_device<float>(cells, queue);
  float *next = sycl::malloc_device<float>(cells, queue);
  float *change = sycl::malloc_device<float>(1, queue);
  queue.parallel_for(cells, [=](size_t i) { now[i] = next[i] = i == 0 ? 100 : 0; });
  float total = 0;
  for (int step = 1; step <= 60; step++) {
    queue.parallel_for(cells - 2, [=](size_t i) { next[i + 1] = (now[i] + now[i + 2]) / 2; });
    std::swap(now, next);
    if (step % 5) continue;
    queue.single_task([=] {
      *change = 0;
      for (size_t i = 0; i < cells; i++) *change += sycl::fabs(now[i] - next[i]);
    });
    queue.memcpy(&total, change, sizeof total).wait();
  }
  std::printf("the last step changed %.3f\n", total);
  for (float *block : {now, next, change}) sycl::free(block, queue);
}
