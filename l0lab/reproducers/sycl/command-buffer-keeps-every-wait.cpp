static void reproduce() {
  sycl::queue q;
  Memory memory(q, DEVICE), other(q, DEVICE);
  auto graph = graph_of(q, [&](sycl::handler &h) { h.memset(memory, 42, SIZE); });
  for (int round = 0; round < 300; round++) {
    q.ext_oneapi_graph(graph, q.memset(other, 1, SIZE));
    q.wait();
  }
}
