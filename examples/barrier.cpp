#include <sycl/sycl.hpp>
int main() {
  sycl::queue q;
  int *p = sycl::malloc_shared<int>(2, q);
  q.single_task([=] { p[0] = 7; });
  q.ext_oneapi_submit_barrier();
  q.single_task([=] { p[1] = p[0]; });
  q.wait();
  sycl::free(p, q);
}
