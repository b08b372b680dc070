static void reproduce() {
  sycl::queue q;
  auto fill_and_read = [&] {
    Memory memory(q, HOST);
    for (Byte round = 1; round <= 100 && !has_failed; round++) {
      q.memset(memory, round, SIZE);
      q.wait();
      expect_bytes(memory, SIZE, round);
    }
  };
  std::thread other(fill_and_read);
  fill_and_read();
  other.join();
}
