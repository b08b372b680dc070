static void reproduce() {
  sycl::queue q;
  Memory source(q, DEVICE, LARGE), to(q, HOST, LARGE), small(q, DEVICE);
  q.memset(source, 42, LARGE).wait();
  auto copied = q.memcpy(to, source, LARGE);
  q.memset(small, 1, SIZE).wait();
  q.wait();
  expect_bytes(to + LARGE - SIZE, SIZE, 42);
  copied.wait();
}
