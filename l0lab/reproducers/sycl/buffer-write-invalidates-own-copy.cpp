static void reproduce() {
  TwoCards cards;
  auto first = cards.queue(0, in_order{}), second = cards.queue(1, in_order{});
  Memory to(first, HOST);
  sycl::buffer<Byte> buffer(SIZE);
  fill_buffer(first, buffer, 1).wait();
  read_buffer(second, buffer, to).wait();
  fill_buffer(first, buffer, 42).wait();
  read_buffer(first, buffer, to).wait();
  expect_bytes(to, SIZE, 42);
}
