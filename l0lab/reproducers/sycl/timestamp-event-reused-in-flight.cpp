static void reproduce() {
  sycl::queue q{in_order{}};
  Memory large(q, DEVICE, LARGE);
  q.memset(large, 1, LARGE);
  for (int round = 0; round < 3; round++) extra::submit_profiling_tag(q);
  auto tag = extra::submit_profiling_tag(q);
  tag.wait();
  tag.get_profiling_info<sycl::info::event_profiling::command_end>();
}
