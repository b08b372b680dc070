static void reproduce() {
  TwoCards cards;
  auto producer = cards.queue(0, in_order{}), consumer = cards.queue(1, in_order{});
  Memory first(producer, DEVICE), second(consumer, DEVICE);
  for (int round = 0; round < 300; round++) {
    consumer.memset(second, 2, SIZE, producer.memset(first, 1, SIZE));
    consumer.wait();
    producer.wait();
  }
}
