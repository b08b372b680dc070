static void reproduce() {
  TwoCards cards;
  auto q = cards.queue(0, in_order{}), other = cards.queue(1, in_order{});
  Memory source(q, DEVICE, LARGE), to(q, HOST, LARGE), elsewhere(other, DEVICE);
  auto filled = q.memset(source, 42, LARGE);
  q.memcpy(to, source, LARGE);
  other.memset(elsewhere, 1, SIZE, filled);
  q.memset(source, 0, LARGE);
  q.wait();
  other.wait();
  expect_bytes(to, LARGE, 42);
}
