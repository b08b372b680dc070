// Sub-groups have the size that the host is told, or that the kernel asks for.
#include <sycl/sycl.hpp>

class Any;
class Sixteen;

template <class Name> size_t told(sycl::queue &q) {
  auto id = sycl::get_kernel_id<Name>();
  auto bundle = sycl::get_kernel_bundle<sycl::bundle_state::executable>(q.get_context(), {id});
  using Size = sycl::info::kernel_device_specific::max_sub_group_size;
  return bundle.get_kernel(id).template get_info<Size>(q.get_device());
}

int main() {
  sycl::queue q{sycl::property::queue::in_order{}};
  int *out = sycl::malloc_shared<int>(4 * 128, q);
  sycl::nd_range<1> range{128, 64};
  q.parallel_for<Any>(range, [=](sycl::nd_item<1> it) {
    auto group = it.get_sub_group();
    out[it.get_global_id(0)] = sycl::reduce_over_group(group, 1, sycl::plus<>{});
  });
  q.parallel_for<Sixteen>(range, [=](sycl::nd_item<1> it) [[sycl::reqd_sub_group_size(16)]] {
    auto group = it.get_sub_group();
    int i = it.get_global_id(0);
    out[128 + i] = sycl::inclusive_scan_over_group(group, i, sycl::plus<>{});
    out[256 + i] = sycl::permute_group_by_xor(group, i, 5);
    out[384 + i] = sycl::group_broadcast(group, i, 3);
  });
  q.wait();
  printf("%d %zu %d %d %d\n", out[77] == told<Any>(q), told<Sixteen>(q), out[128 + 34],
         out[256 + 34], out[384 + 34]);
  sycl::free(out, q);
}
