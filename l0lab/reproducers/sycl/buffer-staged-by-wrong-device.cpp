static void reproduce() {
  TwoCards cards; // With no peer access.
  auto writer = cards.queue(0, in_order{}), reader = cards.queue(1, in_order{});
  Memory to(reader, HOST);
  sycl::buffer<Byte> buffer(SIZE);
  fill_buffer(writer, buffer, 42).wait();
  read_buffer(reader, buffer, to).wait();
  expect_bytes(to, SIZE, 42);
}
