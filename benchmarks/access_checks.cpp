// usage: access_checks SHAPE FLOATS LAUNCHES. Prints the seconds that the launches took, after two
// that build the kernel and touch the memory. Then it waits, so that its memory can be measured.
#include <chrono>
#include <cmath>
#include <sycl/sycl.hpp>

int main(int, char **words) {
  std::string shape = words[1];
  size_t count = std::stoul(words[2]), side = std::sqrt(count);
  int launches = std::stoi(words[3]);
  sycl::queue q{sycl::property::queue::in_order{}};
  float *one = sycl::malloc_device<float>(count, q), *other = sycl::malloc_device<float>(count, q);
  q.parallel_for(count, [=](sycl::id<1> i) { one[i] = other[i] = i % 1000; });

  auto launch = [&] {
    float *from = one, *to = other;
    if (shape == "line")
      // SYCL wraps the kernel of a range that is not round in a loop, which slows the CPU's down.
      q.parallel_for(count - 1024, [=](sycl::id<1> i) {
        to[i + 1] = (from[i] + from[i + 1] + from[i + 2]) / 3;
      });
    else if (shape == "square")
      q.parallel_for(sycl::range{side - 2, side - 2}, [=](sycl::id<2> at) {
        size_t i = (at[0] + 1) * side + at[1] + 1;
        to[i] = (from[i - side] + from[i - 1] + from[i] + from[i + 1] + from[i + side]) / 5;
      });
    else if (shape == "strided")
      q.parallel_for(count / 2, [=](sycl::id<1> i) { to[2 * i] = from[2 * i + 1] / 2; });
    else
      q.parallel_for(count / 8, [=](sycl::id<1> i) {
        size_t at = 8 * i + (i * 0x9E3779B97F4A7C15 >> 61);
        to[at] = from[at] / 2;
      });
    std::swap(one, other);
  };
  launch();
  launch();
  q.wait();
  auto start = std::chrono::steady_clock::now();
  for (int round = 0; round < launches; round++) launch();
  q.wait();
  std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
  printf("%f\n", taken.count());
  fflush(stdout);
  getchar();
  sycl::free(one, q);
  sycl::free(other, q);
}
