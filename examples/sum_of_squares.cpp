// An ordinary SYCL program. Given any argument, it forgets to wait for its result.
//
//   icpx -fsycl -g sum_of_squares.cpp -o sum_of_squares
//   l0sim exec -- ./sum_of_squares             # 332833500
//   l0sim exec -- ./sum_of_squares forget      # a race, at the line that prints
#include <sycl/sycl.hpp>

int main(int count, char **) {
  sycl::queue q;
  long *total = sycl::malloc_shared<long>(1, q);
  *total = 0;
  sycl::event summed = q.parallel_for(sycl::range{1000}, sycl::reduction(total, sycl::plus<>{}),
                                      [](sycl::id<1> i, auto &sum) { sum += i[0] * i[0]; });
  if (count == 1) summed.wait();
  printf("%ld\n", *total);
  q.wait();
  sycl::free(total, q);
}
