// A command's three times are on one clock, however long the host dawdles.
#include <sycl/sycl.hpp>
#include <unistd.h>
namespace times = sycl::info::event_profiling;

int main() {
  sycl::queue q{sycl::property::queue::enable_profiling{}};
  int *value = sycl::malloc_shared<int>(1, q);
  uint64_t before = 0;
  for (int round = 0; round < 3; round++) {
    sycl::event event = q.single_task([=] { *value = round; });
    event.wait();
    uint64_t submit = event.get_profiling_info<times::command_submit>();
    uint64_t start = event.get_profiling_info<times::command_start>();
    uint64_t end = event.get_profiling_info<times::command_end>();
    printf("%d", before <= submit && submit <= start && start <= end);
    fprintf(stderr, "times %lu %lu %lu\n", submit, start, end);
    before = end;
    usleep(20'000);
  }
  printf(" %d\n", *value);
  sycl::free(value, q);
}
