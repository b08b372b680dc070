static void reproduce() {
  sycl::queue q{in_order{}};
  Memory memory(q, DEVICE);
  for (int round = 0; round < 300; round++) {
    extra::partial_barrier(q, {q.memset(memory, 1, SIZE)});
    q.wait();
  }
}
