static void reproduce() {
  sycl::queue producer{in_order{}}, consumer{in_order{}};
  Memory first(producer, DEVICE), second(consumer, DEVICE);
  for (int round = 0; round < 2000; round++) {
    alarm(5);
    auto produced = producer.memset(first, 1, SIZE);
    consumer.memset(second, 2, SIZE, produced);
    std::thread one([&] { producer.wait(); }), other([&] { consumer.wait(); });
    consumer.memset(second, 3, SIZE, produced);
    one.join();
    other.join();
    consumer.wait();
  }
}
