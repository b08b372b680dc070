// Each kind of USM, with pointers inside structures and tables.
#include <sycl/sycl.hpp>

struct Node {
  Node *next;
  int *values;
};
struct Span {
  char tag;
  int *data;
  short size;
};

int main() {
  sycl::queue q{sycl::property::queue::in_order{}};
  constexpr int n = 1000;
  int *arrays[] = {sycl::malloc_host<int>(n, q), sycl::malloc_shared<int>(n, q),
                   sycl::malloc_device<int>(n, q)};
  Node *nodes = sycl::malloc_shared<Node>(3, q);
  for (int k = 0; k < 3; k++) {
    nodes[k] = {k < 2 ? nodes + k + 1 : nullptr, arrays[k]};
    Span span{char(k + 1), arrays[k], n};
    q.parallel_for(n, [=](sycl::id<1> i) { span.data[i] = span.tag * int(i) + span.size; });
  }
  constexpr size_t large = 5 << 20;
  long *sums = sycl::malloc_device<long>(large, q), *last = sums + large - n;
  q.fill(sums, 5L, large);
  q.parallel_for(n, [=](sycl::id<1> i) {
    for (Node *node = nodes; node; node = node->next) last[i] += node->values[i];
  });
  std::vector<long> seen(n + 1);
  q.copy(last - 1, seen.data(), n + 1).wait();
  printf("%ld %ld %ld %d %d\n", seen[0], seen[1], seen[n], arrays[0][7], arrays[1][7]);
  for (void *memory : {(void *)arrays[0], (void *)arrays[1], (void *)arrays[2], (void *)nodes,
                       (void *)sums})
    sycl::free(memory, q);
}
