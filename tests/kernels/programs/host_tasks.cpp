// Host tasks between kernels, ordered by events and by an in-order queue.
#include <sycl/sycl.hpp>

int main() {
  sycl::queue any, ordered{sycl::property::queue::in_order{}};
  int *value = sycl::malloc_shared<int>(1, any);
  sycl::event last = any.single_task([=] { *value = 1; });
  for (int round = 0; round < 3; round++) {
    last = any.submit([&](sycl::handler &h) {
      h.depends_on(last);
      h.host_task([=] { *value *= 10; });
    });
    last = any.single_task(last, [=] { *value += 2; });
  }
  last.wait();
  ordered.single_task([=] { *value += 1; });
  ordered.submit([&](sycl::handler &h) { h.host_task([=] { *value *= 2; }); });
  ordered.single_task([=] { *value += 1; });
  ordered.wait();
  printf("%d\n", *value);
  sycl::free(value, any);
}
