static void reproduce() {
  sycl::queue q{in_order{}};
  Memory memory(q, DEVICE);
  for (int round = 0; round < 3000; round++) {
    extra::memset(q, memory, 1, SIZE);
    q.wait();
  }
}
