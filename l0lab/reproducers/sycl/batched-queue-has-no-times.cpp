static void reproduce() {
  sycl::queue q{{in_order{}, batched{}, sycl::property::queue::enable_profiling{}}};
  Memory memory(q, DEVICE);
  auto filled = q.memset(memory, 1, SIZE);
  filled.wait();
  filled.get_profiling_info<sycl::info::event_profiling::command_start>();
}
