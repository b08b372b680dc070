static void reproduce() {
  sycl::queue q{{in_order{}, batched{}}};
  auto fill_and_copy = [&] {
    Memory source(q, DEVICE), to(q, HOST);
    for (Byte round = 1; round <= 100 && !has_failed; round++) {
      q.memset(source, round, SIZE);
      q.memcpy(to, source, SIZE);
      q.wait();
      expect_bytes(to, SIZE, round);
    }
  };
  std::thread other(fill_and_copy);
  fill_and_copy();
  other.join();
}
