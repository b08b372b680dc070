static void reproduce() {
  sycl::queue q;
  Memory memory(q, HOST);
  auto graph = graph_of(q, [&](sycl::handler &h) { h.memset(memory, 42, SIZE); });
  for (int round = 0; round < 100 && !has_failed; round++) {
    std::fill_n(memory.bytes, SIZE, 0);
    q.ext_oneapi_graph(graph).wait();
    expect_bytes(memory, SIZE, 42);
  }
}
