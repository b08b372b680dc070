// A recorded command graph keeps each launch's own arguments, and runs at each replay.
#include <sycl/sycl.hpp>
namespace ext = sycl::ext::oneapi::experimental;

int main() {
  sycl::queue q{sycl::property::queue::in_order{}};
  int *data = sycl::malloc_device<int>(256, q), seen[256];
  q.fill(data, 0, 256).wait();
  {
    ext::command_graph graph{q.get_context(), q.get_device()};
    graph.begin_recording(q);
    for (int step : {1, 2})
      q.parallel_for(256, [=](sycl::id<1> i) { data[i] = 2 * data[i] + step * int(i); });
    graph.end_recording();
    auto executable = graph.finalize();
    for (int replay = 0; replay < 3; replay++) q.ext_oneapi_graph(executable);
    q.copy(data, seen, 256).wait();
  }
  printf("%d %d\n", seen[1], seen[255]);
  sycl::free(data, q);
}
