// Small and large blocks of USM, misused. A comment marks the line of the finding, and its other side.
#include "story.hpp"

STORY(kernel_uses_a_freed_block) {
  Usm<> keeps_the_slab(q, DEVICE, 16);
  int *x = sycl::malloc_device<int>(16, q);
  if (wrong) sycl::free(x, q);                           // other
  q.parallel_for(16, [=](auto i) { x[i] = i; }).wait();  // USM-USE-AFTER-FREE
  if (!wrong) sycl::free(x, q);
}

STORY(copy_uses_a_freed_block) {
  Usm<> data(q, DEVICE, 16);
  int *x = sycl::malloc_host<int>(16, q);
  if (wrong) sycl::free(x, q);       // other
  q.memcpy(x, data.data, 64).wait();  // USM-USE-AFTER-FREE
  if (!wrong) sycl::free(x, q);
}

STORY(small_block_freed_under_a_kernel) {
  int *x = sycl::malloc_device<int>(16, q);
  auto used = q.parallel_for(16, [=](auto i) { x[i] = i; });  // other
  if (!wrong) used.wait();
  sycl::free(x, q);  // USM-FREE-IN-USE
  q.wait();
}

STORY(large_block_freed_under_a_kernel) {
  int *x = sycl::malloc_device<int>(1 << 24, q);
  auto used = a.parallel_for(N, [=](auto i) { x[i] = i; });  // other
  if (!wrong) used.wait();
  sycl::free(x, q);  // USM-FREE-IN-USE
  a.wait();
}

STORY(staging_freed_under_a_copy) {
  Usm<> data(q, DEVICE);
  int *staging = sycl::malloc_host<int>(N, q);
  a.memcpy(data.data, staging, BYTES);  // other
  if (!wrong) a.wait();
  sycl::free(staging, q);  // USM-FREE-IN-USE
  a.wait();
}

STORY(freed_under_a_kernel_that_loads_its_pointer) {
  Usm<int *> table(q, SHARED, 1);
  int **rows = table.data, *row = rows[0] = sycl::malloc_device<int>(16, q);
  a.parallel_for(16, [=](auto i) { rows[0][i] = 1; });  // other
  if (!wrong) a.wait();
  sycl::free(row, q);  // USM-FREE-IN-USE
  a.wait();
}

STORY(freed_twice) {
  Usm<> keeps_the_slab(q, SHARED, 16);
  int *x = sycl::malloc_shared<int>(16, q);
  q.fill(x, 0, 16).wait();
  sycl::free(x, q);  // other
  try {
    sycl::free(wrong ? x : nullptr, q);  // USM-DOUBLE-FREE
  } catch (sycl::exception &) {
  }
}

STORY(kernel_writes_past_the_end) {
  int *x = sycl::malloc_device<int>(10, q);                      // other
  q.parallel_for(10 + wrong, [=](auto i) { x[i] = i; }).wait();  // USM-OUT-OF-BOUNDS
  sycl::free(x, q);
}

STORY(kernel_reads_into_a_live_neighbour) {
  Usm<> first(q, DEVICE, 16), second(q, DEVICE, 16), third(q, DEVICE, 16);
  int *x = first.data, *y = second.data, *z = third.data, shift = wrong;
  q.parallel_for(16, [=](auto i) { z[i] = x[i + shift] + y[i + shift]; }).wait();  // USM-OUT-OF-BOUNDS
}

STORY(range_rounded_up_to_whole_groups) {
  float *x = sycl::malloc_shared<float>(1000, q);  // other
  size_t limit = wrong ? 1024 : 1000;
  q.parallel_for(sycl::nd_range<1>(1024, 64), [=](sycl::nd_item<1> item) {  // USM-OUT-OF-BOUNDS
    if (size_t i = item.get_global_id(0); i < limit) x[i] = 1;
  });
  q.wait();
  sycl::free(x, q);
}

STORY(kernel_reads_before_the_start) {
  Usm<> in(q, DEVICE, 100), out(q, DEVICE, 100);
  int *x = in.data, *y = out.data, first = !wrong;
  q.parallel_for(99, [=](size_t i) { y[i] = x[i + first] - x[i + first - 1]; });  // USM-OUT-OF-BOUNDS
  q.wait();
}

STORY(copy_is_too_long) {
  Usm<> source(q, HOST);
  int *x = sycl::malloc_device<int>(25, q);                 // other
  q.memcpy(x, source.data, 100 + wrong * sizeof *x).wait();  // USM-OUT-OF-BOUNDS
  sycl::free(x, q);
}

// Only a warning, so it has no marks.
STORY(input_never_set) {
  Usm<> out(q, DEVICE);
  int *x = sycl::malloc_device<int>(N, q), *y = out.data;
  q.parallel_for(N, [=](auto i) { y[i] = x[i]; }).wait();
  sycl::free(x, q);
}
