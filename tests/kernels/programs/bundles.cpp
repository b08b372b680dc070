// A kernel bundle is compiled and linked by hand, and a kernel calls into a shared library.
#include <sycl/sycl.hpp>

SYCL_EXTERNAL int triple(int value);
constexpr sycl::specialization_id<int> addend{1};
class Add;

int main() {
  sycl::queue q{sycl::property::queue::in_order{}};
  int *out = sycl::malloc_shared<int>(2, q);
  auto input = sycl::get_kernel_bundle<sycl::bundle_state::input>(q.get_context(),
                                                                  {sycl::get_kernel_id<Add>()});
  input.set_specialization_constant<addend>(40);
  auto linked = sycl::link(sycl::compile(input));
  q.submit([&](sycl::handler &h) {
    h.use_kernel_bundle(linked);
    h.single_task<Add>([=](sycl::kernel_handler k) {
      out[0] = 2 + k.get_specialization_constant<addend>();
    });
  });
  q.single_task([=] { out[1] = triple(out[0]); });
  q.wait();
  printf("%d %d\n", out[0], out[1]);
  sycl::free(out, q);
}
