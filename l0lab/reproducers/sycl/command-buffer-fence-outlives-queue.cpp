static void reproduce() {
  sycl::queue owner;
  Memory memory(owner, DEVICE);
  auto graph = graph_of(owner, [&](sycl::handler &h) { h.memset(memory, 42, SIZE); });
  for (int round = 0; round < 3; round++) {
    sycl::queue q{in_order{}};
    q.ext_oneapi_graph(graph);
    q.wait();
  }
}
