// Kernels are compiled from OpenCL C as the program runs. With an argument, they have a slip.
#include <sycl/sycl.hpp>

namespace x = sycl::ext::oneapi::experimental;

int main(int argc, char **) {
  std::string source = R"(
    kernel void sums(global double2 *data, global int *total) {
      size_t i = get_global_id(0);
      data[i] = (double2)(i, SCALE * i);
      atomic_add(total, sub_group_reduce_add(1) == get_sub_group_size());
    })";
  sycl::queue q;
  auto text = x::create_kernel_bundle_from_source(q.get_context(), x::source_language::opencl,
                                                  source + (argc > 1 ? "slip" : ""));
  double *data = sycl::aligned_alloc_shared<double>(16, 128, q);
  int *total = sycl::malloc_shared<int>(1, q);
  *total = 0;
  try {
    auto built = x::build(text, x::properties{x::build_options{"-DSCALE=0.25"}});
    q.submit([&](sycl::handler &h) {
      h.set_args(data, total);
      h.parallel_for(sycl::nd_range<1>{64, 32}, built.ext_oneapi_get_kernel("sums"));
    }).wait();
    printf("%g %g %d\n", data[126], data[127], *total);
  } catch (sycl::exception &error) {
    puts(error.what());
  }
  sycl::device device = q.get_device();
  printf("%d%d%d%d %s\n", device.ext_oneapi_can_compile(x::source_language::opencl),
         device.ext_oneapi_supports_cl_c_version(x::opencl_c_3_0),
         device.ext_oneapi_supports_cl_c_feature("__opencl_c_subgroups"),
         device.ext_oneapi_supports_cl_extension("cl_khr_fp16"),
         device.ext_oneapi_cl_profile().c_str());
  sycl::free(data, q);
  sycl::free(total, q);
}
