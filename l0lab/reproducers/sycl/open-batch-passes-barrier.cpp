static void reproduce() {
  sycl::queue q{batched{}};
  Memory large(q, DEVICE, LARGE), source(q, DEVICE), other(q, DEVICE), to(q, HOST), spare(q, HOST);
  auto slow = q.memset(large, 1, LARGE), filled = q.memset(source, 42, SIZE);
  q.memcpy(spare, other, SIZE);
  q.ext_oneapi_submit_barrier({slow, filled});
  q.memcpy(to, source, SIZE).wait();
  expect_bytes(to, SIZE, 42);
  q.wait();
}
