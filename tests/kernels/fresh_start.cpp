// Fails unless its variable and its memory are as new. With an argument, it forgets a barrier.
#include <sycl/sycl.hpp>
namespace ext = sycl::ext::oneapi::experimental;

ext::device_global<int, decltype(ext::properties{ext::device_image_scope})> runs;

int main(int count, char **) {
  sycl::queue q;
  int *seen = sycl::malloc_shared<int>(2, q);
  q.single_task([=] { seen[0] += ++runs.get(); });
  if (count == 1) q.ext_oneapi_submit_barrier();
  q.single_task([=] { seen[1] += seen[0]; });
  q.wait();
  const bool is_wrong = count == 1 && seen[1] != 1;
  sycl::free(seen, q);
  return is_wrong || !getenv("SYCL_OF_THE_USER");
}
