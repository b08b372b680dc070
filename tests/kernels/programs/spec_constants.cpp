// Specialization constants of each size, at their defaults and at two other values.
#include <sycl/sycl.hpp>

struct Pair {
  short low;
  double high;
};
constexpr sycl::specialization_id<int> factor{2};
constexpr sycl::specialization_id<bool> negate{false};
constexpr sycl::specialization_id<signed char> tiny{1};
constexpr sycl::specialization_id<Pair> pair{Pair{3, 0.5}};

int main() {
  sycl::queue q;
  double *out = sycl::malloc_shared<double>(1, q);
  for (int round = 0; round < 3; round++) {
    q.submit([&](sycl::handler &h) {
      if (round) {
        h.set_specialization_constant<factor>(10 * round);
        h.set_specialization_constant<negate>(round == 2);
        h.set_specialization_constant<tiny>(-round);
        h.set_specialization_constant<pair>({-7, 0.25});
      }
      h.single_task([=](sycl::kernel_handler k) {
        Pair p = k.get_specialization_constant<pair>();
        double value = k.get_specialization_constant<factor>() * p.low + p.high;
        value += 1000 * k.get_specialization_constant<tiny>();
        *out = k.get_specialization_constant<negate>() ? -value : value;
      });
    });
    q.wait();
    printf("%g%c", *out, round < 2 ? ' ' : '\n');
  }
  sycl::free(out, q);
}
