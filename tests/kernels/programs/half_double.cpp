// half, bfloat16, double and vectors, as arguments and in the maths libraries.
#include <cmath>
#include <complex>
#include <sycl/ext/oneapi/bfloat16.hpp>
#include <sycl/sycl.hpp>

int main(int count, char **) {
  sycl::queue q;
  double *out = sycl::malloc_shared<double>(6, q);
  sycl::half small = 0.1f * count;
  double fine = count + 1e-12;
  sycl::float3 vector{3.f * count, 4.f, 12.f};
  std::complex<double> z{-4. * count, 0};
  q.single_task([=] {
    out[0] = small * small;
    out[1] = (fine - 1) * 1e12;
    out[2] = sycl::length(vector);
    out[3] = std::tgamma(fine + 4);
    out[4] = std::sqrt(z).imag();
    out[5] = sycl::ext::oneapi::bfloat16{float(fine) * 3.14159f};
  });
  q.wait();
  for (int i = 0; i < 6; i++) printf("%.5g%c", out[i], i < 5 ? ' ' : '\n');
  sycl::free(out, q);
}
