// Buffers, with ranged accessors, a sub-buffer and the order that the runtime infers.
#include <numeric>
#include <sycl/sycl.hpp>

int main() {
  sycl::queue q;
  std::vector<int> line(4096);
  std::iota(line.begin(), line.end(), 0);
  sycl::buffer<float, 2> grid{{64, 64}};
  {
    sycl::buffer whole{line};
    sycl::buffer<int> upper{whole, 2048, 2048};
    q.submit([&](sycl::handler &h) {
      sycl::accessor part{upper, h};
      h.parallel_for(2048, [=](sycl::id<1> i) { part[i] *= 2; });
    });
    q.submit([&](sycl::handler &h) {
      sycl::accessor in{whole, h, sycl::read_only};
      sycl::accessor out{grid, h, sycl::write_only, sycl::no_init};
      h.parallel_for(grid.get_range(), [=](sycl::item<2> i) { out[i] = in[i.get_linear_id()]; });
    });
    q.submit([&](sycl::handler &h) {
      sycl::accessor window{grid, h, sycl::range{2, 3}, sycl::id{10, 20}};
      h.parallel_for(window.get_range(), [=](sycl::id<2> i) { window[i] = -window[i]; });
    });
  }
  sycl::host_accessor result{grid};
  printf("%d %d %g %g %g\n", line[2047], line[2048], result[11][22], result[11][23], result[63][63]);
}
