// Atomics on integers and floats, in global and in local memory.
#include <sycl/sycl.hpp>

template <class T, auto scope = sycl::memory_scope::device>
using Atomic = sycl::atomic_ref<T, sycl::memory_order::relaxed, scope>;
struct Totals {
  int count, bins[4];
  unsigned long most;
  float quarters;
  double halves;
};

int main() {
  sycl::queue q;
  Totals *totals = new (sycl::malloc_shared<Totals>(1, q)) Totals{};
  q.submit([&](sycl::handler &h) {
    sycl::local_accessor<int> bins{4, h};
    h.parallel_for(sycl::nd_range<1>{8192, 128}, [=](sycl::nd_item<1> it) {
      size_t i = it.get_global_id(0), local = it.get_local_id(0);
      if (local < 4) bins[local] = 0;
      sycl::group_barrier(it.get_group());
      Atomic<int, sycl::memory_scope::work_group>{bins[i % 3]}++;
      Atomic<int> count{totals->count};
      for (int seen = count; !count.compare_exchange_weak(seen, seen + 1);) continue;
      Atomic<unsigned long>{totals->most}.fetch_max(i << 32);
      Atomic<float>{totals->quarters} += 0.25f;
      Atomic<double>{totals->halves} += 0.5;
      sycl::group_barrier(it.get_group());
      if (local < 4) Atomic<int>{totals->bins[local]} += bins[local];
    });
  });
  q.wait();
  printf("%d %d %d %lu %g %g\n", totals->count, totals->bins[0], totals->bins[2],
         totals->most >> 32, totals->quarters, totals->halves);
  sycl::free(totals, q);
}
