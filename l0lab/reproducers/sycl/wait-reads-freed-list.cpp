static void reproduce() {
  sycl::queue owner;
  Memory memory(owner, DEVICE);
  std::vector<Byte> data(232);  // As large as the record that the release frees.
  for (size_t i = 0; i < data.size(); i++) data[i] = i;
  for (int round = 0; round < 4; round++) {
    sycl::event filled;
    {
      sycl::queue q{in_order{}};
      filled = q.memset(memory, 1, SIZE);
    }
    std::vector<std::vector<Byte>> copies(8, data);
    filled.wait();
  }
}
