// Commands that race with each other. A comment marks the line of the finding, and its other side.
#include "story.hpp"

STORY(kernel_reads_what_a_kernel_writes) {
  Usm<> in(q, DEVICE), out(q, DEVICE);
  int *x = in.data, *y = out.data;
  auto made = q.parallel_for(N, [=](auto i) { x[i] = i; });             // other
  q.parallel_for(N, unless_wrong(made), [=](auto i) { y[i] = x[i]; });  // ZE-MEM-RACE
  q.wait();
}

STORY(kernel_overwrites_what_a_kernel_reads) {
  Usm<> in(q, DEVICE), out(q, DEVICE);
  int *x = in.data, *y = out.data;
  auto used = a.parallel_for(N, [=](auto i) { y[i] = x[i]; });       // other
  b.parallel_for(N, unless_wrong(used), [=](auto i) { x[i] = 0; });  // ZE-MEM-RACE
  a.wait(), b.wait();
}

STORY(kernel_before_its_upload) {
  Usm<> staging(q, HOST), in(q, DEVICE);
  int *x = in.data;
  auto uploaded = q.memcpy(x, staging.data, BYTES);                       // other
  q.parallel_for(N, unless_wrong(uploaded), [=](auto i) { x[i] += 1; });  // ZE-MEM-RACE
  q.wait();
}

STORY(download_before_its_kernel) {
  Usm<> out(q, DEVICE);
  std::vector<int> result(N);
  int *x = out.data;
  auto made = q.parallel_for(N, [=](auto i) { x[i] = 7; });      // other
  q.memcpy(result.data(), x, BYTES, unless_wrong(made)).wait();  // ZE-MEM-RACE
  q.wait();
}

STORY(depends_on_the_wrong_event) {
  Usm<> left(q, DEVICE), right(q, DEVICE);
  int *x = left.data, *y = right.data;
  auto first = q.fill(x, 1, N);
  auto second = q.fill(y, 2, N);  // other
  q.submit([&](sycl::handler &h) {  // ZE-MEM-RACE
    h.depends_on(first);
    h.depends_on(wrong ? first : second);
    h.parallel_for(N, [=](auto i) { x[i] += y[i]; });
  });
  q.wait();
}

STORY(halves_overlap_by_one_byte) {
  Usm<char> text(q, DEVICE, 64);
  char *x = text.data, *rest = x + 31;
  a.parallel_for(31 + wrong, [=](auto i) { x[i] = 'a'; });  // other
  b.parallel_for(33, [=](auto i) { rest[i] = 'b'; });       // ZE-MEM-RACE
  a.wait(), b.wait();
}

STORY(interleaved_strides) {
  Usm<> data(q, DEVICE, 2 * N + 2);
  int *x = data.data, shift = 1 + wrong;
  a.parallel_for(N, [=](auto i) { x[2 * i] = 1; });          // other
  b.parallel_for(N, [=](auto i) { x[2 * i + shift] = 2; });  // ZE-MEM-RACE
  a.wait(), b.wait();
}

STORY(scatters_share_one_index) {
  Usm<> data(q, DEVICE, 2 * N), indices(q, SHARED, 2 * N);
  int *x = data.data, *at = indices.data;
  for (size_t i = 0; i < 2 * N; i++) at[i] = (i * i + i) / 2 % (2 * N);
  if (wrong) at[N + 500] = at[77];
  a.parallel_for(N, [=](auto i) { x[at[i]] = 1; });      // other
  b.parallel_for(N, [=](auto i) { x[at[N + i]] = 2; });  // ZE-MEM-RACE
  a.wait(), b.wait();
}

STORY(stencil_reads_the_halo_of_a_neighbour) {
  Usm<> before(q, DEVICE), after(q, DEVICE);
  int *x = before.data, *y = after.data;
  a.parallel_for(N / 2, [=](auto i) { x[i] = i; });
  auto made = b.parallel_for(N / 2, [=](auto i) { x[N / 2 + i] = i; });                 // other
  a.parallel_for(N / 2, unless_wrong(made), [=](auto i) { y[i] = x[i] + x[i + 1]; });  // ZE-MEM-RACE
  a.wait(), b.wait();
}

STORY(through_a_table_of_pointers) {
  Usm<> first(q, DEVICE), second(q, DEVICE);
  Usm<int *> table(q, SHARED, 1);
  int **rows = table.data;
  rows[0] = wrong ? first.data : second.data;
  a.parallel_for(N, [=](auto i) { rows[0][i] = 1; });  // other
  b.fill(first.data, 2, N);                            // ZE-MEM-RACE
  a.wait(), b.wait();
}

