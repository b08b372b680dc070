static void reproduce() {
  sycl::queue q{in_order{}}; // On an integrated GPU.
  std::vector<Byte> bytes(SIZE);
  sycl::buffer<Byte> buffer(bytes.data(), sycl::range(SIZE));
  for (int round = 0; round < 300; round++) {
    fill_buffer(q, buffer, 42);
    sycl::host_accessor view(buffer);
    expect_bytes(&view[0], SIZE, 42);
  }
}
