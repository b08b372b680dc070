// The first device and the last, in one context, pass data on and keep a global each.
// With an argument, it is the last device that waits for the first, and not the host.
#include <sycl/sycl.hpp>
namespace ext = sycl::ext::oneapi::experimental;

ext::device_global<int, decltype(ext::properties{ext::device_image_scope})> launches;

int main(int words, char **) {
  auto devices = sycl::device{}.get_platform().get_devices();
  sycl::context context{devices};
  sycl::queue first{context, devices.front()}, last{context, devices.back()};
  int *here = sycl::malloc_device<int>(64, first), *there = sycl::malloc_device<int>(64, last);
  int *seen = sycl::malloc_host<int>(3, context);
  auto count = [=](sycl::queue &q, int *out) {
    q.single_task([=] { *out = ++launches.get(); }).wait();
  };
  auto done = first.parallel_for(64, [=](sycl::id<1> i) { here[i] = i * i; });
  if (words == 1) done.wait();
  done = words == 1 ? last.copy(here, there, 64) : last.copy(here, there, 64, done);
  last.single_task(done, [=] { seen[0] = there[63] + there[2]; }).wait();
  count(first, seen + 1);
  count(last, seen + 2);
  printf("%d %d %d\n", seen[0], seen[1], seen[2] == (devices.size() > 1 ? 1 : 2));
  for (int *memory : {here, there, seen}) sycl::free(memory, context);
}
