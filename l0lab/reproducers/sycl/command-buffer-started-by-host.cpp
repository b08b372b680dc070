static void reproduce() {
  sycl::queue q;
  Memory source(q, DEVICE, LARGE), to(q, HOST);
  auto graph = graph_of(q, [&](sycl::handler &h) { h.memcpy(to, source + LARGE - SIZE, SIZE); });
  q.memset(source, 42, LARGE);
  q.ext_oneapi_submit_barrier();
  q.ext_oneapi_graph(graph);
  q.wait();
  expect_bytes(to, SIZE, 42);
}
