static void reproduce() {
  sycl::queue q{batched{}};
  Memory large(q, DEVICE, LARGE), source(q, DEVICE), to(q, HOST);
  auto filled = q.memset(large, 1, LARGE);
  q.memcpy(to, source, SIZE, filled);
  q.ext_oneapi_prod();
  q.ext_oneapi_submit_barrier({filled});
  q.ext_oneapi_submit_barrier().wait();
  q.wait();
}
