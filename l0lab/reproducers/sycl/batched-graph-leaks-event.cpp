static void reproduce() {
  sycl::queue q{{in_order{}, batched{}}};
  Memory memory(q, DEVICE);
  extra::command_graph graph(q, extra::property::graph::enable_native_recording{});
  graph.begin_recording(q);
  q.memset(memory, 1, SIZE);
  graph.end_recording();
  auto executable = graph.finalize();
  for (int round = 0; round < 1000; round++) {
    q.ext_oneapi_graph(executable);
    q.wait();
  }
}
