// Three processes at once, each with memory of its own at what may be the same address.
#include <sycl/sycl.hpp>
#include <sys/wait.h>
#include <unistd.h>

int work(int rank) {
  sycl::queue q{sycl::property::queue::in_order{}};
  int *value = sycl::malloc_device<int>(1, q), seen;
  q.fill(value, 0, 1);
  for (int round = 0; round < 20; round++) q.single_task([=] { *value += rank; }).wait();
  q.copy(value, &seen, 1).wait();
  sycl::free(value, q);
  return seen;
}

int main() {
  for (int rank : {1, 2})
    if (!fork()) return work(rank) != 20 * rank;
  int own = work(3), first, second;
  wait(&first);
  wait(&second);
  printf("%d %d %d\n", own, first, second);
}
