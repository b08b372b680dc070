static void reproduce() {
  sycl::queue q{{in_order{}, sycl::property::queue::enable_profiling{}}};
  Memory memory(q, DEVICE);
  for (int round = 0; round < 1000; round++) {
    q.memset(memory, 1, SIZE).wait();
    q.wait();
  }
}
