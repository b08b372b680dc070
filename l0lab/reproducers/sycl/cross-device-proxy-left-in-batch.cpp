static void reproduce() {
  TwoCards cards;
  auto producer = cards.queue(0, in_order{}, batched{}), waiter = cards.queue(1, in_order{});
  Memory large(producer, DEVICE, LARGE), elsewhere(waiter, DEVICE);
  waiter.memset(elsewhere, 1, SIZE).wait();
  waiter.memset(elsewhere, 2, SIZE, producer.memset(large, 1, LARGE)).wait();
  producer.wait();
}
