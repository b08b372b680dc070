// usage: launches empty|device COUNT. Prints the seconds that a stream of tiny kernels took on an
// in-order queue, with a wait after every 50. The first 50 build the kernel, and are not timed.
#include <chrono>
#include <sycl/sycl.hpp>

int main(int, char **words) {
  const std::string shape = words[1];
  const int count = std::stoi(words[2]), warm_up = 50, items = 64;
  sycl::queue q{sycl::property::queue::in_order{}};
  int *data = sycl::malloc_device<int>(items, q);
  q.fill(data, 0, items).wait();
  auto start = std::chrono::steady_clock::now();
  for (int launch = 1; launch <= warm_up + count; launch++) {
    if (shape == "empty") sycl::ext::oneapi::experimental::single_task(q, [] {});
    else q.parallel_for(items, [=](sycl::id<1> i) { data[i] += launch % 2; });
    if (launch % 50 == 0) q.wait();
    if (launch == warm_up) start = std::chrono::steady_clock::now();
  }
  q.wait();
  std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
  printf("%f\n", taken.count());
  int last = 0;
  q.copy(data + items - 1, &last, 1).wait();
  sycl::free(data, q);
  return last != (shape == "empty" ? 0 : (warm_up + count + 1) / 2);
}
