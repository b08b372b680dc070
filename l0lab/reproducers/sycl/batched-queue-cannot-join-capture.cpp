static void reproduce() {
  sycl::queue first{in_order{}}, second{{in_order{}, batched{}}};
  Memory source(first, DEVICE), to(first, HOST);
  extra::command_graph graph(first, extra::property::graph::enable_native_recording{});
  graph.begin_recording(first);
  auto filled = first.memset(source, 42, SIZE);
  auto copied = second.memcpy(to, source, SIZE, filled);
  first.ext_oneapi_submit_barrier({copied});
  graph.end_recording();
}
