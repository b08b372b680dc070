// Each way in which a kernel goes wrong, chosen by name. With a second argument, its correct twin.
#include <cassert>
#include <sycl/sycl.hpp>

namespace app {
template <int> class Store;
class Check;
class Spin;
}  // namespace app

int main(int count, char **words) {
  const std::string story = words[1];
  const bool wrong = count == 2;
  sycl::queue q;
  int *usm = sycl::malloc_shared<int>(1, q), on_stack = 0;
  int *large = sycl::malloc_device<int>(1 << 24, q), *target = usm;
  *usm = 0;
  if (wrong && story == "null") target = nullptr;
  if (wrong && story == "pageable") target = &on_stack;
  if (wrong && story == "overrun") target = large + (1 << 24) + 4;
  if (wrong && story == "freed") target = large;
  auto store = [&](int *to) { return q.single_task<app::Store<7>>([=] { *to = 7; }); };
  store(large).wait();
  if (story == "freed") sycl::free(std::exchange(large, nullptr), q);
  try {
    if (story == "assert") {
      q.parallel_for<app::Check>(4, [=](sycl::id<1> i) { assert(!wrong || i != 2); });
    } else if (story == "spin") {
      puts("spinning");
      fflush(stdout);
      q.single_task<app::Spin>([=] {
        for (volatile int *flag = usm; wrong && !*flag;) continue;
      });
    } else {
      sycl::event stored = store(target);
      if (story == "early" && !wrong) stored.wait();
      if (story == "early") printf("read %d\n", *usm);
    }
    q.wait_and_throw();
    puts("done");
  } catch (const sycl::exception &error) {
    printf("caught %s\n", error.what());
    fflush(stdout);
    _Exit(0);
  }
  sycl::free(usm, q);
  sycl::free(large, q);
}
