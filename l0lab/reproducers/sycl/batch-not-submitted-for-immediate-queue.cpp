static void reproduce() {
  sycl::queue producer{{in_order{}, batched{}}}, consumer{in_order{}};
  Memory source(producer, DEVICE), to(producer, HOST);
  auto filled = producer.memset(source, 42, SIZE);
  consumer.memcpy(to, source, SIZE, filled).wait();
  expect_bytes(to, SIZE, 42);
  producer.wait();
}
