// Work-groups, with each kind of local memory and barriers.
#include <sycl/sycl.hpp>
namespace oneapi = sycl::ext::oneapi;

int main() {
  sycl::queue q{sycl::property::queue::in_order{}};
  constexpr int n = 64, tile = 16;
  int *a = sycl::malloc_shared<int>(4 * n * n, q), *b = a + n * n, *c = b + n * n, *d = c + n * n;
  for (int i = 0; i < n * n; i++) a[i] = i;
  q.submit([&](sycl::handler &h) {
    sycl::local_accessor<int, 2> local{{tile, tile}, h};
    h.parallel_for(sycl::nd_range<2>{{n, n}, {tile, tile}}, [=](sycl::nd_item<2> it) {
      size_t y = it.get_local_id(0), x = it.get_local_id(1);
      local[y][x] = a[it.get_global_linear_id()];
      sycl::group_barrier(it.get_group());
      b[(it.get_group(1) * tile + y) * n + it.get_group(0) * tile + x] = local[x][y];
    });
  });
  q.parallel_for(sycl::nd_range<1>{n * n, 1024}, [=](sycl::nd_item<1> it) {
    auto &local = *oneapi::group_local_memory_for_overwrite<int[1024]>(it.get_group());
    local[it.get_local_id(0)] = b[it.get_global_id(0)];
    sycl::group_barrier(it.get_group());
    c[it.get_global_id(0)] = local[1023 - it.get_local_id(0)];
  });
  q.parallel_for(sycl::nd_range<3>{{4, 6, 10}, {2, 3, 5}}, [=](sycl::nd_item<3> it) {
    d[it.get_global_linear_id()] = 100 * it.get_group_linear_id() + it.get_local_linear_id();
  });
  q.submit([&](sycl::handler &h) {
    h.parallel_for_work_group(sycl::range{2}, sycl::range{8}, [=](sycl::group<1> group) {
      int base = 7 * (group.get_group_id(0) + 1);
      group.parallel_for_work_item([&](sycl::h_item<1> it) {
        d[240 + it.get_global_id(0)] = base + it.get_local_id(0);
      });
    });
  });
  q.wait();
  printf("%d %d %d %d %d %d\n", b[1], b[n * 17 + 40], c[0], d[17], d[239], d[255]);
  sycl::free(a, q);
}
