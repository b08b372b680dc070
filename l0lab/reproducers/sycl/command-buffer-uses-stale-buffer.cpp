static void reproduce() {
  TwoCards cards;
  auto runner = cards.queue(0, in_order{}), writer = cards.queue(1, in_order{});
  Memory to(runner, HOST);
  sycl::buffer<Byte> buffer(SIZE);
  buffer.set_write_back(false);
  extra::command_graph graph(runner, extra::property::graph::assume_buffer_outlives_graph{});
  graph.begin_recording(runner);
  read_buffer(runner, buffer, to);
  graph.end_recording();
  auto executable = graph.finalize();
  fill_buffer(writer, buffer, 42).wait();
  runner.ext_oneapi_graph(executable).wait();
  expect_bytes(to, SIZE, 42);
}
