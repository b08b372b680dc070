#include <sycl/sycl.hpp>

extern char *from, *to;

inline __attribute__((always_inline)) void inlined_from_a_header(sycl::queue &q) {
  q.memcpy(to, from, __LINE__).wait();
}