STORY(plain_store_beside_an_atomic) {
  Usm<> counter(q, DEVICE, 1);
  int *total = counter.data;
  a.parallel_for(N, [=](auto) { Counter(*total) += 1; });                      // other
  b.single_task([=, plain = wrong] { plain ? *total = 0 : Counter(*total) = 0; });  // ZE-MEM-RACE
  a.wait(), b.wait();
}

STORY(reduction_before_its_input) {
  Usm<> in(q, DEVICE), total(q, SHARED, 1);
  int *x = in.data;
  auto add = [=](sycl::id<1> i, auto &sum) { sum += x[i]; };
  auto sum = sycl::reduction(total.data, sycl::plus<>());
  auto made = a.parallel_for(N, [=](auto i) { x[i] = 1; });        // other
  b.parallel_for(sycl::range<1>(N), unless_wrong(made), sum, add);  // ZE-MEM-RACE
  a.wait(), b.wait();
}

STORY(vector_store_reaches_further) {
  Usm<> data(q, DEVICE, 16);
  int *x = data.data;
  a.single_task([=] { *reinterpret_cast<sycl::int4 *>(x) = sycl::int4(1); });  // other
  b.memset(x + 4 - wrong, 0, sizeof(int));                                     // ZE-MEM-RACE
  a.wait(), b.wait();
}

STORY(group_copy_before_its_input) {
  Usm<> in(q, DEVICE), out(q, DEVICE);
  int *x = in.data, *y = out.data;
  auto made = a.fill(x, 3, N);      // other
  b.submit([&](sycl::handler &h) {  // ZE-MEM-RACE
    h.depends_on(unless_wrong(made));
    sycl::local_accessor<int> tile(64, h);
    h.parallel_for(sycl::nd_range<1>(64, 64), [=](sycl::nd_item<1> item) {
      using sycl::access::address_space, sycl::access::decorated;
      auto from = sycl::address_space_cast<address_space::global_space, decorated::yes>(x);
      item.wait_for(item.async_work_group_copy(tile.get_multi_ptr<decorated::yes>(), from, 64));
      y[item.get_local_id(0)] = tile[item.get_local_id(0)];
    });
  });
  a.wait(), b.wait();
}

STORY(second_result_of_a_builtin) {
  Usm<float> data(q, DEVICE), copy(q, HOST);
  float *x = data.data;
  auto made = a.parallel_for(N, [=](sycl::id<1> i) {  // other
    using sycl::access::address_space, sycl::access::decorated;
    auto cosine = sycl::address_space_cast<address_space::global_space, decorated::yes>(x + i);
    sycl::sincos(float(i), cosine);
  });
  b.copy(x, copy.data, N, unless_wrong(made));  // ZE-MEM-RACE
  a.wait(), b.wait();
}

STORY(graph_and_a_kernel_beside_it) {
  namespace graphs = sycl::ext::oneapi::experimental;
  Usm<> data(q, DEVICE);
  int *x = data.data;
  graphs::command_graph graph(a.get_context(), a.get_device());
  graph.begin_recording(a);
  a.parallel_for(N, [=](auto i) { x[i] += 1; });
  graph.end_recording();
  auto ready = graph.finalize();
  auto ran = a.ext_oneapi_graph(ready);                              // other
  b.parallel_for(N, unless_wrong(ran), [=](auto i) { x[i] *= 2; });  // ZE-MEM-RACE
  a.wait(), b.wait();
}

STORY(upload_of_a_vector_that_a_download_fills) {
  Usm<> first(q, DEVICE), second(q, DEVICE);
  std::vector<int> between(N);
  auto downloaded = a.memcpy(between.data(), first.data, BYTES);          // other
  b.memcpy(second.data, between.data(), BYTES, unless_wrong(downloaded));  // ZE-MEM-RACE
  a.wait(), b.wait();
}

// It needs two cards, so it has a test of its own and no marks.
STORY(across_devices) {
  auto devices = sycl::device::get_devices(sycl::info::device_type::gpu);
  sycl::queue second(q.get_context(), devices.at(1));
  Usm<> data(q, HOST);
  int *x = data.data;
  auto made = q.parallel_for(N, [=](auto i) { x[i] = 1; });
  if (!wrong) made.wait();
  second.parallel_for(N, [=](auto i) { x[i] += 1; }).wait();
  q.wait();
}
