// Reductions, over a range and over work-groups.
#include <sycl/sycl.hpp>

int main() {
  sycl::queue q{sycl::property::queue::in_order{}};
  constexpr int n = 100'000;
  long *sum = sycl::malloc_shared<long>(1, q);
  float *most = sycl::malloc_shared<float>(1, q);
  *sum = 1, *most = 0;
  q.parallel_for(sycl::range{n}, sycl::reduction(sum, sycl::plus<>{}),
                 sycl::reduction(most, sycl::maximum<>{}), [=](sycl::id<1> i, auto &s, auto &m) {
                   s += i;
                   m.combine(i % 977);
                 });
  int odd = 0;
  {
    sycl::buffer count{&odd, sycl::range{1}};
    q.submit([&](sycl::handler &h) {
      h.parallel_for(sycl::nd_range<1>{4096, 256}, sycl::reduction(count, h, sycl::plus<>{}),
                     [=](sycl::nd_item<1> it, auto &c) { c += it.get_global_id(0) % 2; });
    });
  }
  q.wait();
  printf("%ld %g %d\n", *sum, *most, odd);
  sycl::free(sum, q);
  sycl::free(most, q);
}
