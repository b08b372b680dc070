// Mistakes behind a wrapper. Each further argument adds a caller.
#include <sycl/sycl.hpp>

struct Array {
  Array(sycl::queue &q) : items(sycl::malloc_device<int>(16, q)) {}
  int *items;
};

sycl::event overrun(sycl::queue &q, int *items, sycl::event after) {
  return q.parallel_for(17, after, [=](auto i) { items[i] = 1; });
}

int main(int count, char **) {
  sycl::queue q{sycl::property::queue::in_order()};
  Array first(q);
  sycl::event last;
  for (int turn = 0; turn < 3; turn++) last = overrun(q, first.items, last);
  if (count > 1) Array second(q);
  if (count > 2) overrun(q, first.items, last);
  q.wait();
}
