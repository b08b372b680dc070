// Programs whose time is all in kernels. Prints the seconds of each, after a round that builds it.
#include <chrono>
#include <sycl/sycl.hpp>

template <class Launch> void measure(sycl::queue &q, const char *name, int rounds, Launch launch) {
  launch();
  q.wait();
  auto start = std::chrono::steady_clock::now();
  for (int round = 0; round < rounds; round++) launch();
  q.wait();
  std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
  printf("%s %f\n", name, taken.count());
}

int main() {
  constexpr size_t side = 4096, count = side * side, bodies = 16384, order = 1024, tile = 16;
  sycl::queue q{sycl::property::queue::in_order{}};
  float *from = sycl::malloc_device<float>(count, q), *to = sycl::malloc_device<float>(count, q);
  q.parallel_for(count, [=](sycl::id<1> i) { from[i] = to[i] = i % 1000; });

  measure(q, "n-body", 10, [&] {
    q.parallel_for(bodies, [=](sycl::id<1> i) {
      float pull = 0;
      for (size_t other = 0; other < bodies; other++) {
        float distance = from[other] - from[i];
        pull += distance * sycl::rsqrt(distance * distance + 1);
      }
      to[i] = pull;
    });
  });
  measure(q, "stencil", 100, [&] {
    q.parallel_for(sycl::range{side - 2, side - 2}, [=](sycl::id<2> at) {
      size_t i = (at[0] + 1) * side + at[1] + 1;
      to[i] = (from[i - side] + from[i - 1] + from[i] + from[i + 1] + from[i + side]) / 5;
    });
  });
  measure(q, "tiled-matmul", 5, [&] {
    q.submit([&](sycl::handler &h) {
      sycl::local_accessor<float, 2> left{{tile, tile}, h}, right{{tile, tile}, h};
      h.parallel_for(sycl::nd_range<2>{{order, order}, {tile, tile}}, [=](sycl::nd_item<2> it) {
        size_t row = it.get_global_id(0), column = it.get_global_id(1);
        size_t y = it.get_local_id(0), x = it.get_local_id(1);
        float sum = 0;
        for (size_t at = 0; at < order; at += tile) {
          left[y][x] = from[row * order + at + x];
          right[y][x] = from[(at + y) * order + column];
          sycl::group_barrier(it.get_group());
          for (size_t k = 0; k < tile; k++) sum += left[y][k] * right[k][x];
          sycl::group_barrier(it.get_group());
        }
        to[row * order + column] = sum;
      });
    });
  });
  measure(q, "reduction", 50, [&] {
    auto total = sycl::reduction(to, sycl::plus<float>{});
    q.parallel_for(sycl::range{count}, total, [=](sycl::id<1> i, auto &sum) { sum += from[i]; });
  });
  measure(q, "sub-group-scan", 50, [&] {
    q.parallel_for(sycl::nd_range<1>{count, 256}, [=](sycl::nd_item<1> it) {
      size_t i = it.get_global_id(0);
      to[i] = sycl::inclusive_scan_over_group(it.get_sub_group(), from[i], sycl::plus<>{});
    });
  });
  sycl::free(from, q);
  sycl::free(to, q);
}
