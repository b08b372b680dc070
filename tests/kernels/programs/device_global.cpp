// Both kinds of device_global, which kernels and copies share.
#include <sycl/sycl.hpp>
namespace ext = sycl::ext::oneapi::experimental;

using InImage = decltype(ext::properties{ext::device_image_scope});
ext::device_global<int[4]> table;
ext::device_global<long, InImage> counter;
ext::device_global<short[3], InImage> primes{2, 3, 5};

int main() {
  sycl::queue q{sycl::property::queue::in_order{}};
  int values[] = {1, 2, 3, 4};
  short initial[3];
  long count = 100;
  q.copy(primes, initial);
  q.copy(values, table);
  q.single_task([] { counter += table[3] * primes[2]; });
  q.copy(counter, &count).wait();
  printf("%d %ld ", initial[1], count);
  count = 1000;
  q.copy(&count, counter);
  for (int round = 0; round < 2; round++) q.single_task([] { table[0] += ++counter.get(); });
  q.copy(table, values).wait();
  printf("%d\n", values[0]);
}
