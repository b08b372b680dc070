// printf and sycl::stream in their places among the host's output, and an assert that holds.
#include <cassert>
#include <sycl/sycl.hpp>

int main(int count, char **) {
  sycl::queue q;
  printf("before ");
  fflush(stdout);
  q.single_task([=] {
    assert(count == 1);
    sycl::ext::oneapi::experimental::printf("%s %d %.1f\n", "printf", 41 + count, 2.5f);
  });
  q.wait();
  q.submit([&](sycl::handler &h) {
    sycl::stream out{1024, 256, h};
    h.single_task([=] { out << "stream " << count << ' ' << sycl::int2{3, 4} << sycl::endl; });
  });
  q.wait();
  printf("after\n");
}
