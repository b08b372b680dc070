static void reproduce() {
  TwoCards cards;
  auto first = cards.queue(0, in_order{}), second = cards.queue(1, in_order{});
  Memory to(second, HOST);
  sycl::buffer<Byte> buffer(SIZE);
  fill_buffer(first, buffer, 42).wait();
  fill_buffer(second, buffer, 1, SIZE / 2).wait();
  read_buffer(second, buffer, to).wait();
  expect_bytes(to + SIZE / 2, SIZE / 2, 42);
}
