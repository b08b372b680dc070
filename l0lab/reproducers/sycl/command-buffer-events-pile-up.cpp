static void reproduce() {
  sycl::queue q;
  Memory memory(q, DEVICE);
  for (int round = 0; round < 300; round++)
    graph_of(q, [&](sycl::handler &h) { h.memset(memory, 42, SIZE); });
}
